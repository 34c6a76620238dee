"""Commits as the user's own git would make them: with their identity, and signed if it signs."""

import os
import re
from collections.abc import Sequence

from toolkit.git.command import GitError, GitTimeoutError
from toolkit.git.store import Store

SIGNING_SECONDS = 30.0
HOUSEKEEPING = "Automata-Made: housekeeping"  # For a commit with no other trailer of ours.
RECORD = "automata-commits"  # In the git folder. Nothing in such a commit tells it from a copy.


class SigningError(GitError):
    """The commit could be made, but not signed."""

    def __init__(self, detail: str, *, hung: bool) -> None:
        super().__init__(detail)
        self.hung = hung


def commit_as_user(
    store: Store, tree: str, parents: Sequence[str], message: str, *, sign: bool = True
) -> str:
    """Commit a tree. Where git knows no user, the author is Automata."""
    asked = ["commit-tree", tree, *(word for parent in parents for word in ("-p", parent))]
    asked += ["-m", message.replace("\0", "").strip()]
    identity = user_identity(store)
    commit = store.as_user(*asked, variables=identity).stdout.decode().strip()
    if sign and store.setting("commit.gpgSign", "bool") == "true":
        try:
            signed = store.as_user(*asked, "-S", variables=identity, timeout=SIGNING_SECONDS)
        except GitError as error:
            raise SigningError(str(error), hung=isinstance(error, GitTimeoutError)) from error
        commit = signed.stdout.decode().strip()
    with (store.common_dir / RECORD).open("a") as record:
        record.write(f"{commit}\n")
    return commit


def commit_signed_if_possible(store: Store, tree: str, parents: Sequence[str], message: str) -> str:
    """For housekeeping, which a broken signer must not hold up."""
    if "\nAutomata-" not in message:
        message += f"\n\n{HOUSEKEEPING}"
    try:
        return commit_as_user(store, tree, parents, message)
    except SigningError:
        return commit_as_user(store, tree, parents, message, sign=False)


def commits_made(store: Store) -> set[str]:
    """Every commit that was made here in the user's name."""
    record = store.common_dir / RECORD
    return set(record.read_text().split()) if record.exists() else set()


def user_identity(store: Store) -> dict[str, str]:
    """The author and the committer that the user has set, as git's variables."""
    found = {}
    for role in ("AUTHOR", "COMMITTER"):
        asked = ("-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT")
        ident = os.fsdecode(store.as_user(*asked, tolerate=128).stdout)
        name, email = re.findall("(.*) <(.*)>", ident)[0] if ident else ("", "")
        found[f"GIT_{role}_NAME"] = name or "Automata"
        found[f"GIT_{role}_EMAIL"] = email or "automata@localhost"
    return found
