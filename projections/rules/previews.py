"""When the reviewer and the judge may read a mission's work while its whole suite still runs."""

from projections.mission import Mission
from projections.rules.judging import verifies


def may_preview(mission: Mission) -> bool:
    """Whether a check should say when its selected tests have passed.

    A red suite wastes those turns, so a mission takes the risk only until that has happened,
    and only while half of its money is left.
    """
    checks = mission.checks
    is_barred = checks.preview or checks.preview_misled or mission.delivery.landing or mission.owed
    is_read_next = is_reviewed_next(mission) or is_judged_next(mission)
    cap = mission.settings.budget_usd
    has_room = cap is None or mission.spending.cost_usd <= cap / 2
    return mission.kind == "worktree" and is_read_next and has_room and not is_barred


def is_previewed(mission: Mission, step: int) -> bool:
    """Whether the check of that step has given it up, and its result is still awaited."""
    preview = mission.checks.preview
    is_open = not (mission.ended or mission.cancelling)
    return bool(preview and preview.event.step == step and preview.is_current and is_open)


def next_round(mission: Mission) -> int:
    return mission.turns.round + 1 if mission.turns.round_done else mission.turns.round


def is_reviewed_next(mission: Mission) -> bool:
    is_due = mission.settings.trigger and mission.stage in ("none", "briefed")
    return is_due and has_round_left(mission)


def is_judged_next(mission: Mission) -> bool:
    """Whether no directions can come between green work and the verdict on it."""
    may_be_directed = mission.settings.trigger and has_round_left(mission)
    is_past = mission.stage in ("followed", "closed")
    return verifies(mission.settings) and (is_past or not may_be_directed)


def has_round_left(mission: Mission) -> bool:
    return next_round(mission) <= mission.settings.max_loops
