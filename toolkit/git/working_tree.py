"""The files on disk, seen and restored through a private copy of the index."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path

from toolkit.git.ignore_rules import NEVER_WORK, ignored_by, users_rules
from toolkit.git.locate import locate
from toolkit.git.store import Store
from toolkit.git.untracked import Selection, Untracked


class WorkingTree:
    def __init__(self, root: Path, git_dir: Path, *, bounded: bool = True) -> None:
        """If `bounded`, bulk data is left out of snapshots, to spare the owner's repository."""
        self.git = Store(root, git_dir)
        self.untracked = Untracked(root, git_dir, bounded=bounded)
        self._index_version: tuple[int, int] | None = None
        self._assumed: list[str] = []  # Marked `assume-unchanged` in the user's index.
        self._skipped: list[str] = []  # Marked `skip-worktree`.
        self._inner: dict[str, WorkingTree] = {}
        # As of the last snapshot
        self.dirty_submodules: set[str] = set()
        self.selection = Selection()

    @property
    def submodules(self) -> dict[str, "WorkingTree"]:
        """The submodules that are checked out."""
        self._read_index()
        return self._inner

    def close(self) -> None:
        for inner in self._inner.values():
            inner.close()
        self.git.close()

    def snapshot(self) -> str:
        with self.indexed() as index:
            return self.git.run("write-tree", index=index)

    @contextmanager
    def indexed(self) -> Iterator[Path]:
        """A temporary index of the tree as it is."""
        with tempfile.TemporaryDirectory(prefix="automata-index-") as scratch:
            index = Path(scratch, "index")
            index.with_name("excludes").write_bytes(self._excludes)
            if (self.git.git_dir / "index").exists():
                # The copy keeps its time, which git needs to notice an edit in the same second.
                shutil.copy2(self.git.git_dir / "index", index)
                self._unhide(index)
            self._add_all(index)
            self._pin_submodules(index)
            yield index

    @contextmanager
    def watched(self) -> Iterator[tuple[str, Callable[[], str]]]:
        """A snapshot, and a way to take another that is cheap if nothing has changed."""
        # These decide which files a snapshot takes, so looking at the first one's is not enough.
        scope = self._hidden(), self._index_version
        with self.indexed() as index:
            first = self.git.run("write-tree", index=index)

            def again() -> str:
                comparable = scope == (self._hidden(), self._index_version) and not self.submodules
                return first if comparable and not self._differs_from(index) else self.snapshot()

            yield first, again

    def restore(self, target: str, undo_ref: str) -> str:
        """Make the working tree equal `target`, and return the commit that undoes that."""
        with self.indexed() as index:
            arriving = self.git.top_changes(self.git.run("write-tree", index=index), target)
            if spared := self._ignored_in(target, arriving):
                self._update(index, spared, "--force-remove")
            # Ignored files are in no snapshot, so those about to be overwritten are saved here.
            in_the_way = {self._obstacle(path) for path, how in arriving.items() if how == "A"}
            if saved := sorted(filter(None, in_the_way)):
                listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
                self.git.run("add", "--force", *listed, index=index, paths=saved)
            current = self.git.run("write-tree", index=index)
            undo = self.git.keep(current, undo_ref)
            self.git.run(
                "read-tree", "--no-recurse-submodules", "-m", "-u", current, target, index=index
            )
        for path, inner in self.submodules.items():
            if arriving.get(path) == "M":
                inner.restore(self.git.entry(target, path), undo_ref)
        return undo

    def _ignored_in(self, target: str, arriving: Mapping[str, str]) -> list[str]:
        """Files that the target lacks only because it ignored them, when the rules have changed."""
        leaving = [path for path, how in arriving.items() if how == "D"]
        if not leaving or not any(Path(path).name == ".gitignore" for path in arriving):
            return []
        return ignored_by(self.git, target, leaving)

    def _obstacle(self, path: str) -> str | None:
        if os.path.lexists(self.git.root / path):
            return path
        files = (str(parent) for parent in Path(path).parents if (self.git.root / parent).is_file())
        return next(files, None)

    def _add_all(self, index: Path) -> None:
        # Exit 1 is an unreadable file.
        self._scan(index, "add", "--update", "--ignore-errors", tolerate=1)
        if new := self.selection.taken:
            self._update(index, new, "--add", "--remove", "--replace")
        if withheld := self.untracked.withheld.read():  # The agent may have staged them.
            self._update(index, withheld, "--force-remove")

    def _differs_from(self, index: Path) -> bool:
        edited = self._scan(index, "diff-files", "--name-only", "--ignore-submodules=none")
        return bool(edited or self.selection.taken)

    def _scan(self, index: Path, *arguments: str, tolerate: int = 0) -> str:
        """Run a command on the known files, while the folders are searched for new ones."""
        excludes = ("-c", f"core.excludesFile={index.with_name('excludes')}")
        asked = (*excludes, "ls-files", "-z", "--others", "--exclude-standard")
        with ThreadPoolExecutor(1) as meanwhile:
            new = meanwhile.submit(self.git.run, *asked, index=index)
            said = self.git.run(*arguments, index=index, tolerate=tolerate)
        self.selection = self.untracked.select(new.result().split("\0")[:-1])
        return said

    def _update(self, index: Path, paths: Iterable[str], *flags: str) -> None:
        self.git.run("update-index", *flags, "-z", "--stdin", index=index, paths=sorted(paths))

    def _unhide(self, index: Path) -> None:
        if hidden := self._hidden():
            for flag in ("--no-assume-unchanged", "--no-skip-worktree"):
                self._update(index, hidden, flag)

    def _hidden(self) -> list[str]:
        """The files whose marks in the index would hide an edit from a snapshot.

        A skipped file that is not on disk is a sparse checkout, not a deletion.
        """
        self._read_index()
        exists = cache(lambda path: os.path.lexists(self.git.root / path))
        # Most are in a folder that is not there, which takes one look for them all.
        present = (p for p in self._skipped if exists(p.rpartition("/")[0]) and exists(p))
        return [*self._assumed, *present]

    def _pin_submodules(self, index: Path) -> None:
        """Record each submodule's state in the index.

        A submodule with edits is recorded as a commit of them, so the hash covers them too.
        """
        self.dirty_submodules = set()
        for path, inner in self.submodules.items():
            if (tree := inner.snapshot()) != inner.git.tree_of("HEAD"):
                who = "Automata <automata@localhost> 0 +0000"  # Timeless: equal trees, equal hash.
                text = f"tree {tree}\nauthor {who}\ncommitter {who}\n\nCheckpoint\n".encode()
                made = inner.git.pipe("hash-object", "-t", "commit", "-w", "--stdin", data=text)
                commit = made.decode().strip()
                inner.git.set_refs({f"refs/automata/edits/{tree}": commit})
                self.git.run("update-index", "--cacheinfo", f"160000,{commit},{path}", index=index)
                self.dirty_submodules.add(path)

    def _read_index(self) -> None:
        root, index = self.git.root, self.git.git_dir / "index"
        about = index.stat() if index.exists() else None
        if not about or self._index_version == (about.st_mtime_ns, about.st_size):
            return
        self._index_version = (about.st_mtime_ns, about.st_size)
        listing = "\0" + self.git.run("ls-files", "--stage", "-v", "-z", index=index)
        marked = re.findall(r"\0([hsS]) [^\t]*\t([^\0]*)", listing)
        self._assumed = [path for mark, path in marked if mark == "h"]
        self._skipped = [path for mark, path in marked if mark != "h"]
        linked = re.findall(r"\0. 160000 [^\t]*\t([^\0]*)", listing)
        found = {path: self._inner.get(path) or _checked_out(root / path) for path in linked}
        self._inner = {path: inner for path, inner in found.items() if inner}

    @cached_property
    def _excludes(self) -> bytes:
        """Ours, then the user's global ignore file, which naming ours would otherwise replace."""
        return NEVER_WORK.encode() + users_rules(self.git)


def _checked_out(submodule: Path) -> WorkingTree | None:
    git_dir = locate(submodule)[1] if (submodule / ".git").exists() else None
    return WorkingTree(submodule, git_dir) if git_dir else None
