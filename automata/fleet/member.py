"""One actor in a process of its own. As a program: member NAME FOLDER FLAGS_AS_JSON."""

import gc
import json
import os
import signal
import sys
import threading
import traceback
from pathlib import Path
from typing import Any

from automata.fleet.process_monitor import LOG_LOST, REPLACED, SET_UP_WRONGLY
from automata.fleet.roster import make_actor
from automata.workspace import Workspace
from events.log.errors import LogLostError
from events.log.stream import FencedError
from events.settings import Settings
from toolkit.errors import SetupError


def serve(name: str, folder: Path, flags: dict[str, Any]) -> None:
    """Standard input closes when the monitor goes. A byte on standard output says "not stuck"."""
    workspace, settings = Workspace.at(folder), Settings()
    if name == "supervisor":
        from automata.preflight.delivery import with_delivery
        from automata.preflight.mission import effective_settings

        settings, billing = effective_settings(workspace, flags, in_place=False)
        if not flags.get("drain"):  # The planner's missions get these settings.
            settings = with_delivery(workspace, settings, {}, in_place=False)
        print(billing, file=sys.stderr, flush=True)
    if name == "checker":
        gc.set_threshold(100_000)  # Comparing tests makes many objects, and almost no cycles.
    with workspace.open() as opened:
        actor = make_actor(
            name, opened.site, settings, standing=True, drain=bool(flags.get("drain"))
        )
        opened.connection.patient = True

        def alive() -> None:
            os.write(1, b".")

        def leave() -> None:
            os.read(0, 1)
            opened.connection.patient = False
            try:
                actor.stop()
            finally:
                os._exit(0)

        opened.connection.on_waiting = alive
        actor.start()
        threading.Thread(target=leave, daemon=True).start()
        try:
            actor.serve(alive)
            threading.Event().wait()
        except FencedError:
            actor.stop()
            os._exit(REPLACED)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        serve(sys.argv[1], Path(sys.argv[2]), json.loads(sys.argv[3]))
    except SetupError as error:
        print(f"automata: {error}", file=sys.stderr, flush=True)
        os._exit(LOG_LOST if isinstance(error, LogLostError) else SET_UP_WRONGLY)
    except Exception:  # noqa: BLE001
        traceback.print_exc()
        os._exit(1)  # Without waiting for its threads: the reaper ends what they started.
