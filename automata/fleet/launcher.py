"""Starting the actors as processes, after claiming their places in the workspace."""

import contextlib
import json
import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from automata.fleet import process_monitor
from automata.fleet.honcho import find_honcho
from automata.locks import Lock
from automata.workspace import Workspace
from toolkit.errors import SetupError

PLACE_SECONDS = 6.0  # A fleet that was killed a moment ago may still be leaving.


def run_actors(
    folder: Path,
    names: Sequence[str],
    flags: Mapping[str, Any],
    finished: Callable[[], bool] = lambda: False,
) -> None:
    """Run these actors as processes. Returns on SIGTERM, on `automata stop`, or once `finished`."""
    if honcho := find_honcho():
        own = honcho.environ()  # honcho adds the repository's .env, which must not reach Automata.
        os.environ.clear()
        os.environ.update(own)
    state_dir = Workspace.at(folder).register()
    watched = str(honcho.pid) if honcho else ""
    arguments = [str(state_dir / "stop"), str(folder), json.dumps(flags), watched, *names]
    with contextlib.ExitStack() as held:
        for name, shared in (("fleet", True), *((f"actor-{name}", False) for name in names)):
            _take_place(held.enter_context(Lock(state_dir / f"{name}.lock")), shared=shared)
        if honcho and len(names) == 1:  # Sheds all that has been imported. The locks stay held.
            os.execv(
                sys.executable, [sys.executable, "-I", "-S", process_monitor.__file__, *arguments]
            )
        process_monitor.supervise(*arguments, finished=finished)


def _take_place(lock: Lock, *, shared: bool) -> None:
    os.set_inheritable(lock.fd, True)
    deadline = time.monotonic() + PLACE_SECONDS
    while not lock.take(shared=shared):
        if time.monotonic() > deadline:
            who = "`automata run` is at work" if shared else "A fleet is running"
            raise SetupError(f"{who} in this workspace already. Let it finish, or stop it.")
        time.sleep(0.05)
