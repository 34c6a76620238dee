import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from automata.commands.options import cwd_option, json_option
from automata.fleet.launcher import run_actors
from automata.fleet.roster import NAMES
from automata.locks import is_held
from automata.workspace import Workspace
from projections.text.wording import render
from toolkit.errors import SetupError

if TYPE_CHECKING:
    from events.settings import Settings
    from projections.state import State

STOP_SECONDS = 10


def require_fleet_can_start(workspace: Workspace, flags: dict[str, Any]) -> "Settings":
    from automata.operations.init import require_branch_names
    from automata.preflight.delivery import with_delivery
    from automata.preflight.mission import checked_policy, effective_settings, require_repository
    from automata.preflight.worktree import require_check_in_worktree

    workspace = Workspace.at(workspace.root)
    settings, _ = effective_settings(workspace, flags, in_place=False)
    require_repository(workspace)
    require_branch_names(workspace, settings.land_branch)
    if not flags.get("drain"):  # The planner's missions will have this check and this policy.
        checked_policy(workspace)
        with_delivery(workspace, settings, {}, in_place=False)
        require_check_in_worktree(workspace, settings)
    if settings.issue_label:
        from automata.preflight.github import issues_note
        from automata.preflight.mission import check_mission

        click.echo(f"Issues: {issues_note(workspace, settings)}", err=True)
        check_mission(workspace, "The labelled issues", {}, in_place=False)
    return settings


def _reminders(state: "State", settings: "Settings", *, drain: bool) -> Iterator[str]:
    """What the planner lacks, and what was left in force and would look like a hang."""
    from adapters.agents.drivers import shortfalls
    from projections.folds.fleet import lowered_cap
    from projections.rules.barriers import holding_everyone

    if not drain:
        yield from (f"Note: {render(lack)}" for lack in shortfalls(settings, ["planner"]))
    if not (drain or state.purpose.revisions or settings.issue_label):
        yield "With no purpose, only your own missions run. `automata configure` sets one."
    if state.paused:
        yield "The fleet is paused. Nothing starts until `automata resume`."
    for request in holding_everyone(state):
        yield f"Nothing is spent until you answer {request.request}. See `automata inbox`."
    if cap := lowered_cap(state, settings):
        yield f"The day's cap is ${cap:.2f}, as `automata budget` set it."


def _about_github(workspace: Workspace, settings: "Settings") -> str:
    """A service must start even so, to hold its requests until the login is mended."""
    from automata.preflight.github import github_note

    try:
        return f"Pull requests: {github_note(workspace, settings)}"
    except SetupError as error:
        return f"Pull requests will wait. {error}"


@click.command()
@click.option("--workers", metavar="N", help="Missions at once.  [default: 1]")
@click.option("--drain", is_flag=True, help="Work through the queue, plan nothing, and exit.")
@cwd_option
@json_option
def start(cwd: Path, as_json: bool, workers: str | None, drain: bool) -> None:
    """Run the six actors, each in its own process, and restart any that fails.

    Each mission gets a worktree and a branch, and lands when its merged result passes. With a
    purpose, the planner refills the queue.

    \b
    Example:
      automata start --workers 4
    """
    from actors.runtime.actor import require_not_elsewhere
    from automata.preflight.mission import require_agents_of
    from automata.preflight.worktree import worktree_notes
    from automata.reporting import print_json, print_text, status_json, status_text
    from projections.rules.queue import is_drained
    from projections.text.outlook import steps_after_draining

    workspace, flags = Workspace.at(cwd), {"workers": workers, "drain": drain}
    settings = require_fleet_can_start(workspace, flags)
    with workspace.open() as opened:
        # Before this host's runner has started, and been given missions that it will not serve.
        require_not_elsewhere(opened.site, "supervisor", "This fleet")
        view = opened.site.view()
        before: State = view.sync()
        view.save_if_due()
        for note in _reminders(before, settings, drain=drain):
            click.echo(note, err=True)
        if not drain:
            if settings.deliver == "pr":  # The planner's missions pass through no `mission add`.
                click.echo(_about_github(workspace, settings), err=True)
            for note in worktree_notes(Workspace.at(workspace.root), settings):
                click.echo(note, err=True)
            run_actors(workspace.root, NAMES, flags)
            return
        for mission in before.live_missions():
            if mission.kind == "worktree" and not (mission.ended or mission.cancelling):
                require_agents_of(mission, workspace)
        began, earlier = before.seq, set(before.missions) - set(before.live)

        def drained() -> bool:
            with opened.connection.unless_down():  # The actors wait for the server, and say why.
                return is_drained(view.sync(), since=began)
            return False

        run_actors(workspace.root, NAMES, flags, drained)
        state = view.sync()
    if as_json:
        print_json(status_json(state))
    else:
        print_text(status_text(state))
    missions = (state.missions[name] for name in state.missions if name not in earlier)
    worked = [mission for mission in missions if mission.kind == "worktree"]
    for step in steps_after_draining(state, worked):
        click.echo(step, err=True)
    baselines = (mission.checks.baseline for mission in worked if not mission.final)
    if any(baseline and baseline.tested and baseline.error for baseline in baselines):
        raise SystemExit(2)  # The check was run, and cannot work.
    is_done = all(mission.final for mission in worked) and not state.pulls.troubles
    raise SystemExit(0 if is_done else 1)


@click.command()
@click.argument("name", type=click.Choice(NAMES))
@cwd_option
def actor(cwd: Path, name: str) -> None:
    """Run one actor, and restart it if it crashes or gets stuck.

    \b
    Example, as a line of a Procfile:
      runner: automata actor runner
    """
    run_actors(cwd, [name], {})


@click.command()
@cwd_option
def stop(cwd: Path) -> None:
    """Stop the fleet and any `run`. Turns are interrupted, and the same command carries on.

    \b
    Example:
      automata stop
    """
    workspace = Workspace.at(cwd)
    state_dir = workspace.register() if workspace.known_id() else None
    if not state_dir or not _is_at_work(state_dir):
        click.echo("No fleet is running.")
        return
    deadline = time.monotonic() + STOP_SECONDS
    while _is_at_work(state_dir):
        if time.monotonic() > deadline:
            raise SetupError(f"Automata is still running after {STOP_SECONDS} s.")
        with contextlib.suppress(OSError):
            (state_dir / "stop").touch()
        time.sleep(0.05)
    click.echo("Stopped.")


def _is_at_work(state_dir: Path) -> bool:
    locks = ("run", *(f"actor-{name}" for name in NAMES))
    return any(is_held(state_dir / f"{name}.lock") for name in locks)
