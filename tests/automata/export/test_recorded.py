"""A log of format 1, which every later version must read and replay to the same state.

Its first 450 events are a fleet's, with the real CLI and the scripted model. The rest were written
to hold the other kinds. Never change a line: for a new kind, add one at the end.
"""

import json
from pathlib import Path

import msgspec

from automata.export.reading import read_events
from events.log.codec import KINDS, encode
from projections.evolve import replayed
from projections.text.json_reports import health_report, purpose_report, status_report

LOG = Path(__file__).with_name("recorded") / "format-1.jsonl"
EXPECTED = json.loads(LOG.with_name("format-1-state.json").read_text())


def as_shown(state):
    shown = {
        "status": status_report(state),
        "purpose": purpose_report(state),
        "health": health_report(state),
        "triggers": list(state.effectiveness.triggers),
        "requests": state.requests,
        "live": list(state.live),
        "hosts": list(state.hosts),
        "paused": state.paused,
        "daily_cap": state.settings.daily_budget_usd,
        "unhandled": state.unhandled,
    }
    return json.loads(msgspec.json.encode(shown))


def cut_to(earlier, now):
    """A later version may add fields."""
    if isinstance(earlier, dict) and isinstance(now, dict) and earlier:
        return {key: cut_to(earlier[key], now[key]) for key in earlier if key in now}
    if isinstance(earlier, list) and isinstance(now, list) and len(earlier) == len(now):
        return list(map(cut_to, earlier, now))
    return now


def test_the_recording_holds_every_kind_of_event():
    assert {event.type for event in read_events(LOG)} == set(KINDS)


def test_no_recorded_field_is_dropped_or_read_differently():
    for line, event in zip(LOG.read_text().splitlines(), read_events(LOG), strict=True):
        recorded = json.loads(line)
        now = json.loads(encode(event))
        if event.type == "check_finished":  # Format 1 held the result's fields beside the others.
            now = now["result"] | now
            if now.get("unnamed_failures"):
                now["doubts"] = ["the baseline's failures could not all be named"]
        if isinstance(task := recorded.get("chore"), dict):  # Format 1 held its prompt's parts too.
            facts = {k: v for k, v in task["values"].items() if v and k in ("key", "command")}
            recorded["chore"] = {"prompt": task["prompt"], "values": facts}
            now["chore"].setdefault("values", {})
        assert cut_to(recorded, now) == recorded


def test_the_recording_replays_to_the_same_state():
    state = replayed(event for event in read_events(LOG) if event.seq <= EXPECTED["events"])
    assert cut_to(EXPECTED["state"], as_shown(state)) == EXPECTED["state"]
