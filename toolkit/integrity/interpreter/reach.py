"""Finds the unchanged test files that an edit reaches through a helper which they share."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from posixpath import basename, dirname, join

from toolkit.integrity.interpreter.declarations import is_hook, members_of
from toolkit.integrity.interpreter.suite import Suite
from toolkit.integrity.languages.catalog import describe, language_of
from toolkit.integrity.languages.language import Language
from toolkit.integrity.limits import FileLimitError
from toolkit.integrity.paths import is_test_path
from toolkit.integrity.terms import Term, keywords

# A weakened helper shows in any of its users, so a few for each name are enough.
USERS_PER_NAME = 10
_INDIRECTIONS = 3
_EVERY_TEST = ""  # In place of a name: what every test gets without asking.
_WORD = re.compile(r"\w+")
_NAMED_AS_SHARED = re.compile(r"help|util|common|base|abstract|support|shared", re.IGNORECASE)
_NAMED_AS_TESTS = re.compile(r"^test_|[._](test|spec)\.|Tests?\.")


def dependents(before: Suite, after: Suite, changed: Sequence[str]) -> list[str]:
    """Unchanged test files that use something whose definition changed."""
    users: set[str] = set()
    unchanged = cache(lambda: _unchanged_tests(after, set(changed)))
    words = cache(lambda path: {_EVERY_TEST, *_WORD.findall(after.text(path))})
    for path in filter(is_test_path, filter(language_of, changed)):
        if not _is_shared(path) or not (names := _redefined(before, after, path)):
            continue
        wanted = dict.fromkeys(names, USERS_PER_NAME)
        for other in _within_reach(path, unchanged()):
            for used in words(other).intersection(wanted):
                users.add(other)
                wanted[used] -= 1
                if not wanted[used]:
                    del wanted[used]
            if not wanted:
                break
    return sorted(users)


def _is_shared(path: str) -> bool:
    title = basename(path)
    if describe(path).package_helpers or _NAMED_AS_SHARED.search(title):
        return True
    return not _NAMED_AS_TESTS.search(title)


def _unchanged_tests(suite: Suite, changed: Collection[str]) -> list[str]:
    return [path for path in suite.paths() if path not in changed and is_test_path(path)]


def _within_reach(path: str, others: Sequence[str]) -> Iterator[str]:
    """The test files that could use this one."""
    language, own = describe(path), language_of(path)
    local = language.package_helpers or basename(path) == language.folder_setup
    folder = join(dirname(path), "") if local else ""
    for other in others:
        if other.startswith(folder):
            entry = language_of(other)
            if entry and own and entry.folder == own.folder:
                yield other


def _redefined(before: Suite, after: Suite, path: str) -> set[str]:
    """The names whose meaning changed, with those defined in terms of them."""
    language = describe(path)
    try:
        old, new = (dict(_definitions(suite.module(path), language)) for suite in (before, after))
    except FileLimitError:
        return set()
    names = {title for title, definition in old.items() if new.get(title) != definition}
    patches = (t for t, each in new.items() if each.kind == "assign" and each[0].kind == "attr")
    names |= {title for title in patches if title not in old}
    words = {title: {*_WORD.findall(each.code)} for title, each in new.items()} if names else {}
    for _ in range(_INDIRECTIONS):
        names |= {title for title, used in words.items() if not names.isdisjoint(used)}
    hooks = [title for title, each in new.items() if is_hook(each)]
    if any(title in names or title not in old for title in hooks):
        names.add(_EVERY_TEST)
    return names


def _definitions(scope: Term, language: Language) -> Iterator[tuple[str, Term]]:
    for member in members_of(scope):
        if member.kind == "assign":
            target, value = member.parts
            yield from keywords(value).items() if target.text == "exports" else ()
            if target.text:
                yield target.text, member
        elif member.kind == "class" or (member.kind == "func" and not language.is_test(member, ())):
            yield member.text, member
