"""The wording of why a labelled issue was not taken, or was withdrawn."""

from events.causes import issues
from projections.text.phrases.template import Phrases

AGAIN = " To have it done, read it, then take the label off and put it on again."
OBSTACLES: dict[issues.Obstacle, str] = {
    "no_access": "{detail}, who put the label on, is no person with write access.",
    "template": "the label came with an issue template." + AGAIN,
    "labeller_unknown": "GitHub does not say who put the label on." + AGAIN,
    "text_unknown": "it has been edited, and its text as it was labelled cannot be known." + AGAIN,
    "in_request": "Automata has an open pull request for it, {detail}",
}
WITHDRAWALS: dict[issues.Withdrawal, str] = {
    "closed": "its issue was closed",
    "unlabelled": "the label was taken off its issue",
    "gone": "its issue was deleted or moved",
}
PHRASES: Phrases = {
    issues.Withdrawn: lambda cause: f"withdrawn, since {WITHDRAWALS[cause.why]}",
    issues.IssueNotTaken: lambda cause: "Issue {url} was not taken: " + OBSTACLES[cause.obstacle],
}
