"""What a check of an agent's work has found so far, and whether that makes it green. Pure."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from actors.checker.verification import verdict
from actors.checker.verification.shell import Run
from events.causes.delivery import HookRefused
from events.causes.doubts import Doubt
from events.causes.gaming import GamingSign
from events.causes.problems import Problem
from events.check_results import HookReport
from toolkit.integrity.weakening import Weakening
from toolkit.testrunners.fingerprint import fingerprint
from toolkit.testrunners.results import Results


@dataclass(frozen=True)
class HookResult:
    """What the project's commit hooks did with green work."""

    refusal: HookRefused | None = None
    formatted: str = ""  # The tree that a hook made of it, which has not been checked.
    report: HookReport = field(default_factory=HookReport)


@dataclass(frozen=True)
class DeliveryResult:
    """How green work fared as a commit, with nothing beside it."""

    problems: tuple[Problem, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    runs: tuple[Run, ...] = ()  # In clean checkouts.
    tree: str = ""  # The one that passed there.
    hooks: HookResult = HookResult()
    left_out: frozenset[str] = frozenset()  # What the command or `prepare` made.


@dataclass(frozen=True)
class Findings:
    """The runs of one check, and all that speaks against them."""

    runs: tuple[Run, ...]  # The whole ones.
    run: Run  # The one that is reported.
    ended_well: bool  # As far as the run's own outcome goes.
    flaky: frozenset[str] = frozenset()
    problems: tuple[Problem, ...] = ()
    weakenings: tuple[Weakening, ...] = ()
    excused: tuple[Weakening, ...] = ()
    signs: tuple[GamingSign, ...] = ()
    delivery: DeliveryResult = DeliveryResult()
    in_suite: Results | None = None  # A selected run's names, with the whole suite's counts.
    alike: Run | None = None  # A selected run in which the same tests failed.

    @property
    def fingerprint(self) -> str:
        """The same for one failure, whether or not the other tests ran in that round."""
        return fingerprint_of(self.alike or self.run, self.problems, self.weakenings)

    @property
    def green(self) -> bool:
        return self.ended_well and not self.problems and not self.weakenings

    @property
    def otherwise_green(self) -> bool:
        return self.ended_well and not self.problems and bool(self.weakenings)

    def with_delivery(self, delivery: DeliveryResult) -> "Findings":
        """These and the delivery's. If it has problems, the run to report is the last one."""
        runs = (*(run for run in self.runs if run not in delivery.runs), *delivery.runs)
        return replace(
            self,
            runs=runs,
            run=runs[-1] if delivery.problems else self.run,
            flaky=self.flaky | verdict.flaky(delivery.runs),
            problems=(*self.problems, *delivery.problems),
            delivery=delivery,
        )


def fingerprint_of(run: Run, problems: Iterable[Problem], weakenings: Iterable[Weakening]) -> str:
    """A hash that is equal for two checks that failed in the same way, whatever the wording."""
    failure = "" if run.exit_code == 0 else fingerprint(run.stdout, run.stderr)
    facts = [_without_detail(msgspec.to_builtins(problem)) for problem in problems]
    facts += [(change.path, change.test) for change in weakenings]
    return hashlib.sha256(repr((failure, facts)).encode()).hexdigest()[:16]


def _without_detail(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {name: _without_detail(part) for name, part in value.items() if name != "detail"}
