"""Living under honcho, which leaves its children running when it is killed."""

import os
import time
from pathlib import Path

import psutil

from toolkit.processes.child_reaper import skip_unreadable

WATCH_SECONDS = 0.5


def find_honcho() -> psutil.Process | None:
    """The outermost of honcho's own processes above this one."""
    found = None
    with skip_unreadable():
        for parent in psutil.Process().parents() if "HONCHO_PROCESS_NAME" in os.environ else ():
            if found and not _is_helper_of(found, parent):
                break
            if found or "HONCHO_PROCESS_NAME" not in parent.environ():
                found = parent
    return found


def _is_helper_of(child: psutil.Process, parent: psutil.Process) -> bool:
    """Whether `child` is one of the parent's multiprocessing helpers.

    multiprocessing forks its helpers, spawns them, or has a server of its own fork them.
    """
    argv = child.cmdline()
    return argv == parent.cmdline() or any("from multiprocessing." in word for word in argv)


def stop_with_honcho(pid: int, stop_file: Path) -> None:
    """Wait for honcho to die, then stop the fleet as `automata stop` does."""
    honcho = None
    while True:
        with skip_unreadable():  # A look that fails is no sign of its death.
            try:
                honcho = honcho or psutil.Process(pid)
                if not honcho.is_running() or honcho.status() == psutil.STATUS_ZOMBIE:
                    break
            except psutil.NoSuchProcess:
                break
        time.sleep(WATCH_SECONDS)
    stop_file.touch()
