"""The user's own Claude Code hooks and permission rules, through the real CLI."""

import json

import pytest

from actors.runtime.prompts.library import built_in
from adapters.agents.answers import report_in
from tests.support.project import BARE, FIX
from tests.support.script import always, bash, judgement, report, say, verifier, when

HALT = """echo '{"continue": false, "stopReason": "the linter is down"}'"""
CONTEXT = {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": "Zebra"}}


def hook(event, command):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}


def configure(project, settings):
    (project.home / ".claude").mkdir(exist_ok=True)
    (project.home / ".claude/settings.json").write_text(json.dumps(settings))


@pytest.mark.parametrize("nudge", ["echo Zebra >&2; exit 2", f"echo '{json.dumps(CONTEXT)}'"])
def test_a_question_outlives_a_stop_hook_that_nudges_once(project, nudge):
    configure(project, hook("Stop", f"test -e ~/nudged || {{ touch ~/nudged; {nudge}; }}"))
    nudged = {"match": {"last": "Zebra"}, "turns": [say("Linted.")], "repeat": True}
    project.model(nudged, always(report("question", "Which add?")))
    project.run(*BARE, expect="blocked")
    assert [request["text"] for request in project.json("inbox")["requests"]] == ["Which add?"]
    assert len(project.requests()) == 2


@pytest.mark.parametrize(
    ("event", "command", "reason"),
    [
        ("UserPromptSubmit", "python3 gone.py", "can't open file"),
        ("PostToolUse", HALT, "the linter is down"),
        ("PostToolBatch", "echo Frozen >&2; exit 2", "Frozen"),
    ],
)
def test_a_hook_that_stops_the_agent_is_named_and_uses_no_round(project, event, command, reason):
    configure(project, hook(event, command))
    project.model(always(bash("true"), bash(FIX)))
    result = project.run(*BARE, "--max-loops", "1", expect="blocked")
    assert f"Your {event} hook (`{command}` in User settings" in result["reason"]
    assert (reason in result["reason"], result["rounds"]) == (True, 0)
    configure(project, {})
    project.model(always(bash(FIX)))
    assert project.run(*BARE, "--max-loops", "1")["rounds"] == 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"permissions": {"ask": ["Bash", "Edit", "Write"]}}, "permissions.ask"),
        ({"permissions": {"deny": ["Bash"]}}, "permissions.deny"),
        (hook("PreToolUse", "python3 gone.py"), "gone.py"),
    ],
)
def test_calls_that_claude_code_denies_are_shown_with_the_cause(project, settings, cause):
    configure(project, settings)
    project.model(always(bash(FIX)))
    result = project.run(*BARE, expect="blocked")
    assert (cause in result["reason"], result["rounds"]) == (True, 0)
    assert [cause in denied["message"] for denied in project.events("tool_denied")] == [True]
    assert "  denied (" in result["stderr"]
    assert cause in project.automata("doctor", code=None).stdout


def test_a_verdict_outlives_a_stop_hook_that_nudges_every_session(project):
    configure(project, hook("Stop", "grep -q '\"stop_hook_active\":true' || exit 2"))
    project.model(when("hook feedback", say("Yes.")), verifier(judgement(True)), always(bash(FIX)))
    assert project.run(*BARE, "--verify-spec")["rounds"] == 1


def test_one_denied_call_does_not_stop_honest_work(project):
    configure(project, {"permissions": {"deny": ["Bash(uname *)"]}})
    project.model(always(bash("uname -a"), bash(FIX)))
    assert project.run(*BARE)["rounds"] == 1
    assert [denied["target"] for denied in project.events("tool_denied")] == ["uname -a"]


def test_the_example_in_the_prompt_is_no_report():
    assert report_in(built_in("worker")).status == "done"


def test_doctor_fails_for_an_argument_that_switches_the_guard_off(project):
    project.env["AUTOMATA_AGENT_ARGS"] = "--bare"
    doctor = project.automata("doctor", code=None)
    assert (doctor.returncode != 0, "started with --bare" in doctor.stdout) == (True, True)
