"""Doubts: what a green check does not show. They become the gaps of a mission that passes."""

from events.causes.base import Cause
from events.causes.problems import DroppedFiles, WorkIgnored
from events.values import Head
from toolkit.sandbox.learned import Grant, Use


class HeadMoved(Cause, frozen=True, tag="head_moved"):
    head: Head


class CheckScriptChanged(Cause, frozen=True, tag="check_script_changed"):
    path: str


class DataChanged(Cause, frozen=True, tag="data_changed"):
    paths: tuple[str, ...]


class ByproductsLeftOut(Cause, frozen=True, tag="byproducts_left_out"):
    paths: tuple[str, ...]
    more: bool = False


class LaterStepsSkipped(Cause, frozen=True, tag="later_steps_skipped"):
    exit_code: int | None


class IgnoredFilesKept(Cause, frozen=True, tag="ignored_files_kept"):
    files: DroppedFiles
    copies: str  # Their folder.


class InstallSkipped(Cause, frozen=True, tag="install_skipped"):
    """It failed at the baseline too."""

    command: str
    replaced: bool = False  # The owner's installed packages stood in.


class NoSandbox(Cause, frozen=True, tag="no_sandbox"):
    detail: str


class SandboxLifted(Cause, frozen=True, tag="sandbox_lifted"):
    use: Use


class SandboxGranted(Cause, frozen=True, tag="sandbox_granted"):
    use: Use
    grants: tuple[Grant, ...]


Doubt = (
    HeadMoved
    | CheckScriptChanged
    | DataChanged
    | ByproductsLeftOut
    | LaterStepsSkipped
    | WorkIgnored
    | IgnoredFilesKept
    | InstallSkipped
    | NoSandbox
    | SandboxLifted
    | SandboxGranted
)
