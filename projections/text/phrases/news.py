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
    news.ChangeRefused: "{improvement} changes nothing ({target}): {refusal}. {reason}",
    news.TrialEnded: lambda cause: (
        "{improvement} ({target}) is " + ("kept. {reason}" if cause.keep else "reverted. {reason}")
    ),
    news.PlannerIdle: "The planner is idle, at no cost: {reason}",
    news.TaskWasted: "{fault}.",
    news.BranchLags: "Missions go on, but {lag}.",
    news.RemoteAwaited: "{host} waits for the git remote, and keeps trying. {error}",
    news.SandboxWidened: "From now on {grants}, as your own code needs to.",
}
