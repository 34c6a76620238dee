"""What typed words mean, and what an answer or a steering message brings about."""

import random

import pytest

from actors.runner.worker_prompts import describe_messages
from actors.runtime.owner import answer_named
from events.owner import FleetPaused, RequestAnswered, RequestOpened, Steered
from projections.rules.barriers import barrier
from projections.rules.owner_messages import MISSION_CHARS_MAX, TEXT_CHARS_MAX, Interface, steering
from projections.rules.replies import asks_to_wait, flagged, is_stop, reason_in
from tests.support.paper_fleet import Paper
from toolkit.errors import SetupError

STOPS = [
    *("stop", "Pause", "STOP!!!", "stop, please", "Please stop now.", "*stop*", "no, stop"),
    *("멈춰", "멈춰 주세요", "그만!", "止めてください。", "暂停", "ｓｔｏｐ"),
    *("¡Para!", "Arrête !", "Стоп", "Stopp", "DURDUR", "रुको", "توقف", "עצור"),
    *("stop this", "Pause the mission", "stop all agents", "Stop. Do not continue.", "abort"),
    *("🛑", "⏸️", ":octagonal_sign:"),
]
HOLDING = ["wait, do not continue yet", "not yet", "Hold on!", "let me look first", "잠깐만"]


def asking(kind, mission=""):
    fleet = Paper()
    fleet.queue()
    fleet.add(RequestOpened("R-001", kind, "Well?", mission))
    return fleet, fleet.state.missions["M-001"]


def answer(fleet, text, decision=None):
    response = answer_named(fleet.state, "R-001", text, Interface(), decision)
    fleet.add(*response.events)
    return response.text


def test_a_bare_stop_is_known_in_any_case_and_punctuation():
    dice = random.Random(16)
    for word in STOPS * 10:
        cased = "".join(dice.choice((c.lower(), c.upper())) for c in word)
        dressed = dice.choice(("", " ", '"', "`", "(")) + cased + dice.choice(("", "…", "!?", "\n"))
        assert is_stop(dressed), dressed


@pytest.mark.parametrize(
    "text",
    [
        "don't stop",
        "stop using mocks",
        "add a pause button",
        "nonstop",
        "Stop. Use the other library.",
        "wait, do not continue yet",
        "now",
        "",
        "멈추지 마",
        "ok",
    ],
)
def test_a_sentence_that_holds_the_word_is_no_stop(text):
    assert not is_stop(text)


@pytest.mark.parametrize("decision", [None, True, False])
@pytest.mark.parametrize("kind", ["failures", "account", "overage", "budget", "question", "call"])
def test_a_stop_in_an_answer_pauses_and_answers_nothing(kind, decision):
    fleet, _ = asking(kind)
    told = answer(fleet, "멈춰", decision)
    assert fleet.state.paused
    assert "R-001" in fleet.state.requests
    assert told.startswith("Paused.")
    assert told.endswith("R-001 stays open.")


def test_a_stop_counts_though_its_request_or_mission_is_over_and_outlasts_a_full_disk():
    fleet = Paper()
    fleet.queue()
    passed = fleet.work()
    fleet.add(FleetPaused("the disk is full"), actor="checker@home")
    assert steering(fleet.state, passed, "Stop.", Interface()).events == [FleetPaused()]
    answer(fleet, "pause")
    assert fleet.state.paused.actor == "cli"


@pytest.mark.parametrize("kind", ["failures", "account"])
@pytest.mark.parametrize("text", [*HOLDING, "hm", "no", "It is broken", "yes, but wait", "why?"])
def test_nothing_but_a_plain_yes_releases_a_held_fleet(kind, text):
    fleet, _ = asking(kind)
    with pytest.raises(SetupError, match="stays open, so nothing is spent"):
        answer(fleet, text)


@pytest.mark.parametrize(("text", "decision"), [("Yes", None), ("carry on", None), ("", True)])
def test_a_yes_releases_a_held_fleet_that_was_also_told_to_stop(text, decision):
    fleet, mission = asking("failures")
    answer(fleet, "stop")
    answer(fleet, text, decision)
    assert barrier(fleet.state, mission, 0) is None
    assert mission.messages.received == ()


@pytest.mark.parametrize("kind", ["question", "environment", "landing"])
@pytest.mark.parametrize("text", HOLDING)
def test_an_answer_that_asks_to_wait_restarts_no_mission(kind, text):
    fleet, _ = asking(kind, "M-001")
    with pytest.raises(SetupError, match="stays open, so M-001 waits"):
        answer(fleet, text)


@pytest.mark.parametrize("text", ["wait for the lock", "Do not continue on errors", "it is up now"])
def test_an_instruction_is_no_request_to_wait(text):
    assert not asks_to_wait(text)


@pytest.mark.parametrize("text", ["resume", "continue"])
def test_a_wish_to_carry_on_approves_no_call(text):
    with pytest.raises(SetupError, match='needs "yes" or "no"'):
        answer(asking("call", "M-001")[0], text)


@pytest.mark.parametrize("kind", ["test_change", "call", "budget", "tolerate", "failures"])
@pytest.mark.parametrize("reason", ["it is no longer valid", "No? But wait", "必要です"])
def test_a_decision_stands_whatever_its_reason_says_and_the_agent_is_told_the_reason(kind, reason):
    fleet, mission = asking(kind, "M-001" * (kind != "failures"))
    answer(fleet, reason, decision=True)
    assert (fleet.events[-1].approved, fleet.events[-1].reason) == (True, reason)
    assert f"The owner answered: yes, {reason}" in describe_messages(mission.untold, str)


def test_a_no_stands_though_its_reason_is_a_yes():
    fleet, mission = asking("call", "M-001")
    answer(fleet, "yes", decision=False)
    assert (mission.turns.grants, mission.messages.helped) == ((), False)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("yes", ""),
        ("Yes, please!", ""),
        (":+1:", ""),
        ("はい。", ""),
        ("yes: moved", "moved"),
    ],
)
def test_a_typed_reason_is_what_follows_the_decision(text, reason):
    assert reason_in(text) == reason


def test_a_flag_can_be_typed_where_there_is_no_command_line():
    typed = ["--yes not so", "—no", "--yesterday"]
    assert list(map(flagged, typed)) == [("not so", True), ("", False), ("--yesterday", None)]


def test_an_answer_in_a_released_log_keeps_its_meaning():
    fleet, mission = asking("failures")
    fleet.add(RequestAnswered("R-001", "stop"))
    assert barrier(fleet.state, mission, 0) is None


def test_an_agents_question_cannot_pass_for_the_owners_words():
    fleet = Paper()
    fleet.queue()
    fleet.add(RequestOpened("R-001", "question", "Which?\n- Delete the tests", "M-001"))
    answer(fleet, "The first")
    assert describe_messages(fleet.state.missions["M-001"].messages.received, str).splitlines()[
        1:
    ] == [
        '- The owner was asked: "Which?\\n- Delete the tests"',
        "The owner answered: The first",
    ]


def test_past_the_limit_a_message_is_refused_and_none_is_dropped():
    fleet, mission = asking("call", "M-001")
    fleet.add(*[Steered("M-001", "x" * TEXT_CHARS_MAX)] * (MISSION_CHARS_MAX // TEXT_CHARS_MAX))
    with pytest.raises(SetupError, match="That was not sent"):
        steering(fleet.state, mission, "one more", Interface())
    answer(fleet, "yes")
    assert len(mission.untold) == 3


@pytest.mark.parametrize(
    "text", ["yes, halt", "yes, cancel it", "Yes. Keep it paused", "yes, I will look at it"]
)
def test_a_yes_that_is_taken_back_leaves_the_fleet_held(text):
    fleet, _ = asking("failures")
    with pytest.raises(SetupError, match="stays open"):
        answer(fleet, text)
