"""The merge queue: which of the missions that are ready land next, alone or as one batch.

A batch is checked once, on its merged tip. A red one is halved until its culprit lands alone, where
the mission's own check of the merge sends it back to its agent.
"""

from collections.abc import Sequence

from actors.supervisor.mission.delivery import landing_of
from events.base import Event
from events.check_results import FullResult
from events.checks import CheckRequested, LandingRequested
from projections.mission import Mission
from projections.rules.landings import is_held_back
from projections.state import State

BATCH_MAX = 32  # A red batch of this size takes about ten more runs to sort out.
WAIT_SUITES, WAIT_SECONDS_MAX = 0.5, 20.0  # For missions that are about to be ready.


def must_queue(mission: Mission, step: Sequence[Event]) -> bool:
    """Whether the step would move a shared branch. One that is held back only looks."""
    is_landing = bool(step) and isinstance(step[0], LandingRequested)
    return is_landing and _uses_queue(mission) and not is_held_back(mission)


def next_landing(state: State, ready: Sequence[Mission], now: float) -> list[Event]:
    """The requests for the next landing. Empty while one is under way, or for a short wait."""
    if not ready:
        return []
    names = {mission.id for mission in ready}
    others = [m for m in state.live_missions() if _uses_queue(m) and m.id not in names]
    if any(map(_holds_head, others)):
        return []
    members = _chosen(state, sorted(ready, key=_ready_since), others, now)
    batch = tuple(member.id for member in members) if len(members) > 1 else ()
    return [landing_of(member, batch) for member in members]


def _chosen(
    state: State, ready: list[Mission], others: list[Mission], now: float
) -> Sequence[Mission]:
    queue, first = state.merge_queue, ready[0]
    if heads := [mission for mission in ready if mission.delivery.landing]:
        return heads[:1]
    may_join = [mission for mission in ready if _may_join(mission)]
    if suspects := [mission for mission in may_join if mission.id in queue.suspects]:
        return suspects[: max(1, len(suspects) // 2)]
    # Work that was checked on the tip lands without another run.
    if not _may_join(first) or queue.tip in ("", first.delivery.onto):
        return [first]
    members = [mission for mission in may_join if _share_a_branch(mission, first)]
    coming = (each for each in others if _share_a_branch(each, first) and state.is_active(each))
    if len(members) < BATCH_MAX and _may_wait(first, now) and any(map(_is_nearly_ready, coming)):
        return []
    return members[:BATCH_MAX]


def _uses_queue(mission: Mission) -> bool:
    return mission.kind == "worktree" and mission.settings.deliver == "land"


def _holds_head(mission: Mission) -> bool:
    """Whether others wait for it. None does for the check of a conflict, which is red."""
    delivery = mission.delivery
    is_moving = isinstance(mission.effect.pending, LandingRequested)
    return delivery.landing and (is_moving or not (delivery.conflicts and mission.checks.unchecked))


def _may_join(mission: Mission) -> bool:
    check = mission.checks.last
    return isinstance(check, FullResult) and bool(check.delivered) and not mission.delivery.alone


def _share_a_branch(one: Mission, other: Mission) -> bool:
    return one.settings.land_branch == other.settings.land_branch


def _ready_since(mission: Mission) -> tuple[int, float]:
    """The place and time of its last check, or of the last ruling on it."""
    steps = (mission.checks.finished, mission.turns.last_turn)
    return max(((step.seq, step.time) for step in steps if step), default=(0, 0.0))


def _may_wait(first: Mission, now: float) -> bool:
    _, since = _ready_since(first)
    suite = first.checks.baseline.seconds if first.checks.baseline else 0.0
    return since <= now < since + min(WAIT_SUITES * suite, WAIT_SECONDS_MAX)


def _is_nearly_ready(mission: Mission) -> bool:
    """Whether a round's work is being checked, or green work is being ruled on."""
    step, check = mission.effect.pending, mission.checks.last
    if isinstance(step, CheckRequested):
        return step.kind in ("quick", "full")
    if mission.checks.preview:
        return True
    return mission.being_judged and isinstance(check, FullResult) and check.green
