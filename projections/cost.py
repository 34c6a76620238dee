"""What has been spent, and what the provider has said about its limits."""

from bisect import bisect_left

from msgspec import Struct

from events.missions import WaitStarted
from events.system import SupervisorStarted, UtcOffsetChanged
from events.turns import Spent, UsageObserved
from events.values import Window
from projections.folds.fold import Fold

HOUR, DAY = 3600, 86400
EXACT_DAYS = 3


def add_usd(total: float, usd: float) -> float:
    """The sum of two amounts.

    To a billionth, so that ten dimes reach a cap of a dollar. `round(x, 9)` is far slower.
    """
    return ((total + usd) * 1e9 + 0.5) // 1 / 1e9


class Cost(Struct):
    total_usd: float = 0.0
    by_role: dict[str, float] = {}
    by_day: dict[int, float] = {}  # Days since 1970, in the owner's time zone.
    included_by_day: dict[int, float] = {}  # The part that a subscription covered.
    # A time and the total by then: one a second, and one an hour before `hourly_until`.
    totals: list[tuple[float, float]] = []
    hourly_until: float = 0.0
    tokens: dict[str, int] = {}  # By mission.
    zone: str = ""
    utc_offset: int = 0
    # After a move to another zone, the day in progress runs to its end at the earlier offset.
    earlier_offset: int = 0
    earlier_until: float = 0.0
    windows: dict[str, Window] = {}  # Claude Code's.
    codex_windows: dict[str, Window] = {}
    overage: bool = False
    overage_allowed: bool = False
    limit: WaitStarted | None = None

    def day(self, time: float) -> int:
        return int((time + self._offset(time)) // DAY)

    def today_usd(self, now: float) -> float:
        return self.by_day.get(self.day(now), 0.0)

    def billed_today_usd(self, now: float) -> float:
        return add_usd(self.today_usd(now), -self.included_by_day.get(self.day(now), 0.0))

    def spent_since(self, time: float) -> tuple[float, float]:
        """The time, moved back to a full hour if it is long ago, and the spending since then."""
        time -= time % (HOUR if time < self.hourly_until else 1)
        before = bisect_left(self.totals, (time,))
        return time, add_usd(self.total_usd, -self.totals[before - 1][1] if before else 0)

    def note_total(self, time: float) -> None:
        totals = self.totals
        if totals and time // 1 <= totals[-1][0]:  # Also if the clock has gone back.
            time = totals.pop()[0]
        totals.append((time // 1, self.total_usd))
        if time > self.hourly_until + (EXACT_DAYS + 1) * DAY:
            until = (time // DAY - EXACT_DAYS) * DAY
            start, end = (bisect_left(totals, (each,)) for each in (self.hourly_until, until))
            totals[start:end] = {each[0] // HOUR: each for each in totals[start:end]}.values()
            self.hourly_until = until

    def midnight(self, now: float) -> float:
        """When the day ends. After a move to the west, its date lasts into the new zone."""
        tomorrow = (self.day(now) + 1) * DAY
        if now < self.earlier_until and self.day(self.earlier_until) != self.day(now):
            return self.earlier_until
        return float(tomorrow - self.utc_offset)

    def move(self, zone: str, now: float) -> None:
        """Change the workspace's time zone. Call it before the new zone's offset is set."""
        if self.by_day and zone != self.zone:
            offset = self._offset(now)
            self.earlier_until = float((self.day(now) + 1) * DAY - offset)
            self.earlier_offset = offset
        self.zone = zone

    def _offset(self, time: float) -> int:
        return self.earlier_offset if time < self.earlier_until else self.utc_offset


fold: Fold[Cost] = Fold()


@fold.on
def record_supervisor_started(cost: Cost, event: SupervisorStarted) -> None:
    if event.zone:
        cost.move(event.zone, event.time)
    cost.utc_offset = event.utc_offset


@fold.on
def record_utc_offset_changed(cost: Cost, event: UtcOffsetChanged) -> None:
    cost.utc_offset = event.utc_offset


@fold.on
def record_spent(cost: Cost, event: Spent) -> None:
    day, usd = cost.day(event.time), event.usd
    cost.total_usd = add_usd(cost.total_usd, usd)
    cost.note_total(event.time)
    cost.by_day[day] = add_usd(cost.by_day.get(day, 0.0), usd)
    if event.included:
        cost.included_by_day[day] = add_usd(cost.included_by_day.get(day, 0.0), usd)
    cost.by_role[event.role] = add_usd(cost.by_role.get(event.role, 0.0), usd)
    cost.tokens[event.mission] = cost.tokens.get(event.mission, 0) + event.tokens


@fold.on
def record_usage_observed(cost: Cost, event: UsageObserved) -> None:
    if event.agent == "codex":
        cost.codex_windows |= event.windows
        return
    cost.windows |= event.windows
    cost.overage = event.overage
    cost.overage_allowed &= event.overage  # Leave to use it lasts until the plan's own is back.


@fold.on
def record_wait_started(cost: Cost, event: WaitStarted) -> None:
    if event.kind == "limit":
        cost.limit = event
