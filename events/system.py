"""Events about the log and the actors themselves."""

from events.base import Event
from events.settings import Settings


class LogCreated(Event, frozen=True, tag="log_created"):
    """Always the first event."""

    format: int
    workspace: str


class ActorStarted(Event, frozen=True, tag="actor_started"):
    host: str


class SupervisorStarted(Event, frozen=True, tag="supervisor_started"):
    host: str
    standing: bool  # False inside `run`, which leaves the queue alone.
    settings: Settings
    utc_offset: int = 0  # Seconds. A day's cap turns over at the owner's midnight.
    drain: bool = False
    zone: str = ""  # The workspace's time zone, whose offset that is. Older logs name none.
    rules: int = 0  # The version of the rules that it decides by. 0 is the first release's.


class UtcOffsetChanged(Event, frozen=True, tag="utc_offset_changed"):
    """The workspace's time zone has gone to or from summer time."""

    utc_offset: int


class HistoryLost(Event, frozen=True, tag="history_lost"):
    """The log was found short, and the owner goes on with what is left."""

    last_mission: str = ""  # No id up to this one is given out again.
    kept: str = ""  # The refs that hold a copy of the checkpoints as they were.


class ActorFailed(Event, frozen=True, tag="actor_failed"):
    """An actor could not handle the event numbered `about`, and went on."""

    about: int
    error: str


class HostLost(Event, frozen=True, tag="host_lost"):
    host: str


class Unreadable(Event, frozen=True, tag="unreadable"):
    """Stands in for an entry that cannot be decoded. The entry itself stays in the log."""

    error: str
    raw: str


# A log of only these was opened, and nothing was done in it.
NO_HISTORY = (LogCreated, ActorStarted, SupervisorStarted, UtcOffsetChanged)
