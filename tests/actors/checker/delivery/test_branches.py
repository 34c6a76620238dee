"""A mission that ends on a branch of its own."""

import pytest

BRANCH = {"deliver": "branch", "base": "origin/main"}


def test_a_branch_holds_the_fetched_base_its_own_work_and_that_of_its_dependencies(team):
    team.colleague_pushes("main", {"theirs": "1"})
    team.do("Add a", "touch a", **BRANCH)
    team.do("Add b", "touch b", **BRANCH)
    team.colleague_pushes("main", {"later": "1"})
    last = team.do("Add c: the *last* one", "touch c", depends_on=("M-001",), **BRANCH)

    assert team.files("automata/M-002-add-b") == {"theirs", "b"}
    assert team.files("automata/M-003-add-c-the-last-one") == {"theirs", "later", "a", "c"}
    assert team.git("diff", "--name-only", last.checks.origin, last.delivery.landed.commit) == "c"
    assert set(team.git("log", "--branches", "--format=%ae %ce").split()) == {"owner@example.com"}
    assert team.there("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert not team.git("branch", "--list", "automata/landed")


def test_a_name_that_is_taken_here_or_on_the_remote_is_left_alone(team):
    team.git("branch", "automata/M-001-add-a")
    theirs = team.colleague_pushes("automata/M-001-add-a-2", {"x": "1"}, start="main")
    mission = team.do("Add a", "touch a")
    assert mission.delivery.delivered.branch == "automata/M-001-add-a-3"
    assert team.there("rev-parse", "automata/M-001-add-a-2") == theirs
    assert team.files("automata/M-001-add-a") == set()


@pytest.mark.slow
def test_a_base_that_comes_to_conflict_is_settled_before_the_first_delivery(team):
    team.before_landing = lambda: team.colleague_pushes("main", {"notes.txt": "theirs\n"})
    settle = "grep -q '^<<<<<<<' notes.txt && echo both > notes.txt"
    mission = team.do("Edit the notes", "echo ours > notes.txt", settle)
    commit = mission.delivery.delivered.commit
    assert team.there("rev-parse", f"{commit}^@") == team.there("rev-parse", "main")
    assert team.there("show", f"{commit}:notes.txt") == "both"


@pytest.mark.slow
def test_a_landed_dependency_brings_only_its_own_change(team):
    team.do("Add a", "touch a", deliver="land")
    team.do("Add b", "touch b", deliver="land")
    team.do("Add c", "touch c", depends_on=("M-002",), **BRANCH)
    assert team.files("automata/M-003-add-c") == {"b", "c"}
    assert (
        team.git("log", "--format=%s", "automata/M-003-add-c") == "Add c\nAdd b\nTake notes\nStart"
    )


@pytest.mark.slow
def test_a_dependency_that_was_squashed_into_the_base_is_not_merged_again(team):
    team.do("Add a", "echo 1 > a")
    base = team.colleague_pushes("main", {"a": "1\n"})
    mission = team.do("Add c", "touch c", depends_on=("M-001",))
    assert team.there("rev-parse", f"{mission.delivery.delivered.commit}^@") == base


@pytest.mark.slow
def test_dependencies_that_conflict_are_both_held_once_the_agent_has_settled_that(team):
    first, second = team.do("A", "echo a > notes.txt"), team.do("B", "echo b > notes.txt")
    last = team.do("C", "touch c", "echo ab > notes.txt", depends_on=("M-001", "M-002"))
    parents = team.there("rev-parse", f"{last.delivery.delivered.commit}^@").split()
    assert parents == [first.delivery.delivered.commit, second.delivery.delivered.commit]
