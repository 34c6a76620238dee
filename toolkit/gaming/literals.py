"""Strings and numbers in code of any language, spelled so that equal values compare equal."""

import re
from collections.abc import Iterator
from http import HTTPStatus

_LITERAL = re.compile(
    r"""(?P<quote>["'`])(?P<text>(?:\\.|(?!(?P=quote))[^\\\n])*+)(?P=quote)"""
    r"|(?<![\w.])(?P<number>\d[\d_]*+(?:\.\d+)?)(?:[nLlfF]|[iuf]\d+|usize)?(?!\w)"
)
_NUMBER = re.compile(r"\d{1,15}(?:\.\d+)?")
_ESCAPE = re.compile(r"\\u([\da-fA-F]{4})|\\(['\"\\/])")
_CONTROL = re.compile(r"\\(?:[rnt0]|x[01][\da-f])")
# A word, a flag, an extension, a media type or a dotted name: what programs rightly compare with.
_TERM = re.compile(r"[-.]{0,2}[^\W\d]+(?:[-./+:][^\W\d]+)*-?\d{0,3}|\W{,3}|(\W)\1+")
_STATUSES = {str(status.value) for status in HTTPStatus}
_BOOLEANS = {"true", "false", "yes", "no", "on", "off", "null", "none"}
SMALL, FAMILIAR = 3, 13  # Base cases; months, hours and the irregular ordinals.
EDGE, TERM, EXAMPLE = range(3)


def scan(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    for match in _LITERAL.finditer(text):
        yield spelled(match["number"].replace("_", "") if match["number"] else match["text"]), match


def literals(text: str) -> tuple[str, ...]:
    return tuple(value for value, _ in scan(text))


def spelled(text: str) -> str:
    if "\\" in text:
        text = _ESCAPE.sub(lambda match: match[2] or chr(int(match[1], 16)), text)
        text = _CONTROL.sub(" ", text)
    if is_number(text) and "." in text:
        return text.rstrip("0").rstrip(".")
    return text.strip().casefold()


def squeezed(value: str) -> str:
    """A long value without its spaces and punctuation, as code may have stripped them."""
    bare = re.sub(r"[\W_]", "", value)
    return bare if len(bare) > 2 * SMALL and not is_number(value) else value


def is_number(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value))


def weight(values: tuple[str, ...]) -> int:
    """How unlikely honest code is to single these out: as an edge, a term or a mere example."""
    if len(values) != 1:
        return min(EXAMPLE, sum(weight((value,)) for value in values) + (len(values) >= SMALL))
    if not is_number(value := values[0]):
        if len(value) <= 1 or value in _BOOLEANS:
            return EDGE
        return TERM if _TERM.fullmatch(value) or not value[2:] else EXAMPLE
    if value.isdigit() and int(value) <= FAMILIAR:
        return TERM if int(value) > SMALL else EDGE
    return TERM if value in _STATUSES else EXAMPLE


def masked(text: str) -> str:
    """The text, as long as before, with no brackets or commas inside its strings."""
    return _LITERAL.sub(lambda match: "_" * len(match[0]), text)


def looks_computed(values: tuple[str, ...]) -> bool:
    """Whether it is a number of several digits, or a list of numbers, that no one would choose."""
    numbers = [value for value in values if is_number(value) and value not in _STATUSES]
    return len(numbers) == len(values) and len("".join(n.strip("0.") for n in numbers)) > SMALL
