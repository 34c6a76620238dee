"""What the log can hold is wider than what may be given, and stays so."""

from typing import Literal, get_args

import pytest
from msgspec import inspect

from automata.config.settings import parse_setting
from events.log.codec import decode, storable
from events.owner import MissionQueued
from events.settings import Settings
from projections.evolve import replayed
from projections.rules.roles import AGENTS
from projections.rules.settings import ACCEPTED, STORED
from toolkit.errors import SetupError

RELEASED_CHOICES = {
    "billing": ("auto", "api", "subscription"),
    "on_limit": ("wait", "stop"),
    "agent": ("claude", "codex", "command"),
    "review_agent": ("", "claude", "codex", "command"),
    "permission_mode": ("dontAsk", "acceptEdits", "bypassPermissions", "default", "auto"),
    "sandbox": ("auto", "required", "off"),
}


def read_back(**settings):
    line = storable(MissionQueued("M-001", "A goal", Settings(**settings)), str)
    return replayed([decode(line, 1)]).missions["M-001"].settings


@pytest.mark.parametrize(
    ("name", "value"), [("workers", 300), ("max_loops", 0), ("budget_usd", 2e9)]
)
def test_a_value_out_of_todays_range_is_refused_as_input_and_read_from_the_log(name, value):
    with pytest.raises(SetupError, match="must be"):
        parse_setting(name, value, name)
    assert getattr(read_back(**{name: value}), name) == value


def test_a_dropped_choice_is_refused_as_input_and_read_from_the_log(monkeypatch):
    monkeypatch.setitem(ACCEPTED, "sandbox", Literal["auto", "required"])
    with pytest.raises(SetupError, match="one of auto, required, not"):
        parse_setting("sandbox", "off", "--sandbox")
    assert read_back(sandbox="off").sandbox == "off"


@pytest.mark.parametrize("name", RELEASED_CHOICES)
def test_every_choice_that_was_released_or_is_accepted_can_be_stored(name):
    assert {*RELEASED_CHOICES[name], *get_args(ACCEPTED[name])} <= set(get_args(STORED[name]))


def test_no_stored_number_has_a_range_and_every_accepted_one_has():
    def bounds(kind):
        info = inspect.type_info(kind)
        info = info.types[0] if isinstance(info, inspect.UnionType) else info
        return {getattr(info, bound, None) for bound in ("gt", "ge", "lt", "le")} - {None}

    numbers = {name for name, kind in STORED.items() if {int, float} & {kind, *get_args(kind)}}
    assert {name for name in ACCEPTED if bounds(ACCEPTED[name])} == numbers
    assert not any(map(bounds, STORED.values()))


def test_every_agent_can_be_chosen():
    assert set(get_args(ACCEPTED["agent"])) == set(AGENTS)
