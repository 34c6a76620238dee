"""The log's guarantees, on fakeredis and on the real server alike."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import fakeredis
import pytest

from actors.runtime.actor import Actor
from actors.runtime.site import Site
from actors.runtime.views.view import SNAPSHOT_EVERY
from actors.supervisor.actor import Supervisor
from automata.server.embedded import EmbeddedServer
from events.base import FORMAT
from events.log.servers.client import ClientServer
from events.log.servers.local import LocalServer
from events.log.servers.server import UnavailableError
from events.log.stream import BATCH, FencedError, Log, OvertakenError
from events.owner import Announced, FleetPaused, Steered
from events.settings import Settings
from events.system import LogCreated
from projections.evolve import replayed
from toolkit.errors import SetupError


@pytest.fixture(scope="module", params=["fake", "redis-py", "socket"])
def server(request, tmp_path_factory):
    if request.param == "fake":
        yield ClientServer(fakeredis.FakeRedis(protocol=2))
        return
    with closing(EmbeddedServer(tmp_path_factory.mktemp("server"))) as embedded:
        embedded.ensure()
        local = LocalServer(embedded.socket_path)
        yield local if request.param == "socket" else ClientServer(local.client())


@pytest.fixture
def log(server):
    return Log(server, uuid.uuid4().hex[:12], clock=lambda: 5.0, recover=lambda *_: None).open()


class Forgetful:
    """Carries out every command, and loses every other reply."""

    def __init__(self, server):
        self.server, self.replies = server, []

    def send(self, *command):
        self.replies.append(self.server.send(*command)())
        lost, reply = len(self.replies) % 2, self.replies[-1]

        def receive():
            if lost:
                raise UnavailableError
            return reply

        return receive


@pytest.fixture
def site(log, tmp_path):
    return Site(tmp_path, tmp_path, "here", log, {})


def test_events_are_numbered_without_gaps_and_stamped_by_the_injected_clock(log):
    assert log.writer("cli").commit([Announced("a"), Announced("b")], cause=1) == 3
    assert list(log.events(after=1)) == [
        Announced("a", seq=2, time=5.0, actor="cli", cause=1),
        Announced("b", seq=3, time=5.0, actor="cli", cause=1),
    ]


def test_a_commit_that_was_stored_but_not_acknowledged_is_stored_once(log):
    writer = log.claim("runner")
    log.server = Forgetful(log.server)
    assert writer.commit([Announced("a")]) == 2
    assert log.server.replies == [2, 2]
    assert log.head() == 2


def test_a_page_that_was_asked_for_ahead_and_lost_is_asked_for_again(log):
    head = log.writer("cli").commit([FleetPaused()] * (BATCH + 5))
    log.server = Forgetful(log.server)
    assert [event.seq for event in log.events()] == list(range(1, head + 1))


def test_a_reader_that_stops_early_leaves_no_reply_for_the_next_command(log):
    head = log.writer("cli").commit([FleetPaused()] * (BATCH + 5))
    assert next(log.events()).seq == 1
    assert log.head() == head


def test_threads_that_share_a_server_each_get_their_own_replies(log):
    words = [f"{number} 한글\r\n".encode() * (1 + number**2) for number in range(100)]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda word: log.ask("ECHO", word), words)) == words


def test_only_a_refusal_that_may_pass_is_worth_another_try(server):
    with pytest.raises(UnavailableError, match="MISCONF"):
        server.send("EVAL", "return redis.error_reply('MISCONF the disk is full')", 0)()
    with pytest.raises(Exception, match="unknown command") as raised:
        server.send("NONSENSE")()
    assert not isinstance(raised.value, UnavailableError)


def test_a_replaced_actor_can_append_nothing(log):
    old = log.claim("supervisor")
    log.claim("supervisor")
    with pytest.raises(FencedError):
        old.commit([Announced("late")])
    assert log.head() == 1


def test_a_decision_that_needed_the_whole_log_is_refused_once_the_log_has_grown(log):
    log.writer("other").commit([FleetPaused()])
    with pytest.raises(OvertakenError):
        log.writer("cli").commit([Announced("a")], expected_head=1)
    assert log.head() == 2


def test_a_newer_format_is_refused(server):
    log = Log(server, "newer")
    log.writer("log").commit([LogCreated(FORMAT + 1, "newer")])
    with pytest.raises(SetupError, match="Upgrade Automata"):
        log.open()


def test_what_cannot_be_decoded_or_folded_is_reported_once_and_blocks_nothing(site):
    site.log.server.client().xadd(site.log.stream, {"e": b'{"type": "from_the_future"}'}, id="0-*")
    site.log.writer("cli").commit([Steered("M-404", "hello"), FleetPaused()])
    for _ in range(2):
        supervisor = Supervisor(site, Settings(), standing=False)
        supervisor.start()
        supervisor.view.sync()
        while supervisor.step():
            supervisor.view.sync()
    state = supervisor.view.state
    assert [failure.about for failure in state.health.failures] == [2, 3]
    assert state.paused
    assert state == replayed(site.log.events())


def test_an_actor_that_keeps_raising_says_so_once_and_recovers(site):
    class Fragile(Actor):
        name = "fragile"

        def react(self, state, now):
            return [Announced(f"paused: {state.paused.reason}")]

    actor = Fragile(site)
    actor.start()
    assert [actor.step() for _ in range(3)] == [True, False, False]
    site.log.writer("cli").commit([FleetPaused("lunch")])
    actor.view.sync()
    actor.step()
    kinds = [event.type for event in site.log.events(after=2)]
    assert kinds == ["actor_failed", "fleet_paused", "announced"]


def test_a_snapshot_is_only_a_cache(site):
    site.log.writer("cli").commit([FleetPaused(str(n)) for n in range(SNAPSHOT_EVERY)])
    view = site.view()
    view.sync()
    view.save_if_due()
    assert site.view().state == replayed(site.log.events())
    (snapshot,) = (site.state_dir / "snapshots").iterdir()
    snapshot.write_bytes(snapshot.read_bytes()[:-9])
    assert site.view().state.seq == 0
    assert site.view().sync() == view.state
