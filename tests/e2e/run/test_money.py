"""Caps, billing and API trouble, through the real CLI."""

import json
import time

import pytest

from tests.support.project import BARE, FIX, wait_for
from tests.support.script import FORTY_CENTS, always, bash, error, say, when


def subscribe(project):
    del project.env["ANTHROPIC_API_KEY"]
    project.env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy"


def usage(status, used, resets, **more):
    told = {"status": status, "reset": resets, "representative-claim": "five_hour"}
    told |= {"5h-utilization": used, "5h-reset": resets} | more
    return {f"anthropic-ratelimit-unified-{name}": value for name, value in told.items()}


def test_the_cap_binds_inside_a_turn_and_over_the_missions_whole_life(project):
    project.model(always(bash("true", usage=FORTY_CENTS), repeat=True))
    assert project.run(*BARE, "--budget-usd", "1", expect="over_budget")["cost_usd"] == 1.2
    assert project.run(*BARE, "--budget-usd", "1", expect="over_budget")["cost_usd"] == 1.2
    assert project.run(*BARE, "--budget-usd", "1.9", expect="over_budget")["cost_usd"] == 2.0
    assert len(project.requests()) == 5


def test_a_subagents_spending_counts_against_the_cap(project):
    delegate = {"tool": "Agent", "input": {"description": "d", "prompt": "subtask"}}
    project.model(when("subtask", bash("true", usage=FORTY_CENTS), repeat=True), always(delegate))
    result = project.run(*BARE, "--budget-usd", "1", expect="over_budget")
    assert result["cost_usd"] == pytest.approx(1.2008)


def test_work_left_by_a_turn_that_the_cap_cut_short_is_checked_and_can_pass(project):
    project.model(
        always(bash(FIX, usage=FORTY_CENTS), bash("true", usage=FORTY_CENTS), repeat=True)
    )
    result = project.run("--no-plan", "--budget-usd", "0.5")
    assert any(gap.startswith("the second opinion did not happen: $0.80") for gap in result["gaps"])


def test_with_a_key_and_a_subscription_it_refuses_until_told_which(project):
    project.env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy"
    project.model(always(bash(f'test -z "$ANTHROPIC_API_KEY" && {FIX}')))
    assert "AUTOMATA_BILLING" in project.automata(*project.run_arguments(*BARE), code=2).stderr
    assert project.requests() == []
    first_line = project.run(*BARE, "--billing", "subscription")["stderr"].partition("\n")[0]
    assert "subscription" in first_line
    assert "no dollar cap" in first_line


def test_overload_is_waited_out_and_uses_no_round(project):
    project.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
    project.model(always(error(529), times=1), always(bash(FIX)))
    assert project.run(*BARE, "--max-loops", "1")["rounds"] == 1
    assert [wait["kind"] for wait in project.events("wait_started")] == ["overload"]


@pytest.mark.slow
def test_a_usage_limit_is_waited_out_until_its_reset(project):
    subscribe(project)
    resets = int(time.time()) + 6
    limited = error(429, headers=usage("rejected", 1, resets))
    project.model(always(limited, times=1), always(bash(FIX)))
    process = project.spawn(*project.run_arguments(*BARE, "--max-loops", "1"))
    wait_for(lambda: "waiting until" in process.log.read_text())
    if time.time() > resets - 1:
        pytest.skip("the machine was too slow to meet the limit before it reset")
    assert json.loads(process.communicate()[0])["outcome"] == "passed"
    assert project.requests()[1]["time"] >= resets


def test_a_setting_stops_at_a_usage_limit_instead(project):
    subscribe(project)
    project.model(always(error(429, headers=usage("rejected", 1, int(time.time()) + 3600))))
    result = project.run(*BARE, "--on-limit", "stop", expect="blocked")
    assert (result["rounds"], len(project.requests())) == (0, 1)


def test_the_owners_reserve_stops_a_turn_that_is_under_way(project):
    subscribe(project)
    nearly = usage("allowed", 0.85, int(time.time()) + 3600)
    project.model(always(bash("true", headers=nearly), repeat=True))
    result = project.run(*BARE, "--on-limit", "stop", expect="blocked")
    assert "85% used" in result["reason"]
    assert len(project.requests()) == 1


def test_paid_overage_pauses_and_asks(project):
    subscribe(project)
    paying = usage("rejected", 1, int(time.time()) + 3600, **{"overage-status": "allowed"})
    project.model(
        when("cut short", bash(FIX, headers=paying)),
        always(bash("true", headers=paying), repeat=True),
    )
    project.run(*BARE, expect="blocked")
    assert len(project.requests()) == 1
    assert [request["kind"] for request in project.json("inbox")["requests"]] == ["overage"]
    project.automata("answer", "R-001", "yes")
    project.run(*BARE)


@pytest.mark.parametrize(
    ("failure", "advice"),
    [(error(401), "/login"), (error(400, "Your credit balance is too low"), "Add credit")],
)
@pytest.mark.slow
def test_a_dead_account_stops_with_advice_and_uses_no_round(project, failure, advice):
    project.model(always(failure))
    result = project.run(*BARE, expect="blocked")
    assert (advice in result["reason"], result["rounds"]) == (True, 0)
    project.model(always(bash(FIX)))
    assert project.run(*BARE)["mission"] == "M-001"


def test_limit_wording_in_a_tool_result_or_a_reply_causes_no_wait(project):
    words = "Claude usage limit reached|9999999999"
    project.model(always(bash(f"echo '{words}'; {FIX}; false"), say(words)))
    project.run(*BARE)
    assert project.events("wait_started") == []


def test_the_deadline_ends_a_turn(project):
    project.model(always(bash("sleep 100")))
    soon = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(time.time() + 4))
    result = project.automata(*project.run_arguments(*BARE, "--until", soon), code=None)
    if "already passed" in result.stderr:
        pytest.skip("the machine took four seconds to start it")
    assert json.loads(result.stdout)["reason"] == "the deadline has passed"
    project.assert_nothing_left()
