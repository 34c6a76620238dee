"""A Makefile's rules, as far as they can be read without running make."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_RULE = re.compile(r"(?P<targets>[^\s:=#][^:=#]*+)::?+(?P<needs>[^=#;]*+)(?:;(?P<inline>.*)|#.*)?")
_CONDITIONAL = re.compile(r"\s*(?:ifn?eq|ifn?def|else|endif)\b")


@dataclass
class Rule:
    prerequisites: list[str] = field(default_factory=list)
    recipe: dict[int, str] = field(default_factory=dict)  # Each command, by its line's number.


def rules_in(makefile: str) -> dict[str, Rule]:
    """By target, in the file's order. Variables are left as they are written."""
    rules: dict[str, Rule] = {}
    current: list[Rule] = []
    for number, line in _joined_lines(makefile):
        command = ""
        if line.startswith("\t"):
            command = line
        elif heading := _RULE.fullmatch(line):
            current = [rules.setdefault(target, Rule()) for target in heading["targets"].split()]
            for rule in current:
                rule.prerequisites += heading["needs"].replace("|", " ").split()
            command = heading["inline"] or ""
        elif line.strip()[:1] not in ("", "#") and not _CONDITIONAL.match(line):
            current = []
        if command := command.lstrip("\t @-+"):
            for rule in current:
                rule.recipe[number] = command
    return rules


def _joined_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its continuations, and the number of the first of them."""
    pieces: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        pieces.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield number - len(pieces) + 1, " ".join(pieces)
            pieces = []
