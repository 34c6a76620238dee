"""`run` in a process that belongs to nobody, so that the mission outlives the client."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from automata.failures import explain
from automata.preflight.mission import MissionRequest
from automata.workspace import Opened, Workspace
from toolkit.errors import SetupError
from toolkit.processes.children import RUN_MODULE


class RunRequest(Struct, frozen=True):
    """What the detached process reads on its standard input."""

    order: MissionRequest
    deadline: float | None


class StartResult(Struct, frozen=True):
    """What it writes back, once: the mission's id, or why there is none."""

    mission: str = ""
    error: str = ""


def start_detached(opened: Opened, order: MissionRequest, deadline: float | None) -> str:
    """Start a `run` that outlives this process, and return its mission's id once it is logged."""
    progress = opened.site.state_dir / "mcp-run.log"
    with progress.open("ab") as stderr:
        said = subprocess.run(
            [*RUN_MODULE, __name__],
            cwd=opened.workspace.folder,
            input=msgspec.json.encode(RunRequest(order, deadline)),
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
        ).stdout
    if not said:
        raise SetupError(f"The mission could not be started. See {progress}.")
    reply = msgspec.json.decode(said, type=StartResult)
    if reply.error:
        raise SetupError(reply.error)
    return reply.mission


def _serve(request: RunRequest) -> None:
    from automata.foreground.run import Foreground

    caller = os.fdopen(os.dup(1), "wb")  # No child inherits it, so closing it ends the wait.
    os.dup2(2, 1)

    def tell(reply: StartResult) -> None:
        with suppress(BrokenPipeError), caller:  # The client may have gone already.
            caller.write(msgspec.json.encode(reply))

    try:
        with Workspace.at(Path.cwd()).open() as opened:
            Foreground(opened, request.order, request.deadline).run(
                lambda name: tell(StartResult(name))
            )
    except (SetupError, OSError) as error:
        if not caller.closed:
            tell(StartResult(error=explain(error)))
        print(f"automata: {explain(error)}", file=sys.stderr)


if __name__ == "__main__":
    given = msgspec.json.decode(sys.stdin.buffer.read(), type=RunRequest)
    if not os.fork():  # Clients end a server's whole tree of processes. An orphan is not in it.
        _serve(given)
