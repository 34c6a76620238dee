"""When the changes of a plan count as the mission's work, so that a round need add nothing."""

from projections.mission import Mission


def is_plan_work(mission: Mission) -> bool:
    """It has turned the check green, or it makes no test fail and the worker says that none can."""
    plan, baseline = mission.checks.plan, mission.checks.baseline
    if not (plan and baseline) or plan.tested == baseline.tree:
        return False
    is_newly_red = plan.exit_code != 0 and baseline.exit_code == 0
    fails_anew = is_newly_red or not set(plan.failing) <= set(baseline.failing)
    return plan.mends or bool(mission.turns.no_test and not fails_anew)
