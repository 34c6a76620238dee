"""Snapshots and checkpoints. Nothing here touches the user's branch, index or stash."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

# A missing git gets `locate`'s message rather than the library's ImportError.
os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")

from git import Git

from actors.locate import locate
from events.errors import SetupError

# Left out of snapshots unless tracked: secrets, and what a check rewrites, which is not work.
NEVER_WORK = """
.env
.env.local
.env.*.local
.env.prod*
__pycache__/
*.py[co]
.pytest_cache/
.mypy_cache/
.ruff_cache/
.hypothesis/
.coverage
.venv/
.tox/
node_modules/
/target/debug/
.DS_Store
**/.automata/state/
**/.automata/run/
"""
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
        self._index_version: tuple[int, int] | None = None
        self._hidden: list[str] = []
        self._inner: dict[str, Repository] = {}
        self.dirty_submodules: set[str] = set()  # As of the last snapshot.

    @classmethod
    def open(cls, folder: Path, private_dir: Path | None = None) -> "Repository":
        """Outside git, the checkpoints go to a repository of our own in `private_dir`."""
        root, git_dir = locate(folder)
        if git_dir:
            return cls(root, git_dir)
        if not private_dir:
            raise SetupError(f"{folder} is not in a git repository.")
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
        with self._index_of_working_tree() as index:
            return self.run("write-tree", index=index)

    def keep(self, tree: str, ref: str) -> str:
        """Commit a tree under a ref, out of the reach of `git gc`."""
        commit = self.run("commit-tree", tree, "-m", f"Checkpoint {ref}")
        self.run("update-ref", ref, commit)
        return commit

    def restore(self, target: str, undo_ref: str) -> str:
        """Make the working tree equal `target`, and return the commit that undoes that."""
        with self._index_of_working_tree() as index:
            arriving = self._top_changes(self.run("write-tree", index=index), target)
            if spared := self._ignored_in(target, arriving):
                self.run(
                    "update-index", "--force-remove", "-z", "--stdin", index=index, paths=spared
                )
            # Ignored files are in no snapshot, so those about to be overwritten are saved here.
            in_the_way = {self._obstacle(path) for path, how in arriving.items() if how == "A"}
            if saved := sorted(filter(None, in_the_way)):
                listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
                self.run("add", "--force", *listed, index=index, paths=saved)
            current = self.run("write-tree", index=index)
            undo = self.keep(current, undo_ref)
            self.run(
                "read-tree", "--no-recurse-submodules", "-m", "-u", current, target, index=index
            )
        for path, inner in self.submodules.items():
            if arriving.get(path) == "M":
                inner.restore(self.entry(target, path), undo_ref)
        return undo

    def _ignored_in(self, target: str, arriving: Mapping[str, str]) -> list[str]:
        """Files that the target lacks only because it ignored them, when the rules have changed."""
        leaving = [path for path, how in arriving.items() if how == "D"]
        if not leaving or not any(Path(path).name == ".gitignore" for path in arriving):
            return []
        with tempfile.TemporaryDirectory(prefix="automata-ignored-") as scratch:
            stored = self.tree(target)
            for path in (path for path in stored.paths() if Path(path).name == ".gitignore"):
                Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, path).write_bytes(stored.read(path) or b"")
            asked = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
            named = (f"./{path}" for path in leaving)
            found = Repository(Path(scratch), self.git_dir).run(*asked, paths=named, tolerate=1)
        return [path.removeprefix("./") for path in found.split("\0")[:-1]]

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
        if tree := self.run(*asked, tolerate=1):
            return tree
        raise GitError(f"{ref!r} names no commit in {self.root}.")

    def changes(self, before: str, after: str) -> dict[str, str]:
        """Each path that differs, as "A" (added), "M" (modified) or "D" (deleted)."""
        found = self._top_changes(before, after)
        for path, inner in self.submodules.items() if found else ():
            if found.get(path) == "M":
                with suppress(GitError):  # It may lack one of the two commits.
                    inside = inner.changes(self.entry(before, path), self.entry(after, path))
                    found |= {f"{path}/{name}": how for name, how in inside.items()}
                    del found[path]
        return found

    def entry(self, tree: str, path: str) -> str:
        return self.run("rev-parse", "--verify", "--quiet", f"{tree}:{path}", tolerate=1)

    @property
    def submodules(self) -> dict[str, "Repository"]:
        """Those that are checked out."""
        self._read_index()
        return self._inner

    def _top_changes(self, before: str, after: str) -> dict[str, str]:
        if before == after:
            return {}
        listing = self.run(
            "diff-tree",
            "-r",
            "-z",
            "--name-status",
            "--no-renames",
            "--ignore-submodules=none",
            before,
            after,
        )
        fields = listing.split("\0")[:-1]
        pairs = zip(fields[::2], fields[1::2], strict=True)
        return {path: how.replace("T", "M") for how, path in pairs}

    def tree(self, tree: str) -> "StoredTree":
        return StoredTree(self, tree)

    def read_object(self, name: str) -> bytes | None:
        """A file's bytes, through one long-lived `git cat-file`."""
        try:
            _, kind, _, data = self._git.get_object_data(os.fsencode(name))
        except ValueError:
            return None
        return data if os.fsdecode(kind) == "blob" else None

    def close(self) -> None:
        for inner in self._inner.values():
            inner.close()
        self._git.clear_cache()

    @contextmanager
    def _index_of_working_tree(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="automata-index-") as scratch:
            index, excludes = Path(scratch, "index"), Path(scratch, "excludes")
            excludes.write_bytes(self._excludes)
            if (self.git_dir / "index").exists():
                # The copy keeps its time, which git needs to notice an edit in the same second.
                shutil.copy2(self.git_dir / "index", index)
                self._unhide(index)
            # Exit 1 is a nested repository with no commit, or an unreadable file.
            add = ("-c", f"core.excludesFile={excludes}", "add", "--all", "--ignore-errors")
            self.run(*add, index=index, tolerate=1)
            self._pin_submodules(index)
            yield index

    def _pin_submodules(self, index: Path) -> None:
        """A submodule with edits is recorded as a commit of them, so the hash covers them too."""
        self.dirty_submodules = set()
        for path, inner in self.submodules.items():
            if (tree := inner.snapshot()) != inner.tree_of("HEAD"):
                who = "Automata <automata@localhost> 0 +0000"  # Timeless: equal trees, equal hash.
                text = f"tree {tree}\nauthor {who}\ncommitter {who}\n\nCheckpoint\n".encode()
                made = inner.pipe("hash-object", "-t", "commit", "-w", "--stdin", data=text)
                inner.set_refs({f"refs/automata/edits/{tree}": (commit := made.decode().strip())})
                self.run("update-index", "--cacheinfo", f"160000,{commit},{path}", index=index)
                self.dirty_submodules.add(path)

    def _read_index(self) -> None:
        index = self.git_dir / "index"
        about = index.stat() if index.exists() else None
        if not about or self._index_version == (about.st_mtime_ns, about.st_size):
            return
        self._index_version = (about.st_mtime_ns, about.st_size)
        listing = "\0" + self.run("ls-files", "--stage", "-v", "-z")
        flagged = re.findall(r"\0([hsS]) [^\t]*\t([^\0]*)", listing)
        # A skipped file that is not on disk is a sparse checkout, not a deletion.
        self._hidden = [
            path for flag, path in flagged if flag == "h" or (self.root / path).exists()
        ]
        linked = re.findall(r"\0. 160000 [^\t]*\t([^\0]*)", listing)
        self._inner = {
            path: self._inner.get(path) or Repository.open(self.root / path)
            for path in linked
            if (self.root / path / ".git").exists()
        }

    def _unhide(self, index: Path) -> None:
        """`assume-unchanged` and `skip-worktree` would hide an edit from the snapshot."""
        self._read_index()
        for flag in ("--no-assume-unchanged", "--no-skip-worktree") if self._hidden else ():
            self.run("update-index", flag, "-z", "--stdin", index=index, paths=self._hidden)

    @cached_property
    def _excludes(self) -> bytes:
        """Ours, then the user's global ignore file, which naming ours would otherwise replace."""
        config_home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        named = self.run("config", "--path", "core.excludesFile", tolerate=1)
        theirs = Path(named) if named else config_home / "git" / "ignore"
        return NEVER_WORK.encode() + (theirs.read_bytes() if theirs.is_file() else b"")

    def _obstacle(self, path: str) -> str | None:
        if os.path.lexists(self.root / path):
            return path
        files = (str(parent) for parent in Path(path).parents if (self.root / parent).is_file())
        return next(files, None)


class StoredTree:
    """The files of one snapshot."""

    def __init__(self, repository: Repository, tree: str) -> None:
        self._repository, self._tree = repository, tree

    @cached_property
    def _objects(self) -> dict[str, str]:
        entries = self._repository.run("ls-tree", "-r", "-z", self._tree).split("\0")[:-1]
        split = (entry.split("\t", 1) for entry in entries)
        return {path: about.split()[2] for about, path in split}

    @cached_property
    def _inner(self) -> dict[str, "StoredTree"]:
        outer = self._repository
        pinned = {path: outer.entry(self._tree, path) for path in outer.submodules}
        there = (
            path for path in pinned if pinned[path] and outer.submodules[path].tip_of(pinned[path])
        )
        return {path: outer.submodules[path].tree(pinned[path]) for path in there}

    def paths(self) -> Sequence[str]:
        inside = (f"{top}/{path}" for top, tree in self._inner.items() for path in tree.paths())
        return [*self._objects, *inside]

    def read(self, path: str) -> bytes | None:
        for top, tree in self._inner.items():
            if path.startswith(f"{top}/"):
                return tree.read(path.removeprefix(f"{top}/"))
        # `cat-file` takes one name a line and echoes a missing one, so odd names go by hash.
        plain = path.isascii() and path.isprintable() and " " not in path and path[:1] != "."
        name = f"{self._tree}:{path}" if plain else self._objects.get(path)
        return self._repository.read_object(name) if name else None
