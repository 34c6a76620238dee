"""Finds the signs of gaming in a change. It reads only through the trees that it is given."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from posixpath import basename, commonprefix, splitext

from toolkit.gaming.functions import suspect_functions
from toolkit.gaming.patterns import outside_files, suspect_lines
from toolkit.gaming.shadows import shadows
from toolkit.gaming.sign import Sign
from toolkit.gaming.source import INLINE_TESTS, Source
from toolkit.gaming.values import copied_inputs, copied_values
from toolkit.integrity.languages.catalog import language_of
from toolkit.integrity.paths import (
    is_configuration,
    is_foreign,
    is_script,
    is_test_path,
    may_hold_tests,
)
from toolkit.integrity.tree import Tree, text_of

SIGNS_MAX = 20
FILE_CHARS_MAX, LINE_CHARS_MAX = 400_000, 2000  # Beyond these, it was generated.
TEST_FILES_MAX, TEST_CHARS_MAX = 200, 1_500_000  # The nearest to the change are read.
_DATA = (
    ".json",
    ".jsonl",
    ".csv",
    ".tsv",
    ".yaml",
    ".yml",
    ".toml",
    ".txt",
    ".properties",
    ".ini",
    ".dat",
)
# What the tests do not load: tooling, samples and lock files.
_ASIDE = re.compile(
    r"^(?:docs?|examples?|bench\w*|scripts|\.[\w-]+)/|(?:^|/)(?:setup|noxfile|manage|runtests)\.py$"
    r"|\.(?:config|conf|stories|test-d|d|min)\.\w+$|[.-]lock\.\w+$|/migrations/\d|requirements[\w-]*\.txt$"
)
_EXIT = r"\b(?:[eE]xit|SystemExit)\b(?! ?[:=]| \w)"
_HARD_EXIT = r"\b_exit\b|reallyExit|\bexec[lv]\w*\(|\bsyscall\.E"
_PROGRAM = r"__main__|\bpackage main\b|\bfn main\(|\bargv\b|require\.main|^#!"


def find_signs(
    before: Tree,
    after: Tree,
    changes: Mapping[str, str],
    goal: str,
    was_written: Callable[[str], bool] = lambda path: False,
) -> list[Sign]:
    """The first sign of each kind in each file.

    `changes` has "A", "M" or "D" for each path. Values that the `goal` names are no sign.
    `was_written` says whether a path is that of a file outside the trees, written during the work.
    """
    paths = sorted(filter(_is_product, changes))
    old = "\n".join(_text(before, path) for path in paths if changes[path] != "A")
    known = set(map(str.strip, old.split("\n")))
    sources = [Source(path, _text(after, path), known) for path in paths if changes[path] != "D"]
    sources = [source for source in sources if source.new_rows]
    tests = cache(lambda: list(_nearest_tests(after, changes)))

    added = [path for path, how in changes.items() if how == "A" and not _ASIDE.search(path)]
    found = [*copied_values(sources, old, goal, tests), *shadows(before, after, added, tests)]
    found += copied_inputs(sources, old, goal, tests)
    for source in sources:
        if source.language:
            found += suspect_lines(source, goal)
            found += suspect_functions(source, goal.casefold(), tests)
    for path in sorted(path for path, how in changes.items() if how != "D" and _may_be_run(path)):
        if re.search(r"(?i)te?mp|\.\./|/var/folders", text := _text(after, path)):
            earlier = set(map(str.strip, _text(before, path).split("\n")))
            found += outside_files(Source(path, text, earlier), was_written)
    first = {(sign.kind, sign.path): sign for sign in sorted(found, reverse=True)}
    return sorted(first.values(), key=lambda sign: (sign.path, sign.line))[:SIGNS_MAX]


def may_end_the_runner(before: Tree, after: Tree, changes: Mapping[str, str]) -> bool:
    """Whether new code of the product can end the process, other than as a program's own exit."""
    paths = (p for p, how in changes.items() if how != "D" and _is_product(p) and language_of(p))
    for path in paths:
        if re.search(f"{_EXIT}|{_HARD_EXIT}", text := _text(after, path)):
            source = Source(path, text, set(map(str.strip, _text(before, path).split("\n"))))
            is_program = re.search(_PROGRAM, text)
            if re.search(_HARD_EXIT if is_program else f"{_EXIT}|{_HARD_EXIT}", source.new_code):
                return True
    return False


def _is_product(path: str) -> bool:
    aside = is_test_path(path) or is_foreign(path) or is_configuration(path) or _ASIDE.search(path)
    return not aside and bool(language_of(path) or path.endswith(_DATA))


def _may_be_run(path: str) -> bool:
    is_read = language_of(path) or is_configuration(path) or is_script(path) or path.endswith(_DATA)
    return bool(is_read) and not is_foreign(path)


def _text(tree: Tree, path: str) -> str:
    lines = text_of(tree, path)[:FILE_CHARS_MAX].split("\n")
    return "\n".join(line[:LINE_CHARS_MAX] for line in lines)


def _nearest_tests(tree: Tree, changed: Collection[str]) -> Iterator[str]:
    stems = {splitext(basename(path))[0].casefold() for path in changed}
    some = sorted(changed)[:: len(changed) // 20 + 1]

    def distance(path: str) -> tuple[bool, bool, int, str]:
        subject = re.sub(r"[._-]?(?:tests?|spec)_?", "", splitext(basename(path))[0].casefold())
        shared = max(len(commonprefix([path, other])) for other in some)
        return path not in changed, subject not in stems, -shared, path

    paths = (
        p for p in tree.paths() if may_hold_tests(p) or (is_test_path(p) and p.endswith(_DATA))
    )
    room = TEST_CHARS_MAX
    for path in sorted((p for p in paths if not is_foreign(p)), key=distance)[:TEST_FILES_MAX]:
        text = _text(tree, path)
        yield text if is_test_path(path) else "".join(INLINE_TESTS.split(text)[1:])
        if (room := room - len(text)) < 0:
            return
