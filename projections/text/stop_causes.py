"""Why a mission stopped short, as a kind to filter by and a clause to read.

An ending says which limit was reached, such as the same failure three times. The cause says what
the failure was.
"""

from typing import Literal, NamedTuple

from events.causes import caps, delivery, endings, problems, requests, waits
from events.causes.obstacles import BranchBlocked
from events.check_results import JudgedResult
from projections.mission import Mission
from projections.rules.standing import standing_rollback, stopped_dependency
from projections.rules.verdicts import is_for_the_judge
from projections.state import State
from projections.text.formatting import one_line
from projections.text.plurals import counted
from projections.text.wording import render

StopKind = Literal[
    "denial",
    "weakened_tests",
    "verifier",
    "conflict",
    "dependency",
    "failing_tests",
    "red_check",
    "plan",
    "cap",
    "question",
    "account",
    "landing",
    "error",
]
# The endings that are their own cause.
KINDS: dict[type, StopKind] = {
    endings.DependencyCancelled: "dependency",
    endings.DependencyFailed: "dependency",
    endings.NoVerdict: "verifier",
    endings.NoUsablePlan: "plan",
    endings.ApiRefuses: "account",
    caps.BudgetSpent: "cap",
    caps.TokensSpent: "cap",
    caps.DeadlinePassed: "cap",
    caps.CapUnenforceable: "cap",
    waits.UsageLimited: "account",
    waits.ReserveReached: "account",
    waits.InOverage: "account",
    requests.AccountUnusable: "account",
    requests.OverageAsked: "account",
    requests.AcceptanceAsked: "verifier",
    requests.CallAsked: "denial",
    requests.GrantAsked: "denial",
    requests.TestChangeAsked: "weakened_tests",
    requests.OldFailuresAsked: "failing_tests",
    BranchBlocked: "landing",
    delivery.CommitBlocked: "landing",
    delivery.PushHeld: "landing",
    delivery.PushRefused: "landing",
}
TEXT_CHARS = 300


class StopCause(NamedTuple):
    kind: StopKind
    text: str


def stop_cause(state: State, mission: Mission) -> StopCause | None:
    """None for a mission that passed, was cancelled, or can still move by itself."""
    if mission.final:
        return None
    if not mission.ended:
        other = stopped_dependency(state, mission)
        return StopCause("dependency", _waiting_for(other)) if other else None
    reason = mission.ended.reason
    if isinstance(reason, endings.DependencyCancelled):
        return StopCause("dependency", f"it depends on {reason.mission}, which was cancelled")
    if type(reason) in KINDS:
        kind = KINDS[type(reason)]
    elif mission.outcome in ("stagnated", "exhausted"):
        return _of_the_work(state, mission) or StopCause("red_check", render(reason))
    elif mission.outcome == "blocked" and not isinstance(reason, requests.RetryAsked):
        kind = "question"
    else:
        kind = "cap" if mission.outcome == "over_budget" else "error"
    return StopCause(kind, one_line(render(reason), TEXT_CHARS))


def undoing_text(state: State, mission: Mission) -> str:
    """That the owner has undone the mission's work. Empty if it stands."""
    if mission.delivery.reverted:
        return "Its change was reverted."
    if not (rollback := standing_rollback(state, mission)):
        return ""
    if rollback.mission != mission.id:
        return f"Its work went with the rollback of {rollback.mission}."
    place = f"round {rollback.round}" if rollback.round else "any work"
    return f"Its tree was rolled back to before {place}."


def _waiting_for(other: Mission) -> str:
    return f"it waits for {other.id}, which has stopped ({other.outcome})".replace("_", " ")


def _of_the_work(state: State, mission: Mission) -> StopCause | None:
    """What kept the last round from passing. The most particular finding comes first."""
    check, verdict = mission.checks.judged, mission.checks.verdict
    if not check:
        return None
    conflicts = [each for each in check.problems if isinstance(each, problems.ConflictsLeft)]
    if conflicts:
        return _cause("conflict", render(conflicts[0]))
    if verdict and not verdict.approved:
        objection = ": ".join(filter(None, (verdict.criterion, verdict.reason)))
        return _cause("verifier", f"the verifier rejected it: {objection}")
    if _has_weakened(mission, check):
        more = f", and {len(check.weakenings) - 1} more" if check.weakenings[1:] else ""
        return _cause("weakened_tests", f"it weakened the tests: {check.weakenings[0]}{more}")
    if mission.id in state.denials:
        _, call = state.denials[mission.id]
        denied = f"the guard denied {call.tool} {one_line(call.target)} ({call.category})"
        return _cause("denial", f"{denied}, and {_finding(check)}")
    if check.green:
        return None
    if check.refused:
        return _cause("denial", f"the sandbox refused the check: {', '.join(check.refused)}")
    is_plain = check.counts.failed and not check.problems
    return _cause("failing_tests" if is_plain else "red_check", _finding(check))


def _has_weakened(mission: Mission, check: JudgedResult) -> bool:
    """Beside a failure, a change that no judge has seen yet is not what kept the round red."""
    refused = {each for r in mission.checks.rulings if r.is_refusal for each in r.weakenings}
    is_open = is_for_the_judge(check) and refused.isdisjoint(check.weakenings)
    return bool(check.weakenings) and (check.otherwise_green or not is_open)


def _finding(check: JudgedResult) -> str:
    if check.problems:
        return render(check.problems[0])
    if not check.counts.failed:
        return f"the check exits with {check.exit_code}"
    failing = counted(check.counts.failed, "test still fails", "tests still fail")
    failing = failing if check.runs else f"at least {failing}"  # Only selected tests were run.
    return ": ".join(filter(None, (failing, ", ".join(check.failing[:3]))))


def _cause(kind: StopKind, text: str) -> StopCause:
    return StopCause(kind, one_line(text, TEXT_CHARS))
