"""Reads the words of a shell script: quotes, escapes, variables and substitutions."""

from __future__ import annotations

import re

from toolkit.shell.limits import Nesting, UnreadableError, word_limit
from toolkit.shell.syntax import Script, Substitution, Text, Variable, Word

NUMBER = "#"  # Any number reads as `$#` does: the rules do not care which it is.
WORD_ENDS = " \t\n|&;()<>"
_BARE = re.compile(r"""[^ \t\n|&;()<>'"\\$`]+""")
# These patterns are compiled on first use, since most commands need none of them.
_IN_BRACKETS = r"""[^"'\\$`}()]+"""
_PLAIN_UP_TO = {'"': r'[^"\\$`]+', "": r"[^\\$`]+"}
_NAME = r"[A-Za-z_]\w*|[0-9@*#?$!-]"
_BRACED = r"([#!]?)(\w+|[@*#?$!-]|)(?:\[[^\]$`]*\])?(:?[-=+?]|##?|%%?|)"
_NAME_AFTER_PREFIX = {"#": NUMBER, "!": ""}  # `${#name}` is a length, and `${!name}` anything.
_ESCAPES = {"n": "\n", "t": "\t"}


class Lexer:
    """A position in a text. A word can hold a whole script, which the parser's subclass reads."""

    def __init__(self, text: str, depth: int = 0) -> None:
        self.text, self.position = text, 0
        self.nesting, self.pieces = Nesting(depth), word_limit()

    def script(self, *closers: str) -> Script:
        raise NotImplementedError

    def peek(self, length: int = 1) -> str:
        return self.text[self.position : self.position + length]

    def take(self, token: str) -> bool:
        found = self.text.startswith(token, self.position)
        if found:
            self.position += len(token)
        return found

    def take_character(self) -> str:
        character = self.peek()
        self.position += 1
        return character

    def match(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        compiled = re.compile(pattern) if isinstance(pattern, str) else pattern
        found = compiled.match(self.text, self.position)
        if found:
            self.position = found.end()
        return found

    def fail(self, cause: str) -> UnreadableError:
        line = self.text.count("\n", 0, self.position) + 1
        return UnreadableError(f"the shell syntax is not valid ({cause} on line {line})")

    def word(self) -> Word:
        """The word at the position, or nothing if an operator stands there."""
        parts: Word = []
        while character := self.peek():
            if character in WORD_ENDS and self.peek(2) not in ("<(", ">("):
                break
            self.pieces.add()
            parts += self.word_part()
        return parts

    def word_part(self) -> Word:
        """One run of bare text, one quotation, one escape or one expansion."""
        if bare := self.match(_BARE):
            extended_glob = bare[0][-1] in "?*+@!" and self.match(r"\([^()$`\n]*\)")
            return [Text("*" if extended_glob else bare[0], quoted=False)]
        if self.take("<(") or self.take(">("):
            return [Substitution(self.closed_script(), quoted=True, as_file=True)]
        if self.take("'"):
            return [self.single_quoted()]
        if self.take('"') or self.take('$"'):
            return [Text("", quoted=True), *self.interpolated('"')]
        if self.take("$'"):
            return [self.c_quoted()]
        if self.take("\\"):
            return [] if self.take("\n") else [Text(self.take_character(), quoted=True)]
        return self.expansion(quoted=False)

    def single_quoted(self) -> Text:
        end = self.text.find("'", self.position)
        if end < 0:
            raise self.fail("a ' is never closed")
        value, self.position = self.text[self.position : end], end + 1
        return Text(value, quoted=True)

    def c_quoted(self) -> Text:
        found = self.match(r"(?s)((?:[^'\\]|\\.)*+)'")
        if not found:
            raise self.fail("a $' is never closed")
        return Text(unescape(found[1]), quoted=True)

    def interpolated(self, closer: str, *, quoted: bool = True) -> Word:
        """Text in which only expansions are special, up to `closer` ("" for the end)."""
        parts: Word = []
        open_brackets = 0
        with self.nesting:
            while character := self.peek():
                if character == closer and not (closer == ")" and open_brackets):
                    break
                self.pieces.add()
                open_brackets += {"(": 1, ")": -1}.get(character, 0)
                parts += self.interpolated_part(closer, quoted=quoted)
        if closer and not self.take(closer):
            raise self.fail(f"a closing {closer} is missing")
        return parts

    def interpolated_part(self, closer: str, *, quoted: bool) -> Word:
        if self.peek() in "$`":
            return self.expansion(quoted=quoted)
        if self.take("\\"):
            escaped = self.take_character()
            kept = escaped if escaped in f"$`\\{closer}" else f"\\{escaped}"
            return [Text("" if escaped == "\n" else kept, quoted=True)]
        if closer == "}" and self.take('"'):
            return self.interpolated('"')
        if closer == "}" and not quoted and self.take("'"):
            return [self.single_quoted()]
        plain = self.match(_PLAIN_UP_TO.get(closer, _IN_BRACKETS))
        return [Text(plain[0] if plain else self.take_character(), quoted=True)]

    def expansion(self, *, quoted: bool) -> Word:
        if self.take("`"):
            found = self.match(r"(?s)((?:[^`\\]|\\.)*+)`")
            if not found:
                raise self.fail("a ` is never closed")
            inner = type(self)(re.sub(r"\\([$`\\])", r"\1", found[1]), self.nesting.count)
            return [Substitution(inner.script(), quoted=quoted)]
        self.take("$")
        if (calculation := self.arithmetic()) is not None:
            return [Variable(NUMBER, "", calculation, quoted=quoted)]
        if self.take("("):
            return [Substitution(self.closed_script(), quoted=quoted)]
        if self.take("{") and (found := self.match(_BRACED)):
            prefix, name, operator = found.groups()
            operand = self.interpolated("}", quoted=quoted)
            name = _NAME_AFTER_PREFIX.get(prefix, name)
            return [Variable(name, operator, operand, quoted=quoted)]
        if found := self.match(_NAME):
            return [Variable(found[0], "", [], quoted=quoted)]
        return [Text("$", quoted=True)]

    def arithmetic(self) -> Word | None:
        """`((...))`, unless the brackets turn out to open two subshells."""
        if self.peek(2) != "((":
            return None
        end, open_brackets = len(self.text), 1
        for bracket in re.compile("[()]").finditer(self.text, self.position + 2):
            self.pieces.add()
            open_brackets += 1 if bracket[0] == "(" else -1
            if not open_brackets:
                end = bracket.end()
                break
        if not self.text.startswith(")", end):
            return None
        self.position += 2
        inside = self.interpolated(")")
        self.take(")")
        return inside

    def closed_script(self) -> Script:
        script = self.script(")")
        self.take(")")
        return script


def unescape(text: str) -> str:
    """Backslash escapes as `$'...'` and `printf` read them, as far as they separate words."""
    return re.sub(r"""\\([nt\\'"])""", lambda found: _ESCAPES.get(found[1], found[1]), text)
