"""The recorded history under other rules.

Each mission is followed for as long as the other rules do what the record did. Where they part,
either the other rules end the mission, which is known, or they go on, which nobody recorded.
"""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from actors.supervisor.mission.course import next_step
from events.base import Event, MissionEvent
from events.checks import LandingRequested
from events.missions import MissionEnded, Outcome
from events.opinions import OpinionDropped, OpinionRequested, TriggerMeasured
from events.turns import Spent, ToolCalled, TurnEnded, TurnRequested
from projections.evolve import evolve
from projections.folds import missions
from projections.mission import Mission
from projections.rules.barriers import Stop, barrier
from projections.state import State
from projections.text.wording import render

# Any other setting changes what an agent or a check does, or when, from the first step.
RULES = ("stagnation", "max_loops", "budget_usd", "trigger", "verify_spec")
UNRECORDED = "it would have taken a step that the record does not have"


class Divergence(Struct, frozen=True):
    """Where one mission leaves the record."""

    seq: int
    outcome: Outcome | Literal["never_started"] | None  # None: the record cannot tell.
    reason: str
    rounds: int
    cost_usd: float


class DecisionChange(Struct, frozen=True):
    """What became of one mission, and what would have instead."""

    mission: str
    recorded: Outcome | None
    recorded_rounds: int
    recorded_usd: float
    instead: Divergence
    saved_usd: float
    pass_lost: bool
    defect_missed: bool  # One that its second opinion found later on.


class WhatIf(Struct, frozen=True):
    settings: Mapping[str, Any]
    missions: int
    recorded_usd: float
    saved_usd: float
    passes_lost: int
    stopped_earlier: list[DecisionChange]
    unknown: list[DecisionChange]


def what_if(events: Iterable[Event], rules: Mapping[str, Any]) -> WhatIf:
    state = State()
    shadows: dict[str, MissionReplay] = {}
    defects: dict[str, int] = {}  # Mission -> the event at which its second opinion found one.
    for event in events:
        if isinstance(event, MissionEvent) and (mission := state.missions.get(event.mission)):
            if mission.id not in shadows:
                shadows[mission.id] = MissionReplay(state, mission, rules)
            shadows[mission.id].see(event)
        if isinstance(event, TriggerMeasured) and event.defect_found:
            defects[event.mission] = event.seq
        evolve(state, event)
    divergences: dict[str, Divergence] = {}
    for mission in state.listed_missions():  # What a mission depends on was queued before it.
        shadow = shadows.get(mission.id)
        if divergence := _orphaned(mission, divergences) or (shadow and shadow.divergence):
            divergences[mission.id] = divergence
    changes = [
        _change(state.missions[name], divergence, defects.get(name, 0))
        for name, divergence in divergences.items()
    ]
    earlier = [change for change in changes if change.instead.outcome]
    return WhatIf(
        rules,
        missions=sum(1 for _ in state.listed_missions()),
        recorded_usd=round(state.cost.total_usd, 6),
        saved_usd=round(sum(change.saved_usd for change in earlier), 6),
        passes_lost=sum(change.pass_lost for change in earlier),
        stopped_earlier=earlier,
        unknown=[change for change in changes if not change.instead.outcome],
    )


class MissionReplay:
    """One mission under the other rules. It sees each event before the state does."""

    def __init__(self, state: State, mission: Mission, rules: Mapping[str, Any]) -> None:
        self._state, self._mission, self._rules = state, mission, rules
        self.divergence: Divergence | None = None
        self._unspent = 0.0  # Requests that the other cap would have refused.
        self._decision = 0  # The cause of the supervisor's latest, which its events share.

    def see(self, event: MissionEvent) -> None:
        if self.divergence or missions.is_stale(self._mission, event):
            return
        if event.actor == "supervisor" and event.cause != self._decision:
            self._decision = event.cause
            self.divergence = self._at_decision(event)
        elif isinstance(event, Spent | ToolCalled | TurnEnded) and self._mission.turn:
            self.divergence = self._within_turn(event)

    def _other(self) -> Mission:
        """The mission under the other rules. What the owner set later for it still holds."""
        mission, first = self._mission, self._mission.queued.settings
        rules = {
            name: value
            for name, value in self._rules.items()
            if getattr(mission.settings, name) == getattr(first, name)
        }
        settings = replace(mission.settings, **rules)
        other = replace(mission.copy(), settings=settings)
        if self._unspent:  # Its turn was stopped before its closing words.
            other.spending.cost_usd -= self._unspent
            other.turns.round_done, other.turns.appeal = False, None
        return other

    def _at_decision(self, event: Event) -> Divergence | None:
        mission = self._mission
        if mission.ended or mission.cancelling or mission.lease.slot is None:
            return None
        other = self._other()
        recorded, move = (_next_move(self._state, m, event.time) for m in (mission, other))
        ends_cheaper = self._unspent and isinstance(move, MissionEnded | LandingRequested)
        if _gist(move) == _gist(recorded) and not ends_cheaper:
            return None
        if isinstance(recorded, MissionEnded):
            unknown = f"it would have gone on where the record says {recorded.outcome}"
            return _divergence(event.seq, other, move, unknown)
        return _divergence(event.seq, other, move)

    def _within_turn(self, event: Spent | ToolCalled | TurnEnded) -> Divergence | None:
        """Where the other rules would have diverged during a turn.

        The runner asks about the cap before every request, not only between turns.
        """
        mission, other = self._mission, self._other()
        recorded_cap = _cap_spent(self._state, mission, event.time)
        other_cap = _cap_spent(self._state, other, event.time)
        if isinstance(event, TurnEnded):
            if event.ending == "stopped" and recorded_cap and not other_cap:
                unknown = "the turn that the cap cut would have gone on"
                return _divergence(event.seq, other, None, unknown)
            return None
        if not other_cap or (recorded_cap and not self._unspent):
            return None  # The other cap is not reached, or no sooner than the recorded one.
        assert mission.turn
        if mission.turn.role != "worker":
            cut = deepcopy(other)
            missions.fold(cut, TurnEnded(cut.id, cut.effect.step, cut.lease.epoch, "stopped"))
            return _divergence(event.seq, other, _next_move(self._state, cut, event.time))
        if isinstance(event, Spent):
            # If no call follows, the tree is the recorded one, and so is its check.
            self._unspent += event.usd
            return None
        where = f"round {mission.turns.round}" if mission.turns.round else "the plan"
        reason = f"{where} is cut short, and its half-done work is taken to be red"
        reason = f"{render(other_cap.reason)}; {reason}"
        return Divergence(
            event.seq, "over_budget", reason, other.turns.rounds, round(other.spending.cost_usd, 6)
        )


def _cap_spent(state: State, mission: Mission, now: float) -> Stop | None:
    found = barrier(state, mission, now)
    return found if isinstance(found, Stop) and found.outcome == "over_budget" else None


def _next_move(state: State, mission: Mission, now: float) -> Event | None:
    """The next decision that costs or ends something."""
    move = next(iter(next_step(state, mission, now)), None)
    if not isinstance(move, OpinionDropped):
        return move
    without = deepcopy(mission)
    missions.fold(without, move)
    return _next_move(state, without, now)


def _gist(move: Event | None) -> tuple[object, ...]:
    """Equal for moves that differ only in wording or timeouts."""
    return type(move), *(getattr(move, name, None) for name in ("outcome", "kind", "task", "round"))


def _divergence(
    seq: int, other: Mission, move: Event | None, unknown: str = UNRECORDED
) -> Divergence:
    outcome: Outcome | None
    match move:
        case MissionEnded():
            outcome, reason = move.outcome, render(move.reason)
        case LandingRequested():
            outcome, reason = "passed", "the check passed, and it is taken to land cleanly"
        case OpinionRequested():
            outcome, reason = None, "it would have asked for a second opinion"
        case TurnRequested(task="verify"):
            outcome, reason = None, "it would have asked a verifier"
        case _:
            outcome, reason = None, unknown
    return Divergence(seq, outcome, reason, other.turns.rounds, round(other.spending.cost_usd, 6))


def _orphaned(mission: Mission, divergences: Mapping[str, Divergence]) -> Divergence | None:
    """The divergence of a mission whose dependency may not have passed under the other rules."""
    if not mission.lease.epoch:
        return None
    for name in mission.queued.depends_on:
        if (needed := divergences.get(name)) and needed.outcome != "passed":
            outcome: Literal["never_started"] | None = "never_started" if needed.outcome else None
            return Divergence(needed.seq, outcome, f"it depends on {name}", 0, 0.0)
    return None


def _change(mission: Mission, divergence: Divergence, defect_seq: int) -> DecisionChange:
    known = divergence.outcome is not None
    return DecisionChange(
        mission.id,
        mission.outcome,
        mission.turns.rounds,
        round(mission.spending.cost_usd, 6),
        divergence,
        saved_usd=round(mission.spending.cost_usd - divergence.cost_usd, 6) if known else 0.0,
        pass_lost=known and mission.outcome == "passed" and divergence.outcome != "passed",
        defect_missed=divergence.outcome == "passed" and defect_seq > divergence.seq,
    )
