"""The wording of endings, and of dropped second opinions."""

from events.causes import endings
from projections.text.phrases.template import Phrases

PHRASES: Phrases = {
    endings.CheckPassed: "the check passed",
    endings.TaskAnswered: "answered",
    endings.TaskUnanswered: lambda cause: (
        "no answer ({ending})" + (" {detail}" if cause.detail else "")
    ),
    endings.NoUsablePlan: (
        "no usable plan after {attempts} attempts ({check}); give --no-plan to work without one"
    ),
    endings.FailureRepeated: lambda cause: (
        "the same failure came {times} times running" if cause.times > 1 else "a round failed"
    ),
    endings.FailuresAlternated: "it went back and forth between two failures",
    endings.RoundsUsed: "no pass by round {rounds}",
    endings.NoVerdict: "the check is green, but the verifier gave no verdict ({ending})",
    endings.ApiRefuses: "the API keeps refusing: {detail}",
    endings.CancelledByOwner: "cancelled by the owner",
    endings.NotApproved: "not approved",
    endings.DependencyCancelled: "{mission} was cancelled",
    endings.DependencyFailed: "{mission} did not pass",
    endings.PurposeChanged: "the purpose has changed",
    endings.NoRoundLeft: "no round was left to act on it",
    endings.TurnsCutShort: "its turns kept being cut short",
    endings.ReviewBrokeOff: "the reviewer's turn ended as {ending}: {detail}",
    endings.ReviewUnusable: "the reviewer gave no usable answer",
}
