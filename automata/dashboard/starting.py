"""Starting work from the page, in processes that outlive the dashboard."""

import os
import subprocess
import threading
import time
from collections.abc import Mapping

from actors.runtime.owner import Owner
from automata.foreground.resuming import resumable
from automata.locks import is_held
from automata.mcp.detached import start_detached
from automata.operations.retry import flags_over
from automata.preflight.mission import check_mission
from automata.workspace import Opened, Workspace
from projections.folds.fleet import lowered_cap
from projections.mission import Mission
from toolkit.errors import SetupError
from toolkit.processes.children import PYTHON

START_SECONDS = 45.0  # The page waits a minute for a reply.
LINES_QUOTED = 3
OF_QUEUED_MISSIONS = ("deliver", "base")  # A run refuses these flags.


def start_draining(opened: Opened, owner: Owner) -> str:
    """Start `automata start --drain`, and wait for its supervisor or its refusal."""
    state = owner.view.sync()
    if opened.is_running(state):
        return "Automata is running already."
    before, output = state.supervisor, opened.site.state_dir / "dashboard-start.log"
    # A start would undo a raise of the day's cap, which is what this one may be for.
    is_raised = state.owners_cap and not lowered_cap(state, state.configured or state.settings)
    raised = {"AUTOMATA_DAILY_BUDGET_USD": str(state.owners_cap)} if is_raised else {}
    with output.open("wb") as file:
        process = subprocess.Popen(
            [*PYTHON, "-m", "automata", "start", "--drain"],
            cwd=opened.site.root,
            env=os.environ | raised,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        has_ended = process.returncode is not None
        if owner.view.sync().supervisor != before:
            return "Started. It works through the queue, plans nothing, and then stops."
        if has_ended:
            said = output.read_text(errors="replace").splitlines()[-LINES_QUOTED:]
            why = opened.site.log.scrub("\n".join(said)).rpartition("automata: ")[2]
            raise SetupError(f"Automata did not start. {why}")
        time.sleep(0.1)
    return f"Automata is still starting. Its output is in {output}."


def resume_run(
    opened: Opened, owner: Owner, mission: Mission, flags: Mapping[str, str], hint: str
) -> str:
    """Start the same `automata run` again. A refusal leaves no hint behind."""
    site, queued = opened.site, mission.queued
    if is_held(site.state_dir / "tree.lock"):
        raise SetupError("A run is at work in your tree. Let it finish, or cancel it.")
    kept = flags_over(opened, mission, flags)
    given = {name: value for name, value in kept.items() if name not in OF_QUEUED_MISSIONS}
    workspace = Workspace.at(site.root / queued.folder)
    order = check_mission(workspace, site.reveal(queued.goal), given, in_place=True)
    same = resumable(site, owner.view.state, order)
    if not same or same.id != mission.id:
        raise SetupError(f"{mission.id} is over, or a later run has taken up its goal.")
    if hint.strip() and (heard := owner.steer(mission.id, hint)).paused:
        return heard.text
    return f"{start_detached(opened, order, None)} carries on, in your working tree."
