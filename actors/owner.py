"""What the owner can do. Every front door, and the chat, appends these same events."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from actors.site import Site
from events.base import Event
from events.errors import SetupError
from events.log import OvertakenError
from events.owner import (
    BudgetChanged,
    CancelRequested,
    FleetPaused,
    FleetResumed,
    MissionQueued,
    MissionResumed,
    RequestAnswered,
    RequestOpened,
    Steered,
)
from events.settings import Settings
from projections.mission import Mission
from projections.state import State

TEXT_CHARS_MAX = 100_000
YES = frozenset({"y", "yes", "ok", "okay", "approve", "approved", "allow", "allowed", "go ahead"})
NO = re.compile(r"(?:n|no|nope|deny|denied|reject|rejected|refuse|refused)\b", re.IGNORECASE)
NEEDS_YES_OR_NO = ("test_change", "tolerate", "call", "overage", "budget", "improvement")


def find_mission(state: State, name: str) -> Mission:
    """M-001, m-1 and 1 are the same."""
    found = re.fullmatch(r"(?:([A-Za-z])-?)?(\d{1,9})", name.strip())
    full = f"{(found[1] or 'M').upper()}-{int(found[2]):03}" if found else name
    if full not in state.missions:
        raise SetupError(f"There is no mission {name}. `automata status` lists them.")
    return state.missions[full]


def approval_in(text: str) -> bool | None:
    """Only a plain yes approves: "yes, but not that one" is neither."""
    said = text.strip().lower()
    first, _, rest = re.sub(r"[,.!:;]", "\n", said).partition("\n")
    hedged = re.search(r"\b(?:but|not|no|don't|except|unless|only|if)\b|\?", rest)
    return True if first.strip() in YES and not hedged else False if NO.match(said) else None


def answer_to(request: RequestOpened, text: str, by: str = "owner") -> RequestAnswered:
    approved = approval_in(_said(text))
    if approved is None and request.kind in NEEDS_YES_OR_NO:
        raise SetupError(f'{request.request} needs "yes" or "no". A reason may follow a comma.')
    return RequestAnswered(request.request, text.strip(), bool(approved), by)


def _said(text: str) -> str:
    if not text.strip() or len(text) > TEXT_CHARS_MAX:
        raise SetupError(f"The text must have from 1 to {TEXT_CHARS_MAX:,} characters.")
    return text.strip()


class Owner:
    def __init__(self, site: Site, door: str = "cli") -> None:
        if site.environment.get("AUTOMATA_MISSION") and any(
            name.endswith(site.log.workspace) for name in site.environment
        ):
            raise SetupError("Only the owner may do this, and Automata started this process.")
        self.site, self.view, self._writer = site, site.view(), site.log.writer(door)

    def act(self, decide: Callable[[State], Sequence[Event]]) -> Sequence[Event]:
        """Append what `decide` makes of the whole log, trying again if the log grows meanwhile."""
        while True:
            state = self.view.sync()
            with self.view.lock:
                seq, events = state.seq, decide(state)
            exclusive = any(isinstance(e, MissionQueued | RequestAnswered) for e in events)
            try:
                self._writer.commit(events, cause=seq, expected_head=seq if exclusive else None)
            except OvertakenError:
                continue
            self.view.sync()
            return events

    def queue(self, goal: str, settings: Settings, **details: Any) -> str:
        self._conceal(settings, goal, details.get("policy", ""))
        needed = details.pop("depends_on", ())

        def queued(state: State) -> list[Event]:
            first = tuple(find_mission(state, name).id for name in needed)
            return [MissionQueued(state.next_id("M"), goal, settings, depends_on=first, **details)]

        event = self.act(queued)[0]
        assert isinstance(event, MissionQueued)
        return event.mission

    def resume(self, name: str, settings: Settings, **details: Any) -> None:
        self._conceal(settings, details.get("policy", ""))
        self.act(lambda state: [MissionResumed(_unfinished(state, name).id, settings, **details)])

    def _conceal(self, settings: Settings, *texts: str) -> None:
        for text in (
            settings.test,
            settings.quick_test,
            settings.prepare,
            settings.agent_args,
            *texts,
        ):
            self.site.conceal(text)

    def answer(self, name: str, text: str) -> None:
        def answered(state: State) -> list[Event]:
            request = state.requests.get(name.strip().upper())
            if not request:
                raise SetupError(f"{name} is not an open request. `automata inbox` lists them.")
            return [answer_to(request, text)]

        self.site.conceal(text.strip())
        self.act(answered)

    def steer(self, name: str, text: str) -> None:
        self.site.conceal(_said(text))
        self.act(lambda state: [Steered(_unfinished(state, name).id, _said(text))])

    def cancel(self, name: str) -> None:
        self.act(lambda state: [CancelRequested(_unfinished(state, name).id)])

    def pause(self) -> None:
        self.act(lambda state: [] if state.paused else [FleetPaused()])

    def carry_on(self) -> None:
        def resumed(state: State) -> list[Event]:
            held = (r for r in state.requests.values() if r.kind in ("failures", "account"))
            return [FleetResumed(), *(answer_to(request, "carry on") for request in held)]

        self.act(resumed)

    def set_budget(self, usd: float | None, name: str = "") -> None:
        self.act(lambda state: [BudgetChanged(usd, name and _unfinished(state, name).id)])


def _unfinished(state: State, name: str) -> Mission:
    mission = find_mission(state, name)
    if mission.final:
        raise SetupError(f"{mission.id} is over ({mission.outcome}).")
    return mission
