"""The dashboard's server, asked as a browser would ask it."""

import json
import random
from dataclasses import replace as replace_field
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from msgspec.structs import replace

from adapters.agents.claude.account import API_KEYS
from automata.dashboard import archive
from automata.dashboard.actions import Actions, Add
from automata.dashboard.auth import AccessControl
from automata.dashboard.changes import Changes
from automata.dashboard.forms import naming_fields
from automata.dashboard.pages import Pages
from automata.dashboard.timeline import chapters
from automata.history.indexed_log import IndexedLog
from automata.history.record import Exported, Live
from events.owner import BudgetChanged, FleetPaused, FleetResumed
from projections.evolve import replayed
from tests.automata.dashboard.support import busy_fleet, seeming_to_run, serve
from tests.automata.history.simulation import HOST, Script, Simulation
from tests.automata.history.stored import opened_with
from toolkit.errors import SetupError


@pytest.fixture(scope="module")
def fleet():
    return busy_fleet(1_800_000_000.0)


def request(link, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(link).netloc, timeout=60)
    connection.request("POST" if body else "GET", path, body, headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_only_the_page_itself_with_its_token_gets_in(project, fleet):
    with opened_with(project, fleet.events) as opened:
        link = serve(project)
        token, port = link.partition("?token=")[2], urlsplit(link).port
        owner, pause = {"Authorization": f"Bearer {token}"}, '{"do": "pause"}'
        listening = project.process("automata ui").net_connections()
        assert [c.laddr.ip for c in listening if c.status == psutil.CONN_LISTEN] == ["127.0.0.1"]
        for headers in (
            {},
            {"Authorization": "Bearer wrongé"},
            {**owner, "Host": f"example.com:{port}"},
            {**owner, "Host": f"localhost.example.com:{port}"},
            {**owner, "Origin": "https://example.com"},
            {**owner, "Origin": f"http://127.0.0.1:{port + 1}"},
            {**owner, "Origin": "null"},
        ):
            for path, body in (("/", None), ("/api/overview", None), ("/api/act", pause)):
                assert request(link, path, body, **headers)[0] == 403, (path, headers)
        assert request(link, "/static/../api/overview")[0] == 404
        assert request(link, "/static/../door.py")[0] == 404
        for body, complaint in (
            ("{", "truncated"),
            ('{"do": "steer", "mission": "M-001", "text": "x"}', "M-001 is over"),
            ('{"do": "add", "goal": "x", "tset": "true"}', "tset"),
            ('{"do": "answer", "request": "R-404", "text": "x"}', "not an open request"),
        ):
            status, text = request(link, "/api/act", body, **owner)
            assert (status, complaint in text) == (400, True), text
        assert request(link, "/api/overview?at=-1", **owner)[0] == 400
        assert opened.site.log.head() == len(fleet.events)

        assert request(link, f"/?token={token}")[0] == 200
        assert (
            request(link, "/api/act", pause, Origin=f"http://127.0.0.1:{port}", **owner)[0] == 200
        )
        assert json.loads(request(link, "/api/overview", **owner)[1])["paused"]
        taken = project.automata("ui", "--port", str(port), code=2)
        assert f"Port {port} cannot be used" in taken.stderr


def test_the_ticket_that_a_browser_is_started_with_works_once():
    door, sent = AccessControl(None), []
    query = f"ticket={door.ticket}".encode()
    scope = {
        "type": "http",
        "path": "/",
        "query_string": query,
        "headers": [(b"host", b"localhost")],
    }

    async def send(message):
        sent.append(message)

    for _ in range(2):
        with pytest.raises(StopIteration):
            door(scope, None, send).send(None)
    assert [message["status"] for message in sent[::2]] == [307, 403]
    assert (b"location", f"/?token={door.token}".encode()) in sent[0]["headers"]


def test_the_slider_gives_the_state_that_a_replay_gives(fleet, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "KEYFRAMES_MAX", 2)  # So that they are thinned out.
    log = IndexedLog.of(Exported(fleet.write(tmp_path / "log")))
    kept, head = archive.Archive(log), len(fleet.events)
    for seq in (0, 999, 1000, 2000, head, head + 5, *random.Random(0).sample(range(head), 10)):
        assert kept.state(seq) == replayed(fleet.events[:seq])


def test_the_timelines_and_the_plot_account_for_every_dollar(fleet, tmp_path):
    pages = Pages(Exported(fleet.write(tmp_path / "log")))
    for at in (700, None):
        state = replayed(fleet.events[:at])
        assert sum(pages.trends(at)["cost"]["usd"]) == pytest.approx(state.cost.total_usd)
        for mission in state.missions.values():
            told = pages.mission(at, mission.id)["chapters"]
            assert sum(chapter.cost_usd for chapter in told) == pytest.approx(
                mission.spending.cost_usd
            )
    assert [each["failing"] for each in pages.mission(None, "M-016")["failing"]] == [9, 4]


def test_a_round_that_was_cut_off_reads_as_interrupted_and_then_as_continued(project):
    fleet = Simulation(plan=False, trigger=False)
    fleet.queue(Script("a"))
    fleet.run(lambda: fleet.state.missions["M-001"].effect.turn_live).add("cli", FleetPaused())
    cut = len(fleet.events)
    with opened_with(project, fleet.events) as opened:
        pages = Pages(Live(replace_field(opened, site=replace_field(opened.site, host=HOST))))
        assert pages.mission(None, "M-001")["mission"]["state"] == "interrupted"
        assert pages.mission(cut, "M-001")["mission"]["state"] == "working"
    fleet.run().add("cli", FleetResumed())
    titles = [chapter.title for chapter in chapters(fleet.run().events)]
    assert titles.count("Round 1") == titles.count("Round 1, continued") == 1


def test_a_log_cannot_name_a_file_outside_the_store(project):
    fleet = Simulation()
    fleet.queue(Script("a"))
    check = next(event for event in fleet.run().events if event.type == "check_finished")
    outside = replace(check.result, output=str(project.root / "calc.py"))
    fleet.events[check.seq - 1] = replace(check, result=outside)
    with opened_with(project, fleet.events) as opened:
        pages = Pages(Live(opened))
        assert pages.output(check.seq)["text"] == ""
        with pytest.raises(SetupError, match="not a check_finished"):
            pages.output(1)


@pytest.mark.slow
def test_a_mission_from_the_page_has_the_payer_of_the_running_fleet(project):
    fleet = Simulation(billing="subscription", budget_usd=None)
    for name in API_KEYS:  # The fleet's login is not this shell's either.
        project.env.pop(name, None)
    with opened_with(project, fleet.events) as opened, seeming_to_run(opened):
        reply = Actions(opened).perform(Add("Add a --csv flag", test="true"))
        (queued,) = opened.site.log.events(len(fleet.events))
    assert reply.message.endswith("with no cap of its own. The fleet's subscription pays.")
    assert (queued.settings.billing, queued.settings.budget_usd) == ("subscription", None)


def test_a_change_of_line_ends_can_be_seen(project):
    trees = []
    for text in ("a\n", "a\r\n", "b\r\n"):
        project.commit({"notes": text})
        trees.append(project.git("rev-parse", "HEAD"))
    with opened_with(project, Simulation().events) as opened:
        ends, words = (Changes(opened.site).patch(*trees[n : n + 2], 0)["text"] for n in (0, 1))
    assert ends.endswith("-a\n+a␍")
    assert "␍" not in words


def test_an_error_for_a_form_names_its_fields_and_leaves_commands_alone():
    message = "Give --test, or run `automata mission add --test x`. See --test-timeout."
    assert naming_fields(message) == message.replace("--test", "“Check command”", 1)


@pytest.mark.slow
def test_the_command_too_states_the_days_cap_that_is_in_force(project):
    fleet = Simulation(daily_budget_usd=50.0)
    fleet.add("cli", BudgetChanged(80.0))
    with opened_with(project, fleet.events) as opened, seeming_to_run(opened):
        told = project.automata("mission", "add", "--goal", "a", "--test", "true").stderr
    assert "$80.00 a day" in told
