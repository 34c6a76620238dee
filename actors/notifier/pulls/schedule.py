"""What on GitHub is attended to next, and when."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from adapters.github.resources import Pull
from projections.issues import ISSUES
from projections.rules import issues
from projections.rules.pulls import awaits_look, is_unpublished
from projections.state import State

Job = Literal["publish", "look", "issues"]
# A look is up to six conditional requests, and GitHub allows 900 a minute.
LOOKS_APART_SECONDS = 0.7
SECONDS_A_COUNTED_REQUEST = 0.85  # It allows 5,000 an hour whose answer has changed.
LOOK_SECONDS_MIN, LOOK_SECONDS_MAX = 10.0, 300.0
ISSUES_SECONDS = 20.0
QUIET_SHARE = 0.05  # Of the time since the mission's last pass.
REREAD_SECONDS = 1800.0  # For what changes no request, such as who may write.


class Reading(NamedTuple):
    """A reading of a request's comments and reviews that found nothing to act on."""

    pull: Pull
    time: float
    is_repeat: bool  # The first can miss what was written in the second of `updated_at`.


@dataclass
class Schedule:
    """It is kept in memory: after a restart everything is due."""

    looked: dict[str, float] = field(default_factory=dict)
    not_before: dict[str, float] = field(default_factory=dict)  # By mission, or under "" for all.
    unrecorded: dict[str, None] = field(default_factory=dict)  # Looks that a drain waits for.
    readings: dict[str, Reading] = field(default_factory=dict)  # The latest of each mission.
    issues_due: float = 0.0
    next_look: float = 0.0

    def note_look(self, name: str, now: float, counted: int) -> None:
        """`counted` of its requests were taken from the hourly limit."""
        self.looked[name] = now
        self.next_look = now + max(LOOKS_APART_SECONDS, counted * SECONDS_A_COUNTED_REQUEST)

    def is_read(self, name: str, pull: Pull, now: float) -> bool:
        """Whether all that was said on the request is known."""
        last = self.readings.get(name)
        is_recent = last and last.is_repeat and now < last.time + REREAD_SECONDS
        return bool(last and is_recent and pull.updated_at and pull == last.pull)

    def note_reading(self, name: str, pull: Pull, now: float, *, found: bool) -> None:
        last = self.readings.pop(name, None)
        if not found:
            self.readings[name] = Reading(pull, now, bool(last and last.pull == pull))

    def next_job(self, state: State, now: float) -> tuple[Job, str] | None:
        if now < self.not_before.get("", 0):
            return None
        names = (name for name in state.pulls.followed if now >= self.not_before.get(name, 0))
        missions = [state.missions[name] for name in names]
        for mission in missions:
            if is_unpublished(mission):
                return "publish", mission.id
        is_time = now >= self.issues_due and issues.is_watching(state)
        if (is_time or issues.awaits_look(state)) and now >= self.not_before.get(ISSUES, 0):
            return "issues", ISSUES
        for mission in missions:
            if awaits_look(state, mission) and mission.id not in self.unrecorded:
                return "look", mission.id
        if not state.self_directed or now < self.next_look:
            return None
        due = {
            m.id: self.looked.get(m.id, 0) + _interval(now - m.ended.time if m.ended else 0)
            for m in missions
            if m.pull.opened
        }
        first = min(due, key=due.__getitem__, default="")
        return ("look", first) if first and due[first] <= now else None


def _interval(quiet_seconds: float) -> float:
    return min(max(quiet_seconds * QUIET_SHARE, LOOK_SECONDS_MIN), LOOK_SECONDS_MAX)
