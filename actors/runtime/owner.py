"""What the owner can do. Every entry point, and the chat, appends these same events."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from actors.runtime.site import Site
from events.base import Event
from events.log.ordering import needs_whole_log
from events.log.stream import OvertakenError
from events.owner import (
    BudgetChanged,
    CancelRequested,
    FleetResumed,
    MissionQueued,
    MissionResumed,
    RequestAnswered,
    RequestOpened,
    Steered,
)
from events.settings import Settings
from projections.mission import Mission
from projections.rules.owner_messages import (
    Interface,
    Response,
    answering,
    pausing,
    steering,
)
from projections.rules.replies import is_stop
from projections.rules.requests import NEEDS_CARRY_ON
from projections.rules.roles import ROLES, roles_of, unenforceable
from projections.state import State
from projections.text.wording import render
from toolkit.errors import SetupError


def mission_id(name: str, letter: str = "M") -> str:
    """The full form of an id: M-001 for m-1 or 1. A bare number takes `letter`."""
    found = re.fullmatch(r"(?:([A-Za-z])-?)?(\d{1,9})", name.strip())
    return f"{(found[1] or letter).upper()}-{int(found[2]):03}" if found else name


def find_mission(state: State, name: str) -> Mission:
    if (full := mission_id(name)) not in state.missions:
        raise SetupError(f"There is no mission {name}. `automata status` lists them.")
    return state.missions[full]


def numbered(state: State, draft: MissionQueued) -> MissionQueued:
    """The mission with the next id, and the full ids of those that it waits for."""
    needed = tuple(find_mission(state, name).id for name in draft.depends_on)
    apart = [name for name in needed if state.missions[name].settings.deliver != "land"]
    if apart and draft.settings.deliver == "land":
        raise SetupError(
            f"{apart[0]} ends on a branch of its own, so its work would not be where this mission "
            "lands. Give this one --deliver branch or --deliver pr too."
        )
    return replace(draft, mission=state.next_id("M"), depends_on=needed)


def _is_our_child(site: Site) -> bool:
    """Whether this process was started by one of this workspace's agents or tests.

    An agent or a test of this workspace has a mission, and a marker named for the workspace.
    """
    marked = any(name.endswith(site.log.workspace) for name in site.environment)
    return marked and bool(site.environment.get("AUTOMATA_MISSION"))


class Owner:
    """Appends the owner's wishes, in the name of one entry point."""

    def __init__(self, site: Site, interface: str = "cli") -> None:
        if _is_our_child(site):
            raise SetupError("Only the owner may do this, and Automata started this process.")
        self.site, self.view, self._writer = site, site.view(), site.log.writer(interface)

    def act(self, decide: Callable[[State], Sequence[Event]]) -> Sequence[Event]:
        """Append what `decide` makes of the whole log, trying again if the log grows meanwhile."""
        while True:
            state = self.view.sync()
            with self.view.lock:
                seq, events = state.seq, decide(state)
            head = seq if needs_whole_log(events) else None
            try:
                self._writer.commit(events, cause=seq, expected_head=head)
            except OvertakenError:
                continue
            self.view.sync()
            return events

    def queue(self, goal: str, settings: Settings, **details: Any) -> str:
        return self.add(MissionQueued("", goal, settings, **details))

    def add(self, draft: MissionQueued) -> str:
        conceal_order(self.site, draft.settings, draft.goal, draft.policy)
        event = self.act(lambda state: [numbered(state, draft)])[0]
        assert isinstance(event, MissionQueued)
        return event.mission

    def resume(self, name: str, settings: Settings, **details: Any) -> None:
        conceal_order(self.site, settings, details.get("policy", ""))

        def resumed(state: State) -> list[Event]:
            mission = unfinished(state, name)
            was, now = mission.settings.deliver, settings.deliver
            if mission.delivery.onto and (was == "land") != (now == "land"):
                raise SetupError(
                    f"{mission.id} began with --deliver {was}, so its work stands on another "
                    f"branch. For --deliver {now}, cancel it and add it again."
                )
            return [MissionResumed(mission.id, settings, **details)]

        self.act(resumed)

    def answer(self, name: str, text: str, decision: bool | None = None) -> Response:
        return self._respond(lambda state: answer_named(state, name, text, Interface(), decision))

    def steer(self, name: str, text: str) -> Response:
        return self._respond(
            lambda state: steering(state, find_mission(state, name), text, Interface())
        )

    def _respond(self, decide: Callable[[State], Response]) -> Response:
        responses: list[Response] = []

        def events_of(state: State) -> list[Event]:
            responses.append(decide(state))
            for event in responses[-1].events:
                if isinstance(event, RequestAnswered | Steered):
                    self.site.conceal(render(event.text))
            return responses[-1].events

        self.act(events_of)
        return responses[-1]

    def cancel(self, name: str) -> None:
        self.act(lambda state: [CancelRequested(unfinished(state, name).id)])

    def pause(self) -> Response:
        return self._respond(lambda _: pausing(Interface()))

    def carry_on(self) -> None:
        self.act(carrying_on)

    def set_budget(self, usd: float | None, name: str = "") -> None:
        self.act(lambda state: [change_cap(state, usd, name)])


def conceal_order(site: Site, settings: Settings, *texts: str) -> None:
    """Keep on this host whatever the log will hold with a secret redacted."""
    checks = (settings.test, settings.quick_test, settings.prepare)
    agents = (settings.agent_cmd, settings.review_cmd, settings.verify_cmd, settings.planner_cmd)
    for text in (*checks, *agents, settings.agent_args, *texts):
        site.conceal(text)


def open_request(state: State, name: str) -> RequestOpened:
    if not (request := state.requests.get(mission_id(name, "R"))):
        raise SetupError(f"{name} is not an open request. `automata inbox` lists them.")
    return request


def answer_named(
    state: State, name: str, text: str, interface: Interface, decision: bool | None = None
) -> Response:
    """Answer the request with this id.

    A stop counts even if the request has been settled meanwhile.
    """
    if is_stop(text) and mission_id(name, "R") not in state.requests:
        return pausing(interface)
    return answering(state, open_request(state, name), text, interface, decision)


def change_cap(state: State, usd: float | None, name: str) -> BudgetChanged:
    """The event that changes a mission's cap, or with no name the day's."""
    mission = unfinished(state, name) if name else None
    if mission:
        why = unenforceable(replace(mission.settings, budget_usd=usd), roles_of(mission))
    else:
        why = unenforceable(replace(state.settings, daily_budget_usd=usd), ROLES)
    if why and usd is not None:
        raise SetupError(render(why))
    return BudgetChanged(usd, mission.id if mission else "")


def carrying_on(state: State) -> list[Event]:
    return [FleetResumed(), *release_fleet(state, "carry on")]


def release_fleet(state: State, text: str, by: str = "owner") -> list[RequestAnswered]:
    """Answers to the requests that only wait for the owner to say that all is well again."""
    held = (r for r in state.requests.values() if r.kind in NEEDS_CARRY_ON)
    return [RequestAnswered(request.request, text, True, by) for request in held]


def unfinished(state: State, name: str) -> Mission:
    """The mission of that name, unless it is over for good."""
    mission = find_mission(state, name)
    if mission.final:
        raise SetupError(f"{mission.id} is over ({mission.outcome}).")
    return mission
