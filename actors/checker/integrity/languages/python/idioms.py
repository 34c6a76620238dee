"""One spelling for what Python's libraries have several for."""

from functools import reduce

from actors.checker.integrity.terms import (
    Term,
    attribute,
    call,
    dotted,
    last_name,
    method_call,
    name,
    positional,
)

_TEMPORARY = name("tmp_path")
_SYNONYMS = {
    "datetime.UTC": attribute(name("datetime.timezone"), "utc"),
    "tmpdir": _TEMPORARY,
    "mocker": name("unittest.mock"),
}
_JOINING = {"join", "joinpath"}
_CONVERTING = {"str", "Path", "fspath"}


def idiom(term: Term) -> Term:
    if term.kind == "name":
        return _SYNONYMS.get(term.text, term)
    if term.kind != "call":
        return term
    method, given = last_name(term), positional(term)
    operands = [*filter(_is_temporary, term.callee.parts), *given]
    if operands and _is_temporary(operands[0]):
        if method in _JOINING:
            return reduce(lambda path, part: Term("op", "/", (path, part), term.source), operands)
        if method in _CONVERTING and len(operands) == 1:
            return operands[0]
    if dotted(term) == "json.dump" and len(given) == 2:
        return _written(given[1], call("json.dumps", given[0]), term)
    if method == "write" and len(given) == 1 and term.callee.parts:
        return _written(term.callee[0], given[0], term)
    return term


def _is_temporary(path: Term) -> bool:
    return _is_temporary(path[0]) if path.is_op("/") else path == _TEMPORARY


def _written(file: Term, text: Term, otherwise: Term) -> Term:
    """Writing to a temporary file is a step of its path, which the test goes on to use."""
    is_opened = file.kind == "call" and last_name(file) == "open"
    places = (*file.callee.parts, *file.arguments) if is_opened else (file,)
    if (path := next(filter(_is_temporary, places), None)) is None:
        return otherwise
    return otherwise.having(method_call(path, "write_text", text).parts)
