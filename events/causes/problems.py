"""Problems: reasons for a red check that neither its exit code nor a weakened test gives.

A field named `detail` holds text from elsewhere, such as a program's output. It is shown, and is
no part of a failure's fingerprint.
"""

from events.causes.base import Cause
from events.causes.delivery import HookKeepsChanging, HookRefused


class FileGroup(Cause, frozen=True, tag="file_group"):
    """Files at or below one path that a commit lacks."""

    top: str
    first: tuple[str, ...]
    count: int


class DroppedFiles(Cause, frozen=True, tag="dropped_files"):
    groups: tuple[FileGroup, ...]
    more: bool = False


# Problems of a run


class TimedOut(Cause, frozen=True, tag="timed_out"):
    seconds: float


class NoEvidence(Cause, frozen=True, tag="no_evidence"):
    """The command exited 0, and its output does not bear that out."""

    detail: str


class RunnerSilent(Cause, frozen=True, tag="runner_silent"):
    runner: str


class TestsUnsteady(Cause, frozen=True, tag="tests_unsteady"):
    names: tuple[str, ...]


class PlannedTestsNotRun(Cause, frozen=True, tag="planned_tests_not_run"):
    paths: tuple[str, ...]


class BareSummary(Cause, frozen=True, tag="bare_summary"):
    passed: int


class ReportDisagrees(Cause, frozen=True, tag="report_disagrees"):
    """pytest's own report does not bear out the summary that was printed."""

    missing: bool = False


class TestFilesExited(Cause, frozen=True, tag="test_files_exited"):
    paths: tuple[str, ...]


class ResultsForged(Cause, frozen=True, tag="results_forged"):
    """The check passes with this work even when its tests are made to fail."""


class OutsideFilesNeeded(Cause, frozen=True, tag="outside_files_needed"):
    """The check fails without these, which were written outside the repository during the work."""

    paths: tuple[str, ...]


class NothingChanged(Cause, frozen=True, tag="nothing_changed"):
    was_green: bool


class SandboxRefused(Cause, frozen=True, tag="sandbox_refused"):
    lines: tuple[str, ...]  # Of a policy, which would grant it.


class InstallFailed(Cause, frozen=True, tag="install_failed"):
    command: str  # Empty for the owner's `prepare`.
    exit_code: int | None  # None after a timeout.
    timeout: float
    detail: str


class InstallerMissing(Cause, frozen=True, tag="installer_missing"):
    command: str
    program: str


# Problems of a plan


class PlanImplements(Cause, frozen=True, tag="plan_implements"):
    paths: tuple[str, ...]


class SpecMissing(Cause, frozen=True, tag="spec_missing"):
    path: str


class TestsOutsideCheck(Cause, frozen=True, tag="tests_outside_check"):
    paths: tuple[str, ...]


class NoNewTest(Cause, frozen=True, tag="no_new_test"):
    pass


class NewTestsNotCollected(Cause, frozen=True, tag="new_tests_not_collected"):
    pass


class NoNewFailure(Cause, frozen=True, tag="no_new_failure"):
    pass


# Problems of what would land


class ConflictsLeft(Cause, frozen=True, tag="conflicts_left"):
    paths: tuple[str, ...]


class OwnersRulesChanged(Cause, frozen=True, tag="owners_rules_changed"):
    paths: tuple[str, ...]


class EncryptionLost(Cause, frozen=True, tag="encryption_lost"):
    paths: tuple[str, ...]


class NestedRepository(Cause, frozen=True, tag="nested_repository"):
    path: str


class SubmoduleEdited(Cause, frozen=True, tag="submodule_edited"):
    where: DroppedFiles | str


class SubmoduleUnpushed(Cause, frozen=True, tag="submodule_unpushed"):
    path: str
    commit: str


class LinkEscapes(Cause, frozen=True, tag="link_escapes"):
    path: str
    target: str


class WorktreePathUsed(Cause, frozen=True, tag="worktree_path_used"):
    path: str


class OwnersPathUsed(Cause, frozen=True, tag="owners_path_used"):
    path: str
    root: str


class UndeclaredImport(Cause, frozen=True, tag="undeclared_import"):
    path: str
    package: str


class LocalFileCopied(Cause, frozen=True, tag="local_file_copied"):
    path: str
    original: str


class SecretCopied(Cause, frozen=True, tag="secret_copied"):
    path: str
    original: str


class WouldNotLand(Cause, frozen=True, tag="would_not_land"):
    places: tuple[str, ...]


class WorkIgnored(Cause, frozen=True, tag="work_ignored"):
    """A problem of a red check, and a doubt about a green one."""

    files: DroppedFiles


InstallProblem = InstallFailed | InstallerMissing
RunProblem = TimedOut | NoEvidence | RunnerSilent


class Unprepared(Cause, frozen=True, tag="unprepared"):
    failure: InstallProblem


class RunFailed(Cause, frozen=True, tag="run_failed"):
    pass


class TestsNotRun(Cause, frozen=True, tag="tests_not_run"):
    names: tuple[str, ...]


Shortfall = RunProblem | Unprepared | RunFailed | TestsNotRun


class RedInCleanCheckout(Cause, frozen=True, tag="red_in_clean_checkout"):
    shortfall: Shortfall
    lacking: DroppedFiles | None = None


Problem = (
    RunProblem
    | InstallProblem
    | TestsUnsteady
    | PlannedTestsNotRun
    | BareSummary
    | ReportDisagrees
    | TestFilesExited
    | ResultsForged
    | OutsideFilesNeeded
    | NothingChanged
    | SandboxRefused
    | PlanImplements
    | SpecMissing
    | TestsOutsideCheck
    | NoNewTest
    | NewTestsNotCollected
    | NoNewFailure
    | ConflictsLeft
    | HookRefused
    | HookKeepsChanging
    | OwnersRulesChanged
    | EncryptionLost
    | NestedRepository
    | SubmoduleEdited
    | SubmoduleUnpushed
    | LinkEscapes
    | WorktreePathUsed
    | OwnersPathUsed
    | UndeclaredImport
    | LocalFileCopied
    | SecretCopied
    | WouldNotLand
    | WorkIgnored
    | RedInCleanCheckout
)
