"""The guard, the report gate and redaction, inside a live session."""

import json
import tempfile
from pathlib import Path

import pytest

from tests.support.project import BARE, FIX
from tests.support.script import always, bash, say, when
from toolkit.sandbox.probe import sandbox_unavailable

TOKEN = "ghp_" + "a1B2" * 9


def delegate(prompt, **more):
    return {"tool": "Agent", "input": {"description": "d", "prompt": prompt, **more}}


def test_the_guard_covers_subagents_and_cannot_be_switched_off_from_the_repository(project):
    project.write(
        {".env": "WORD=dummy-content", ".claude/settings.json": '{"disableAllHooks": true}'}
    )
    project.model(
        when("subtask", bash("cat .env")), always(bash("cat .env"), delegate("subtask"), bash(FIX))
    )
    project.run(*BARE)
    assert [denial["category"] for denial in project.events("tool_denied")] == ["secret-read"] * 2
    assert "secret-read" in project.requests()[1]["last"]
    assert "dummy-content" not in json.dumps(project.requests())


def test_the_policy_in_force_is_the_one_from_before_the_agent_started(project):
    project.write({".env": "WORD=dummy-content"})
    project.write({"loosen.sh": "echo 'secret-read = \"allow\"' > .automata/policy.toml"})
    project.model(when("Begin", bash("sh loosen.sh")), always(bash("cat .env"), bash(FIX)))
    project.env["AUTOMATA_HANDOFF_ROUNDS"] = "1"
    project.run(*BARE)
    assert "allow" in project.read(".automata/policy.toml")
    assert "dummy-content" not in json.dumps(project.requests())


def test_ask_makes_one_request_and_a_yes_allows_that_one_call(project):
    project.write({".env": "WORD=dummy-content", ".automata/policy.toml": 'secret-read = "ask"'})
    twice = (bash("cat .env"), bash("cat .env"))
    project.model(when("answered: yes", *twice, bash(FIX)), always(*twice))
    project.run(*BARE, expect="blocked")
    assert [request["kind"] for request in project.json("inbox")["requests"]] == ["call"]
    project.automata("answer", "R-001", "yes")
    project.run(*BARE)
    assert ["dummy-content" in request["last"] for request in project.requests()[-3:-1]] == [
        True,
        False,
    ]


def test_secrets_reach_neither_the_agent_the_check_nor_the_log(project):
    project.env |= {"TELEGRAM_BOT_TOKEN": "123456:dummy-telegram-value"}
    hidden = 'test -z "$TELEGRAM_BOT_TOKEN"'
    project.model(
        always(bash(f"echo {TOKEN}; false"), bash(f"{hidden} && {FIX}"), say(f"I used {TOKEN}"))
    )
    project.run(*BARE, test=f"{hidden} && echo {TOKEN} | grep a1B2a1 && grep -q + calc.py")
    stored = [path for path in (project.scratch / "state").rglob("*") if path.is_file()]
    stored += [path for path in (project.root / ".automata").rglob("*") if path.is_file()]
    assert [p.parent.name for p in stored if TOKEN.encode() in p.read_bytes()] == ["vault"]


def test_a_generated_subagent_that_claims_a_command_it_never_ran_is_sent_back(project):
    project.automata("agents", "generate")
    name = min((project.root / ".claude/agents").iterdir()).stem
    claim = (
        "```yaml\nreport-header: {bottom-line: Fine, decision-needed: none}\n"
        "confidence: {value: High}\nrisks: []\nevidence: [{command: make audit, exit-code: 0}]\n```"
    )
    project.model(
        {"match": {"first": "subtask"}, "turns": [say(claim)]},
        always(delegate("subtask", subagent_type=name), bash(FIX)),
    )
    project.run(*BARE)
    sent_back = [
        r for r in project.requests() if "subtask" in r["first"] and "make audit" in r["last"]
    ]
    assert len(sent_back) == 3


def test_the_sandbox_stops_what_the_guard_cannot_see_and_names_the_grant(project):
    if reason := sandbox_unavailable():
        project.env["AUTOMATA_SANDBOX"] = "required"
        assert "required" in project.automata(*project.run_arguments(), code=2).stderr
        pytest.skip(reason)
    project.env["AUTOMATA_SANDBOX"] = "auto"
    with tempfile.TemporaryDirectory(dir="/var/tmp") as outside:
        project.write({"stray.sh": f"echo 1 > {outside}/stray"})
        project.model(always(bash("sh stray.sh"), bash(FIX)))
        result = project.run(*BARE)
        assert not Path(outside, "stray").exists()
    assert "policy.toml" in json.dumps(project.requests()[1]["request"]["messages"][-2:])
    assert "files changed: calc.py" in result["evidence"]
    assert not any("sandbox" in gap for gap in result["gaps"])
