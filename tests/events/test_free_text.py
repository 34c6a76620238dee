"""Redaction changes free text alone, and what the first release damaged is recovered."""

import json

import msgspec
import pytest
from fakeredis import FakeRedis
from msgspec.structs import replace

from actors.runtime.actor import Actor
from actors.runtime.site import Site
from automata.reporting import status_json, status_text
from events.check_results import BaselineResult
from events.checks import CheckFinished
from events.log.codec import UnstorableError, decode, encode, map_text, parse, storable
from events.log.format1 import FlatCheck
from events.log.servers.client import ClientServer
from events.log.stream import Log
from events.owner import Announced, RolledBack, Steered
from events.system import Unreadable
from events.turns import Spent, ToolCalled, TurnEnded, TurnStarted
from projections.evolve import replayed
from tests.support.paths import RECORDED as RECORDED_LOGS

RECORDED = RECORDED_LOGS / "format-1.jsonl"
EVENTS = [decode(line, seq) for seq, line in enumerate(RECORDED.read_bytes().splitlines(), 1)]
STARTED = TurnStarted("M-001", 1, 1, "5e55", True, "c0ffee", {"work": "1"}, caveats=("a gap",))


def without(secret):
    return lambda text: text.replace(secret, "[redacted]")


def damaged(event, secret):
    """As the first release stored it."""
    return encode(map_text(event, without(secret)))


def test_whatever_is_a_secret_every_event_keeps_its_type_and_its_fields():
    for event in EVENTS:
        stored = storable(event, lambda _text: "[redacted]")
        assert json.loads(stored).keys() == json.loads(encode(event)).keys()
        assert type(decode(stored, event.seq)) is type(event)


def test_ids_hashes_refs_and_a_role_s_field_names_stay_while_free_text_is_redacted():
    def stored(event, secret):
        return decode(storable(event, without(secret)), 0)

    commit = "9018e1143581e758367ab4a7ee92bd7f5d76e1ed"
    baseline = BaselineResult(tree=commit, onto=commit, digest=f"at {commit}")
    check = CheckFinished("M-001", 1, 1, "baseline", baseline)
    assert stored(check, commit).result == replace(baseline, digest="at [redacted]")
    assert stored(RolledBack("M-001", 1, commit, commit), commit).target == commit
    assert stored(ToolCalled("M-001", "c", "Bash", "k", commit), commit).target == "[redacted]"
    ended = TurnEnded("M-001", 1, 1, "completed", answer={"criterion": "no criterion"})
    assert stored(ended, "criterion").answer == {"criterion": "no [redacted]"}


@pytest.mark.parametrize(
    ("event", "secret"),
    [
        (STARTED, "session_id"),
        (STARTED, "checkpoint"),
        (STARTED, "turn_started"),
        (FlatCheck("M-001", 1, 1, "full", tree="a", checkpoint="b", runs=2), "checkpoint"),
        (FlatCheck("M-001", 1, 1, "full", exit_code=1, digest="d"), "exit_code"),
        (FlatCheck("M-001", 1, 1, "hindsight"), "indsight"),
        (Spent("M-001", 0.5, "worker", estimate=True), "estimate"),
    ],
)
def test_a_word_of_the_format_that_was_redacted_is_recovered(event, secret):
    event = replace(event, seq=1)
    log = Log(ClientServer(FakeRedis(protocol=2)), "w")
    log.ask("XADD", log.stream, "0-1", "e", damaged(event, secret))
    assert list(log.events()) == log.read(0) == [parse(encode(event))]


def test_recovery_never_guesses_a_type_or_a_field():
    for event in {event.type: event for event in EVENTS}.values():
        fields = msgspec.to_builtins(event)
        for secret in (word for word in (event.type, *fields) if len(word) >= 8):
            found = decode(damaged(event, secret), event.seq)
            if not isinstance(found, Unreadable):
                assert type(found) is type(event)
                assert msgspec.to_builtins(found).keys() <= fields.keys()


def test_status_shows_an_event_that_cannot_be_recovered():
    lost = decode(damaged(TurnEnded("M-001", 1, 1, "completed"), "completed"), 1)
    state = replayed([lost])
    assert "1 unreadable event in the log" in status_text(state)
    assert [each["seq"] for each in status_json(state)["unreadable"]] == [1]
    assert "unreadable" not in status_json(replayed([]))


def test_a_commit_that_could_not_be_read_back_appends_nothing():
    log = Log(ClientServer(FakeRedis(protocol=2)), "w").open()
    with pytest.raises(UnstorableError, match="spent"):
        log.writer("cli").commit([Steered("M-001", "a"), Spent("M-001", float("nan"), "worker")])
    assert log.head() == 1


def test_an_actor_whose_output_could_not_be_read_back_says_so_once(tmp_path):
    class Careless(Actor):
        name = "careless"

        def react(self, state, now):
            return [Announced(None)]

    site = Site(
        tmp_path, tmp_path, "here", Log(ClientServer(FakeRedis(protocol=2)), "w").open(), {}
    )
    actor = Careless(site)
    actor.start()
    assert [actor.step() for _ in range(2)] == [True, False]
    assert [event.type for event in site.log.events(after=2)] == ["actor_failed"]
