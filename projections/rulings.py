"""What the judge, or the owner in its place, has said about one version of a mission's work."""

from typing import Literal

from msgspec import Struct

from events.causes.rulings import NoVerdictCause
from toolkit.integrity.weakening import Weakening

Subject = Literal["goal", "tests"]


class Ruling(Struct, frozen=True):
    about: Subject
    # The last two are the owner's.
    outcome: Literal["approved", "rejected", "undecided", "accepted", "declined"]
    seq: int
    work: str | None = None  # The tree that it holds for. None once it has lapsed.
    criterion: str = ""
    reason: str = ""
    weakenings: tuple[Weakening, ...] = ()
    why: NoVerdictCause | None = None  # Of an undecided one.
    asked: int = 0  # The event that asked for the latest turn before it.

    @property
    def approved(self) -> bool:
        return self.outcome in ("approved", "accepted")

    @property
    def is_judges_pass(self) -> bool:
        return (self.about, self.outcome) == ("goal", "approved")

    @property
    def is_refusal(self) -> bool:
        return self.outcome in ("rejected", "declined")
