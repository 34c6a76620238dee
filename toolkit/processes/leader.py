"""A child process that leads its own session, which ends with it.

The id of a session or a process group can be given out again once its leader has been reaped. So
the leader's exit is seen without reaping it, and it is reaped only after the rest has been killed.
"""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from toolkit.processes import child_reaper


class SessionLeader(subprocess.Popen[bytes]):
    """A child process that leads its own session.

    `marker` is a variable and its value, by which descendants in other sessions are found.
    """

    def __init__(
        self,
        argv: Sequence[str],
        cwd: Path,
        environment: Mapping[str, str],
        marker: tuple[str, str],
        *,
        stdin: bool,
    ) -> None:
        self.variable, self.mark = marker
        self._reaping = threading.RLock()
        super().__init__(
            argv,
            cwd=cwd,
            env={**environment, "PWD": str(cwd), self.variable: self.mark},
            stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    def poll(self) -> int | None:
        with self._reaping:
            if self.returncode is None and _has_exited(self.pid):
                self.end()
            return self.returncode

    def end(self) -> None:
        """Kill it and all its descendants, and reap it."""
        with self._reaping:
            if self.returncode is None:
                child_reaper.end_marked(self.variable, self.mark, sessions=[self.pid])
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self.pid, signal.SIGKILL)  # It needs no process to be readable.
                self.wait()


def _has_exited(child: int) -> bool:
    """Leaves it unreaped. On macOS, Python has `waitid` only from 3.13."""
    if waitid := getattr(os, "waitid", None):
        return waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
    with child_reaper.skip_unreadable():
        try:
            return psutil.Process(child).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True
    return False
