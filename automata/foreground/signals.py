"""Ctrl-C or `automata stop`. The first lets the turn end in order; a second leaves at once."""

import os
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path

LEAVING_SECONDS = 8.0  # Then it leaves anyway, since the log's server may be frozen.
ECHO_SECONDS = 0.5  # A wrapper such as `uv run` passes on a Ctrl-C that we have had already.


class Interruption:
    def __init__(self, tidy: Callable[[], None], stop_file: Path) -> None:
        self._heard = False
        self._tidy, self._first = tidy, 0.0
        self._stop_file, self._touched = stop_file, _touched(stop_file)

    @property
    def happened(self) -> bool:
        if not self._heard and _touched(self._stop_file) != self._touched:
            self._hear()
        return self._heard

    def listen(self) -> None:
        under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._hear)
        if not under_nohup:
            signal.signal(signal.SIGHUP, self._hear)

    def _hear(self, *_: object) -> None:
        if not self._heard:
            self._heard, self._first = True, time.monotonic()
            patience = threading.Timer(LEAVING_SECONDS, self._leave)
            patience.daemon = True
            patience.start()
        elif time.monotonic() > self._first + ECHO_SECONDS:
            self._leave()

    def _leave(self) -> None:
        """As safe as being killed: the reapers end what was started."""
        try:
            self._tidy()
        finally:
            os._exit(130)


def _touched(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0
