"""Keeps actor processes running: one that crashes or gets stuck comes back alone."""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil

from automata.locks import Lock
from automata.workspace import Workspace
from events.errors import SetupError

STUCK_SECONDS = 60
TICK_SECONDS = 1.0
STOP_SECONDS = 4.5  # honcho kills after five.
RESTART_MAX = 10.0
FATAL = {2: "is not set up properly", 3: "was replaced by another process"}


class Member:
    def __init__(self, name: str, argv: list[str], environment: Mapping[str, str]) -> None:
        self.name, self._argv, self._environment = name, argv, environment
        self.process: subprocess.Popen[bytes] | None = None
        self.silent = 0.0
        self._due, self._pause, self._started = 0.0, 0.0, False

    def tend(self) -> None:
        if self.process and self.silent > STUCK_SECONDS:
            self.process.kill()
            self.process.wait()
        if self.process and (code := self.process.poll()) is not None:
            self.process.communicate()
            self.process = None
            if code == 3 or (code == 2 and not self._started):
                raise SetupError(f"The {self.name} {FATAL[code]}.")
            print(
                f"The {self.name} ended ({code}); starting it again.", file=sys.stderr, flush=True
            )
            # Only its own crashes slow the restart: one that was killed has done nothing wrong.
            self._pause = min(self._pause * 2 or 0.2, RESTART_MAX) if code > 0 else 0.0
            self._due = time.monotonic() + self._pause
        if not self.process and time.monotonic() >= self._due:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(
                self._argv, env=self._environment, stdin=pipe, stdout=pipe, start_new_session=True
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


def mind(
    folder: Path,
    names: Sequence[str],
    flags: Mapping[str, Any],
    finished: Callable[[], bool] = lambda: False,
) -> None:
    """Returns on SIGTERM, on `automata stop`, when honcho dies, or once `finished`."""
    honcho = _honcho()
    if honcho:  # honcho adds the repository's .env, from which nothing may reach Automata.
        own = honcho.environ()
        os.environ.clear()
        os.environ.update(own)
    state_dir = Workspace.at(folder).register()
    stop_file, stopping = state_dir / "stop", []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.append(True))
    program = [sys.executable, "-E", "-P", "-m", "automata.fleet.member"]
    members = [Member(n, [*program, n, str(folder), json.dumps(flags)], os.environ) for n in names]
    with contextlib.ExitStack() as held:
        _take_places(held, state_dir, names)
        asked = _stamp(stop_file)
        held.callback(_dismiss, members)
        while not (stopping or _stamp(stop_file) != asked or finished()):
            if honcho and not _lives(honcho):
                return
            for member in members:
                member.tend()
            listen_to(members)


def listen_to(members: Sequence[Member]) -> None:
    """Only the time spent waiting here counts as silence, so a machine's sleep does not."""
    running = [member for member in members if member.process]
    patience, began = TICK_SECONDS if len(running) == len(members) else 0.1, time.monotonic()
    ready = select.select(running, [], [], patience)[0]
    waited = min(time.monotonic() - began, patience)
    for member in running:
        if member in ready:
            member.listen()
        else:
            member.silent += waited


def _take_places(held: contextlib.ExitStack, state_dir: Path, names: Sequence[str]) -> None:
    for name, shared in (("fleet", True), *((f"actor-{name}", False) for name in names)):
        lock = held.enter_context(Lock(state_dir / f"{name}.lock"))
        deadline = time.monotonic() + 3  # One that was killed a moment ago may still be leaving.
        while not lock.take(shared=shared):
            if time.monotonic() > deadline:
                who = "`automata run` is at work" if shared else "A fleet is running"
                raise SetupError(f"{who} in this workspace already. Let it finish, or stop it.")
            time.sleep(0.05)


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


def _honcho() -> psutil.Process | None:
    """The outermost of honcho's own processes above this one."""
    if "HONCHO_PROCESS_NAME" not in os.environ:
        return None
    found = None
    with contextlib.suppress(psutil.Error):
        for parent in psutil.Process().parents():
            if (
                found
                and parent.cmdline() != found.cmdline()
                and "--multiprocessing-fork" not in found.cmdline()
            ):
                break
            if found or "HONCHO_PROCESS_NAME" not in parent.environ():
                found = parent
    return found


def _lives(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _stamp(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0
