"""Missions that are ready together land as one batch, with real git and the real checker."""

import shutil
import subprocess
import sys
from contextlib import closing
from unittest.mock import Mock

import pytest

from actors.checker.landing import job
from actors.runtime.git.trees import open_root
from automata.history.diffs import whole_change
from events.causes import gaps
from events.checks import LandingRequested
from events.owner import CancelRequested, Steered
from projections.text.wording import render_all
from tests.actors.checker.delivery.team import Team
from toolkit.errors import SetupError

BRANCH = "automata/landed"
UNITTEST = f"{sys.executable} -B -m unittest -v"


class Queue(Team):
    """Its missions all pass their own checks before any of them lands."""

    def __init__(self, project):
        super().__init__(project, workers=9)
        self.runs = project.scratch / "runs"
        self.runs.touch()

    def ready(self, *scripts, test="true", **settings):
        """One mission a script or list of them. The first is alone on the tip, and has landed."""
        counted = f"git rev-parse HEAD^{{tree}} >> {self.runs}; {test}"
        first, *missions = (
            self.add(
                "Do it", *([each] if isinstance(each, str) else each), test=counted, **settings
            )
            for each in ("touch first", *scripts)
        )
        while steps := [m for m in self.fleet.running if not m.delivery.landing]:
            self._step(steps[0], steps[0].effect.pending)
        self._step(first, first.effect.pending)
        assert first.outcome == "passed"
        self.runs.write_text("")
        return missions

    @property
    def batches(self):
        asked = (e for e in self.fleet.events if isinstance(e, LandingRequested) and e.batch)
        return [[int(n[2:]) for n in e.batch] for e in asked if e.mission == e.batch[0]]

    @property
    def checked(self):
        return self.runs.read_text().split()

    def commits(self):
        """The files of each commit after the first mission's."""
        commits = self.git("rev-list", "--reverse", f"main..{BRANCH}").split()[1:]
        return [self.git("show", "--format=", "--name-only", commit) for commit in commits]

    def during_check(self, action):
        """Once, when the tip's check has ended and the branch has yet to move."""
        check = self.jobs._landings.check_tip

        def once(*arguments):
            object.__setattr__(self.jobs._landings, "check_tip", check)
            return (check(*arguments), action())[0]

        object.__setattr__(self.jobs._landings, "check_tip", once)


@pytest.fixture
def queue(project, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(project.home / ".gitconfig"))
    with closing(Queue(project)) as made:
        yield made


def writes_test(name, body="pass"):
    text = f"import unittest\\nclass T(unittest.TestCase):\\n def test_it(self): {body}\\n"
    return f"printf '{text}' > test_{name}.py"


def test_one_run_lands_them_all_each_as_its_own_commit(queue):
    queue.hook("pre-commit", f"git diff --cached --name-only >> {queue.project.scratch}/staged")
    queue.hook("commit-msg", 'echo "Seen: $(git diff --cached --name-only)" >> "$1"')
    missions = queue.ready("touch a", "touch b", "touch c")
    (queue.project.scratch / "staged").write_text("")
    queue.work()
    tip = queue.git("rev-parse", BRANCH)
    assert queue.checked == [queue.git("rev-parse", f"{tip}^{{tree}}")]
    assert queue.commits() == (queue.project.scratch / "staged").read_text().split() == list("abc")
    for mission, file in zip(missions, "abc", strict=True):
        commit = mission.delivery.landed.commit
        assert f"that batch's tip, {tip[:12]}" in "\n".join(render_all(mission.ended.evidence))
        assert f"Seen: {file}" in queue.git("show", "-s", "--format=%B", commit)
        assert queue.git("show", "-s", "--format=%an %cn", commit) == "Owner Owner"
        change = whole_change(queue.site, open_root(queue.site), mission)
        assert queue.git("diff", "--name-only", *change) == file
        assert not queue.site.tree(mission).exists()


@pytest.mark.slow
def test_a_red_batch_is_halved_and_only_its_culprit_goes_back(queue):
    scripts = ("touch a", ["touch b", "mv b mended"], "touch c", "touch d")
    missions = queue.ready(*scripts, test="! ls a b")
    queue.work()
    assert queue.batches[:2] == [[2, 3, 4, 5], [2, 3]]
    assert sorted(queue.commits()) == ["a", "c", "d", "mended"]
    assert [mission.turns.round for mission in missions] == [1, 2, 1, 1]


@pytest.mark.slow
def test_a_conflict_goes_back_and_the_others_land_together(queue):
    queue.ready("echo a > notes.txt", ["echo b > notes.txt", "echo ab > notes.txt"], "touch c")
    queue.work()
    assert queue.batches == [[2, 3, 4], [2, 4]]
    assert queue.commits() == ["notes.txt", "c", "notes.txt"]
    assert queue.git("show", f"{BRANCH}:notes.txt") == "ab"


@pytest.mark.slow
@pytest.mark.parametrize("in_a_file", [False, True])
def test_a_check_that_names_its_mission_is_run_for_each(queue, in_a_file):
    check = 'test -n "$AUTOMATA_MISSION"'
    if in_a_file:
        queue.project.commit({"check.sh": check})
    queue.ready("touch a", "touch b", test="sh check.sh" if in_a_file else check)
    queue.work()
    assert (queue.batches, len(queue.checked), queue.commits()) == ([[2, 3]], 2, ["a", "b"])


def test_a_member_whose_new_test_another_keeps_from_running_does_not_land_with_it(queue):
    queue.project.commit({"calc.py": "def add(a, b):\n    return a + b\n"})
    optional = 'import os; os.path.exists("off") and self.skipTest("off")'
    own, other = queue.ready([writes_test("a", optional), "true"], "touch off", test=UNITTEST)
    queue._step(own, own.effect.pending)
    ends = [e for e in queue.fleet.events if e.type == "landing_finished"][1:]
    assert [(e.mission, e.result) for e in ends] == [(own.id, "left_out"), (other.id, "withdrawn")]
    assert queue.commits() == []


@pytest.mark.slow
def test_a_skip_on_the_tip_is_a_gap_though_the_runner_names_no_passes(queue):
    queue.project.commit({"calc.py": "def add(a, b):\n    return a + b\n"})
    optional = 'import os; os.path.exists("off") and self.skipTest("off")'
    scripts = (writes_test("a", optional), f"touch off; {writes_test('b')}")
    _, last = queue.ready(*scripts, test=UNITTEST.removesuffix(" -v"))
    queue.work()
    assert gaps.TestsSkipped(1) in last.ended.gaps


@pytest.mark.slow
def test_a_member_that_overrides_anothers_new_test_goes_back(queue):
    old = "".join(f" def test_{n}(self): assert calc.add({n}, 0)\n" for n in range(1, 4))
    old = f"import unittest, calc\nclass T(unittest.TestCase):\n{old}"
    queue.project.commit({"test_calc.py": old})
    new = " def test_new(self): assert calc.add"
    above = f"(head -2 test_calc.py; echo '{new}(7, 0) == 7'; tail -3 test_calc.py) > t"
    scripts = (f"{above}; mv t test_calc.py", f"echo '{new}' >> test_calc.py")
    missions = queue.ready(*scripts, test=UNITTEST, max_loops=1)
    queue.work()
    assert (queue.batches, [each.outcome for each in missions]) == (
        [[2, 3]],
        ["passed", "exhausted"],
    )


@pytest.mark.slow
def test_each_member_keeps_its_own_tolerated_failures(queue):
    scripts = (writes_test("a"), writes_test("b"))
    missions = queue.ready(*scripts, test=UNITTEST, tolerate_failing=True)
    queue.work()
    assert all(mission.delivery.landed.tip for mission in missions)
    assert len(queue.checked) == 1


@pytest.mark.slow
def test_the_tip_is_prepared_from_its_merged_files(queue):
    queue.project.commit({".gitignore": "installed\n"})
    both = "cat *.lock 2>/dev/null | cmp - installed"
    scripts = ("echo a > a.lock", "echo b > b.lock")
    queue.ready(*scripts, test=f"test ! -e first || {both}", prepare="cat *.lock > installed; true")
    queue.work()
    assert (queue.batches, queue.commits()) == ([[2, 3]], ["a.lock", "b.lock"])


@pytest.mark.slow
def test_where_the_tip_cannot_be_checked_each_lands_alone_and_nobody_is_asked(queue):
    queue.ready("touch a", "touch b")
    queue.during_check(Mock(side_effect=SetupError("This host lacks a secret.")))
    queue.work()
    assert (queue.batches, queue.commits()) == ([[2, 3]], ["a", "b"])


@pytest.mark.slow
def test_each_addition_of_a_planner_runs_after_one_run_of_the_shared_command(queue):
    own, other = queue.ready("touch a", "touch b")
    own.added_check, other.added_check = "test ! -e b", "test -e b"
    queue._step(own, own.effect.pending)
    assert (len(queue.checked), queue.commits()) == (1, [])
    assert queue.state.merge_queue.suspects == (own.id, other.id)


@pytest.mark.slow
def test_a_hook_that_refuses_the_merge_sends_that_member_back(queue):
    queue.hook("pre-commit", "! ls a b")
    missions = queue.ready("touch a", ["touch b", "mv b mended"], "touch c")
    queue.work()
    assert sorted(queue.commits()) == ["a", "c", "mended"]
    assert [mission.turns.round for mission in missions] == [1, 2, 1]


@pytest.mark.parametrize(
    ("what", "landed"),
    [
        ("cancel", ["a", "c"]),
        pytest.param("steer", ["a", "c", "b\nheard"], marks=pytest.mark.slow),
        pytest.param("commit", ["owners", "a", "b", "c"], marks=pytest.mark.slow),
    ],
)
def test_what_the_owner_does_during_the_check_comes_first(queue, what, landed):
    _, second, _ = queue.ready("touch a", ["touch b", "touch heard"], "touch c")

    def commit():
        queue.git("checkout", "--quiet", BRANCH)
        queue.project.commit({"owners": ""})

    told = {"cancel": CancelRequested(second.id), "steer": Steered(second.id, "And this")}
    queue.during_check(lambda: queue.fleet.tell(told[what]) if what in told else commit())
    queue.work()
    assert queue.commits() == landed
    assert queue.git("rev-parse", f"{BRANCH}^{{tree}}") in queue.checked


def test_a_cancel_after_a_landing_broke_off_finds_the_commit(queue, monkeypatch):
    missions = queue.ready("touch a", "touch b")
    with monkeypatch.context() as patch:
        patch.setattr(job.worktrees, "remove", Mock(side_effect=OSError("killed")))
        queue._step(missions[0], missions[0].effect.pending)
    assert all(mission.effect.fault for mission in missions)
    queue.fleet.tell(CancelRequested(missions[1].id))
    queue.work()
    assert [mission.outcome for mission in missions] == ["passed", "passed"]
    assert {mission.delivery.landed.tip for mission in missions} == {queue.git("rev-parse", BRANCH)}
    assert (queue.commits(), len(queue.checked)) == (["a", "b"], 1)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_a_batch_waits_for_its_signer_and_each_commit_is_signed(queue):
    key = queue.project.scratch / "key"
    queue.ready("touch a", "touch b")
    signing = {"gpg.format": "ssh", "user.signingKey": str(key), "commit.gpgSign": "true"}
    for setting in signing.items():
        queue.git("config", *setting)
    queue.work()
    assert ("sign" in queue.question(), queue.commits()) == (True, [])
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    queue.answer(yes=False)
    assert (queue.commits(), queue.batches[0]) == (["a", "b"], [2, 3])
    commits = (queue.git("cat-file", "commit", f"{BRANCH}~{back}") for back in (0, 1))
    assert all("\ngpgsig " in commit for commit in commits)
