"""What the header says of the fleet."""

from typing import Literal, NamedTuple

from projections.rules.attention import left_to_fleet
from projections.state import State
from projections.text.fleet_condition import holds
from projections.text.plurals import counted


class Condition(NamedTuple):
    level: Literal["good", "warn", "bad", "quiet"]
    label: str
    notes: tuple[tuple[str, str], ...] = ()  # Each a kind and its text, for a banner.
    startable: tuple[str, ...] = ()  # The missions that wait only for a fleet to start.


def condition(state: State, now: float, *, running: bool, is_export: bool) -> Condition:
    held = list(holds(state, now))
    notes = tuple((hold.kind, f"{hold.label}: {hold.text}") for hold in held)
    unfinished = [m.id for m in state.live_missions() if m.lease.slot is not None and not m.ended]
    if not running and is_export and unfinished:
        why = (
            f"This log ends in the middle of {', '.join(unfinished)}. The fleet had been stopped "
            "or killed, or was still at work when the log was exported."
        )
        return Condition("warn", "Exported log, ends mid-work", (("stopped", why), *notes))
    if not running and is_export:
        return Condition("quiet", "Exported log", notes)
    if not running:
        label = "Not running, and paused" if state.paused else "Not running"
        ready = tuple(left_to_fleet(state))
        waiting = f", and {counted(len(ready), 'mission waits', 'missions wait')}" if ready else ""
        stopped = [("stopped", f"Automata is not running{waiting}.")] if ready or held else []
        return Condition("warn" if stopped else "quiet", label, (*stopped, *notes), ready)
    if not held:
        return Condition("good", "Running")
    return Condition("bad" if held[0].kind == "request" else "warn", held[0].label, notes)
