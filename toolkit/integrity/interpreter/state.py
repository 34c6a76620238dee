"""What is known at one point of a test: its variables, bypasses and expectations so far."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import copy
from dataclasses import dataclass, field
from typing import Literal

from toolkit.integrity.claims.expectations import Bypass, Expectation, skipping, stubbed
from toolkit.integrity.claims.logic import negate, truth
from toolkit.integrity.claims.normal_form import conjuncts, simplify
from toolkit.integrity.languages.language import Dialect, Language
from toolkit.integrity.terms import (
    FALSE,
    NOTHING,
    SCALARS,
    TRUE,
    Term,
    Volatile,
    dotted,
    last_name,
    listed,
    name,
    number,
    op,
    positional,
    quoted,
    volatile,
    walk,
)
from toolkit.scopes import Scopes

FrameKind = Literal["helper", "callback", "loop"]

STEPS_KEPT = 40
EXITS_KEPT = 50
_NO_BYPASS = nullcontext()
_SELF = ("self", "cls", "this")
# Their methods act on their arguments, as in `sort.Strings(keys)`.
_UTILITIES = {name(each) for each in ("sort", "slices", "Collections", "Arrays")}
_MESSAGE = {"", "caught", "str", "message", "getMessage"}


@dataclass
class Frame:
    """One call of a function, or one pass through a loop's body."""

    kind: FrameKind
    depth: int  # How many bypasses were open when it began.
    shadowed: dict[str, Term | None] = field(default_factory=dict)
    results: list[Term] = field(default_factory=list)  # What it returns or yields.
    steps: list[Term] = field(default_factory=list)  # What it has done.
    exits: list[Bypass] = field(default_factory=list)  # How it may have been left already.


@dataclass
class FlowState:
    language: Language
    dialect: Dialect
    reassigned: Collection[str]

    variables: Scopes[Term] = field(default_factory=Scopes)
    repeats: int = 1  # How many rows the enclosing tables have, multiplied.
    origins: dict[str, str] = field(default_factory=dict)  # Each name's module.
    history: dict[Term, tuple[Term, ...]] = field(default_factory=dict)  # Each object's steps.
    stubs: dict[str, Term] = field(default_factory=dict)  # What replaced each function.
    surroundings: list[Term] = field(default_factory=list)  # Steps that bear on every object.
    doubles: set[Term] = field(default_factory=set)  # The mocks and spies that were made.
    bypasses: list[Bypass] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=lambda: [Frame("callback", 0)])
    rows: list[Term] = field(default_factory=list)
    expectations: list[Expectation] = field(default_factory=list)
    calls: Counter[Term] = field(default_factory=Counter)
    taken: Counter[Term] = field(default_factory=Counter)  # How many items each stream gave.

    def fork(self, *, frozen: bool) -> "FlowState":
        """The state that a test or a nested scope starts from.

        Unless it is frozen, it also sees what this scope goes on to define.
        """
        bypasses = list(self.open_bypasses())
        variables = self.variables.new_child(dict(self.variables.maps[0]) if frozen else None)
        kept = ("origins", "history", "stubs", "surroundings", "doubles", "rows")
        own = {key: copy(getattr(self, key)) for key in kept}
        own |= {"bypasses": bypasses, "frames": [Frame("callback", len(bypasses))]}
        return FlowState(
            self.language, self.dialect, self.reassigned, variables, self.repeats, **own
        )

    def open_bypasses(self) -> Iterator[Bypass]:
        yield from self.bypasses
        for frame in self.frames:
            yield from frame.exits

    def bypassable(self, *bypasses: Bypass) -> AbstractContextManager[None]:
        return self._opened(bypasses) if bypasses else _NO_BYPASS

    @contextmanager
    def _opened(self, bypasses: tuple[Bypass, ...]) -> Iterator[None]:
        depth = len(self.bypasses)
        self.bypasses += bypasses
        yield
        del self.bypasses[depth:]

    @contextmanager
    def frame(self, kind: FrameKind) -> Iterator[Frame]:
        self.frames.append(frame := Frame(kind, len(self.bypasses)))
        yield frame
        self.frames.pop()
        for key, value in frame.shadowed.items():
            if value is None:
                self.variables.pop(key, None)
            else:
                self.variables[key] = value

    def enclosing(self, *kinds: FrameKind) -> Frame:
        for frame in reversed(self.frames):
            if frame.kind in kinds:
                return frame
        return self.frames[0]

    @property
    def function(self) -> Frame:
        return self.enclosing("helper", "callback")

    def conditions(self, frame: Frame) -> list[Term]:
        return [bypass.condition for bypass in self.bypasses[frame.depth :]]

    def leave(self, frame: Frame, statement: Term) -> None:
        """Leave early: the rest of `frame` runs only if this point was not reached."""
        if conditions := self.conditions(frame):
            reached = conditions[0] if len(conditions) == 1 else op("and", *conditions)
            phrase = f"bypassed by {quoted(statement.code)} ({self.bypasses[-1].phrase})"
            frame.exits.append(Bypass(negate(reached), phrase, branch=self.bypasses[-1].branch))
            if len(frame.exits) > EXITS_KEPT:
                frame.exits[:] = [
                    Bypass(op("all", *(each.condition for each in frame.exits)), phrase)
                ]

    def skip(self, statement: Term, *conditions: Term) -> None:
        frame = self.enclosing("callback")
        condition = op("skip", *self.conditions(frame), *conditions)
        frame.exits.append(skipping(condition, statement))

    def bind(
        self, target: Term, value: Term, *, local: bool = True, declared: bool = False
    ) -> None:
        """Assign a value. `declared` marks a new object, not another name for an old one."""
        if target.kind == "default":
            self.bind(target[0], value, local=local)
        elif target.kind in ("list", "map"):
            for position, part in enumerate(target.parts):
                if part.kind == "pair":
                    self.bind(part[1], simplify(Term("attr", part[0].text, [value])), local=local)
                else:
                    item = Term("index", "", (value, number(position)))
                    self.bind(part, simplify(item), local=local)
        elif key_text := variable_key(target):
            if local and target.kind == "name":
                self.function.shadowed.setdefault(key_text, self.variables.get(key_text))
            empty = value.kind in ("list", "map") and not value.parts
            if (empty and declared) or (key_text in self.reassigned and value.kind in SCALARS):
                value = volatile(value)
            self.variables[key_text] = value

    def lend(self, variable: Term) -> None:
        """Code that we cannot see has been given this variable, and may change what it holds."""
        key = variable_key(variable[0] if variable.kind == "address" else variable)
        if key and (value := self.variables.get(key)) and value.kind in ("list", "map"):
            self.variables[key] = volatile(value)

    def as_lent(self, written: Term, value: Term) -> Term:
        """An entry of a literal, which a later one may have lent: `{ api, list: List(api) }`."""
        if written.kind == value.kind == "pair":
            return value.having((value[0], self.as_lent(written[1], value[1])))
        held = (key := variable_key(written)) and self.variables.get(key)
        return held if isinstance(held, Volatile) and held == value else value

    def forget(self, made: Term) -> None:
        """Drop the history of an earlier object that was made in the same way as this new one."""
        self.history.pop(made, None)
        self.taken.pop(made, None)

    def record_step(self, step: Term) -> None:
        """Note a statement against each object that it may change."""
        for each in self._touched(step):
            if each.kind not in (*SCALARS, "closure") and each != name("t"):
                self.history[each] = (*self.history.get(each, ())[-STEPS_KEPT:], step)

    def _touched(self, step: Term) -> set[Term]:
        subject = step[0]
        while subject.kind in ("attr", "index") and subject not in self.history:
            subject = subject[0]
        if step.kind == "call" and (step.callee.kind == "name" or subject in _UTILITIES):
            touched = set(positional(step))
        else:
            touched = {subject, *(each for each in positional(step) if each.kind == "call")}
        if self.doubles:  # Whatever was given a double may call it.
            earlier = listed((step, *self.history.get(subject, ())))
            touched |= self.doubles.intersection(walk(earlier))
        return touched

    def demand(self, claim: Term, statement: Term) -> None:
        """Record that the test fails here unless the claim holds."""
        bypasses = list(self.open_bypasses())
        # `if got != want { fail }` and `if got == want { return }; fail` claim `got == want`.
        branch = next(
            (each for each in self.bypasses[-1:] + self.frames[-1].exits[-1:] if each.branch), None
        )
        if branch and claim in (FALSE, negate(branch.condition)):
            del bypasses[max(at for at, each in enumerate(bypasses) if each is branch)]
            claim, statement = negate(branch.condition), branch.branch or statement
        for each in (each for part in conjuncts(claim) for each in self._about_exception(part)):
            each = _plain_boolean(each) if self.dialect.typed else each
            if truth(each) is not True:
                self.expectations.append(self._expectation(each, bypasses, statement))

    def _expectation(self, claim: Term, bypasses: list[Bypass], statement: Term) -> Expectation:
        parts = list(walk(claim)) if self.history or self.stubs else []
        # One step may have touched several parts, and an equal step may have been taken again.
        steps = {id(step): step for part in parts for step in self.history.get(part, ())}
        calls = (part for part in parts if part.kind == "call") if self.stubs else ()
        called = {last_name(statement), *map(last_name, calls)}
        stubs = [stubbed(title, by) for title, by in self.stubs.items() if title in called]
        if claim.is_op("raises"):  # The step that raises is the claim's subject, not its set-up.
            steps.pop(id(claim[0]), None)
        setup = (*steps.values(), *self.surroundings)
        in_callback = any(frame.kind == "callback" for frame in self.frames[1:])
        all_bypasses = frozenset([*bypasses, *stubs])
        return Expectation(claim, all_bypasses, setup, statement, tuple(self.rows), in_callback)

    def _about_exception(self, claim: Term) -> list[Term]:
        """A claim about the message of what was just caught is a claim about what was raised."""
        if not claim.is_op("in", "=="):
            return [claim]
        text, message = claim.parts if claim.text == "in" else claim.parts[::-1]
        parts = set(walk(message)) if text.kind == "str" else set()
        if op("caught") in parts and {each.text for each in parts} <= _MESSAGE:
            raised = (c.claim for c in reversed(self.expectations) if c.claim.is_op("raises"))
            if last := next(raised, None):
                demanded = op("exactly", text) if claim.text == "==" else text
                return [op("raises", last[0], NOTHING, demanded)]
        return [claim]


def _plain_boolean(claim: Term) -> Term:
    """The claim `x` for `x == true`, in a language whose conditions must be booleans."""
    if claim.is_op("not"):
        return negate(_plain_boolean(claim[0]))
    if claim.is_op("==") and claim[1] in (TRUE, FALSE):
        return claim[0] if claim[1] == TRUE else negate(claim[0])
    return claim


def reassigned(code: Term) -> set[str]:
    """Variables that callbacks may change: counters and flags."""
    targets: list[Term] = []
    for term in walk(code):
        if term.kind == "assign" and (term.text != "local" or term[0].kind == "attr"):
            targets.append(term[0])
        elif term.kind == "address" or (term.kind, term.text) == ("opaque", "shared"):
            targets += term.parts
    return set(filter(None, map(variable_key, targets)))


def variable_key(target: Term) -> str | None:
    if target.kind == "name":
        return target.text
    if target.kind == "attr" and target[0].kind == "name" and dotted(target[0]) in _SELF:
        return f"self.{target.text}"
    return None
