"""What the owner is asked."""

from events.causes.base import Cause, Quote, Sentence
from events.causes.caps import Cap
from events.causes.edits import ChangedWords
from events.causes.gaming import GamingSign
from events.causes.obstacles import Obstacle
from events.causes.pulls import RevisionAsked
from events.causes.rulings import NoVerdictCause
from toolkit.integrity.weakening import Weakening


class TurnsLost(Cause, frozen=True, tag="turns_lost"):
    turns: int


class TurnNotRun(Cause, frozen=True, tag="turn_not_run"):
    error: str


class CheckGivenUp(Cause, frozen=True, tag="check_given_up"):
    tries: int
    error: str


class LandingGivenUp(Cause, frozen=True, tag="landing_given_up"):
    tries: int
    error: Obstacle | Sentence


class SupervisorFailed(Cause, frozen=True, tag="supervisor_failed"):
    error: str


Trouble = TurnsLost | TurnNotRun | CheckGivenUp | LandingGivenUp | SupervisorFailed | Quote


class AgentAsks(Cause, frozen=True, tag="agent_asks"):
    words: str  # Empty if it gave no reason.


class TurnBrokeOff(Cause, frozen=True, tag="turn_broke_off"):
    detail: str


class MissionFailed(Cause, frozen=True, tag="mission_failed"):
    mission: str
    outcome: str


class RetryAsked(Cause, frozen=True, tag="retry_asked"):
    trouble: Trouble


class OverageAsked(Cause, frozen=True, tag="overage_asked"):
    pass


class AccountUnusable(Cause, frozen=True, tag="account_unusable"):
    turn: int  # The event that ended the turn.
    detail: str


class CallAsked(Cause, frozen=True, tag="call_asked"):
    category: str
    tool: str
    target: str


class EnvironmentBroken(Cause, frozen=True, tag="environment_broken"):
    appeal: AgentAsks


class WeakenedBetweenTurns(Cause, frozen=True, tag="weakened_between_turns"):
    """Tests changed while no agent was at work."""


class JudgeRefused(Cause, frozen=True, tag="judge_refused"):
    reason: str


class JudgeUndecided(Cause, frozen=True, tag="judge_undecided"):
    why: NoVerdictCause
    detail: str = ""


class TestChangeAsked(Cause, frozen=True, tag="test_change_asked"):
    appeal: AgentAsks | WeakenedBetweenTurns | None  # None if the agent did not announce it.
    weakenings: tuple[Weakening, ...]
    judge: JudgeRefused | JudgeUndecided | None = None  # None if it is not for a judge to say.


class AcceptanceAsked(Cause, frozen=True, tag="acceptance_asked"):
    """Green work has no verdict, and something speaks against passing it without one."""

    mission: str
    judge: JudgeUndecided
    signs: tuple[GamingSign, ...] = ()
    no_test: str = ""  # The worker's reason.
    rejected: str = ""  # Why an earlier version was.


class GrantAsked(Cause, frozen=True, tag="grant_asked"):
    """The sandbox refuses the check something."""

    grants: tuple[str, ...]  # As lines of the policy.
    mission: str = ""  # Empty for a `run`, which is not retried by its id.


class ToleranceAsked(Cause, frozen=True, tag="tolerance_asked"):
    failing: int


class OldFailuresAsked(Cause, frozen=True, tag="old_failures_asked"):
    """Only tests that failed before the mission keep its check red."""

    tests: tuple[str, ...]
    judged: bool  # The judge found them outside the goal. Otherwise it gave no verdict.
    reason: str = ""


class BudgetAsked(Cause, frozen=True, tag="budget_asked"):
    mission: str
    cap: Cap
    allowed: float | None = None  # That cap after a yes, in its own unit. Older logs lack it.


class MessageUnheard(Cause, frozen=True, tag="message_unheard"):
    mission: str
    obstacle: Cap | TurnBrokeOff


class ConsentAsked(Cause, frozen=True, tag="consent_asked"):
    mission: str
    paths: tuple[str, ...]  # Of the rules that it changes. Empty in Automata's own checkout.


class FailuresInARow(Cause, frozen=True, tag="failures_in_a_row"):
    failures: tuple[MissionFailed, ...]


class ApprovalAsked(Cause, frozen=True, tag="approval_asked"):
    improvement: str
    target: str
    text: str
    reason: str
    words: ChangedWords | None = None


Question = (
    AgentAsks
    | RetryAsked
    | OverageAsked
    | AccountUnusable
    | CallAsked
    | EnvironmentBroken
    | TestChangeAsked
    | AcceptanceAsked
    | GrantAsked
    | ToleranceAsked
    | OldFailuresAsked
    | BudgetAsked
    | MessageUnheard
    | ConsentAsked
    | RevisionAsked
    | FailuresInARow
    | ApprovalAsked
    | Obstacle
    | Sentence
)


class ApprovalExpired(Cause, frozen=True, tag="approval_expired"):
    """Stands for the answer that the owner did not give."""
