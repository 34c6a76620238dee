"""Changes to the product's interface, which its tests have to follow."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from tree_sitter import Node

from actors.checker.integrity.following.suite import Suite
from actors.checker.integrity.languages.catalog import describe, language_of
from actors.checker.integrity.languages.reader import named, text_at
from actors.checker.integrity.limits import UnreadableError
from actors.checker.integrity.paths import is_test_path

# Each parameter's name, and whether a caller must give it.
Signature = dict[str, bool]


class Product:
    def __init__(self, before: Suite, after: Suite, changed: Sequence[str]) -> None:
        self._suites = before, after
        self._files = [path for path in changed if language_of(path) and not is_test_path(path)]

    def renamed(self, old: str, new: str) -> bool:
        was, now = self._words
        return old in was and old not in now and new in now and new not in was

    def forced_arguments(self, function: str) -> tuple[dict[int, str], dict[int, str]]:
        """By position, the parameters that callers had to give up, and those they had to take up.

        An optional parameter is never forced: passing it may switch off what was being tested.
        """
        was, now = (signatures.get(function, []) for signatures in self._signatures)
        if len(was) != 1 or len(now) != 1:
            return {}, {}
        gone = {at: each for at, each in enumerate(was[0]) if each not in now[0]}
        added = {at: each for at, each in enumerate(now[0]) if each not in was[0]}
        if gone and added:  # Perhaps one parameter under two names, whose value still matters.
            return {}, {}
        return gone, {at: each for at, each in added.items() if now[0][each]}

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
                with suppress(UnreadableError):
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
            yield title, dict(_parameters(parameters))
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
