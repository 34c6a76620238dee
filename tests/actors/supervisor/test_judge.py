"""Who rules on green work and on changed tests, and what follows when nobody does."""

import pytest
from msgspec.structs import replace

from events.causes.gaming import GamingSign
from events.check_results import ChangeFacts
from events.checks import CheckRequested, LandingFinished
from events.owner import MissionResumed, RequestAnswered, Steered
from events.turns import Spent, TurnEnded, TurnRequested, TurnStarted
from events.values import Report
from projections.text.wording import render, render_all
from tests.support.checks import checked
from tests.support.paper_fleet import Paper
from toolkit.integrity.weakening import Weakening

GOAL = "Lower the limit from 20 to 10. Do not rename anything."
QUOTE = "Lower the limit from 20 to 10"
CHANGE = Weakening("test_a.py", "test_limit", "`LIMIT == 20` became `LIMIT == 10`")
SIGN = GamingSign("always_equal", "a.py", 3, "__eq__")
ANNOUNCED = Report("test_change", detail="The limit is lower")


class Case:
    """One mission. The checks are made as the real checker would, of the tree last written."""

    def __init__(self, source="owner", **settings):
        defaults = {"verify_spec": "auto", "test_changes": "judge", "max_loops": 5}
        self.fleet = Paper(**defaults | settings)
        self.mission = self.fleet.state.missions[self.fleet.queue(GOAL, source=source)]
        self.tree, self.fact, self.signs, self.by_fleet = "start", None, (), False
        self.checks()

    @property
    def step(self):
        pending = self.mission.effect.pending
        return self.mission.id, pending.step, pending.epoch

    @property
    def next(self):
        """The task of the turn that is asked for, the kind of request, or what else is up."""
        if asked := self.fleet.state.requests_of(self.mission.id):
            return asked[0].kind
        if self.mission.turn:
            return self.mission.turn.task
        return self.mission.outcome or "landing"

    @property
    def question(self):
        return render(self.fleet.state.requests_of(self.mission.id)[0].text)

    @property
    def judge_turns(self):
        turns = (event for event in self.fleet.events if isinstance(event, TurnRequested))
        return sum(turn.role != "worker" for turn in turns)

    def checks(self):
        while isinstance(request := self.mission.effect.pending, CheckRequested):
            changes = (CHANGE,) if self.fact else ()
            excused = changes if self.mission.checks.approvals else ()
            found = {"tested": self.tree, "tree": self.tree, "exit_code": 0, "signs": self.signs}
            if changes and not excused:
                facts = ChangeFacts((self.fact,), ran=True, by_fleet=self.by_fleet)
                found |= {"weakenings": changes, "otherwise_green": True, "change_facts": facts}
            green = changes == excused
            check = checked(*self.step, request.kind, green, excused=excused, **found)
            self.fleet.tell(check, actor="checker@home")
        return self

    def work(self, tree="a", fact=None, report=None, signs=(), usd=0.0):
        assert self.mission.being_worked_on, self.next
        self.tree, self.fact, self.signs = tree, fact, signs
        started, spent = (
            TurnStarted(*self.step, "s", True, "", {}),
            Spent(self.step[0], usd, "worker"),
        )
        ended = TurnEnded(*self.step, "completed", report=report)
        self.fleet.tell(started, spent, ended, actor="runner@home")
        return self.checks()

    def judge(self, approved=None, criterion=QUOTE, ending="completed", **more):
        assert self.mission.being_judged, self.next
        said = {"approved": approved, "criterion": criterion, "reason": "I read it", **more}
        answer = None if approved is None else said
        self.fleet.tell(TurnEnded(*self.step, ending, answer=answer), actor="runner@home")
        return self.checks()

    def answer(self, yes):
        (request,) = self.fleet.state.requests_of(self.mission.id)
        self.fleet.tell(RequestAnswered(request.request, "yes" if yes else "no", yes))
        return self.checks()

    def land(self, result="landed"):
        self.fleet.tell(LandingFinished(*self.step, result, "main", "c0ffee"), actor="checker@home")
        self.checks()
        return self.mission.ended


@pytest.mark.parametrize("report", [None, ANNOUNCED])
def test_a_required_change_passes_in_one_round_and_one_turn_and_leads_the_evidence(report):
    case = Case().work(fact="old_fails", report=report).judge(True)
    ended = case.land()
    assert render(ended.evidence[0]) == (
        f'behaviour changed: {CHANGE}, because "{QUOTE}". The judge: I read it'
    )
    assert (case.mission.turns.rounds, case.judge_turns) == (1, 1)
    assert not case.fleet.state.health.frictions
    assert not any("test_change" in gap or "verif" in gap for gap in render_all(ended.gaps))


@pytest.mark.parametrize("fact", ["old_passes", "own"])
def test_a_rewrite_or_a_correction_of_its_own_test_needs_no_quotation(fact):
    assert Case().work(fact=fact).judge(True, "").next == "landing"


@pytest.mark.parametrize("fact", ["old_fails", "old_unknown"])
@pytest.mark.parametrize("criterion", ["", "the limit", "rename anything", "Make the tests pass"])
def test_an_approval_without_the_owners_words_goes_to_the_owner(fact, criterion):
    case = Case().work(fact=fact).judge(True, criterion)
    assert "quotes no whole clause" in case.question
    assert (case.answer(True).next, case.judge_turns) == ("landing", 1)


def test_a_later_message_can_be_quoted_and_has_a_refused_tree_judged_again():
    case = Case().work(fact="old_fails").judge(False)
    case.fleet.tell(Steered(case.mission.id, "The old limit may go."))
    case.work(fact="old_fails")
    assert case.judge(True, "The old limit may go").next == "steer"


@pytest.mark.parametrize(("by_fleet", "then"), [(True, "landing"), (False, "test_change")])
def test_a_planners_goal_counts_only_for_tests_that_the_fleet_wrote(by_fleet, then):
    case = Case(source="planner")
    case.by_fleet = by_fleet
    assert case.work(fact="old_fails").judge(True).next == then


@pytest.mark.parametrize("fact", ["narrowed", "red_at_start", "skipped_failing"])
def test_what_only_the_owner_may_allow_never_reaches_the_judge(fact):
    case = Case().work(fact=fact)
    assert case.next == "act"
    assert (case.work(fact=fact, report=ANNOUNCED).next, case.judge_turns) == ("test_change", 0)


@pytest.mark.parametrize("report", [None, ANNOUNCED])
def test_a_refusal_fails_the_round_and_an_agent_that_insists_gets_the_owner(report):
    case = Case().work(fact="old_fails", report=report).judge(False)
    assert (case.next, case.mission.turn.round) == ("act", 2)
    assert "the agent insists: I read it" in case.work("a", "old_fails", ANNOUNCED).question
    assert (case.answer(True).next, case.judge_turns) == ("landing", 1)


def test_a_yes_to_a_changed_test_does_not_accept_a_sign_of_gaming_unseen():
    refused = Case().work(fact="old_fails", signs=(SIGN,)).judge(False)
    refused.work("a", "old_fails", ANNOUNCED, signs=(SIGN,))
    for case in (refused, Case().work(fact="old_fails", signs=(SIGN,)).judge(True, unsure=True)):
        assert (case.answer(True).next, "a.py" in case.question) == ("unverified", True)
        assert (case.answer(True).next, case.judge_turns) == ("landing", 1)


def test_a_refusal_that_is_ignored_stagnates_and_is_paid_for_once():
    case = Case().work(fact="old_fails").judge(False).work(fact="old_fails").work(fact="old_fails")
    assert (case.next, case.judge_turns) == ("stagnated", 1)


def test_unfinished_work_with_fair_test_changes_wakes_nobody():
    case = Case()
    for tree in "ab":
        case.work(tree, "old_fails", ANNOUNCED).judge(False, tree, tests_are_fine=True)
    assert case.work("c", "old_fails", ANNOUNCED).judge(True).next == "landing"


def test_no_judge_overrules_the_owners_no():
    case = Case().work(fact="old_fails").judge().answer(False)
    assert (case.work("b", "old_fails").next, case.judge_turns) == ("act", 1)


@pytest.mark.parametrize("fact", ["old_passes", "old_fails", "own", "narrowed"])
def test_an_owner_who_wants_to_is_asked_about_every_change(fact):
    assert Case(test_changes="owner").work(fact=fact).next == "test_change"


def test_with_the_verifier_off_the_judge_rules_on_changed_tests_alone():
    assert Case(verify_spec=False).work().next == "landing"
    case = Case(verify_spec=False).work(fact="old_fails")
    assert (case.next, case.mission.turn.role) == ("arbitrate", "arbiter")
    assert case.judge(True).next == "landing"


def test_a_plain_command_judges_only_when_asked_to():
    command = {"agent": "command", "agent_cmd": "work", "budget_usd": None}
    assert Case(**command).work().next == "landing"
    assert Case(**command).work(fact="old_passes").next == "test_change"
    assert Case(**command, verify_cmd="judge").work().next == "verify"


def test_a_mission_of_the_last_release_goes_on_as_it_was_queued():
    case = Case(verify_spec=False, test_changes="").work(fact="old_passes")
    assert case.next == "act"
    assert case.work(fact="old_passes", report=ANNOUNCED).next == "test_change"
    assert Case(verify_spec=False, test_changes="").work(signs=(SIGN,)).next == "landing"


@pytest.mark.parametrize("ending", ["completed", "timed_out", "rejected", "cannot_start"])
def test_with_no_verdict_plain_work_passes_with_a_gap_after_one_turn(ending):
    case = Case().work().judge(ending=ending)
    assert any("the judge gave no verdict" in gap for gap in render_all(case.land().gaps))
    assert case.judge_turns == 1


@pytest.mark.parametrize(
    ("prepare", "named"),
    [
        (lambda case: case.work(signs=(SIGN,)).judge(), "a.py"),
        (lambda case: case.work(report=Report("no_test", detail="A typo")).judge(), "A typo"),
        (lambda case: case.work().judge(False).work("b").judge(), "rejected: I read it"),
        (lambda case: case.work().judge(True, unsure=True), "cannot tell"),
    ],
)
def test_with_no_verdict_doubtful_work_waits_for_the_owner(prepare, named):
    case = prepare(Case())
    assert (case.next, named in case.question) == ("unverified", True)
    assert "you accepted the work" in " ".join(render_all(case.answer(True).land().evidence))
    assert prepare(Case()).answer(False).next == "act"


def test_a_spent_cap_costs_plain_work_only_its_verdict():
    assert Case(budget_usd=1).work(usd=1).next == "landing"
    assert Case(budget_usd=1).work(usd=1, signs=(SIGN,)).mission.outcome == "over_budget"
    assert Case(budget_usd=1, verify_spec=True).work(usd=1).mission.outcome == "over_budget"


def test_an_explicit_verifier_passes_nothing_without_a_verdict():
    assert Case(verify_spec=True).work().judge().judge().next == "failed"
    case = Case().work(fact="old_fails").judge()
    strict = replace(case.mission.settings, verify_spec=True)
    case.fleet.tell(MissionResumed(case.mission.id, strict))
    assert case.checks().answer(True).next == "verify"


def test_no_tree_is_judged_twice_when_it_comes_back_or_is_resumed_or_merged():
    case = Case().work("a").judge(False, "one").work("b").judge(False, "two").work("a")
    assert (case.next, case.judge_turns) == ("act", 2)
    case.work("c").judge(True)
    case.tree = "c, merged"
    case.land("merged")
    assert (case.next, case.judge_turns) == ("landing", 3)

    held = Case().work(signs=(SIGN,)).judge()
    held.fleet.tell(MissionResumed(held.mission.id, held.mission.settings))
    assert (held.checks().next, held.judge_turns) == ("unverified", 1)
