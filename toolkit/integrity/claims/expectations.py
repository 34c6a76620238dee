"""What a test demands, once its helpers, variables and tables are resolved."""

import re
from collections import Counter
from dataclasses import dataclass, field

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


@dataclass(eq=False)
class DeclaredTest:
    """A test in a source file, and all that it demands."""

    path: str
    name: str  # Empty for expectations that the runner prints no name for.
    scopes: tuple[str, ...]
    function: Term
    expectations: list[Expectation] = field(default_factory=list)
    # Every call that the test makes, resolved.
    calls: Counter[Term] = field(default_factory=Counter)
    exclusive: bool = False

    @property
    def title(self) -> str:
        return " > ".join(filter(None, (*self.scopes, self.name)))
