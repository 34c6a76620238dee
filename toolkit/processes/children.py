"""Starting processes that cannot outlive the actor that started them."""

import contextlib
import os
import subprocess
import sys
import threading
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

from toolkit.processes import child_reaper
from toolkit.processes.leader import SessionLeader

# -E and -P keep a repository's PYTHONPATH and folders from shadowing our modules.
PYTHON = (sys.executable, "-E", "-P")
RUN_MODULE = (*PYTHON, "-m", "automata.child")  # Plain -m does not find ours in a wheel.
MARKER = "AUTOMATA_CHILD_"
# A shell does the reaper's waiting, which costs neither Python's start nor its memory. It passes
# on the last line that it was sent. Where `sh` is bash, an inherited TMOUT would end the wait.
WAITING = 'unset TMOUT; trap "" INT HUP; while read -r line; do last=$line; done; exec "$@" "$last"'


class Child:
    def __init__(self, process: SessionLeader) -> None:
        self.process = process

    def end(self) -> None:
        """End it and all its descendants."""
        self.process.end()

    def end_strays(self) -> int:
        """End what its tools left running. Its own MCP servers share its session, and stay."""

        def in_its_session(pid: int) -> bool:
            with contextlib.suppress(OSError):
                return os.getsid(pid) == self.process.pid
            return True

        return child_reaper.end_marked(
            self.process.variable, self.process.mark, spare=in_its_session
        )


class Children:
    """The processes of one actor."""

    def __init__(self, workspace: str, owner: str, tidy: Sequence[str] = ()) -> None:
        """`owner` is the same across restarts. The reaper runs `tidy` after it has had to kill."""
        self._tidy = tidy
        # One variable per workspace, so that an Automata under test keeps its parent's marker.
        self._variable = f"{MARKER}{workspace}"
        self._family = f"{owner}/"
        self._own = f"{self._family}{uuid.uuid4().hex[:12]}/"
        self._reaper: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = False
        self._running: dict[subprocess.Popen[bytes], str] = {}  # With their identities.

    def end_inherited(self) -> None:
        """End what an earlier process of this actor left, in case its reaper died with it."""
        child_reaper.end_marked(self._variable, self._family)

    def start(
        self, argv: Sequence[str], cwd: Path, environment: Mapping[str, str], *, stdin: bool = False
    ) -> Child:
        mark = f"{self._own}{uuid.uuid4().hex[:12]}"
        with self._lock:
            if self._closed:
                raise InterruptedError("Automata is stopping")
            self._ensure_reaper()
            process = SessionLeader(argv, cwd, environment, (self._variable, mark), stdin=stdin)
            self._running = {p: known for p, known in self._running.items() if p.returncode is None}
            self._running[process] = child_reaper.identity(process.pid)
            self._tell_reaper()
        return Child(process)

    def watch_reaper(self) -> None:
        with self._lock:
            if self._reaper:
                self._ensure_reaper()

    def end_all(self) -> None:
        child_reaper.end_marked(self._variable, self._own, known=list(self._running.values()))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._reaper:
                self.end_all()
                self._reaper.kill()
                self._reaper.communicate()
                self._reaper = None

    def _ensure_reaper(self) -> None:
        if not self._reaper or self._reaper.poll() is not None:
            program = [*PYTHON, child_reaper.__file__, self._variable, self._own, *self._tidy]
            self._reaper = subprocess.Popen(
                ["/bin/sh", "-c", WAITING, "reaper", *program],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            self._tell_reaper()

    def _tell_reaper(self) -> None:
        assert self._reaper
        assert self._reaper.stdin
        with contextlib.suppress(BrokenPipeError):  # The next reaper is told.
            self._reaper.stdin.write(f"{' '.join(self._running.values())}\n".encode())
