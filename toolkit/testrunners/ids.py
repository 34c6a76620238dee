"""Matching the ids that runners give to tests with the tests in the source."""

import re
from pathlib import PurePosixPath

PLACEHOLDER = re.compile(r"%[sdifjop#$]|\$\{[^{}]*\}|\$[\w.]+")
_SCRIPT_FILE = re.compile(r"(?:/.*|[._-](?:test|spec))\.[cm]?[jt]sx?$")


def names_test(test_id: str, path: str, name: str) -> bool:
    """Whether a runner's id is the test that the file at `path` declares as `name`."""
    if path.endswith(".go"):
        test = test_id.partition("::")[2]
        return name in test.split("/") or test.endswith("/" + name.replace(" ", "_"))
    if path.endswith(".rs"):
        return name in test_id.split("::")[-2:]
    if path.endswith((".py", ".java", ".kt")):
        return name in test_id and _names_function(test_id, path, name)  # The quick half first.
    file, _, title = test_id.partition(" > ")
    if not _SCRIPT_FILE.search(file):
        title = test_id
    elif not same_file(file.rpartition(" ")[2], path.rpartition(" ")[2]):
        return False
    return f" > {name} > " in f" > {title} > " or _fills(name, title.rpartition(" > ")[2])


def names_file(test_id: str, path: str) -> bool:
    """Whether a runner's id places the test in that file, which need not declare it.

    It may be inherited, imported, generated, or an example in the file's documentation.
    """
    file = re.split(r"::| > | -(?: |$)", test_id, maxsplit=1)[0]
    return file != test_id and same_file(file, path)


def _names_function(test_id: str, path: str, name: str) -> bool:
    without_parameters = re.split(r"[\[(]", test_id, maxsplit=1)[0]
    file, separator, inner = without_parameters.partition("::")
    if separator:
        return inner.rpartition("::")[2] == name and same_file(file, path)
    *owners, method = re.split(r"[.$]| > ", without_parameters)
    return method == name and PurePosixPath(path).stem in (*owners, "__init__")


def same_file(reported: str, path: str) -> bool:
    """A runner's paths start at its own root, which may be above or below the repository's."""
    one, other = f"/{reported.lstrip('./')}", f"/{path.lstrip('./')}"
    return one.endswith(other) or other.endswith(one)


def _fills(template: str, title: str) -> bool:
    """Whether the title is a table-driven test's, such as `adds %i and %i`, with values in it."""
    first, *rest = PLACEHOLDER.split(template)
    if not rest or not title.startswith(first):
        return False
    position = len(first)
    for piece in rest[:-1]:
        if (found := title.find(piece, position)) < 0:
            return False
        position = found + len(piece)
    return title[position:].endswith(rest[-1])
