"""Finding honcho, which leaves its children running when it is killed."""

import os

import psutil

from toolkit.errors import SetupError
from toolkit.processes.child_reaper import skip_unreadable


def find_honcho() -> psutil.Process | None:
    """The outermost of honcho's own processes above this one. Raises if honcho has died."""
    found: list[psutil.Process] = []
    has_died = False
    with skip_unreadable():
        for parent in psutil.Process().parents() if "HONCHO_PROCESS_NAME" in os.environ else ():
            if found and not _is_helper_of(found[-1], parent):
                break
            if found or "HONCHO_PROCESS_NAME" not in parent.environ():
                found.append(parent)
        has_died = bool(found) and _ends_in_helper([each.cmdline() for each in found])
    if has_died:
        raise SetupError("The honcho that started this actor has died.")
    return found[-1] if found else None


def _is_helper_of(child: psutil.Process, parent: psutil.Process) -> bool:
    """Whether `child` is one of the parent's multiprocessing helpers.

    multiprocessing forks its helpers, spawns them, or has a server of its own fork them.
    """
    argv = child.cmdline()
    return argv == parent.cmdline() or _is_spawned(argv)


def _is_spawned(argv: list[str]) -> bool:
    return any("from multiprocessing." in word for word in argv)


def _ends_in_helper(commands: list[list[str]]) -> bool:
    """honcho starts each program through a helper, so a lone process of its name is one.

    Under `honcho export`, the lone process is the service manager.
    """
    is_forked = len(commands) == 1 and "honcho" in map(os.path.basename, commands[0])
    return is_forked or _is_spawned(commands[-1])
