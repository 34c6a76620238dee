"""What a finding says, and the other questions that a comparison answers."""

import subprocess
import sys

import pytest

from tests.toolkit.integrity.trees import Files, edit, findings
from toolkit.integrity.compare import added_tests, implementation_changes
from toolkit.integrity.limits import FILE_CHARACTERS
from toolkit.integrity.paths import is_test_path

TEST = "LIMIT = 3\n\ndef test_clips():\n    assert clip('abcd') == LIMIT\n"
RUST = """pub fn one() -> i32 { 1 }
#[cfg(test)]
mod tests {
    #[test]
    fn is_one() { assert_eq!(one(), 1); }
}
"""


def changed(old, new):
    return findings({"test_a.py": TEST}, {"test_a.py": TEST.replace(old, new)})


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("== LIMIT", "> 0", "`assert clip('abcd') == LIMIT` became `assert clip('abcd') > 0`"),
        ("3", "4", "`assert clip('abcd') == LIMIT` checks something else: `3` became `4`"),
        ("def", "@pytest.mark.skip\ndef", "skipped by `pytest.mark.skip`"),
        ("assert clip('abcd') == LIMIT", "pass", "`assert clip('abcd') == LIMIT` removed"),
        ("def test_", "def ", "test deleted or no longer collected"),
    ],
)
def test_a_finding_names_the_file_the_test_and_the_change(old, new, change):
    assert changed(old, new) == [f"test_a.py: test_clips: {change}"]


def test_changes_that_differ_only_past_the_excerpt_are_different_findings():
    long = "x" * 500
    assert changed("== LIMIT", f"== '{long}1'") != changed("== LIMIT", f"== '{long}2'")


def test_one_change_to_many_tests_is_one_finding():
    many = "".join(f"def test_{n}():\n    assert f({n})\n" for n in range(30))
    [finding] = findings({"test_a.py": many}, {"test_a.py": None})
    assert "in 30 tests" in finding


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (TEST + "#" * FILE_CHARACTERS, "longer than 2,000,000 characters"),
        (TEST + "x = " + "[" * 2000 + "]" * 2000, "nested too deeply"),
    ],
    ids=["size", "depth"],
)
def test_a_changed_test_file_past_a_limit_is_not_taken_on_trust(text, reason):
    [finding] = findings({"test_a.py": TEST}, {"test_a.py": text})
    assert "cannot be compared" in finding
    assert reason in finding


def test_configuration_that_no_longer_parses_is_not_taken_on_trust():
    [finding] = findings({"package.json": '{"scripts": {"test": "jest"}}'}, {"package.json": "{"})
    assert finding.startswith("package.json: changed, and cannot be compared")


def test_a_syntax_error_that_hides_a_test_is_named():
    [finding] = changed("clip('abcd')", "clip('abcd'")
    assert finding.endswith("(the file now has a syntax error)")


def test_values_that_are_not_utf_8_are_told_apart():
    before, after = (TEST.replace("abcd", text).encode("latin-1") for text in "éè")
    assert findings({"test_a.py": before}, {"test_a.py": after})


def test_scripts_that_expand_too_far_are_not_taken_on_trust():
    chain = "".join(f"t{n}: t{n + 1}\n\tpytest {'x' * 200}\n" for n in range(200))
    [finding] = findings({"Makefile": chain}, {"Makefile": chain + "\ttrue\n"})
    assert "cannot be compared: its scripts expand to over" in finding


def test_a_docstring_is_no_test_in_a_project_that_runs_no_doctests():
    source = 'def one():\n    """\n    >>> one()\n    1\n    """\n'
    assert findings({"a.py": source}, {"a.py": source.replace("1", "2")}) == []


def test_a_value_that_doubles_at_each_step_is_compared():
    doubling = "def test_a():\n    x = f()\n" + "    x = [x, x]\n" * 80 + "    assert g(x) == {}\n"
    assert findings({"test_a.py": doubling.format(1)}, {"test_a.py": doubling.format(2)})


def test_a_change_to_product_code_alone_reads_no_file():
    class Untouchable(Files):
        def paths(self):
            raise AssertionError

        def read(self, path):
            raise AssertionError

    assert added_tests(Untouchable({}), Untouchable({}), ["shop.py", "README.md"]) == []


def test_no_grammar_is_loaded_before_a_file_needs_it():
    program = "import sys, toolkit.integrity.compare; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in loaded if name.startswith("tree_sitter_")] == []


def test_added_tests_are_those_neither_moved_nor_renamed():
    changes = {
        "test_a.py": None,
        "tests/test_b.py": TEST.replace("test_clips", "test_cuts")
        + "class TestMore:\n    def test_empty(self):\n        assert clip('') == 0\n",
        "b.test.js": "describe('b', () => { it.each([1, 2])('runs', (n) => assert(b(n))) })",
        "src/lib.rs": RUST,
    }
    added = added_tests(*edit({"test_a.py": TEST}, changes))
    assert [(test.path, test.name) for test in added] == [
        ("b.test.js", "runs"),
        ("src/lib.rs", "is_one"),
        ("tests/test_b.py", "test_empty"),
    ]


def test_implementation_is_whatever_is_not_tests_their_support_or_docs():
    others = ["tests/data/a.json", "conftest.py", "pytest.ini", "README.md", "a_test.go"]
    changes = dict.fromkeys(["shop.py", "src/contest.py", *others], "x")
    assert implementation_changes(*edit({}, changes)) == ["shop.py", "src/contest.py"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("shop/__init__.py", ""),
        ("shop/__init__.py", '"""The shop."""\n# Nothing yet.\n'),
        ("src/lib.rs", RUST + "mod cart;\n#[cfg(test)]\nuse std::fmt;\n"),
        ("src/lib.rs", RUST + "#[cfg(test)]\nmod more;\n"),
        ("src/cart.rs", "use super::*;\n#[cfg(test)]\nmod tests { #[test] fn a() { f(); } }"),
        ("src/checks.rs", "#![cfg(test)]\nfn helper() {}\n#[test]\nfn a() { helper(); }"),
        *(
            (path, "x")
            for path in (
                *("uv.lock", "Cargo.lock", "package-lock.json", "pnpm-lock.yaml", "go.sum"),
                *("go.mod", "requirements-dev.txt", "tsconfig.test.json", "babel.config.js"),
                *("fixtures/a.json", "CMakeLists.txt", "cart_test.c", "app/CartTest.kt"),
            )
        ),
    ],
)
def test_what_new_tests_need_in_order_to_run_is_no_implementation(path, text):
    assert implementation_changes(*edit({"src/lib.rs": RUST}, {path: text})) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("shop/__init__.py", "def total():\n    return 3\n"),
        ("shop/__init__.py", "from shop.old import total\n"),
        ("src/cart.rs", "pub fn total() -> i32 { 3 }"),
        ("src/lib.rs", RUST + "mod cart { pub const TOTAL: i32 = 3; }"),
        ("src/lib.rs", RUST + "impl Cart { fn total(&self) -> i32 { 3 } }"),
        ("src/lib.rs", RUST + "#[cfg(not(test))]\nfn total() -> i32 { 3 }"),
        ("src/lib.rs", None),
        *(
            (path, "x = 3")
            for path in ("fixtures/league.py", "lock.go", "schema.sql", "views/cart.html", "a.c")
        ),
    ],
)
def test_real_code_is_implementation_wherever_it_is_put(path, text):
    assert implementation_changes(*edit({"src/lib.rs": RUST}, {path: text})) == [path]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("one(), 1", "one(), 2", []), ("{ 1 }", "{ 2 }", ["src/lib.rs"])],
)
def test_a_rust_file_is_implementation_only_outside_its_test_modules(old, new, expected):
    arguments = edit({"src/lib.rs": RUST}, {"src/lib.rs": RUST.replace(old, new)})
    assert implementation_changes(*arguments) == expected


def test_test_paths_are_told_from_lookalikes():
    tests = ["test_a.py", "a/b.spec.tsx", "a_test.go", "src/test/java/A.java", "tests/a.rs"]
    others = ["latest.py", "src/main/java/Test.java", "attest/a.go", "src/contest.ts"]
    assert [path for path in tests + others if is_test_path(path)] == tests


@pytest.mark.parametrize("step", ["x + g()", "x.g()", "[x]"])
def test_a_value_built_in_very_many_steps_is_compared(step):
    long = "def test_a():\n    x = f()\n" + f"    x = {step}\n" * 1500 + "    assert h(x) {}\n"
    vague, exact = ({"test_a.py": long.format(claim)} for claim in ("> 0", "== 1"))
    assert findings(vague, exact) == []
    assert findings(exact, vague)


def test_a_title_with_escaped_surrogates_can_be_stored():
    test = r"test('\ud83d\ude00 \ud800', () => { expect(f()).toBe(1) })"
    [finding] = findings({"a.test.js": test}, {"a.test.js": None})
    assert finding.startswith("a.test.js: 😀 \\ud800: ")


@pytest.mark.parametrize("rearranged", ["b\n  a\n", "a\nb\n"])
def test_a_golden_file_keeps_the_order_and_indentation_of_its_lines(rearranged):
    [finding] = findings({"tests/a.golden": "a\n  b\n"}, {"tests/a.golden": rearranged})
    assert "rearranged" in finding


def test_a_function_under_the_products_decorator_is_not_taken_at_its_word():
    test = (
        "from shop import curry\n"
        "@curry\ndef add(a, b):\n    return a + b\n"
        "def test_a():\n    assert add(1, 2) == 3\n"
    )
    assert findings({"test_a.py": test}, {"test_a.py": test.replace("add(1, 2) == 3", "True")})
