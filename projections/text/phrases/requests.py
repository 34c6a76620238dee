"""The wording of requests to the owner."""

from events.causes import caps, requests
from projections.text.phrases.template import Phrases

UNDECIDED = {
    "silent": "the judge gave no verdict",
    "unsure": "the judge cannot tell",
    "unquoted": "the judge's approval quotes no whole clause of yours",
    "capped": "a cap left no room for the verifier",
    "not_asked": "no judge was asked",
}


def _budget_asked(cause: requests.BudgetAsked) -> str:
    amount, most = "", cause.allowed
    if most and isinstance(cause.cap, caps.BudgetSpent):
        amount = f": ${most - cause.cap.spent_usd:.2f} more, up to ${most:.2f}"
    elif most and isinstance(cause.cap, caps.TokensSpent):
        amount = f": {most - cause.cap.tokens:,.0f} tokens more, up to {most:,.0f}"
    return f"{{cap}}. Allow {{mission}} as much again{amount}?"


def _grant_asked(cause: requests.GrantAsked) -> str:
    again = "run `automata mission retry {mission}`" if cause.mission else "run the same goal again"
    return (
        "The sandbox refuses the check something that your own code did not need. If it may have "
        "that, add `{grants:join=` and `}` under [sandbox] in .automata/policy.toml, "
        f"then {again}."
    )


def _consent_asked(cause: requests.ConsentAsked) -> str:
    what = "{paths:join=, }" if cause.paths else "Automata itself"
    return (
        f"{{mission}} changes {what}, and its check has passed. May it land? "
        "See `automata mission diff {mission}`."
    )


def _old_failures_asked(cause: requests.OldFailuresAsked) -> str:
    ruling = (
        "The judge finds that outside the goal: {reason}"
        if cause.judged
        else "No judge has said whether that is part of the goal."
    )
    return (
        "Only tests that failed before this mission still fail: {tests:list}. "
        f"{ruling}\nMay they stay red? Your answer holds for this workspace's later missions. "
        "After a no, the agent must fix them."
    )


def _test_change_asked(cause: requests.TestChangeAsked) -> str:
    appeal = " {appeal}" if cause.appeal else ""
    judge = "\nYou are asked because {judge}" if cause.judge else ""
    return f"May these tests change?{appeal}{{weakenings:bullets}}{judge}"


def _acceptance_asked(cause: requests.AcceptanceAsked) -> str:
    return (
        "May {mission} pass? Its check is green, but {judge}. "
        "See `automata mission diff {mission}`."
        + ("\nThe code may be aimed at the tests:{signs:bullets}" if cause.signs else "")
        + ("\nNo test holds the goal, the agent says: {no_test}" if cause.no_test else "")
        + ("\nAn earlier version was rejected: {rejected}" if cause.rejected else "")
    )


PHRASES: Phrases = {
    requests.TurnsLost: "{turns} turns in a row were lost.",
    requests.TurnNotRun: "A turn could not be run: {error}",
    requests.CheckGivenUp: "The check could not be made in {tries} tries: {error}",
    requests.LandingGivenUp: "The work could not be landed in {tries} tries: {error}",
    requests.SupervisorFailed: "The supervisor could not go on: {error}",
    requests.AgentAsks: lambda cause: "{words}" if cause.words else "It gave no reason.",
    requests.TurnBrokeOff: "the turn that held it broke off ({detail}), and no round is left",
    requests.MissionFailed: "{mission} ({outcome})",
    requests.RetryAsked: "{trouble}\nThe work is kept. Answer to try again.",
    requests.OverageAsked: (
        "The subscription's limit is reached and further work is billed. Go on, and pay?"
    ),
    requests.AccountUnusable: "{detail}",
    requests.CallAsked: "May the agent make this call once? ({category})\n{tool}: {target}",
    requests.EnvironmentBroken: "The environment needs fixing: {appeal}",
    requests.WeakenedBetweenTurns: "They changed while no agent was at work.",
    requests.TestChangeAsked: _test_change_asked,
    requests.JudgeRefused: "the judge refused, and the agent insists: {reason}",
    requests.JudgeUndecided: lambda cause: (
        UNDECIDED[cause.why] + (" ({detail})" if cause.detail else "")
    ),
    requests.AcceptanceAsked: _acceptance_asked,
    requests.GrantAsked: _grant_asked,
    requests.ToleranceAsked: (
        "Tests that fail already: {failing}. May they stay red? "
        "Otherwise the agent must fix them too."
    ),
    requests.OldFailuresAsked: _old_failures_asked,
    requests.BudgetAsked: _budget_asked,
    requests.MessageUnheard: (
        "{mission} has passed its check, but its agent has not finished a turn with your "
        "last message: {obstacle}. Finish without it?"
    ),
    requests.ConsentAsked: _consent_asked,
    requests.FailuresInARow: (
        "{failures:join=, } failed in a row, so nothing more is spent. Carry on?"
    ),
    requests.ApprovalAsked: lambda cause: (
        "{improvement} proposes a change that needs your approval: {reason}"
        + ("{words}" if cause.words else "")
        + "\nSet the {target} to:\n{text}\n"
        "It would be on trial, and be put back unless it proves itself."
    ),
    requests.ApprovalExpired: "no answer in three days",
}
