"""One spelling for what Python's libraries have several for."""

from collections.abc import Sequence
from functools import reduce

from toolkit.integrity.languages.idioms import duration, http_status
from toolkit.integrity.terms import (
    Term,
    Volatile,
    attribute,
    call,
    dotted,
    keywords,
    last_name,
    listed,
    method_call,
    name,
    number,
    op,
    pair,
    positional,
)

_TEMPORARY = name("tmp_path")
_SYNONYMS = {
    "datetime.UTC": attribute(name("datetime.timezone"), "utc"),
    "tmpdir": _TEMPORARY,
    "mocker": name("unittest.mock"),
}
_STREAMS = ("out", "err")
_JOINING = {"join", "joinpath"}
_CONVERTING = {"str", "Path", "fspath"}
_OF_FILES = {*_JOINING, *_CONVERTING, "dump", "write"}


def idiom(term: Term) -> Term:
    if term.kind == "name":
        return _SYNONYMS.get(term.text, term)
    if term.kind == "attr" and last_name(term[0]) == "HTTPStatus":
        return http_status(term.text, term.source) or term
    if term.kind == "attr" and term.text in ("exception", "value") and term[0].is_op("caught"):
        return term[0]
    if term.kind == "attr" and term.text in _STREAMS and last_name(term[0]) == "readouterr":
        return Term("index", "", (term[0], number(_STREAMS.index(term.text))), term.source)
    return _of_call(term) if term.kind == "call" else term


def _of_call(term: Term) -> Term:
    if dotted(term) == "asyncio.run" and len(term.arguments) == 1:
        return term.arguments[0]
    if term.callee.kind == "name" and (plain := _of_builtins(term.callee.text, term.arguments)):
        return Term(plain.kind, plain.text, plain.parts, term.source)
    method = last_name(term)
    if method in ("Mock", "MagicMock"):  # A `spec` changes nothing that the product may do.
        kept = [pair(*each) for each in keywords(term).items() if not each[0].startswith("spec")]
        return term.having([name("Mock"), *kept])
    if method == "timedelta" and len(options := keywords(term)) == len(term.arguments) == 1:
        [(unit, amount)] = options.items()
        return duration(unit, amount, term.source) or term
    return _of_files(term, method) if method in _OF_FILES else term


def _of_builtins(function: str, given: Sequence[Term]) -> Term | None:
    if function in ("list", "tuple") and not given:
        return listed(())
    if function == "re.search" and len(given) == 2:
        return op("matches", given[1], given[0])
    if len(given) != 1 or isinstance(given[0], Volatile):
        return None
    [items] = given
    if function == "list" and items.kind == "comprehension":
        return items if items.text == "list_comprehension" else None
    if function == "set" and items.kind == "list":
        return op("set", *sorted(items.parts, key=repr))
    if function in ("set", "sorted") and items.kind == "call" and items.callee == name("list"):
        return call(function, *items.arguments)
    return None


def _of_files(term: Term, method: str) -> Term:
    given = positional(term)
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
