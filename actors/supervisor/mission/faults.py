"""Automata's own trouble: the step is tried again after a pause, and then the owner is asked."""

from events.base import Event
from events.causes.requests import CheckGivenUp, LandingGivenUp, RetryAsked, Trouble, TurnNotRun
from events.causes.waits import RetryAwaited
from events.check_results import CheckNotMade
from events.checks import CheckFinished, LandingFinished
from events.missions import MissionEnded, WaitStarted
from events.owner import RequestOpened
from events.turns import TurnEnded
from projections.mission import Mission
from projections.state import State

PAUSES = (1.0, 3.0, 9.0)  # Seconds before each further try.


def hold(state: State, mission: Mission, now: float) -> list[Event] | None:
    """What to do instead of the next step, which may be nothing. None if it can go ahead."""
    failed = mission.effect.fault
    if not failed:
        return None
    if mission.effect.faults <= len(PAUSES):
        return [] if failed.time <= now < failed.time + PAUSES[mission.effect.faults - 1] else None
    return ask(state, mission, _given_up(failed), setup=not mission.checks.baseline)


def after_turn(state: State, mission: Mission, turn: TurnEnded, now: float) -> list[Event]:
    if mission.turns.setbacks > len(PAUSES):
        return ask(state, mission, TurnNotRun(turn.detail))
    until = now + PAUSES[max(mission.turns.setbacks - 1, 0)]
    return [WaitStarted(mission.id, "overload", RetryAwaited(turn.detail), until)]


def ask(state: State, mission: Mission, trouble: Trouble, *, setup: bool = False) -> list[Event]:
    """Parks the mission, with its work and its rounds, until any answer."""
    question = RetryAsked(trouble)
    request = RequestOpened(state.next_id("R"), "fault", question, mission.id)
    return [request, MissionEnded(mission.id, "blocked", question, setup=setup)]


def _given_up(failed: CheckFinished | LandingFinished) -> Trouble:
    tries = len(PAUSES) + 1
    if isinstance(failed, CheckFinished):
        assert isinstance(failed.result, CheckNotMade)
        return CheckGivenUp(tries, failed.result.error)
    assert failed.detail is not None
    return LandingGivenUp(tries, failed.detail)
