"""The kit under the real Claude Code CLI, against a scripted model."""

import json
import os
import subprocess

import pytest

from automata.demo.isolation import bundled_claude, isolated_environment, scripted_model
from automata.kit.families import DEFAULT_FAMILIES, load_families

pytestmark = pytest.mark.skipif(not bundled_claude(), reason="needs claude-agent-sdk")

REPORT = """```yaml
report-header: {bottom-line: The spec is sound., decision-needed: None}
confidence: {value: High}
risks: []
evidence: [{source-uri: spec.md, grade: E3}]
```"""
BAD_REPORT = REPORT.replace("spec.md", "imagined.md")


@pytest.fixture
def claude(automata, project, home):
    """One turn in a project that was set up. Gives the init event and the model's requests."""
    automata("setup")
    automata("agents", "generate")

    def run(rules):
        log = home / "requests.jsonl"
        with scripted_model(rules, log) as model:
            # The system's PATH alone, as when Claude Code is started from a desktop icon.
            env = isolated_environment(home, model.url) | {"PATH": os.defpath, "TMPDIR": str(home)}
            result = subprocess.run(
                [
                    *(bundled_claude(), "-p", "Begin.", "--output-format=stream-json", "--verbose"),
                    *("--setting-sources=project", "--permission-mode=dontAsk"),
                    *("--tools=Task,Read,Grep,Glob,Edit,Write,Bash", "--allowedTools=Read"),
                ],
                cwd=project,
                env=env | {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
            )
        events = map(json.loads, result.stdout.splitlines())
        init = next(event for event in events if event.get("subtype") == "init")
        return init, [json.loads(line) for line in log.read_text().splitlines()]

    return run


def delegate(name):
    return {"tool": "Agent", "input": {"subagent_type": name, "description": "Go", "prompt": "Go."}}


def subagent(name, reply, **rule):
    match = {"system": f"You are the {name} subagent"}
    return {"name": name, "match": match, "repeat": True, "turns": [{"text": reply}], **rule}


def test_claude_code_loads_the_subagents_and_sends_bad_reports_back_within_the_bound(claude):
    init, requests = claude(
        [
            subagent("architect", BAD_REPORT, times=1),
            subagent("architect", REPORT),
            subagent("code-reviewer", BAD_REPORT),
            {"turns": [delegate("architect"), delegate("code-reviewer")]},
        ]
    )
    assert {family.id for family in load_families(DEFAULT_FAMILIES)} <= set(init["agents"])
    corrects = [request for request in requests if request["rule"] == "architect"]
    persists = [request for request in requests if request["rule"] == "code-reviewer"]
    assert set(corrects[0]["tools"]) == {"Read", "Grep", "Glob", "Write"}
    assert set(persists[0]["tools"]) == {"Read", "Grep", "Glob", "Bash"}
    fault = "'imagined.md' is not a file"
    assert [fault in request["last"] for request in corrects] == [False, True]
    assert [fault in request["last"] for request in persists] == [False, True, True, True]


def test_the_guard_from_setup_denies_a_secret_and_allows_ordinary_reading(claude, project):
    (project / ".env").write_text("TOKEN=dummy-value\n")
    reads = [{"file_path": str(project / name)} for name in (".env", "spec.md")]
    _, requests = claude([{"turns": [{"tool": "Read", "input": read} for read in reads]}])
    assert "secret-read" in requests[1]["last"]
    assert "The spec." in requests[2]["last"]
    assert "dummy-value" not in json.dumps(requests)
