"""The shape of a parsed shell script: only what decides which commands would run."""

from __future__ import annotations


class Text:
    def __init__(self, value: str, *, quoted: bool) -> None:
        self.value, self.quoted = value, quoted


class Variable:
    """`$name`, or `${name:-operand}` with any operator."""

    def __init__(self, name: str, operator: str, operand: Word, *, quoted: bool) -> None:
        self.name, self.operator, self.operand, self.quoted = name, operator, operand, quoted


class Substitution:
    """`$(script)` or backticks; `<(script)` when `as_file`."""

    def __init__(self, script: Script, *, quoted: bool, as_file: bool = False) -> None:
        self.script, self.quoted, self.as_file = script, quoted, as_file


class Redirect:
    """For a here-document, `target` is its body."""

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor, self.operator, self.target = descriptor, operator, target


class Assignment:
    """`name=word` or `name=(words)`; with `+=` it `appends`."""

    def __init__(self, name: str, words: list[Word], *, is_array: bool, appends: bool) -> None:
        self.name, self.words, self.is_array, self.appends = name, words, is_array, appends


class Command:
    def __init__(self) -> None:
        self.assignments: list[Assignment] = []
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []


class Block:
    """Any compound command. Every branch counts as running, so `if` and `case` are plain lists.

    `words` are expanded first; a `for` loop gives each in turn to `variable`.
    """

    def __init__(
        self,
        body: Script,
        words: list[Word] | None = None,
        variable: str = "",
        *,
        subshell: bool = False,
    ) -> None:
        self.body, self.words, self.variable, self.subshell = body, words or [], variable, subshell
        self.redirects: list[Redirect] = []


class Function:
    def __init__(self, name: str, body: Node) -> None:
        self.name, self.body = name, body


Word = list[Text | Variable | Substitution]
Node = Command | Block | Function
Pipeline = list[Node]
Script = list[Pipeline]
