import json
import os
import subprocess
import sys
from pathlib import Path

import platformdirs
import pytest

from automata import registry
from automata.hooks.pre_tool_use import own_folders
from tests.toolkit.guard.cases import TESTS

HOOK = ("-m", "automata", "hook", "pre-tool-use")


def call(command, cwd="/workspace"):
    return json.dumps({"tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(cwd)})


def hook(payload, *python_options, **variables):
    return subprocess.run(
        [sys.executable, *python_options, *HOOK],
        input=payload,
        capture_output=True,
        text=True,
        cwd=TESTS.parent,
        env={"PATH": os.defpath, "HOME": "/home/dev", **variables},
    )


def with_policy(root, text):
    (root / ".automata").mkdir()
    (root / ".automata/policy.toml").write_text(text)
    return root


def test_an_allowed_call_exits_0_in_silence_so_that_claude_code_still_applies_its_own_rules():
    result = hook(call("pytest -q"))
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_denied_call_exits_2_with_the_reason_on_stderr():
    result = hook(call("git push"))
    assert result.returncode == 2
    assert "rule git-push" in result.stderr


def test_ask_becomes_claude_codes_own_question(tmp_path):
    result = hook(call("git push", with_policy(tmp_path, 'git-push = "ask"')), HOME=str(tmp_path))
    assert result.returncode == 0
    assert json.loads(result.stdout)["hookSpecificOutput"]["permissionDecision"] == "ask"


def test_the_project_folder_wins_over_the_calls_own_folder():
    inside = call("touch ../a.py", "/workspace/web")
    assert hook(inside, CLAUDE_PROJECT_DIR="/workspace").returncode == 0
    assert hook(inside).returncode == 2


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        ("", "not valid JSON"),
        ("[]", "not a JSON object"),
        ("{}", "no cwd"),
        ('{"cwd": "/w"}', "tool_name"),
    ],
)
def test_bad_input_denies_with_the_cause(payload, cause):
    result = hook(payload)
    assert result.returncode == 2
    assert cause in result.stderr


def test_a_bad_policy_denies_even_a_harmless_call(tmp_path):
    result = hook(call("ls", with_policy(tmp_path, "deploi = 1")))
    assert result.returncode == 2
    assert "did you mean 'deploy'" in result.stderr


def test_it_stands_down_in_a_session_that_the_runner_guards():
    assert hook(call("git push"), AUTOMATA_GUARDED="1").returncode == 0


def test_the_state_folder_is_protected_even_under_tmp():
    result = hook(call("rm /tmp/state/log"), AUTOMATA_HOME="/tmp/state")
    assert "rule self-protection" in result.stderr


@pytest.mark.parametrize("moved", [(), ("XDG_STATE_HOME", "XDG_CONFIG_HOME")])
def test_its_own_folders_are_where_the_commands_keep_them(monkeypatch, moved):
    for name in ("AUTOMATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, f"/elsewhere/{name}" if name in moved else "")
    assert own_folders(str(Path.home())) == (
        str(registry.home()),
        platformdirs.user_config_dir("automata"),
    )


def test_it_imports_nothing_slow():
    report = hook(call("cat a | psql -h db.example.com"), "-S", "-X", "importtime").stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "toolkit.guard.programs.databases" in imported
    assert not imported & {"typing", "pathlib", "dataclasses", "tomllib", "click", "platformdirs"}


def test_a_policy_is_parsed_once_and_an_edit_counts_at_once(tmp_path):
    def push():
        result = hook(call("git push", tmp_path), "-X", "importtime", HOME=str(tmp_path))
        return result.returncode, "tomllib" in result.stderr

    with_policy(tmp_path, 'git-push = "allow"')
    assert [push(), push()] == [(0, True), (0, False)]
    (tmp_path / ".automata/policy.toml").write_text('git-push = "deny" ')
    assert push() == (2, True)
    next(tmp_path.rglob("last-policy.json")).write_text('{"git-push')
    assert push() == (2, True)
