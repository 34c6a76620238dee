"""Pushing a mission's branch, and adding to it later."""

import pytest

from events.checks import LandingFinished
from tests.actors.checker.delivery.team import gaps

NAME = "automata/M-001-add-a"


def pushed(team):
    return team.there("for-each-ref", "--format=%(objectname)", f"refs/heads/{NAME}")


def test_a_push_whose_result_was_lost_is_found_again_and_makes_no_second_commit(team):
    tell, lost = team.fleet.tell, []

    def lose_one(*events, **details):
        if events and isinstance(events[0], LandingFinished) and not lost:
            lost.append(events[0])
        else:
            tell(*events, **details)

    team.fleet.tell = lose_one
    mission = team.do("Add a", "touch a")
    assert mission.delivery.delivered == lost[0].delivered
    assert (mission.delivery.delivered.pushed, pushed(team)) == (True, lost[0].commit)
    assert team.there("rev-list", "--count", f"main..{NAME}") == "1"


def test_a_protected_branch_parks_the_mission_with_the_remotes_words_and_keeps_the_work(team):
    hook = team.script(team.remote / "hooks/pre-receive", "echo protected branch; exit 1")
    mission = team.do("Add a", "touch a")
    assert (mission.outcome, team.files(NAME), pushed(team)) == ("blocked", {"a"}, "")
    assert "protected branch" in team.question()
    hook.unlink()
    team.answer(yes=True)
    assert (mission.outcome, pushed(team)) == ("passed", team.git("rev-parse", NAME))


@pytest.mark.slow
def test_a_dead_remote_is_tried_again_and_then_the_owner_is_asked(team):
    away = team.remote.with_name("away")
    team.before_landing = lambda: team.remote.rename(away)
    mission = team.do("Add a", "touch a")
    assert (mission.outcome, "4 tries" in team.question()) == ("blocked", True)
    away.rename(team.remote)
    team.answer(yes=True)
    assert pushed(team) == mission.delivery.delivered.commit


@pytest.mark.parametrize(
    ("script", "told", "yes"),
    [
        ("mkdir -p .github/workflows; touch .github/workflows/ci.yml", "changes CI files", True),
        ("echo $SERVICE_TOKEN > a", "holds a secret (in a)", False),
    ],
)
def test_ci_files_and_secrets_are_pushed_only_after_a_yes(team, script, told, yes):
    team.project.env["SERVICE_TOKEN"] = "s3cr3t-v4lu3-0f-0urs"
    mission = team.do("Add a", script)
    assert (mission.outcome, pushed(team), told in team.question()) == ("blocked", "", True)
    team.answer(yes=yes)
    assert (mission.outcome, mission.delivery.delivered.pushed) == ("passed", yes)
    assert (bool(pushed(team)), "was not pushed" in gaps(mission)) == (yes, not yes)


def test_a_revision_keeps_others_commits_merges_a_conflicting_base_and_adds_one_commit(team):
    mission = team.do("Add a", "touch a; echo ours > notes.txt")
    theirs = team.colleague_pushes(NAME, {"review": "1"})
    base = team.colleague_pushes("main", {"notes.txt": "theirs\n", "other": "1"})
    team.revise(mission, "test -f review && grep -q '^<<<<' notes.txt && echo both > notes.txt")
    assert team.there("rev-parse", f"{NAME}^@").split() == [theirs, base]
    assert (team.files(NAME), pushed(team)) == (
        {"a", "review", "other"},
        mission.delivery.landed.commit,
    )
    changed = team.git("diff", "--name-only", mission.checks.origin, NAME).split()
    assert changed == ["a", "notes.txt", "review"]


@pytest.mark.slow
def test_a_commit_that_is_pushed_during_a_revision_is_kept_and_checked(team):
    mission = team.do("Add a", "touch a")
    team.before_landing = lambda: team.colleague_pushes(NAME, {"review": "1"})
    team.revise(mission, "touch b")
    log = team.there("log", "--format=%s", f"main..{NAME}").split("\n")
    assert (log, team.files(NAME)) == (
        ["Address feedback", "Their work", "Add a"],
        {"a", "b", "review"},
    )


@pytest.mark.slow
def test_a_branch_that_someone_rewrote_is_built_on_and_not_restored(team):
    mission = team.do("Add a", "touch a")
    theirs = team.colleague_pushes(NAME, {"instead": "1"}, start="main")
    team.revise(mission, "touch b")
    assert (team.there("rev-parse", f"{NAME}^"), team.files(pushed(team))) == (
        theirs,
        {"instead", "b"},
    )


@pytest.mark.slow
def test_a_revision_that_changes_nothing_pushes_nothing(team):
    mission = team.do("Add a", "touch a")
    before = pushed(team)
    team.revise(mission, "true")
    assert (mission.outcome, pushed(team)) == ("passed", before)
