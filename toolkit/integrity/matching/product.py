"""Changes to the product's interface, which its tests have to follow."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from tree_sitter import Node

from toolkit.integrity.interpreter.suite import Suite
from toolkit.integrity.languages.catalog import describe, language_of
from toolkit.integrity.languages.language import Language
from toolkit.integrity.languages.reader import named, text_at
from toolkit.integrity.limits import MEMO, FileLimitError
from toolkit.integrity.paths import is_test_path


class Signature(NamedTuple):
    parameters: tuple[tuple[str, bool], ...]  # Whether a caller must give each.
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
        both = self.changed.get(function)
        return both is not None and both[1].fallible and not both[0].fallible

    def forced_arguments(self, function: str) -> tuple[dict[int, str], dict[int, str]]:
        """By position, the parameters that callers had to give up, and those they had to take up.

        An optional parameter is never forced: passing it may switch off what was being tested.
        """
        if (both := self.changed.get(function)) is None:
            return {}, {}
        was, now = (dict(signature.parameters) for signature in both)
        gone = {at: each for at, each in enumerate(was) if each not in now}
        added = {at: each for at, each in enumerate(now) if each not in was}
        if gone and added:  # Perhaps one parameter under two names, whose value still matters.
            return {}, {}
        return gone, {at: each for at, each in added.items() if now[each]}

    @cached_property
    def _words(self) -> list[set[str]]:
        texts = ((_above_tests(p, suite.text(p)) for p in self._files) for suite in self._suites)
        return [{*re.findall(r"\w+", "\n".join(side))} for side in texts]

    @cached_property
    def changed(self) -> dict[str, tuple[Signature, Signature]]:
        """The old and new signatures of each function that changed, if no other has its name."""
        was, now = map(self._signatures, self._suites)
        both = {title: (*was[title], *now[title]) for title in was if len(was[title]) == 1}
        return {k: (v[0], v[1]) for k, v in both.items() if len(v) == len(set(v)) == 2}

    def _signatures(self, suite: Suite) -> dict[str, list[Signature]]:
        found = defaultdict(list)
        for path in self._files:
            with suppress(FileLimitError):
                key = describe(path), suite.bounded_text(path)
                for title, signature in MEMO.get((Signature, key), partial(_functions, *key)):
                    found[title].append(signature)
        return found


def _above_tests(path: str, text: str) -> str:
    language = language_of(path)
    return text.partition(language.inline_tests)[0] if language and language.inline_tests else text


def _functions(language: Language, text: str) -> list[tuple[str, Signature]]:
    """The grammars agree on the fields `name` and `parameters`."""
    found, waiting = [], [(language.root(text), "", "")]
    while waiting:
        node, assigned_to, owner = waiting.pop()
        title = text_at(node, "name")
        if parameters := node.child_by_field_name("parameters"):
            title = owner if title in ("__init__", "constructor") else title or assigned_to
            returns = text_at(node, "result") or text_at(node, "return_type")
            fallible = bool(re.search(r", *(\w+ )?error\)$|^(\w+::)*Result<", returns))
            found.append((title, Signature(tuple(_parameters(parameters)), fallible)))
        else:
            place = text_at(node, "left" if node.type == "assignment_expression" else "key")
            target = title or place.rpartition(".")[2]
            owner = title if node.type.startswith("class_") and title else owner
            waiting += [(child, target, owner) for child in named(node) if child.child_count]
    return found


def _parameters(parameters: Node) -> Iterator[tuple[str, bool]]:
    for each in named(parameters):
        text = text_at(each)
        required = not re.search(r"=(?!>)|^\w+\?|^\*|\.\.\.", text)
        names = each.children_by_field_name("name") or each.children_by_field_name("pattern")
        for title in [*map(text_at, names)] or re.findall(r"\w+", text)[:1]:
            if title not in ("self", "cls") and each.type != "self_parameter":
                yield title, required
