"""A planner's addition to the check stays a command of its own."""

import pytest

from events.owner import MissionResumed
from events.purpose import PurposeStated
from tests.support.paper_fleet import Paper
from tests.support.planner_answers import beginning, mission


def planned(check):
    fleet = Paper()
    fleet.tell(PurposeStated("Keep my notes"))
    fleet.answer(beginning(mission("aa", check=check)))
    return fleet.running[0]


def test_the_checker_is_asked_for_the_owners_command_and_the_addition_apart():
    queued = planned("ls note-*")
    assert (queued.settings.test, queued.queued.added_check) == ("make test", "ls note-*")
    request = queued.effect.pending
    assert (request.command, request.added) == ("make test", "ls note-*")


def test_the_owners_own_command_is_no_addition():
    assert planned(" make test ").check_line == "make test"


@pytest.mark.parametrize(("drop", "added"), [(False, "ls note-*"), (True, "")])
def test_a_retry_keeps_the_addition_unless_the_check_is_given_anew(drop, added):
    fleet = Paper()
    fleet.queue(added_check="ls note-*")
    queued = fleet.work(passes=False)
    fleet.tell(MissionResumed(queued.id, queued.settings, drop_added_check=drop))
    assert (queued.effect.pending.command, queued.effect.pending.added) == ("make test", added)
