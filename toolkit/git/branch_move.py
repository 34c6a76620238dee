"""Moves a branch that is checked out, in a way that can be undone after a kill at any point.

Automata takes the index's lock itself, as a link to a note of the move, so the lock shows whose it
is. Git works on a copy of the index, and the branch moves last.
"""

import contextlib
import fcntl
import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from toolkit.git.command import GitError
from toolkit.git.stale_locks import clear_stale_locks, common_dir_of
from toolkit.git.store import Store

NOTE, INDEX, TURN = "automata-move", "automata-index", "automata-turn"
PAGE_BYTES = 4096  # A write that a kill cuts short ends at a multiple of it.
NAMES_MAX = 10
UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


class InTheWayError(GitError):
    """The owner has unfinished work in the checkout, which the move would disturb."""


class BranchMove(msgspec.Struct):
    root: bytes
    old: str
    new: str


def move_checked_out(checkout: Store, branch: str, commit: str) -> None:
    """A fast-forward of the branch, the index and the files: all of them, or none."""
    with _turn(checkout.git_dir) as turn:
        mover = _Mover(checkout.root, checkout.git_dir, turn)
        mover.undo()
        try:
            mover.advance(f"refs/heads/{branch}", commit)
        finally:
            mover.undo()


def recover(repository: Store) -> None:
    """Put right whatever a killed Automata left half done, in any of the checkouts."""
    common = common_dir_of(repository.git_dir)
    clear_stale_locks(common)
    for note in [*common.glob(NOTE), *common.glob(f"worktrees/*/{NOTE}")]:
        with _turn(note.parent) as turn:
            move = _read(note) if note.parent != repository.git_dir else None
            root = Path(os.fsdecode(move.root)) if move else repository.root
            if root.is_dir():
                _Mover(root, note.parent, turn).undo()


@contextlib.contextmanager
def _turn(git_dir: Path) -> Iterator[int]:
    """One move at a time. Git inherits the lock, so one that outlives us is waited for."""
    with (git_dir / TURN).open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield file.fileno()
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)


def _read(note: Path) -> BranchMove | None:
    with contextlib.suppress(FileNotFoundError, msgspec.MsgspecError):
        return msgspec.json.decode(note.read_bytes(), type=BranchMove)
    return None


class _Mover(Store):
    def __init__(self, root: Path, git_dir: Path, turn: int) -> None:
        super().__init__(root, git_dir)
        self._note, self._lock = git_dir / NOTE, git_dir / "index.lock"
        self._index, self._copy = git_dir / "index", git_dir / INDEX
        self._environment["GIT_INDEX_FILE"] = str(self._copy)
        self._inherited = (turn,)

    def advance(self, ref: str, new: str) -> None:
        self._lock_index()
        old = self.tip_of(ref)
        if self.run("symbolic-ref", "--quiet", "HEAD", tolerate=1) != ref:
            raise GitError(f"{ref} is no longer checked out in {self.root}.")
        if self.run("rev-list", "-1", old, f"^{new}", "--"):
            raise GitError(f"{ref} has commits that {new[:12]} lacks.")
        self._require_clear(old, self.top_changes(old, new))
        self.run("read-tree", "--dry-run", "--no-recurse-submodules", "-m", "-u", old, new)
        with self._note.open("wb") as note:  # From here on, the paths are known to be clear.
            note.write(msgspec.json.encode(BranchMove(os.fsencode(self.root), old, new)))
            note.flush()
            os.fsync(note.fileno())
        self.run("read-tree", "--no-recurse-submodules", "-m", "-u", old, new)
        self._copy.replace(self._index)
        self.run("update-ref", "-m", "automata: fast-forward", ref, new, old)

    def undo(self) -> None:
        """Take back a move that did not reach the branch, and let go of the index."""
        if (move := _read(self._note)) and (head := self.tip_of("HEAD")) != move.new:
            self._lock_index()
            committed = self.top_changes(move.old, head)
            self._take_back(move, self.top_changes(move.old, move.new).keys() - committed.keys())
            self._copy.replace(self._index)
        self._drop_copy()
        if self._holds_lock():
            self._lock.unlink()
        self._note.unlink(missing_ok=True)

    def _holds_lock(self) -> bool:
        return self._note.exists() and self._lock.exists() and self._lock.samefile(self._note)

    def _lock_index(self) -> None:
        self._note.touch()
        if not self._holds_lock():
            try:
                self._lock.hardlink_to(self._note)
            except FileExistsError:
                raise GitError(
                    f"{self._lock} is not Automata's. If no git command is running, remove it."
                ) from None
        self._drop_copy()
        shutil.copy2(self._index, self._copy)  # With its time, which git compares the files' with.
        self.run("update-index", "-q", "--unmerged", "--refresh", tolerate=1)

    def _drop_copy(self) -> None:
        for path in (self._copy, self._copy.with_suffix(".lock")):
            path.unlink(missing_ok=True)

    def _require_clear(self, old: str, changes: dict[str, str]) -> None:
        """Left to itself, `read-tree` would overwrite an ignored file."""
        if any(map(self.tip_of, UNDER_WAY)):
            raise InTheWayError(f"A merge, cherry-pick or revert is under way in {self.root}.")
        blocking = self._edited(old) & changes.keys()
        added = (Path(path) for path, how in changes.items() if how == "A")
        for place in {each for path in added for each in self._occupied(path)}:
            blocking.update(self._paths("ls-files", "-z", "--others", "--", place))
        if blocking:
            names = ", ".join(sorted(blocking)[:NAMES_MAX])
            raise InTheWayError(f"Uncommitted work in {self.root} would be overwritten: {names}")

    def _occupied(self, path: Path) -> Iterator[str]:
        """Whatever is at the path, and a file or link where one of its folders belongs."""
        for each in (path, *path.parents[:-1]):
            full = self.root / each
            if full.is_symlink() or (full.exists() and (each == path or not full.is_dir())):
                yield str(each)

    def _take_back(self, move: BranchMove, paths: Collection[str]) -> None:
        """Undo an interrupted move's changes to these paths.

        A file is ours if it is the new version, or a version cut short. Others are left.
        """
        old, new, on_disk = self.files(move.old), self.files(move.new), self._on_disk(paths)
        for path, blob in on_disk.items():
            is_old = blob == old.get(path)
            if blob == new.get(path) or (not is_old and self._is_cut_short(path, old, new)):
                (self.root / path).unlink()
                if path not in old:
                    with contextlib.suppress(OSError):  # The folder holds something else.
                        os.removedirs((self.root / path).parent)
        if staged := set(paths) - self._edited(move.new, "--cached"):
            listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
            self.run("reset", "--quiet", *listed, move.old, paths=staged)
        missing = self._paths("ls-files", "-z", "--deleted") & set(paths)
        self.run("checkout-index", "--index", "-z", "--stdin", paths=missing, tolerate=128)

    def _on_disk(self, paths: Collection[str]) -> dict[str, str]:
        """The blob of each that is a file or a link."""
        places = {path: self.root / path for path in paths}
        there = [path for path, at in places.items() if at.is_symlink() or at.is_file()]
        with self.scratch_index() as index:
            self.run("update-index", "--add", "-z", "--stdin", index=index, paths=there)
            return self.files(self.run("write-tree", index=index))

    def _is_cut_short(self, path: str, *versions: dict[str, str]) -> bool:
        file = self.root / path
        if file.is_symlink() or file.stat().st_size % PAGE_BYTES:
            return False
        blobs = (version[path] for version in versions if path in version)
        wholes = (self.pipe("cat-file", "--filters", f"--path={path}", blob) for blob in blobs)
        return any(whole.startswith(file.read_bytes()) for whole in wholes)

    def _edited(self, commit: str, *options: str) -> set[str]:
        asked = ("diff-index", "-z", "--name-only", "--ignore-submodules=dirty", *options)
        return self._paths(*asked, commit, "--")

    def _paths(self, *arguments: str) -> set[str]:
        return set(self.run(*arguments).split("\0")[:-1])
