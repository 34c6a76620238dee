"""Automata's own trouble: the step is tried again after a pause, and then the owner is asked."""

from events.base import Event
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
    return ask(state, mission, _description(failed), setup=not mission.checks.baseline)


def after_turn(state: State, mission: Mission, turn: TurnEnded, now: float) -> list[Event]:
    if mission.turns.setbacks > len(PAUSES):
        return ask(state, mission, f"A turn could not be run: {turn.detail}")
    until = now + PAUSES[max(mission.turns.setbacks - 1, 0)]
    return [WaitStarted(mission.id, "overload", f"trying again after: {turn.detail}", until)]


def ask(state: State, mission: Mission, what: str, *, setup: bool = False) -> list[Event]:
    """Parks the mission, with its work and its rounds, until any answer."""
    text = f"{what}\nThe work is kept. Answer to try again."
    request = RequestOpened(state.next_id("R"), "fault", text, mission.id)
    return [request, MissionEnded(mission.id, "blocked", text, setup=setup)]


def _description(failed: CheckFinished | LandingFinished) -> str:
    tries = f"in {len(PAUSES) + 1} tries"
    if isinstance(failed, CheckFinished):
        assert isinstance(failed.result, CheckNotMade)
        return f"The check could not be made {tries}: {failed.result.error}"
    return f"The work could not be landed {tries}: {failed.detail}"
