"""What was not observed about a mission that has passed, from its own facts."""

from collections.abc import Iterator

from actors.supervisor.mission.evidence import QUOTE_CHARS, changed_rules, check_before_work
from events.causes import gaps as facts
from events.causes.base import Quote
from events.causes.delivery import CommitStepWaived, PushDeclined
from events.causes.gaps import Gap
from events.causes.requests import JudgeUndecided
from events.check_results import FullResult
from projections.mission import Mission
from projections.rules.splits import is_done_in_parts

UNCOVERED_MAX = 12


def gaps(mission: Mission) -> tuple[Gap, ...]:
    assert isinstance(mission.checks.last, FullResult)
    return (
        *map(facts.AgentDoubts, mission.turns.account.caveats),
        *_in_tests(mission, mission.checks.last),
        *_in_review(mission, mission.checks.last),
        *_in_delivery(mission, mission.checks.last),
        *mission.turns.caveats,
        facts.RuntimeUnobserved(),
    )


def _in_tests(mission: Mission, check: FullResult) -> Iterator[Gap]:
    if mission.turns.no_test:
        yield facts.NoTestHolds(mission.turns.no_test[:QUOTE_CHARS])
    if mission.checks.plan and not mission.checks.plan.spec.strip():
        yield facts.NoSpec()
    if not check.counts.runner:
        yield facts.OutputUnread()
    if own := dict.fromkeys(test.name for test in (*mission.checks.own_tests, *check.added_tests)):
        yield facts.OwnTests(tuple(own))
    yield from (Quote(doubt) if isinstance(doubt, str) else doubt for doubt in check.doubts)
    inherited = mission.checks.baseline.inherited if mission.checks.baseline else ()
    yield from (facts.WeakeningCommitted(each) for each in inherited if each.committed)
    if not (before := check_before_work(mission)):
        yield facts.CommandChanged()
    elif before.exit_code == 0:
        yield facts.GreenAlready()
    if not (mission.checks.touched or is_done_in_parts(mission)):
        yield facts.NoFileChanged()
    if check.counts.cached:
        yield facts.ResultsCached()
    if check.counts.skipped:
        yield facts.TestsSkipped(check.counts.skipped)
    if check.tolerated:
        yield facts.TestsTolerated(check.tolerated)
    if mission.checks.flaky:
        yield facts.TestsFlaky(mission.checks.flaky)
    if check.uncovered:
        yield facts.NotCheckpointed(check.uncovered[:UNCOVERED_MAX])
    if check.side_effects:
        yield facts.CheckChangedFiles(check.side_effects)


def _in_delivery(mission: Mission, check: FullResult) -> Iterator[Gap]:
    if not (landed := mission.delivery.landed):
        return
    if landed.lag:
        yield facts.BaseStale(landed.lag)
    yield from map(CommitStepWaived, check.hooks.waived)
    if landed.unsigned:
        yield CommitStepWaived("signing")
    if landed.delivered and landed.delivered.remote and not landed.delivered.pushed:
        yield PushDeclined(landed.branch, deleted=all(mission.delivery.push_answers.values()))


def _in_review(mission: Mission, check: FullResult) -> Iterator[Gap]:
    if appeal := mission.turns.appeal:
        yield facts.AgentAppealed(appeal.status, appeal.detail[:QUOTE_CHARS])
    if rules := sorted(changed_rules(check)):
        yield facts.RulesChanged(tuple(rules))
    turn_ended = mission.turns.last_turn.seq if mission.turns.last_turn else 0
    if mission.turns.cut_short and mission.unheard and mission.unheard[-1].seq < turn_ended:
        yield facts.MessageCutShort()
    elif mission.unheard:
        yield facts.MessageUndelivered()
    if not (opinion := mission.checks.opinion):
        yield facts.OpinionNotAsked()
    elif why := opinion.dropped:
        yield facts.OpinionNotFollowed(why) if opinion.directions else facts.OpinionNotGiven(why)
    elif mission.pull.revision:
        yield facts.OpinionBeforeRevision()
    rulings = mission.checks.rulings_on_work("goal")
    if not any(each.outcome == "approved" for each in rulings):
        undecided = (
            JudgeUndecided(each.why, each.reason[:QUOTE_CHARS]) for each in rulings if each.why
        )
        if judge := next(undecided, None):
            yield facts.VerdictLacking(judge)
        elif not any(
            each.outcome == "rejected" for each in rulings
        ):  # Else the owner overruled it.
            yield facts.SpecUnverified()
    if mission.spending.estimated:
        yield facts.CostEstimated()
