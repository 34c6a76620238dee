"""What is particular to Codex, with its real CLI."""

import json
import subprocess
import tempfile
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.agents.claude.sandbox.settings import sandbox_settings
from adapters.agents.codex import relay
from adapters.agents.codex.calls import calls_in, from_failure, result_in
from adapters.agents.codex.config import strict, toml, why_no_sandbox
from adapters.agents.codex.hooks import COMMAND
from adapters.agents.codex.rollout import windows_in
from adapters.agents.protocol import TurnResult
from events.turns import ToolCalled, ToolFinished
from events.values import Window
from tests.support.project import BARE, FIX
from tests.support.script import FORTY_CENTS, always, bash, judgement, reviewer, say, verifier
from toolkit.guard.policy import parse_policy


def patch(*lines):
    return {"patch": "\n".join(("*** Begin Patch", *lines, "*** End Patch"))}


def test_calls_become_facts_and_the_owner_is_heard_within_the_turn(codex, open_session, gate):
    add, miss = patch("*** Add File: a.txt", "+a"), patch("*** Update File: no.txt", "@@", "+b")
    codex.script(always(bash("echo oops; exit 3"), add, miss, say("Done.")))
    words = ["Mind the docs."]
    gate.take_messages = lambda: words.pop() if words else ""
    open_session(codex).turn("Go.", gate, 60, 60)
    called = [(fact.tool, fact.target) for fact in gate.facts if isinstance(fact, ToolCalled)]
    assert called == [("Bash", "echo oops; exit 3"), ("Write", "a.txt"), ("Edit", "no.txt")]
    failed, added, missed = (fact for fact in gate.facts if isinstance(fact, ToolFinished))
    assert (failed.exit_code, failed.error, added.error) == (3, "Exit code 3\noops\n", None)
    assert "no.txt" in missed.error
    assert "Mind the docs." in codex.requests[1]["last"]


def test_a_conversation_resumes_after_a_kill_and_is_not_charged_twice(codex, open_session, gate):
    usage = {"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 500}}
    codex.script(always(bash("true", usage=usage)))
    gate.barred = lambda: TurnResult("stopped", "the cap is reached")
    first = open_session(codex)
    assert first.turn("One.", gate, 60, 60) == TurnResult("stopped", "the cap is reached")
    gate.barred = lambda: None
    assert open_session(codex, resume=first.id).turn("Two.", gate, 60, 60).ending == "completed"
    assert [request["prompts"] for request in codex.requests] == [["One."], *[["One.", "Two."]] * 2]
    assert gate.tokens == 1020 + 1020 + 120
    assert gate.usd == pytest.approx((1100 * 2 + 1000 * 0.2 + 60 * 20) / 1e6)


def test_a_session_that_could_not_be_metered_makes_no_request(codex, open_session, gate):
    codex.script(always(say("Done.")))
    outcome = open_session(codex, arguments=["--ephemeral"]).turn("Go.", gate, 60, 60)
    assert (outcome.ending, codex.requests) == ("cannot_start", [])


def test_the_hook_denies_when_the_runner_is_gone(tmp_path):
    env = {relay.ADDRESS: str(tmp_path / "gone")}
    done = subprocess.run(COMMAND, shell=True, env=env, input=b"{}", capture_output=True)
    assert done.returncode == 2


def test_its_sandbox_keeps_a_worker_to_the_tree_and_a_judge_to_reading(
    codex, project, open_session, gate, stack
):
    if reason := why_no_sandbox((codex.command,)):
        pytest.skip(reason)
    # Not under /tmp, where the sandbox may write and Codex will not keep its helper.
    outside = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/var/tmp")))
    codex.home = outside / "codex"
    (state := outside / "state").mkdir()
    (state / "log").write_text("dummy-state")
    sandbox = sandbox_settings(parse_policy(""), project.root, project.home, [state])
    tries = f"touch inside {outside}/outside; git add -A; cat {state}/log; touch .git/hooks/x"
    codex.script(always(bash(tries), say("{}")))

    open_session(codex, sandbox=sandbox, schema={"type": "object"}).turn("Go.", gate, 60, 60)
    assert "Read-only" in codex.requests[1]["last"] or "not permitted" in codex.requests[1]["last"]
    assert project.git("status", "--short") == ""
    open_session(codex, sandbox=sandbox).turn("Go.", gate, 60, 60)
    assert project.git("status", "--short") == "A  inside"
    assert not (outside / "outside").exists()
    assert not (project.root / ".git/hooks/x").exists()
    assert "dummy-state" not in json.dumps(codex.requests)


def test_the_users_own_settings_and_rules_let_no_command_out_of_its_sandbox(
    codex, project, open_session, gate, stack
):
    if reason := why_no_sandbox((codex.command,)):
        pytest.skip(reason)
    outside = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/var/tmp")))
    codex.home = outside / "codex"
    codex.script(
        always(bash(f"touch {outside}/a"), bash(f"mkdir inside {outside}/b"), say("Done."))
    )
    (codex.home / "rules").mkdir()
    (codex.home / "rules/a.rules").write_text('prefix_rule(pattern=["touch"], decision="allow")')
    usual = (config := codex.home / "config.toml").read_text()
    roots = f'[sandbox_workspace_write]\nwritable_roots = ["{outside}"]'
    config.write_text(f'sandbox_mode = "danger-full-access"\n{usual}\n{roots}')
    sandbox = sandbox_settings(parse_policy(""), project.root, project.home, [])
    open_session(codex, sandbox=sandbox).turn("Go.", gate, 60, 60)
    assert (project.root / "inside").exists()
    assert [path.name for path in outside.iterdir()] == ["codex"]


def test_where_sandboxes_do_not_nest_a_login_in_gits_settings_is_a_gap(
    codex, project, open_session, gate, monkeypatch
):
    monkeypatch.setattr("toolkit.sandbox.tools.find", lambda _: "false")
    project.git("remote", "add", "origin", "https://me:made-up-pass-1@forge.example/a.git")
    sandbox = sandbox_settings(parse_policy(""), project.root, project.home, [])
    codex.script(always(say("Done.")))
    session = open_session(codex, sandbox=sandbox)
    (gap,) = session.caveats
    assert str(project.root / ".git/config") in gap.paths
    assert session.turn("Go.", gate, 60, 60).ending == "completed"


def test_the_guard_judges_commands_and_patches_and_the_cap_binds_within_a_turn(codex, project):
    project.write({".env": "TOKEN=dummy-value\n"})
    policy = patch("*** Add File: .automata/policy.toml", "+")
    spend = bash("true", usage=FORTY_CENTS)
    codex.script(always(bash("cat .env"), policy, spend, repeat=True))
    flags = ("--agent", "codex", "--agent-cmd", codex.command, *codex.flags, "--budget-usd", "1")
    result = project.run(*BARE, *flags, expect="over_budget")
    assert (result["cost_usd"], len(codex.requests)) == (1.2012, 5)
    assert "secret-read" in codex.requests[1]["last"]
    assert "self-protection" in codex.requests[2]["last"]
    assert "dummy-value" not in json.dumps(codex.requests)
    assert not (project.root / ".automata/policy.toml").exists()


def test_codex_reviews_and_a_command_verifies_what_claude_code_wrote(codex, plain, project):
    project.model(always(bash(FIX), say("Done.")))
    read = {"script": "text(await tools.exec_command({cmd: 'cat calc.py', login: false}))"}
    removal = json.dumps(patch("*** Delete File: calc.py")["patch"])
    meddle = {"script": f"text(await tools.apply_patch({removal}))"}
    codex.script(reviewer(read, meddle, {"structured": {"directions": []}}))
    plain.script(verifier(judgement(True, reason="It adds.")))
    result = project.run(
        *("--no-plan", "--verify-spec", "--budget-usd", "none"),
        *("--review-agent", "codex", "--review-cmd", codex.command),
        *("--review-model", "gpt-6.2-sol"),
        *("--verify-agent", "command", "--verify-cmd", plain.command),
    )
    assert {request["model"] for request in codex.requests} == {"gpt-6.2-sol"}
    assert codex.requests[0]["format"]["schema"]["required"] == ["directions"]
    assert "a + b" in codex.requests[1]["last"]
    assert "may only read" in codex.requests[2]["last"]
    assert "a second opinion gave no directions" in result["evidence"]
    assert "a verifier approved it against the goal: It adds." in result["evidence"]
    assert any("the reviewer is Codex with no prices" in gap for gap in result["gaps"])


@pytest.mark.parametrize(
    ("message", "ending"),
    [
        ("unexpected status 401 Unauthorized: bad key, url: http://127.0.0.1/v1", "no_access"),
        ("Quota exceeded. Check your plan and billing details.", "no_access"),
        ("Missing environment variable: `OPENAI_API_KEY`.", "no_access"),
        ("exceeded retry limit, last status: 429 Too Many Requests", "overloaded"),
        ("We’re currently experiencing high demand.", "overloaded"),
        ('{"error": {"status": 400, "message": "token limit reached"}}', "rejected"),
        ("unexpected status 404 Not Found: no such model", "rejected"),
        ("You’ve hit your usage limit. Try again at 10:41 AM.", "limited"),
    ],
)
def test_a_failure_is_known_by_its_words(message, ending):
    outcome = from_failure(message, 1_800_000_000)
    assert (outcome.ending, bool(outcome.resets_at)) == (ending, ending == "limited")


def test_every_file_of_a_patch_is_judged_even_when_the_shell_applies_it():
    text = "apply_patch <<E\n *** Update File: a\r\n*** Move to: b c\n+*** Add File: no\n"
    calls = calls_in("Bash", {"command": text + "*** Delete File: -d\nE"})
    assert [(tool, given.get("file_path") or given["command"]) for tool, given in calls[1:]] == [
        ("Edit", "a"),
        ("Write", "b c"),
        ("Bash", "rm -- -d"),
    ]


def test_a_subscriptions_windows_are_read_and_an_api_key_has_none():
    limits = {"primary": {"used_percent": 85.0, "resets_at": 99}, "secondary": None}
    assert windows_in(limits)[0].windows == {"Codex primary": Window(0.85, 99)}
    assert windows_in({"primary": None}) == []


def test_a_schema_is_made_strict_without_losing_a_property_called_default():
    schema = {"type": "object", "properties": {"default": {"type": "string", "default": ""}}}
    assert strict(schema) == {
        "type": "object",
        "properties": {"default": {"type": "string"}},
        "required": ["default"],
        "additionalProperties": False,
    }


KEYS = st.sampled_from(["type", "item", "output", "exit_code", "command"]) | st.text(max_size=8)
VALUES = st.recursive(
    st.booleans() | st.integers(0, 999) | st.text(max_size=12) | st.just("x_call_output"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.dictionaries(KEYS, VALUES, max_size=4))
def test_any_value_survives_as_toml_and_any_record_can_be_read(value):
    assert tomllib.loads(f"x = {toml(value)}") == {"x": value}
    assert calls_in("apply_patch", value)
    assert (ended := result_in(value)) is None or isinstance(ended[0], str)
