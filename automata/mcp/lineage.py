"""Telling the owner's editor from an agent that Automata runs."""

import os
from collections.abc import Iterator
from pathlib import Path

import psutil

from automata.workspace import Workspace
from toolkit.errors import SetupError
from toolkit.processes.child_reaper import skip_unreadable
from toolkit.processes.children import MARKER


def require_owner(workspace: Workspace) -> None:
    if os.environ.get("AUTOMATA_MISSION") or _descends_from_an_agent(workspace):
        raise SetupError(
            "Only the owner may do this, and Automata started this agent. "
            "Say what you need in your report."
        )


def _descends_from_an_agent(workspace: Workspace) -> bool:
    """Whether one of Automata's agents started this process.

    A client need not pass its environment on, so the marker is looked for in our ancestors.

    One from another project does not count: Automata's own tests may be running under Automata.
    """
    ours = f"{MARKER}{workspace.known_id()}"
    for ancestor in _ancestors():
        with skip_unreadable():
            environment = ancestor.environ()
            marked = any(name.startswith(MARKER) for name in environment)
            here = Path(environment.get("PWD", "/")).resolve().is_relative_to(workspace.root)
            if ours in environment or (marked and here):  # A worktree has no id of its own.
                return True
    return False


def _ancestors() -> Iterator[psutil.Process]:
    """This process's ancestors, as far up as they can be read."""
    with skip_unreadable():
        process = psutil.Process()
        while parent := process.parent():
            yield (process := parent)
