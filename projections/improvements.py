"""The fleet's changes to how it works: where each stands, and which are in force."""

from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from events.proposals import Change
from events.settings import Settings

KEPT_IN_STATE = 50
FIELDS = {field.name: field.type for field in msgspec.structs.fields(Settings)}

Status = Literal[
    "considering",
    "asking",
    "applying",
    "trial",
    "reverting",
    "kept",
    "reverted",
    "dropped",
    "queued",
]
UNDER_WAY = ("considering", "asking", "applying", "trial", "reverting")


class Override(Struct, frozen=True):
    """Stands in for the owner's value, for as long as the owner leaves that value alone."""

    shadows: Any
    value: Any


class Improvement(Struct):
    id: str
    key: str  # The friction that prompted it. Empty for a review's finding.
    problem: str
    status: Status = "considering"
    change: Change | None = None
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
        override = self.overrides.get(target)
        same = override and msgspec.json.encode(override.shadows) == msgspec.json.encode(given)
        return override.value if override and same else given

    def tuned(self, settings: Settings) -> Settings:
        names = (name for name in FIELDS if f"setting {name}" in self.overrides)
        values = {
            name: msgspec.convert(
                self.value_of(f"setting {name}", getattr(settings, name)), FIELDS[name]
            )
            for name in names
        }
        return replace(settings, **values) if values else settings


def target_of(change: Change) -> str:
    named = change.kind in ("prompt", "setting")
    return f"{change.kind} {change.name}" if named else change.kind


def setting_value(change: Change) -> Any:
    """Raises `msgspec.MsgspecError` if the text is no value for that setting."""
    kind = FIELDS[change.name]
    return change.text.strip() if kind is str else msgspec.json.decode(change.text, type=kind)
