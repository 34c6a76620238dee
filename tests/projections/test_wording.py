"""The log holds causes, and their words are made on reading."""

import json
import random
import sys
from itertools import takewhile
from pathlib import Path

import msgspec
import pytest
from msgspec import inspect
from msgspec.structs import replace

from automata.export.reading import read_events
from automata.history.audit import audit
from automata.history.causes import chain
from automata.history.indexed_log import IndexedLog
from events.causes import endings, evidence, gaps, requests
from events.causes.base import Cause, Quote
from events.causes.format1 import PURPOSE_CHANGED
from events.log.codec import KINDS, decode, encode, storable
from events.missions import MissionEnded
from events.owner import RequestOpened
from events.purpose import PurposeStated
from events.turns import TurnEnded
from projections.evolve import replayed
from projections.text.json_reports import status_report
from projections.text.log_json import with_words
from projections.text.wording import PHRASES, render
from tests.support.checks import checked
from tests.support.paper_fleet import Paper
from tests.support.paths import RECORDED
from tests.support.planner_answers import beginning, mission
from toolkit.errors import SetupError

RULES = Path(__file__).parents[1] / "automata/history/recorded"
LOGS = [RULES / "missions.jsonl", RULES / "planner.jsonl", RECORDED / "format-1.jsonl"]
BRACES = "{0} {text.__class__} }{"


def sample(info, dice):
    """A value of that type, in which all text is `BRACES`."""
    match info:
        case inspect.StructType():
            return info.cls(**{field.name: sample(field.type, dice) for field in info.fields})
        case inspect.UnionType():
            return sample(dice.choice(info.types), dice)
        case inspect.LiteralType():
            return dice.choice(info.values)
        case inspect.CollectionType():
            return tuple(sample(info.item_type, dice) for _ in range(dice.randrange(3)))
        case inspect.DictType():
            return {dice.choice(["budget_usd", "daily_budget_usd", "budget_tokens"]): 5.0}
        case inspect.StrType():
            return dice.choice(["", BRACES])
        case inspect.NoneType():
            return None
        case inspect.BoolType():
            return dice.random() < 0.5
    return dice.randrange(3)


def causes_in(info, found):
    if isinstance(info, inspect.StructType) and info.cls not in found:
        found.add(info.cls)
        parts = [field.type for field in info.fields]
    else:
        parts = getattr(info, "types", None) or filter(None, [getattr(info, "item_type", None)])
    for part in parts:
        causes_in(part, found)
    return {kind for kind in found if issubclass(kind, Cause)}


def test_every_cause_that_an_event_can_hold_has_words_and_a_tag_of_its_own():
    held = causes_in(inspect.UnionType(inspect.multi_type_info(KINDS.values())), set())
    assert held == set(PHRASES)
    assert len({kind.__struct_config__.tag for kind in held}) == len(held)


def test_any_cause_is_read_back_as_it_was_and_can_be_put_into_words():
    dice = random.Random(1)
    for info in inspect.multi_type_info(PHRASES):
        decoder = msgspec.json.Decoder(info.cls)
        for cause in (sample(info, dice) for _ in range(20)):
            assert decoder.decode(encode(cause)) == cause
            words = render(cause)
            assert not any(f"{kind.__name__}(" in words for kind in PHRASES), words


def test_braces_in_somebody_s_words_stay_text():
    asked = requests.RetryAsked(Quote(BRACES))
    assert render(asked) == f"{BRACES}\nThe work is kept. Answer to try again."


def test_a_long_list_names_the_first_few():
    names = tuple("abcdefghijklmn")
    assert render(gaps.TestsFlaky(names)) == "flaky: a, b, c, d, e, f, g, h, i, j, k, l and 2 more"


@pytest.mark.parametrize("log", LOGS, ids=lambda path: path.stem)
def test_other_wording_leaves_the_audit_of_a_log_alone(log, monkeypatch):
    events = list(takewhile(lambda event: event.type != "unreadable", read_events(log)))
    before = audit(events, until=sys.maxsize)
    assert before.difference is None
    assert before.decisions + before.under_other_rules > 0
    for kind in PHRASES:
        monkeypatch.setitem(PHRASES, kind, "in other words")
    assert audit(events, until=sys.maxsize) == before


def test_a_new_spelling_reaches_missions_that_passed_before_it(monkeypatch):
    def last_gap(log):
        state = replayed(read_events(log))
        reports = status_report(state)["missions"]
        return next(report["gaps"][-1] for report in reports if report["outcome"] == "passed")

    spelled = PHRASES[gaps.RuntimeUnobserved].replace("behaviour", "behavior")
    monkeypatch.setitem(PHRASES, gaps.RuntimeUnobserved, spelled)
    assert last_gap(LOGS[0]).startswith("runtime behavior,")
    assert last_gap(LOGS[-1]).startswith("runtime behaviour,")  # Format 1 stored the sentence.


def test_redaction_reaches_the_text_inside_causes_and_spares_their_ids():
    secret = "9018e1143581"

    def ended(text):
        reason = requests.RetryAsked(requests.TurnNotRun(text))
        seen = (evidence.CommandExited(text, 0, secret), evidence.Landed(secret, secret))
        return MissionEnded("M-001", "blocked", reason, seen, (gaps.OwnTests((text,)),))

    stored = storable(ended(secret), lambda text: text.replace(secret, "[redacted]"))
    assert decode(stored, 0) == ended("[redacted]")


def test_a_secret_that_is_a_word_of_the_format_leaves_a_cause_readable():
    ended = MissionEnded("M-001", "failed", endings.NoVerdict("timed_out"))
    assert decode(storable(ended, lambda _text: "[redacted]"), 0) == ended


def test_a_json_line_has_the_words_beside_the_causes_and_imports_as_it_was_stored(tmp_path):
    events, file = list(read_events(LOGS[0])), tmp_path / "log.jsonl"
    file.write_bytes(b"".join(encode(with_words(event)) + b"\n" for event in events))
    lines = list(map(json.loads, file.read_text().splitlines()))
    passed = next(line for line in lines if line.get("outcome") == "passed")
    assert passed["reason"] == "the check passed"
    assert passed["causes"]["reason"] == {"type": "check_passed"}
    assert {type(each) for each in (*passed["evidence"], *passed["gaps"])} == {str}
    assert any(line.get("green") for line in lines if line["type"] == "check_finished")
    assert list(read_events(file)) == events

    lines[passed["seq"] - 1]["causes"] = ["damaged"]
    file.write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(SetupError, match=f"line {passed['seq']}: this is no event"):
        list(read_events(file))


def test_a_check_s_json_line_has_every_field_that_format_1_gave_it():
    for line, event in zip(LOGS[2].read_text().splitlines(), read_events(LOGS[2]), strict=True):
        if event.type == "check_finished":
            recorded, shown = json.loads(line), json.loads(encode(with_words(event)))
            assert {name: shown.get(name) for name in recorded} == recorded


def test_work_that_format_1_withdrew_for_a_new_purpose_may_be_proposed_again():
    fleet = Paper().begin("aa", "bb")
    fleet.tell(PurposeStated("Second"))
    fleet.events = [
        replace(event, reason=PURPOSE_CHANGED)
        if getattr(event, "reason", None) == endings.PurposeChanged()
        else event
        for event in fleet.events
    ]
    fleet.state = replayed(fleet.events)
    assert fleet.state.missions["M-002"].ended.reason == PURPOSE_CHANGED
    fleet.answer(beginning(mission("bb")))
    assert [each.title for each in fleet.state.listed_missions()] == ["aa", "bb", "bb"]


@pytest.mark.parametrize("format_1", [False, True])
def test_a_request_about_the_account_leads_back_to_its_turn(format_1):
    fleet = Paper()
    name = fleet.queue()
    fleet.tell(checked(name, 1, 1, "baseline", exit_code=1))
    fleet.tell(TurnEnded(name, 2, 1, "no_access", "Log in again"))
    asked = next(event for event in fleet.events if isinstance(event, RequestOpened))
    links = chain(
        IndexedLog.holding(fleet.events), replace(asked, text="Log in again") if format_1 else asked
    )
    assert [link.text for link in links[-2:]] == [
        "Turn no access: Log in again.",
        "So you were asked (R-001): Log in again.",
    ]
