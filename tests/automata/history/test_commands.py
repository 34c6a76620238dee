"""`log`, `replay` and `why`: on an exported file, and on a workspace's own log."""

import json
import shutil
from datetime import datetime

import pytest
from click.testing import CliRunner

from automata.cli import cli
from automata.history.filters import bound
from events.log.codec import encode
from events.owner import FleetPaused, RequestOpened
from events.values import Report
from projections.text.log_json import without_words
from tests.automata.history.simulation import HOST, Script, Simulation
from tests.automata.history.stored import opened_with


@pytest.fixture(scope="module")
def fleet():
    fleet = Simulation(now=1_700_000_000.0, workers=2)
    fleet.queue(Script("Pass \x1b[2J late", (2, 2, 0), denied_in=1))
    fleet.queue(Script("Never pass", (1,)))
    return fleet.run()


@pytest.fixture
def automata(fleet, tmp_path, monkeypatch):
    file = fleet.write(tmp_path / "log.jsonl")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AUTOMATA_HOME", str(tmp_path / "state"))

    def invoke(*arguments, code=0):
        result = CliRunner().invoke(cli, [*arguments, "--from", str(file)], catch_exceptions=False)
        assert result.exit_code == code, result.output
        assert list(tmp_path.iterdir()) == [file]  # No server, no state and no exports.
        return result

    invoke.file = file
    return invoke


def test_the_log_filters_by_mission_type_actor_and_time(automata, fleet):
    def chosen(*filters):
        lines = automata("log", "--json", *filters).stdout.splitlines()
        return [json.loads(line)["seq"] for line in lines]

    def where(condition):
        return [event.seq for event in fleet.events if condition(event)]

    lines = map(json.loads, automata("log", "--json").stdout.splitlines())
    assert (
        b"".join(encode(without_words(line)) + b"\n" for line in lines)
        == automata.file.read_bytes()
    )
    assert chosen("-m", "2", "-t", "*_ended") == where(
        lambda e: e.type in ("turn_ended", "mission_ended") and e.mission == "M-002"
    )
    assert chosen("--type", "check,landing") == chosen("-t", "check_*", "-t", "landing_*") != []
    assert chosen("--actor", "checker") == where(lambda e: e.actor == "checker@studio")
    assert chosen("--since", "10", "--until", "20", "--tail", "3") == [18, 19, 20]
    assert chosen("--since", "2023-11-14T22:15:00Z") == where(lambda e: e.time >= 1_700_000_100)
    assert chosen("--since", "8h") == []
    assert "nothing of M-009, superviser" in automata("log", "-m9", "-asuperviser").stderr


def test_a_time_of_day_is_the_last_time_that_the_clock_showed_it():
    def at(text):
        return datetime.fromisoformat(text).timestamp()

    now = at("2027-03-02T07:30")
    assert bound("22:00", now).value == at("2027-03-01T22:00")
    assert bound("7:15", now).value == at("2027-03-02T07:15")
    assert bound("1.5h", now).value == at("2027-03-02T06:00")


def test_an_agents_text_cannot_redraw_the_terminal(automata):
    for command in (["log"], ["why", "M-001"]):
        assert r"Pass \x1b[2J late" in automata(*command).stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["log", "--type", "tool_deneid"], "Did you mean tool_denied"),
        (["log", "--since", "25:00"], "not a moment"),
        (["log", "--follow"], "neither --from"),
        (["why", "M-009"], "no mission M-009"),
        (["why", "R-009"], "no request R-009"),
        (["why", "99999"], "no event 99999"),
        (["replay", "--set", "stagnation=2", "--verify"], "neither --verify"),
    ],
)
def test_wrong_usage_names_the_cause(automata, arguments, complaint):
    assert complaint in automata(*arguments, code=2).stderr


def test_replay_shows_any_projection_as_it_was(automata, fleet):
    def shown(*arguments):
        return json.loads(automata("replay", "--json", *arguments).stdout)

    second = [event.seq for event in fleet.events if event.type == "spent"][1]
    assert [mission["outcome"] for mission in shown()["missions"]] == ["passed", "stagnated"]
    assert shown("--until", str(second))["cost_usd"] == 0.5
    assert shown("--until", str(second), "--show", "cost")["by_role"] == {"worker": 0.5}
    assert shown("--show", "health")["pass_rate"] == 0.5
    assert shown("--set", "stagnation=2")["passes_lost"] == 1
    for name in ("inbox", "purpose", "analysis", "triggers", "state"):
        assert json.loads(automata("replay", "--show", name).stdout) == shown("--show", name)
    assert list(shown("--show", "state")["missions"]) == ["M-001", "M-002"]


def test_what_if_tells_what_would_have_been_and_what_it_cannot_know(automata):
    assert " instead of passed (" in automata("replay", "--set", "stagnation=2").stdout
    assert "would have asked a verifier" in automata("replay", "--set", "verify_spec=true").stdout


def test_verify_exits_1_and_names_the_event_that_was_altered(automata, fleet):
    assert f"Verified {len(fleet.events)} events" in automata("replay", "--verify").stdout
    automata.file.write_text(automata.file.read_text().replace('"stagnated"', '"passed"'))
    seq = fleet.state.missions["M-002"].ended.seq
    verdict = automata("replay", "--verify", code=1).stdout
    assert f"Event {seq} differs" in verdict
    assert "so it was altered" in verdict


def test_why_takes_a_mission_or_an_events_number(automata, fleet):
    by_name = json.loads(automata("why", "m-2", "--json").stdout)
    seq = fleet.state.missions["M-002"].ended.seq
    assert by_name["summary"] == "M-002: stagnated, after 3 rounds and $2.20."
    assert json.loads(automata("why", str(seq), "--json").stdout)["chain"] == by_name["chain"]


def test_why_takes_a_request_and_says_how_to_carry_on(automata, fleet):
    assert "`automata mission retry M-002` carries on" in automata("why", "M-002").stdout
    asking = Simulation()
    asking.queue(Script("Ask", (1,), reports={1: Report("question", "", "Which rate?")}))
    asking.run().write(automata.file)
    assert automata("why", "r-1").stdout.endswith("So you were asked (R-001): Which rate?\n")


def test_status_shows_what_the_fleet_waits_for_before_it_has_a_mission(automata):
    fleet = Simulation()
    fleet.add("supervisor", RequestOpened("R-001", "account", "The key was refused."))
    fleet.add("checker@studio", FleetPaused("the disk is full"))
    fleet.write(automata.file)
    assert automata("replay").stdout.splitlines()[1:] == [
        "Paused (the disk is full): `automata resume` carries on.",
        "Account trouble: The key was refused.",
        "1 request for you: `automata inbox`",
    ]


def test_a_mission_is_not_said_to_be_at_work_when_nothing_runs(project):
    fleet = Simulation(plan=False)
    fleet.queue(Script("Cut off"))
    fleet.queue(Script("Not begun"))
    fleet.run(lambda: fleet.state.missions["M-001"].effect.turn_live)
    with opened_with(project, fleet.events) as opened:
        (project.scratch / "state/host").write_text(HOST)
        for command in (["status"], ["why", "M-001"]):
            said = project.automata(*command).stdout
            assert "interrupted" in said
            assert "Next: `automata start` carries on." in said
        assert "It waits for `automata start`." in project.automata("why", "M-002").stdout
        with opened.lock("fleet") as lock:
            lock.take()
            assert "M-001  working" in project.automata("status").stdout


def test_a_live_log_is_followed_and_a_wrong_snapshot_is_found(project):
    fleet = Simulation(trigger=False)
    fleet.queue(Script("Long", calls=200, usd=0.001))
    fleet.queue(Script("Left over"), depends_on=("M-001",))
    fleet.run(lambda: fleet.state.missions["M-001"].ended)
    with opened_with(project, fleet.events) as opened:
        following = project.spawn("log", "--follow", "--json", "--type", "mission_ended", "-n1")
        assert json.loads(following.stdout.readline())["outcome"] == "passed"
        project.automata("mission", "cancel", "M-002")
        assert json.loads(following.stdout.readline())["outcome"] == "cancelled"
        project.automata("status")
        assert "and the snapshot" in project.automata("replay", "--verify").stdout
        assert json.loads(project.read(".automata/state/missions.json"))["cost_usd"] == 0.4004

        shutil.rmtree(opened.site.state_dir / "snapshots")
        view = opened.site.view()
        view.sync().cost.total_usd = 0.0
        view.save_if_due()
        assert (
            "differs from the log in: cost" in project.automata("replay", "--verify", code=1).stdout
        )
