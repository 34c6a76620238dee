"""Holding a claimed command and exit code against the command lines that really ran.

The log has one exit code for a whole line. It speaks for a part of the line only where the
shell's rules say so: `cd x && pytest` does for `pytest`, and `pytest | tail` does not. The guard's
parser is no help here, since it drops the operators between commands.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from toolkit.subagent_reports.documents import shown

Ran = Sequence[tuple[str, int]]  # Command lines with their exit codes, oldest first.

# The log cuts a line at 2,000 characters, and may spend the last few on saying so.
KEPT_CHARACTERS = 1990

_WORD = r"""(?:[^\s'"\\;&|()<>$]|\$(?!\()|\\.|'[^']*+'|"(?:[^"\\]|\\.)*+")++"""
_TOKEN = re.compile(
    rf"""(?P<noise> \\\n | \#[^\n]*+ | (?:\d?>[>&|]?|&>>?)[ \t]*+{_WORD} )
       | (?P<operator> && | \|\| | \|&? | \$\( | [;&()\n] )
       | {_WORD} | \S""",
    re.VERBOSE | re.DOTALL,
)
_ASSIGNMENT = re.compile(r"\w+=")
_UNQUOTE = str.maketrans("", "", "'\"")
# Operators are told from quoted words that look like them by a character that no word holds.
THEN, AND, OR, PIPE, BACKGROUND = "\0;", "\0&&", "\0||", "\0|", "\0&"
OPEN, SUBSTITUTION, CLOSE = "\0(", "\0$(", "\0)"
_SYNONYMS = {"\0\n": THEN, "\0|&": PIPE}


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
            return f"{shown(command)} {self._absence(claim)}"
        # A failure may since have been fixed, but a success must still stand.
        if exit_code == codes[-1] or (exit_code != 0 and exit_code in codes):
            return None
        return f"{shown(command)} last exited with {codes[-1]} in the log, not {exit_code}"

    def _absence(self, claim: list[str]) -> str:
        similar = [line for line in self._lines if claim and claim[0] in line.tokens]
        for line in reversed(similar):
            if any(_spans(claim, line.tokens)):
                return f"has no exit code of its own in {shown(line.text)}; run it by itself"
        hint = f" (the latest like it is {shown(similar[-1].text)})" if similar else ""
        return f"is not in the mission's log; run it, or give it as it was run{hint}"


def _tokens(line: str) -> list[str]:
    """Words and operators, less what does not change which command it is."""
    if len(line) >= KEPT_CHARACTERS:
        return [line[:KEPT_CHARACTERS]]  # Its end is unknown, so it speaks only for itself.
    tokens: list[str] = []
    for match in _TOKEN.finditer(line):
        at_start = not tokens or (_is_operator(tokens[-1]) and tokens[-1] != CLOSE)
        if match["noise"] or (at_start and (match[0] == "\n" or _ASSIGNMENT.match(match[0]))):
            continue
        if match["operator"]:
            tokens.append(_SYNONYMS.get(f"\0{match[0]}", f"\0{match[0]}"))
        else:
            tokens.append(match[0].translate(_UNQUOTE))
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
    if SUBSTITUTION in leading:
        return False
    if line.exit_code != 0:
        return not after
    masked = {THEN, OR, BACKGROUND} & set(after) or (CLOSE, PIPE) in pairwise(rest)
    return OR not in leading and (not after or (after[0] == AND and not masked))


def _leading_operators(before: list[str]) -> set[str]:
    """What opened each group that is still open, and the last `;`, `&&` or `||` at each level."""
    openers, joints = [], [THEN]
    for token in before:
        if token in (OPEN, SUBSTITUTION):
            openers.append(token)
            joints.append(THEN)
        elif token == CLOSE and openers:
            openers.pop()
            joints.pop()
        elif token in (THEN, AND, OR):
            joints[-1] = token
    return {*openers, *joints}
