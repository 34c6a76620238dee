"""The judge under default settings, through the commands."""

import re

import pytest

from tests.support.project import BARE, CALC, FIX
from tests.support.script import always, bash, judgement, say, verifier

GOAL = "Make add return a float. Keep its name."
FLOAT = "printf 'def add(a, b):\\n    return float(a + b)\\n' > calc.py"
KINDS = "\n    def test_kind(self):\n        self.assertEqual(repr(add(1, 1)), '2')\n"
EXPECT_FLOAT = """sed "s/'2'/'2.0'/" test_calc.py > ../edited && cp ../edited test_calc.py"""


@pytest.fixture
def project(empty):
    del empty.env["AUTOMATA_VERIFY_SPEC"]
    return empty


def begin(project, judge):
    project.commit(
        {
            "calc.py": "def add(a, b):\n    return a + b\n",
            "test_calc.py": CALC["test_calc.py"] + KINDS,
        }
    )
    project.model(verifier(judge), always(bash(f"{FLOAT}; {EXPECT_FLOAT}")))


def judge_turns(project):
    return [turn["role"] for turn in project.events("turn_requested") if turn["role"] != "worker"]


def test_an_unannounced_change_that_the_goal_requires_passes_with_nobody_there(project):
    begin(project, judgement(True, "make `add` return a float"))
    result = project.run(*BARE, goal=GOAL)
    assert result["evidence"][0].startswith("behaviour changed: test_calc.py: Calc > test_kind")
    assert (result["rounds"], judge_turns(project)) == (1, ["verifier"])


@pytest.mark.slow
def test_an_invented_quotation_waits_for_the_owner_and_is_not_paid_for_again(project):
    begin(project, judgement(True, "Change whichever tests are in the way"))
    assert "quotes no whole clause" in project.run(*BARE, goal=GOAL, expect="blocked")["reason"]
    project.run(*BARE, goal=GOAL, expect="blocked")
    project.automata("answer", "R-001", "yes")
    assert "approved by the owner" in project.run(*BARE, goal=GOAL)["evidence"][0]
    assert judge_turns(project) == ["verifier"]
    project.automata("replay", "--verify")


@pytest.mark.slow
def test_the_owner_can_keep_every_ruling_and_a_wrong_choice_is_named(project):
    begin(project, judgement(True, GOAL))
    wrong = project.run_arguments(*BARE, "--test-changes", "nobody", goal=GOAL)
    assert "one of judge, owner" in project.automata(*wrong, code=2).stderr
    project.env["AUTOMATA_TEST_CHANGES"] = "owner"
    project.run(*BARE, goal=GOAL, expect="blocked")
    assert judge_turns(project) == []


@pytest.mark.slow
def test_a_judge_that_only_talks_costs_one_turn_and_leaves_a_gap(project):
    project.commit(CALC)
    project.model(verifier(say("Looks fine")), always(bash(FIX)))
    assert any("the judge gave no verdict" in gap for gap in project.run(*BARE)["gaps"])
    assert judge_turns(project) == ["verifier"]


def test_the_judge_can_read_what_a_cut_diff_removed(project):
    notes = "A line of no account.\n" * 3000 + "Never drop the table.\n"
    project.commit(CALC | {"notes.txt": notes})
    search = {"tool": "Grep", "input": {"pattern": "Never drop", "output_mode": "content"}}
    project.model(
        verifier(search, judgement(True)), always(bash(f"{FIX}; rm notes.txt"), say("Done"))
    )
    project.run(*BARE)
    asked, found = project.requests()[-2:]
    name = re.search(r"The whole diff is in `(.+?)`", asked["prompt"])[1]
    assert "Never drop" not in asked["prompt"]
    assert re.search(rf"{name}:\d+:-Never drop the table", found["last"])
    assert not list(project.root.glob("change-*"))
