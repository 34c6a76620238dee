"""What names come to stand for, by imports, exports and assignments."""

import re
from collections.abc import Mapping

from toolkit.integrity.interpreter.state import FlowState
from toolkit.integrity.terms import (
    FALSE,
    NOTHING,
    Term,
    block,
    declaration,
    dotted,
    keywords,
    last_name,
    name,
    walk,
)

# What a file's imports stand for: the keys are "helpers NAME" and "product NAME".
Modules = Mapping[str, bool]


def bind_import(state: FlowState, modules: Modules, statement: Term) -> None:
    if not statement.parts:
        return
    module, local = statement.text, statement[0].text
    variables, language = state.variables, state.language
    state.origins[local] = module
    of_helpers = f"helpers {module}" in modules
    if len(statement.parts) == 1:
        title = module if language.modules_are_paths else local
        if not (of_helpers and local in variables):
            variables[local] = Term("module", title, [NOTHING] if of_helpers else ())
        return
    member = statement[1]
    whole = f"{module}.{member.text}"
    if of_helpers and member.text in variables:
        variables[local] = variables[member.text]
    elif f"product {whole}" in modules:
        variables[local] = Term("module", whole)
    else:
        variables[local] = name(whole) if language.is_standard(module) else member


def exported(target: Term, value: Term) -> list[Term] | None:
    """What a CommonJS helper exports, as declarations. None for any other assignment."""
    place = dotted(target).removeprefix("module.")
    if place == "exports" and value.kind == "map":
        entries = keywords(value)
    elif place.startswith("exports."):
        entries = {target.text: value}
    else:
        return None
    return [declaration(name(key), each) for key, each in entries.items() if each != name(key)]


def with_captured(inner: Term, state: FlowState) -> Term:
    """A function that leaves the one around it, and takes along the variables that it uses."""
    used = set(walk(inner.body)) - set(inner.parameters)
    captured = [
        declaration(name(key), Term("resolved", "", [state.variables[key]]))
        for key in state.function.shadowed
        if name(key) in used and state.variables[key].kind != "func"
    ]
    return inner.having((inner[0], block([*captured, inner.body]), inner[2]))


def note_store(state: FlowState, target: Term, value: Term, statement: Term) -> None:
    """An assignment to a field or an item, which may replace a function or retire a test."""
    if target.text == "__test__" and value == FALSE:
        state.bind(target[0], NOTHING)
    is_double = re.search(r"Mock$|^fn$|^mock|^stub$", last_name(value))
    if is_double or value.kind in ("func", "closure"):
        state.stubs[target.text] = statement
    state.lend(target[0])
