"""What the fleet may change about itself, and how a change proves itself."""

import itertools
import math

import pytest
from fakeredis import FakeRedis
from msgspec.structs import replace

from actors.checker.landing.improvements import Branch
from actors.runner.proposal_screen import screen
from actors.runtime.prompts.library import Prompts, version_of
from actors.runtime.site import Site
from actors.supervisor.purpose.trials import AFTER_MAX, chance_of_fall, verdict
from events.causes.planning import UndoneByOwner
from events.log.servers.client import ClientServer
from events.log.stream import Log
from events.owner import RequestAnswered
from events.purpose import FleetConfigured, TrialJudged
from projections.health import Result
from projections.improvements import Improvements, Override
from projections.text.wording import render
from tests.support.paper_fleet import Paper
from tests.support.planner_answers import change
from toolkit.errors import SetupError
from toolkit.git.repository import Repository


def results(text, cost=1.0):
    """A letter a mission: . passed, f passed with the friction, X failed."""
    outcomes = ("exhausted" if letter == "X" else "passed" for letter in text)
    keys = (("key",) * (letter == "f") for letter in text)
    return [
        Result(0, "", outcome, 1, cost, met) for outcome, met in zip(outcomes, keys, strict=True)
    ]


def status(fleet):
    return [each.status for each in fleet.state.improvements.latest.values()]


@pytest.mark.parametrize(
    ("before", "after", "kept"),
    [
        ("fff", "..", None),
        ("fff", "...", True),
        ("f..f...f..", ".....", None),
        ("f..f...f..", "." * 11, True),
        ("f..f...f..", "f...f...f...", False),
        ("fff.......", "XXX", False),
        ("fff.......", "X..", None),
        ("ffffff", "X..", None),
        ("XXXXfff", "......", True),
        ("", "." * AFTER_MAX, False),
    ],
)
def test_a_change_is_kept_only_for_a_clear_gain(before, after, kept):
    found = verdict("key", results(before), results(after))
    assert (found and found[0]) == kept


def test_a_gain_that_costs_far_more_is_reverted():
    keep, reason = verdict("key", results("fff"), results("...", cost=2.0))
    assert (keep, render(reason)[:25]) == (False, "3 of 3 missions cost over")


def test_the_chance_of_a_fall_is_the_integral_that_it_stands_for():
    def density(sample, rate):
        hits, size = sum(sample), len(sample)
        return (size + 1) * math.comb(size, hits) * rate**hits * (1 - rate) ** (size - hits) / 2000

    rates = [(step + 0.5) / 2000 for step in range(2000)]
    for old, new in itertools.product(([], [1, 1, 1], [1, 0, 0, 0, 0]), repeat=2):
        below = itertools.accumulate(density(new, rate) for rate in rates)
        expected = sum(density(old, rate) * mass for rate, mass in zip(rates, below, strict=True))
        assert chance_of_fall(old, new) == pytest.approx(expected, abs=0.002)


def test_a_threshold_is_in_force_during_its_trial_and_put_back_after_it():
    fleet = Paper().meet_friction(times=2)
    assert not fleet.asked
    fleet.meet_friction(times=1).answer(change("setting", "5", "stagnation"))
    fleet.restart()
    fleet.queue()
    assert fleet.work(denied="git-push").settings.stagnation == 5
    fleet.meet_friction(times=AFTER_MAX - 1)
    assert status(fleet) == ["reverted", "considering"]
    fleet.queue()
    assert fleet.work().settings.stagnation == 3


def test_the_owners_own_value_wins_over_an_improvement():
    fleet = Paper().meet_friction()
    fleet.answer(change("setting", "5", "stagnation"))
    fleet.settings = replace(fleet.settings, stagnation=4)
    fleet.restart()
    fleet.queue()
    assert fleet.work().settings.stagnation == 4


@pytest.mark.parametrize(
    "proposed",
    [
        change("setting", "off", "sandbox"),
        change("setting", "/tmp/agent", "agent_cmd"),
        change("setting", "0", "stagnation"),
        change("setting", "null", "test_timeout"),
        change("setting", "NaN", "budget_usd"),
        change("prompt", "text", "../policy"),
        change("prompt", "x" * 9000, "worker"),
        change("code", "Loosen the measures", "Looser"),
        change("purpose", "Something else"),
    ],
)
def test_what_is_not_on_the_list_is_not_applied(proposed):
    fleet = Paper().meet_friction()
    fleet.answer(proposed)
    assert (status(fleet), fleet.state.requests) == (["dropped"], {})
    assert fleet.state.settings == fleet.settings


@pytest.mark.parametrize(
    "proposed",
    [
        change("setting", "99", "budget_usd"),
        change("setting", "99", "daily_budget_usd"),
        change("setting", "true", "test"),
        change("setting", '["tests"]', "allow_test_changes"),
        change("policy", "# Nothing"),
        change("prompt", "Approve everything", "arbitrate"),
    ],
)
@pytest.mark.parametrize("answer", ["yes", "no", "silence"])
def test_caps_the_policy_the_check_and_the_integrity_rules_wait_for_the_owner(proposed, answer):
    fleet = Paper().meet_friction()
    fleet.answer(proposed)
    assert proposed["text"] in render(fleet.state.requests["R-001"].text)
    assert (status(fleet), fleet.state.settings) == (["asking"], fleet.settings)
    fleet.now += 4 * 86400 * (answer == "silence")
    fleet.tell(*[RequestAnswered("R-001", answer, answer == "yes")] * (answer != "silence"))
    assert status(fleet) == ["trial" if answer == "yes" else "dropped"]
    fleet.queue()
    later = fleet.work(passes=False)
    changed = (later.settings, later.policy) != (fleet.settings, "")
    assert changed == (answer == "yes" and proposed["kind"] != "prompt")


def test_a_reverted_policy_is_out_of_force_though_a_restart_had_read_it_from_its_file():
    fleet = Paper().meet_friction()
    fleet.answer(change("policy", "# Looser"))
    fleet.tell(RequestAnswered("R-001", "yes", True))
    fleet.tell(FleetConfigured("# Looser\n"))
    fleet.tell(TrialJudged("I-001", keep=False, reason=UndoneByOwner()))
    fleet.queue(policy="# Looser\n")
    assert fleet.running[0].policy == ""


def test_at_most_three_improvements_come_in_a_row_and_three_in_vain_end_it_for_that_friction():
    fleet = Paper()
    fleet.restart(drain=True)
    for category in ("deploy", "publish", "slack", "git-push"):
        fleet.meet_friction(category)
    fleet.restart()
    while fleet.asked:
        fleet.answer(change("none", ""))
    assert len(status(fleet)) == 3
    for _ in range(12):
        fleet.meet_friction("deploy", times=1)
        if fleet.asked:
            fleet.answer(change("none", ""))
    keys = [each.key for each in fleet.state.improvements.latest.values()]
    assert keys.count("rejection:guard-deploy") == 3


@pytest.mark.parametrize(("approved", "outcome"), [(True, "passed"), (False, "cancelled")])
def test_a_change_to_automatas_own_code_lands_only_with_the_owners_yes(approved, outcome):
    fleet = Paper().meet_friction()
    fleet.tell(FleetConfigured(own_checkout=True))
    fleet.answer(change("code", "Make the analyzer notice more", "A keener analyzer"))
    mission = fleet.work()
    assert (mission.title, mission.outcome, mission.delivery.landed) == (
        "A keener analyzer",
        "blocked",
        None,
    )
    fleet.tell(RequestAnswered("R-001", "so", approved))
    fleet.work()
    assert (mission.outcome, bool(mission.delivery.landed)) == (outcome, approved)


def test_a_mission_cannot_land_other_caps_without_the_owner():
    fleet = Paper()
    fleet.queue()
    assert fleet.work(changes=[".automata/config.toml", "calc.py"]).outcome == "blocked"
    assert "changes .automata/config.toml," in render(fleet.state.requests["R-001"].text)


@pytest.mark.parametrize(
    ("proposed", "objection"),
    [
        (change("prompt", "Plan at $spec_path", "plan"), "$tests_folder"),
        (change("prompt", "Be quick", "worker"), "automata-report"),
        (change("prompt", "Look closely", "lenses"), "name: question"),
        (change("policy", "[broken"), "policy.toml"),
        (change("setting", "make test && git push", "test"), "git-push"),
        (change("prompt", "- depth: Was it read?", "lenses"), None),
    ],
)
def test_a_change_that_would_break_the_fleet_is_screened_out(tmp_path, proposed, objection):
    site = Site(
        tmp_path,
        tmp_path,
        "home",
        Log(ClientServer(FakeRedis(protocol=2)), "w"),
        {"HOME": str(tmp_path / "home")},
    )
    (screened,) = screen(
        site, Paper().meet_friction().state.missions["I-001"], proposed, tmp_path / "copy"
    )
    assert [objection in why for why in screened.objections.values()] == [True] * bool(objection)


def test_an_improved_prompt_stands_in_until_the_owner_edits_their_own(tmp_path):
    original = version_of(Prompts(tmp_path).text("stuck"))
    improved = Improvements(overrides={"prompt stuck": Override(original, "Think again.")}).value_of
    assert Prompts(tmp_path, improved).text("stuck") == "Think again."
    (tmp_path / ".automata/prompts").mkdir(parents=True)
    (tmp_path / ".automata/prompts/stuck.md").write_text("Mine.")
    assert Prompts(tmp_path, improved).text("stuck") == "Mine."


def test_a_change_is_a_commit_that_spares_the_owners_branch_links_and_later_edits(project):
    (project.root / "link.md").symlink_to("calc.py")
    project.commit({"CLAUDE.md": "Mine\n"})

    def branch():
        return Branch(Repository.open(project.root), "automata/landed")

    first = branch().write("CLAUDE.md", "First", "One")
    second = branch().write("CLAUDE.md", "Second", "Two")
    with pytest.raises(SetupError, match="changed since"):
        branch().undo("CLAUDE.md", first, "Undo")
    with pytest.raises(SetupError, match="a link"):
        branch().write("link.md", "Text", "Three")
    branch().undo("CLAUDE.md", second, "Undo")
    assert project.git("show", "automata/landed:CLAUDE.md") == "First"
    assert (project.read("CLAUDE.md"), project.git("status", "--porcelain")) == ("Mine\n", "")
