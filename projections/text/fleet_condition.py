"""What keeps a whole fleet from working, for a status line."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from events.causes.waits import DailyCapSpent
from projections.rules.barriers import barrier, holding_everyone
from projections.state import State
from projections.text.formatting import clock_time, one_line, until_when
from projections.text.wording import render

HELD = {
    "account": "Account trouble",
    "overage": "Held at paid overage",
    "failures": "Held after failures",
}
WAITING = {"limit": "At a usage limit", "reserve": "At the reserve", "overload": "API trouble"}


class Hold(NamedTuple):
    kind: Literal["request", "paused", "daily_cap", "provider"]
    label: str  # Two or three words.
    text: str


def holds(state: State, now: float) -> Iterator[Hold]:
    """All that hold it, the gravest first."""
    for request in holding_everyone(state):
        yield Hold("request", HELD[request.kind], one_line(render(request.text), 300))
    if state.paused:
        why = render(state.paused.reason) if state.paused.reason else "nothing is spent meanwhile"
        yield Hold("paused", "Paused", why)
    working = [m for m in state.live_missions() if m.lease.slot is not None and not m.ended]
    waits = [mission.wait for mission in working if mission.wait]
    current = [wait for wait in waits if wait.kind in WAITING and now < (wait.until or 0)]
    if cap := _spent_cap(state, now):
        until = clock_time(state.cost.midnight(now))
        yield Hold("daily_cap", "Daily cap spent", f"{render(cap)}, so work waits until {until}")
    if current and len(current) == len(working):
        text = f"{one_line(render(current[0].reason), 300)}; work waits{until_when(current[0])}"
        yield Hold("provider", WAITING[current[0].kind], text)


def _spent_cap(state: State, now: float) -> DailyCapSpent | None:
    """The fleet's own cap, or the one that binds billed work beside a subscription."""
    cap = state.settings.daily_budget_usd if state.supervisor else None
    if cap is not None:
        return DailyCapSpent(cap) if state.cost.today_usd(now) >= cap else None
    for mission in state.live_missions():
        wait = barrier(state, mission, now) if mission.wait else None
        if wait and isinstance(wait.reason, DailyCapSpent):
            return wait.reason
    return None
