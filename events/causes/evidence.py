"""What was observed about a mission that has ended."""

from typing import Literal

from events.causes.base import Cause, Sentence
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


class TestChangeApproved(Cause, frozen=True, tag="test_change_approved"):
    weakening: Weakening
    by: Approver


class FilesChanged(Cause, frozen=True, tag="files_changed"):
    paths: tuple[str, ...]


class FilesDeleted(Cause, frozen=True, tag="files_deleted"):
    paths: tuple[str, ...]


class OpinionHeard(Cause, frozen=True, tag="opinion_heard"):
    directions: int


class VerifierApproved(Cause, frozen=True, tag="verifier_approved"):
    reason: str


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


Evidence = (
    CommandExited
    | PassedInCleanCheckout
    | TestsRun
    | TestsFixed
    | CheckFixed
    | NoWeakening
    | TestChangeApproved
    | FilesChanged
    | FilesDeleted
    | OpinionHeard
    | VerifierApproved
    | Landed
    | OnlyBaselineRan
    | LastCheck
    | VerifierRejected
    | MessagePending
    | FilesLeftDeleted
    | GreenBeforeOpinion
    | Sentence
)
