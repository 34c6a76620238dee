"""A Makefile's rules and variables, as far as they can be read without running make."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_RULE = re.compile(
    r"(?P<targets>[^\s:=#][^:=#]*+)(?P<colons>::?+)"
    r"(?! *+(?:export ++)?\w*+ *+[:?+]?=)"  # An assignment, for all targets or for these.
    r"(?P<needs>[^#;]*+)(?:;(?P<inline>.*)|#.*)?"
)
_VARIABLE = re.compile(r"(?:export +)?(\w+) *([:?+]?)=([^#]*)")
_CONDITIONAL = re.compile(r"\s*(?:ifn?eq|ifn?def|else|endif)\b")


@dataclass
class MakeRule:
    prerequisites: list[str] = field(default_factory=list)
    recipe: dict[int, str] = field(default_factory=dict)  # Each command, by its line's number.
    may_fail: set[int] = field(default_factory=set)  # The lines that start with `-`.
    # Commands that a later recipe replaces. Under an `ifeq` they may still be the ones to run.
    overridden: list[str] = field(default_factory=list)


def rules_in(makefile: str, indents: tuple[str, ...] = ("\t",)) -> dict[str, MakeRule]:
    """The rules by target, in the file's order. Variables are left as they are written."""
    rules: dict[str, MakeRule] = {}
    current: list[MakeRule] = []
    replaces = False
    for number, line in _joined_lines(makefile):
        written = ""
        if line.startswith(indents):
            written = line
        elif heading := _RULE.fullmatch(line):
            current = [rules.setdefault(name, MakeRule()) for name in heading["targets"].split()]
            for rule in current:
                rule.prerequisites += heading["needs"].replace("|", " ").split()
            written, replaces = heading["inline"] or "", heading["colons"] == ":"
        elif line.strip()[:1] not in ("", "#") and not _CONDITIONAL.match(line):
            current = []
        if command := written.lstrip("\t @-+"):
            for rule in current:
                if replaces:
                    rule.overridden += rule.recipe.values()
                    rule.recipe = {}
                rule.recipe[number] = command
                if "-" in written.removesuffix(command):
                    rule.may_fail.add(number)
            replaces = False
    return rules


def variables_in(makefile: str) -> dict[str, str]:
    """The last value of each variable, not expanded."""
    variables = {"MAKE": "make"}
    for _, line in _joined_lines(makefile):
        if found := _VARIABLE.match(line):
            earlier = variables.get(found[1], "") if found[2] == "+" else ""
            variables[found[1]] = f"{earlier} {found[3].strip()}".strip()
    return variables


def _joined_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its continuations, and the number of the first of them."""
    pieces: list[str] = []
    for number, line in enumerate(re.split(r"\r?\n", text), 1):
        pieces.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield number - len(pieces) + 1, " ".join(pieces)
            pieces = []
