"""Changes to the product's interface, which its tests have to follow."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from toolkit.integrity.interpreter.suite import Suite
from toolkit.integrity.languages.catalog import describe, language_of
from toolkit.integrity.languages.reader import named, text_at
from toolkit.integrity.limits import FileLimitError
from toolkit.integrity.paths import is_test_path


class Signature(NamedTuple):
    parameters: dict[str, bool]  # Whether a caller must give each.
    fallible: bool


class Product:
    def __init__(self, before: Suite, after: Suite, changed: Sequence[str]) -> None:
        self._suites = before, after
        self._files = [path for path in changed if language_of(path) and not is_test_path(path)]

    def renamed(self, old: str, new: str) -> bool:
        was, now = self._words
        # A getter may take the name of the field that it read, which was there all along.
        to_field = re.fullmatch(r"(get|is)_?(\w+)", old.lower())
        is_new = new not in was or (to_field is not None and to_field[2] == new.lower())
        return old in was and old not in now and new in now and is_new

    def became_fallible(self, function: str) -> bool:
        """Whether it now returns an error beside its value, or around it."""
        both = self._before_and_after(function)
        return both is not None and both[1].fallible and not both[0].fallible

    def forced_arguments(self, function: str) -> tuple[dict[int, str], dict[int, str]]:
        """By position, the parameters that callers had to give up, and those they had to take up.

        An optional parameter is never forced: passing it may switch off what was being tested.
        """
        if (both := self._before_and_after(function)) is None:
            return {}, {}
        was, now = (signature.parameters for signature in both)
        gone = {at: each for at, each in enumerate(was) if each not in now}
        added = {at: each for at, each in enumerate(now) if each not in was}
        if gone and added:  # Perhaps one parameter under two names, whose value still matters.
            return {}, {}
        return gone, {at: each for at, each in added.items() if now[each]}

    def _before_and_after(self, function: str) -> tuple[Signature, Signature] | None:
        """The old and new signatures, or None unless exactly one function has that name."""
        was, now = (signatures.get(function, []) for signatures in self._signatures)
        return (was[0], now[0]) if len(was) == len(now) == 1 else None

    @cached_property
    def _words(self) -> list[set[str]]:
        return [
            {
                word
                for path in self._files
                for word in re.findall(r"\w+", _above_tests(path, suite.text(path)))
            }
            for suite in self._suites
        ]

    @cached_property
    def _signatures(self) -> list[dict[str, list[Signature]]]:
        sides = []
        for suite in self._suites:
            found = defaultdict(list)
            for path in self._files:
                with suppress(FileLimitError):
                    root = describe(path).syntax_tree(suite.bounded_text(path))
                    for title, signature in _functions(root):
                        found[title].append(signature)
            sides.append(dict(found))
        return sides


def _above_tests(path: str, text: str) -> str:
    language = language_of(path)
    return text.partition(language.inline_tests)[0] if language and language.inline_tests else text


def _functions(root: Node) -> Iterator[tuple[str, Signature]]:
    """The grammars agree on the fields `name` and `parameters`."""
    waiting = [(root, "", "")]
    while waiting:
        node, assigned_to, owner = waiting.pop()
        title = text_at(node, "name")
        if parameters := node.child_by_field_name("parameters"):
            title = owner if title in ("__init__", "constructor") else title or assigned_to
            returns = text_at(node, "result") or text_at(node, "return_type")
            fallible = bool(re.search(r", *(\w+ )?error\)$|^(\w+::)*Result<", returns))
            yield title, Signature(dict(_parameters(parameters)), fallible)
        else:
            place = text_at(node, "left" if node.type == "assignment_expression" else "key")
            target = title or place.rpartition(".")[2]
            owner = title if node.type.startswith("class_") and title else owner
            waiting += [(child, target, owner) for child in node.named_children]


def _parameters(parameters: Node) -> Iterator[tuple[str, bool]]:
    for each in named(parameters):
        text = text_at(each)
        required = not re.search(r"=(?!>)|^\w+\?|^\*|\.\.\.", text)
        names = each.children_by_field_name("name") or each.children_by_field_name("pattern")
        for title in [*map(text_at, names)] or re.findall(r"\w+", text)[:1]:
            if title not in ("self", "cls") and each.type != "self_parameter":
                yield title, required
