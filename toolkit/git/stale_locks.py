"""Removes the lock files that a killed git command of ours left.

Git's locks name no owner. So a command that takes any keeps a record beside them for as long as
it runs. A record that outlives its command says which locks that one took, and when it was alive.
"""

import contextlib
import fcntl
import os
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

RECORD, CLEARING = "automata-command-", "automata-clearing"
BEAT_SECONDS = 0.02  # How often the record of a running command is touched.
MARGIN_SECONDS = 0.15  # It may have lived this much longer than its record shows,
STALL_SECONDS = 30.0  # or this much, on a machine so busy that the touches were held up.
HELD_SECONDS = 1.0  # A living git nearly always lets go of the lock of a ref sooner,
LONG_HELD_SECONDS = 30.0  # and even one with slow hooks does by then.

OUR_REFS = ("refs/automata/", "refs/heads/automata/")
ANY_REF = ("packed-refs.lock", "packed-refs.new", "reftable/tables.list.lock")
# The locks that each command takes beside those of refs: (shared ones, its own checkout's).
LOCKS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "update-ref": (ANY_REF, ("HEAD.lock",)),
    "fetch": (ANY_REF, ()),
    "worktree": (ANY_REF, ()),
    "branch": ((*ANY_REF, "config.lock"), ()),
    "config": (("config.lock",), ()),
    "symbolic-ref": (ANY_REF, ("HEAD.lock",)),
    "reset": (ANY_REF, ("HEAD.lock", "ORIG_HEAD.lock", "index.lock")),
}


class CommandRecord(msgspec.Struct, frozen=True):
    """A note that one of our git commands is running."""

    began: float  # By the clock of the file system, as the locks' times are.
    checkout: str  # Its git directory, below the common one.
    words: list[str]


def common_dir_of(git_dir: Path) -> Path:
    """The part of a repository that its worktrees share."""
    link = git_dir / "commondir"
    return (git_dir / link.read_text().strip()).resolve() if link.exists() else git_dir


@contextlib.contextmanager
def recorded(git_dir: Path, arguments: Sequence[str]) -> Iterator[tuple[int, ...]]:
    """Gives the descriptors for the command to inherit, which keep its record locked.

    After an exception the record stays, so that the next command clears what this one left.
    """
    if not _takes_locks(arguments):
        yield ()
        return
    common, over = common_dir_of(git_dir), threading.Event()
    clear_stale_locks(common)
    descriptor, name = tempfile.mkstemp(prefix=RECORD, dir=common)
    beating = threading.Thread(target=_beat, args=(descriptor, over), daemon=True)
    with open(descriptor, "wb", buffering=0) as file:  # noqa: PTH123
        fcntl.flock(file, fcntl.LOCK_EX)
        words = [word.encode(errors="replace").decode() for word in arguments]
        record = CommandRecord(
            os.fstat(descriptor).st_mtime, os.path.relpath(git_dir, common), words
        )
        file.write(msgspec.json.encode(record))
        beating.start()
        try:
            yield (descriptor,)
        finally:
            over.set()
            beating.join()
            os.utime(descriptor)
        Path(name).unlink(missing_ok=True)


def _takes_locks(arguments: Sequence[str]) -> bool:
    """Whether a git command takes lock files.

    `config` and `symbolic-ref` only read when they are given a name and no value.
    """
    command, *rest = arguments
    operands = [word for word in rest if not word.startswith("-")]
    if command in ("config", "symbolic-ref"):
        return len(operands) > 1
    return command in LOCKS and (command, *operands) != ("worktree", "list")


def _beat(descriptor: int, over: threading.Event) -> None:
    while not over.wait(BEAT_SECONDS):
        os.utime(descriptor)


def clear_stale_locks(common: Path) -> None:
    """Remove the locks of dead commands. Callers that come together all wait until they go."""
    for path in common.glob(f"{RECORD}*"):
        with contextlib.suppress(FileNotFoundError, BlockingIOError), path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)  # Fails while its command lives.
            seen = path.stat().st_mtime  # By name: a command that ended well just removed it.
            try:
                record = msgspec.json.decode(file.read(), type=CommandRecord)
            except msgspec.MsgspecError:  # Its command has not begun, and may be about to.
                if time.time() < seen + STALL_SECONDS:
                    continue
            else:
                _clear(common, record, seen)
            path.unlink()


def _clear(common: Path, record: CommandRecord, seen: float) -> None:
    now, start = time.time(), time.monotonic()
    for lock, made in [(lock, _made(lock)) for lock in _locks_of(common, record)]:
        if made >= record.began and (age := _stale_age(lock.name, made - seen)) is not None:
            _remove_if_untouched(common, lock, made, until=start + age - max(now - made, 0))


def _remove_if_untouched(common: Path, lock: Path, made: float, until: float) -> None:
    while _made(lock) == made and time.monotonic() < until:
        time.sleep(BEAT_SECONDS)
    with (common / CLEARING).open("ab") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)  # Or a second caller could remove a new lock of that name.
        if _made(lock) == made:
            lock.unlink(missing_ok=True)


def _stale_age(name: str, late: float) -> float | None:
    """How long a lock must stand untouched to count as the dead command's. None if it never does.

    It was made `late` seconds after the command's last sign of life.
    """
    if late <= MARGIN_SECONDS:
        return HELD_SECONDS
    # A commit holds the index for as long as its editor is open, so there age proves nothing.
    return LONG_HELD_SECONDS if late <= STALL_SECONDS and name != "index.lock" else None


def _made(lock: Path) -> float:
    """When a lock was last written, or 0 if it is not there."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        return lock.stat().st_mtime
    return 0


def _locks_of(common: Path, record: CommandRecord) -> Iterator[Path]:
    shared, own = LOCKS.get(record.words[0], ((), ()))
    if record.checkout == ".":  # The owner's index is never left for git to lock.
        own = tuple(name for name in own if name != "index.lock")
    yield from (common / name for name in shared)
    for checkout in (common, *common.glob("worktrees/*")):
        if checkout == common / record.checkout:
            yield from (checkout / name for name in own)
        elif record.words[:2] == ["worktree", "add"] and _is_among(checkout, record.words):
            yield from checkout.glob("*.lock")
    named = {word.rpartition(":")[2] for word in record.words}
    if "HEAD" in named and (head := common / record.checkout / "HEAD").exists():
        named.add(head.read_text().removeprefix("ref:").strip())
    for lock in common.glob("refs/**/*.lock"):
        ref = lock.relative_to(common).as_posix().removesuffix(".lock")
        if ref.startswith(OUR_REFS) or {ref, ref.removeprefix("refs/heads/")} & named:
            yield lock


def _is_among(checkout: Path, folders: Sequence[str]) -> bool:
    link = checkout / "gitdir"
    root = (checkout / link.read_text().strip()).parent.resolve() if link.exists() else None
    return any(Path(folder).resolve() == root for folder in folders)
