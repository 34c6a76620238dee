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


def followed(work):
    return [each for each in work if "\n" not in each]


def test_a_file_that_is_as_it_was_at_the_last_check_is_not_read_again(work):
    first = {"tests/test_a.py": PROJECT["tests/test_a.py"] + "def test_new():\n    same(f(), 1)\n"}
    assert findings(PROJECT, first) == []
    assert followed(work) == ["test_new"]  # The others are the same on both sides.
    work.clear()
    edited = "def test_b():\n    assert total(1) == 1\n    assert total(2) == 2\n"
    assert findings(PROJECT, first | {"tests/test_b.py": edited}) == []
    assert work == [PROJECT["tests/test_b.py"], edited, "test_b", "test_b"]


def test_a_new_file_is_followed_only_where_it_may_hold_what_was_lost(work):
    added = "def test_other():\n    assert price(1)\ndef test_near():\n    assert total(1) == 1\n"
    emptied = {"tests/test_b.py": "def test_b():\n    assert price(2)\n", "tests/test_c.py": added}
    assert findings(PROJECT, emptied) == []
    assert followed(work) == ["test_b", "test_b", "test_near"]


def test_only_a_test_with_the_same_names_is_followed_in_search_of_a_deleted_one(work):
    kept = "def test_far():\n    assert total(B) == 1\ndef test_near():\n    assert total(A) == 2\n"
    deleted = "def test_gone():\n    assert total(A) == 1\n"
    assert findings({"test_a.py": kept + deleted}, {"test_a.py": kept})
    assert followed(work) == ["test_gone", "test_near"]


@pytest.mark.parametrize(
    ("path", "deleted", "kept"),
    [
        (
            "test_a.py",
            "def test_a(tmp_path): assert f(tmp_path)\n",
            "def test_b(tmpdir): assert f(tmpdir)\n",
        ),
        ("test_a.py", "def test_a(): assert f(A)\n", "B = A\ndef test_b(): assert f(B)\n"),
        (
            "a.test.js",
            "test('a', () => { assert.ok(f(jest.now)) });\n",
            "test('b', () => { assert.ok(f(vi.now)) });\n",
        ),
        (
            "a.test.js",
            "test('a', () => { assert.throws(() => f(), TypeError) });\n",
            "test('b', () => { assert.throws(() => f(), { name: 'TypeError' }) });\n",
        ),
    ],
)
def test_a_deleted_test_is_no_loss_if_another_repeats_it_in_other_words(path, deleted, kept):
    assert findings({path: kept + deleted}, {path: kept}) == []


def test_an_import_is_looked_up_anew_in_another_folder_and_in_another_tree():
    test = "from helpers import same\ndef test_a():\n    same(total(1), 1)\n"
    project = {"tests/a/test_a.py": test, "tests/b/test_b.py": test}
    assert findings(project, {"tests/a/test_a.py": f"{test}\n"}) == []
    for folder in "ab":
        helpers = f"tests/{folder}/helpers.py"
        before = project | {helpers: PROJECT["tests/helpers.py"]}
        [found] = findings(before, {helpers: "def same(a, b):\n    assert a\n"})
        assert f"tests/{folder}/test_{folder}.py" in found


def test_a_statement_that_was_read_before_means_what_its_new_surroundings_make_it():
    text = "#[test]\nfn a() { let n = 1; let sum = total(n); assert_eq!(sum, 2); }\n"
    [found] = findings({"tests/a.rs": text}, {"tests/a.rs": text.replace("n = 1", "n = 3")})
    assert "`1` became `3`" in found


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("test_a.py", "N = 1\ndef a(): assert f(N)\ndef b(): a()\ndef test_a(): b()\n"),
        ("test_a.py", "class TestA:\n  def a(self): assert f(1)\n  def test_a(self): self.a()\n"),
        ("test_a.py", "@fixture\ndef a(): return 1\ndef test_a(a): assert f(a)\n"),
        ("a.test.js", "const $ = () => expect(f(1)).toBe(2);\ntest('a', () => { $() });\n"),
        ("a.test.js", "test('a', (t) => { t.test('b', (t) => { t.ok(f(1)) }) });\n"),
        (
            "a.test.js",
            "function it(x) {}\ntest('a', (t) => { t.it('b', (t) => { t.ok(f(1)) }) });\n",
        ),
        (
            "ATest.java",
            "class ATest { static Stream<Integer> rows() { return Stream.of(1); }\n"
            '@ParameterizedTest @MethodSource("rows") void a(int n) { assertTrue(f(n)); } }\n',
        ),
    ],
)
def test_a_change_to_anything_that_a_test_can_reach_is_found(path, text):
    assert findings({path: text}, {path: text.replace("1", "3")})


def test_a_step_that_a_loop_takes_fewer_times_is_found():
    text = "def test_a():\n    for _ in range(3):\n        tick(clock)\n    assert clock.late\n"
    assert findings({"test_a.py": text}, {"test_a.py": text.replace("3", "2")})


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
    # With nothing kept, no two tests are taken for twins either.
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
