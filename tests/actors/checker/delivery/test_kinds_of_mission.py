"""Own branches for split missions and for missions that depend on others, and what they close."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from actors.notifier.pulls.posts import sections
from actors.runtime.owner import Owner, numbered
from events.owner import MissionQueued
from events.values import Report
from projections.rules import allowed_changes
from projections.text.wording import render
from tests.support.paper_fleet import Paper
from tests.support.planner_answers import change
from toolkit.errors import SetupError


@pytest.mark.slow
def test_a_split_mission_is_pushed_once_and_its_request_answers_for_the_parts(team):
    settings, doubt = team.fleet.settings, Report(caveats=("Floats are untried",))
    part = {"source": "planner", "part_of": "M-001"}
    team.scripts = {"M-001": ["true"], "M-002": [("touch a", doubt)], "M-003": ["touch b"]}
    team.fleet.tell(
        MissionQueued("M-001", "Add both. Closes #4", settings),
        MissionQueued("M-002", "Add a", settings, **part),
        MissionQueued("M-003", "Add b", settings, depends_on=("M-002",), **part),
    )
    whole, *parts = team.state.missions.values()
    whole.settings = replace(whole.settings, verify_spec=False)
    team.work()
    name = "automata/M-001-add-both"
    assert team.there("branch", "--format=%(refname:short)").split() == [name, "main"]
    assert (team.files(name), list(team.state.pulls.followed)) == ({"a", "b"}, ["M-001"])
    body = "\n".join(sections(whole, str, parts).values())
    wanted = ("\nCloses #4", "M-003, Add b", "- Floats are untried", "for its parts")
    assert [text for text in wanted if text not in body] == []


@pytest.mark.slow
def test_an_agents_commit_message_closes_only_what_the_goal_does(team):
    report = Report(commit_message="Add a, fixes #9\n\nCloses #4. Resolves other/app#2")
    message = team.there(
        "log",
        "-1",
        "--format=%B",
        team.do("Add a. Closes #4", ("touch a", report)).delivery.landed.commit,
    )
    assert message.startswith("Add a, fixes issue #9\n\nCloses #4. Resolves issue other/app#2\n")


@pytest.mark.slow
def test_a_dependency_on_a_local_base_does_not_push_the_owners_own_commits(team):
    team.project.commit({"private": "Not for anyone\n"}, "Think aloud")
    first = team.do("Add a", "touch a", deliver="branch")
    team.revise(first, "touch c")
    commit = team.do("Add b", "test -f a && touch b", depends_on=(first.id,)).delivery.landed.commit
    assert team.files(commit) == {"a", "b", "c"}
    assert "Think aloud" not in team.there("log", commit)


def test_a_mission_that_lands_cannot_depend_on_one_with_its_own_branch():
    fleet = Paper(deliver="branch")
    lands = replace(fleet.settings, deliver="land")
    with pytest.raises(SetupError, match="ends on a branch of its own"):
        numbered(fleet.state, MissionQueued("", "Next", lands, depends_on=(fleet.queue(),)))


@pytest.mark.slow
def test_work_that_began_on_its_own_branch_cannot_be_retried_to_land(team):
    mission = team.do("Add a", "touch a", test="false", max_loops=1)
    owner = SimpleNamespace(site=team.site, act=lambda decide: decide(team.state))
    with pytest.raises(SetupError, match="began with --deliver pr"):
        Owner.resume(owner, mission.id, replace(mission.settings, deliver="land"))


def test_no_change_to_claude_md_is_tried_where_missions_would_not_read_it():
    fleet = Paper(deliver="pr").meet_friction()
    assert "claude_md" not in allowed_changes.describe(fleet.state)
    fleet.answer(change("claude_md", "Never push."))
    tried = next(iter(fleet.state.improvements.latest.values()))
    assert (tried.status, "the base's CLAUDE.md" in render(tried.verdict)) == ("dropped", True)
