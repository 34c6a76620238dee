"""What a pass does not show."""

from events.causes.base import Cause
from events.causes.caveats import Caveat
from events.causes.delivery import CommitStepWaived, PushDeclined
from events.causes.doubts import Doubt
from events.causes.endings import DropReason
from events.causes.requests import JudgeUndecided
from events.values import Inherited, Lag


class AgentDoubts(Cause, frozen=True, tag="agent_doubts"):
    """One of the worker's own caveats."""

    words: str


class OutputUnread(Cause, frozen=True, tag="output_unread"):
    pass


class OwnTests(Cause, frozen=True, tag="own_tests"):
    names: tuple[str, ...]


class NoTestHolds(Cause, frozen=True, tag="no_test_holds"):
    reason: str  # The worker's.


class NoSpec(Cause, frozen=True, tag="no_spec"):
    pass


class WeakeningCommitted(Cause, frozen=True, tag="weakening_committed"):
    inherited: Inherited


class CommandChanged(Cause, frozen=True, tag="command_changed"):
    pass


class GreenAlready(Cause, frozen=True, tag="green_already"):
    pass


class NoFileChanged(Cause, frozen=True, tag="no_file_changed"):
    pass


class ResultsCached(Cause, frozen=True, tag="results_cached"):
    pass


class TestsSkipped(Cause, frozen=True, tag="tests_skipped"):
    count: int


class TestsTolerated(Cause, frozen=True, tag="tests_tolerated"):
    names: tuple[str, ...]


class TestsFlaky(Cause, frozen=True, tag="tests_flaky"):
    names: tuple[str, ...]


class NotCheckpointed(Cause, frozen=True, tag="not_checkpointed"):
    paths: tuple[str, ...]


class CheckChangedFiles(Cause, frozen=True, tag="check_changed_files"):
    paths: tuple[str, ...]


class AgentAppealed(Cause, frozen=True, tag="agent_appealed"):
    status: str
    detail: str


class RulesChanged(Cause, frozen=True, tag="rules_changed"):
    paths: tuple[str, ...]


class MessageCutShort(Cause, frozen=True, tag="message_cut_short"):
    pass


class MessageUndelivered(Cause, frozen=True, tag="message_undelivered"):
    pass


class OpinionBeforeRevision(Cause, frozen=True, tag="opinion_before_revision"):
    pass


class OpinionNotAsked(Cause, frozen=True, tag="opinion_not_asked"):
    pass


class OpinionNotGiven(Cause, frozen=True, tag="opinion_not_given"):
    why: DropReason


class OpinionNotFollowed(Cause, frozen=True, tag="opinion_not_followed"):
    why: DropReason


class SpecUnverified(Cause, frozen=True, tag="spec_unverified"):
    pass


class VerdictLacking(Cause, frozen=True, tag="verdict_lacking"):
    judge: JudgeUndecided


class CostEstimated(Cause, frozen=True, tag="cost_estimated"):
    pass


class BaseStale(Cause, frozen=True, tag="base_stale"):
    lag: Lag


class RuntimeUnobserved(Cause, frozen=True, tag="runtime_unobserved"):
    pass


Gap = (
    AgentDoubts
    | OutputUnread
    | OwnTests
    | NoTestHolds
    | NoSpec
    | WeakeningCommitted
    | CommandChanged
    | GreenAlready
    | NoFileChanged
    | ResultsCached
    | TestsSkipped
    | TestsTolerated
    | TestsFlaky
    | NotCheckpointed
    | CheckChangedFiles
    | AgentAppealed
    | RulesChanged
    | MessageCutShort
    | MessageUndelivered
    | OpinionBeforeRevision
    | OpinionNotAsked
    | OpinionNotGiven
    | OpinionNotFollowed
    | SpecUnverified
    | VerdictLacking
    | CostEstimated
    | BaseStale
    | CommitStepWaived
    | PushDeclined
    | RuntimeUnobserved
    | Caveat
    | Doubt
)
