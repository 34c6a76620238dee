"""The fleet's changes to how it works: where each stands, and which are in force."""

from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from events.causes.edits import ChangedWords
from events.proposals import Change
from events.settings import Settings
from projections.rules.settings import ACCEPTED, STORED

KEPT_IN_STATE = 50

Status = Literal[
    "considering",  # A session is thinking of a change.
    "judging",  # The judge is to say whether it lowers the standard.
    "asking",  # For the owner's yes.
    "applying",  # The checker is to commit it.
    "trial",
    "reverting",  # The checker is to commit its undoing.
    "kept",
    "reverted",
    "dropped",  # It was never in force.
    "queued",  # A change to the code, which goes on as a mission.
]
UNDER_WAY = ("considering", "judging", "asking", "applying", "trial", "reverting")


class Override(Struct, frozen=True):
    """Stands in for the owner's value, for as long as the owner leaves that value alone."""

    shadows: Any  # The owner's value; for a prompt, its version.
    value: Any


class Improvement(Struct):
    id: str
    key: str  # The friction that prompted it. Empty for a review's finding.
    problem: str
    status: Status = "considering"
    change: Change | None = None
    words: ChangedWords | None = None
    request: str = ""
    commit: str = ""
    since: int = 0  # The event from which it was in force.
    earlier: Override | None = None  # What it took the place of.
    verdict: str = ""

    @property
    def in_force(self) -> bool:
        return self.status in ("trial", "kept")

    @property
    def target(self) -> str:
        return target_of(self.change) if self.change else ""


class Improvements(Struct):
    latest: dict[str, Improvement] = {}
    overrides: dict[str, Override] = {}  # By target.
    in_a_row: int = 0  # Since a mission last ended.

    @property
    def current(self) -> Improvement | None:
        return next((each for each in self.latest.values() if each.status in UNDER_WAY), None)

    def add(self, improvement: Improvement) -> None:
        self.latest[improvement.id] = improvement
        self.in_a_row += 1
        if len(self.latest) > KEPT_IN_STATE:
            del self.latest[next(iter(self.latest))]

    def value_of(self, target: str, given: Any) -> Any:
        """What is in force for `target`, where the owner's own value is `given`."""
        override = self.overrides.get(target)
        # Compared as JSON, since a snapshot turns a tuple into a list.
        if override and msgspec.json.encode(override.shadows) == msgspec.json.encode(given):
            return override.value
        return given

    def tuned(self, settings: Settings) -> Settings:
        """The owner's settings, with the improvements that are in force."""
        values = {
            name: msgspec.convert(self.value_of(target, getattr(settings, name)), kind)
            for name, kind in STORED.items()
            if (target := f"setting {name}") in self.overrides
        }
        return replace(settings, **values) if values else settings


def target_of(change: Change) -> str:
    """What it changes, such as "strategy" or "setting stagnation"."""
    named = change.kind in ("prompt", "setting")
    return f"{change.kind} {change.name}" if named else change.kind


def setting_value(change: Change, types: dict[str, Any] = ACCEPTED) -> Any:
    """The value that a change gives to its setting.

    Raises `msgspec.MsgspecError` if the text is no value for that setting.
    """
    kind = types[change.name]
    return change.text.strip() if kind is str else msgspec.json.decode(change.text, type=kind)
