"""A real fleet whose reviewer and judge work while a slow suite runs."""

import time

import pytest

from benchmarks.suite_runs import goal, script, slow_project, take_counts
from tests.support.project import PYTEST, wait_for


@pytest.mark.slow
def test_a_mission_that_waits_for_its_suite_holds_up_no_other():
    with slow_project(12) as project:
        script(project, rounds=1, plan=False)
        add = ("mission", "add", "--no-plan", "--goal")
        project.automata(*add, goal("alpha"), "--test", PYTEST)
        project.spawn("start", "--drain", "--workers", "2")
        wait_for(lambda: project.events("spec_verified"), 60)
        time.sleep(4)  # A job that nobody had taken would be queued twice more by now.
        project.automata(*add, goal("bravo"), "--test", "true")
        wait_for(lambda: len(project.events("check_finished")) > 1, 60)
        assert project.events("check_finished")[1]["mission"] == "M-002"
        project.automata("stop")


@pytest.mark.slow
@pytest.mark.parametrize("victim", [None, "checker", "runner"])
def test_the_work_lands_only_after_the_whole_suite(victim):
    with slow_project(10) as project:
        script(project, rounds=1, reply=1, plan=False)
        project.automata("mission", "add", "--no-plan", "--goal", goal("alpha"), "--test", PYTEST)
        fleet = project.spawn("start", "--drain")
        wait_for(lambda: project.events("review_briefed"), 60)
        if victim:
            project.process(f"fleet.member {victim}").kill()
        assert fleet.wait(90) == 0
        kinds = [event["type"] for event in project.events()]
        course = kinds[kinds.index("selected_tests_passed") :]
        assert course.index("check_finished") < course.index("landing_requested")
        assert victim or course.index("spec_verified") < course.index("check_finished")
        assert (kinds.count("spec_verified"), kinds.count("actor_failed")) == (1, 0)
        assert project.missions()["M-001"]["outcome"] == "passed"
        assert take_counts(project)[0] == 2  # A run that was killed does not count itself.
        project.automata("replay", "--verify")
        project.assert_nothing_left()
