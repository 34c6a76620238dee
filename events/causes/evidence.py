"""What was observed about a mission that has ended."""

from typing import Literal

from events.causes.base import Cause, Sentence
from events.causes.delivery import HooksPassed, OnBranch
from events.causes.verdicts import BaselineRan, Verdict
from events.values import TestCounts
from toolkit.integrity.weakening import Weakening

# "flag" is --allow-test-changes.
Approver = Literal["owner", "arbiter", "flag"]


class CommandExited(Cause, frozen=True, tag="command_exited"):
    command: str
    exit_code: int | None
    tree: str
    runs: int = 1


class PassedInCleanCheckout(Cause, frozen=True, tag="passed_in_clean_checkout"):
    pass


class TestsRun(Cause, frozen=True, tag="tests_run"):
    counts: TestCounts


class TestsFixed(Cause, frozen=True, tag="tests_fixed"):
    names: tuple[str, ...]


class CheckFixed(Cause, frozen=True, tag="check_fixed"):
    pass


class NoWeakening(Cause, frozen=True, tag="no_weakening"):
    since_plan: bool
    but_approved: bool


class BehaviourChanged(Cause, frozen=True, tag="behaviour_changed"):
    """The judge approved a change to a test whose old version does not pass on the new code."""

    weakening: Weakening  # Its `change` holds the old and the new.
    criterion: str  # The words that require it, as Automata found them.
    reason: str  # The judge's.
    more: int = 0  # Further changes that the same ruling covers, and that are not listed.


class TestRewritten(Cause, frozen=True, tag="test_rewritten"):
    """The judge approved a change to a test whose old version still passes."""

    weakening: Weakening
    reason: str
    more: int = 0


class TestChangeApproved(Cause, frozen=True, tag="test_change_approved"):
    """By the owner or a flag, or by the judge for a test that the mission wrote itself."""

    weakening: Weakening
    by: Approver


class AcceptedByOwner(Cause, frozen=True, tag="accepted_by_owner"):
    """The owner let the work pass without the judge's approval."""


class FilesChanged(Cause, frozen=True, tag="files_changed"):
    paths: tuple[str, ...]
    unlisted: int = 0


class FilesDeleted(Cause, frozen=True, tag="files_deleted"):
    paths: tuple[str, ...]
    unlisted: int = 0


class EditedByOwner(Cause, frozen=True, tag="edited_by_owner"):
    """These changed while no agent was at work, so the pass is not the agent's alone."""

    paths: tuple[str, ...]


class OpinionHeard(Cause, frozen=True, tag="opinion_heard"):
    directions: int


class VerifierApproved(Cause, frozen=True, tag="verifier_approved"):
    reason: str


class PassedInBatch(Cause, frozen=True, tag="passed_in_batch"):
    tip: str


class Landed(Cause, frozen=True, tag="landed"):
    branch: str
    commit: str


# Of a mission that stopped short of a pass


class OnlyBaselineRan(Cause, frozen=True, tag="only_baseline_ran"):
    check: BaselineRan


class LastCheck(Cause, frozen=True, tag="last_check"):
    check: Verdict


class VerifierRejected(Cause, frozen=True, tag="verifier_rejected"):
    criterion: str
    reason: str


class MessagePending(Cause, frozen=True, tag="message_pending"):
    pass


class FilesLeftDeleted(Cause, frozen=True, tag="files_left_deleted"):
    paths: tuple[str, ...]


class GreenBeforeOpinion(Cause, frozen=True, tag="green_before_opinion"):
    checkpoint: str
    round: int
    mission: str = ""  # Empty for a `run`, which a rollback need not name.


# These lead the evidence of a pass, in this order.
ApprovedChange = BehaviourChanged | TestRewritten | TestChangeApproved
Evidence = (
    CommandExited
    | PassedInCleanCheckout
    | TestsRun
    | TestsFixed
    | CheckFixed
    | NoWeakening
    | ApprovedChange
    | AcceptedByOwner
    | FilesChanged
    | FilesDeleted
    | EditedByOwner
    | OpinionHeard
    | VerifierApproved
    | HooksPassed
    | PassedInBatch
    | Landed
    | OnBranch
    | OnlyBaselineRan
    | LastCheck
    | VerifierRejected
    | MessagePending
    | FilesLeftDeleted
    | GreenBeforeOpinion
    | Sentence
)
