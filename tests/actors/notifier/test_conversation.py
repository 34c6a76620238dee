"""Given these events, when the owner says this, then that happens. No Slack and no server."""

import random
from typing import get_args

import pytest
from msgspec.structs import replace

from actors.notifier.conversation.routing import respond
from actors.notifier.conversation.schedule import REMIND_SECONDS, due
from events.chat import (
    ChatClosed,
    ChatOpened,
    DigestMade,
    MessageHandled,
    MessageReceived,
    NoteSent,
    RequestRepeated,
    ThreadOpened,
)
from events.missions import LeaseGranted, MissionEnded, WaitStarted
from events.owner import (
    Announced,
    BudgetChanged,
    CancelRequested,
    FleetPaused,
    FleetResumed,
    MissionQueued,
    RequestAnswered,
    RequestKind,
    RequestOpened,
    Steered,
)
from events.purpose import FleetConfigured
from events.settings import Settings
from events.system import SupervisorStarted
from events.turns import TurnRequested
from projections import chat
from projections.evolve import evolve
from projections.state import State
from projections.text.chat_messages import message_for

THREAD, BY = "1.0", "U1 in Slack"
STARTED = (MissionQueued("M-001", "Fix add", Settings()), LeaseGranted("M-001", "here", 1))


def order(goal, name):
    return MissionQueued(name, goal, Settings())


class Story:
    def __init__(self, *events):
        self.state, self.log, self.now, self._ts = State(), {}, 0.0, 10
        self.add(SupervisorStarted("here", True, Settings()), *events)

    def add(self, *events):
        for event in events:
            seq = self.state.seq + 1
            self.log[seq] = replace(event, seq=seq, time=self.now)
            evolve(self.state, self.log[seq])
        assert self.state.unhandled == {}

    def ts(self):
        self._ts += 1
        return f"{self._ts}.0"

    def post(self, service="slack"):
        """Empty the outbox, and return what was said."""
        said = []
        for note in list(self.state.chat.lines[service].outbox.values()):
            said.append(message_for(self.state, note, self.log[note.seq]))
            request = self.state.requests.get(note.subject) if note.kind == "request" else None
            thread = THREAD if not request or request.mission else ""
            self.add(NoteSent(service, note.id, self.ts(), thread, request.seq if request else 0))
        return [message for message in said if message]

    def react(self):
        """The effects of whatever is in the inbox. The last reply is kept in `reply`."""
        effects = []
        while events := respond(self.state, self.now, order):
            self.add(*events)
            effects += [e for e in events if not e.type.startswith("message_")]
            self.reply = events[-1].reply if isinstance(events[-1], MessageHandled) else None
        return effects

    def say(self, text, thread="", via="message", ts=None, subject=""):
        key = ts or self.ts()
        self.add(MessageReceived(key, via, "U1", text, key * (via == "message"), thread, subject))
        return self.react()


@pytest.fixture
def story():
    story = Story(ChatOpened("slack", "c"), *STARTED, ThreadOpened("M-001", THREAD))
    story.post()
    return story


def asking(story, *kinds):
    story.add(*(RequestOpened(f"R-00{n}", k, "May it?", "M-001") for n, k in enumerate(kinds, 1)))
    return story.post()


def test_a_reply_in_a_missions_thread_steers_it(story):
    assert story.say("公開APIは変えないで", THREAD) == [Steered("M-001", "公開APIは変えないで")]


def test_a_reply_answers_the_question_that_is_open_there(story):
    (request,) = asking(story, "question")
    assert request.mention
    assert story.say("Use UTC", THREAD) == [RequestAnswered("R-001", "Use UTC", False, BY)]


@pytest.mark.parametrize("text", ["yes, but keep the old test", "ok, но не это", "hm", "ja, aber"])
def test_only_a_plain_yes_approves(story, text):
    asking(story, "test_change")
    assert story.say(text, THREAD) == [Steered("M-001", text)]
    assert "R-001 is still open" in story.reply


@pytest.mark.parametrize("via", ["button", "message"])
@pytest.mark.parametrize("kind", get_args(RequestKind))
def test_every_kind_of_request_is_posted_and_answered_even_one_that_expires(story, kind, via):
    expires = None if kind == "tolerate" else 1e6  # Or it would be the offer at the terminal.
    opened = RequestOpened("R-001", kind, "?", "M-001", expires=expires)
    story.add(ChatOpened("telegram", "t"), opened)
    (request,) = story.post()
    assert story.post("telegram") == [request]
    text = request.buttons[0] if via == "button" else "Да"
    (answer,) = story.say(text, THREAD, via, subject="R-001" * (via == "button"))
    assert answer.approved or request.buttons[0] != "Approve"
    assert story.state.requests == {}


@pytest.mark.parametrize(
    ("text", "thread", "via"),
    [
        (":+1:", THREAD, "message"),
        ("R-001 :+1:", "", "message"),
        ("R-001 : oui", "", "message"),
        ("R-001:yes", "", "message"),
        ("answer 1 :thumbsup:", "", "command"),
    ],
)
def test_an_answer_may_begin_with_a_colon_as_slacks_emoji_do(story, text, thread, via):
    asking(story, "call")
    assert [answer.approved for answer in story.say(text, thread, via)] == [True]


@pytest.mark.parametrize("kind", ["failures", "account"])
@pytest.mark.parametrize("text", ["Why did they fail?", "なぜ？", "No, leave it"])
def test_neither_a_question_nor_a_no_sets_a_held_fleet_going(story, kind, text):
    story.add(RequestOpened("R-001", kind, "Answer to carry on."))
    story.post()
    thread = story.state.chat.talk.asked["R-001"].ts
    story.say(text, thread)
    assert "R-001" in story.state.requests
    story.say("Yes, it is mended", thread)
    assert "R-001" not in story.state.requests


@pytest.mark.parametrize("standing", [True, False])
def test_the_session_that_reads_a_message_is_under_the_owners_policy(standing):
    story = Story(ChatOpened("slack", "c"), FleetConfigured("# The fleet's"))
    story.add(SupervisorStarted("here", standing, Settings()))
    story.add(MissionQueued("M-001", "Fix add", Settings(), in_place=True, policy="# The run's"))
    (task,) = story.say("What is in the notes?")
    assert task.policy == ("# The fleet's" if standing else "# The run's")


def test_a_planner_task_is_not_resumed_and_a_waiting_mission_is_not_said_to_have_started(story):
    (task,) = story.say("Add a flag")
    story.add(MissionEnded(task.mission, "failed", "no answer"), order("Later", "M-002"))
    assert story.say(f"resume {task.mission}", via="command") == []
    story.say("status 2", via="command")
    assert story.reply.startswith("M-002 queued: Later")


def test_a_new_cap_for_a_stopped_mission_says_how_to_resume_it(story):
    story.add(MissionEnded("M-001", "over_budget", "spent"))
    assert story.say("budget 20 M-001", via="command") == [BudgetChanged(20.0, "M-001")]
    assert "/automata resume M-001" in story.reply


def test_a_yes_typed_before_the_request_was_posted_does_not_approve_it(story):
    early = story.ts()
    asking(story, "call")
    assert story.say("yes", THREAD, ts=early) == [Steered("M-001", "yes")]


def test_a_reply_to_a_request_whose_posting_is_not_yet_recorded_waits_for_the_record(story):
    story.add(RequestOpened("R-001", "call", "May it?", "M-001"))
    assert story.say("yes", THREAD, ts="99.0") == []
    story.post()
    assert story.react() == [RequestAnswered("R-001", "yes", True, BY)]


def test_of_two_open_requests_the_owner_must_name_one_and_may_take_any_order(story):
    asking(story, "call", "call")
    assert story.say("yes", THREAD) == []
    assert story.say("r-2: no", THREAD) == [RequestAnswered("R-002", "no", False, BY)]


def test_a_yes_that_comes_after_the_answer_is_not_taken_for_another_request(story):
    asking(story, "call", "call")
    story.add(RequestAnswered("R-002", "no"))
    assert story.say("Approve", THREAD, "button", subject="R-002") == []
    assert "R-001" in story.state.requests


@pytest.mark.parametrize(
    ("command", "effects"),
    [
        ("pause", [FleetPaused()]),
        ("Resume", [FleetResumed()]),
        ("cancel m-1", [CancelRequested("M-001")]),
        ("budget $40", [BudgetChanged(40.0)]),
        ("budget M-001 none", [BudgetChanged(None, "M-001")]),
        ("add Add a\nflag", [order("Add a\nflag", "M-002")]),
        *((refused, []) for refused in ("", "cancel", "cancel 9", "pause M-001", "frobnicate")),
        *((f"budget {amount}", []) for amount in ("nan", "inf", "-1", "0", "ten")),
        ("status", []),
    ],
)
def test_a_command_needs_no_model_and_is_always_answered(story, command, effects):
    assert story.say(command, via="command") == effects
    assert story.reply


@pytest.mark.parametrize("via", ["button", "message"])
def test_when_no_model_may_run_the_owner_is_asked_and_can_still_queue_the_mission(story, via):
    (task,) = story.say("Add a flag", ts="50.0")
    story.add(WaitStarted(task.mission, "daily_cap", "today's cap is spent"))
    assert story.react() == [CancelRequested(task.mission)]
    assert story.post()[0].buttons == ("New mission", "Question")
    assert story.say("New mission", "50.0", via) == [order("Add a flag", "M-002")]
    assert story.say("New mission", "50.0", "button") == []
    assert story.say("call it --csv", "50.0") == [Steered("M-002", "call it --csv")]


def test_a_request_is_reminded_once_and_silence_approves_nothing(story):
    asking(story, "call")
    assert due(story.state, REMIND_SECONDS - 1) == []
    assert due(story.state, REMIND_SECONDS) == [RequestRepeated("R-001")]
    story.add(RequestRepeated("R-001"))
    assert [message.mention for message in story.post()] == [True]
    assert due(story.state, 2 * REMIND_SECONDS) == []
    assert "R-001" in story.state.requests


def test_one_digest_comes_each_morning_however_many_were_missed(story):
    story.add(MissionEnded("M-001", "passed", "the check passed"))
    story.now = 3 * 86400 + 9 * 3600
    (digest,) = due(story.state, story.now)
    assert isinstance(digest, DigestMade)
    story.add(digest)
    assert due(story.state, story.now + 86399) == []


def test_a_handoff_and_a_long_wait_are_told_once_without_a_mention(story):
    def turn(session):
        return TurnRequested("M-001", session, 1, "worker", "act", 1, 1, session, session)

    limit = WaitStarted("M-001", "limit", "usage limit", 999.0)
    story.add(
        turn(1), WaitStarted("M-001", "overload", "busy", 2.0), limit, limit, turn(2), turn(2)
    )
    told = story.post()
    assert [message.parts[0].split()[1] for message in told] == ["is", "handoff:"]
    assert not any(message.mention for message in told)


def test_history_is_not_posted_until_it_holds_up_a_mission_again():
    blocked = MissionEnded("M-001", "blocked", "Which?")
    story = Story(*STARTED, RequestOpened("R-001", "question", "Which?", "M-001"), blocked)
    story.add(ChatOpened("slack", "c"))
    assert (story.post(), due(story.state, 0)) == ([], [])
    story.add(blocked)
    story.add(*due(story.state, 0))
    assert [message.subject for message in story.post()] == ["R-001"]


def test_the_outbox_outlasts_a_spell_without_slack_but_not_an_import(story):
    story.add(Announced("kept"), ChatClosed("slack"), Announced("untold"), ChatOpened("slack", "c"))
    assert [message.parts for message in story.post()] == [("kept",)]
    story.add(Announced("exported"), ChatOpened("slack", "elsewhere"))
    assert story.post() == []


def test_however_messages_are_redelivered_each_has_one_effect(story, monkeypatch):
    monkeypatch.setattr(chat, "SEEN_MAX", 20)
    chance, heard = random.Random(7), []
    for number in range(100, 400):
        for again in (number, *(chance.randint(100, number) for _ in range(3))):
            heard += story.say(f"n{again}", THREAD, ts=f"{again}.0")
    assert heard == [Steered("M-001", f"n{number}") for number in range(100, 400)]
    assert len(story.state.chat.talk.seen) == 20
