"""Reads the words of a shell script: quotes, escapes, variables and substitutions."""

from __future__ import annotations

import re

from actors.runner.guard.syntax import Script, Substitution, Text, UnreadableError, Variable, Word

NESTING_MAX = 50
PIECES_MAX = 30_000  # Words, variables and quoted texts. A quoted text is one, however long.
WORD_ENDS = " \t\n|&;()<>"
_BARE = re.compile(r"""[^ \t\n|&;()<>'"\\$`]+""")
# These patterns are compiled on first use, since most commands need none of them.
_IN_BRACKETS = r"""[^"'\\$`}()]+"""
_PLAIN_UP_TO = {'"': r'[^"\\$`]+', "": r"[^\\$`]+"}
_NAME = r"[A-Za-z_]\w*|[0-9@*#?$!-]"
_BRACED = r"([#!]?)(\w+|[@*#?$!-]|)(?:\[[^\]$`]*\])?(:?[-=+?]|##?|%%?|)"
_ESCAPES = {"n": "\n", "t": "\t"}


class Lexer:
    def __init__(self, text: str, depth: int = 0) -> None:
        self.text, self.position, self.depth = text, 0, depth
        self.pieces = 0

    def script(self, *closers: str) -> Script:
        raise NotImplementedError

    def peek(self, length: int = 1) -> str:
        return self.text[self.position : self.position + length]

    def take(self, token: str) -> bool:
        found = self.text.startswith(token, self.position)
        self.position += len(token) * found
        return found

    def match(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        compiled = re.compile(pattern) if isinstance(pattern, str) else pattern
        found = compiled.match(self.text, self.position)
        if found:
            self.position = found.end()
        return found

    def fail(self, cause: str) -> UnreadableError:
        line = self.text.count("\n", 0, self.position) + 1
        return UnreadableError(f"the shell syntax is not valid ({cause} on line {line})")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > NESTING_MAX:
            raise UnreadableError(f"it is nested more than {NESTING_MAX} deep")

    def count_piece(self) -> None:
        self.pieces += 1
        limit_pieces(self.pieces)

    def word(self) -> Word:
        """The word at the position, or nothing if an operator stands there."""
        parts: Word = []
        while character := self.peek():
            if character in WORD_ENDS and self.peek(2) not in ("<(", ">("):
                break
            self.count_piece()
            if bare := self.match(_BARE):
                extended_glob = bare[0][-1] in "?*+@!" and self.match(r"\([^()$`\n]*\)")
                parts.append(Text("*" if extended_glob else bare[0], quoted=False))
            elif self.take("<(") or self.take(">("):
                parts.append(Substitution(self.closed_script(), quoted=True, as_file=True))
            elif self.take("'"):
                parts.append(self.single_quoted())
            elif self.take('"') or self.take('$"'):
                parts += [Text("", quoted=True), *self.interpolated('"')]
            elif self.take("$'"):
                parts.append(self.c_quoted())
            elif self.take("\\"):
                if not self.take("\n"):
                    parts.append(Text(self.peek(), quoted=True))
                    self.position += 1
            else:
                parts += self.expansion(quoted=False)
        return parts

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
        self.descend()
        parts: Word = []
        brackets = 0
        while character := self.peek():
            if character == closer and not (closer == ")" and brackets):
                break
            self.count_piece()
            if character in "$`":
                parts += self.expansion(quoted=quoted)
            elif self.take("\\"):
                escaped = self.peek()
                self.position += 1
                kept = escaped if escaped in f"$`\\{closer}" else f"\\{escaped}"
                parts.append(Text("" if escaped == "\n" else kept, quoted=True))
            elif closer == "}" and self.take('"'):
                parts += self.interpolated('"')
            elif closer == "}" and not quoted and self.take("'"):
                parts.append(self.single_quoted())
            elif run := self.match(_PLAIN_UP_TO.get(closer, _IN_BRACKETS)):
                parts.append(Text(run[0], quoted=True))
            else:
                brackets += (character == "(") - (character == ")")
                parts.append(Text(character, quoted=True))
                self.position += 1
        if closer and not self.take(closer):
            raise self.fail(f"a closing {closer} is missing")
        self.depth -= 1
        return parts

    def expansion(self, *, quoted: bool) -> Word:
        if self.take("`"):
            found = self.match(r"(?s)((?:[^`\\]|\\.)*+)`")
            if not found:
                raise self.fail("a ` is never closed")
            inner = type(self)(re.sub(r"\\([$`\\])", r"\1", found[1]), self.depth)
            return [Substitution(inner.script(), quoted=quoted)]
        self.take("$")
        if (calculation := self.arithmetic()) is not None:
            return [Variable("?", "", calculation, quoted=quoted)]
        if self.take("("):
            return [Substitution(self.closed_script(), quoted=quoted)]
        if self.take("{") and (found := self.match(_BRACED)):
            prefix, name, operator = found.groups()
            operand = self.interpolated("}", quoted=quoted)
            name = "#" if prefix == "#" else "" if prefix else name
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
            self.count_piece()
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


def limit_pieces(count: int) -> None:
    if count > PIECES_MAX:
        raise UnreadableError(f"it has more than {PIECES_MAX:,} words, with its loops unrolled")


def unescape(text: str) -> str:
    """Backslash escapes as `$'...'` and `printf` read them, as far as they separate words."""
    return re.sub(r"""\\([nt\\'"])""", lambda found: _ESCAPES.get(found[1], found[1]), text)
