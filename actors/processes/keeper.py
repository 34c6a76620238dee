"""Nothing outlives its owner.

Every process that an actor starts carries a marker in its environment, and so do its descendants,
whatever session they move to. This module finds and ends them. Run as a program it is the keeper:
it waits for the pipe from its owner to close, and then ends everything with the owner's marker.
"""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable

import psutil

SWEEPS_MAX = 200


def end_marked(variable: str, prefix: str, spare: Callable[[int], bool] | None = None) -> int:
    """Kill until none is left, since one may fork between our look and our signal."""
    ended: set[int] = set()
    for _ in range(SWEEPS_MAX):
        found = _marked(variable, prefix)
        if not (doomed := [process for process in found if not (spare and spare(process.pid))]):
            break
        # A descendant that cleared its environment is still known by its parent.
        for process in list(doomed):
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
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    os.read(0, 1)
    variable, prefix, *tidy = sys.argv[1:]
    if end_marked(variable, prefix) and tidy:
        os.execv(tidy[0], tidy)
