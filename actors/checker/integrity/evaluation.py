"""Resolves expressions: variables give way to their values, and helpers to their bodies."""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from actors.checker.integrity import marks
from actors.checker.integrity.assertions import claim_of
from actors.checker.integrity.checks import Guard
from actors.checker.integrity.logic import negate, simplify, truth
from actors.checker.integrity.matchers import Dialect, expects_failure
from actors.checker.integrity.state import State, variable_key
from actors.checker.integrity.tables import rows_of
from actors.checker.integrity.terms import (
    FALSE,
    NOTHING,
    SCALARS,
    Term,
    Volatile,
    dotted,
    keywords,
    last_name,
    listed,
    name,
    number,
    op,
    positional,
    quoted,
)

HELPER_DEPTH = 6
# Past this many rows, those of nested tables multiplied, a table is compared whole.
ROWS_UNROLLED = 5_000
_DEFERRING = re.compile(r"set(Timeout|Immediate|Interval)|nextTick|queueMicrotask|then")
OUTPUT = re.compile(r"(.*\.)?(e?print(ln|f)?!?|Print(ln|f)?|[lL]og(f)?|debug|info|dbg!|Helper)")
_ACTION_TAKING = re.compile(r"expect|.*([tT]hrow|[rR]aise|[pP]anic|[rR]eject).*")
_SWALLOWING = {"catch_unwind", "suppress", "catchThrowable"}
_EQUIVALENT = {"self.subTest", "subtests.test"}


class Evaluator(ABC):
    def __init__(self, state: State, dialect: Dialect) -> None:
        self.state = state
        self.dialect = dialect
        self.active: list[Term] = []  # The helpers being expanded, outermost first.
        self.callbacks = 0  # How many of those were passed to code that we cannot see.
        self.awaited = False
        self.waits_for_callback = False

    @abstractmethod
    def run(self, statement: Term) -> str | None: ...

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
            found = self._lookup(term)
            if found is None and kind == "attr":
                return simplify(term.having([self.value(term[0])]))
            if found is not None and found.kind in ("class", "module"):
                return Term("name" if found.kind == "module" else "double", found.text)
            return term if found is None else self.value(found) if found.kind == "func" else found
        if kind == "func":
            return self._closure(term)
        if kind == "yield" and term.parts:  # A coroutine's way to wait.
            return self.value(term[0])
        if kind == "address":
            return self.value(term[0])
        if kind == "await":
            return self.awaited_value(term[0]) if term.parts else term
        if kind == "comprehension":
            return self._comprehension(term)
        if kind in ("block", "if", "for", "while", "assign", "return", "jump", "throw", "yield"):
            with self.state.frame("loop") as frame:
                self.run(term)
            self.state.frames[-1].exits += frame.exits
            return Term("closure", "", frame.steps)
        if kind == "choice" or term.is_op("&&", "||", "and", "or"):
            return self._lazy(term)
        parts = [self.value(part) for part in term.parts]
        if kind == "list":
            parts = _spread_out(parts)
        return simplify(term.having(parts))

    def _lazy(self, term: Term) -> Term:
        """`a && b`, `a || b` and `a ? b : c`, in which `b` may never be reached."""
        test = self.value(term[0])
        conditions = [negate(test)] if term.text in ("||", "or") else [test, negate(test)]
        parts = [test]
        for condition, part in zip(conditions, term.parts[1:], strict=False):
            guard = Guard(condition, f"depends on {quoted(term[0].code)}")
            with self.state.guarded(*([] if truth(condition) else [guard])):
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
        if key := variable_key(term):
            return variables.get(key)
        owner = (
            variables.get(term[0].text) if term.kind == "attr" and term[0].kind == "name" else None
        )
        if owner is None or owner.kind not in ("module", "class"):
            return None
        if owner.kind == "class":
            constant = variables.get(term.text) if self.dialect.language == "java" else None
            return next((each for each in owner[1].parts if each.text == term.text), constant)
        if owner.parts:  # A module of test helpers.
            return variables.get(term.text, name(term.text))
        if (
            self.dialect.language == "python"
            and owner.text.split(".")[0] in sys.stdlib_module_names
        ):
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

    def _closure(self, function: Term, *, action: bool = False, given: Sequence[Term] = ()) -> Term:
        """A function that is passed on is taken to be called.

        It is known by what it returns, or if it is the action that must raise, by its last step.
        """
        if function in self.active or len(self.active) > 2 * HELPER_DEPTH:
            return name(function.text)
        self.active.append(function)
        with self.state.frame("callback") as frame:
            for position, parameter in enumerate(function[0].parts):
                if parameter != name("t"):
                    unknown = op("parameter", number(position))
                    self.state.bind(parameter, given[position] if given[position:] else unknown)
            self.callbacks += 1
            self.run(function[1])
            self.callbacks -= 1
        self.active.pop()
        return Term("closure", "", frame.steps[-1:] if action else frame.results, function.source)

    def _argument(self, term: Term, method: str, callee: Term) -> Term:
        function = self._lookup(term) if term.kind == "name" else term
        if function and function.kind == "func" and _ACTION_TAKING.fullmatch(method):
            return self._closure(function, action=True)
        if function and function.kind == "func" and method == "then":
            return self._closure(function, given=callee.parts)

        return self.value(term)

    def expand(self, function: Term, call: Term, kind: str = "helper") -> Term:
        """Run a helper with the resolved arguments of `call`, and give what it returns."""
        given, options = _spread_out(positional(call)), keywords(call)
        parameters = [each for each in function[0].parts if each.text not in ("self", "cls")]
        self.active.append(function)
        with self.state.frame(kind) as frame:
            for position, parameter in enumerate(p for p in parameters if p != NOTHING):
                target = parameter[0] if parameter.kind in ("default", "spread") else parameter
                if parameter.kind == "spread":
                    rest = [p for p in call.parts[1:] if p.kind == "pair"]
                    value = Term("map", "", rest) if parameter.text else listed(given[position:])
                elif position < len(given):
                    value = given[position]
                elif target.text in options:
                    value = options[target.text]
                else:
                    value = self.value(parameter[1]) if parameter.kind == "default" else target
                self.state.bind(target, value)
            self.run(function[1])
        self.active.pop()
        self.state.frames[-1].steps += frame.steps
        return frame.results[0] if len(frame.results) == 1 else op("either", *frame.results)

    def _helper(self, call: Term) -> Term | None:
        callee = call[0]
        found = callee if callee.kind == "func" else None
        if callee.kind in ("name", "attr"):
            overload = self.state.variables.get(f"{callee.text}/{len(call.parts) - 1}")
            found = overload if overload and callee.kind == "name" else self._lookup(callee)
        usable = found and found.kind == "func" and len(self.active) < HELPER_DEPTH
        return found if usable and found not in self.active else None

    def _call(self, call: Term) -> Term:
        if self.intercept(call):
            return NOTHING
        if helper := self._helper(call):
            # A callback counts only if the helper goes on to use it.
            given = [each if each.kind == "func" else self.value(each) for each in call.parts[1:]]
            return self.expand(helper, call.having([NOTHING, *given]))
        callee, written = call[0], self.callee_name(call)
        method = written.rpartition(".")[2]
        if method == "forEach" and callee.kind == "attr" and call[-1].kind == "func":
            self._for_each(self.value(callee[0]), call[-1])
            return NOTHING
        with self.state.guarded(*self._guards_around(call, written)):
            target = self._callee(callee)
            given = _spread_out(self._argument(each, method, target) for each in call.parts[1:])
            resolved = call.having([target, *given])
        if written in _EQUIVALENT:
            return NOTHING
        return self.interpret(written, resolved, call)

    def _callee(self, callee: Term) -> Term:
        if callee.kind == "attr" and self._lookup(callee) is None:
            owner = self.value(callee[0])
            entry = keywords(owner).get(callee.text) if owner.kind == "map" else None
            return entry or callee.having([owner])
        return self.value(callee)

    def callee_name(self, call: Term) -> str:
        """The callee as written, less any alias that its import gave it."""
        written = dotted(call)
        head, dot, rest = written.partition(".")
        origin, bound = self.state.origins.get(head), self.state.variables.get(head)
        if origin is None or bound is None:
            return written
        if re.fullmatch(r"(node:)?assert(/strict)?", origin):
            whole = bound.kind == "module" or bound.text == "strict"
            return f"assert{dot}{rest}" if whole else f"assert.{bound.text}"
        if origin in ("pytest", "t") and bound.kind == "name":
            return f"{origin}.{bound.text}{dot}{rest}"
        python = self.dialect.language == "python"

        return f"{bound.text}{dot}{rest}" if bound.kind == "name" or python else written

    def _guards_around(self, call: Term, written: str) -> list[Guard]:
        """What keeps the checks in a call's callbacks from failing the test."""
        method = written.rpartition(".")[2]
        caught = method == "catch" and not _rethrows(call[-1])
        if caught or method in _SWALLOWING or expects_failure(method):
            return [Guard(op("swallowed"), f"its failure is swallowed by `{method}`")]
        if _DEFERRING.fullmatch(method) and not (self.awaited or self.waits_for_callback):
            return [Guard(op("deferred"), f"runs after the test has ended, in `{method}`")]
        return []

    def interpret(self, written: str, resolved: Term, statement: Term) -> Term:
        state = self.state
        claim = claim_of(written, resolved, self.dialect)
        if claim is not None:
            promised = re.search(r"\.(rejects|resolves)\b", written) and not self.awaited
            guards = [Guard(op("deferred"), "is no longer awaited")] if promised else []
            with state.guarded(*guards):
                state.demand(claim, statement)
            return Term("failure") if claim == FALSE else Term("asserted", "", [resolved])
        if marks.SKIPPING_CALL.fullmatch(written):
            conditional = "ssume" in written or "importorskip" in written
            state.skip(statement, *(positional(resolved)[:1] if conditional else ()))
            return NOTHING
        if written == "recover":
            state.enclosing("callback").exits.append(Guard(op("recover"), "panics are recovered"))
        if title := marks.stubbed_name(resolved.having([name(written), *resolved.parts[1:]])):
            state.stubs[title] = statement
        if title := marks.stubbed_by_spy(resolved):
            state.stubs[title] = statement
        if re.fullmatch(r"(jest|vi)\.(do)?[mM]ock", written) and resolved.parts[1:]:
            state.stubs[f"module {resolved[1].text}"] = statement
        result = simplify(resolved)
        state.calls.add(result)
        if result.kind == "call" and rows_of(result) is None and not OUTPUT.fullmatch(written):
            receiver = statement[0].parts[:1] if resolved[0].kind == "attr" else ()
            for argument in (*receiver, *statement.parts[1:]):
                state.lend(argument[1] if argument.kind == "pair" else argument)
        return result

    def _for_each(self, rows: Term, function: Term) -> None:
        target = function[0][0] if function[0].parts else NOTHING
        self.repeat(target, rows, Term("callback", "", [function[1]]))

    def each_row(self, rows: Term) -> Sequence[tuple[Term, list[Guard]]]:
        """The rows of a table, each with whatever may keep it from running."""
        grown = isinstance(rows, Volatile) and (not rows.parts or rows in self.state.history)
        written = None if grown else rows_of(rows)

        if written and len(written) * self.state.repeats > ROWS_UNROLLED:
            written, rows = None, Term("large", "", [rows], rows.source)
        if written is None:
            return [
                (op("item", rows), [Guard(op("any", rows), f"runs only for {quoted(rows.code)}")])
            ]
        return [self._row(row) for row in written]

    def _row(self, row: Term) -> tuple[Term, list[Guard]]:
        if row.kind != "call" or last_name(row) != "param":
            return row, []
        values, marked = positional(row), keywords(row).get("marks", listed(()))
        guards = list(marks.skips(marked.parts if marked.kind == "list" else [marked]))
        return values[0] if len(values) == 1 else Term("list", "", values, row.source), guards


def _spread_out(parts: Iterable[Term]) -> list[Term]:
    flat: list[Term] = []
    for part in parts:
        known = part.kind == "spread" and part.parts and part[0].kind in ("list", "map")
        flat += part[0].parts if known and len(flat) < 100_000 else [part]
    return flat


def _rethrows(handler: Term) -> bool:
    return handler.kind != "func" or bool(re.search(r"\b(throw|done|fail|reject)\b", handler.code))
