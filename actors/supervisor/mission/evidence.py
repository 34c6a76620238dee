"""What was observed about a mission that has ended, from its own facts."""

from collections.abc import Iterator

from actors.supervisor.mission.approved_changes import approved_changes
from events.causes import evidence as facts
from events.causes.delivery import HooksPassed, OnBranch
from events.causes.evidence import Evidence
from events.check_results import CheckNotMade, FullResult, JudgedResult, TreeResult
from projections.mission import Mission
from projections.rules.verdicts import baseline_of, verdict_of

DELETED_MAX = 20
QUOTE_CHARS = 300


def evidence(mission: Mission) -> tuple[Evidence, ...]:
    assert isinstance(mission.checks.last, FullResult)
    return tuple(_observed(mission, mission.checks.last))


def evidence_of_stop(mission: Mission) -> tuple[Evidence, ...]:
    """Where the work stood when the mission stopped short of a pass."""
    checks = mission.checks
    last, verdict, opinion = None if checks.error else checks.judged, checks.verdict, checks.opinion
    if not (last or checks.error):
        return (facts.OnlyBaselineRan(baseline_of(checks.baseline)),) if checks.baseline else ()
    found: list[Evidence] = [facts.LastCheck(verdict_of(last or CheckNotMade(checks.error)))]
    if verdict and verdict.outcome == "rejected":
        found.append(facts.VerifierRejected(verdict.criterion[:1000], verdict.reason[:1000]))
    if mission.unheard:
        found.append(facts.MessagePending())
    if last and (deleted := _deleted(last)):
        found.append(facts.FilesLeftDeleted(deleted[:DELETED_MAX]))
    if not (last and last.green) and opinion and opinion.green and opinion.round:
        which = "" if mission.kind == "run" else mission.id
        found.append(facts.GreenBeforeOpinion(opinion.green.checkpoint, opinion.round, which))
    return tuple(found)


def changed_rules(check: JudgedResult) -> list[str]:
    """Automata's own files among those that the mission changed. A disk may ignore case."""
    return [path for path in check.changes if ".automata" in path.lower().split("/")]


def check_before_work(mission: Mission) -> TreeResult | None:
    """None if it was made with another command."""
    plan, last = mission.checks.plan, mission.checks.judged
    # The plan's tests may have failed only because they ran alone.
    is_doubtful = plan and not plan.runs and last and last.suite.misleads
    before = plan if plan and not (is_doubtful or plan.mends) else mission.checks.baseline
    return before if before and before.results else None


def _deleted(check: JudgedResult) -> tuple[str, ...]:
    return tuple(sorted(path for path, how in check.changes.items() if how == "D"))


def _observed(mission: Mission, check: FullResult) -> Iterator[Evidence]:
    checks, landed = mission.checks, mission.delivery.landed
    excused = dict.fromkeys((*(checks.plan.excused if checks.plan else ()), *check.excused))
    yield from approved_changes(checks.approvals, excused)
    yield facts.CommandExited(mission.check_line, check.exit_code, check.tested, check.runs)
    if check.delivered:
        yield facts.PassedInCleanCheckout()
    if check.counts.runner:
        yield facts.TestsRun(check.counts)
    before = check_before_work(mission)
    if check.fixed:
        yield facts.TestsFixed(check.fixed)
    elif before and before.exit_code != 0 and check.exit_code == 0:
        yield facts.CheckFixed()
    yield facts.NoWeakening(since_plan=bool(checks.plan), but_approved=bool(excused))
    yield from _files(mission, check)
    if checks.opinion and not checks.opinion.dropped:
        yield facts.OpinionHeard(len(checks.opinion.directions))
    if checks.verdict and checks.verdict.outcome == "accepted":
        yield facts.AcceptedByOwner()
    elif checks.verdict:
        yield facts.VerifierApproved(checks.verdict.reason[:QUOTE_CHARS])
    if check.hooks.passed:
        yield HooksPassed(check.hooks.passed)
    if landed and (own := landed.delivered):
        yield OnBranch(own.branch, own.commit, own.base, own.remote if own.pushed else "", own.link)
    elif landed:
        if landed.tip:
            yield facts.PassedInBatch(landed.tip)
        yield facts.Landed(landed.branch, landed.commit)


def _files(mission: Mission, check: FullResult) -> Iterator[Evidence]:
    changed = tuple(path for path, how in sorted(check.changes.items()) if how != "D")
    more_deleted = check.unlisted.get("D", 0)
    more_changed = sum(check.unlisted.values()) - more_deleted
    if changed or more_changed:
        yield facts.FilesChanged(changed, more_changed)
    if (deleted := _deleted(check)) or more_deleted:
        yield facts.FilesDeleted(deleted, more_deleted)
    if by_hand := tuple(path for path in mission.checks.edited if path in check.changes):
        yield facts.EditedByOwner(by_hand)
