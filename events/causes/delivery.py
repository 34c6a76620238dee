"""What a project's hooks, its signer and its remote had to say about a mission's commit."""

from typing import Literal

from events.causes.base import Cause

HookName = Literal["pre-commit", "commit-msg"]
Step = Literal[HookName, "signing"]


class HookRefused(Cause, frozen=True, tag="hook_refused"):
    hook: str
    detail: str
    failure: str  # A hash that is equal for two refusals of the same kind.
    message: str = ""  # Its first line, if that is what was refused.


class HookKeepsChanging(Cause, frozen=True, tag="hook_keeps_changing"):
    paths: tuple[str, ...]


class CommitBlocked(Cause, frozen=True, tag="commit_blocked"):
    """A hook or the signer cannot work, whatever the work is."""

    step: Step
    detail: str
    hung: bool = False


class CommitStepWaived(Cause, frozen=True, tag="commit_step_waived"):
    step: Step


class HooksPassed(Cause, frozen=True, tag="hooks_passed"):
    hooks: tuple[str, ...]


class PushHeld(Cause, frozen=True, tag="push_held"):
    branch: str
    remote: str
    key: str  # Of the files' contents. An answer holds for these alone.
    ci_files: tuple[str, ...] = ()
    secret_files: tuple[str, ...] = ()


class PushRefused(Cause, frozen=True, tag="push_refused"):
    branch: str
    remote: str
    detail: str


class OnBranch(Cause, frozen=True, tag="on_branch"):
    branch: str
    commit: str
    base: str
    remote: str = ""  # That it was pushed to.
    link: str = ""


class PushDeclined(Cause, frozen=True, tag="push_declined"):
    branch: str
    deleted: bool = False  # Nobody was asked: someone had deleted it on the remote.
