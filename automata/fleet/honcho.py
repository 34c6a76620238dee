"""Finding honcho, which leaves its children running when it is killed."""

import os

import psutil

from toolkit.processes.child_reaper import skip_unreadable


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
