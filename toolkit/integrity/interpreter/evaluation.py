"""Resolves expressions: variables give way to their values, and helpers to their bodies."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Literal

from toolkit.integrity.claims.expectations import Bypass
from toolkit.integrity.claims.logic import negate, truth
from toolkit.integrity.claims.normal_form import simplify
from toolkit.integrity.interpreter.calls import callback_bypasses, callee_name, take_effect
from toolkit.integrity.interpreter.state import FlowState, variable_key
from toolkit.integrity.terms import (
    NOTHING,
    SCALARS,
    Term,
    dotted,
    keywords,
    listed,
    name,
    number,
    op,
    positional,
    quoted,
)

HELPER_DEPTH = 6
# Callbacks nest more deeply than helpers do: in `describe`, `it`, a promise and so on.
CALLBACK_DEPTH = 12
SPREAD_ITEMS = 100_000
_ACTION_TAKING = re.compile(r"expect|.*([tT]hrow|[rR]aise|[pP]anic|[rR]eject).*")
_GROUPING = {"self.subTest", "subtests.test"}
_STATEMENTS = ("block", "if", "for", "while", "assign", "return", "jump", "throw", "yield")

# Why nothing after a statement matters: the test has failed, or its function or loop was left.
Ending = Literal["failed", "left"]


class Evaluator(ABC):
    """Expressions may hold statements, which a subclass runs."""

    def __init__(self, state: FlowState) -> None:
        self.state = state
        self.active: list[Term] = []  # The helpers being expanded, outermost first.
        self.callbacks = 0  # How many of those were passed to code that we cannot see.
        self.awaited = False
        self.waits_for_callback = False

    @abstractmethod
    def run(self, statement: Term) -> Ending | None: ...

    @abstractmethod
    def repeat(self, target: Term, rows: Term, body: Term) -> None: ...

    def intercept(self, call: Term) -> bool:
        """Take over a call before it is evaluated."""
        return False

    def value(self, term: Term) -> Term:
        kind = term.kind
        if kind in SCALARS or kind == "opaque":
            return term
        if kind == "call":
            return self._call(term)
        if kind in ("name", "attr"):
            return self.state.language.idiom(self._named(term, self._lookup(term)))
        if kind == "func":
            return self.closure(term)
        if kind in ("address", "yield") and term.parts:  # `yield` is a coroutine's way to wait.
            return self.value(term[0])
        if kind == "resolved":
            return term[0]
        if kind == "await":
            return self.awaited_value(term[0]) if term.parts else term
        if kind == "comprehension":
            return self._comprehension(term)
        if kind in _STATEMENTS:
            with self.state.frame("loop") as frame:
                self.run(term)
            self.state.frames[-1].exits += frame.exits
            return Term("closure", "", frame.steps)
        if kind == "choice" or term.is_op("&&", "||", "and", "or"):
            return self._lazy(term)
        return self._compound(term)

    def _compound(self, term: Term) -> Term:
        kind, parts = term.kind, [self.value(part) for part in term.parts]
        if kind in ("list", "map"):
            parts = [*map(self.state.as_lent, term.parts, parts)]
        if kind == "list":
            parts = _spread_out(parts)
        elif kind == "map":  # Of two entries with one key, the last counts.
            parts = [*{e[0] if e.kind == "pair" else e: e for e in _spread_out(parts)}.values()]
        return simplify(term.having(parts))

    def _named(self, term: Term, found: Term | None) -> Term:
        if found is None:
            return simplify(term.having([self.value(term[0])])) if term.kind == "attr" else term
        if found.kind == "module":
            return name(found.text)
        if found.kind == "class":  # One that the tests define is not the product's of that name.
            return Term("double", found.text)
        return self.closure(found) if found.kind == "func" else found

    def _lazy(self, term: Term) -> Term:
        """Evaluate `a && b`, `a || b` and `a ? b : c`, in which `b` may never be reached."""
        test = self.value(term[0])
        conditions = [negate(test)] if term.text in ("||", "or") else [test, negate(test)]
        parts = [test]
        for condition, part in zip(conditions, term.parts[1:], strict=False):
            bypass = Bypass(condition, f"depends on {quoted(term[0].code)}")
            with self.state.bypassable(*([] if truth(condition) else [bypass])):
                parts.append(self.value(part))
        if term.kind == "choice" and (known := truth(test)) is not None:
            return parts[1 if known else 2]
        return simplify(term.having(parts))

    def awaited_value(self, term: Term) -> Term:
        outer, self.awaited = self.awaited, True
        value = self.value(term)
        self.awaited = outer
        return value

    def _lookup(self, term: Term) -> Term | None:
        variables = self.state.variables
        if term.kind == "name":
            return variables.get(term.text)
        if (written := term.parts[0]).kind != "name":
            return None
        if (key := variable_key(term)) is not None:
            return variables.get(key)
        owner = variables.get(written.text)
        if owner is None or owner.kind not in ("module", "class"):
            return None
        if owner.kind == "class":
            constant = variables.get(term.text) if self.state.language.members_in_scope else None
            return next((each for each in owner.body.parts if each.text == term.text), constant)
        if owner.parts:  # A module of test helpers.
            return variables.get(term.text, name(term.text))
        if self.state.language.is_standard(owner.text):
            return name(f"{owner.text}.{term.text}")
        return Term("name", term.text, (), term.source)

    def _comprehension(self, term: Term) -> Term:
        with self.state.frame("helper"):
            parts = []
            for part in term.parts:
                if part.kind == "clause":
                    parts.append(self.value(part[1]))
                    self.state.bind(part[0], op("item", parts[-1]))
                else:
                    parts.append(self.value(part))
        return term.having(parts)

    def closure(self, function: Term, *, action: bool = False, given: Sequence[Term] = ()) -> Term:
        """A function that is passed on is taken to be called.

        It is known by what it returns, or if it is the action that must raise, by its last step.
        """
        if function in self.active or len(self.active) > CALLBACK_DEPTH:
            return name(function.text)
        self.active.append(function)
        with self.state.frame("callback") as frame:
            for position, parameter in enumerate(function.parameters):
                if not (parameter == name("t") and self.state.dialect.asserts_through_t):
                    unknown = op("parameter", number(position))
                    self.state.bind(parameter, given[position] if given[position:] else unknown)
            self.callbacks += 1
            self.run(function.body)
            self.callbacks -= 1
        self.active.pop()
        return Term("closure", "", frame.steps[-1:] if action else frame.results, function.source)

    def function_in(self, term: Term) -> Term | None:
        """The function that is written here, or that this name stands for."""
        found = self._lookup(term) if term.kind == "name" else term
        return found if found and found.kind == "func" else None

    def _argument(self, term: Term, method: str, callee: Term) -> Term:
        function = self.function_in(term)
        if function and _ACTION_TAKING.fullmatch(method):
            return self.closure(function, action=True)
        if function and method == "then":
            return self.closure(function, given=callee.parts)
        return self.value(term)

    def expand(self, function: Term, call: Term) -> Term:
        """Run a helper with the resolved arguments of `call`, and give what it returns."""
        given, options = _spread_out(positional(call)), keywords(call)
        parameters = [each for each in function.parameters if each.text not in ("self", "cls")]
        self.active.append(function)
        with self.state.frame("helper") as frame:
            for position, parameter in enumerate(p for p in parameters if p != NOTHING):
                target = parameter[0] if parameter.kind in ("default", "spread") else parameter
                if parameter.kind == "spread":
                    rest = [p for p in call.arguments if p.kind == "pair"]
                    value = Term("map", "", rest) if parameter.text else listed(given[position:])
                elif position < len(given):
                    value = given[position]
                elif target.text in options:
                    value = options[target.text]
                else:
                    value = self.value(parameter[1]) if parameter.kind == "default" else target
                self.state.bind(target, value)
            self.run(function.body)
        self.active.pop()
        self.state.frames[-1].steps += frame.steps
        return frame.results[0] if len(frame.results) == 1 else op("either", *frame.results)

    def helper(self, call: Term) -> Term | None:
        """The function to follow for a call, if it is one that the tests define."""
        callee = call.callee
        found = callee if callee.kind == "func" else None
        if callee.kind in ("name", "attr"):
            overload = self.state.variables.get(f"{callee.text}/{len(call.arguments)}")
            found = overload if overload and callee.kind == "name" else self._lookup(callee)
        usable = found and found.kind == "func" and len(self.active) < HELPER_DEPTH
        return found if usable and found not in self.active else None

    def _call(self, call: Term) -> Term:
        if self.intercept(call):
            return NOTHING
        if helper := self.helper(call):
            # A callback counts only if the helper goes on to use it.
            given = [self.function_in(each) or self.value(each) for each in call.arguments]
            result = self.expand(helper, call.having([NOTHING, *given]))
            if decorators := self._foreign_decorators(helper):
                return Term("decorated", "", (*decorators, result, *given), call.source)
            return result
        callee, written = call.callee, callee_name(call, self.state)
        method = written.rpartition(".")[2]
        if method == "forEach" and callee.kind == "attr" and call[-1].kind == "func":
            self._for_each(self.value(callee[0]), call[-1])
            return NOTHING
        waited_for = self.awaited or self.waits_for_callback
        with self.state.bypassable(*callback_bypasses(call, method, waited_for=waited_for)):
            target = self._callee(callee)
            given = _spread_out(self._argument(each, method, target) for each in call.arguments)
            resolved = self.state.language.idiom(call.having([target, *given]))
        if written in _GROUPING:
            return NOTHING
        if resolved.kind != "call":
            return simplify(resolved)
        return take_effect(self.state, written, resolved, call, awaited=self.awaited)

    def _foreign_decorators(self, helper: Term) -> list[Term]:
        """The decorators that may be under test, so that the body does not settle the result."""
        origins, language = self.state.origins, self.state.language
        return [
            self.value(mark)
            for mark in helper.decorators
            if (origin := origins.get(dotted(mark).partition(".")[0]))
            and not (language.is_standard(origin) or origin.startswith("pytest"))
        ]

    def _callee(self, callee: Term) -> Term:
        if callee.kind != "attr":
            return self.value(callee)
        if found := self._lookup(callee):
            return self.state.language.idiom(self._named(callee, found))
        owner = self.value(callee[0])
        entry = keywords(owner).get(callee.text) if owner.kind == "map" else None
        return entry or callee.having([owner])

    def _for_each(self, rows: Term, function: Term) -> None:
        target = function.parameters[0] if function.parameters else NOTHING
        self.repeat(target, rows, Term("callback", "", [function.body]))


def _spread_out(parts: Iterable[Term]) -> list[Term]:
    flat: list[Term] = []
    for part in parts:
        known = part.kind == "spread" and part.parts and part[0].kind in ("list", "map")
        flat += part[0].parts if known and len(flat) < SPREAD_ITEMS else [part]
    return flat
