"""The land branch of an adopted repository, whose owner goes on working."""

import pytest

from actors.runtime.git.base_branch import current_tip, lag
from automata.operations.init import require_branch_names
from automata.workspace import Workspace
from events.settings import OWN_BRANCH
from toolkit.errors import SetupError
from toolkit.git.branches import edited_tree, fast_forward
from toolkit.git.repository import Repository


def files(project):
    """What the next mission would start from."""
    tip = current_tip(Repository.open(project.root), OWN_BRANCH)
    names = project.git("ls-tree", "--name-only", tip).split()
    return {name: project.git("show", f"{tip}:{name}") for name in names if "calc" not in name}


def land(project, content, number=1):
    main = Repository.open(project.root)
    tip = current_tip(main, OWN_BRANCH)
    blobs = {
        path: main.pipe("hash-object", "-w", "--stdin", data=text.encode()).decode().strip()
        for path, text in content.items()
    }
    message = f"Work\n\nAutomata-Mission: id/M-{number:03};"
    work = main.run("commit-tree", edited_tree(main, tip, blobs), "-p", tip, "-m", message)
    fast_forward(main, OWN_BRANCH, work)


def complaint(project):
    return str(lag(Repository.open(project.root), OWN_BRANCH) or "")


@pytest.mark.parametrize("landed", [{}, {"work": "done"}])
def test_what_the_owner_amends_or_resets_away_leaves_the_land_branch_too(project, landed):
    project.commit({"notes": "draft", "leaked": "oops"})
    files(project)
    if landed:
        land(project, landed)
    project.git("rm", "--quiet", "leaked")
    project.write({"notes": "final"})
    project.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    assert files(project) == landed | {"notes": "final"}
    project.git("reset", "--quiet", "--hard", "HEAD^")
    assert (files(project), complaint(project)) == (landed, "")
    if not landed:
        assert project.git("rev-parse", OWN_BRANCH) == project.git("rev-parse", "main")


def test_landed_work_stays_when_the_owner_undoes_merging_it(project):
    land(project, {"work": "done"})
    project.git("merge", "--quiet", OWN_BRANCH)
    files(project)
    project.git("reset", "--quiet", "--hard", "HEAD^")
    project.commit({"other": "x"})
    assert files(project) == {"work": "done", "other": "x"}


def test_a_conflict_with_the_owners_branch_is_told_until_it_is_settled(project):
    land(project, {"notes": "ours"})
    project.commit({"notes": "theirs"})
    assert files(project) == {"notes": "ours"}
    assert f"`git merge {OWN_BRANCH}` on main" in complaint(project)
    project.git("merge", "--quiet", "--strategy=ours", "--no-edit", OWN_BRANCH)
    assert (files(project), complaint(project)) == ({"notes": "theirs"}, "")


def test_it_follows_one_branch_through_switches_and_a_rename(project):
    project.git("switch", "--quiet", "--detach")
    files(project)
    project.git("switch", "--quiet", "main")
    files(project)
    project.git("switch", "--quiet", "--create", "experiment")
    project.commit({"risky": "x"})
    assert files(project) == {}
    project.git("switch", "--quiet", "main")
    project.git("branch", "--move", "trunk")
    project.commit({"sound": "x"})
    assert files(project) == {"sound": "x"}


def test_a_branch_called_automata_is_refused_before_anything_starts(project):
    project.git("branch", "automata")
    with pytest.raises(SetupError, match="git branch -m automata"):
        require_branch_names(Workspace.at(project.root), "")
