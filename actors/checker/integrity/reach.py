"""Finds the unchanged test files that an edit reaches through a helper which they share."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname

from actors.checker.integrity.discovery import is_hook
from actors.checker.integrity.paths import is_test_path, language_of
from actors.checker.integrity.suite import Suite, UnreadableError, describe
from actors.checker.integrity.terms import Term

# A weakened helper shows in any of its users, so a few for each name are enough.
USERS_PER_NAME = 10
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
