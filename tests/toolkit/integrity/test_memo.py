"""What is kept of earlier comparisons saves work, and never changes a finding."""

import pytest

from tests.toolkit.integrity.trees import findings, recorded_cases, written_cases
from toolkit.integrity.interpreter.discovery import Discovery
from toolkit.integrity.languages.language import Language
from toolkit.integrity.limits import MEMO
from toolkit.memo import Memo

TESTS = "".join(f"def test_{n}():\n    same(total({n}), {n})\n" for n in range(5))
PROJECT = {
    "tests/helpers.py": "def same(a, b):\n    assert a == b\n",
    "tests/test_a.py": f"from helpers import same\n{TESTS}",
    "tests/test_b.py": "def test_b():\n    assert total(1) == 1\n",
}


@pytest.fixture
def work(monkeypatch):
    """The titles of the tests that are followed, and the texts that are parsed."""
    done = []
    for owner, method in ((Discovery, "follow"), (Language, "syntax_tree")):
        real = getattr(owner, method)

        def noted(self, first, *rest, real=real):
            done.append(first)
            return real(self, first, *rest)

        monkeypatch.setattr(owner, method, noted)
    MEMO.clear()
    return done


def test_a_file_that_is_as_it_was_at_the_last_check_is_not_read_again(work):
    first = {"tests/test_a.py": PROJECT["tests/test_a.py"] + "def test_new():\n    same(f(), 1)\n"}
    assert findings(PROJECT, first) == []
    assert [each for each in work if "\n" not in each] == [
        *(f"test_{n}" for n in range(5)),  # Once for both sides.
        "test_new",
    ]
    work.clear()
    edited = "def test_b():\n    assert total(1) == 1\n    assert total(2) == 2\n"
    assert findings(PROJECT, first | {"tests/test_b.py": edited}) == []
    assert work == [PROJECT["tests/test_b.py"], "test_b", edited, "test_b"]


@pytest.mark.parametrize(
    "change",
    [
        {"tests/helpers.py": "def same(a, b):\n    pass\n"},
        {"tests/conftest.py": "@fixture(autouse=True)\ndef off():\n    pytest.skip()\n"},
        {"tests/test_a.py": f"{PROJECT['tests/test_a.py']}pytestmark = pytest.mark.skip\n"},
        {"tests/test_a.py": f"{PROJECT['tests/test_a.py']}def total(n):\n    return n\n"},
        {"tests/test_a.py": None, "tests/a.py": PROJECT["tests/test_a.py"]},
    ],
)
def test_a_test_that_was_followed_before_is_followed_again_amid_other_things(change):
    harmless = {"tests/test_a.py": PROJECT["tests/test_a.py"] + "\n"}
    assert findings(PROJECT, harmless) == []
    assert findings(PROJECT, harmless | change)


def test_labelled_edits_have_the_findings_that_they_have_with_nothing_kept(monkeypatch):
    cases = [*recorded_cases(), *written_cases()][::25]
    kept = [findings(case["before"], case["after"]) for case in cases]
    monkeypatch.setattr(MEMO, "get", lambda key, compute, size=0: compute())
    assert kept == [findings(case["before"], case["after"]) for case in cases]


def test_a_memo_is_emptied_only_once_it_has_outgrown_its_bound():
    memo = Memo(10)
    memo.get("a", lambda: 1, size=10)
    memo.trim()
    assert memo.get("a", lambda: 2) == 1
    memo.get("b", lambda: 1, size=1)
    memo.trim()
    assert memo.get("a", lambda: 2) == 2
