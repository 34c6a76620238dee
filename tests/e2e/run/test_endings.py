"""Kills, timeouts and resuming: nothing is left running, and nothing is forgotten."""

import json
import shutil
import signal
import sys

import pytest

from tests.support.project import BARE, CALC, FIX, UNITTEST, wait_for
from tests.support.script import FORTY_CENTS, always, bash, say, when

DAEMON = (
    f"{sys.executable} -c 'import os,time; os.fork() and os._exit(0); os.setsid(); time.sleep(333)'"
)
RESUMED = when("cut short", bash(FIX, usage=FORTY_CENTS), say("Done", usage=FORTY_CENTS))


def start_and_wait_in_a_tool(project):
    slow = bash(f"{DAEMON} >/dev/null 2>&1; sleep 444", usage=FORTY_CENTS)
    project.model(RESUMED, when("The check is red", slow), always(say("Hm", usage=FORTY_CENTS)))
    process = project.spawn(*project.run_arguments(*BARE))
    wait_for(lambda: project.process("sleep 444") and project.process("sleep(333)"))
    wait_for(lambda: project.json("status")["cost_usd"] == 0.8)
    return process


@pytest.mark.parametrize(
    "how", [pytest.param(signal.SIGINT, marks=pytest.mark.slow), signal.SIGTERM, signal.SIGKILL]
)
def test_after_any_ending_nothing_runs_and_the_same_command_resumes(project, how):
    process = start_and_wait_in_a_tool(project)
    assert (
        "Another `automata run`"
        in project.automata(*project.run_arguments(goal="B"), code=2).stderr
    )
    process.send_signal(how)
    assert process.wait() == (-9 if how == signal.SIGKILL else 130)
    project.assert_nothing_left()
    assert project.missions()["M-001"]["outcome"] is None
    result = project.run(*BARE)
    assert (result["mission"], result["rounds"], result["cost_usd"]) == ("M-001", 2, 1.6)
    assert result["cost_estimated"] == (how == signal.SIGKILL)
    project.automata("replay", "--verify")


def test_a_killed_agent_is_resumed_and_a_lost_conversation_gets_a_handoff(project):
    process = start_and_wait_in_a_tool(project)
    shutil.rmtree(project.home / ".claude" / "projects")
    project.process("stream-json").kill()
    result = json.loads(process.communicate()[0])
    assert (result["outcome"], result["cost_usd"], result["cost_estimated"]) == (
        "passed",
        1.6,
        True,
    )
    assert "You take over" in project.prompts()[-1]
    project.assert_nothing_left()


def test_a_request_that_was_in_flight_at_a_kill_is_estimated(project):
    project.model(RESUMED, always(bash("true", usage=FORTY_CENTS), say("Slow", hang=60)))
    process = project.spawn(*project.run_arguments(*BARE))
    wait_for(lambda: len(project.requests()) == 2)
    process.kill()
    process.wait()
    assert project.run(*BARE)["cost_usd"] == 1.6


def test_a_killed_server_comes_back_under_a_run(project):
    project.model(always(bash("while [ ! -f go ]; do sleep 0.1; done"), bash(FIX)))
    process = project.spawn(*project.run_arguments(*BARE))
    wait_for(project.requests)
    project.process("-server").kill()
    project.write({"go": ""})
    assert json.loads(process.communicate()[0])["outcome"] == "passed"
    project.assert_nothing_left()


def test_a_green_verdict_is_not_reused_for_a_tree_that_changed_while_it_was_down(project):
    project.model(
        when("second opinion", say("Slow", hang=60)), always(bash(FIX), times=2), always(say("No"))
    )
    process = project.spawn(*project.run_arguments("--no-plan"))
    wait_for(lambda: len(project.requests()) == 3)
    process.kill()
    process.wait()
    project.write(CALC)
    project.run(*BARE, "--max-loops", "2", expect="exhausted")


def test_a_background_writer_is_ended_before_the_check(project):
    writer = "nohup sh -c 'while :; do echo x >> noise; sleep 0.01; done' >/dev/null 2>&1 &"
    project.model(always(bash(f"touch noise; {FIX}; {writer}")))
    still = 'a=$(wc -c < noise); sleep 0.3; test "$a" = "$(wc -c < noise)"'
    assert project.run(*BARE, "--max-loops", "1", test=f"test -f noise && {still}")["rounds"] == 1


def test_a_turn_that_times_out_is_still_checked(project):
    project.model(always(bash(f"{FIX}; sleep 444")))
    project.run(*BARE, "--agent-timeout", "3")
    assert project.events("turn_ended")[0]["ending"] == "timed_out"
    project.assert_nothing_left()


@pytest.mark.slow
def test_silence_times_out_but_a_long_tool_call_is_spared(project):
    project.env["AUTOMATA_IDLE_TIMEOUT"] = "2.5"
    project.model(always(bash(f"sleep 3; {FIX}"), say("Slow", hang=60)))
    project.run(*BARE)
    assert "silent" in project.events("turn_ended")[0]["detail"]


def test_a_check_that_hangs_is_red_and_leaves_nothing(project):
    project.model(always(bash("touch hang")))
    test = f"if [ -f hang ]; then {DAEMON}; sleep 444; fi; {UNITTEST}"
    result = project.run(
        *BARE, "--test-timeout", "1.5", "--max-loops", "1", test=test, expect="exhausted"
    )
    assert "did not finish within 1.5 s" in result["evidence"][0]
    project.assert_nothing_left()


def test_the_same_failing_call_without_end_is_interrupted(project):
    project.model(when("kept failing", bash(FIX)), always(bash("cat missing"), repeat=True))
    assert project.run(*BARE)["rounds"] == 2
    assert project.events("turn_ended")[0]["ending"] == "interrupted"


def test_the_log_and_the_cost_survive_an_emptied_tree(project):
    project.model(always(bash(FIX)))
    project.run(*BARE)
    shutil.rmtree(project.root / ".git")
    shutil.rmtree(project.root / ".automata")
    assert project.json("status")["cost_usd"] == 0.0016


STAND_IN = """\
import json, os, subprocess, sys, time
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "user":
        break
    answer = {"hooks_applied": %s, "hook_on_failure_supported": True}
    response = {"request_id": message["request_id"], "response": answer}
    print(json.dumps({"type": "control_response", "response": response}), flush=True)
else:
    sys.exit()  # It was only asked who pays.
open("calc.py", "w").write("def add(a, b): return a + b")
result = json.dumps({"type": "result", "subtype": "success", "is_error": False})
"""
MISBEHAVIOUR = {
    "exits with no result": ("sys.exit(0)", "incomplete"),
    "exits with half a result": ("print(result[:20], end=''); sys.exit(0)", "incomplete"),
    "exits 139": ("sys.exit(139)", "incomplete"),
    "hangs after its result": ("print(result, flush=True); time.sleep(444)", "completed"),
    "leaves a grandchild on the pipe": (
        "subprocess.Popen(['sleep', '444']); print(result)",
        "completed",
    ),
    "floods stderr": ("sys.stderr.write('x' * 2**20); print(result)", "completed"),
    "prints odd lines": (
        "print(json.dumps({'type': 'y' * 20_000_000}), 'not json', '[1]', result, sep='\\n')",
        "completed",
    ),
}


def use_stand_in(project, source):
    (project.scratch / "agent.py").write_text(source)
    project.env["AUTOMATA_AGENT_CMD"] = f"{sys.executable} {project.scratch / 'agent.py'}"


@pytest.mark.parametrize("fault", MISBEHAVIOUR)
def test_whatever_an_agent_does_its_ending_is_recorded_and_its_work_checked(project, fault):
    source, ending = MISBEHAVIOUR[fault]
    use_stand_in(project, STAND_IN % True + source)
    project.run(*BARE)
    assert project.events("turn_ended")[0]["ending"] == ending
    project.assert_nothing_left()


def test_an_agent_that_cannot_take_the_guard_is_a_set_up_error(project):
    use_stand_in(project, STAND_IN % False)
    assert (
        "guard cannot be installed"
        in project.automata(*project.run_arguments(*BARE), code=2).stderr
    )
