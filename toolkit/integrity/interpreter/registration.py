"""Reads calls that register tests, in the manner of `describe(...)` and `it.skip(...)`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from toolkit.integrity.claims.logic import truth
from toolkit.integrity.interpreter.calls import callee_name
from toolkit.integrity.interpreter.state import FlowState
from toolkit.integrity.terms import (
    NOTHING,
    Term,
    dotted,
    keywords,
    listed,
    name,
    positional,
    subterms,
    thunk,
)

_SUITES = ("describe", "context", "suite")
_VERBS = ("it", "test", "specify", *_SUITES)
_REGISTRATION = re.compile(
    rf"(?P<owner>(tap|s*\d?tt?\d?|Deno)\.)?(?P<prefix>[xf]?)(?P<verb>{'|'.join(_VERBS)})"
    r"(?P<modifiers>"
    r"(\.(only|skip|todo|each|for|concurrent|serial|sequential|failing|fails|skipIf|runIf))*)"
)
_PREFIXES = {"x": "skip", "f": "only"}
_HOOK = re.compile(r"(test\.|t\.)?before(Each|All)?")


@dataclass
class TestRegistration:
    title: str
    function: Term
    is_suite: bool
    modifiers: list[str]
    marks: list[Term]
    table: Term | None  # It is registered once for each row.

    def row_target(self, row: Term) -> Term:
        """The parameters that a row of the table is bound to."""
        parameters = self.function.parameters
        if "each" in self.modifiers and (row.kind == "list" or len(parameters) > 1):
            return listed(parameters)
        return parameters[0] if parameters else NOTHING


def registers_hook(call: Term, state: FlowState) -> bool:
    return bool(_HOOK.fullmatch(callee_name(call, state))) and call[-1].kind == "func"


def registration(
    call: Term, state: FlowState, value: Callable[[Term], Term], *, in_test: bool
) -> TestRegistration | None:
    """What the call registers, if anything. `value` resolves its arguments."""
    callee = callee_name(call, state)
    found, own = _REGISTRATION.fullmatch(callee), state.variables.get(callee)
    if not found or not call.arguments or _drops_its_callback(own):
        return None
    function = _callback(call, state)
    if function is None and (in_test or found["owner"]):
        return None
    modifiers = [*found["modifiers"].split("."), _PREFIXES.get(found["prefix"], "")]
    if own and own.kind != "func":  # `const it = ready ? test : test.skip`
        modifiers += {part.text for part in subterms(own)} & {"skip", "only"}
    given = [value(each) for each in positional(call.callee)]  # As in `it.each(rows)(...)`.
    marks = [Term("call", dotted(call), [name(each), *given[:1]]) for each in modifiers if each]
    for key, mark in _options(call, value):
        modifiers.append(key)
        marks.append(mark)
    if function is None:
        marks.append(Term("call", "a missing body", [name("skip")]))
    title, is_suite = _title(call.arguments[0], value), found["verb"] in _SUITES
    table = given[-1] if given and {"each", "for"} & {*modifiers} else None
    return TestRegistration(title, function or thunk(), is_suite, modifiers, marks, table)


def may_register(words: set[str], state: FlowState) -> bool:
    """Whether code with these words may register a test."""
    verbs = words.intersection(prefix + verb for prefix in ("", "x", "f") for verb in _VERBS)
    return any(not _drops_its_callback(state.variables.get(each)) for each in verbs)


def _drops_its_callback(own: Term | None) -> bool:
    """The file's own `it` that never uses the test which it is given."""
    return bool(own and own.kind == "func" and subterms(own.body).isdisjoint(own.parameters[1:]))


def _callback(call: Term, state: FlowState) -> Term | None:
    for argument in call.arguments:
        found = state.variables.get(argument.text) if argument.kind == "name" else argument
        if found and found.kind == "func":
            return found
    return thunk(call[-1]) if call[-1].kind == "call" else None


def _options(call: Term, value: Callable[[Term], Term]) -> Iterator[tuple[str, Term]]:
    """Each entry of `{ skip: true }` that may be on, with its mark."""
    for options in (each for each in call.arguments if each.kind == "map"):
        for key, written in keywords(options).items():
            setting = value(written)
            if truth(setting) is not False:
                mark = [name(key)] if truth(setting) else [name(f"{key}If"), setting]
                yield key, Term("call", f"{key}: {written.code}", mark)


def _title(written: Term, value: Callable[[Term], Term]) -> str:
    title = Term("str") if written.kind == "func" else value(written)
    return title.text if title.kind == "str" else written.code
