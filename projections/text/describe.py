"""Puts an event into words. The words themselves are in `descriptions/`."""

import msgspec

from events.base import Event, mission_of
from projections.mission import Mission
from projections.text.descriptions import checks, fleet, issues, missions, owner, pulls, turns
from projections.text.descriptions.description import Description
from projections.text.formatting import date_and_time, one_line
from projections.text.log_json import KEY, with_words

PLUMBING = frozenset({*Event.__struct_fields__, "type", "mission", "step", "epoch", KEY})
LINE_CHARS = 300


def progress_line(event: Event) -> str:
    """For someone who watches a run. Empty for bookkeeping."""
    return _description(event).progress


def describe(event: Event) -> str:
    """For a reader who wants to see every event, the bookkeeping too."""
    return (_description(event).log or _fields(event)).strip()


def log_line(event: Event) -> str:
    about = flattened(describe(event))
    when, mission = date_and_time(event.time), mission_of(event) or "-"
    return f"{event.seq:>6}  {when}  {mission:<5}  {event.type:<18}  {about}".rstrip()


def narrate(event: Event, mission: Mission | None = None) -> str:
    """A sentence of `why`. `mission` is its state before the event, if the chain is its own."""
    text = flattened(_description(event, mission).why or describe(event))
    text = text or event.type.replace("_", " ")
    stop = "" if text[-1] in '.!?…"' else "."
    return text[0].upper() + text[1:] + stop


def flattened(text: str) -> str:
    """A description on one line. The items that it lists below itself are joined by semicolons."""
    return one_line(text.replace(":\n  ", ": ").replace("\n  ", "; "), LINE_CHARS)


def _description(event: Event, mission: Mission | None = None) -> Description:
    return (
        turns.about_turn(event, mission)
        or checks.about_check(event)
        or checks.about_landing(event)
        or missions.about_course(event, mission)
        or missions.about_opinion(event)
        or pulls.about_pull(event)
        or issues.about_issue(event)
        or owner.about_order(event)
        or owner.about_request(event)
        or fleet.about_system(event)
        or fleet.about_purpose(event)
        or Description()
    )


def _fields(event: Event) -> str:
    """For a type that has no wording."""
    shown = (
        f"{name}: {value if isinstance(value, str) else msgspec.json.encode(value).decode()}"
        for name, value in msgspec.to_builtins(with_words(event)).items()
        if name not in PLUMBING
    )
    return ", ".join(one_line(field, 120) for field in shown)
