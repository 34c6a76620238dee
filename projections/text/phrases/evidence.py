"""The wording of evidence."""

from events.causes import evidence
from projections.text.phrases.template import Phrases

EXAMPLES = 5
APPROVERS = {"owner": "the owner", "arbiter": "an arbiter", "flag": "--allow-test-changes"}


def _no_weakening(cause: evidence.NoWeakening) -> str:
    since = "the plan" if cause.since_plan else "the mission began"
    other = "other " if cause.but_approved else ""
    return f"no {other}weakening of the tests was found since {since}"


def _more(cause: evidence.BehaviourChanged | evidence.TestRewritten) -> str:
    return " (and {more:count=more change})" if cause.more else ""


def _green_before_opinion(cause: evidence.GreenBeforeOpinion) -> str:
    which = " --mission {mission}" if cause.mission else ""
    return (
        "checkpoint {checkpoint:.12} was green before the second opinion; "
        f"restore it with `automata rollback --to {{round}}{which}`"
    )


def _paths(cause: evidence.FilesChanged | evidence.FilesDeleted) -> str:
    if not cause.unlisted:
        return "{paths:list}"
    first = [f"{{paths[{index}]}}" for index in range(min(len(cause.paths), EXAMPLES))]
    total = f"{len(cause.paths) + cause.unlisted:,}"
    return f"{total}, such as {', '.join(first)}" if first else total


PHRASES: Phrases = {
    evidence.CommandExited: lambda cause: (
        "`{command}` exited {exit_code} on tree {tree}"
        + (" (run {runs} times)" if cause.runs > 1 else "")
    ),
    evidence.PassedInCleanCheckout: "it passed in a clean checkout too",
    evidence.TestsRun: "tests run ({counts.runner}): {counts}",
    evidence.TestsFixed: "went from red to green: {names:list}",
    evidence.CheckFixed: "the check went from red to green",
    evidence.NoWeakening: _no_weakening,
    evidence.BehaviourChanged: lambda cause: (
        f'behaviour changed: {{weakening}}{_more(cause)}, because "{{criterion}}". '
        "The judge: {reason}"
    ),
    evidence.TestRewritten: lambda cause: (
        f"test rewritten, and its old version still passes: {{weakening}}{_more(cause)}. "
        "The judge: {reason}"
    ),
    evidence.AcceptedByOwner: "you accepted the work without a judge's approval",
    evidence.TestChangeApproved: lambda cause: (
        f"test change approved by {APPROVERS[cause.by]}: {{weakening}}"
    ),
    evidence.FilesChanged: lambda cause: f"files changed: {_paths(cause)}",
    evidence.FilesDeleted: lambda cause: f"files deleted: {_paths(cause)}",
    evidence.EditedByOwner: "edited by you, while no agent was at work: {paths:list}",
    evidence.OpinionHeard: lambda cause: (
        "a second opinion gave "
        + ("{directions:count=direction}" if cause.directions else "no directions")
    ),
    evidence.VerifierApproved: "a verifier approved it against the goal: {reason}",
    evidence.PassedInBatch: (
        "it landed in a batch, and passed in a clean checkout of that batch's tip, {tip:.12}"
    ),
    evidence.Landed: "landed on {branch} as {commit:.12}",
    evidence.OnlyBaselineRan: "only the baseline check ran: {check}",
    evidence.LastCheck: "the last check was {check}",
    evidence.VerifierRejected: "the verifier rejected it: {criterion}: {reason}",
    evidence.MessagePending: "the agent has yet to finish a turn with your last message",
    evidence.FilesLeftDeleted: "files deleted: {paths:join=, }",
    evidence.GreenBeforeOpinion: _green_before_opinion,
}
