"""Loads `rules.txt` and `names.txt`, and matches a command line against a rule's pattern."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from functools import cache


@cache
def _sections(file_name: str) -> dict[str, str]:
    """Each name in a `[header]`, with the text below it, which is parsed only when needed."""
    path = posixpath.join(posixpath.dirname(__file__), file_name)
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        sections = [section.partition("]") for section in file.read().split("\n[")[1:]]
    bodies: dict[str, str] = {}
    for header, _, body in sections:
        for name in header.split():
            bodies[name] = f"{bodies.get(name, '')}\n{body}"
    return bodies


def _lines(body: str) -> list[str]:
    """A section's lines.

    Without comments or indentation. A list goes on after each comma, also on the next line.
    """
    lines = (" ".join(line.partition("#")[0].split()) for line in body.splitlines())
    return "\n".join(filter(None, lines)).replace(",\n", ",").replace(", ", ",").splitlines()


@cache
def names(kind: str) -> tuple[str, ...]:
    return tuple(" ".join(_lines(_sections("names.txt")[kind])).split())


class Globs:
    """Names with `*` in them, matched without the cost of compiling regular expressions."""

    def __init__(self, globs: Sequence[str]) -> None:
        self.exact = frozenset(globs)
        self.starred = [glob.split("*") for glob in globs if "*" in glob]

    def __contains__(self, text: str) -> bool:
        if text in self.exact:
            return True
        for pieces in self.starred:  # The cheap test comes first, as this runs for every path.
            if text.startswith(pieces[0]) and text.endswith(pieces[-1]) and _fits(text, pieces):
                return True
        return False


def _fits(text: str, pieces: list[str]) -> bool:
    """Whether the middle pieces stand in order between the first and the last."""
    first, *middle, last = pieces
    position = len(first)
    for piece in middle:
        found = text.find(piece, position)
        if found < 0:
            return False
        position = found + len(piece)
    return position <= len(text) - len(last)


@cache
def _globs(kind: str) -> Globs:
    return Globs(names(kind))


def listed(kind: str, name: str) -> bool:
    """Whether the list `[kind]` in `names.txt` matches the name."""
    return name in _globs(kind)


class ProgramRule:
    """One line of `rules.txt`; that file explains the patterns."""

    def __init__(self, line: str) -> None:
        self.effect, *self.terms = line.split()
        self.words = [Globs(term.split(",")) for term in self.terms if term[0] not in "-!"]
        self.required = [term.split(",") for term in self.terms if term[0] == "-"]
        self.excluded = [term[1:].split(",") for term in self.terms if term[0] == "!"]

    def end_of_match(self, operands: Sequence[str], doubtful: set[int]) -> int | None:
        """How many operands the pattern's words use up, if they match.

        A doubtful operand follows an option, so it may be that option's value and can be skipped.
        """
        starts = {0}
        for word in self.words:
            if "..." in word.exact:
                starts = set(range(min(starts), len(operands) + 1))
                continue
            reachable = set(starts)
            for index in sorted(doubtful):
                if index in reachable:
                    reachable.add(index + 1)
            starts = {at + 1 for at in reachable if at < len(operands) and operands[at] in word}
            if not starts:
                return None
        return min(starts)


class Program:
    """All that `rules.txt` says of one program."""

    def __init__(self, body: str) -> None:
        rules = [ProgramRule(line) for line in _lines(body)]
        self.rules = [rule for rule in rules if rule.effect not in ("values", "switches")]
        self.valued_options, self.switches = (
            frozenset(term for rule in rules if rule.effect == effect for term in rule.terms)
            for effect in ("values", "switches")
        )


def programs() -> list[str]:
    return list(_sections("rules.txt"))


def program(name: str) -> Program:
    return _program(_sections("rules.txt").get(name, ""))


@cache
def _program(body: str) -> Program:
    return Program(body)
