"""Verifies a claimed command and exit code against the command lines that really ran.

The log has one exit code for a whole line. It speaks for a part of the line only where the
shell's rules say so: `cd x && pytest` does for `pytest`, and `pytest | tail` does not.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, pairwise
from typing import NamedTuple

from toolkit.shell.splitter import split_commands
from toolkit.subagent_reports.documents import shown

Ran = Sequence[tuple[str, int]]  # Command lines with their exit codes, oldest first.

# The log cuts a line at 2,000 characters, and may spend the last few on saying so.
KEPT_CHARACTERS = 1990

_ASSIGNMENT = re.compile(r"\w+=")
# Operators are told from quoted words that look like them by a character that no word holds.
THEN, AND, OR, PIPE, BACKGROUND = "\0;", "\0&&", "\0||", "\0|", "\0&"
OPEN, CLOSE = "\0(", "\0)"


class _Line(NamedTuple):
    text: str
    tokens: list[str]
    exit_code: int


class CommandLog:
    def __init__(self, ran: Ran) -> None:
        self._ran = ran

    @cached_property
    def _lines(self) -> list[_Line]:
        return [_Line(text, _tokens(text), exit_code) for text, exit_code in self._ran]

    def contradiction(self, command: str, exit_code: int) -> str | None:
        """Why the log does not bear the claim out, or None if it does."""
        claim = _tokens(command)
        codes = [
            line.exit_code
            for line in self._lines
            if line.text == command
            or any(_speaks_for(line, start, end) for start, end in _spans(claim, line.tokens))
        ]
        if not codes:
            return f"{shown(command)} {self._absence(command, claim)}"
        # A failure may since have been fixed, but a success must still stand.
        if exit_code == codes[-1] or (exit_code != 0 and exit_code in codes):
            return None
        return f"{shown(command)} last exited with {codes[-1]} in the log, not {exit_code}"

    def _absence(self, command: str, claim: list[str]) -> str:
        similar = [line for line in self._lines if claim and claim[0] in line.tokens]
        for line in reversed(self._lines):
            is_embedded = any(f"{start}{command}" in line.text for start in ("$(", "`", "\n"))
            if is_embedded or any(_spans(claim, line.tokens)):
                return f"has no exit code of its own in {shown(line.text)}; run it by itself"
        hint = f" (the latest like it is {shown(similar[-1].text)})" if similar else ""
        return f"is not in the mission's log; run it, or give it as it was run{hint}"


def _tokens(line: str) -> list[str]:
    """Words and operators, less what does not change which command it is."""
    if len(line) >= KEPT_CHARACTERS:
        return [line[:KEPT_CHARACTERS]]  # Its end is unknown, so it speaks only for itself.
    tokens: list[str] = []
    for command in split_commands(line):
        tokens += dropwhile(_ASSIGNMENT.match, command.words)
        tokens += (f"<{each}" for each in command.inputs)
        is_blank_line = command.separator == "\n" and not command.source and tokens[-1:] != [CLOSE]
        if command.separator and not is_blank_line:
            tokens.append(THEN if command.separator == "\n" else f"\0{command.separator}")
    return tokens[:-1] if tokens[-1:] == [THEN] else tokens


def _is_operator(token: str) -> bool:
    return token.startswith("\0")


def _spans(claim: list[str], line: list[str]) -> Iterator[tuple[int, int]]:
    """Where the claim stands in the line as whole commands."""
    for start, token in enumerate(line):
        end = start + len(claim)
        if claim and token == claim[0] and line[start:end] == claim:
            neighbours = line[max(start - 1, 0) : start] + line[end : end + 1]
            if all(map(_is_operator, neighbours)):
                yield start, end


def _speaks_for(line: _Line, start: int, end: int) -> bool:
    """Whether the line's exit code is also that of the tokens from `start` to `end`."""
    leading = _leading_operators(line.tokens[:start])
    rest = line.tokens[end:]
    after = [token for token in rest if token != CLOSE]
    if line.exit_code != 0:
        return not after
    masked = {THEN, OR, BACKGROUND} & set(after) or (CLOSE, PIPE) in pairwise(rest)
    return OR not in leading and (not after or (after[0] == AND and not masked))


def _leading_operators(before: list[str]) -> set[str]:
    """The last `;`, `&&` or `||` at each level of the groups that are still open."""
    joints = [THEN]
    for token in before:
        if token == OPEN:
            joints.append(THEN)
        elif token == CLOSE and len(joints) > 1:
            joints.pop()
        elif token in (THEN, AND, OR):
            joints[-1] = token
    return set(joints)
