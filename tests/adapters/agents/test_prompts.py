"""What is sent to the model is paid for: nothing twice, and what is stable stays the same."""

import json

import pytest

from actors.runtime.prompts.library import Prompts
from tests.support.project import BARE, FIX
from tests.support.script import always, bash, error, judgement, verifier, when
from toolkit.errors import SetupError


@pytest.mark.parametrize("kind", ["claude", "codex"])
@pytest.mark.slow
def test_a_task_that_the_api_failed_on_is_in_the_conversation_once(kind, project, request):
    rules = (when("Carry on with the task", bash(FIX)), always(error(500)))
    if kind == "codex":
        codex = request.getfixturevalue("codex")
        codex.script(*rules)
        project.run(*BARE, "--agent", "codex", "--agent-cmd", codex.command, *codex.flags)
        conversation = json.dumps(codex.requests[-1]["prompts"])
    else:
        project.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
        project.model(*rules)
        project.run(*BARE)
        conversation = json.dumps(project.requests()[-1]["request"])
    assert conversation.count("AssertionError: -1 != 5") == 1
    assert conversation.count("Work in four phases") == 1


@pytest.mark.slow
def test_read_only_sessions_share_a_system_prompt_and_leave_nothing_in_the_home_folder(project):
    change = bash(f"{FIX}; echo more >> notes.txt")
    project.model(verifier(judgement(False), times=1), verifier(judgement(True)), always(change))
    project.run(*BARE, "--verify-spec")
    first, second = (r["request"] for r in project.requests() if "are verifying" in r["first"])
    assert first["tools"] == second["tools"]
    assert first["system"][1:] == second["system"][1:]  # The first block is a billing header.
    assert not list(project.home.glob(".claude/projects/*automata-review*"))


def test_a_misspelt_placeholder_is_named_but_a_shell_variable_or_an_editors_file_is_not(tmp_path):
    folder = tmp_path / ".automata" / "prompts"
    folder.mkdir(parents=True)
    (folder / "._verify.md").write_bytes(b"\0\5\26\7\xff")
    (folder / "verify.md").write_text("Mind $HOME and $missions.\n$mission")
    Prompts(tmp_path).validate()
    (folder / "verify.md").write_text("$misson\n$diff")
    with pytest.raises(SetupError, match=r"\$misson. Did you mean \$mission\?"):
        Prompts(tmp_path).validate()


def test_an_empty_override_can_drop_a_paragraph_but_not_a_whole_task(tmp_path):
    folder = tmp_path / ".automata" / "prompts"
    folder.mkdir(parents=True)
    (folder / "phases.md").touch()
    Prompts(tmp_path).validate()
    (folder / "verify.md").touch()
    with pytest.raises(SetupError, match=r"verify\.md is empty"):
        Prompts(tmp_path).validate()
