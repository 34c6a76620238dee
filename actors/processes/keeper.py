"""Nothing outlives its owner.

Every process that an actor starts carries a marker in its environment, and so do its descendants,
whatever session they move to. This module finds and ends them. Run as a program it is the keeper:
started when the pipe from its owner closes, it ends everything with the owner's marker.
"""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Collection

import psutil

SWEEPS_MAX = 200


def identity(pid: int) -> str:
    """Unlike its id, this is never another process's. Empty for one that has ended."""
    with contextlib.suppress(psutil.Error):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return f"{pid}@{process.create_time()}"
    return ""


def end_marked(
    variable: str,
    prefix: str,
    spare: Callable[[int], bool] = lambda _: False,
    known: Collection[str] = (),
) -> int:
    """Kill until none is left, since one may fork between our look and our signal.

    `known` holds the identities of children, whose marker may be gone or unreadable: macOS hides
    the environment of its own programs, such as `sh` and `make`.
    """
    ended: set[int] = set()
    for _ in range(SWEEPS_MAX):
        found = _marked(variable, prefix) + _still_running(known)
        if not (doomed := [process for process in found if not spare(process.pid)]):
            break
        # A descendant that cleared its environment is still known by its parent.
        for process in doomed:
            with contextlib.suppress(psutil.Error):
                process.suspend()
        for process in doomed + _descendants({process.pid for process in doomed}):
            with contextlib.suppress(psutil.Error):  # psutil leaves a reused pid alone.
                process.kill()
                ended.add(process.pid)
        time.sleep(0.002)
    return len(ended)


def _marked(variable: str, prefix: str) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(variable, "").startswith(prefix):
                found.append(psutil.Process(process.pid))
    return found


def _still_running(identities: Collection[str]) -> list[psutil.Process]:
    found = []
    for known in filter(None, identities):
        with contextlib.suppress(psutil.Error):
            if identity(pid := int(known.partition("@")[0])) == known:
                found.append(psutil.Process(pid))
    return found


def _descendants(roots: set[int]) -> list[psutil.Process]:
    children: dict[int, list[psutil.Process]] = {}
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            children.setdefault(process.ppid(), []).append(process)
    found = [child for root in roots for child in children.pop(root, [])]
    for process in found:  # It grows as it is walked.
        found.extend(children.pop(process.pid, []))
    return found


if __name__ == "__main__":
    variable, prefix, *tidy, known = sys.argv[1:]
    if end_marked(variable, prefix, known=known.split()) and tidy:
        os.execv(tidy[0], tidy)
