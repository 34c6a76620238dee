"""What every event has in common."""

from collections.abc import Callable

from msgspec import Struct

FORMAT = 2  # Format 1 holds sentences where this holds causes. Its logs are read as they are.
Clock = Callable[[], float]


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    """A fact. The log fills in these four fields, so a decision leaves them alone.

    Tags are spelled out because the log outlives any class name. A default is not stored, so it
    can never change; a new field needs one.
    """

    seq: int = 0
    time: float = 0.0
    actor: str = ""
    cause: int = 0  # The last event that its author had read.

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class MissionEvent(Event, frozen=True):
    mission: str


class StepEvent(MissionEvent, frozen=True):
    """The intent or the result of one effect. A result from an older lease is refused."""

    step: int
    epoch: int


def mission_of(event: Event) -> str:
    """The id of the event's mission. Empty for an event about the whole workspace."""
    return str(getattr(event, "mission", ""))
