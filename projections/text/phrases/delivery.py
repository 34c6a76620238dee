"""The wording of what hooks, signers and remotes said about a commit."""

from events.causes import delivery
from projections.text.phrases.template import Phrases


def _hook_refused(cause: delivery.HookRefused) -> str:
    if not cause.message:
        return "the project's {hook} hook refuses the commit:\n{detail}"
    return (
        "the project's {hook} hook refuses the commit message `{message}`. Give one that it "
        'accepts as "commit_message" in the automata-report block. It says:\n{detail}'
    )


def _commit_blocked(cause: delivery.CommitBlocked) -> str:
    what = "Git's signer" if cause.step == "signing" else "The project's {step} hook"
    without = (
        "unsigned commits" if cause.step == "signing" else "commits without hooks that fail so"
    )
    return (
        f"{what} {'hangs' if cause.hung else 'cannot work'} where Automata commits, so checked "
        f"work waits. Waive it, and allow {without} in this workspace? "
        "Or mend it and answer no, to try again.\n{detail}"
    )


def _push_held(cause: delivery.PushHeld) -> str:
    reasons = ["changes CI files ({ci_files:list})"] if cause.ci_files else []
    reasons += ["holds a secret (in {secret_files:list})"] if cause.secret_files else []
    return (
        f"The branch {{branch}} {' and '.join(reasons)}. May it be pushed to {{remote}}? "
        "After a no, it stays on this machine."
    )


def _on_branch(cause: delivery.OnBranch) -> str:
    pushed = ", and pushed to {remote}" if cause.remote else ""
    link = ": {link}" if cause.link else ""
    return f"committed on {{branch}} as {{commit:.12}}, from {{base}}{pushed}{link}"


PHRASES: Phrases = {
    delivery.HookRefused: _hook_refused,
    delivery.HookKeepsChanging: "the project's pre-commit hook changes {paths:list} on every run",
    delivery.CommitBlocked: _commit_blocked,
    delivery.CommitStepWaived: lambda cause: (
        "the commit is not signed: the signer does not work here, and the owner waived that"
        if cause.step == "signing"
        else "the {step} hook did not check the commit: it does not work here, and the owner "
        "waived that"
    ),
    delivery.HooksPassed: "the project's hooks accepted the commit: {hooks:list}",
    delivery.PushHeld: _push_held,
    delivery.PushRefused: (
        "{remote} refused the branch {branch}, which is kept here: {detail}\nAnswer to try again."
    ),
    delivery.OnBranch: _on_branch,
    delivery.PushDeclined: lambda cause: (
        "{branch} was not pushed, since "
        + ("it has been deleted on the remote" if cause.deleted else "the owner said no")
    ),
}
