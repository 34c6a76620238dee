"""A message from the owner is heard before its mission passes, whenever it comes."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from actors.checker.jobs import Jobs
from actors.runtime.owner import answer_named
from events.checks import CheckRequested, LandingFinished, LandingRequested
from events.log.ordering import needs_whole_log
from events.opinions import DirectionsGiven, ReviewBriefed
from events.owner import MissionResumed, Steered
from events.turns import OwnerHeard, Spent, ToolCalled, TurnEnded, TurnStarted
from events.values import Direction
from projections.rules.owner_messages import Interface, steering
from projections.text.wording import render_all
from tests.support.checks import checked
from tests.support.paper_fleet import Paper
from toolkit.errors import SetupError

APPROVAL = {"approved": True, "criterion": "", "reason": "It does"}


class Steps(Paper):
    """One mission, taken a step at a time. `prompts` holds the words given to each worker turn."""

    def __init__(self, **settings):
        super().__init__(**settings)
        self.mission, self.prompts = self.state.missions[self.queue()], []

    @property
    def step(self):
        return self.mission.id, self.mission.effect.step, self.mission.lease.epoch

    @property
    def doing(self):
        pending = self.mission.effect.pending
        if isinstance(pending, LandingRequested):
            return "landing"
        return pending and (pending.kind if isinstance(pending, CheckRequested) else pending.task)

    def steer(self, text="Keep the name"):
        self.tell(*steering(self.state, self.mission, text, Interface()).events)

    def decide(self, decision):
        (name,) = self.state.requests
        self.tell(*answer_named(self.state, name, "", Interface(), decision).events)

    def checker_wants(self, request):
        port = SimpleNamespace(state=self.state, stopping=False)
        return Jobs._wanted(SimpleNamespace(_port=port), request)

    def advance(self, *, green=True, ending="completed", meanwhile=()):
        mission, step, doing = self.mission, self.step, self.doing
        if doing == "landing":
            result = "landed" if self.checker_wants(mission.effect.pending) else "withdrawn"
            self.tell(LandingFinished(*step, result, "main", "c0ffee"))
        elif isinstance(mission.effect.pending, CheckRequested):
            green &= doing == "full"
            self.tell(checked(*step, doing, green, exit_code=int(not green), fingerprint="f"))
        else:
            words = mission.untold if mission.being_worked_on else ()
            self.prompts += [[word.text for word in words]] * mission.being_worked_on
            started = TurnStarted(*step, "s", False, "", {}, words[-1].seq if words else 0)
            self.tell(started, *meanwhile, TurnEnded(*step, ending, answer=APPROVAL))

    def until(self, doing=None, **how):
        for _ in range(30):
            if self.doing == doing:
                return self
            self.advance(**how)
        raise AssertionError(f"it never came to {doing}")


@pytest.mark.parametrize("during", ["full", "verify", "landing"])
@pytest.mark.parametrize("max_loops", [1, 5])
def test_a_message_is_heard_before_the_work_lands_even_with_no_round_left(during, max_loops):
    fleet = Steps(max_loops=max_loops, verify_spec=True).until(during)
    fleet.steer()
    fleet.until()
    assert fleet.prompts == [[], ["Keep the name"]]
    assert (fleet.mission.outcome, fleet.mission.turns.rounds) == ("passed", min(max_loops, 2))
    assert not any("message" in gap for gap in render_all(fleet.mission.ended.gaps))


def test_a_message_during_the_second_opinion_displaces_neither_itself_nor_the_directions():
    fleet = Steps(max_loops=5, trigger=True).until()
    fleet.tell(ReviewBriefed("M-001", ("absence",), ("a fact",), ()))
    fleet.steer()
    fleet.advance()
    fleet.add(DirectionsGiven("M-001", (Direction("absence", "a fact", "look"),)))
    fleet.until("directions")
    assert fleet.prompts == [[], ["Keep the name"]]


@pytest.mark.parametrize(
    ("settings", "outcome"), [({}, "exhausted"), ({"max_loops": 5, "stagnation": 1}, "stagnated")]
)
def test_red_work_is_not_given_up_before_the_message_has_had_one_turn(settings, outcome):
    fleet = Steps(**settings).until("full")
    fleet.steer()
    fleet.until(green=False)
    assert (fleet.prompts, fleet.mission.outcome) == ([[], ["Keep the name"]], outcome)


@pytest.mark.parametrize("ending", ["lost", "stopped", "incomplete"])
def test_words_in_a_turn_that_did_not_finish_are_given_again(ending):
    fleet = Steps(max_loops=5).until("act")
    told = OwnerHeard("M-001", fleet.state.seq + 2)
    fleet.advance(ending=ending, meanwhile=(Steered("M-001", "Keep the name"), told))
    fleet.until()
    assert (fleet.prompts[-1], fleet.mission.outcome) == (["Keep the name"], "passed")


def test_a_request_that_the_api_refused_is_no_hearing():
    fleet = Steps().until("full")
    fleet.steer()
    fleet.until("steer").advance(ending="overloaded")
    fleet.now += 60
    fleet.tell()
    assert fleet.doing == "steer"


def test_an_agent_that_keeps_crashing_on_a_message_is_not_started_for_ever():
    fleet = Steps().until("full")
    fleet.steer()
    fleet.until(ending="incomplete")
    assert (len(fleet.prompts), fleet.mission.outcome) == (2, "blocked")
    fleet.decide(False)
    assert fleet.until().mission.outcome == "passed"


@pytest.fixture
def spent():
    fleet = Steps(budget_usd=1.0).until("full")
    fleet.add(Spent("M-001", 1.0, "worker"))
    fleet.steer()
    fleet.until()
    assert [request.kind for request in fleet.state.requests.values()] == ["unheard"]
    return fleet


def test_with_the_cap_spent_the_work_lands_unheard_only_if_the_owner_says_so(spent):
    spent.decide(True)
    assert spent.until().mission.outcome == "passed"
    assert "your last message did not reach the agent" in render_all(spent.mission.ended.gaps)


@pytest.mark.parametrize(("during", "gap"), [("act", "may not have acted"), ("full", "not reach")])
def test_the_gaps_say_whether_a_turn_that_the_cap_cut_short_could_have_held_it(during, gap):
    fleet, message = Steps(budget_usd=1.0).until("act"), Steered("M-001", "Keep the name")
    early = [message] * (during == "act")
    work = (ToolCalled("M-001", "1", "Bash", "k"), Spent("M-001", 1.0, "worker"), *early)
    fleet.advance(ending="stopped", meanwhile=work)
    fleet.tell(*[message] * (not early))
    fleet.until().decide(True)
    assert any(gap in line for line in render_all(fleet.until().mission.ended.gaps))


def test_an_owner_who_insists_is_asked_for_money_and_then_heard(spent):
    spent.decide(False)
    assert spent.until().mission.outcome == "over_budget"
    spent.decide(True)
    assert (spent.until().mission.outcome, spent.prompts[-1]) == ("passed", ["Keep the name"])


def test_resuming_with_a_higher_cap_withdraws_the_question(spent):
    spent.tell(MissionResumed("M-001", replace(spent.settings, budget_usd=2.0)))
    assert (spent.until().mission.outcome, spent.prompts[-1]) == ("passed", ["Keep the name"])


def test_a_message_that_the_landing_overtook_is_said_to_be_too_late():
    fleet = Steps().until("landing")
    fleet.steer()
    fleet.add(LandingFinished(*fleet.step, "landed", "main", "c0ffee"))
    with pytest.raises(SetupError, match="too late"):
        fleet.steer()
    fleet.tell()
    assert "came too late" in fleet.told[-1]
    assert "your last message did not reach the agent" in render_all(fleet.mission.ended.gaps)
    assert needs_whole_log([fleet.mission.ended])
