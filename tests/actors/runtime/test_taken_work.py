"""Work that the base took in is the base's from then on, however it was taken."""

import pytest

from actors.runtime.git.base_branch import current_tip, describe_base, lag
from events.settings import OWN_BRANCH
from tests.actors.runtime.test_base_branch import files, land
from tests.e2e.fleet.test_queue import add, for_goal
from tests.support.project import BARE
from tests.support.script import bash
from toolkit.git.adoption import Patch, resembles
from toolkit.git.repository import Repository

MUL = "def mul(a, b):\n    print(a)\n    return a * b\n"
REVIEWED = MUL.replace("    print(a)\n", "")
FILLER = "".join(f"line {number}\n" for number in range(9))
WAYS = {
    "squash": [("merge", "--quiet", "--squash", OWN_BRANCH), ("commit", "--quiet", "-m", "Take")],
    "listed": [("merge", "--quiet", "--squash", OWN_BRANCH), ("commit", "--quiet", "--no-edit")],
    "pick": [("cherry-pick", OWN_BRANCH)],
    "merge": [("merge", "--quiet", "--no-ff", "--no-edit", OWN_BRANCH)],
}


def take(project, way, review=None):
    for command in WAYS[way]:
        project.git(*command)
    if review:
        project.write(review)
        project.git("commit", "--quiet", "--all", "--amend", "--no-edit")


def offered(project):
    """The files that the owner's next merge would change."""
    main = Repository.open(project.root)
    current_tip(main, OWN_BRANCH)
    assert lag(main, OWN_BRANCH) is None
    merged = project.git("merge-tree", "--write-tree", "main", OWN_BRANCH)
    return project.git("diff", "--name-only", "main", merged).split()


@pytest.mark.parametrize("looks", [False, True])
@pytest.mark.parametrize("review", [None, {"mul": REVIEWED}])
@pytest.mark.parametrize("way", WAYS)
def test_what_was_taken_and_then_reverted_does_not_come_back(project, way, review, looks):
    land(project, {"mul": MUL, "notes": "on mul\n"})
    take(project, way, review)
    if looks:
        assert offered(project) == []
    project.git("revert", "--no-edit", *(["-m1"] if way == "merge" else []), "HEAD")
    land(project, {"later": "x"}, 2)
    assert (offered(project), files(project)) == (["later"], {"later": "x"})


def test_what_was_not_taken_stays(project):
    land(project, {"taken": "one\n", "left": "two\n"})
    project.git("checkout", OWN_BRANCH, "--", "taken")
    project.commit({}, "Take a part")
    project.git("revert", "--no-edit", "HEAD")
    assert offered(project) == ["left"]


def test_a_file_that_the_review_of_a_named_mission_dropped_goes(project):
    land(project, {"mul": MUL, "junk": "two\n"})
    take(project, "listed")
    project.git("rm", "--quiet", "junk")
    project.git("commit", "--quiet", "--amend", "--no-edit")
    assert offered(project) == []


def test_later_work_in_a_reviewed_file_stays(project):
    land(project, {"mul": MUL + FILLER})
    first = project.git("rev-parse", OWN_BRANCH)
    land(project, {"mul": MUL + FILLER + "later\n"}, 2)
    project.git("merge", "--quiet", "--squash", first)
    project.commit({"mul": REVIEWED + FILLER}, "Take")
    assert files(project) == {"mul": REVIEWED + FILLER + "later"}


def test_a_reviewed_squash_of_missions_that_rewrote_each_other_is_followed(project):
    land(project, {"mul": "a first draft\n"})
    land(project, {"mul": MUL}, 2)
    take(project, "squash", {"mul": REVIEWED})
    assert offered(project) == []


def test_a_copy_that_is_reviewed_after_it_was_followed_is_followed_again(project):
    land(project, {"mul": MUL})
    take(project, "pick")
    files(project)
    project.write({"mul": "nothing like it\n"})
    project.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    assert offered(project) == []


def test_reverted_work_that_the_owner_takes_again_stays(project):
    land(project, {"mul": MUL})
    work = project.git("rev-parse", OWN_BRANCH)
    land(project, {"other": "x"}, 2)
    project.git("cherry-pick", work)
    project.git("revert", "--no-edit", "HEAD")
    files(project)
    project.git("cherry-pick", work)
    assert offered(project) == ["other"]


def test_it_follows_as_far_as_a_conflict_and_goes_on_when_that_is_undone(project):
    land(project, {"mul": MUL})
    land(project, {"notes": "ours"}, 2)
    project.git("cherry-pick", f"{OWN_BRANCH}^")
    project.git("revert", "--no-edit", "HEAD")
    project.commit({"notes": "theirs"})
    assert files(project) == {"notes": "ours"}
    assert "the base is stale" in describe_base(Repository.open(project.root), OWN_BRANCH)
    project.git("revert", "--no-edit", "HEAD")
    assert offered(project) == ["notes"]


@pytest.mark.parametrize(
    ("before", "work", "owners", "expected"),
    [
        ("return a - b\n", "return a + b\n", "return b + a  # the sum\n", True),
        ("", MUL, MUL.replace("mul", "multiply"), True),
        ("keep\nold\n", "keep\n", "keep it\n", True),
        ("timeout = 30\n", "timeout = 60\n", "timeout = 45\n", False),
        ("", MUL, "def div(a, b):\n    return a / b\n", False),
    ],
)
def test_a_review_is_told_from_other_work_in_the_same_place(before, work, owners, expected):
    assert resembles({"f": Patch(before, work)}, {"f": Patch(before, owners)}) is expected


@pytest.mark.slow
def test_a_pass_and_status_say_that_the_base_is_stale_until_it_is_not(project):
    project.model(*(for_goal(name, bash(f"touch {name}")) for name in ("one", "two")))
    land(project, {"notes": "ours"})
    project.commit({"notes": "theirs"})
    add(project, "one")
    project.automata("start", "--drain")
    assert any("the base is stale" in gap for gap in project.missions()["M-001"]["gaps"])
    assert "base is stale" in project.automata("status").stdout
    assert project.json("status")["stale_bases"][0]["conflicts"] == ["notes"]
    project.git("merge", "--quiet", "--strategy=ours", "--no-edit", OWN_BRANCH)
    added = project.automata("mission", "add", "--goal", "two", "--test", "test -f two", *BARE)
    assert "Base: main" in added.stderr
    project.automata("start", "--drain")
    assert not any("stale" in gap for gap in project.missions()["M-002"]["gaps"])
    assert "stale" not in project.automata("status").stdout
