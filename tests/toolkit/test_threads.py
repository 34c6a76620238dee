"""What the workers' threads share, used by several of them at once."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from tests.toolkit.integrity.trees import findings
from toolkit.git.repository import Repository
from toolkit.integrity.languages.catalog import describe

TESTS = {
    "test_a.py": "def test_N():\n    assert f(N) == N\n",
    "a.test.js": "test('N', () => { expect(f(N)).toBe(N); });\n",
    "a_test.go": "func TestN(t *testing.T) { if f(N) != N { t.Fail() } }\n",
    "tests/a.rs": "#[test]\nfn test_N() { assert_eq!(f(N), N); }\n",
}


def suite(path, size):
    return "".join(TESTS[path].replace("N", str(number)) for number in range(size))


@pytest.mark.parametrize("path", TESTS)
def test_large_files_are_parsed_by_several_threads_at_once(path):
    sizes = range(2000, 2004)
    with ThreadPoolExecutor(4) as pool:
        roots = pool.map(describe(path).syntax_tree, [suite(path, size) for size in sizes])
    per_test = describe(path).syntax_tree(suite(path, 1)).named_child_count
    assert [root.named_child_count for root in roots] == [size * per_test for size in sizes]


def test_each_thread_finds_the_weakening_in_its_own_large_file():
    before = suite("test_a.py", 400)

    def weaken(number):
        after = before.replace(f"f({number}) == {number}", f"f({number})")
        return [
            each.split(": ")[1] for each in findings({"test_a.py": before}, {"test_a.py": after})
        ]

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(weaken, (1, 2, 3))) == [["test_1"], ["test_2"], ["test_3"]]


def test_threads_that_read_one_snapshot_each_get_their_own_file(project):
    files = {f"file{number}": str(number) * 200_000 for number in range(8)}
    project.commit(files)
    with closing(Repository.open(project.root)) as repository, ThreadPoolExecutor(4) as pool:
        read = list(pool.map(repository.tree("HEAD").read, [*files] * 5))
    assert read == [text.encode() for text in files.values()] * 5


def test_a_killed_reader_is_replaced_and_no_file_is_taken_for_missing(project):
    with closing(Repository.open(project.root)) as repository:
        tree, others = repository.tree("HEAD"), set(psutil.Process().children())
        first = tree.read("calc.py")
        for _ in range(20):  # Some reads come before the kill has closed the pipe, some after.
            (reader,) = set(psutil.Process().children()) - others
            reader.kill()
            assert (tree.read("calc.py"), tree.read("absent.py")) == (first, None)
