"""Lines of format 1 are read whole into today's events."""

import pytest

from events.check_results import BaselineResult, CheckNotMade
from events.log.codec import decode, encode
from events.log.format1 import commands_of
from events.system import Unreadable

STEP = {"type": "check_finished", "mission": "M-001", "step": 1, "epoch": 1}


def read(**fields):
    return decode(encode(STEP | fields), 1)


@pytest.mark.parametrize("kind", ["baseline", "plan", "quick", "full", "hindsight"])
def test_a_check_that_could_not_be_made_is_its_own_case(kind):
    event = read(kind=kind, error="killed", fault="internal")
    assert (event.kind, event.result) == (kind, CheckNotMade("killed", "internal"))


def test_a_baseline_that_ran_and_cannot_work_keeps_what_it_saw():
    event = read(kind="baseline", error="no runner", tested="a", exit_code=127)
    assert event.result == BaselineResult(tested="a", exit_code=127, error="no runner")


def test_a_damaged_check_is_unreadable_in_either_format():
    assert isinstance(read(kind="full", green="yes"), Unreadable)
    assert isinstance(read(kind="full", result={"type": "other"}), Unreadable)


def test_a_check_that_was_stored_joined_is_read_as_two_commands():
    joined = "(make); owners=$?; sh -c 'ls a*' && exit $owners"
    assert commands_of(joined, "") == ("(make)", "sh -c 'ls a*'")
    assert commands_of("make; ls", "") == ("make; ls", "")
    assert commands_of(joined, "ls b") == (joined, "ls b")
