"""Running one command of the user's, to its end or its timeout, leaving nothing behind."""

import tempfile
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from actors.checker.cancellation import POLL_SECONDS, Wanted, WithdrawnError
from toolkit.checkouts.relocation import Relocate, Relocation
from toolkit.processes.children import Children
from toolkit.processes.pipes import Pipes
from toolkit.sandbox.learned import Grant, Use
from toolkit.testrunners.lingering import Lingering
from toolkit.testrunners.pytest_report import ask_for_report, without_announcement
from toolkit.testrunners.results import Results, read_results, reporting_environment

HEAD_BYTES, TAIL_BYTES = 12 << 20, 4 << 20  # Of each stream. A test may print without end.
EXIT_POLL_SECONDS = 0.001  # Once both pipes have closed, the exit is at hand.
DRAIN_READS_MAX = 64  # In case a writer has escaped.


@dataclass(frozen=True)
class Run:
    """How one run of a command ended, and what it printed."""

    exit_code: int | None  # None after a timeout.
    results: Results
    stdout: str = ""
    stderr: str = ""
    seconds: float = 0.0
    changed_files: bool = False  # Looked for only in a fresh checkout.
    # For a check that a planner has added to
    owners_part: "Run | None" = None
    addition_failed: bool = False
    # In a sandbox
    refused: frozenset[Grant] = frozenset()  # What may be why it failed.
    secrets: frozenset[Grant] = frozenset()  # Every hidden file that it tried to read.

    @property
    def output(self) -> str:
        return f"{self.stdout}\n{self.stderr}"


Attempt = Callable[[Sequence[str]], Run]  # Runs a command once, behind the words that it is given.
Confine = Callable[[str, Use, Attempt], Run]


class Capture:
    """The head and the tail of one stream."""

    def __init__(self) -> None:
        self._head, self._tail, self._dropped = bytearray(), bytearray(), 0

    def add(self, chunk: bytes) -> None:
        (self._head if len(self._head) < HEAD_BYTES else self._tail).extend(chunk)
        if (excess := len(self._tail) - TAIL_BYTES) > 0:
            del self._tail[:excess]
            self._dropped += excess

    @property
    def size(self) -> int:
        return len(self._head) + len(self._tail) + self._dropped

    def text(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return (self._head + gap + self._tail).decode(errors="replace")


@dataclass(frozen=True)
class Shell:
    """Runs commands for one step of one mission."""

    children: Children
    environment: Mapping[str, str]
    wanted: Wanted
    scrub: Callable[[str], str]
    relocate: Relocate = Relocation().apply  # From the owner's checkout to the one that it runs in.
    ends_lingering: bool = False  # A runner that has reported and does not exit times out early.
    confinement: Confine | None = None
    # A confinement in which those paths are empty too. None if there is no sandbox.
    hiding: Callable[[Collection[Path]], Confine | None] = lambda paths: None

    def run(self, command: str, cwd: Path, timeout: float, use: Use = "check") -> Run:
        attempt = partial(self._attempt, command, cwd, timeout)
        return self.confinement(command, use, attempt) if self.confinement else attempt(())

    def _attempt(self, command: str, cwd: Path, timeout: float, sandbox: Sequence[str]) -> Run:
        command, given = self.relocate(command, self.environment)
        with tempfile.TemporaryDirectory(prefix="automata-check-") as name:
            scratch, began = Path(name), time.monotonic()
            environment = {**given, **reporting_environment(given, scratch)}
            environment = ask_for_report(environment, command, cwd, scratch)
            argv = [*sandbox, "/bin/sh", "-c", command]
            code, streams = self._supervise(argv, cwd, environment, began + timeout)
            seconds = time.monotonic() - began
            stdout, stderr = (self.scrub(capture.text()) for capture in streams.values())
            stdout = without_announcement(stdout)
            status = -1 if code is None else code
            results = read_results(command, status, stdout, stderr, scratch, cwd)
        return Run(code, results, stdout + self.scrub(results.unprinted), stderr, seconds)

    def _supervise(
        self, argv: Sequence[str], cwd: Path, environment: Mapping[str, str], deadline: float
    ) -> tuple[int | None, dict[str, Capture]]:
        child = self.children.start(argv, cwd, environment)
        pipes, streams = Pipes(child.process), {"stdout": Capture(), "stderr": Capture()}
        out, err = streams.values()
        lingering = Lingering(child.process.pid, lambda: (out.text(), err.text()))
        try:
            try:
                while (code := child.process.poll()) is None and time.monotonic() < deadline:
                    lingers = self.ends_lingering and lingering.is_certain(out.size + err.size)
                    if lingers or not self.wanted():
                        break
                    for name, chunk in pipes.chunks(
                        POLL_SECONDS if pipes.open else EXIT_POLL_SECONDS
                    ):
                        streams[name].add(chunk)
            finally:
                child.end()
            for _ in range(DRAIN_READS_MAX):  # What is still in the pipes.
                for name, chunk in pipes.chunks(0):
                    streams[name].add(chunk)
        finally:
            pipes.close()
        if not self.wanted():
            raise WithdrawnError
        return code, streams
