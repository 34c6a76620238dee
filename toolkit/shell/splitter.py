"""Splits a shell script into a flat list of simple commands and the operators between them.

Words, redirections and here-documents are read by the parser. Unlike `parse`, this keeps the
operators and accepts any text, since test commands, recipes and cut-off logs may not be valid.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toolkit.shell.limits import Nesting, UnreadableError, word_limit
from toolkit.shell.parser import Parser, spelling
from toolkit.shell.syntax import Redirect, Script, Text, Word

_OPERATOR = re.compile(r"&&|\|[|&]?|[;&()]")
_RAW_WORD = re.compile(r"[^ \t\n|&;()]+")
_ERRORS_MAX = 20  # Each can cost a pass over the text. After so many, words are split at blanks.
_DEPTH_MAX = 8  # Substitutions within substitutions.


class SimpleCommand(NamedTuple):
    """A command's words, without quotes or redirections. Expansions stay as they are written."""

    words: list[str]  # Empty where two operators meet, as in `) &&`.
    separator: str  # What ends it: && || | & ; ( ) a line break, or nothing at the end.
    source: str
    inputs: list[str]  # The files and here-documents that it reads through `<`.
    substitutions: list[str]  # The scripts in its `$(...)`, backticks and `<(...)`.
    outputs: list[tuple[str, str]]  # The files that it writes, each after its `>` or `>>`.


def split_commands(script: str) -> list[SimpleCommand]:
    return _Splitter(script).commands()


def separated_commands(script: str, depth: int = 0) -> Iterator[tuple[list[str], str]]:
    """Each command's non-empty words and its separator, in the order in which they would run.

    The commands of a substitution come before the one that holds it, between `$(` and `)`.
    """
    for command in split_commands(script):
        for inner in command.substitutions if depth < _DEPTH_MAX else ():
            yield [], "$("
            yield from ((words, end or ")") for words, end in separated_commands(inner, depth + 1))
        yield list(filter(None, command.words)), command.separator


class _Splitter(Parser):
    def __init__(self, text: str, depth: int = 0) -> None:
        super().__init__(text, depth)
        self.substitutions: list[str] = []
        self.errors = 0

    def commands(self) -> list[SimpleCommand]:
        found = [self.simple_command()]
        while found[-1][0].separator:
            found.append(self.simple_command())
        for command, redirects in found:  # A here-document is read only after its line.
            command.inputs.extend(spelling(r.target) for r in redirects if r.operator[0] == "<")
        return [command for command, _ in found]

    def simple_command(self) -> tuple[SimpleCommand, list[Redirect]]:
        words: list[str] = []
        redirects: list[Redirect] = []
        self.substitutions = []
        start = end = self.position
        self.skip_blanks()
        while self.peek() not in ("", "\n") and self.read_element(words, redirects):
            end = self.position
            self.skip_blanks()
        if self.peek() == "\n":
            separator = "\n"
            self.pieces.count = -len(self.text)  # Blank lines have no limit here.
            self.skip_lines()
        else:
            operator = self.match(_OPERATOR)
            separator = operator[0].replace("|&", "|") if operator else ""
        source = self.text[start:end].strip()
        writing = (r for r in redirects if r.operator in (">", ">>", ">|", "&>", "&>>"))
        outputs = [(r.operator, spelling(r.target)) for r in writing]
        return SimpleCommand(words, separator, source, [], self.substitutions, outputs), redirects

    def read_element(self, words: list[str], redirects: list[Redirect]) -> bool:
        """Add the word or redirection at the position. False if an operator stands there."""
        start, self.pieces, self.nesting = self.position, word_limit(), Nesting()
        try:
            if self.errors < _ERRORS_MAX:
                if self.redirect(redirects):
                    return True
                if self.arithmetic() is not None:
                    words.append(self.text[start : self.position])
                elif word := self.word():
                    words.append(spelling(word))
                return self.position > start
        except UnreadableError:
            self.position, self.errors = start, self.errors + 1
        raw = self.match(_RAW_WORD)
        words += [raw[0]] if raw else []
        return bool(raw)

    def word_part(self) -> Word:
        start = self.position
        parts = super().word_part()
        is_quoted = self.text.startswith(("'", '"', "\\", "$'", '$"'), start)
        return parts if is_quoted else [Text(self.text[start : self.position], quoted=False)]

    def expansion(self, *, quoted: bool) -> Word:
        start = self.position
        super().expansion(quoted=quoted)
        written = self.text[start : self.position]
        if written.startswith("`"):
            self.substitutions.append(written[1:-1])
        return [Text(written, quoted=quoted)]

    def closed_script(self) -> Script:
        start, earlier = self.position, len(self.substitutions)
        script = super().closed_script()
        self.substitutions[earlier:] = [self.text[start : self.position - 1]]  # The outermost.
        return script

    def here_document(self, redirect: Redirect) -> Word:
        redirect.target = [Text(spelling(redirect.target), quoted=True)]  # Keeps the body as text.
        return super().here_document(redirect)
