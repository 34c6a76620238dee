"""Reads files' bytes through one long-lived `git cat-file`."""

import os
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from git import Git


class BlobReader:
    """Reads blobs through one git process.

    Safe to share among threads. A process that has died is replaced.
    """

    def __init__(self, git: Callable[[], "Git"]) -> None:
        self._git, self._lock = git, threading.Lock()
        self._process: Any = None  # GitPython's handle, which ends the process when it is dropped.

    def read(self, name: str) -> bytes | None:
        """A file's bytes. None only if git says that there is no such file."""
        with self._lock:
            with suppress(BrokenPipeError, EOFError):
                return self._ask(name)
            return self._ask(name)

    def close(self) -> None:
        with self._lock:
            self._process = None

    def _ask(self, name: str) -> bytes | None:
        # It is put back only after a whole answer, so no reply is ever left for the next question.
        process, self._process = self._process or self._start(), None
        os.write(process.stdin.fileno(), os.fsencode(name) + b"\n")
        header = process.stdout.readline()
        *about, last = header.split() or [b""]
        size = int(last) + 1 if last.isdigit() else 0  # Otherwise it is a word, such as "missing".
        data: bytes = process.stdout.read(size)
        if not header.endswith(b"\n") or len(data) < size:
            raise EOFError(f"git cat-file ended while it was reading {name}")
        self._process = process
        return data[:-1] if size and about[-1] == b"blob" else None

    def _start(self) -> Any:
        return self._git().execute(
            ["git", "cat-file", "--batch"],
            istream=subprocess.PIPE,
            as_process=True,
            start_new_session=True,
        )
