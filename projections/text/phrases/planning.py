"""The wording of idling, refusals and trials."""

from events.causes import planning
from events.causes.edits import ChangedWords
from projections.text.phrases.template import Phrases


def _changed_words(cause: ChangedWords) -> str:
    removed = "\nTaken out:{removed:bullets}" if cause.removed else ""
    added = "\nPut in:{added:bullets}" if cause.added else ""
    return removed + added or "\nOnly the spacing changes."


PHRASES: Phrases = {
    ChangedWords: _changed_words,
    planning.LowersStandard: lambda cause: (
        "the judge found that it lowers the standard"
        + (' at "{words}"' if cause.words else "")
        + (" ({reason})" if cause.reason else "")
    ),
    planning.NotJudged: "the judge gave no usable verdict",
    planning.WrongShape: "its answer had the wrong shape",
    planning.NoCheckProposed: lambda cause: (
        "`{command}` cannot be the check: {objection}"
        if cause.command
        else "it proposed no check, and `automata configure --test CMD` has set none"
    ),
    planning.CheckProposed: (
        "The planner proposes `{command}` as the check. It is the workspace's once {mission} has "
        "passed it. `automata configure --test CMD` sets another."
    ),
    planning.NothingUsable: "{task} gave nothing to use ({why:.300})",
    planning.OnlyRepeats: "it proposed only what has been done or tried",
    planning.NothingToDo: "it found nothing worth doing",
    planning.NoCheckCommand: (
        "there is no check command. Run `automata configure --test CMD`, then start again"
    ),
    planning.PlannerKeptFailing: "{fault}. `automata resume` tries again",
    planning.NoChange: "no change was proposed",
    planning.WrongLength: "its text must have from 1 to {most:,} characters",
    planning.NotListed: "that {kind} is not on the list",
    planning.NoPurpose: "there is no purpose to have a strategy for",
    planning.NotOwnCheckout: (
        "code is improved only in Automata's own checkout, with a check command"
    ),
    planning.NotSeenByMissions: (
        "missions on branches of their own read the base's CLAUDE.md, which only you change"
    ),
    planning.InvalidValue: "that is no value for it ({error})",
    planning.SameValue: "it has that value already",
    planning.OutOfRange: "it must be from {least} to {most}",
    planning.MetFriction: lambda cause: "met {key}" if cause.key else "met friction",
    planning.DidNotPass: "failed",
    planning.CostMore: "cost over {factor} times the usual",
    planning.AddedFewerTests: "added fewer tests than the usual {usual:g}",
    planning.JudgeRejected: "had work rejected by the judge",
    planning.DefectFound: "had a defect that only the reviewer found",
    planning.NothingFound: "drew no finding from the reviewer or the judge",
    planning.WorkUndone: "were reverted, or had their pull request closed",
    planning.RatesCompared: (
        "{after} of {after_total} missions {measure}, against {before} of {before_total} before."
    ),
    planning.NoClearGain: "No clear gain: {friction} {failure}",
    planning.UndoneByOwner: "The owner undid it.",
}
