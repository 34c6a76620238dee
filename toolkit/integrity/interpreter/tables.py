"""The rows that a loop or a decorator repeats a test for."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from toolkit.integrity.claims.expectations import Bypass
from toolkit.integrity.interpreter.marks import skips
from toolkit.integrity.interpreter.state import FlowState
from toolkit.integrity.terms import (
    Term,
    Volatile,
    call,
    keywords,
    last_name,
    listed,
    magnitude,
    name,
    number,
    op,
    positional,
    quoted,
    walk,
)
from toolkit.integrity.word_tables import word_set

COUNTS_UNROLLED = 20
# Past this many rows, those of nested tables multiplied, a table is compared whole.
ROWS_UNROLLED = 5_000
_CSV_LINE_CHARACTERS = 100_000  # The csv module refuses longer fields.
_ITERATING = word_set("range indexed list tuple sorted reversed items entries enumerate zip")


class Row(NamedTuple):
    value: Term
    bypasses: list[Bypass]  # Whatever may keep it from running.


class Table(NamedTuple):
    variables: Term
    rows: Term


def each_row(table: Term, state: FlowState) -> list[Row]:
    """One row stands for all those of a table that is not written out."""
    grown = isinstance(table, Volatile) and (not table.parts or table in state.history)
    written = None if grown else rows_of(table)
    if written and len(written) * state.repeats > ROWS_UNROLLED:
        written, table = None, Term("large", "", [table], table.source)
    if written is None:
        return [_any_row(table)]
    return [_row(each) for each in written]


def _any_row(table: Term) -> Row:
    if last_name(table) == "indexed" and table[-1].kind == "num":
        count, bypasses = _any_row(table.having(call("range", number(0), table[-1]).parts))
        return Row(listed([count]), bypasses)
    bypass = Bypass(op("any", table), f"runs only for {quoted(table.code)}")
    return Row(op("item", table), [bypass])


def _row(row: Term) -> Row:
    if row.kind != "call" or last_name(row) != "param":
        return Row(row, [])
    values, marked = positional(row), keywords(row).get("marks", listed(()))
    bypasses = list(skips(marked.parts if marked.kind == "list" else [marked]))
    return Row(values[0] if len(values) == 1 else Term("list", "", values, row.source), bypasses)


def rows_of(term: Term) -> list[Term] | None:
    """What a loop over `term` goes through, when that is written out.

    `indexed(x)` gives each index or key with its value, or for a number each count up to it.
    """
    if term.kind == "list":
        return None if any(part.kind == "spread" for part in term.parts) else list(term.parts)
    if term.kind != "call" or (method := last_name(term)) not in _ITERATING:
        return None
    numbers = [each.text for each in term.parts[1:] if each.kind == "num" and type(each) is Term]
    bounds = [int(each) for each in numbers if re.fullmatch(r"\d{1,9}", each)]
    if method == "range" and len(bounds) == len(term.parts) - 1 and len(bounds) in (1, 2):
        return [*map(number, range(*bounds))] if len(range(*bounds)) <= COUNTS_UNROLLED else None
    if method == "indexed" and bounds and (counts := rows_of(call("range", term[1]))):
        return [listed([each]) for each in counts]
    if method in ("list", "tuple", "sorted", "reversed") and len(term.parts) == 2:
        return rows_of(term[1])
    tables = positional(term) or list(term[0].parts)
    if not tables or any(table.kind not in ("list", "map") for table in tables):
        return None
    table = tables[0]
    if method in ("items", "entries", "enumerate", "indexed"):
        return [
            Term("list", "", row.parts if row.kind == "pair" else (number(at), row), row.source)
            for at, row in enumerate(table.parts)
        ]
    if method == "zip":
        return [listed(row) for row in zip(*(each.parts for each in tables), strict=False)]
    return None


def marked_tables(marks: Iterable[Term], parameters: Term) -> list[Table]:
    """The tables that a test's marks repeat it for."""
    found: list[Table] = []
    rows: list[Term] = []
    for mark in marks:
        title, given = last_name(mark), [*positional(mark), *keywords(mark).values()]
        if title == "parametrize" and len(given) > 1:
            names = [each.text for each in given[0].parts] or given[0].text.split(",")
            variables = [name(each.strip()) for each in names if each.strip()]
            target = variables[0] if len(variables) == 1 else listed(variables)
            found.append(Table(target, given[1]))
        elif title in ("case", "test_case"):
            rows.append(Term("list", "", given, mark.source))
        elif title in ("ValueSource", "MethodSource", "expand", "data") and given:
            if given[0].kind == "list":
                rows += given[0].parts
            else:
                found.append(Table(parameters, given[0]))
        elif title == "CsvSource" and given:
            rows += _csv_rows(given[0])
        elif title in ("given", "EnumSource", "CsvFileSource"):
            found.append(Table(parameters, mark))
    if rows:
        wrapped = [
            row if row.kind == "list" else Term("list", "", [row], row.source) for row in rows
        ]
        found.append(Table(parameters, listed(wrapped)))
    return found


def _csv_rows(source: Term) -> Iterator[Term]:
    for text in (each for each in walk(source) if each.kind == "str"):
        for line in text.text.splitlines():
            cells = next(
                csv.reader([line[:_CSV_LINE_CHARACTERS]], quotechar="'", skipinitialspace=True), []
            )
            if cells and not line.lstrip().startswith("#"):
                yield Term("list", line.strip(), map(_cell, cells))


def _cell(text: str) -> Term:
    text = text.strip()
    if re.fullmatch(r"-?\d{1,99}(\.\d+)?", text):
        return number(magnitude(Term("num", text)))
    return Term("const" if text in ("true", "false") else "str", text)
