"""Noticing a test runner that has reported its result and will never exit.

It is in watch mode, or a test left a server, timer or thread open. Silence alone shows nothing,
since a slow test or a later step may be waiting for something.
"""

import shlex
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

from toolkit.shell.commands import runners_in
from toolkit.testrunners.runners.known import RUNNERS
from toolkit.testrunners.text import framed

IDLE_SECONDS = 20.0
BUSY_CPU_SECONDS = 0.5  # Within that time. File watchers and timers use a little.
_ENDING_CHARS = 4000
# These report once, at the end. Go and Cargo report each package as it finishes.
_REPORT_LAST = ("jest", "vitest", "mocha", "pytest", "unittest")
# Their arguments name every step, past and to come.
_SHELLS = ("sh", "bash", "dash", "zsh", "bwrap")


@dataclass
class Lingering:
    """Watches one run of a command."""

    pid: int
    streams: Callable[[], tuple[str, str]]
    _printed: int = -1
    _printed_at: float = 0.0  # By the wall clock, as processes' ages are.
    _due: float = 0.0
    _cpu: float | None = None

    def is_certain(self, printed: int) -> bool:
        """Given how much it has printed. Cheap, except twice in every IDLE_SECONDS of silence."""
        now = time.monotonic()
        if printed != self._printed:
            self._printed, self._printed_at, self._cpu = printed, time.time(), None
            self._due = now + IDLE_SECONDS / 2
        if now < self._due:
            return False
        self._due = now + IDLE_SECONDS / 2
        with suppress(psutil.Error):  # A process came or went, so something is happening.
            shell = psutil.Process(self.pid)
            family = [shell, *shell.children(recursive=True)]
            family = [process for process in family if process.status() != psutil.STATUS_ZOMBIE]
            before, self._cpu = self._cpu, sum(sum(each.cpu_times()[:4]) for each in family)
            is_idle = before is not None and abs(self._cpu - before) < BUSY_CPU_SECONDS
            return is_idle and any(map(self._has_reported, family))
        return False

    def _has_reported(self, process: psutil.Process) -> bool:
        words = process.cmdline()
        if not words or process.name() in _SHELLS or process.create_time() > self._printed_at:
            return False
        stdout, stderr = (text[-_ENDING_CHARS:] for text in self.streams())
        if stdout[-1:] not in ("", "\n") or stderr[-1:] not in ("", "\n"):
            return False  # A later run's progress.
        started, text = runners_in(shlex.join(words)), framed(stdout, stderr)
        # Vitest replaces its command line with a title.
        alive = (name for name in _REPORT_LAST if name in started or f"({name}" in " ".join(words))
        return any((tally := RUNNERS[name].read(text)) and tally.finished for name in alive)
