"""The wording of announcements."""

from events.causes import news
from projections.text.phrases.template import Phrases


def _drifted(cause: news.Drifted) -> str:
    realigned = "\n{mission} realigns it, ahead of the planner's missions." if cause.mission else ""
    return "The work has drifted from the purpose: {drift}" + realigned


PHRASES: Phrases = {
    news.MessageTooLate: (
        "Your message to {mission} came too late: it had landed, and no agent heard it."
    ),
    news.PurposeRead: "The purpose, as the planner reads it: {purpose}",
    news.OnCourse: "Review: {assessment}",
    news.Drifted: _drifted,
    news.AddedCheckRefused: (
        "{mission} has your check alone. The planner's `{command}` was refused: {objection}"
    ),
    news.ChangeRefused: lambda cause: (
        "{improvement} changes nothing ({target}): {refusal}."
        + (" It was proposed because: {reason}" if cause.reason else "")
        + ("{words}" if cause.words else "")
    ),
    news.ChangeAccepted: lambda cause: (
        "{task} changes the {target}, and the judge finds that the standard holds."
        + (" It goes on trial, and `automata mission revert {task}` undoes it." * cause.trial)
        + (" {reason}{words}" if cause.reason else "{words}")
    ),
    news.MissionSplit: (
        "{mission} is too large for one sitting, so {parts:list} go first, within its cap. "
        "Then it is judged as a whole. {reason}"
    ),
    news.TrialEnded: lambda cause: (
        "{improvement} ({target}) is "
        + ("kept. {reason}" if cause.keep else "reverted. {reason}")
        + (" The change was:{words}" if cause.words else "")
    ),
    news.PlannerIdle: "The planner is idle, at no cost: {reason}",
    news.TaskWasted: "{fault}.",
    news.BranchLags: "Missions go on, but {lag}.",
    news.RemoteAwaited: "{host} waits for the git remote, and keeps trying. {error}",
    news.SandboxWidened: "From now on {grants}, as your own code needs to.",
}
