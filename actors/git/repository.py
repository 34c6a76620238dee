"""One repository, as Automata uses it. Its checkpoints touch no branch, index or stash."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

# A missing git gets `locate`'s message rather than the library's ImportError.
os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")

from git import Git

from actors.git.locate import locate
from actors.git.stored_tree import StoredTree
from actors.git.working_tree import WorkingTree
from events.errors import SetupError

IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Automata"), ("EMAIL", "automata@localhost"))
}
# The user's hooks, signing and file monitors have no business in our bookkeeping.
PLAIN = ("core.hooksPath=/dev/null", "core.safecrlf=false", "core.fsmonitor=false")
PLAIN_INDEX = ("core.splitIndex=false", "core.ignoreStat=false", "commit.gpgSign=false")
GIT = ("git", *(part for setting in PLAIN + PLAIN_INDEX for part in ("-c", setting)))


class GitError(SetupError):
    """Git refused. The message holds its words."""


def git_version() -> tuple[int, ...]:
    return Git().version_info


class Repository:
    """One working tree. Its git directory is pinned, so git never wanders into a parent's."""

    def __init__(self, root: Path, git_dir: Path) -> None:
        self.root, self.git_dir = root, git_dir
        self._git = Git(root)
        self._git.update_environment(
            GIT_DIR=str(git_dir), GIT_WORK_TREE=str(root), GIT_LITERAL_PATHSPECS="1", **IDENTITY
        )
        self.working = WorkingTree(self)

    @classmethod
    def open(cls, folder: Path, private_dir: Path | None = None) -> "Repository":
        """Outside git, the checkpoints go to a repository of our own in `private_dir`."""
        root, git_dir = locate(folder)
        if git_dir:
            return cls(root, git_dir)
        if not private_dir:
            raise SetupError(f"{folder} is not in a git repository. Run `git init` and commit.")
        if not (private_dir / "HEAD").exists():
            Git().init("--quiet", "--bare", private_dir)
        return cls(root, private_dir)

    def worktree(self, root: Path) -> "Repository":
        """A linked worktree, found from this side: its own `.git` file may have been deleted."""
        for link in (self.common_dir / "worktrees").glob("*/gitdir"):
            with suppress(FileNotFoundError):  # Another mission's, removed just now.
                if (link.parent / link.read_text().rstrip("\n")).parent.resolve() == root.resolve():
                    return Repository(root, link.parent)
        raise GitError(f"{root} is not a worktree of {self.root}.")

    @cached_property
    def common_dir(self) -> Path:
        return (self.root / self.run("rev-parse", "--git-common-dir")).resolve()

    def run(
        self,
        *arguments: str,
        index: Path | None = None,
        paths: Iterable[str] | None = None,
        tolerate: int = 0,
    ) -> str:
        """Run git. `paths` go to its stdin; exit codes up to `tolerate` are not errors."""
        with tempfile.TemporaryFile() as stdin:
            stdin.write(b"".join(os.fsencode(path) + b"\0" for path in paths or ()))
            stdin.seek(0)
            status, output, complaint = self._git.execute(
                [*GIT, *arguments],
                istream=stdin,
                env={"GIT_INDEX_FILE": str(index)} if index else None,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                start_new_session=True,  # Out of the reach of a terminal's Ctrl-C.
            )
        if not 0 <= status <= tolerate:
            raise GitError(f"git failed in {self.root}: {complaint.strip() or arguments}")
        return os.fsdecode(output)

    def pipe(self, *arguments: str, data: bytes = b"", timeout: float | None = None) -> bytes:
        """Run git on bytes, with no terminal on which it could ask for a password."""
        try:
            done = subprocess.run(
                [*GIT, *arguments],
                input=data,
                cwd=self.root,
                env={**os.environ, **self._git.environment(), "GIT_TERMINAL_PROMPT": "0"},
                capture_output=True,
                timeout=timeout,
                start_new_session=True,
            )
        except subprocess.TimeoutExpired as error:
            raise GitError(f"git {arguments[0]} took over {timeout:g} s.") from error
        if done.returncode:
            complaint = done.stderr.decode(errors="replace").strip()
            raise GitError(f"git {arguments[0]} failed in {self.root}: {complaint}")
        return done.stdout

    def refs(self, prefix: str) -> dict[str, str]:
        """The commit of each ref below a prefix that ends in a slash, by the rest of its name."""
        listing = self.run("for-each-ref", "--format=%(objectname) %(refname)", prefix)
        pairs = (line.split(" ") for line in listing.split("\n") if line)
        return {name.removeprefix(prefix): commit for commit, name in pairs}

    def set_refs(self, refs: Mapping[str, str | None]) -> None:
        """All or none of them. None deletes a ref."""
        lines = (f"update {ref} {to}\n" if to else f"delete {ref}\n" for ref, to in refs.items())
        self.pipe("update-ref", "--stdin", data=os.fsencode("".join(lines)))

    def snapshot(self) -> str:
        """The hash of the working tree as it is, untracked files included."""
        with self.working.indexed() as index:
            return self.run("write-tree", index=index)

    def restore(self, target: str, undo_ref: str) -> str:
        """Make the working tree equal `target`, and return the commit that undoes that."""
        return self.working.restore(target, undo_ref)

    def keep(self, tree: str, ref: str) -> str:
        """Commit a tree under a ref, out of the reach of `git gc`."""
        commit = self.run("commit-tree", tree, "-m", f"Checkpoint {ref}")
        self.run("update-ref", ref, commit)
        return commit

    def ignored_files(self) -> list[str]:
        """Those that lie among the checkpointed ones, rather than in an ignored folder."""
        asked = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return [path for path in self.run(*asked).split("\0")[:-1] if not path.endswith("/")]

    def unpack(self, tree: str, folder: Path) -> None:
        """Write a tree's files into an empty folder."""
        with tempfile.TemporaryDirectory(prefix="automata-index-") as scratch:
            index = Path(scratch, "index")
            self.run("read-tree", tree, index=index)
            self.run("checkout-index", "--all", f"--prefix={folder}/", index=index)

    def tip_of(self, ref: str) -> str:
        """Empty if there is no such commit."""
        return self.run("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}", tolerate=1)

    def tree_of(self, ref: str) -> str:
        asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{tree}}")
        if (tree := self.run(*asked, tolerate=1)).isalnum():  # A range gives two lines.
            return tree
        advice = "Give a branch, tag or commit." if self.tip_of("HEAD") else "Make a commit first."
        raise GitError(f"{ref!r} names no commit in {self.root}. {advice}")

    def changes(self, before: str, after: str) -> dict[str, str]:
        """Each path that differs, as "A" (added), "M" (modified) or "D" (deleted)."""
        found = self.top_changes(before, after)
        for path, inner in self.working.submodules.items() if found else ():
            if found.get(path) == "M":
                with suppress(GitError):  # It may lack one of the two commits.
                    inside = inner.changes(self.entry(before, path), self.entry(after, path))
                    found |= {f"{path}/{name}": how for name, how in inside.items()}
                    del found[path]
        return found

    def entry(self, tree: str, path: str) -> str:
        return self.run("rev-parse", "--verify", "--quiet", f"{tree}:{path}", tolerate=1)

    def top_changes(self, before: str, after: str) -> dict[str, str]:
        if before == after:
            return {}
        every = ("-r", "-z", "--name-status", "--no-renames", "--ignore-submodules=none")
        listing = self.run("diff-tree", *every, before, after)
        fields = listing.split("\0")[:-1]
        pairs = zip(fields[::2], fields[1::2], strict=True)
        return {path: how.replace("T", "M") for how, path in pairs}

    def tree(self, tree: str) -> StoredTree:
        return StoredTree(self, tree)

    def read_object(self, name: str) -> bytes | None:
        """A file's bytes, through one long-lived `git cat-file`."""
        try:
            _, kind, _, data = self._git.get_object_data(os.fsencode(name))
        except ValueError:
            return None
        return data if os.fsdecode(kind) == "blob" else None

    def close(self) -> None:
        self.working.close()
        self._git.clear_cache()
