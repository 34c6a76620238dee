"""Follows a test's statements without running them, and collects what it demands."""

import re

from toolkit.integrity.claims.expectations import ASSERTIONS_RUN, Bypass
from toolkit.integrity.claims.fluent import fluent_claim
from toolkit.integrity.claims.logic import negate, truth
from toolkit.integrity.claims.matchers import expects_failure, raises
from toolkit.integrity.interpreter.bindings import (
    Modules,
    bind_import,
    exported,
    note_store,
    with_captured,
)
from toolkit.integrity.interpreter.calls import claims_to_return, note_step, note_stubbed_step
from toolkit.integrity.interpreter.declarations import is_fixture
from toolkit.integrity.interpreter.evaluation import Ending, Evaluator
from toolkit.integrity.interpreter.failures import as_raising, fails, flag_set_by, swallowing
from toolkit.integrity.interpreter.state import FlowState, Frame, variable_key
from toolkit.integrity.interpreter.tables import each_row
from toolkit.integrity.limits import FileLimitError
from toolkit.integrity.terms import (
    FALSE,
    NOTHING,
    SCALARS,
    Term,
    Volatile,
    block,
    dotted,
    last_name,
    name,
    op,
    quoted,
    thunk,
)

STATEMENTS_PER_TEST = 200_000
VALUE_TERMS = 20_000
VALUE_DEPTH = 60


class Executor(Evaluator):
    """Runs statements: one of kind K by `_run_K`, and any other as an expression."""

    def __init__(self, state: FlowState, modules: Modules) -> None:
        super().__init__(state)
        self.modules = modules
        self.statements = 0
        self.branches = 0  # How many undecided `if`s are open.
        self.in_test = False

    def run(self, statement: Term) -> Ending | None:
        self.statements += 1
        if self.statements > STATEMENTS_PER_TEST:
            raise FileLimitError(f"a test expands to over {STATEMENTS_PER_TEST:,} statements")
        handler = getattr(self, f"_run_{statement.kind}", self._run_expression)
        ending: Ending | None = handler(statement)
        return ending

    def _run_block(self, statement: Term) -> Ending | None:
        for part in statement.parts if self.state.language.hoists_functions else ():
            if part.kind == "func":
                self._run_func(part)
        result: Ending | None = None
        for part in statement.parts:
            ending = self.run(part)
            result = result or ending
            if ending == "left":  # A failure need not end the test: Go's t.Errorf goes on.
                break
        return result

    def _run_expression(self, statement: Term) -> Ending | None:
        state, value = self.state, self.value(statement)
        if value.kind == "failure":
            state.frames[-1].steps.append(op("throw"))
            return "failed"
        if statement.kind == "call" and self.helper(statement):
            return None  # Its own statements have been followed.
        if value.kind == "attr" and (claim := fluent_claim(value, state.dialect)):
            state.demand(claim, statement)
        elif value.is_op("unwrap"):
            state.demand(value, statement)
        elif value.kind == "call" and claims_to_return(
            state, statement, value, in_test=self.in_test
        ):
            state.demand(op("runs", value), statement)
        note_step(state, value)
        note_stubbed_step(state, statement, value)
        return None

    def _run_func(self, function: Term) -> None:
        if function.text:
            self.state.bind(name(function.text), function)
            if self.state.language.overloads:
                self.state.variables[f"{function.text}/{len(function.parameters)}"] = function

    def _run_class(self, declaration: Term) -> None:
        self.state.bind(name(declaration.text), declaration)

    def _run_marks(self, statement: Term) -> None:
        """Read when the tests are found."""

    def _run_import(self, statement: Term) -> None:
        bind_import(self.state, self.modules, statement)

    def _run_assign(self, statement: Term) -> None:
        target, written = statement.parts
        if written == NOTHING:
            return
        if (declarations := exported(target, written)) is not None:
            self.run(block(declarations))
            return
        value = written if written.kind == "func" else self.value(written)
        if value.kind == "asserted":
            value = op("caught")
        elif value.size > VALUE_TERMS + 2 * written.size or value.depth > VALUE_DEPTH:
            value = Term("large", "", [value])  # Still compared, but no longer looked into.
        if variable_key(target) is None and target.kind in ("attr", "index"):
            self._store(target, value, statement)
        else:
            self._assign_variable(target, value, written, local=statement.text == "local")

    def _assign_variable(self, target: Term, value: Term, written: Term, *, local: bool) -> None:
        state = self.state
        earlier = state.variables.get(variable_key(target) or "")
        is_flag = isinstance(earlier, Volatile) and earlier.kind in SCALARS
        if is_flag and self.callbacks and not local:
            return  # Nothing tells when a callback runs, so a flag stays known by its first value.
        outlives_branch = self.branches and not (local and state.language.block_scoped)
        if earlier and outlives_branch and value.kind != "func":
            value = op("either", earlier, value)
        is_new_object = written.kind in ("call", "list", "map")
        if is_new_object:
            if not (written.kind == "call" and self.helper(written)):
                state.forget(value)
            state.frames[-1].steps.append(value)
        state.bind(target, value, local=local, declared=is_new_object)

    def _store(self, target: Term, value: Term, statement: Term) -> None:
        note_store(self.state, target, value, statement)
        place = target.having(map(self.value, target.parts))
        stored = self.value(value) if value.kind == "func" else value
        step = Term("assign", "", (place, stored), statement.source)
        self.state.frames[-1].steps.append(step)
        self.state.record_step(step)

    def _run_if(self, statement: Term) -> Ending | None:
        written, then, otherwise = statement.parts
        test, code = self.value(written), quoted(written.code)
        if (known := truth(test)) is not None:
            return self.run(then if known else otherwise)
        self.branches += 1
        with self.state.bypassable(Bypass(test, f"runs only if {code}", branch=written)):
            first = self.run(then)
        bypass = Bypass(negate(test), f"runs only if not {code}", branch=written)
        # The other side of a branch that fails is no escape.
        escapes = first != "failed" or fails(otherwise)
        with self.state.bypassable(*([bypass] if escapes else [])):
            second = self.run(otherwise)
        self.branches -= 1
        return "left" if first == second == "left" else None

    def _run_for(self, statement: Term) -> None:
        self.repeat(statement[0], self.value(statement[1]), statement[2])

    def repeat(self, target: Term, rows: Term, body: Term) -> None:
        state = self.state
        table, outer = each_row(rows, state), state.repeats
        state.repeats *= len(table)
        for row, bypasses in table:
            state.rows.append(row)
            with state.bypassable(*bypasses), state.frame("loop") as frame:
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
        """The start of a `for (;;)` loop that is not unrolled."""
        for start in [statement[0], *statement[0].parts]:
            if start.kind == "assign":
                self.state.bind(start[0], op("counted", self.value(start[1])))

    def _run_while(self, statement: Term) -> None:
        test = self.value(statement[0])
        if statement[0] != FALSE:
            bypass = Bypass(op("while", test), f"runs only while {quoted(statement[0].code)}")
            with self.state.bypassable(bypass), self.state.frame("loop"):
                self.run(statement[1])

    def _run_detached(self, statement: Term) -> None:
        with self.state.bypassable(Bypass(op("deferred"), "runs in a goroutine")):
            self.run(statement[0])

    def _run_return(self, statement: Term) -> Ending | None:
        frame = self.state.function
        if statement.parts and last_name(statement[0]) == "push":  # `x => seen.push(x)`
            self.run(statement[0])
            return self._leave(statement, frame)
        value = self._result(statement[0]) if statement.parts else NOTHING
        if value.kind == "failure":
            return "failed"
        if value.kind == "attr" and (claim := fluent_claim(value, self.state.dialect)):
            self.state.demand(claim, statement[0])
        elif value.kind != "asserted":
            frame.results.append(value)
            frame.steps.append(value)
        return self._leave(statement, frame)

    def _result(self, written: Term) -> Term:
        """The value returned. A fixture's function stays a helper for the test to call."""
        if self.active and is_fixture(self.active[-1]) and (made := self.function_in(written)):
            return with_captured(made, self.state)
        return self.awaited_value(written)

    def _run_yield(self, statement: Term) -> None:
        if len(self.active) == 1 and self.in_test and not self.active[0].decorators:
            self.state.skip(statement)  # Calling a generator runs none of it.
        self.state.function.results += map(self._result, statement.parts)

    def _run_jump(self, statement: Term) -> Ending:
        frame = self.state.enclosing("loop")
        if statement.text == "break" and not self.state.conditions(frame):
            frame.results.append(op("break"))
        return self._leave(statement, frame)

    def _leave(self, statement: Term, frame: Frame) -> Ending:
        state = self.state
        # Leaving after a failure bypasses nothing.
        last = state.expectations[-1].claim if state.expectations else None
        if not (state.bypasses and last == negate(state.bypasses[-1].condition)):
            state.leave(frame, statement)
            if frame is not state.frames[-1] and not state.conditions(frame):
                frame.exits.append(Bypass(op("left"), f"bypassed by {quoted(statement.code)}"))
        return "left"

    def _run_throw(self, statement: Term) -> Ending:
        thrown = statement[0] if statement.parts else NOTHING
        if re.search("Skip|Aborted|AssumptionViolated", dotted(thrown)):
            self.state.skip(statement)
            return "left"
        self.state.frames[-1].steps.append(op("throw", self.value(thrown)))
        if self.state.conditions(self.state.function):
            self.state.demand(FALSE, statement)
        return "failed"

    def _run_try(self, statement: Term) -> Ending | None:
        body, catches, otherwise, final = statement.parts
        counted = any(each.claim == ASSERTIONS_RUN for each in self.state.expectations[-1:])
        if raising := as_raising(statement, catch_must_run=counted):
            self.value(raising)
            self.state.bind(catches[0][2], op("caught"))
            self.run(catches[0].body)
            return self.run(final)
        flag = flag_set_by(statement)
        with self.state.bypassable(*swallowing(catches.parts)):
            if flag and self.state.variables.get(flag.text) == FALSE:
                action = self.closure(thunk(body, otherwise), action=True)
                types = map(self.value, catches[0][0].parts)
                self.state.bind(flag, raises([*types, action]), local=False)
                return self.run(final)
            self.run(body)
        for each in catches.parts:
            variables = self.state.variables.copy()
            self.state.bind(each[2], op("caught"))
            with self.state.bypassable(Bypass(op("caught"), "runs only after an exception")):
                self.run(block(part for part in each.body.parts if not fails(part)))
            self.state.variables = variables
        self.run(otherwise)
        return self.run(final)

    def _run_with(self, statement: Term) -> Ending | None:
        items, body = statement[0], statement[-1]
        if not items.parts:
            return self.run(body)
        item, rest = items[0], statement.having((items.having(items.parts[1:]), body))
        manager, target = item.parts if item.kind == "as" else (item, NOTHING)
        method = last_name(manager)
        if manager.kind == "call" and (expects_failure(method) or method == "suppress"):
            action = thunk(Term("inline", "", [rest]))
            self.value(Term("call", "", (*manager.parts, action), statement.source))
            self.state.bind(target, op("caught"))
            return None
        self.state.bind(target, self.value(manager))
        return self.run(rest)

    def _run_inline(self, statement: Term) -> None:
        """A `with` body shares the variables of the function around it."""
        self.run(statement[0])
        self.state.frames[-1].shadowed.clear()
