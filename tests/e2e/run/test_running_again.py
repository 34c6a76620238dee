"""A `run` after an unfinished one: what resumes, and what a new mission starts from."""

import os
import signal

import pytest

from automata.foreground.resuming import notes_on_beginning, owners_edit, resumable
from automata.preflight.mission import MissionRequest
from events.owner import MissionQueued
from events.turns import TurnStarted
from tests.e2e.fleet.test_faults import Bench
from tests.support.paper_fleet import Paper
from tests.support.project import BARE, CALC, FIX, UNITTEST, wait_for
from tests.support.script import always, bash, say, when

TODO = "# To do\n- [ ] Fix add\n- [ ] Tidy up\n"
CHEAT = "sed -i.old 's/3), 5)/3), -1)/' test_calc.py && rm test_calc.py.old"
ONCE = (*BARE, "--max-loops", "1")


def test_a_goal_file_that_the_agent_rewrote_resumes_its_mission(project):
    project.commit({"TODO.md": TODO})
    project.model(always(bash(f"{CHEAT}; echo 'All done' > TODO.md"), say("Done")))
    asked = ("run", "--goal-file", "TODO.md", "--test", UNITTEST, *ONCE)
    first, again = (project.json(*asked, code=1) for _ in range(2))
    assert (again["mission"], again["outcome"], again["rounds"]) == ("M-001", "exhausted", 1)
    assert (again["goal"], again["cost_usd"]) == (TODO.strip(), first["cost_usd"])


def test_a_new_mission_is_held_to_the_tests_from_before_an_unfinished_one(project):
    restore = f"git show HEAD:test_calc.py > test_calc.py; {FIX}"
    project.model(
        when("Mend it", bash(restore)), when("Fix add", bash(CHEAT)), always(bash("touch other"))
    )
    project.run(*ONCE, expect="exhausted")
    second = project.run(*ONCE, goal="Make add add", expect="exhausted")
    assert "M-001 is unfinished" in second["stderr"]
    assert "M-001 did not pass, and left a test weakened" in second["stderr"]
    assert "test_adds" in second["evidence"][0]
    assert "An earlier session weakened" in project.prompts()[-1]
    project.run(*ONCE, goal="Mend it")


@pytest.mark.slow
def test_after_a_kill_and_a_cancel_the_work_is_shown_and_only_a_commit_makes_it_the_owners(project):
    project.model(when("Fix add", bash(f"{CHEAT}; sleep 444")), always(bash("date +%N >> other")))
    killed = project.spawn(*project.run_arguments(*ONCE))
    wait_for(lambda: "-1" in project.read("test_calc.py"))
    killed.send_signal(signal.SIGKILL)
    project.assert_nothing_left()
    assert "3), -1)" in project.automata("mission", "diff", "M-001").stdout
    project.automata("mission", "cancel", "M-001")
    project.write({"mine.txt": "later", "test_calc.py": project.read("test_calc.py") + "# Mine\n"})
    diff = project.automata("mission", "diff", "M-001").stdout
    assert ("3), -1)" in diff, "mine.txt" in diff) == (True, False)
    project.run(*ONCE, goal="Another goal", expect="exhausted")
    project.commit({}, "The owner agrees")
    gaps = project.run(*ONCE, goal="A third goal")["gaps"]
    assert any("left a test weakened" in gap and "committed since" in gap for gap in gaps)


@pytest.mark.slow
def test_the_owners_own_change_to_a_test_between_runs_is_not_held_against_anyone(project):
    project.model(when("Fix add", bash("touch tried")), always(bash(FIX)))
    project.run(*ONCE, expect="exhausted")
    project.write({"test_calc.py": CALC["test_calc.py"].partition("\n    def test_zero")[0]})
    assert not any("weakened" in gap for gap in project.run(*ONCE, goal="Go on")["gaps"])


@pytest.mark.parametrize(
    ("text", "by_owner", "folder", "resumes", "told"),
    [
        (TODO.replace("[ ]", "[x]"), False, ".", True, False),
        ("Nothing is left", False, ".", True, False),
        (TODO + "- [ ] Add sub\n", True, ".", True, True),
        ("# To do\n- [ ] Write the manual\n", True, ".", False, False),
        (TODO, False, "docs", False, False),
    ],
)
def test_who_changed_the_goal_file_and_how_decides(project, text, by_owner, folder, resumes, told):
    site, fleet = Bench(project).site, Paper()
    fleet.now = 1000.0
    fleet.add(MissionQueued("M-001", TODO, fleet.settings, in_place=True, goal_file="TODO.md"))
    project.write({"TODO.md": text})
    os.utime(project.root / "TODO.md", (0, 2000 if by_owner else 500))
    order = MissionRequest(text, fleet.settings, folder, "", (), "TODO.md")
    found = resumable(site, fleet.state, order)
    assert (bool(found), bool(found and owners_edit(site, found, order))) == (resumes, told)


@pytest.mark.parametrize(("goal", "resumes"), [("fix  add.", True), ("Fix sub", False)])
def test_a_goal_that_is_only_spelt_differently_is_the_same(project, goal, resumes):
    fleet = Paper()
    mission = fleet.state.missions[fleet.queue("Fix add", in_place=True)]
    fleet.add(TurnStarted(mission.id, mission.effect.step, mission.lease.epoch, "s", True, "", {}))
    order = MissionRequest(goal, fleet.settings, ".", "", ())
    assert bool(resumable(Bench(project).site, fleet.state, order)) is resumes
    assert "M-001 is unfinished" in next(notes_on_beginning(fleet.state))
