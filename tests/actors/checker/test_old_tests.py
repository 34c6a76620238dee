"""The facts about changed tests, from real runs of their old versions."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from actors.checker.verification.authorship import written_by_fleet
from actors.checker.verification.change_facts import Subject
from events import values
from tests.actors.checker.rig import one_round
from tests.support.project import PYTEST, UNITTEST
from toolkit.checkouts.old_tests import with_old_inline_tests
from toolkit.git.repository import Repository

TESTS = """\
import unittest
from pathlib import Path

import limits


class Limits(unittest.TestCase):
    def test_limit(self):
        self.assertEqual(limits.LIMIT, 20)

    def test_name(self):
        self.assertEqual(limits.NAME, "a")
        self.assertTrue(limits.NAME.islower())

    def test_banner(self):
        self.assertEqual(limits.BANNER, Path("tests/banner.golden").read_text())
"""
FILES = {
    "limits.py": 'LIMIT = 20\nNAME = "a"\nBANNER = "hi"\n',
    "test_limits.py": TESTS,
    "tests/banner.golden": "hi",
}


def edit(path, change):
    return f"sed '{change}' {path} > ../edited && cp ../edited {path}; "


LOWER = edit("limits.py", "s/20/10/")
EXPECT_LOWER = edit("test_limits.py", "s/20/10/")
DROP = edit("test_limits.py", "/islower/d")
SKIP = edit(
    "test_limits.py", r"s/^    def test_limit/    @unittest.skip(\"x\")\n&/".replace('\\"', '"')
)
BANNER = edit("limits.py", "s/hi/hello/") + "printf hello > tests/banner.golden; "


def facts_after(project, script, files=FILES, **settings):
    project.commit(files)
    check = one_round(project, script, flaky_reruns=0, **settings).checks.judged
    places = (change.test.rpartition(" ")[2] or change.path for change in check.weakenings)
    return dict(zip(places, check.change_facts.facts, strict=True)), check.change_facts


def test_each_change_gets_the_result_of_its_own_old_test(empty):
    facts, found = facts_after(empty, LOWER + EXPECT_LOWER + DROP + BANNER)
    assert facts == {
        "test_limit": "old_fails",
        "test_name": "old_passes",
        "tests/banner.golden": "old_fails",
    }
    assert "10 != 20" in found.output


@pytest.mark.parametrize("test", [UNITTEST, f"{UNITTEST} 2>/dev/null"])
def test_a_test_that_is_skipped_while_it_fails_is_told_from_one_that_changed(empty, test):
    assert facts_after(empty, LOWER + SKIP, test=test)[0] == {"test_limit": "skipped_failing"}


@pytest.mark.parametrize(
    ("row", "fact"),
    [
        ("pytest.param(2, 4, marks=pytest.mark.skip)", "skipped_failing"),
        pytest.param("(2, 3)", "old_fails", marks=pytest.mark.slow),
    ],
)
def test_so_is_one_row_of_a_table(empty, row, fact):
    table = '@pytest.mark.parametrize("x, y", [(1, 2), (2, 4)])\ndef test_f(x, y): assert f(x) == y'
    files = {
        "m.py": "f = lambda x: x + x\n",
        "test_m.py": f"import pytest\nfrom m import f\n{table}",
    }
    script = edit("m.py", "s/+ x/+ 1/") + edit("test_m.py", f"s/(2, 4)/{row}/")
    assert facts_after(empty, script, files, test=PYTEST)[0] == {"test_f": fact}


def test_a_persons_test_is_told_from_one_that_a_mission_added_beside_it(empty):
    empty.commit(FILES)
    added = "\n    def test_later(self):\n        self.assertEqual(limits.LIMIT * 2, 40)\n"
    empty.commit({"test_limits.py": TESTS + added}, "Add\n\nAutomata-Mission: 1/M-001;")
    empty.git("mv", "test_limits.py", "test_moved.py")
    empty.commit({}, "Move\n\nAutomata-Mission: 1/M-002;")
    with closing(Repository.open(empty.root)) as repository:
        mission = SimpleNamespace(delivery=SimpleNamespace(onto=empty.git("rev-parse", "HEAD")))
        work = SimpleNamespace(mission=mission, repository=repository, tree=repository.tree)

        def is_fleets(*names):
            tests = tuple(values.TestName("test_moved.py", name) for name in names)
            return written_by_fleet(work, [Subject("test_moved.py", tests, tests, own=False)])

        assert is_fleets("test_later")
        assert not is_fleets("test_later", "test_limit")
        assert not is_fleets()


def test_a_test_that_was_red_at_the_start_costs_no_run(empty):
    files = FILES | {"limits.py": FILES["limits.py"].replace("20", "10")}
    facts, found = facts_after(empty, EXPECT_LOWER, files)
    assert (facts, found.ran) == ({"test_limit": "red_at_start"}, False)


def test_with_output_that_cannot_be_read_the_exit_code_tells(empty):
    facts, _ = facts_after(empty, LOWER + EXPECT_LOWER, test=f"{UNITTEST} 2>/dev/null")
    assert facts == {"test_limit": "old_fails"}


@pytest.mark.slow
def test_narrowed_settings_are_no_change_to_a_test(empty):
    narrow = "printf '[pytest]\\naddopts = -k \"not test_limit\"\\n' > pytest.ini"
    assert facts_after(empty, LOWER + narrow, test=PYTEST)[0] == {"pytest.ini": "narrowed"}


def test_the_old_tests_of_a_rust_file_are_put_beside_its_new_code():
    source = (
        "//! Limits.\npub fn limit() -> u8 {{ {0} }}\n\n#[cfg(not(test))]\nfn real{0}() {{}}\n\n"
        "#[cfg(test)]\nmod tests {{\n    #[test]\n    fn is() {{ assert_eq!(limit(), {0}); }}\n}}\n"
        "/// Alone.\n#[tokio::test]\nasync fn alone{0}() {{}}\n"
    )
    both = with_old_inline_tests("src/lib.rs", source.format(20), source.format(10)).decode()
    kept = ("//! Limits.", "-> u8 { 10 }", "real10", "limit(), 20", "alone20")
    assert [each for each in kept if both.count(each) != 1] == []
    assert [each for each in ("{ 20 }", "real20", "limit(), 10", "alone10") if each in both] == []
