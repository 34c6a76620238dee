"""Keeps actor processes running: one that crashes or gets stuck comes back alone.

Under honcho six of these stay in memory, so as a program it imports only the standard library,
and little of that: process_monitor STOP_FILE FOLDER FLAGS HONCHO_PID NAME.
"""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence

STUCK_SECONDS = 60
TICK_SECONDS = 0.5
STOP_SECONDS = 4.5  # honcho kills after five.
RESTART_MAX = 10.0
SET_UP_WRONGLY, REPLACED, LOG_LOST = 2, 3, 4  # A member's exit codes.
FATAL = {
    SET_UP_WRONGLY: "is not set up properly",
    REPLACED: "was replaced by another process",
    LOG_LOST: "has lost the log",
}


class Member:
    def __init__(self, name: str, argv: list[str]) -> None:
        self.name, self._argv = name, argv
        self.process: subprocess.Popen[bytes] | None = None
        self.silent = 0.0
        self._due, self._pause, self._started = 0.0, 0.0, False

    def supervise(self) -> None:
        if self.process and self.silent > STUCK_SECONDS:
            self.process.kill()
            self.process.wait()
        if self.process and (code := self.process.poll()) is not None:
            self.process.communicate()
            self.process = None
            if code in (REPLACED, LOG_LOST) or (code == SET_UP_WRONGLY and not self._started):
                print(f"automata: The {self.name} {FATAL[code]}.", file=sys.stderr)
                raise SystemExit(2)
            print(
                f"The {self.name} ended ({code}); starting it again.", file=sys.stderr, flush=True
            )
            # Only its own crashes slow the restart: one that was killed has done nothing wrong.
            self._pause = min(self._pause * 2 or 0.2, RESTART_MAX) if code > 0 else 0.0
            self._due = time.monotonic() + self._pause
        if not self.process and time.monotonic() >= self._due:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(
                self._argv, stdin=pipe, stdout=pipe, start_new_session=True
            )
            self.silent = 0.0

    def listen(self) -> None:
        assert self.process
        if os.read(self.fileno(), 4096):
            self.silent, self._pause, self._started = 0.0, 0.0, True
        else:
            self.process.wait()

    def fileno(self) -> int:
        assert self.process
        assert self.process.stdout
        return self.process.stdout.fileno()


def supervise(
    stop_file: str,
    folder: str,
    flags: str,
    honcho: str,
    *names: str,
    finished: Callable[[], bool] = lambda: False,
) -> None:
    """Start the actors' processes, and restart any that crashes or hangs.

    Returns on SIGTERM, when the stop file is touched, once `finished`, or when the process
    `honcho`, if there is one, has died.
    """
    asked, stopping = _stamp(stop_file), []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.append(True))
    program = [sys.executable, "-E", "-P", "-m", "automata.child", "automata.fleet.member"]
    members = [Member(name, [*program, name, folder, flags]) for name in names]
    try:
        while not (stopping or _stamp(stop_file) != asked or finished() or _has_died(honcho)):
            for member in members:
                member.supervise()
            listen_to(members)
    finally:
        _dismiss(members)


def listen_to(members: Sequence[Member]) -> None:
    """Wait one tick for the processes' heartbeats.

    Only the time spent waiting here counts as silence, so a machine's sleep does not.
    """
    running = [member for member in members if member.process]
    patience, began = TICK_SECONDS if len(running) == len(members) else 0.1, time.monotonic()
    ready = select.select(running, [], [], patience)[0]
    waited = min(time.monotonic() - began, patience)
    for member in running:
        if member in ready:
            member.listen()
        else:
            member.silent += waited


def _dismiss(members: Sequence[Member]) -> None:
    processes = [member.process for member in members if member.process]
    for process in processes:
        assert process.stdin
        process.stdin.close()
    deadline = time.monotonic() + STOP_SECONDS
    for process in processes:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))
        process.kill()


def _has_died(pid: str) -> bool:
    """Also if its parent has yet to reap it. A look that fails is no sign of death."""
    if not pid:
        return False
    try:
        os.getpgid(int(pid))
        with open(f"/proc/{pid}/stat", "rb") as stat:
            return stat.read().rpartition(b")")[2].startswith(b" Z")
    except OSError as error:
        return isinstance(error, ProcessLookupError)


def _stamp(path: str) -> int:
    with contextlib.suppress(FileNotFoundError):
        return os.stat(path).st_mtime_ns
    return 0


if __name__ == "__main__":
    supervise(*sys.argv[1:])
