"""A stop in Slack, wherever it is written, and decisions that are not read from text."""

import pytest

from events.chat import ChatOpened, ThreadOpened
from events.missions import MissionEnded
from events.owner import FleetPaused, FleetResumed, RequestOpened
from tests.actors.notifier.test_conversation import STARTED, THREAD, Story


def held_story(kind="failures", mission=""):
    story = Story(ChatOpened("slack", "c"), *STARTED, ThreadOpened("M-001", THREAD))
    story.add(RequestOpened("R-001", kind, "Well?", mission))
    story.post()
    return story, story.state.chat.talk.asked["R-001"].ts


@pytest.mark.parametrize("text", ["stop", "PAUSE!", "멈춰", "stop?"])
@pytest.mark.parametrize(("kind", "mission"), [("failures", ""), ("question", "M-001")])
def test_a_stop_anywhere_pauses_with_no_model_and_answers_nothing(kind, mission, text):
    story, below = held_story(kind, mission)
    for where in ({"thread": below}, {"thread": THREAD}, {"thread": "7.7"}, {}, {"via": "command"}):
        assert story.say(text, **where) == [FleetPaused()]
        assert story.reply.startswith("Paused.")
    assert "R-001" in story.state.requests


def test_a_held_fleet_waits_for_the_button_which_also_lifts_the_pause():
    story, below = held_story()
    assert story.say("wait, do not continue yet", below) == []
    assert "stays open" in story.reply
    story.say("R-001 stop")
    answer, resumed = story.say("Carry on", below, "button", subject="R-001")
    assert (answer.approved, resumed) == (True, FleetResumed())


def test_a_stop_does_not_wait_behind_a_post_and_resume_works_where_it_was_written():
    story, _ = held_story("call", "M-001")
    story.add(RequestOpened("R-002", "call", "May it?", "M-001"))
    assert story.say("stop", THREAD) == [FleetPaused()]
    story.post()
    assert story.say("Resume", THREAD) == [FleetResumed()]


def test_a_flag_decides_whatever_the_reason_says():
    story, _ = held_story("test_change", "M-001")
    (answer,) = story.say("--yes but only as 5 is not right", THREAD)
    assert (answer.approved, answer.reason) == (True, "but only as 5 is not right")


def test_words_that_a_pass_overtook_are_too_late_and_become_no_new_mission():
    story, _ = held_story()
    story.now = 100.0
    story.add(MissionEnded("M-001", "passed", "the check passed"))
    assert story.say("Rename it too", THREAD, ts="99.0") == []
    assert "too late" in story.reply
