"""One repository, as Automata uses it. Its checkpoints touch no branch, index or stash."""

import fcntl
from contextlib import suppress
from pathlib import Path

from toolkit.errors import SetupError
from toolkit.git.command import GitError, gitpython
from toolkit.git.locate import locate
from toolkit.git.store import Store
from toolkit.git.stored_tree import StoredTree
from toolkit.git.working_tree import WorkingTree


class Repository(Store):
    """The store together with one working tree."""

    def __init__(self, root: Path, git_dir: Path, *, bounded: bool = True) -> None:
        super().__init__(root, git_dir)
        self.working = WorkingTree(root, git_dir, bounded=bounded)

    @classmethod
    def open(cls, folder: Path, private_dir: Path | None = None) -> "Repository":
        """Outside git, the checkpoints go to a repository of our own in `private_dir`."""
        root, git_dir = locate(folder)
        if git_dir:
            return cls(root, git_dir)
        if not private_dir:
            raise SetupError(f"{folder} is not in a git repository. Run `git init` and commit.")
        private_dir.mkdir(parents=True, exist_ok=True)
        with (private_dir / "automata-init").open("a") as lock:  # Two actors may come at once.
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (private_dir / "HEAD").exists():
                gitpython().init("--quiet", "--bare", private_dir)
        return cls(root, private_dir, bounded=False)

    def worktree(self, root: Path) -> "Repository":
        """A linked worktree, found from this side: its own `.git` file may have been deleted."""
        for link in (self.common_dir / "worktrees").glob("*/gitdir"):
            with suppress(FileNotFoundError):  # Another mission's, removed just now.
                if (link.parent / link.read_text().rstrip("\n")).parent.resolve() == root.resolve():
                    return Repository(root, link.parent)
        raise GitError(f"{root} is not a worktree of {self.root}.")

    def snapshot(self) -> str:
        """The hash of the working tree as it is, untracked files included."""
        return self.working.snapshot()

    def restore(self, target: str, undo_ref: str) -> str:
        """Make the working tree equal `target`, and return the commit that undoes that."""
        return self.working.restore(target, undo_ref)

    def track_all_of(self, target: str) -> None:
        """After `restore` in a tree of our own: stage what only `git add --force` had put there."""
        untracked = self.working.untracked
        if withheld := untracked.withheld.read():  # The project may have committed one since.
            untracked.withheld.write(withheld - self.files(target).keys())
        changes = self.top_changes(self.snapshot(), target)
        lacking = [path for path, how in changes.items() if how == "A"]
        if lacking:
            listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
            self.run("reset", "--quiet", *listed, target, paths=lacking)

    def ignored_files(self) -> list[str]:
        """The ignored files that lie among the checkpointed ones, and not in an ignored folder."""
        asked = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return [path for path in self.run(*asked).split("\0")[:-1] if not path.endswith("/")]

    def changes(self, before: str, after: str) -> dict[str, str]:
        """Each path that differs, as "A" (added), "M" (modified) or "D" (deleted)."""
        return self.tree(before).changes_to(after)

    def tree(self, tree: str) -> StoredTree:
        return StoredTree(self.working, tree)

    def close(self) -> None:
        self.working.close()
        super().close()
