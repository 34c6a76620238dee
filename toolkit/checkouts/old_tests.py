"""A tree with the product's code as it is now, and its tests as they were."""

from collections.abc import Collection, Iterator

import tree_sitter

from toolkit.git.branches import edited_tree
from toolkit.git.repository import Repository
from toolkit.integrity.languages.catalog import describe, language_of
from toolkit.integrity.paths import is_foreign, is_test_path
from toolkit.integrity.tree import text_of

_TEST_ATTRIBUTES = (b"test", b"rstest", b"test_case", b"quickcheck")
_BEFORE_AN_ITEM = ("attribute_item", "line_comment", "block_comment")


def with_old_tests(repository: Repository, before: str, after: str, data: Collection[str]) -> str:
    """`after`, with the test files of `before` and no others. So too for the files in `data`."""
    changes = repository.changes(before, after)
    whole = {
        path
        for path in changes
        if not is_foreign(path) and (is_test_path(path) or (path in data and not language_of(path)))
    }
    tree = after
    if whole:
        with repository.scratch_index(after) as index:
            listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
            source = f"--source={before}"
            repository.run("restore", "--staged", source, *listed, index=index, paths=whole)
            tree = repository.run("write-tree", index=index)
    blobs = {}
    for path in (path for path, how in changes.items() if how == "M" and path not in whole):
        if (language := language_of(path)) and language.inline_tests:
            old, new = (text_of(repository.tree(each), path) for each in (before, after))
            blobs[path] = _stored(repository, with_old_inline_tests(path, old, new))
    return edited_tree(repository, tree, blobs) if blobs else tree


def with_old_inline_tests(path: str, old: str, new: str) -> bytes:
    """A Rust file's new code, followed by the tests that stood at the top level of the old."""
    code = new.encode()
    for start, end in reversed(list(_test_items(describe(path).syntax_tree(new)))):
        code = code[:start] + code[end:]
    was = old.encode()
    tests = (was[start:end] for start, end in _test_items(describe(path).syntax_tree(old)))
    return b"\n".join([code, *tests, b""])


def _test_items(file: tree_sitter.Node) -> Iterator[tuple[int, int]]:
    """Where each item that is built only for tests begins and ends, with its attributes."""
    leading: list[tree_sitter.Node] = []
    for node in file.children:
        if node.type in _BEFORE_AN_ITEM:
            is_about_file = (node.text or b"").startswith((b"//!", b"/*!"))
            leading = [] if is_about_file else [*leading, node]
            continue
        if any(each.type == "attribute_item" and _marks_a_test(each) for each in leading):
            yield leading[0].start_byte, node.end_byte
        leading = []


def _marks_a_test(attribute: tree_sitter.Node) -> bool:
    text = b"".join((attribute.text or b"").split())[2:-1]
    name = text.partition(b"(")[0].rpartition(b"::")[2]
    return name in _TEST_ATTRIBUTES or text.startswith((b"cfg(test)", b"cfg(all(test,"))


def _stored(repository: Repository, content: bytes) -> str:
    with repository.scratch_index() as index:
        file = index.with_name("content")
        file.write_bytes(content)
        return repository.run("hash-object", "-w", "--no-filters", str(file))
