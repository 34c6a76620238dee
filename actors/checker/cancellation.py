"""Giving up a step that the log no longer asks for."""

import time
from collections.abc import Callable

Wanted = Callable[[], bool]
POLL_SECONDS = 0.05


class WithdrawnError(Exception):
    """The step is no longer wanted."""


def pause(seconds: float, wanted: Wanted) -> None:
    deadline = time.monotonic() + seconds
    while wanted():
        if time.monotonic() >= deadline:
            return
        time.sleep(POLL_SECONDS)
    raise WithdrawnError
