"""A mission's pull request, as commands show it."""

from typing import Any

from projections.mission import Mission
from projections.state import State
from projections.text.descriptions.pulls import closing, skipping
from projections.text.plurals import counted


def pull_report(state: State, mission: Mission) -> dict[str, Any] | None:
    pull = mission.pull
    if not pull.opened and mission.id not in state.pulls.followed:
        return None
    troubles = state.pulls.troubles
    trouble = None if pull.closed else troubles.get(mission.id) or troubles.get("")
    return {
        "number": pull.opened and pull.opened.number,
        "url": pull.opened and pull.opened.url,
        "state": pull.state or "pending",
        "revisions": pull.revisions,
        "closed_by": (pull.closed and pull.closed.by) or None,
        "reason": (pull.closed and pull.closed.reason) or None,
        "trouble": trouble and trouble.trouble,
    }


def merged_line(state: State) -> str:
    """Empty until a request has ended."""
    pulls = state.pulls
    ended = counted(pulls.merged + pulls.closed, "pull request")
    return "" if pulls.merged_share is None else f"{pulls.merged_share:.0%} of {ended} got merged"


def pull_line(state: State, mission: Mission) -> str:
    """Empty for a mission that has no request and is to have none."""
    pull = mission.pull
    if pull.skipped:
        return skipping(pull.skipped)
    if not pull.opened:
        return "Its pull request is not open yet." if mission.id in state.pulls.followed else ""
    reopened = f", reopened {counted(pull.revisions, 'time')}" if pull.revisions else ""
    return f"{pull.opened.url}{reopened}: {closing(pull.closed) if pull.closed else 'open'}"
