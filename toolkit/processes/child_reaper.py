"""Ends an agent's or a test's processes when the actor that started them dies.

Every process that an actor starts carries a marker in its environment, and so do its descendants,
whatever session they move to. This module finds and ends them. Run as a program it is the reaper:
started when the pipe from its owner closes, it ends everything with the owner's marker.
"""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Collection
from functools import lru_cache, partial

import psutil

SWEEPS_MAX = 200
LISTINGS_MAX = 10
READERS_MAX = 4096
LOADING_SECONDS = 0.5


def skip_unreadable() -> contextlib.suppress:
    """Ignore errors.

    For psutil's calls on one process. On macOS they also raise SystemError, and others.
    """
    return contextlib.suppress(Exception)


def identity(pid: int) -> str:
    """Unlike its id, this is never another process's. Empty for one that has ended."""
    with skip_unreadable():
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return f"{pid}@{process.create_time()}"
    return ""


def end_marked(
    variable: str,
    prefix: str,
    spare: Callable[[int], bool] = lambda _: False,
    known: Collection[str] = (),
    sessions: Collection[int] = (),
) -> int:
    """Kill until none is left, since one may fork between our look and our signal.

    A marker may be gone or unreadable: macOS hides the environment of its own programs, such as
    `sh` and `make`. So whole sessions are ended too: those whose leaders still have the `known`
    identities, and `sessions`, whose leaders the caller has not reaped.
    """
    ended: set[int] = set()
    for _ in range(SWEEPS_MAX):
        found = _processes(partial(_is_ours, variable, prefix, {*sessions, *_still_running(known)}))
        if not (doomed := [process for process in found if not spare(process.pid)]):
            break
        # A descendant that cleared its environment is still known by its parent.
        for process in doomed:
            with skip_unreadable():
                process.suspend()
        for process in doomed + _descendants({process.pid for process in doomed}):
            with skip_unreadable():  # psutil leaves a reused pid alone.
                process.kill()
                ended.add(process.pid)
        time.sleep(0.002)
    return len(ended)


def _processes(wanted: Callable[[int], bool] = lambda _: True) -> list[psutil.Process]:
    """The processes that `wanted` accepts.

    Not `process_iter`, which gives up at the first process that raises. They are listed until
    none is new, since a daemon forks and exits, and may do so between the listing and the look.
    """
    found, seen = [], set[int]()
    with skip_unreadable():
        for _ in range(LISTINGS_MAX):
            if not (new := [pid for pid in psutil.pids() if pid not in seen]):
                break
            seen.update(new)
            for pid in new:
                with skip_unreadable():
                    if wanted(pid):
                        found.append(psutil.Process(pid))
    return found


def _is_ours(variable: str, prefix: str, sessions: set[int], pid: int) -> bool:
    with contextlib.suppress(OSError):
        if os.getsid(pid) in sessions and identity(pid):
            return True
    return environment_of(_reader(pid)).get(variable, "").startswith(prefix)


def environment_of(process: psutil.Process) -> dict[str, str]:
    """A process's variables, waited for if it is just loading a new program.

    Linux then shows no variables and no command line, but memory, which a kernel thread lacks.
    """
    deadline = time.monotonic() + LOADING_SECONDS
    while not (variables := process.environ()) and time.monotonic() < deadline:
        if not process.memory_info().vms:
            break
        if process.cmdline():
            return process.environ()  # It may have finished loading since the first look.
        time.sleep(0.001)
    return variables


@lru_cache(READERS_MAX)
def _reader(pid: int) -> psutil.Process:
    """Reads whichever process has the id now. Making one costs as much as the reading."""
    return psutil.Process(pid)


def _still_running(identities: Collection[str]) -> list[int]:
    pids = {known: int(known.partition("@")[0]) for known in filter(None, identities)}
    return [pid for known, pid in pids.items() if identity(pid) == known]


def _descendants(roots: set[int]) -> list[psutil.Process]:
    children: dict[int, list[psutil.Process]] = {}
    for process in _processes():
        with skip_unreadable():
            children.setdefault(process.ppid(), []).append(process)
    found = [child for root in roots for child in children.pop(root, [])]
    for process in found:  # It grows as it is walked.
        found.extend(children.pop(process.pid, []))
    return found


if __name__ == "__main__":
    variable, prefix, *tidy, known = sys.argv[1:]
    if end_marked(variable, prefix, known=known.split()) and tidy:
        os.execv(tidy[0], tidy)
