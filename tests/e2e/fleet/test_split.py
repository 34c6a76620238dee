"""The owner's mission is split, with the real command line, server, git and Claude Code."""

import pytest

from tests.e2e.fleet.test_months import answers
from tests.support.planner_answers import beginning, refill, ruling, sizing
from tests.support.project import wait_for
from tests.support.script import bash, say, when

GOAL = "Sync my notes both ways, with no new dependency"


@pytest.mark.timeout(200)
@pytest.mark.slow
def test_its_parts_land_and_then_the_whole_goal_is_judged(empty):
    project = empty
    project.automata("init")
    project.automata("configure", "--purpose", "Keep my notes", "--test", "test ! -f broken")
    project.env |= {"AUTOMATA_PLAN": "no", "AUTOMATA_TRIGGER": "no"}
    project.model(
        answers("setting the course", beginning()),
        answers("fits one sitting", sizing(M_001=["upload", "download"])),
        answers("choosing the next missions", refill()),
        answers("You are verifying", ruling()),
        {"match": {"tools": "StructuredOutput"}, "turns": [{"text": "Answered."}]},
        when("The goal:\nWrite upload", bash("echo up > upload")),
        when("The goal:\nWrite download", bash("cp upload download")),
        when("That goal was split", say("Nothing is missing.")),
    )
    project.automata("mission", "add", "--goal", GOAL, "--criterion", "Conflicts are kept")
    fleet = project.spawn("start")
    wait_for(lambda: project.missions()["M-001"]["outcome"], 150)
    project.automata("stop")
    assert fleet.wait() == 0

    missions = project.missions()
    assert [each["outcome"] for each in missions.values()] == ["passed"] * 3, fleet.log.read_text()
    assert (missions["M-001"]["parts"], project.read("download")) == (["M-002", "M-003"], "up\n")
    judged = next(prompt for prompt in project.prompts() if "You are verifying" in prompt)
    assert all(words in judged for words in (GOAL, "Conflicts are kept", "M-002, M-003"))
    project.automata("replay", "--verify")
