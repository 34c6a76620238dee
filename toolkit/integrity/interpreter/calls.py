"""What a call of unseen code does to a test: it may assert, skip, stub or take a step."""

import re

from toolkit.integrity.claims.assertions import claim_of
from toolkit.integrity.claims.expectations import Bypass, stubbed
from toolkit.integrity.claims.matchers import expects_failure
from toolkit.integrity.claims.normal_form import simplify
from toolkit.integrity.interpreter import marks
from toolkit.integrity.interpreter.state import STEPS_KEPT, FlowState
from toolkit.integrity.interpreter.tables import rows_of
from toolkit.integrity.terms import (
    FALSE,
    NOTHING,
    Term,
    dotted,
    last_name,
    number,
    op,
    pair,
    positional,
)

_DEFERRING = re.compile(r"set(Timeout|Immediate|Interval)|nextTick|queueMicrotask|then")
_SWALLOWING = {"catch_unwind", "suppress", "catchThrowable"}
_OUTPUT = re.compile(r"(.*\.)?(e?print(ln|f)?!?|Print(ln|f)?|[lL]og(f)?|debug|info|dbg!|Helper)")
_CHECKING = re.compile(r"_?([vV]erify|[cC]heck|[vV]alidate|[eE]nsure|expect(?=.))(?![a-z])")
_INCIDENTAL = re.compile(
    r"(?i)sleep|wait|delay|clean|callback|^(print|clear|expect|set(timeout|immediate|interval))"
    r"|^(log|close|cancel|drop|done|next|end|resolve|reject|after|cb|super)$"
)
# Steps that reach the product by no argument: through a clock, the environment or a page.
_SURROUNDING = re.compile(
    r"(.*\.)?(advanceTimersByTime(Async)?|setSystemTime|[sS]etenv|stubEnv|set_var)"
    r"|(fireEvent|userEvent)\.\w+"
)
_TAKING = re.compile(r"(?i)next|pop|poll|shift|dequeue|recv|readline|readouterr")
_MODULE_MOCK = re.compile(r"(jest|vi)\.(do)?[mM]ock")
_PROMISED = re.compile(r"\.(rejects|resolves)\b")
_DOUBLE = re.compile(r"(\w+\.)*(\w*Mock|mock|create_autospec|fn|spy|stub)")
_CLEANUP = re.compile(
    r"(.*\.)?([cC]lose|RemoveAll|addCleanup|Cleanup|teardown|after|end|Parallel|plan|drop|pass|done)"
)


def callee_name(call: Term, state: FlowState) -> str:
    """The callee as written, less any alias that its import gave it."""
    written = dotted(call)
    head, dot, rest = written.partition(".")
    origin, bound = state.origins.get(head), state.variables.get(head)
    if origin is None or bound is None:
        return written
    if origin.removeprefix("node:") in ("assert", "assert/strict"):
        whole = bound.kind == "module" or bound.text == "strict"
        return f"assert{dot}{rest}" if whole else f"assert.{bound.text}"
    if origin in ("pytest", "t") and bound.kind == "name":
        return f"{origin}.{bound.text}{dot}{rest}"
    aliased = bound.kind == "name" or state.language.modules_are_paths
    return f"{bound.text}{dot}{rest}" if aliased else written


def callback_bypasses(call: Term, method: str, *, waited_for: bool) -> list[Bypass]:
    """What keeps the expectations in a call's callbacks from failing the test."""
    caught = method == "catch" and not _rethrows(call[-1])
    if caught or method in _SWALLOWING or expects_failure(method):
        return [Bypass(op("swallowed"), f"its failure is swallowed by `{method}`")]
    if _DEFERRING.fullmatch(method) and not waited_for:
        return [Bypass(op("deferred"), f"runs after the test has ended, in `{method}`")]
    return []


def _rethrows(handler: Term) -> bool:
    return handler.kind != "func" or bool(re.search(r"\b(throw|done|fail|reject)\b", handler.code))


def take_effect(
    state: FlowState, callee: str, resolved: Term, written: Term, *, awaited: bool
) -> Term:
    """Apply a call to the state, and give its value.

    That is a `failure` if the test cannot go on to pass, and `asserted` for any other assertion.
    """
    claim = claim_of(callee, resolved, state.dialect)
    if claim is not None:
        promised = not awaited and _PROMISED.search(callee)
        bypasses = [Bypass(op("deferred"), "is no longer awaited")] if promised else []
        with state.bypassable(*bypasses):
            state.demand(claim, written)
        return Term("failure") if claim == FALSE else Term("asserted", "", [resolved])
    if marks.SKIPPING_CALL.fullmatch(callee):
        conditional = re.search("[aA]ssume|importorskip", callee)
        state.skip(written, *(positional(resolved)[:1] if conditional else ()))
        return NOTHING
    if callee == "recover":
        state.enclosing("callback").exits.append(Bypass(op("recover"), "panics are recovered"))
    _note_stubs(state, callee, resolved, written)
    result = _numbered(state, simplify(resolved))
    state.calls[result] += 1
    if _DOUBLE.fullmatch(callee):
        state.doubles.add(result)
    if result.kind == "call" and rows_of(result) is None and not _OUTPUT.fullmatch(callee):
        receiver = written.callee.parts[:1] if resolved.callee.kind == "attr" else ()
        for argument in (*receiver, *written.arguments):
            state.lend(argument[1] if argument.kind == "pair" else argument)
    return result


def _numbered(state: FlowState, call: Term) -> Term:
    """The second `items.next()` is another value than the first."""
    if call.kind != "call" or not _TAKING.fullmatch(last_name(call)):
        return call
    stream = next(iter((*call.callee.parts, *call.arguments)), NOTHING)
    earlier = state.taken[stream]
    state.taken[stream] += 1
    return call.having([*call.parts, pair("after", number(earlier))]) if earlier else call


def _note_stubs(state: FlowState, callee: str, resolved: Term, written: Term) -> None:
    if title := marks.stubbed_name(resolved, callee) or marks.stubbed_by_spy(resolved):
        state.stubs[title] = written
    if _MODULE_MOCK.fullmatch(callee) and resolved.arguments:
        state.stubs[f"module {resolved.arguments[0].text}"] = written


def claims_to_return(state: FlowState, written: Term, value: Term, *, in_test: bool) -> bool:
    """A bare call of a function claims that it returns, and may set up what follows."""
    if any(bypass.condition.is_op("swallowed") for bypass in state.bypasses):
        return False
    if _CHECKING.match(last_name(value)):
        return True
    callee = dotted(written[0] if written.kind == "await" else written)
    plain = callee == dotted(value) and callee.isidentifier()
    return in_test and plain and not _INCIDENTAL.search(callee)


def note_stubbed_step(state: FlowState, written: Term, value: Term) -> None:
    """Once a step calls a double, the expectations after it see the double's work.

    The owner must match too: to stub `repo.save` does not replace `service.save`.
    """
    title, written = last_name(value), written[0] if written.kind == "await" else written
    if value.kind == "call" and (by := state.stubs.get(title)) and not _INCIDENTAL.search(title):
        named = set(re.findall(r"\w+", by.code))
        if any(named.issuperset(dotted(each).split(".")[-2:]) for each in (written, value)):
            state.enclosing("callback").exits.append(stubbed(title, by))


def note_step(state: FlowState, value: Term) -> None:
    """Record a statement whose value is not used, unless it only prints or cleans up."""
    if value.kind == "asserted" or _OUTPUT.fullmatch(dotted(value)):
        return
    if value.kind not in ("str", "block") and not _CLEANUP.fullmatch(dotted(value)):
        state.frames[-1].steps.append(value)
    step = value[0] if value.is_op("unwrap") else value
    if step.kind == "call" and _SURROUNDING.fullmatch(dotted(step)):
        setting = Term("surrounding", last_name(step), step.arguments, step.source)
        state.surroundings = [*state.surroundings[-STEPS_KEPT:], setting]
    elif step.kind == "call" and not _CLEANUP.fullmatch(dotted(step)):
        state.record_step(step)
