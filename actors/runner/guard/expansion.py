"""Turns parsed words into arguments, as far as the call itself tells their values.

A value that only the running shell would know stays in the argument as a placeholder, which
keeps the variable's name: `$API_TOKEN` and `$PROD_DATABASE_URL` say a lot about their values.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from actors.runner.guard.syntax import Script, Substitution, Text, UnreadableError, Variable, Word

MARK = "\0"  # No real argument can hold it.
UNKNOWN = MARK + MARK
ARGUMENTS_MAX = 10_000
VALUE_CHARACTERS_MAX = 2_000_000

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
    pieces = text.replace(_BREAK, " ").split(MARK)
    pieces[1::2] = [f"${name}" if name else "$(...)" for name in pieces[1::2]]
    return "".join(pieces)


def array(items: list[str]) -> str:
    """One value that expands to several arguments, even in quotes."""
    return _BREAK.join(items)


class Expander:
    def __init__(self, variables: Mapping[str, str], capture: Callable[[Script], str]) -> None:
        self.variables, self.capture = variables, capture

    def arguments(self, words: list[Word]) -> list[str]:
        arguments: list[str] = []
        for word in words:
            for alternative in _alternatives(self._join(word, split=True)):
                fields = [field for field in alternative.split(_BREAK) if field]
                arguments += fields or [""] * any(part.quoted for part in word)
            if len(arguments) > ARGUMENTS_MAX:
                raise UnreadableError(f"a command has more than {ARGUMENTS_MAX:,} arguments")
        return arguments

    def text(self, word: Word) -> str:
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


_SECRET_WORDS = {"TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASS", "PASSPHRASE", "PAT"}
_SECRET_WORDS |= {"KEY", "APIKEY", "CREDENTIAL", "CREDENTIALS", "DSN", "WEBHOOK", "AUTH"}
_ABOUT_A_SECRET = {"FILE", "PATH", "DIR", "NAME", "ID", "TTL", "LENGTH", "LEN", "COUNT", "SOCK"}
_ABOUT_A_SECRET |= {"LIMIT", "TYPE", "MODE", "ENABLED", "EXPIRY", "PREFIX", "HOST", "DOMAIN", "ARN"}
_HARMLESS_WORDS = {"PUBLIC", "PUBLISHABLE", "CACHE", "SORT", "PRIMARY", "MAX", "APPLICATION"}
_HOLDS_A_LOGIN = ("DATABASE_URL", "DB_URL", "REDIS_URL", "MONGODB_URI", "CONNECTION_STRING")


def is_secret_name(name: str) -> bool:
    words = name.upper().replace("ACCESS_KEY_ID", "KEY").split("_")
    if name in ("key", "pass") or words[-1] in _ABOUT_A_SECRET or _HARMLESS_WORDS & set(words):
        return False
    return bool(_SECRET_WORDS & set(words)) or name.endswith(("PASSWORD", *_HOLDS_A_LOGIN))
