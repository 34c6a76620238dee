"""A purpose in an empty folder, with no check given."""

import pytest

from tests.support.planner_answers import beginning, mission, refill
from tests.support.project import UNITTEST, wait_for
from tests.support.script import always, bash, reviewer, when

TEST = "import unittest\\nclass T(unittest.TestCase):\\n    def test_it(self): import notes\\n"


@pytest.mark.slow
def test_the_first_plan_proposes_a_check_that_can_fail_and_it_becomes_the_workspaces(empty):
    script = f"echo {UNITTEST!r} > check.sh; printf '{TEST}' > test_notes.py"
    empty.model(
        when("cannot be the check", {"structured": beginning(mission("Notes", "sh check.sh"))}),
        when("setting the course", {"structured": beginning(mission("Notes", "pwd || true"))}),
        when("The owner's check", {"structured": refill()}),
        reviewer({"structured": {"directions": []}}),
        when("for planning", bash(script)),
        always(bash("touch notes.py")),
    )
    empty.automata("init")
    assert "will propose one" in empty.automata("configure", "--purpose", "Keep notes").stdout
    empty.spawn("start")
    wait_for(lambda: empty.missions().get("M-001", {}).get("outcome"), 120)
    empty.automata("stop")
    first = empty.missions()["M-001"]
    assert (first["outcome"], first["test"]) == ("passed", "sh check.sh"), first["reason"]
    empty.automata("mission", "add", "--goal", "Add tags")
    assert empty.missions()["M-002"]["test"] == "sh check.sh"
