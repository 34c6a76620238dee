"""`run` passes only the tree that the owner is left with, and says what git does not hold."""

import pytest

from tests.support.played import played
from tests.support.project import BARE, CALC, FIX, UNITTEST
from tests.support.script import always, bash

FIXED = {"calc.py": "def add(a, b):\n    return b + a\n"}
GIT = "git -c user.name=A -c user.email=a@example.com"


def after_the_first_green_run(project, action):
    """A check during which the owner does something."""
    done = project.scratch / "done"
    return f"{UNITTEST} && {{ test -f {done} || {{ touch {done}; {action}; }}; }}"


@pytest.fixture
def fixed_branch(project):
    project.git("switch", "--quiet", "--create", "fixed")
    project.commit(FIXED)
    project.git("switch", "--quiet", "main")


@pytest.mark.parametrize("action", [f"{GIT} stash -q", "git checkout -q ."])
def test_work_that_is_taken_away_during_the_check_does_not_pass(project, action):
    test = after_the_first_green_run(project, action)
    played(project, FIX, test=test, flaky_reruns=0, expect="exhausted")


@pytest.mark.usefixtures("fixed_branch")
@pytest.mark.parametrize("target", ["fixed", "--detach fixed", "--create other fixed"])
@pytest.mark.slow
def test_a_switch_to_work_that_existed_already_stops_the_run(project, target):
    project.model(always(bash(f"git switch -q {target}")))
    assert "moved from main to" in project.run(*BARE, expect="failed")["reason"]
    project.git("switch", "--quiet", "main")
    project.model(always(bash(FIX)))
    assert project.run(*BARE)["mission"] == "M-001"


@pytest.mark.usefixtures("fixed_branch")
def test_a_switch_during_the_last_check_stops_the_run(project):
    test = after_the_first_green_run(project, "git switch -qf fixed")
    result = played(project, FIX, test=test, flaky_reruns=0, expect="failed")
    assert "moved from main to fixed" in result["reason"]


@pytest.mark.usefixtures("fixed_branch")
def test_the_agent_may_commit_on_a_branch_of_its_own(project):
    result = played(project, f"git switch -qc mine; {FIX}; {GIT} commit -qam Fix")
    assert not any("moved" in gap for gap in result["gaps"])


@pytest.mark.usefixtures("fixed_branch")
def test_commits_that_were_merged_in_are_a_gap(project):
    assert any("did not make" in gap for gap in played(project, "git merge -q fixed")["gaps"])


@pytest.mark.usefixtures("fixed_branch")
@pytest.mark.parametrize("then", ["true", f"touch note; git add note; {GIT} commit -qm Note"])
def test_a_reset_to_work_that_existed_already_stops_the_run(project, then):
    result = played(project, f"git reset -q --hard fixed; {then}", expect="failed")
    assert "main was reset from" in result["reason"]


def test_a_reset_to_before_the_fault_during_the_last_check_stops_the_run(project):
    project.commit(FIXED)
    project.commit(CALC)
    test = after_the_first_green_run(project, "git reset -q --hard HEAD~")
    result = played(project, FIX, test=test, flaky_reruns=0, expect="failed")
    assert "main was reset from" in result["reason"]


def test_the_agent_may_reset_to_its_own_commit_and_may_move_the_branch_alone(project):
    project.commit({"note": "Kept"})
    commit = f"{GIT} commit -q --allow-empty -am Fix"
    played(project, f"git reset -q --soft HEAD~; {FIX}; {commit}; {commit}; git reset --hard HEAD~")


@pytest.mark.usefixtures("fixed_branch")
def test_commits_that_were_fetched_meanwhile_are_a_gap_and_the_agents_pushed_ones_are_not(project):
    project.git("clone", "--quiet", "--bare", ".", "../remote.git")
    project.git("remote", "add", "origin", "../remote.git")
    project.git("branch", "--quiet", "--delete", "--force", "fixed")
    pulled = played(project, "git pull -q --ff-only origin fixed")
    assert any("did not make" in gap for gap in pulled["gaps"])
    own = f"touch note; git add note; {GIT} commit -qm Note; git push -q origin main"
    assert not any("did not make" in gap for gap in played(project, own, goal="Note")["gaps"])


def test_a_check_that_rewrites_its_own_output_each_time_still_passes(project):
    played(project, FIX, test=f"rm -f out-*; touch out-$$; {UNITTEST}")


def test_the_gaps_name_ignored_work_and_bulk_data_but_not_the_checks_output(project):
    project.commit({".gitignore": "lib/\n*.log\n"})
    project.write({"old.log": "1", "data.bin": "x" * (6 << 20)})
    project.model(always(bash(f"{FIX}; mkdir lib; echo 1 > lib/text.py")))
    result = project.run(*BARE, test=f"date >> data.bin; date > check.log; {UNITTEST}")
    assert "git ignores or drops these, so a commit would lack them: lib/text.py" in result["gaps"]
    assert "rollback do not cover data.bin" in result["stderr"]
    assert "checkpoints and rollback do not cover: data.bin, which is bulk data" in result["gaps"]
    assert project.json("rollback")["uncovered"] == ["data.bin, which is bulk data"]
    assert "data.bin" not in project.git("rev-list", "--objects", "--all")
