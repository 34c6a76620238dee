"""The five tools. Their docstrings and descriptions are what the client's model reads."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from actors.runtime.owner import Owner, find_mission
from automata.locks import is_held
from automata.mcp.detached import start_detached
from automata.mcp.lineage import require_owner
from automata.operations.cancel import cancel_mission
from automata.operations.rollback import VERBS, roll_back
from automata.operations.steer import steer_mission
from automata.preflight.mission import check_mission, deadline_from
from automata.reporting import mission_text
from automata.workspace import Opened, Workspace
from events.settings import AgentKind
from projections.mission import Mission
from projections.recent import recent_missions
from projections.state import State
from projections.text.json_reports import mission_report
from projections.text.wording import render
from toolkit.errors import SetupError

WAIT_SECONDS_MAX = 45.0  # Some clients give up on a call after 60 s.
STARTING_SECONDS = 3.0
LEAVING_SECONDS = 10.0
MISSIONS_MAX = 20

Json = dict[str, Any]
Which = Annotated[str, Field(description="Such as M-001. Default: the latest run in this tree.")]
Cap = Literal["none"] | None


class Tools:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def run(
        self,
        goal: Annotated[str, Field(description="What should be true when the work is done.")],
        test: Annotated[
            str | None, Field(description="The check. Default: the project's usual test command.")
        ] = None,
        max_loops: Annotated[int | None, Field(description="The most rounds.")] = None,
        budget_usd: Annotated[float | Cap, Field(description="The cap in dollars.")] = None,
        budget_tokens: Annotated[int | Cap, Field(description="The cap in tokens.")] = None,
        until: Annotated[str | None, Field(description="A deadline, such as 07:00.")] = None,
        stagnation: Annotated[
            int | None, Field(description="End after this many equal failures; 0 for never.")
        ] = None,
        plan: Annotated[bool | None, Field(description="Write a spec and tests first.")] = None,
        trigger: Annotated[bool | None, Field(description="Get a second opinion.")] = None,
        verify_spec: Annotated[bool | None, Field(description="Have green work judged.")] = None,
        agent: AgentKind | None = None,
        model: str | None = None,
    ) -> Json:
        """Hand a goal to Automata, which keeps an agent working in this tree until the tests pass.

        It spends money, up to its cap. Returns the mission's id at once; follow it with
        automata_status, and leave the tree alone meanwhile. The same goal again resumes an
        unfinished mission. Leave out whatever the user did not ask for.
        """
        flags: Json = {"test": test, "max_loops": max_loops, "stagnation": stagnation}
        flags |= {"budget_usd": budget_usd, "budget_tokens": budget_tokens}
        flags |= {"plan": plan, "trigger": trigger, "verify_spec": verify_spec}
        flags |= {"agent": agent, "model": model}
        workspace = Workspace.at(self._folder)
        require_owner(workspace)
        deadline = None if until is None else deadline_from(until, time.time())
        order = check_mission(workspace, goal, flags, in_place=True)
        with workspace.open() as opened:
            if busy := _wait_for_tree(opened):
                raise SetupError(
                    f"{busy.id} is at work in this tree. Wait for it with automata_status, "
                    "or abandon it with automata_reset."
                )
            name = start_detached(opened, order, deadline)
            _require_a_good_start(opened, name)
        return {"mission": name, "notes": order.notes}

    def status(
        self,
        mission: Annotated[str, Field(description="Such as M-001. Default: a list.")] = "",
        wait_seconds: Annotated[
            float,
            Field(ge=0, description="Wait until it ends or needs the user, for 45 s at most."),
        ] = 0,
    ) -> Json:
        """Say where a mission stands, or list the latest. `outcome` is null while it is open.

        Only the outcome "passed" means done; tell the user its gaps too. Only the user can answer
        one of the `requests`, with `automata answer ID TEXT` in a terminal.
        """
        workspace = Workspace.at(self._folder)
        if not workspace.known_id():  # Looking leaves no trace.
            return _report(State(), mission, running=False)
        deadline = time.monotonic() + min(wait_seconds, WAIT_SECONDS_MAX)
        with workspace.open() as opened:
            view = opened.site.view()
            state = view.sync()
            asked = set(state.requests)
            while time.monotonic() < deadline and state.requests.keys() <= asked:
                watched = [find_mission(state, mission)] if mission else state.live_missions()
                if not (opened.is_running(state) and any(map(state.is_active, watched))):
                    break
                view.wait(0.25)
            running = opened.is_running(state)  # Asked first: a run may end at any moment.
            return _report(view.sync(), mission, running=running)

    def reset(self, mission: Which = "") -> Json:
        """Abandon an unfinished mission, so that its goal starts afresh.

        Its log and its changes to the tree stay; automata_rollback undoes the changes.
        """
        with self._as_owner() as (opened, owner):
            ended = cancel_mission(opened, owner, _named(owner, mission))
            return _mission(owner.view.state, ended, running=True)

    def rollback(
        self,
        to: Annotated[
            int | None, Field(ge=0, description="A round; 0 is before any work. Default: the last.")
        ] = None,
        mission: Which = "",
        undo: Annotated[bool, Field(description="Undo the last rollback instead.")] = False,
    ) -> Json:
        """Restore the tree as it was before a round. The branch, index and stash are untouched."""
        with self._as_owner() as (opened, _):
            _wait_for_tree(opened)  # If it stays busy, the rollback says so.
            done, changes, uncovered = roll_back(opened, mission or None, to, undo=undo)
        told = {path: VERBS[how] for path, how in changes.items()}
        about = {"mission": done.mission, "round": done.round, "changes": told}
        return about | ({"uncovered": uncovered} if uncovered else {})

    def steer(self, text: str, mission: Which = "") -> Json:
        """Tell an unfinished mission's agent something. It hears it before its next request.

        A bare "stop" or "pause" pauses all work instead, until the user runs `automata resume`.
        Pass any `note` on to the user.
        """
        with self._as_owner() as (opened, owner):
            name = _named(owner, mission)
            response = steer_mission(opened, owner, name, text)
        note = {} if response.routine else {"note": response.text}
        return {"mission": name, "steered": not response.paused} | note

    @contextmanager
    def _as_owner(self) -> Iterator[tuple[Opened, Owner]]:
        workspace = Workspace.at(self._folder)
        require_owner(workspace)
        if not workspace.known_id():
            raise SetupError(f"No mission has run in {workspace.root}. automata_run starts one.")
        with workspace.open() as opened:
            yield opened, Owner(opened.site, "mcp")


def _named(owner: Owner, given: str) -> str:
    state = owner.view.sync()
    here = [m.id for m in recent_missions(state, MISSIONS_MAX)[0] if m.kind == "run"]
    if not (given or here):
        raise SetupError("No mission has run in this tree lately. Name one from automata_status.")
    return find_mission(state, given or state.foreground or here[-1]).id


def _require_a_good_start(opened: Opened, name: str) -> None:
    """A check that cannot start shows only when it is run. A slow suite is not waited for."""
    view, deadline = opened.site.view(), time.monotonic() + STARTING_SECONDS
    mission = view.sync().missions[name]
    while not (mission.ended or mission.turns.last_request) and time.monotonic() < deadline:
        view.wait(0.05)
    if mission.ended and mission.ended.setup:
        raise SetupError(render(mission.ended.reason))


def _wait_for_tree(opened: Opened) -> Mission | None:
    """Wait for a run whose mission has just ended. Returns one that is still at work there."""
    view, deadline = opened.site.view(), time.monotonic() + LEAVING_SECONDS
    while is_held(opened.site.state_dir / "tree.lock") and time.monotonic() < deadline:
        mission = view.sync().missions.get(view.state.foreground)
        if mission and view.state.is_active(mission):
            return mission
        time.sleep(0.05)
    return None


def _report(state: State, name: str, *, running: bool) -> Json:
    mine = find_mission(state, name) if name else None
    requests = [
        {
            "request": request.request,
            "mission": request.mission or None,
            "text": render(request.text),
        }
        for request in state.requests.values()
        if not mine or request.mission in ("", mine.id)
    ]
    if mine:
        return _mission(state, mine, running=running) | {"requests": requests}
    latest = [_mission(state, m, running=running) for m in recent_missions(state, MISSIONS_MAX)[0]]
    return {"missions": latest, "cost_usd": round(state.cost.total_usd, 6), "requests": requests}


def _mission(state: State, mission: Mission, *, running: bool) -> Json:
    report = mission_report(state, mission) | {"summary": mission_text(state, mission)}
    del report["goal"]  # It can be a whole document. The title stands for it.
    if not running and not mission.ended:  # The log cannot know that its process was killed.
        again = "automata_run with the same goal" if mission.kind == "run" else "`automata start`"
        report["summary"] = f"Nothing is working on {mission.id}: {again} carries on."
        report["state"] = "interrupted" if mission.checks.baseline else "queued"
    return report
