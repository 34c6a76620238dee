"""Reading a script in Python, JavaScript, Ruby, Perl or PHP as calls with strings for arguments.

That is enough for the one-liners that agents write. Code that computes its targets is the
sandbox's business.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolkit.guard.expansion import placeholder

_STRING = r"""'''.*?(?:'''|$)|\"\"\".*?(?:\"\"\"|$)|'(?:[^'\\\n]|\\.)*+'?|"(?:[^"\\\n]|\\.)*+"?"""
_LITERAL = r"§(\d+)§"
# `name = value`, or `name in values`. The value is looked at, not used up, as it may bind more.
_BINDING = r"\b(\w++)(?: ?= ?| in )(?=([^=;\n][^;:\n]{0,200}))"
# A name before a bracket or, as Ruby and Perl allow, right before its first argument.
_CALL = r"\b(\w++) ?(\(|(?=§|glob §|ENV\b))"
_RECEIVER = r"(?:\((?:[^()]|\([^()]*\))*\)|\b\w+)(?=\.$)"
_ARGUMENT_CHARACTERS_MAX = 300
_RECEIVER_CHARACTERS_MAX = 100
_VARIABLES_FOLLOWED_MAX = 2
_PATH_PARTS_MAX = 4
# Functions that return a known folder, and names whose value comes from outside the script.
_FOLDERS = dict.fromkeys(("mkdtemp", "mkdtempSync", "gettempdir", "tmpdir"), "/tmp/scratch")
_FOLDERS |= {"home": "~", "homedir": "~"}
_INPUTS = ("environ", "env", "getenv", "argv")


class Code:
    """An inline script, prepared for searching.

    `text` is the source with comments dropped and each string replaced by its number in `§`s.
    """

    def __init__(self, source: str, interpreter: str, home: str) -> None:
        self.strings: list[str] = []
        self._home = home
        has_hash_comments = interpreter in ("python", "ruby", "perl")
        others = r"#[^\n]*" if has_hash_comments else r"`[^`]*+`?|//[^\n]*"
        self.text = re.sub(rf"(?s){_STRING}|{others}|§", self._set_aside, source)
        packages = [each for each in self.strings if each.startswith("@")]
        self.imports = " ".join([*re.findall(r"(?:import|from) (\w+)", self.text), *packages])
        self.variables: dict[str, str] = {}  # The first expression that each is given.
        for name, value in re.findall(_BINDING, self.text):
            if not name.isdigit():
                self.variables.setdefault(name, value)

    def _set_aside(self, found: re.Match[str]) -> str:
        quote = found[0][0]
        if quote not in "'\"`":
            return ""
        self.strings.append(found[0].strip(quote))
        return f"§{len(self.strings) - 1}§"

    def calls(self) -> Iterator[FunctionCall]:
        return (FunctionCall(self.text, found) for found in re.finditer(_CALL, self.text))

    def literals(self, expression: str) -> list[str]:
        """The strings in an expression, through one level of variables."""
        resolved = re.sub(r"\b\w+", lambda name: self.variables.get(name[0], name[0]), expression)
        return [self.strings[int(number)] for number in re.findall(_LITERAL, resolved)]

    def path(self, expression: str, depth: int = 0) -> str:
        """Joins the strings in an expression, with a placeholder for each unknown variable."""
        parts: list[str] = []
        expression = re.sub(r"require\(§\d+§\)", "", expression)
        for number, name, sign in re.findall(rf"{_LITERAL}|\b([A-Za-z_]\w*+)([(.=:]?)", expression):
            can_follow = depth < _VARIABLES_FOLLOWED_MAX and len(parts) < _PATH_PARTS_MAX
            starts_the_path = not parts and not sign and name != "glob"
            if number:
                parts.append(self.strings[int(number)])
            elif name in _FOLDERS:
                parts.append(_FOLDERS[name])
            elif name in self.variables and sign != "=" and can_follow:
                parts.append(self.path(self.variables[name], depth + 1))
            elif name in _INPUTS or starts_the_path:
                parts.append(placeholder("path"))
        path = "/".join(parts) or placeholder("path")
        return self._home + path[1:] if path.startswith("~") else path


class FunctionCall:
    """A call of a function. Most are of no interest, so its parts are found only on request."""

    def __init__(self, text: str, found: re.Match[str]) -> None:
        self.name = found[1]
        self._text, self._start, self._end = text, found.start(), found.end()

    def arguments(self) -> list[str]:
        arguments, depth = [""], 0
        for character in self._text[self._end : self._end + _ARGUMENT_CHARACTERS_MAX]:
            if character in "([{":
                depth += 1
            elif character in ")]}":
                depth -= 1
            if depth < 0:
                break
            if character == "," and not depth:
                arguments.append("")
            else:
                arguments[-1] += character
        return arguments

    def receiver(self) -> str:
        """What a method is called on: `p`, or the brackets of `Path("x")`."""
        before = self._text[max(0, self._start - _RECEIVER_CHARACTERS_MAX) : self._start]
        found = before.endswith(".") and re.search(_RECEIVER, before)
        return found[0] if found else ""
