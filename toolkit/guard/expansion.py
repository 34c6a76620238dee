"""Turns parsed words into arguments, as far as the call itself tells their values.

A value that only the running shell would know stays in the argument as a placeholder, which
keeps the variable's name: `$API_TOKEN` and `$PROD_DATABASE_URL` say a lot about their values.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from toolkit.guard.rules import listed
from toolkit.shell.limits import ARGUMENTS_MAX, VALUE_CHARACTERS_MAX, UnreadableError
from toolkit.shell.syntax import Script, Substitution, Text, Variable, Word

MARK = "\0"  # No real argument can hold it.
UNKNOWN = MARK + MARK  # A placeholder with no name.

# Private-use characters stand for the unquoted characters that split or multiply a word.
_BREAK, _OPEN, _COMMA, _CLOSE = "\ue000\ue001\ue002\ue003"
_SPLITTING = str.maketrans(" \t\n", _BREAK * 3)
_BRACING = str.maketrans("{,}", _OPEN + _COMMA + _CLOSE)
_UNBRACING = str.maketrans(_OPEN + _COMMA + _CLOSE, "{,}")
_NUMERIC = ("?", "$", "!", "#", "RANDOM", "UID", "SECONDS", "BASHPID")


def placeholder(name: str) -> str:
    return f"{MARK}{name}{MARK}"


def placeholders(text: str) -> list[str]:
    return text.split(MARK)[1::2]


def shown(text: str) -> str:
    """The text for a person to read, with each placeholder spelt as the shell would."""
    pieces = text.replace(_BREAK, " ").split(MARK)
    pieces[1::2] = [f"${name}" if name else "$(...)" for name in pieces[1::2]]
    return "".join(pieces)


def array(items: list[str]) -> str:
    """One value that expands to several arguments, even in quotes."""
    return _BREAK.join(items)


def items_of(array: str) -> list[str]:
    return array.split(_BREAK)


def positional(argv: list[str]) -> dict[str, str]:
    """`$0`, `$1` and `$@` for a script or a function that is called with `argv`."""
    numbered = {str(index): value for index, value in enumerate(argv)}
    return numbered | {"@": array(argv[1:]), "*": " ".join(argv[1:])} if argv else {}


class Expander:
    """Expands words to arguments. `capture` gives what a substituted script would print."""

    def __init__(self, variables: Mapping[str, str], capture: Callable[[Script], str]) -> None:
        self.variables, self.capture = variables, capture

    def arguments(self, words: list[Word]) -> list[str]:
        arguments: list[str] = []
        for word in words:
            for alternative in _alternatives(self._join(word, split=True)):
                fields = [field for field in alternative.split(_BREAK) if field]
                if not fields and any(part.quoted for part in word):
                    fields = [""]
                arguments += fields
            if len(arguments) > ARGUMENTS_MAX:
                raise UnreadableError(f"a command has more than {ARGUMENTS_MAX:,} arguments")
        return arguments

    def text(self, word: Word) -> str:
        """The word as one value, as in an assignment."""
        return self._join(word, split=False)

    def _join(self, word: Word, *, split: bool) -> str:
        pieces: list[str] = []
        size = 0
        for part in word:
            if isinstance(part, Text):
                value = part.value
                if not part.quoted:
                    value = value if pieces else self._with_home(value)
                    value = value.translate(_BRACING) if split else value
            else:
                value = self._variable(part) if isinstance(part, Variable) else self._output(part)
                value = value.translate(_SPLITTING) if split and not part.quoted else value
            pieces.append(value)
            size += len(value)
            if size > VALUE_CHARACTERS_MAX:
                raise UnreadableError(f"a value is over {VALUE_CHARACTERS_MAX:,} characters long")
        return "".join(pieces)

    def _with_home(self, value: str) -> str:
        if "~" not in value:
            return value
        home = self.variables["HOME"]
        if value.startswith("~"):
            user, slash, rest = value[1:].partition("/")
            return (f"{home}/../{user}" if user else home) + slash + rest
        return value.replace("=~/", f"={home}/", 1)

    def _output(self, part: Substitution) -> str:
        output = self.capture(part.script)
        return "/dev/fd/63" if part.as_file else output.rstrip("\n")

    def _variable(self, part: Variable) -> str:
        operand = self.text(part.operand)
        value = self.variables.get(part.name)
        operator = part.operator.lstrip(":")
        if part.name in _NUMERIC:
            return "0"
        if operator == "+":
            return operand
        if operator in ("-", "=") and not value and operand and not is_secret_name(part.name):
            return operand
        if value is None:
            return placeholder(part.name)
        if operator in ("%", "%%") and "*" not in operand:
            return value.removesuffix(operand)
        if operator in ("#", "##"):
            return value.rpartition("/")[2] if operand == "*/" else value.removeprefix(operand)
        return value


def _alternatives(text: str) -> list[str]:
    """Brace expansion, innermost first."""
    if _OPEN not in text:
        return [text.translate(_UNBRACING)]
    pending, finished, work = [text], [], 0
    while pending:
        text = pending.pop()
        work += len(text)
        if work > VALUE_CHARACTERS_MAX:
            raise UnreadableError("its braces expand to too many words")
        found = re.search(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}", text)
        if not found:
            finished.append(text.translate(_UNBRACING))
            continue
        inside = found[1]
        options = inside.split(_COMMA) if _COMMA in inside else [f"{{{inside}}}"]
        pending += [text[: found.start()] + each + text[found.end() :] for each in options[::-1]]
    return finished


def is_secret_name(name: str) -> bool:
    """Whether a variable of this name is likely to hold a secret."""
    if name in ("key", "pass"):  # A loop's variable.
        return False
    words = name.upper().replace("ACCESS_KEY_ID", "KEY").split("_")
    if listed("about-a-secret", words[-1]) or any(listed("harmless-word", each) for each in words):
        return False
    return listed("holds-a-login", name) or any(listed("secret-word", each) for each in words)
