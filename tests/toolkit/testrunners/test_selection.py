"""Which command runs only some of a project's tests."""

import json
import re
import shlex

import pytest

from toolkit.testrunners.filters import Wanted
from toolkit.testrunners.selection import TESTS_MAX, narrowed

PY, JS = Wanted("tests/test_a.py", "test_new"), Wanted("src/a.test.js", "adds")
K, TITLE = "-k '(test_a.py and test_new)'", "'--testNamePattern=(?:adds)$'"
THROUGH_ANY = 'export PYTEST_ADDOPTS="$PYTEST_ADDOPTS "'
BINS = 'PATH="$PWD/node_modules/.bin:$PATH"'


def package(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


def select(folder, command, test=None, ids=(), files=None, environment=None):
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return narrowed(command, folder, environment or {}, [test] if test else [], ids)


@pytest.mark.parametrize(
    ("command", "test", "files", "expected"),
    [
        ("uv run pytest tests", PY, {}, f"uv run pytest tests {K}"),
        ("cd api && pytest && mypy", PY, {}, f"cd api && pytest {K} && mypy"),
        ("./manage.py test", PY, {}, "./manage.py test -k '*.test_new'"),
        ("make test", PY, {"Makefile": "test:\n\t@pytest\n"}, f"(pytest {K}\n)"),
        ("npm test", JS, package(test="tsc && jest"), f"npm test -- {TITLE} a.test.js"),
        ("pnpm test", JS, package(test="vitest run"), f"pnpm test {TITLE} a.test.js"),
        ("npx jest src", JS, {}, f"npx jest src {TITLE}"),
        ("jest --testPathPattern=unit", JS, {}, f"jest --testPathPattern=unit {TITLE}"),
        ("pytest", PY, {"pytest.ini": "[pytest]\naddopts = -q -m 'not slow'"}, f"pytest {K}"),
        ("yarn test", JS, package(test="mocha"), "yarn test '--grep=/(?:adds)$/'"),
        (
            "npm test",
            JS,
            package(test="node --test src/"),
            f"({BINS}; node --test '--test-name-pattern=(?:adds)$' src/\n)",
        ),
        ("cargo test -p core", Wanted("a.rs", "adds"), {}, "cargo test -p core -- adds"),
        (
            "go test ./...",
            Wanted("a_test.go", "TestAdd"),
            {},
            "go test ./... -count=1 '-run=^(TestAdd)$'",
        ),
    ],
)
def test_the_options_reach_the_runner(tmp_path, command, test, files, expected):
    assert select(tmp_path, command, test, files=files) == expected


def test_pytest_selects_behind_a_recipe_that_only_make_can_run(tmp_path):
    files = {"Makefile": "test: build\n\t$(PYTHON) -m pytest\n"}
    command = select(tmp_path, "make test", PY, files=files)
    assert command.startswith(THROUGH_ANY)
    assert command.endswith("; make test")


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("./check", {}),
        ("tox", {}),
        ("pytest -k 'not slow'", {}),
        ("pytest a && pytest b", {}),
        ("cargo test parser", {}),
        ("cargo test --lib parser", {}),
        ("cargo test -- --nocapture parser", {}),
        ("PYTEST_ADDOPTS='-k fast' pytest", {}),
        ("pytest", {"pytest.ini": "[pytest]\naddopts =\n  -q\n  -k 'not live'"}),
        ("pytest api/tests", {"api/pyproject.toml": 'addopts = ["-k", "not live"]'}),
        ("pytest -c ci.ini", {"ci.ini": "[pytest]\naddopts = -k fast"}),
        ("cd api && pytest", {".git": "", "api/a.py": "", "tox.ini": "addopts = -k fast"}),
        ("mocha", {".mocharc.json": '{"grep": "@slow", "invert": true}'}),
        ("vitest run", {"vitest.config.ts": "export default {test: {testNamePattern: /a/}}"}),
        ("mocha --grep slow --invert", {}),
        ("pnpm -r test", package(test="jest")),
        ("npm test", package(pretest="tsc", test="node --test dist/")),
        ("make test", {"Makefile": "test: build\n\tjest\n"}),
        ("make test", {"Makefile": "export A=1\ntest:\n\tjest\n"}),
    ],
)
def test_there_is_no_command_where_selecting_is_not_sure_to_work(tmp_path, command, files):
    assert select(tmp_path, command, Wanted("a", "test_new"), files=files) == ""


@pytest.mark.parametrize(
    ("command", "environment"),
    [("pytest", {"PYTEST_ADDOPTS": "-k 'not live'"}), ("go test", {"GOFLAGS": "-run=Unit"})],
)
def test_a_filter_in_the_environment_is_not_replaced(tmp_path, command, environment):
    assert select(tmp_path, command, Wanted("a", "TestNew"), environment=environment) == ""


@pytest.mark.parametrize(
    ("command", "reported", "expected"),
    [
        ("pytest", "tests/test_a.py::Group::test_new[a::b]", K),
        ("python -m unittest", "tests.test_a.Group.test_new", "-k '*.test_new'"),
        ("vitest", "|web| src/a.test.js > sums > adds", f"{TITLE} a.test.js"),
        ("go test", "example.com/a::TestAdd/two", "-count=1 '-run=^(TestAdd)$'"),
        ("cargo test", "sums::tests::adds", "-- adds"),
    ],
)
def test_a_test_is_found_by_the_id_that_its_runner_reported(tmp_path, command, reported, expected):
    assert select(tmp_path, command, ids=[reported]) == f"{command} {expected}"


def test_a_title_stays_text_and_a_table_row_fills_its_gaps(tmp_path):
    title = "it's $(rm x) [%i] a/b"
    *_, option = shlex.split(select(tmp_path, "jest src", Wanted("a.test.js", title)))
    pattern = option.removeprefix("--testNamePattern=")
    assert re.search(pattern, "sums it's $(rm x) [12] a/b")
    assert not re.search(pattern, "sums it's rm x 1 a/b")


def test_no_tests_or_very_many_are_not_selected(tmp_path):
    assert select(tmp_path, "pytest") == ""
    assert select(tmp_path, "pytest", ids=[f"a.py::test_{n}" for n in range(TESTS_MAX + 1)]) == ""
