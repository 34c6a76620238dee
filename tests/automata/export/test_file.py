"""The file's format, and the one step that puts it in a log's place."""

import json
import random
import re

import pytest
from fakeredis import FakeRedis

from actors.runtime.site import Site
from automata.export.lines import checksum
from automata.export.reading import read_blob, read_entries, read_events
from automata.export.staging import Staged
from automata.export.writing import export_lines
from events.base import FORMAT
from events.log.codec import encode
from events.log.servers.client import ClientServer
from events.log.stream import FencedError, Log, OvertakenError
from events.owner import Announced
from events.turns import TurnEnded
from toolkit.errors import SetupError

TRANSCRIPT = "\N{LINE SEPARATOR}a transcript\n".encode() + bytes(range(256))


@pytest.fixture
def site(tmp_path):
    (tmp_path / "root").mkdir()
    log = Log(ClientServer(FakeRedis(protocol=2)), "0123456789ab").open()
    site = Site(tmp_path / "root", tmp_path / "state", "here", log, {})
    ended = TurnEnded("M-001", 1, 1, "completed", transcript=site.store(TRANSCRIPT))
    log.writer("cli").commit([Announced("é\N{LINE SEPARATOR}\r\n"), ended, ended, Announced("z")])
    return site


@pytest.fixture
def lines(site):
    return list(export_lines(site, site.view().sync(), files=True))


@pytest.fixture
def save(tmp_path):
    def save(lines):
        (tmp_path / "log.jsonl").write_bytes(b"".join(lines))
        return tmp_path / "log.jsonl"

    return save


def refusal(path):
    with pytest.raises(SetupError) as caught:
        list(read_events(path))
    return str(caught.value)


def plain(site):
    return [encode(event) + b"\n" for event in site.log.events()]


def test_an_export_is_the_logs_events_and_holds_each_stored_file_once(site, lines, save):
    objects = [json.loads(line) for line in lines]
    assert ["files" in found.pop("export") for found in objects] == [0, 0, 1, 0, 0]
    assert objects == [json.loads(line) for line in plain(site)]
    assert [entry.stored for entry in read_entries(save(lines))] == site.log.lines(0)
    assert read_blob(save(lines), objects[2]["transcript"]) == TRANSCRIPT
    assert read_blob(save(lines), "0" * 32) is None


@pytest.mark.parametrize(
    "resave",
    [
        lambda lines: [b"\xef\xbb\xbf", *(line.replace(b"\n", b"\r\n") for line in lines)],
        lambda lines: [b"\n", b"\n".join(lines), b"  \n"],
        lambda lines: [b"".join(lines).rstrip()],
        lambda lines: [json.dumps(json.loads(x), sort_keys=True).encode() + b"\n" for x in lines],
    ],
)
def test_the_way_a_file_was_saved_does_not_matter(site, lines, save, resave):
    assert list(read_events(save(resave(lines)))) == list(site.log.events())
    assert list(read_events(save(resave(plain(site))))) == list(site.log.events())


def test_any_changed_byte_is_refused_by_its_line(lines, save):
    chance = random.Random(1)
    for _ in range(400):
        number = chance.randrange(len(lines))
        line = bytearray(lines[number])
        line[chance.randrange(len(line) - 1)] ^= 1 << chance.randrange(8)
        damaged = save([*lines[:number], line, *lines[number + 1 :]])
        try:
            same = json.loads(line) == json.loads(lines[number])  # A float's last digit.
        except ValueError:
            same = False
        assert same or re.search(rf"line {number + 1}(:| was altered)", refusal(damaged)), line


def test_a_file_cut_at_any_byte_is_refused(lines, save):
    whole = b"".join(lines)
    for size in range(len(whole) - 1):
        assert "line" in refusal(save([whole[:size]]))
    assert "line 5: the file is cut short" in refusal(save(lines[:4]))


def test_lines_that_are_missing_repeated_or_foreign_are_refused(site, lines, save):
    bare = plain(site)
    for each in (lines, bare):
        assert "line 3: event 3 belongs here" in refusal(save(each[:2] + each[3:]))
        assert "line 6: event 6 belongs here" in refusal(save(each + each))
    assert "line 3: the line was altered" in refusal(save(lines[:2] + bare[2:]))
    assert "line 1 was altered" in refusal(save(bare[:1] + lines[1:]))
    second = bare[0].replace(b'"seq":1', b'"seq":2')
    assert "line 2: a second history" in refusal(save([bare[0], second]))
    assert "line 2: this is no event" in refusal(save([bare[0], b'{"seq":2,"type":"new"}']))
    assert "line 1: this is not one JSON" in refusal(save([b'{"a":' + b"[" * 100_000]))


def test_a_time_that_no_calendar_has_is_refused(site, save):
    late = b'{"seq":2,"type":"fleet_paused","time":1e300}'
    assert "line 2: the event has no time" in refusal(save([plain(site)[0], late]))


@pytest.mark.parametrize("limit", ["FILE_BYTES_MAX", "LINE_BYTES_MAX"])
def test_what_no_import_would_take_is_not_exported(site, monkeypatch, limit):
    monkeypatch.setattr(f"automata.export.writing.{limit}", len(TRANSCRIPT) - 1)
    with pytest.raises(SetupError, match="--no-files"):
        list(export_lines(site, site.view().sync(), files=True))


def test_a_newer_format_is_refused_whatever_else_it_holds(save):
    first = json.dumps({"type": "other", "format": FORMAT + 1, "export": 3}).encode()
    assert "Upgrade Automata" in refusal(save([first]))


@pytest.mark.parametrize("name", ["../../elsewhere", "f" * 32])
def test_a_stored_file_must_be_named_by_its_content(lines, save, name):
    first, carried = json.loads(lines[0]), json.loads(lines[2])["export"]["files"]
    first["export"] = {"lines": 1, "files": {name: next(iter(carried.values()))}}
    first["export"]["sum"] = checksum("", first)
    assert "line 1:" in refusal(save([json.dumps(first).encode()]))


def test_an_entry_that_cannot_be_decoded_travels_as_it_is(site, save):
    site.log.server.client().xadd(site.log.stream, {"e": b'{"type":"from_the_future"}'}, "0-6")
    lines = list(export_lines(site, site.view().sync(), files=False))
    assert json.loads(lines[5]).keys() >= {"seq", "time", "type"}
    assert [entry.stored for entry in read_entries(save(lines))] == site.log.lines(0)


def test_a_staged_log_counts_only_once_it_replaces_the_old_one(site):
    log = Log(ClientServer(FakeRedis(protocol=2)), "ba9876543210").open()
    before, actor, staged = log.lines(0), log.claim("supervisor"), Staged(log)
    staged.add(site.log.lines(0))
    assert log.lines(0) == before
    assert log.server.client().ttl(log.server.client().keys("*:staged:*")[0]) > 0
    with pytest.raises(OvertakenError):
        staged.replace_log(expected_head=0)
    for _ in range(2):  # As when the first reply is lost.
        staged.replace_log(expected_head=1)
    assert (log.lines(0), log.server.client().ttl(log.stream)) == (site.log.lines(0), -1)
    assert log.history == "0123456789ab"
    with pytest.raises(FencedError):
        actor.commit([Announced("late")])
