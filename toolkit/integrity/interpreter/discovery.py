"""Finds the tests in a parsed file, as its runner would, and says how to follow each."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from toolkit.integrity.claims.expectations import Bypass, DeclaredTest, Demands, uncollected
from toolkit.integrity.interpreter import marks
from toolkit.integrity.interpreter.bindings import Modules
from toolkit.integrity.interpreter.calls import callee_name
from toolkit.integrity.interpreter.declarations import (
    fixtures_for,
    is_hook,
    members_of,
    own_parameters,
    patches_for,
    with_inherited,
)
from toolkit.integrity.interpreter.execution import Executor
from toolkit.integrity.interpreter.failures import expecting_failure
from toolkit.integrity.interpreter.registration import (
    TestRegistration,
    may_register,
    registers_hook,
    registration,
)
from toolkit.integrity.interpreter.state import FlowState
from toolkit.integrity.interpreter.tables import Row, each_row, marked_tables
from toolkit.integrity.limits import MEMO, FileLimitError, within_limits
from toolkit.integrity.terms import (
    NOTHING,
    Term,
    block,
    call,
    dotted,
    keywords,
    last_name,
    listed,
    name,
    op,
    quoted,
    spelling,
    thunk,
    walk,
)
from toolkit.memo import WORD, Mentions

_TITLE_CHARACTERS = 60
_PARKED = re.compile(r"(^|/)([._]*(disabled|skip(ped)?|ignored?|archived?|old|attic|testdata))/")


@dataclass(frozen=True)
class SuiteScope:
    """What the tests in a file, class or `describe` share."""

    titles: tuple[str, ...] = ()
    classes: tuple[Term, ...] = ()
    marks: tuple[Term, ...] = ()
    hooks: list[Term] = field(default_factory=list)
    exclusive: bool = False


class _Pending(NamedTuple):
    """A test or a suite that has been found. A scope runs to its end before any of them begins."""

    inner: "Discovery"
    title: str
    function: Term
    is_suite: bool = False


def _words(term: Term) -> set[str]:
    texts = (each.text for each in walk(term) if each.kind != "str")
    return MEMO.get((_words, term), lambda: {*WORD.findall(" ".join({*texts}))})


class Discovery(Executor):
    """Runs one scope: a file, a class, a `describe` or a test. Each inner scope gets its own."""

    def __init__(self, path: str, state: FlowState, modules: Modules, scope: SuiteScope) -> None:
        super().__init__(state, modules)
        self.path = path
        self.language = state.language
        self.scope = scope
        self.pending: list[_Pending] = []

    def read(self, body: Term) -> list[DeclaredTest]:
        """The tests in a file or a suite."""
        self.run(body)
        self._find_declared(members_of(body))
        state, tests = self.state, []
        if state.expectations and not self.language.typed:  # A script that asserts as it goes.
            outside = {Bypass(op("outside"), "no longer runs as a test", whole_test=True)}
            made = [replace(e, bypasses=e.bypasses | outside) for e in state.expectations]
            script = Term("func", "", thunk(*body.parts).parts, body.source)
            found, titles = Demands(made, state.calls), self.scope.titles
            words = _words(listed([*state.calls, *(each.claim for each in made)]))
            tests = [DeclaredTest(self.path, "", titles, script, lambda: found, object(), words)]
        return tests + self._read_pending()

    def _read_pending(self) -> list[DeclaredTest]:
        state, tests = self.state, []
        tables = (state.variables, state.origins, state.reassigned, self.modules)
        mentions = Mentions(*tables if self.pending else ())
        for inner, title, function, is_suite in self.pending:
            inner.state.stubs |= state.stubs
            inner.scope.hooks[:0] = self.scope.hooks
            if is_suite:
                inner.scope = replace(inner.scope, titles=(*inner.scope.titles, title))
                tests += inner.read(function.body)
            else:
                tests += inner.declare(title, function, mentions)
        return tests

    def _inner(self, **changes: Any) -> "Discovery":
        state = self.state.fork(frozen=self.in_test or len(self.state.frames) > 1)
        return Discovery(self.path, state, self.modules, replace(self.scope, hooks=[], **changes))

    def _find_declared(self, members: Sequence[Term]) -> None:
        variables = self.state.variables
        shared = [mark for each in members if each.kind == "marks" for mark in each.parts]
        shared += self.language.scope_marks(variables.maps[0])
        self.scope = replace(self.scope, marks=(*self.scope.marks, *shared))
        self.scope.hooks.extend(filter(is_hook, members))
        for member in members if self.scope.classes else ():
            key = member[0].text if member.kind == "assign" else member.text
            if key in variables:
                variables[f"self.{key}"] = variables[key]
        for member in members:
            if not self.language.hoists_functions and variables.get(member.text) != member:
                continue  # A later definition has taken its name.
            if member.kind == "class":
                self._add_class(member)
            elif member.kind == "func" and self.language.is_test(member, self.scope.classes):
                self.pending.append(_Pending(self._inner(), member.text, member))
            elif member.kind == "call" and self.language.macros_declare_tests:
                self._add_macro(member)

    def _add_macro(self, macro: Term) -> None:
        if any("test" in place for place in (self.path, *self.scope.titles)):
            first = macro.arguments[0].code[:_TITLE_CHARACTERS] if macro.arguments else ""
            inner = self._inner(titles=(*self.scope.titles, f"{dotted(macro)}({first})"))
            self.pending.append(_Pending(inner, "", thunk(macro)))

    def _add_class(self, declared: Term) -> None:
        decorators = (*self.scope.marks, *map(self._resolved_mark, declared.decorators))
        inner = self._inner(classes=(*self.scope.classes, declared), marks=decorators)
        members = with_inherited(declared, self.state.variables)
        if members != [Term("import", declared.text)]:
            self.pending.append(_Pending(inner, declared.text, thunk(*members), is_suite=True))
        elif "test" in declared.text:
            # `mod tests;` stands for tests in another file, which run only while it is there.
            inner.scope = replace(inner.scope, titles=(f"mod {declared.text}",))
            self.pending.append(_Pending(inner, "", thunk()))

    def _resolved_mark(self, mark: Term) -> Term:
        """Resolve a mark's arguments, or the variable that stands for it."""
        own = self.state.variables.get(dotted(mark))
        if own and own.kind == "func" and re.search(r"\bexcept\b|[sS]kip|xfail", own.code):
            return Term("call", "", [name(f"skip_{own.text}")], mark.source)
        if mark.kind != "call":
            return own if own and mark.kind == "name" and own.kind in ("call", "attr") else mark
        if last_name(mark) == "MethodSource" and mark.arguments:
            return mark.having((mark.callee, self.value(call(mark.arguments[0].text))))
        callee = name(callee_name(mark, self.state))
        return mark.having((callee, *map(self.value, mark.arguments)))

    def intercept(self, call: Term) -> bool:
        if not self.language.registers_tests:
            return False
        if not self.in_test and registers_hook(call, self.state):
            self.scope.hooks.append(call[-1])
            return True
        if found := registration(call, self.state, self.value, in_test=self.in_test):
            self._add_registered(found)
        return found is not None

    def _add_registered(self, found: TestRegistration) -> None:
        exclusive = self.scope.exclusive or "only" in found.modifiers
        rows = each_row(found.table, self.state) if found.table else [Row(NOTHING, [])]
        for row, bypasses in rows:
            inner = self._inner(marks=(*self.scope.marks, *found.marks), exclusive=exclusive)
            inner.state.bypasses += bypasses
            inner.state.repeats *= len(rows)
            if found.table:
                inner.state.rows.append(row)
                inner.state.bind(found.row_target(row), row)
            self.pending.append(_Pending(inner, found.title, found.function, found.is_suite))

    def declare(self, title: str, function: Term, mentions: Mentions) -> list[DeclaredTest]:
        """A test, and then its subtests. It is followed now only if it may have some."""
        state, scope, own = self.state, self.scope, self.state.variables.maps[0]
        used = ([function], scope.marks, scope.hooks, state.rows, own.values())
        # A mark's string may name a function, and a `try` may stand for `raises`.
        named = [part.text for mark in function.decorators for part in mark.parts]
        start = chain(["raises"], named, *map(_words, chain(*used)))
        words, keys = mentions.reached(
            start, lambda key: _words(state.variables.get(key) or NOTHING)
        )
        terms: tuple[Any, ...] = (*used, own, state.surroundings, state.stubs.values())
        terms += (state.history, *state.history.values(), map(state.variables.get, keys))
        key: tuple[Any, ...] = (title, scope.titles, scope.exclusive, state.language, state.repeats)
        key += (*state.stubs, frozenset(state.dialect.libraries), frozenset(state.doubles))
        key += tuple(
            (each, each.phrase, each.whole_test, each.branch)
            for each in (*state.bypasses, *self._uncollected())
        )
        key += tuple(tuple(map(spelling, group)) for group in terms)
        key += tuple((k, state.origins.get(k), k in state.reassigned) for k in keys)
        has_subtests = self.language.registers_tests and may_register(words, state)

        def follow() -> Demands:
            """From a copy of the state, since two threads may ask at once."""
            fresh = Discovery(self.path, state.fork(frozen=False), self.modules, scope)
            try:
                with within_limits():
                    found = fresh.follow(title, function)
            except FileLimitError as error:
                return Demands([], Counter(), refusal=str(error))
            hidden = found.subtests and not has_subtests
            return found._replace(refusal="it redefines what makes a subtest") if hidden else found

        demands = MEMO.get(key, lambda: cache(follow))
        test = DeclaredTest(
            self.path, title, scope.titles, function, demands, demands, words, scope.exclusive
        )
        subtests = demands().subtests if has_subtests else ()
        return [test, *(replace(each, path=self.path) for each in subtests)]

    def follow(self, title: str, function: Term) -> Demands:
        state, scope = self.state, self.scope
        applied = [*scope.marks, *map(self._resolved_mark, function.decorators)]
        state.bypasses += [*marks.skips(applied), *self._uncollected()]
        state.frames[0].depth = len(state.bypasses)
        self._apply_stubs(applied)
        if function.parameters and "done callback" in state.dialect.libraries:
            self.waits_for_callback = True
            self._bind_assertions(function.parameters[0])
        for hook in scope.hooks:
            self.expand(hook, call(hook.text))
        self.in_test = True
        self.active.append(function)
        self.run(self._whole_body(function, applied))
        if not state.expectations and not self.pending:  # It demands only that nothing throws.
            steps = [each for each in state.frames[0].steps if each.kind == "call"]
            for step in steps or [NOTHING]:
                state.demand(op("runs", step), step)
        MEMO.size += 10 * self.statements  # As much as so many characters.
        self.scope = replace(scope, hooks=[])
        for subtest in self.pending:
            subtest.inner.scope = replace(subtest.inner.scope, titles=(*scope.titles, title))
        return Demands(state.expectations, state.calls, self._read_pending())

    def _whole_body(self, test: Term, applied: Sequence[Term]) -> Term:
        """The test's body with its fixtures ahead of it, in a loop over each of its tables."""
        tables = marked_tables(applied, listed(own_parameters(test)))
        from_rows = {each for table in tables for each in (table.variables, *table.variables.parts)}
        fixtures = fixtures_for(test, self.state.variables, from_rows)
        body = block([*fixtures, *patches_for(test), expecting_failure(test, applied)])
        for variables, rows in tables:
            once = Term("callback", "", [body])
            body = Term("for", "", (variables, Term("resolved", "", [rows]), once))
        return body

    def _bind_assertions(self, parameter: Term) -> None:
        """tap's `({ equal }) => ...` takes its assertions out of `t`."""
        for key, local in keywords(parameter).items():
            if local.text not in self.state.variables:
                self.state.origins[local.text] = "t"
                self.state.variables[local.text] = name(key)

    def _uncollected(self) -> list[Bypass]:
        reasons = list(self.language.uncollected(self.path, self.scope.classes))
        if parked := _PARKED.search(self.path):
            reasons.append(f"the file is under {quoted(parked[2])}")
        return [*map(uncollected, reasons)]

    def _apply_stubs(self, applied: Sequence[Term]) -> None:
        """Put in place the stubs of the test's marks, and those of whole modules."""
        state = self.state
        calls = (mark for mark in applied if mark.kind == "call")
        state.stubs |= {title: m for m in calls if (title := marks.stubbed_name(m, dotted(m)))}
        for local, module in state.origins.items() if state.stubs else ():
            if mocked := state.stubs.get(f"module {module}"):
                state.stubs[local] = mocked
