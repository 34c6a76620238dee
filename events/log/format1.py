"""Reads what format 1 stored in another shape than today's. The log stays as it is."""

from typing import Any

import msgspec
from msgspec import Struct

from events.check_results import Fault
from events.checks import CheckFinished, CheckKind
from events.values import Head, Inherited, TestCounts, TestName
from toolkit.integrity.weakening import Weakening


class FlatCheck(Struct, frozen=True, omit_defaults=True, tag="check_finished"):
    """A `check_finished` of format 1. Recovery needs its fields in the order they were stored."""

    mission: str
    step: int
    epoch: int
    kind: CheckKind
    green: bool = False
    error: str = ""
    fault: Fault = ""
    tested: str = ""
    tree: str = ""
    checkpoint: str = ""
    delivered: str = ""
    exit_code: int | None = None
    seconds: float = 0.0
    runs: int = 1
    broke: bool = False
    counts: TestCounts = TestCounts()
    problems: tuple[str, ...] = ()
    weakenings: tuple[Weakening, ...] = ()
    excused: tuple[Weakening, ...] = ()
    failing: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    tolerated: tuple[str, ...] = ()
    added_tests: tuple[TestName, ...] = ()
    changes: dict[str, str] = {}
    touched: dict[str, str] = {}
    doubts: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()
    side_effects: tuple[str, ...] = ()
    uncovered: tuple[str, ...] = ()
    digest: str = ""
    fingerprint: str = ""
    output: str = ""
    results: str = ""
    spec_path: str = ""
    tests_path: str = ""
    branch: str = ""
    onto: str = ""
    head: Head | None = None
    tips: str = ""
    prepared: tuple[str, ...] = ()
    unprepared: tuple[str, ...] = ()
    inherited: tuple[Inherited, ...] = ()
    base: str = ""
    spec: str = ""
    seq: int = 0
    time: float = 0.0
    actor: str = ""
    cause: int = 0


def commands_of(command: str, added: str) -> tuple[str, str]:
    """The owner's command and a planner's addition, which format 1 joined into `command`."""
    owners, _, rest = command.partition("; owners=$?; ")
    if added or not rest.endswith(" && exit $owners"):
        return command, added
    return owners, rest.removesuffix(" && exit $owners")


def upgrade_check(line: bytes) -> CheckFinished | None:
    """The line as today's event. None unless it is a `check_finished` of format 1."""
    fields = msgspec.json.decode(line, type=dict[str, Any])
    if fields.get("type") != "check_finished" or "result" in fields:
        return None
    flat = msgspec.convert(fields, FlatCheck)
    # A baseline that ran could have an error too. Its only doubt was about unnamed failures.
    kind = "not_made" if flat.error and not flat.tested else flat.kind
    result = fields | {"type": kind, "unnamed_failures": bool(flat.doubts)}
    return msgspec.convert(fields | {"result": result}, CheckFinished)
