"""What every agent must do. Each test runs with Claude Code, Codex and a plain command."""

import uuid

import pytest

from adapters.agents.answers import last_object, report_in
from adapters.agents.protocol import ForgottenError, TurnResult
from events.values import Judgement
from tests.support.project import BARE, CALC, FIX
from tests.support.script import always, bash, error, judgement, report, say, when
from toolkit.schemas import schema_of


def test_a_turn_edits_the_tree_gives_its_report_and_leaves_nothing_running(
    agent, project, open_session, gate
):
    stray = 'python3 -c \'import os; os.setsid(); os.execvp("sleep", ["sleep", "987"])\''
    work = bash(f"{FIX}; {stray} >/dev/null 2>&1 & sleep 0.2")
    agent.script(always(work, report("question", "Which way?")))
    prompt = "Fix it. é $(touch no) @calc.py\n" + "pad " * 30_000  # More than a pipe holds.
    outcome = open_session(agent).turn(prompt + "end", gate, 60, 60)
    assert outcome.ending == "completed"
    assert report_in(outcome.text).detail == "Which way?"
    assert agent.prompts() == [prompt + "end"]
    assert "a + b" in project.read("calc.py")
    assert not project.process("sleep 987")
    assert gate.tokens == (0 if agent.kind == "command" else 240)


def test_a_halt_ends_the_turn_and_the_command_that_it_was_running(
    agent, project, open_session, gate
):
    agent.script(always(bash("touch begun; sleep 986"), say("Done.")))
    gate.halt = lambda: (
        TurnResult("stopped", "paused") if (project.root / "begun").exists() else None
    )
    outcome = open_session(agent).turn("Go.", gate, 60, 60)
    assert (outcome.ending, outcome.detail) == ("stopped", "paused")
    assert not project.process("sleep 986")


def test_a_turn_that_takes_too_long_times_out(agent, open_session, gate):
    agent.script(always(say("Late.", hang=50)))
    assert open_session(agent).turn("Go.", gate, 0.3, 60).ending == "timed_out"


def test_a_read_only_session_answers_in_the_shape_that_was_asked_for(agent, open_session, gate):
    agent.script(always(judgement(False, "adds", "It subtracts.")))
    outcome = open_session(agent, schema=schema_of(Judgement)).turn("Judge.", gate, 60, 60)
    answer = outcome.answer or last_object(outcome.text)[0]
    assert answer == {"approved": False, "criterion": "adds", "reason": "It subtracts."}


def test_a_usage_limit_is_told_from_a_failure(agent, project, open_session, gate):
    project.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
    limit = error(429, "You've hit your usage limit.")
    limit["error"]["type"] = "usage_limit_reached"
    agent.script(always(limit))
    assert open_session(agent).turn("Go.", gate, 60, 60).ending == "limited"


def test_a_conversation_that_is_gone_is_said_to_be(agent, open_session):
    agent.script(always(say("Hello.")))
    with pytest.raises(ForgottenError):
        open_session(agent, resume=str(uuid.uuid4()))


@pytest.mark.slow
def test_a_mission_stagnates_resumes_rejects_a_weakened_test_passes_and_rolls_back(agent, project):
    flags = (*BARE, "--agent", agent.kind, "--agent-cmd", agent.command, *agent.flags)
    agent.script(always(bash("echo tried >> notes.txt"), say("Done.")))
    stuck = project.run(*flags, "--stagnation", "2", expect="stagnated")
    assert stuck["rounds"] == 2

    agent.script(
        when("Tests were weakened", bash(f"git show HEAD:test_calc.py > test_calc.py; {FIX}")),
        always(bash("sed -i.bak 's/, 5)/, -1)/' test_calc.py; rm test_calc.py.bak")),
    )
    result = project.run(*flags)
    assert (result["mission"], result["rounds"]) == ("M-001", 4)
    assert "The check is red" in agent.prompts()[1]
    assert (result["cost_usd"] > 0) == (agent.kind != "command")
    told = [line[6:] for line in result["stderr"].splitlines() if line.startswith("Note: ")]
    assert bool(told) == (agent.kind != "claude")
    assert set(told) <= set(result["gaps"])

    project.automata("rollback", "--to", "2")
    assert (project.read("notes.txt"), project.read("calc.py")) == ("tried\n", CALC["calc.py"])
    project.assert_nothing_left()
