"""How `go test` finds tests and their helpers, and how TestMain can hide their failures."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename

import tree_sitter_go

from toolkit.integrity.languages.go.idioms import idiom
from toolkit.integrity.languages.go.syntax import RULES
from toolkit.integrity.languages.language import Language
from toolkit.integrity.terms import Term, last_name, name, quoted, walk

_PLATFORM = re.compile(r"_(windows|darwin|linux|plan9|js|wasm|\w+bsd|android|arm64|386)_test\.go$")
_HELPERS = re.compile(r"(help|util|common|main|fixture|setup|shared|data|cases)\w*_test\.go$")


def _uncollected(path: str, scopes: Sequence[Term]) -> Iterator[str]:
    if not path.endswith("_test.go") or basename(path).startswith(("_", ".")):
        yield "the file is not named like a test"
    if platform := _PLATFORM.search(path):
        yield f"the file is built only for {platform[1]}"


def _is_test(function: Term, scopes: Sequence[Term]) -> bool:
    named_so = re.match(r"(Test(?!Main$)|Fuzz)(?![a-z])", function.text)
    return bool(named_so) or name("example") in function.decorators


def _overrides(module: Term) -> Iterator[tuple[Term, str]]:
    for member in module.parts:
        if member.kind == "func" and member.text == "TestMain" and not _reports_result(member):
            yield member.body, f"TestMain drops the result of the tests: {quoted(member.body.code)}"


def _reports_result(main: Term) -> bool:
    calls = [each for each in walk(main.body) if each.kind == "call"]
    runner = main.parameters[0] if main.parameters else None
    runs = any(runner in each.arguments or runner in each.callee.parts for each in calls)
    exits_clean = any(last_name(each) == "Exit" and each[-1].text == "0" for each in calls)
    flags = {each[1].text for each in calls if last_name(each) == "Set" and each.arguments}
    return runs and not exits_clean and not flags & {"test.run", "test.skip"}


LANGUAGE = Language(
    grammar=tree_sitter_go.language,
    rules=RULES,
    is_test=_is_test,
    uncollected=_uncollected,
    overrides=_overrides,
    libraries=lambda text: {"testify", "quicktest"},
    idiom=idiom,
    package_helpers=_HELPERS,
)
