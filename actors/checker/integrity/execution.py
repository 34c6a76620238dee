"""Follows a test's statements without running them, and collects what it demands."""

import re
import sys
from dataclasses import dataclass, field

from actors.checker.integrity.assertions import fluent_claim
from actors.checker.integrity.checks import Guard
from actors.checker.integrity.evaluation import OUTPUT, Evaluator
from actors.checker.integrity.logic import negate, truth
from actors.checker.integrity.matchers import Dialect, expects_failure
from actors.checker.integrity.state import State, variable_key
from actors.checker.integrity.terms import (
    FALSE,
    NOTHING,
    SCALARS,
    Term,
    Volatile,
    block,
    dotted,
    keywords,
    last_name,
    name,
    op,
    quoted,
)

STATEMENTS_PER_TEST = 200_000
VALUE_TERMS = 20_000
FAILED, LEFT = "failed", "left"
_CHECKING = re.compile(r"_?([vV]erify|[cC]heck|[vV]alidate|[eE]nsure|expect(?=.))(?![a-z])")
_INCIDENTAL = re.compile(
    r"(?i)sleep|wait|delay|clean|callback|^(print|clear|expect|set(timeout|immediate|interval))"
    r"|^(log|close|cancel|drop|done|next|end|resolve|reject|after|cb|super)$"
)
_CLEANUP = re.compile(
    r"(.*\.)?([cC]lose|addCleanup|Cleanup|teardown|after|end|Parallel|plan|drop|pass|done)"
)


@dataclass
class Modules:
    """What a file's imports stand for, by the names that it gives them."""

    helpers: set[str] = field(default_factory=set)
    product: set[str] = field(default_factory=set)


class Executor(Evaluator):
    """`run` gives FAILED or LEFT when nothing after the statement is reached."""

    def __init__(self, state: State, dialect: Dialect) -> None:
        super().__init__(state, dialect)
        self.statements = 0
        self.branches = 0
        self.in_test = False
        self.modules = Modules()

    def run(self, statement: Term) -> str | None:
        self.statements += 1
        if self.statements > STATEMENTS_PER_TEST:
            raise RecursionError
        handler = getattr(self, f"_run_{statement.kind}", self._run_expression)
        outcome: str | None = handler(statement)
        return outcome

    def _run_block(self, statement: Term) -> str | None:
        # Most languages let a function be used above its declaration.
        for part in statement.parts if self.dialect.language != "python" else ():
            if part.kind == "func":
                self._run_func(part)
        failed = None
        for part in statement.parts:
            outcome = self.run(part)
            # Go's t.Errorf goes on, and the test has failed whatever follows.
            failed = failed or (outcome if outcome == FAILED else None)
            if outcome == LEFT:
                return failed or LEFT
        return failed

    def _run_expression(self, statement: Term) -> str | None:
        value = self.value(statement)
        if value.kind == "failure":
            return FAILED
        if statement.kind == "call" and self._helper(statement):
            return None  # Its own statements have been followed.
        claim = fluent_claim(value, self.dialect) if value.kind == "attr" else None
        if value.kind == "call" and self._exercises(statement, value):
            claim = op("runs", value)
        if claim or value.is_op("unwrap"):
            self.state.demand(claim or value, statement)
        if value.kind != "asserted" and not OUTPUT.fullmatch(dotted(value)):
            if value.kind not in ("str", "block") and not _CLEANUP.fullmatch(dotted(value)):
                self.state.frames[-1].steps.append(value)
            step = value[0] if value.is_op("unwrap") else value
            if step.kind == "call" and not _CLEANUP.fullmatch(dotted(step)):
                self.state.record_step(step)
        return None

    def _exercises(self, statement: Term, value: Term) -> bool:
        """A bare call of a function claims that it returns, and may set up what follows."""
        if any(guard.condition.is_op("swallowed") for guard in self.state.guards):
            return False
        written = dotted(statement[0] if statement.kind == "await" else statement)
        plain = written == dotted(value) and written.isidentifier() and self.in_test
        return bool(_CHECKING.match(last_name(value))) or (
            plain and not _INCIDENTAL.search(written)
        )

    def _run_func(self, function: Term) -> None:
        if function.text:
            self.state.bind(name(function.text), function)
            if self.dialect.language == "java":
                self.state.variables[f"{function.text}/{len(function[0].parts)}"] = function

    def _run_class(self, declaration: Term) -> None:
        self.state.bind(name(declaration.text), declaration)

    def _run_marks(self, statement: Term) -> None:
        """Read when the tests are found."""

    def _run_import(self, statement: Term) -> None:
        if not statement.parts:
            return
        module, local = statement.text, statement[0].text
        variables = self.state.variables
        self.state.origins[local] = module
        helpers = module in self.modules.helpers
        if len(statement.parts) == 1:
            title = module if self.dialect.language == "python" else local
            if not (helpers and local in variables):
                variables[local] = Term("module", title, [NOTHING] if helpers else ())
        elif helpers and statement[1].text in variables:
            variables[local] = variables[statement[1].text]
        elif (whole := f"{module}.{statement[1].text}") in self.modules.product:
            variables[local] = Term("module", whole)
        elif self.dialect.language == "python" and module.split(".")[0] in sys.stdlib_module_names:
            variables[local] = name(whole)
        else:
            variables[local] = statement[1]

    def _run_assign(self, statement: Term) -> None:
        state, (target, written) = self.state, statement.parts
        if written == NOTHING or self._exports(target, written):
            return

        value = written if written.kind == "func" else self.value(written)
        if value.kind == "asserted":
            value = op("caught")
        elif value.size > VALUE_TERMS + 2 * written.size:
            value = Term("large", "", [value])  # Still compared, but no longer looked into.
        key = variable_key(target)
        if key is None and target.kind in ("attr", "index"):
            self._store(target, value, statement)
            return
        earlier = state.variables.get(key or "")
        rebinds = statement.text != "local"
        if rebinds and isinstance(earlier, Volatile) and earlier.kind in SCALARS and self.callbacks:
            return  # Nothing tells when a callback runs, so a flag stays known by its first value.
        conditional = self.branches and (rebinds or self.dialect.language == "python")
        if earlier and conditional and value.kind != "func":
            value = op("either", earlier, value)
        if written.kind in ("call", "list", "map"):
            # A new object has no past, though an earlier one was made in the same way.
            if not (written.kind == "call" and self._helper(written)):
                state.history.pop(value, None)
            state.frames[-1].steps.append(value)
        state.bind(
            target,
            value,
            local=statement.text == "local",
            declared=written.kind in ("list", "map", "call"),
        )

    def _exports(self, target: Term, written: Term) -> bool:
        """What a CommonJS helper exports is known by its own name."""
        place = dotted(target).removeprefix("module.")
        if place == "exports" and written.kind == "map":
            entries = keywords(written)
        elif place.startswith("exports."):
            entries = {target.text: written}
        else:
            return False
        for key, value in entries.items():
            if value != name(key):
                self.run(Term("assign", "local", (name(key), value)))
        return True

    def _store(self, target: Term, value: Term, statement: Term) -> None:
        if target.text == "__test__" and value == FALSE:
            self.state.bind(target[0], NOTHING)
        if value.kind in ("func", "closure") or re.search(
            r"Mock$|^fn$|^mock|^stub$", last_name(value)
        ):
            self.state.stubs[target.text] = statement
        self.state.lend(target[0])
        place = target.having(map(self.value, target.parts))
        stored = self.value(value) if value.kind == "func" else value
        step = Term("assign", "", (place, stored), statement.source)
        self.state.frames[-1].steps.append(step)
        self.state.record_step(step)

    def _run_if(self, statement: Term) -> str | None:
        state, written = self.state, statement[0]
        test = self.value(written)
        if (known := truth(test)) is not None:
            return self.run(statement[1] if known else statement[2])
        self.branches += 1
        outcomes: list[str | None] = []
        for condition, branch, word in (
            (test, statement[1], ""),
            (negate(test), statement[2], "not "),
        ):
            guard = Guard(condition, f"runs only if {word}{quoted(written.code)}", branch=written)
            # The other side of a branch that fails is no escape.
            with state.guarded(*([] if outcomes == [FAILED] and not _fails(branch) else [guard])):
                outcomes.append(self.run(branch))
        self.branches -= 1
        return LEFT if outcomes == [LEFT, LEFT] else None

    def _run_for(self, statement: Term) -> None:
        self.repeat(statement[0], self.value(statement[1]), statement[2])

    def repeat(self, target: Term, rows: Term, body: Term) -> None:
        state = self.state
        table, outer = self.each_row(rows), state.repeats
        state.repeats *= len(table)
        for row, guards in table:
            state.rows.append(row)
            with state.guarded(*guards), state.frame("loop") as frame:
                state.bind(target, row)
                self.run(body)
            state.rows.pop()
            state.frames[-1].steps += frame.steps[-1:]
            if op("break") in frame.results:
                break
        state.repeats = outer

    def _run_callback(self, statement: Term) -> None:
        with self.state.frame("callback"):
            self.run(statement[0])

    def _run_counter(self, statement: Term) -> None:
        for start in [statement[0], *statement[0].parts]:
            if start.kind == "assign":
                self.state.bind(start[0], op("counted", self.value(start[1])))

    def _run_while(self, statement: Term) -> None:
        test = self.value(statement[0])
        if statement[0] != FALSE:
            guard = Guard(op("while", test), f"runs only while {quoted(statement[0].code)}")
            with self.state.guarded(guard), self.state.frame("loop"):
                self.run(statement[1])

    def _run_detached(self, statement: Term) -> None:
        with self.state.guarded(Guard(op("deferred"), "runs in a goroutine")):
            self.run(statement[0])

    def _run_return(self, statement: Term) -> str | None:
        frame = self.state.enclosing("helper", "callback")
        if statement.parts and last_name(statement[0]) == "push":  # `x => seen.push(x)`
            self.run(statement[0])
            return self._leave(statement, "helper", "callback")
        value = self.awaited_value(statement[0]) if statement.parts else NOTHING
        if value.kind == "failure":
            return FAILED
        if value.kind == "attr" and (claim := fluent_claim(value, self.dialect)):
            self.state.demand(claim, statement[0])
        elif value.kind != "asserted":
            frame.results.append(value)
            frame.steps.append(value)
        return self._leave(statement, "helper", "callback")

    def _run_yield(self, statement: Term) -> None:
        if len(self.active) == 1 and self.in_test and not self.active[0][2].parts:
            self.state.skip(statement)  # Calling a generator runs none of it.

        self.state.enclosing("helper", "callback").results += map(self.value, statement.parts)

    def _run_jump(self, statement: Term) -> str:
        frame = self.state.enclosing("loop")
        if statement.text == "break" and not self.state.conditions(frame):
            frame.results.append(op("break"))
        return self._leave(statement, "loop")

    def _leave(self, statement: Term, *kinds: str) -> str:
        state = self.state
        # Leaving after a failure bypasses nothing.
        last = state.checks[-1].claim if state.checks else None
        if not (state.guards and last == negate(state.guards[-1].condition)):
            frame = state.enclosing(*kinds)
            state.leave(frame, statement)
            if frame is not state.frames[-1] and not state.conditions(frame):
                frame.exits.append(Guard(op("left"), f"bypassed by {quoted(statement.code)}"))
        return LEFT

    def _run_throw(self, statement: Term) -> str:
        thrown = statement[0] if statement.parts else NOTHING
        if re.search("Skip|Aborted|AssumptionViolated", dotted(thrown)):
            self.state.skip(statement)
            return LEFT
        self.state.frames[-1].steps.append(op("throw", self.value(thrown)))
        if self.state.conditions(self.state.enclosing("helper", "callback")):
            self.state.demand(FALSE, statement)
        return FAILED

    def _run_try(self, statement: Term) -> str | None:
        body, catches, otherwise, final = statement.parts
        attempt = [*body.parts, *(part for each in otherwise.parts for part in each.parts)]
        if catches.parts and len(attempt) > 1 and _fails(attempt[-1]):
            # try { act(); fail() } catch (Error) is the long way to say that act() raises.
            action = Term("func", "", (NOTHING, block(attempt[:-1]), NOTHING))
            raising = Term(
                "call", "", (name("raises"), *catches[0][0].parts, action), statement.source
            )
            self.value(raising)
            self.run(catches[0][1])
        else:
            swallowed = [
                Guard(op("swallowed", each[0]), f"its failure is swallowed by {quoted(each.code)}")
                for each in catches.parts
                if not any(map(_fails, each[1].parts))
            ]
            with self.state.guarded(*swallowed):
                self.run(body)
            for each in catches.parts:
                variables = self.state.variables.copy()
                with self.state.guarded(Guard(op("caught"), "runs only after an exception")):
                    self.run(block(part for part in each[1].parts if not _fails(part)))
                self.state.variables = variables
            self.run(otherwise)
        return self.run(final)

    def _run_with(self, statement: Term) -> str | None:
        items, body = statement[0], statement[-1]
        if not items.parts:
            return self.run(body)
        item, rest = items[0], statement.having((items.having(items.parts[1:]), body))
        manager = item[0] if item.kind == "as" else item
        method = last_name(manager)
        if manager.kind == "call" and (expects_failure(method) or method == "suppress"):
            action = Term("func", "", (NOTHING, Term("inline", "", [rest]), NOTHING))
            self.value(Term("call", "", (*manager.parts, action), statement.source))
            value = op("caught")
        else:
            value, action = self.value(manager), None
        if item.kind == "as":
            self.state.bind(item[1], value)
        return None if action else self.run(rest)

    def _run_inline(self, statement: Term) -> None:
        """A `with` body shares the variables of the function around it."""
        self.run(statement[0])
        self.state.frames[-1].shadowed.clear()


def _fails(statement: Term) -> bool:
    if statement.kind == "block":
        return any(map(_fails, statement.parts))
    if statement.kind == "call" and statement.parts[1:2] == (FALSE,):
        return last_name(statement) in ("assert", "assertTrue", "ok")
    failing = re.fullmatch(r"fail|Fatalf?|Errorf?|panic!?|done", last_name(statement))
    return statement.kind == "throw" or (statement.kind == "call" and bool(failing))
