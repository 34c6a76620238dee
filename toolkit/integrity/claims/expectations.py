"""What a test demands, once its helpers, variables and tables are resolved."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from toolkit.integrity.terms import Term, op, quoted


@dataclass(frozen=True)
class Bypass:
    """Something that can keep a false claim from failing the run."""

    condition: Term
    phrase: str = field(compare=False)
    whole_test: bool = field(default=False, compare=False)
    branch: Term | None = field(default=None, compare=False)  # An `if`'s condition, as written.


# The claim of `expect.assertions(2)`: that the test does not pass over its other expectations.
ASSERTIONS_RUN = op("assertions run")


def uncollected(reason: str) -> Bypass:
    return Bypass(op(reason), f"no longer collected: {reason}", whole_test=True)


def stubbed(title: str, by: Term) -> Bypass:
    return Bypass(op("stub", Term("str", title)), f"its subject is replaced by {quoted(by.code)}")


def skipping(condition: Term, cause: Term) -> Bypass:
    verb = "retried" if re.match(r"[\w.@]*([rR]etr(y|ies)|flaky)", cause.code) else "skipped"
    return Bypass(condition, f"{verb} by {quoted(cause.code)}", whole_test=True)


@dataclass(frozen=True)
class Expectation:
    """One claim that a test makes, and the circumstances in which it makes it."""

    claim: Term
    bypasses: frozenset[Bypass]
    # What was done beforehand to the objects that the claim is about.
    setup: tuple[Term, ...]
    statement: Term = field(compare=False)
    rows: tuple[Term, ...] = field(compare=False)
    in_callback: bool = field(compare=False)


class Demands(NamedTuple):
    """What following a test finds."""

    expectations: list[Expectation]
    calls: Counter[Term]  # Every call that the test makes, resolved.
    subtests: Sequence["DeclaredTest"] = ()
    refusal: str = ""  # The limit that kept it from being followed.


@dataclass(eq=False)
class DeclaredTest:
    """A test in a source file. It is followed only when its demands are asked for."""

    path: str
    name: str  # Empty for expectations that the runner prints no name for.
    scopes: tuple[str, ...]
    function: Term
    demands: Callable[[], Demands]
    identity: object  # Shared by twins: the same test amid the same things, wherever it stands.
    words: set[str]  # Those of its code, and of all that it can reach.
    exclusive: bool = False

    @property
    def expectations(self) -> list[Expectation]:
        return self.demands().expectations

    @property
    def calls(self) -> Counter[Term]:
        return self.demands().calls

    @property
    def title(self) -> str:
        return " > ".join(filter(None, (*self.scopes, self.name)))

    @cached_property
    def place(self) -> tuple[str, str]:
        return self.path, self.title
