"""Red checks that the sandbox refused something. The agent is told, and does not pay for them."""

from actors.supervisor.mission import appeals
from events.base import Event
from events.causes.requests import GrantAsked
from projections.mission import Mission
from projections.state import State

FREE_CHECKS_MAX = 3  # A refusal can be provoked, so there is an end to it.


def repeats_round(mission: Mission) -> bool:
    is_refused = bool(mission.checks.last and mission.checks.last.refused and mission.turns.round)
    return is_refused and 0 < mission.checks.refused_checks <= FREE_CHECKS_MAX


def ask_for_grant(state: State, mission: Mission) -> list[Event]:
    """Ask the owner for what the sandbox refused.

    Once the agent has been told, and the check still fails in the same way.
    """
    if not (mission.checks.last and mission.checks.refused_again) or state.requests_of(mission.id):
        return []
    question = GrantAsked(mission.checks.last.refused, "" if mission.kind == "run" else mission.id)
    return appeals.block(state, mission, "environment", question)
