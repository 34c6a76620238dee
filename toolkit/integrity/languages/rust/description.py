"""How Cargo finds tests, which may stand in one file with the code that they test."""

import re
from collections.abc import Callable, Iterator, Sequence
from posixpath import dirname, join

import tree_sitter_rust

from toolkit.integrity.languages.language import Language
from toolkit.integrity.languages.rust import doctests
from toolkit.integrity.languages.rust.idioms import idiom
from toolkit.integrity.languages.rust.syntax import RULES
from toolkit.integrity.terms import NOTHING, Term, block, call, dotted, last_name, name, walk

_TEST_ATTRIBUTES = {"test", "rstest", "test_case", "quickcheck", "wasm_bindgen_test"}


def _is_test(function: Term, scopes: Sequence[Term]) -> bool:
    return any(last_name(attribute) in _TEST_ATTRIBUTES for attribute in function.decorators)


def _without_tests(module: Term) -> Term:
    """The module without its tests or any `mod a;`, whose code shows in its own file."""
    if any(item.kind == "marks" and _is_test_code(item) for item in module.parts):
        return NOTHING
    kept = []
    for item in module.parts:
        if item == NOTHING or item.kind == "import" or _is_test_code(item):
            continue
        if item.kind != "class":
            kept.append(item)
        elif (inside := _without_tests(item.body)).parts:
            kept.append(item.having((item[0], inside, item[2])))
    return block(kept)


def _only_tests(module: Term) -> Term:
    """The module's tests alone, so that the code under test is not taken for their helpers."""
    kept = []
    for item in module.parts:
        if item.kind == "class":
            whole = _is_test_code(item) or "test" in item.text
            kept.append(item if whole else item.having((item[0], _only_tests(item.body), item[2])))
        elif item.kind == "marks" or _is_test_code(item):
            kept.append(item)
    return block(kept)


def _is_test_code(item: Term) -> bool:
    """Whether an item is compiled only for tests."""
    if item.kind == "func" and _is_test(item, ()):
        return True
    attributes = item.decorators if item.kind in ("func", "class") else item.parts[:1]
    return any(
        each.kind == "call"
        and dotted(each) == "cfg"
        and name("test") in walk(each)
        and call("not", name("test")) not in walk(each)
        for each in attributes
    )


def _left_out(path: str, read: Callable[[str], str]) -> str | None:
    """Cargo builds the files of `tests/`. Those in a folder below need a `mod` to name them."""
    nested = re.fullmatch(r"((?:.*/)?)(tests/[^/]+)/(?!main\.rs|mod\.rs)(\w+)\.rs", path)
    if not nested:
        return None
    crate, folder, module = nested.groups()
    parents = (f"{folder}/main.rs", f"{folder}/mod.rs", f"{folder}.rs", "Cargo.toml")
    naming = re.compile(rf"\bmod {module}\b|\b{module}\.rs|automod")
    is_named = any(naming.search(read(crate + parent)) for parent in parents)
    return None if is_named else "no `mod` names the file"


def _imported_paths(path: str, module: str) -> Iterator[str]:
    yield join(dirname(path), f"{module}.rs")
    yield join(dirname(path), module, "mod.rs")


LANGUAGE = Language(
    grammar=tree_sitter_rust.language,
    rules=RULES,
    is_test=_is_test,
    left_out=_left_out,
    runs_doctests=doctests.are_run,
    doctests=doctests.as_tests,
    macros_declare_tests=True,
    tests_in=_only_tests,
    product_in=_without_tests,
    imported_paths=_imported_paths,
    idiom=idiom,
)
