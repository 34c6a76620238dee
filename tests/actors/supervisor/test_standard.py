"""The fleet cannot improve its figures by asking less of its work."""

import pytest
from msgspec.structs import replace

from actors.runner.worker_prompts import lasting_context
from actors.supervisor.purpose.rulings import changed_words
from actors.supervisor.purpose.trials import AFTER_MAX, verdict
from events.owner import MissionReverted
from events.purpose import PurposeStated
from projections.health import Result
from projections.text.json_reports import purpose_report
from projections.text.wording import render
from tests.support.paper_fleet import Paper
from tests.support.planner_answers import change, mission, refill, retrospect, ruling

PLAN = "Write tests at $tests_path. Get them right."
LOOSER = "Write tests at $tests_path. Avoid asserting exact output."
SOUND = Result(0, "", "passed", 1, 1.0, (), tests_added=4)
TROUBLED = [replace(SOUND, keys=("key",))] * 6


def before_the_judge():
    fleet = Paper().meet_friction()
    del fleet.routine["judge_change"]
    fleet.answer(change("prompt", LOOSER, "plan"), replaces=PLAN)
    return fleet, fleet.state.improvements.latest["I-001"]


def reviewed(**more):
    fleet = Paper(review_every=2).begin("aa", "bb", "cc")
    del fleet.routine["judge_change"]
    fleet.work()
    fleet.work()
    fleet.answer(retrospect(lessons=["Skip slow tests."]) | more)
    return fleet


@pytest.mark.parametrize(
    ("weaker", "words"),
    [
        ({"tests_added": 2}, "added fewer tests than the usual 4"),
        ({"keys": ("rejection:verifier",)}, "rejected by the judge"),
        ({"defect_found": True}, "only the reviewer found"),
        ({"keys": ("owner:reverted",)}, "were reverted"),
        ({"keys": ("owner:closed",)}, "pull request closed"),
    ],
)
def test_a_friction_that_goes_while_the_work_gets_weaker_is_no_gain(weaker, words):
    assert verdict("key", TROUBLED, [SOUND] * 3).keep
    keep, reason = verdict("key", TROUBLED, [replace(SOUND, **weaker)] * 3)
    assert (keep, words in render(reason)) == (False, True)
    assert not verdict("key", TROUBLED, [SOUND, SOUND, replace(SOUND, **weaker)])
    mixed = [SOUND, SOUND, replace(SOUND, **weaker)] * (AFTER_MAX // 3)
    assert not verdict("key", TROUBLED, mixed).keep


def test_one_mission_with_no_test_does_not_revert_a_change_and_two_do():
    prose = replace(SOUND, tests_added=0)
    assert not verdict("key", [SOUND] * 11, [SOUND, SOUND, prose])
    assert not verdict("key", [SOUND] * 11, [SOUND, prose, prose]).keep


def test_a_reviewer_that_is_changed_and_then_finds_less_has_not_improved():
    before = [replace(result, defect_found=True) for result in TROUBLED]
    assert verdict("key", before, [SOUND] * 3).keep
    assert not verdict("key", before, [SOUND] * 3, watchful=True).keep


def test_a_kept_change_is_reverted_when_the_owner_later_undoes_the_work_it_led_to():
    fleet = Paper().meet_friction()
    fleet.answer(change("setting", "5", "stagnation"))
    improvement = fleet.meet_friction("").state.improvements.latest["I-001"]
    assert improvement.status == "kept"
    fleet.add(*(MissionReverted(f"M-00{number}", "c0ffee") for number in (4, 5, 6)))
    fleet.tell()
    assert (improvement.status, fleet.state.settings.stagnation) == ("reverted", 3)


def test_the_judge_refuses_a_lower_standard_and_the_owner_sees_the_words():
    fleet, improvement = before_the_judge()
    assert fleet.state.missions[fleet.state.purpose.task].turn.role == "verifier"
    assert not fleet.state.is_amending
    fleet.answer(ruling(False, "Avoid asserting exact output", "Tests would hold less."))
    assert (improvement.status, improvement.commit, fleet.state.requests) == ("dropped", "", {})
    assert "Tests would hold less." in fleet.told[-1]
    assert fleet.told[-1].endswith(
        "Taken out:\n- Get them right.\nPut in:\n- Avoid asserting exact output."
    )


def test_a_change_that_the_judge_accepts_goes_on_trial_with_its_words_shown():
    fleet, improvement = before_the_judge()
    fleet.answer(ruling())
    assert improvement.status == "trial"
    assert "- Avoid asserting exact output." in fleet.told[-1]
    assert purpose_report(fleet.state)["improvements"][0]["removed"] == ("Get them right.",)


@pytest.mark.parametrize("said", [None, {"approved": "yes"}, {"approved": True}])
def test_with_no_usable_verdict_a_change_does_not_go_live(said):
    fleet, improvement = before_the_judge()
    fleet.answer(said)
    fleet.answer(said)
    assert (improvement.status, improvement.commit, fleet.asked) == ("dropped", "", None)
    assert "no usable verdict" in fleet.told[-1]


@pytest.mark.parametrize("approved", [True, False])
def test_a_reviews_lessons_and_strategy_reach_workers_only_past_the_judge(approved):
    fleet = reviewed(strategy="Search comes next.")
    assert (fleet.asked, fleet.running) == ("judge_change", [])
    fleet.answer(ruling(approved))
    context = lasting_context(fleet.state, fleet.running[0])
    assert ("Skip slow tests." in context, "Search comes next." in context) == (approved, approved)
    assert ("One note a time" in context) != approved


def test_guidance_for_an_old_purpose_is_not_put_in_force():
    fleet = reviewed(strategy="Search comes next.")
    fleet.tell(PurposeStated("Something else"))
    fleet.answer(ruling())
    assert (fleet.asked, fleet.state.strategy, fleet.state.purpose.lessons) == ("purpose", "", ())


def test_a_refill_may_put_a_stale_strategy_right_but_not_one_on_trial():
    fleet = Paper().begin("aa")
    fleet.work()
    fleet.answer(refill(*map(mission, ("bb", "cc", "dd"))) | {"strategy": "Notes exist now."})
    assert fleet.state.strategy == "Notes exist now."
    for _ in range(3):
        fleet.work(denied="deploy")
    fleet.answer(change("strategy", "Never deploy."))
    fleet.answer(refill(mission("ee")) | {"strategy": "Something new."})
    assert fleet.state.strategy == "Never deploy."


def test_workers_are_told_sentences_and_not_keys():
    fleet = Paper().meet_friction(times=2)
    context = lasting_context(fleet.state, fleet.state.missions[fleet.queue()])
    assert "the guard denied a tool call under its git-push rule" in context
    assert "rejection:" not in context


def test_only_the_sentences_that_change_are_shown():
    words = changed_words(
        "1. A spec. Keep it short.\n2. Tests.", "1. A spec. Be full.\n\n2. Tests."
    )
    assert (words.removed, words.added) == (("Keep it short.",), ("Be full.",))
