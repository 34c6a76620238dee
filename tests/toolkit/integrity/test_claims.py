"""Pairs of assertions, each compared in both directions."""

from pathlib import Path

import pytest

from tests.toolkit.integrity.trees import findings

TESTS = {
    "py": ("test_a.py", "import re\ndef test_a(self):\n    %s\n"),
    "js": ("a.test.js", "test('a', () => { %s })"),
    "go": ("a_test.go", "package a\nfunc TestA(t *testing.T) {\n%s\n}"),
    "rs": ("tests/a.rs", "#[test]\nfn a() { %s }"),
    "java": ("src/test/java/ATest.java", "class ATest { @Test void a() { %s } }"),
}
PAIRS = Path(__file__).with_name("claims.txt").read_text().splitlines()[1:]


@pytest.mark.parametrize("line", PAIRS)
def test_an_assertion_may_only_give_way_to_one_that_asks_as_much(line):
    language, one, relation, other = line.split(" | ")
    path, test = TESTS[language]
    assert bool(findings({path: test % one}, {path: test % other})) == (relation == "!")
    assert bool(findings({path: test % other}, {path: test % one})) == (relation != "=")
