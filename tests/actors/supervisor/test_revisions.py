import random

import pytest
from msgspec.structs import replace

from actors.notifier.pulls.schedule import Schedule
from automata.history.audit import audit
from events.causes.pulls import CiFailed, Comment
from events.checks import DeliveredBranch, LandingFinished
from events.owner import RequestAnswered
from events.pulls import FeedbackReceived, PullClosed, PullOpened
from projections.text.json_reports import health_report
from tests.support.paper_fleet import Paper


class Delivering(Paper):
    """Its checker pushes a new commit each time."""

    def __init__(self, **settings):
        super().__init__(**{"deliver": "pr", "max_loops": 20, **settings})

    def add(self, *events, actor="cli"):
        super().add(*map(self._as_pushed, events), actor=actor)

    def _as_pushed(self, event):
        if not isinstance(event, LandingFinished):
            return event
        if self.state.missions[event.mission].effect.pending.catch_up:
            return replace(event, result="merged")
        commit = f"c{self.state.seq}"
        delivered = DeliveredBranch("automata/x", commit, "origin/main", "b", pushed=True)
        return replace(event, commit=commit, delivered=delivered)

    def opened(self):
        self.queue()
        mission = self.work()
        self.tell(PullOpened(mission.id, 1, "url", mission.ended.seq), actor="notifier")
        return mission

    def comment(self, mission, key):
        self.tell(FeedbackReceived(mission.id, (Comment(key, "maintainer", "Do more"),)))

    def reply(self, approved):
        (request,) = self.state.requests
        self.tell(RequestAnswered(request, "So be it", approved))


@pytest.mark.parametrize("approved", [True, False])
def test_cost_and_rounds_add_up_and_the_owner_is_asked_before_a_fourth_reopening(approved):
    fleet = Delivering()
    mission = fleet.opened()
    for key in "abc":
        fleet.comment(mission, key)
        fleet.work()
    fleet.comment(mission, "d")
    assert (mission.outcome, mission.turns.rounds) == ("passed", 4)
    assert mission.spending.cost_usd == pytest.approx(0.4)
    fleet.reply(approved)
    fleet.comment(mission, "e")
    assert (bool(fleet.running), fleet.state.requests) == (approved, {})


def test_the_owners_own_wish_needs_no_leave_and_uses_none():
    fleet = Delivering()
    mission = fleet.opened()
    for key in ("", "a", "b", "c", ""):
        fleet.comment(mission, key)
        fleet.work()
    assert [answer.feedback.key for answer in mission.pull.unanswered] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("cap", "outcome"), [({"budget_usd": 0.1}, "over_budget"), ({"max_loops": 1}, "exhausted")]
)
def test_a_reopened_mission_stays_under_its_own_caps(cap, outcome):
    fleet = Delivering(**cap)
    mission = fleet.opened()
    fleet.tell(FeedbackReceived(mission.id, (CiFailed("ci", "lint", "c"),)))
    assert (fleet.work().outcome, mission.turns.rounds) == (outcome, 1)


def test_a_merge_during_a_revision_drops_it_and_the_pass_stands():
    fleet = Delivering()
    mission = fleet.opened()
    landed = mission.delivery.landed
    fleet.comment(mission, "a")
    fleet.tell(PullClosed(mission.id, merged=True))
    while fleet.running:
        fleet.work()
    assert (mission.outcome, mission.delivery.landed, mission.turns.rounds) == ("passed", landed, 1)
    assert health_report(fleet.state)["merged_share"] == 1


@pytest.mark.parametrize("seed", range(15))
def test_whatever_the_order_no_feedback_is_taken_up_twice_and_none_is_lost(seed):
    dice, fleet = random.Random(seed), Delivering(max_loops=99)
    missions = [fleet.opened() for _ in range(3)]
    for _ in range(40):
        mission, roll = dice.choice(missions), dice.random()
        if roll < 0.5:
            fleet.comment(mission, str(dice.randrange(8)))
        elif roll < 0.53:
            fleet.tell(PullClosed(mission.id, dice.random() < 0.5))
        elif roll < 0.65:
            fleet.restart()
        elif fleet.running:
            fleet.work()
    while fleet.running or fleet.state.requests:
        for request in list(fleet.state.requests):
            fleet.tell(RequestAnswered(request, "yes", True))
        if fleet.running:
            fleet.work()
    for mission in missions:
        answered = sorted(answer.feedback.key for answer in mission.pull.unanswered)
        assert (mission.outcome, answered) == ("passed", sorted(set(mission.pull.seen)))
    assert audit(fleet.events, until=len(fleet.events)).difference is None


@pytest.mark.parametrize(("counted", "seconds"), [(6, 1200), (0, 200)])
def test_two_hundred_open_requests_are_all_looked_at_within_the_hourly_limit(counted, seconds):
    fleet, schedule, looks = Delivering(), Schedule(), []
    names = {fleet.opened().id for _ in range(200)}
    for now in range(1000, 1000 + seconds):
        if job := schedule.next_job(fleet.state, now):
            schedule.note_look(job[1], now, counted)
            looks.append(job[1])
    assert set(looks[:200]) == names
    assert len(looks) * counted * 3600 / seconds < 5000
