"""`replay --verify` on the recorded logs."""

import sys

import pytest

from actors.supervisor.mission import steps
from automata.export.reading import read_events
from automata.history.audit import audit
from projections.text.wording import PHRASES
from tests.automata.export.test_recorded import LOG
from tests.automata.history.record_rules import HISTORIES, RECORDED

ADVICE = "Raise RULES_VERSION, and run: python -m tests.automata.history.record_rules"


@pytest.mark.parametrize("path", HISTORIES, ids=lambda path: path.stem)
def test_the_rules_are_those_that_were_recorded_under_this_version(empty, path):
    done = empty.automata("replay", "--verify", "--from", str(path), code=None)
    assert done.returncode == 0, f"{done.stdout[-900:]}{done.stderr}\n{ADVICE} [--unreleased]"
    assert "another version's rules" not in done.stdout, ADVICE


def test_a_log_of_the_first_release_is_verified_as_one_under_other_rules(empty):
    done = empty.automata("replay", "--verify", "--from", str(LOG), "--until", "450")
    assert "Verified 450 events and 0 decisions" in done.stdout
    assert "Made under another version's rules" in done.stdout


@pytest.mark.parametrize("path", HISTORIES, ids=lambda path: path.stem)
def test_rewording_every_sentence_changes_no_decision(monkeypatch, path):
    for cause, phrase in PHRASES.items():
        if isinstance(phrase, str):
            monkeypatch.setitem(PHRASES, cause, f"In other words, {phrase}")
    assert audit(read_events(path), until=sys.maxsize).difference is None


def test_a_change_of_a_rule_is_a_difference(monkeypatch):
    monkeypatch.setattr(steps, "TEST_TIMEOUT", steps.TEST_TIMEOUT + 1)
    found = audit(read_events(RECORDED / "missions.jsonl"), until=sys.maxsize).difference
    assert "check_requested with timeout" in found.what
