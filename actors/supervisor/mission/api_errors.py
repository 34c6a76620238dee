"""Turns that came to nothing through no fault of the agent's. None of them uses up a round."""

from actors.supervisor.mission import faults
from events.base import Event
from events.causes.base import Quote
from events.causes.endings import ApiRefuses
from events.causes.requests import AccountUnusable, OverageAsked, Question, TurnsLost
from events.causes.waits import ApiTrouble, UsageLimited
from events.missions import MissionEnded, WaitStarted
from events.owner import RequestKind, RequestOpened
from events.turns import TurnEnded
from projections.mission import Mission
from projections.state import State

# Seconds. A pause doubles with each setback in a row.
BACKOFF_MIN, BACKOFF_MAX = 2.0, 300.0  # After an overload.
PROBE_MIN, PROBE_MAX = 60.0, 1800.0  # After a usage limit with no reset to wait for.
RESET_MAX = 8 * 86400.0  # The longest window is a week.
RESET_MARGIN = 2.0
DISK_RETRY_SECONDS = 5.0

# Setbacks in a row
OVERLOADS_MAX = 40  # About three hours.
REJECTIONS_MAX = 3
LOSSES_MAX = 12


def respond(state: State, mission: Mission, now: float) -> list[Event]:
    """A wait, a request or an ending. Empty if nothing is the matter."""
    cost = state.cost
    unallowed = cost.overage and not (cost.overage_allowed or mission.settings.allow_overage)
    if unallowed and (asking := _ask_once(state, "overage", OverageAsked())):
        return asking
    if mission.effect.pending:
        return []
    if mission.turns.trouble:
        return _after(state, mission, mission.turns.trouble, now)
    if (
        mission.turns.setbacks >= LOSSES_MAX
        and mission.turns.last_turn
        and mission.turns.last_turn.ending == "lost"
    ):
        return faults.ask(state, mission, TurnsLost(LOSSES_MAX))
    return []


def _after(state: State, mission: Mission, turn: TurnEnded, now: float) -> list[Event]:
    if turn.fault == "internal":
        return faults.after_turn(state, mission, turn, now)
    if turn.fault == "disk_full":
        return [WaitStarted(mission.id, "overload", Quote(turn.detail), now + DISK_RETRY_SECONDS)]
    if turn.ending == "limited":
        if turn.resets_at and now < turn.resets_at < now + RESET_MAX:
            until = turn.resets_at + RESET_MARGIN
        else:  # No reset was named, or it has passed and the limit is still there.
            until = now + _pause(mission.turns.setbacks, PROBE_MIN, PROBE_MAX)
        return [WaitStarted(mission.id, "limit", UsageLimited(turn.detail), until)]
    if turn.ending == "no_access" or mission.turns.setbacks >= OVERLOADS_MAX:
        unusable = AccountUnusable(turn.seq, turn.detail)
        return [*_ask_once(state, "account", unusable), WaitStarted(mission.id, "owner", unusable)]
    if turn.ending == "hook_stopped":
        return faults.ask(state, mission, Quote(turn.detail))
    if turn.ending == "cannot_start":
        return [MissionEnded(mission.id, "failed", Quote(turn.detail), setup=True)]
    if turn.ending == "rejected" and mission.turns.setbacks >= REJECTIONS_MAX:
        return [MissionEnded(mission.id, "failed", ApiRefuses(turn.detail))]
    pause = (
        _pause(mission.turns.setbacks, BACKOFF_MIN, BACKOFF_MAX)
        if turn.ending == "overloaded"
        else 0
    )
    return [WaitStarted(mission.id, "overload", ApiTrouble(turn.detail), now + pause)]


def _pause(setbacks: int, least: float, most: float) -> float:
    doublings = min(max(setbacks - 1, 0), 20)  # Bounded, or the power would overflow.
    return min(least * 2.0**doublings, most)


def _ask_once(state: State, kind: RequestKind, question: Question) -> list[Event]:
    if any(request.kind == kind for request in state.requests.values()):
        return []
    return [RequestOpened(state.next_id("R"), kind, question)]
