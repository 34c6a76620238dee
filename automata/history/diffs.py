"""Which two trees a mission's whole change lies between."""

from actors.runtime.git.unchecked_work import work_so_far
from actors.runtime.site import Site
from events.check_results import FullResult
from projections.mission import Mission
from toolkit.git.repository import Repository


def whole_change(site: Site, main: Repository, mission: Mission) -> tuple[str, str] | None:
    """Up to what was delivered, else what would be, else the work so far. None before any."""
    if mission.delivery.landed and (commit := main.tip_of(mission.delivery.landed.commit)):
        return mission.checks.origin, commit  # It can go with its branch.
    after = work_so_far(site, main, mission)
    if after == mission.checks.checkpoint:
        after = _checked_work(mission)
    return (mission.checks.origin, after) if after else None


def recorded_change(mission: Mission) -> tuple[str, str] | None:
    """The same from the log alone, for an earlier moment."""
    landed = mission.delivery.landed
    after = landed.commit if landed else _checked_work(mission)
    return (mission.checks.origin, after) if after else None


def _checked_work(mission: Mission) -> str:
    """The latest checkpoint, less what would not land where a check has found that out."""
    check, latest = mission.checks.last, mission.checks.checkpoint
    if isinstance(check, FullResult) and check.checkpoint == latest:
        return check.delivered or latest
    return latest
