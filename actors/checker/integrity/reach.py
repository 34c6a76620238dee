"""How far an edit reaches: to the users of a changed helper, and through renamed product code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from posixpath import basename, dirname

from actors.checker.integrity.checks import DeclaredTest
from actors.checker.integrity.discovery import is_hook
from actors.checker.integrity.implication import differences
from actors.checker.integrity.matching import CANDIDATES, Loss
from actors.checker.integrity.paths import is_test_path, language_of
from actors.checker.integrity.suite import Suite, UnreadableError, describe
from actors.checker.integrity.terms import Term, rewrite

# A weakened helper shows in any of its users, so a few for each name are enough.
USERS_PER_NAME = 10
_NAMED = ("name", "attr", "map", "str")
_WORD = re.compile(r"\w+")


def dependents(before: Suite, after: Suite, changed: Sequence[str]) -> list[str]:
    """Unchanged test files that use something whose definition changed."""
    users: set[str] = set()
    for path in filter(is_test_path, filter(language_of, changed)):
        if not _is_shared(path) or not (names := _redefined(before, after, path)):
            continue
        local = path.endswith((".go", "conftest.py"))
        family = describe(path).name
        wanted = dict.fromkeys(names, USERS_PER_NAME)
        for other in after.paths():
            if not wanted:
                break
            if not (is_test_path(other) and language_of(other)) or other in changed:
                continue
            if (local and not other.startswith(dirname(path))) or _family(other) != family:
                continue
            for used in wanted.keys() & {"", *_WORD.findall(after.text(other))}:
                users.add(other)
                wanted[used] -= 1
                if not wanted[used]:
                    del wanted[used]
    return sorted(users)


def _family(path: str) -> str | None:
    language = language_of(path)
    return "javascript" if language in ("typescript", "tsx") else language


def _is_shared(path: str) -> bool:
    title = basename(path)
    if re.search(r"help|util|common|base|abstract|support|shared", title, re.IGNORECASE):
        return True
    return not re.search(r"^test_|[._](test|spec)\.(?!go)|Tests?\.java", title)


def _redefined(before: Suite, after: Suite, path: str) -> set[str]:
    """The names whose meaning changed, with those defined in terms of them.

    The empty name stands for what every test gets without asking.
    """
    try:
        old, new = (dict(_definitions(suite.module(path), path)) for suite in (before, after))
    except UnreadableError:
        return set()
    names = {title for title, definition in old.items() if new.get(title) != definition}
    patches = (t for t, each in new.items() if each.kind == "assign" and each[0].kind == "attr")
    names |= {title for title in patches if title not in old}
    for _ in range(3):
        names |= {title for title, each in new.items() if names & {*_WORD.findall(each.code)}}
    hooks = [title for title, each in new.items() if each.kind == "func" and is_hook(each)]
    if any(title in names or title not in old for title in hooks):
        names.add("")
    return names


def _definitions(scope: Term, path: str) -> Iterator[tuple[str, Term]]:
    for member in scope.parts:
        if member.kind == "block":
            yield from _definitions(member, path)
        elif member.kind == "assign":
            entries = member[1].parts if member[0].text == "exports" else ()
            yield from ((entry[0].text, entry[1]) for entry in entries if entry.kind == "pair")
            if member[0].text:
                yield member[0].text, member
        elif member.kind == "class" or (
            member.kind == "func"
            and not (path.endswith(".go") and describe(path).is_test(member, ()))
        ):
            yield member.text, member


class Renames:
    """Names that the product code gave up and took up, which its tests have to follow."""

    def __init__(self, before: Suite, after: Suite, changed: Sequence[str]) -> None:
        self.suites = before, after
        self.files = [path for path in changed if language_of(path) and not is_test_path(path)]

    @cached_property
    def _words(self) -> list[set[str]]:
        return [
            {
                word
                for path in self.files
                for word in _WORD.findall(suite.text(path).partition("#[cfg(test)]")[0])
            }
            for suite in self.suites
        ]

    def __call__(self, old: str, new: str) -> bool:
        was, now = self._words
        return old in was and old not in now and new in now and new not in was


def follow_renames(lost: Sequence[Loss], tests: Sequence[DeclaredTest], renamed: Renames) -> bool:
    """Respell the old tests' checks with the product's new names. True if there were any."""
    spellings: dict[str, str] = {}
    for loss in lost:
        for old, new in zip(loss.checks[:CANDIDATES], loss.newcomers, strict=False):
            waiting = [(old.claim, new.claim), *zip(old.setup, new.setup, strict=False)]
            while waiting:
                for a, b in differences(*waiting.pop()):
                    if a.kind == b.kind and a.kind in _NAMED and renamed(a.text, b.text):
                        spellings[a.text] = b.text
                        waiting += zip(a.parts, b.parts, strict=False)

    def respell(term: Term) -> Term:
        if term.kind == "pair" and term[0].text in spellings:
            return term.having((Term("str", spellings[term[0].text]), term[1]))
        if term.kind in ("name", "attr", "map") and term.text in spellings:
            return Term(term.kind, spellings[term.text], term.parts, term.source)
        return term

    for test in tests if spellings else ():
        test.checks = [
            replace(
                check,
                claim=rewrite(check.claim, respell),
                setup=tuple(rewrite(step, respell) for step in check.setup),
                guards=frozenset(
                    replace(each, condition=rewrite(each.condition, respell))
                    for each in check.guards
                ),
            )
            for check in test.checks
        ]
    return bool(spellings)
