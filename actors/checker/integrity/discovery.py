"""Finds the tests in a parsed file, as its runner would, and follows each one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from actors.checker.integrity import marks
from actors.checker.integrity.checks import DeclaredTest, Guard
from actors.checker.integrity.execution import Executor
from actors.checker.integrity.languages.grammar import Language
from actors.checker.integrity.logic import truth
from actors.checker.integrity.matchers import Dialect
from actors.checker.integrity.state import State
from actors.checker.integrity.tables import marked_tables
from actors.checker.integrity.terms import (
    FALSE,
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
    positional,
    quoted,
    walk,
)

_SETUP = re.compile(r"(async)?[sS]et[uU]p(Class|Test|_method|_class|_function|_module|Module)?")
_SETUP_MARK = re.compile(r"Before(Each|All|Class|Method)?")
_REGISTRATION = re.compile(
    r"(?:(?:tap|s*\d?tt?\d?|Deno)\.)?([xf]?)(it|test|specify|describe|context|suite)"
    r"((?:\.(?:only|skip|todo|each|for|concurrent|serial|sequential|failing|fails|skipIf|runIf))*)"
)
_HOOK = re.compile(r"(test\.|t\.)?before(Each|All)?")
_PARKED = re.compile(r"(^|/)([._]*(disabled|skip(ped)?|ignored?|archived?|old|attic|testdata))/")


@dataclass(frozen=True)
class Scope:
    """What the tests in a file, class or `describe` share."""

    titles: tuple[str, ...] = ()
    classes: tuple[Term, ...] = ()
    marks: tuple[Term, ...] = ()
    hooks: list[Term] = field(default_factory=list)
    exclusive: bool = False


class Discovery(Executor):
    def __init__(
        self, path: str, language: Language, dialect: Dialect, state: State, scope: Scope
    ) -> None:
        super().__init__(state, dialect)
        self.path = path
        self.language = language
        self.scope = scope
        self.tests: list[DeclaredTest] = []
        # A `describe` runs to its end before any of its tests begins.
        self.registered: list[tuple[Discovery, str, Term, bool]] = []

    def read(self, body: Term) -> list[DeclaredTest]:
        self.run(body)
        members = _flattened(body)
        self._declared(members)
        if self.state.checks and not self.language.typed:  # A script that asserts as it goes.
            outside = {Guard(op("outside"), "no longer runs as a test", whole_test=True)}
            checks = [replace(each, guards=each.guards | outside) for each in self.state.checks]
            calls = self.state.calls
            self.tests.append(
                DeclaredTest(self.path, "", self.scope.titles, block([body] * 2), checks, calls)
            )
        return self.tests + self._registered()

    def _registered(self) -> list[DeclaredTest]:
        tests = []
        for inner, title, function, is_suite in self.registered:
            inner.state.stubs |= self.state.stubs
            inner.scope.hooks[:0] = self.scope.hooks
            if is_suite:
                inner.scope = replace(inner.scope, titles=(*inner.scope.titles, title))
                tests += inner.read(function[1])
            else:
                tests += inner.follow(title, function)
        return tests

    def _inner(self, **changes: object) -> "Discovery":
        scope = replace(self.scope, **{"hooks": [], **changes})  # type: ignore[arg-type]
        state = self.state.fork(frozen=self.in_test or len(self.state.frames) > 1)
        inner = Discovery(self.path, self.language, self.dialect, state, scope)
        inner.modules = self.modules
        return inner

    def _declared(self, members: Sequence[Term]) -> None:
        variables = self.state.variables
        shared = [mark for each in members if each.kind == "marks" for mark in each.parts]
        if applied := variables.maps[0].get("pytestmark"):
            shared += applied.parts if applied.kind == "list" else [applied]
        if variables.get("__test__") == FALSE:
            shared.append(Term("call", "__test__ = False", [name("skip")]))
        self.scope = replace(self.scope, marks=(*self.scope.marks, *shared))
        for member in members:
            if self.scope.classes and (key := _member_name(member)) in variables:
                variables[f"self.{key}"] = variables[key]
            if member.kind == "func" and is_hook(member):
                self.scope.hooks.append(member)
        for member in members:
            # In Python the last definition of a name is the only one.
            if self.language.name == "python" and variables.get(member.text) != member:
                continue
            if member.kind == "class":
                self._class(member)
            elif member.kind == "func" and self.language.is_test(member, self.scope.classes):
                self.registered.append((self._inner(), member.text, member, False))
            elif member.kind == "call" and self.language.name == "rust" and self._in_tests():
                title = f"{dotted(member)}({member[1].code[:60] if member.parts[1:] else ''})"
                inner = self._inner(titles=(*self.scope.titles, title))
                self.registered.append((inner, "", _function([member]), False))

    def _in_tests(self) -> bool:
        return "test" in self.path or any("test" in title for title in self.scope.titles)

    def _class(self, declaration: Term) -> None:
        decorators = (*self.scope.marks, *map(self._mark, declaration[2].parts))
        inner = self._inner(classes=(*self.scope.classes, declaration), marks=decorators)
        body = block(self._inherited(declaration, depth=0))
        # Rust's `mod tests;` stands for tests in another file, which run only while it is there.
        elsewhere = self.language.name == "rust" and body == block(
            [Term("import", declaration.text)]
        )
        if not elsewhere:
            self.registered.append((inner, declaration.text, _function(body.parts), True))
        elif "test" in declaration.text:
            inner.scope = replace(inner.scope, titles=(f"mod {declaration.text}",))
            self.registered.append((inner, "", _function([]), False))

    def _inherited(self, declaration: Term, depth: int) -> list[Term]:
        bases = [self.state.variables.get(last_name(base)) for base in declaration[0].parts]
        inherited = [
            member
            for base in reversed(bases)
            if base and base.kind == "class" and base != declaration and depth < 5
            for member in self._inherited(base, depth + 1)
        ]
        own = {each.text for each in declaration[1].parts if each.kind == "func"}
        kept = [e for e in inherited if e.kind != "func" or e.text not in own or is_hook(e)]
        return list(dict.fromkeys([*kept, *declaration[1].parts]))

    def _mark(self, mark: Term) -> Term:
        """Resolve a mark's arguments, or the variable that stands for it."""
        own = self.state.variables.get(dotted(mark))
        if own and own.kind == "func" and re.search(r"\bexcept\b|[sS]kip|xfail", own.code):
            return Term("call", "", [name(f"skip_{own.text}")], mark.source)
        if mark.kind != "call":
            bound = self.state.variables.get(mark.text) if mark.kind == "name" else None
            return bound if bound and bound.kind in ("call", "attr") else mark
        if last_name(mark) == "MethodSource" and mark.parts[1:]:
            return mark.having((mark[0], self.value(call(mark[1].text))))
        callee = name(self.callee_name(mark))
        return mark.having((callee, *map(self.value, mark.parts[1:])))

    def intercept(self, call: Term) -> bool:
        if self.language.name != "javascript":
            return False
        written = self.callee_name(call)
        if _HOOK.fullmatch(written) and call[-1].kind == "func" and not self.in_test:
            self.scope.hooks.append(call[-1])
            return True
        found = _REGISTRATION.fullmatch(written)
        own = self.state.variables.get(written)
        hollow = own and own.kind == "func" and not set(own[0].parts[1:]) & set(walk(own[1]))
        if not found or len(call.parts) < 2 or hollow:
            return False
        functions = [
            self.state.variables.get(p.text, p) if p.kind == "name" else p for p in call.parts[1:]
        ]
        function = next((each for each in functions if each.kind == "func"), None)
        if function is None and call[-1].kind == "call":
            function = _function([call[-1]])
        if function is None and (self.in_test or "." in written.removesuffix(found[3])):
            return False
        modifiers = [*found[3].split("."), {"x": "skip", "f": "only"}.get(found[1], "")]
        if own and own.kind != "func":  # `const it = ready ? test : test.skip`
            modifiers += {part.text for part in walk(own)} & {"skip", "only"}
        self._register(call, modifiers, function, found[2] in ("describe", "context", "suite"))
        return True

    def _register(
        self, call: Term, modifiers: list[str], function: Term | None, is_suite: bool
    ) -> None:
        options = {k: v for p in call.parts[1:] if p.kind == "map" for k, v in keywords(p).items()}
        given = [self.value(each) for each in positional(call[0])]
        found = [Term("call", dotted(call), [name(each), *given[:1]]) for each in modifiers]
        for key, written in options.items():
            if truth(value := self.value(written)) is not False:
                modifiers.append(key)
                mark = [name(key)] if truth(value) else [name(f"{key}If"), value]
                found.append(Term("call", f"{key}: {written.code}", mark))
        if function is None:
            found.append(Term("call", "a missing body", [name("skip")]))
        function = function or _function([])
        exclusive = self.scope.exclusive or "only" in modifiers
        title = self.value(call[1]) if call[1].kind != "func" else Term("str")
        rows: Sequence[tuple[Term, list[Guard]]] = [(NOTHING, [])]
        if given and ("each" in modifiers or "for" in modifiers):
            rows = self.each_row(given[-1])
        for row, guards in rows:
            inner = self._inner(marks=(*self.scope.marks, *found), exclusive=exclusive)
            inner.state.guards += guards
            inner.state.repeats *= len(rows)
            if row != NOTHING:
                inner.state.rows.append(row)
                spread = "each" in modifiers and (row.kind == "list" or len(function[0].parts) > 1)
                inner.state.bind(function[0] if spread else [*function[0].parts, NOTHING][0], row)
            text = title.text if title.kind == "str" else call[1].code
            self.registered.append((inner, text, function, is_suite))

    def follow(self, title: str, function: Term) -> list[DeclaredTest]:
        """A test, and then its subtests."""
        state, scope = self.state, self.scope
        found = [*scope.marks, *map(self._mark, function[2].parts)]

        state.guards += [*marks.skips(found), *self._uncollected()]
        state.frames[0].depth = len(state.guards)
        self.waits_for_callback = self.language.name == "javascript" and bool(function[0].parts)
        self._stub(found)
        for entry in function[0][0].parts if self.waits_for_callback else ():
            if (
                entry.kind == "pair" and entry[1].text not in state.variables
            ):  # tap's `({ equal }) => ...`
                state.origins[entry[1].text] = "t"
                state.variables[entry[1].text] = name(entry[0].text)

        tables = marked_tables(found, listed(p for p in function[0].parts if p != name("self")))
        for hook in scope.hooks:
            self.expand(hook, call(hook.text))
        body = _expecting_failure(function, found)
        body = block([*self._fixtures(function, [target for target, _ in tables]), body])
        for target, rows in tables:
            body = Term(
                "for", "", (target, Term("resolved", "", [rows]), Term("callback", "", [body]))
            )
        self.in_test = True
        self.active.append(function)

        self.run(body)
        if not state.checks and not self.registered:  # All that it demands is that nothing throws.
            steps = [each for each in state.frames[0].steps if each.kind == "call"]
            for step in steps or [NOTHING]:
                state.demand(op("runs", step), step)
        test = DeclaredTest(
            self.path, title, scope.titles, function, state.checks, state.calls, scope.exclusive
        )
        self.scope = replace(scope, hooks=[])
        for inner, *_ in self.registered:
            inner.scope = replace(inner.scope, titles=(*scope.titles, title))
        return [test, *self._registered()]

    def value(self, term: Term) -> Term:
        return term[0] if term.kind == "resolved" else super().value(term)

    def _uncollected(self) -> Iterable[Guard]:
        reasons = list(self.language.uncollected(self.path, self.scope.classes))
        if parked := _PARKED.search(self.path):
            reasons.append(f"the file is under {quoted(parked[2])}")
        return [Guard(op(reason), f"no longer collected: {reason}", True) for reason in reasons]

    def _stub(self, found: Sequence[Term]) -> None:
        state = self.state
        state.stubs |= {title: mark for mark in found if (title := marks.stubbed_name(mark))}
        for local, module in state.origins.items():
            if mocked := state.stubs.get(f"module {module}"):
                state.stubs[local] = mocked

    def _fixtures(self, function: Term, taken: Sequence[Term], depth: int = 0) -> list[Term]:
        """Statements that give each parameter the value of the fixture of its name."""
        statements = []
        from_rows = {each for target in taken for each in (target, *target.parts)}
        for parameter in function[0].parts if depth < 4 else ():
            fixture = self.state.variables.get(parameter.text)
            if parameter in from_rows or fixture is None or fixture.kind != "func":
                continue
            for mark in (each for each in fixture[2].parts if last_name(each) == "fixture"):
                statements += self._fixtures(fixture, [*taken, parameter], depth + 1)
                if rows := keywords(mark).get("params"):
                    request = Term(
                        "map", "", [Term("pair", "", (Term("str", "param"), op("item", rows)))]
                    )
                    statements.append(Term("assign", "local", (name("request"), request)))
                made = Term(
                    "call", "", (fixture, *(p for p in fixture[0].parts if p != name("self")))
                )
                statements.append(Term("assign", "local", (parameter, made)))
                taken = [*taken, parameter]
        return statements


def is_hook(function: Term) -> bool:
    return bool(_SETUP.fullmatch(function.text)) or any(
        _SETUP_MARK.fullmatch(last_name(mark)) or "autouse" in keywords(mark)
        for mark in function[2].parts
    )


def _expecting_failure(function: Term, found: Sequence[Term]) -> Term:
    """`#[should_panic]` and `@Test(expected = ...)` say of the whole body that it raises."""
    for mark in found:
        expected = keywords(mark).get("expected") if last_name(mark) == "Test" else None
        if expected or last_name(mark) == "should_panic":
            details = (
                [expected] if expected else [each[-1] for each in mark.parts[1:] if each.parts]
            )
            action = _function([function[1]])
            return Term("call", "", (name("raises"), *details, action), mark.source)
    return function[1]


def _function(statements: Iterable[Term]) -> Term:
    return Term("func", "", (listed(()), block(statements), listed(())))


def _member_name(member: Term) -> str:
    return member[0].text if member.kind == "assign" else member.text


def _flattened(body: Term) -> list[Term]:

    if body.kind == "block":
        return [member for part in body.parts for member in _flattened(part)]
    return [body]
