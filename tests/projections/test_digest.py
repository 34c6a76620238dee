import random

import pytest
from msgspec.structs import replace

from events.chat import ChatOpened, DigestMade
from events.owner import (
    BudgetChanged,
    CancelRequested,
    FleetPaused,
    MissionQueued,
    MissionResumed,
    MissionReverted,
    RequestOpened,
)
from events.turns import Spent
from events.values import Report
from projections import cost
from projections.text.chat_messages import message_for
from projections.text.digest import digest_of, digest_sections
from tests.support.paper_fleet import Paper

DOUBT = "I could not try pip install here"


@pytest.fixture
def night():
    """One mission ran out of rounds yesterday. Two passed tonight, the second with a doubt."""
    paper = Paper()
    paper.queue("Parse dates")
    paper.work(passes=False, usd=1)
    paper.now = 100_000
    for goal, caveats in (("Add a flag", ()), ("Ship a wheel", (DOUBT,))):
        paper.queue(goal)
        paper.work(usd=0.25, report=Report(summary="Did it.", caveats=caveats))
    return paper


def digest(paper, since=90_000, running=True):
    return digest_of(paper.state, since, now=paper.now, running=running)


def test_doubts_lead_what_was_delivered_and_the_cost_is_that_of_the_time_asked_for(night):
    account = digest(night)
    assert account.summary == ("1 thing needs you", "2 delivered", "$0.50 spent")
    assert [item.id for item in account.delivered] == ["M-003", "M-002"]
    assert DOUBT in account.delivered[0].lines[0]
    assert (account.stopped, account.total_usd) == ([], 1.5)
    assert [item.id for item in digest(night, since=0).stopped] == ["M-001"]


@pytest.mark.parametrize("remedy", ["retry", "cancel"])
def test_a_stopped_mission_needs_the_owner_however_old_until_it_is_dealt_with(night, remedy):
    (need,) = digest(night).needs_you
    assert (need.id, need.state) == ("M-001", "exhausted")
    assert need.lines[0] == "Why: the check exits with 1"
    assert "automata mission retry M-001" in need.next_step

    retry = MissionResumed("M-001", replace(night.settings, max_loops=2))
    night.tell(retry if remedy == "retry" else CancelRequested("M-001"))
    assert digest(night).summary[0] == "Nothing needs you"


def test_a_request_a_pause_and_a_killed_fleet_need_the_owner_too(night):
    night.queue("Go on")
    night.tell(RequestOpened("R-001", "question", "Which zone?", "M-001"))
    assert [(item.id, item.state) for item in digest(night, running=False).needs_you] == [
        ("R-001", "asks"),
        ("M-004", "interrupted"),
    ]
    night.add(FleetPaused())
    assert digest(night).needs_you[-1].state == "paused"


def test_reverted_work_is_not_counted_as_delivered(night):
    night.add(MissionReverted("M-002", "c"))
    assert digest(night).summary[1:3] == ("1 delivered", "1 undone")


def test_the_summary_says_what_keeps_the_queue_from_moving(night):
    night.add(MissionQueued("M-004", "Go on", night.settings))
    assert "1 still to do" in digest(night).summary
    assert "1 still to do (Automata is not running)" in digest(night, running=False).summary
    night.add(BudgetChanged(0.1))
    assert "1 still to do (Daily cap spent)" in digest(night).summary


def test_the_chats_daily_digest_says_the_same_as_the_command(night):
    night.add(ChatOpened("slack", "c"), DigestMade(since=90_000))
    note = list(night.state.chat.slack.outbox.values())[-1]
    posted = message_for(night.state, note, night.events[-1])
    assert "\n".join(posted.parts) == "Daily digest. " + "\n".join(digest_sections(digest(night)))


@pytest.mark.parametrize("seed", range(10))
def test_spending_since_any_time_is_exact_while_old_entries_thin_out(seed):
    chance, ledger, payments, now = random.Random(seed), cost.Cost(), [], 0.0
    for _ in range(1000):
        now += chance.choice([0.2, 5, 300, 4000])
        payments.append(Spent("M-001", chance.randrange(100) / 100, "worker", time=now))
        cost.record_spent(ledger, payments[-1])
    for asked in (chance.uniform(0, now) for _ in range(20)):
        since, usd = ledger.spent_since(asked)
        assert 0 <= asked - since < (1 if asked > now - 3 * cost.DAY else cost.HOUR)
        assert usd == pytest.approx(sum(each.usd for each in payments if each.time >= since))
    assert len(ledger.totals) < 600
