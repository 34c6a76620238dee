"""Why work is put off, paused or interrupted."""

from events.causes.base import Cause, Sentence
from events.causes.requests import Question


class DiskFull(Cause, frozen=True, tag="disk_full"):
    path: str
    of_files: bool = False  # It has room, but can take no more files.


class CallKeptFailing(Cause, frozen=True, tag="call_kept_failing"):
    what: str


Interruption = CallKeptFailing | Sentence


class RoomAwaited(Cause, frozen=True, tag="room_awaited"):
    disk: DiskFull


class PausedByOwner(Cause, frozen=True, tag="paused_by_owner"):
    pass


class RetryAwaited(Cause, frozen=True, tag="retry_awaited"):
    error: str


class UsageLimited(Cause, frozen=True, tag="usage_limited"):
    detail: str


class ApiTrouble(Cause, frozen=True, tag="api_trouble"):
    detail: str


class DailyCapSpent(Cause, frozen=True, tag="daily_cap_spent"):
    cap_usd: float


class InOverage(Cause, frozen=True, tag="in_overage"):
    pass


class ReserveReached(Cause, frozen=True, tag="reserve_reached"):
    window: str
    utilization: float
    reserve_percent: float


Delay = (
    RoomAwaited
    | PausedByOwner
    | RetryAwaited
    | UsageLimited
    | ApiTrouble
    | DailyCapSpent
    | InOverage
    | ReserveReached
    | Question
)
