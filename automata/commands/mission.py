import time
from pathlib import Path
from typing import Any

import click

from actors.owner import Owner, find_mission
from automata.commands.options import cwd_option, goal_from, json_option, mission_options
from automata.history.record import used_workspace
from automata.reporting import mission_text, print_json, print_text, status_text
from automata.workspace import Workspace
from events.codec import map_text
from events.errors import SetupError
from events.owner import MissionReverted
from events.purpose import TrialJudged
from projections.reports import mission_report, status_report
from projections.state import State


@click.group()
def mission() -> None:
    """The queue that `automata start` works through.

    \b
    Example:
      automata mission add --goal "Add a --csv flag" --test "pytest -q"
    """


@mission.command()
@mission_options
@click.option("--title", default="", help="[default: the goal's first line]")
@click.option("--criterion", "criteria", multiple=True, help="A success criterion. Repeatable.")
@click.option("--priority", type=click.IntRange(-1000, 1000), default=0, help="Higher goes first.")
@click.option("--depends-on", metavar="ID", multiple=True, help="Wait for this mission to pass.")
@cwd_option
@json_option
def add(cwd: Path, as_json: bool, until: str | None, **flags: Any) -> None:
    """Queue a mission.

    \b
    Example:
      automata mission add --goal "Add a --csv flag" --criterion "Commas are quoted"
    """
    from automata.ordering.orders import deadline_from, make_order, require_repository

    goal, workspace = goal_from(flags), Workspace.at(cwd)
    require_repository(workspace)
    order = make_order(workspace, goal, flags, in_place=False)
    details = {name: flags[name] for name in ("title", "criteria", "priority", "depends_on")}
    details["deadline"] = None if until is None else deadline_from(until, time.time())
    click.echo("\n".join(order.notes), err=True)
    with workspace.open() as opened:
        owner = Owner(opened.site)
        name = owner.queue(
            goal, order.settings, folder=order.folder, policy=order.policy, **details
        )
    if as_json:
        print_json(mission_report(owner.view.state, owner.view.state.missions[name]))
    else:
        print_text(name)


@mission.command("list")
@cwd_option
@json_option
def list_(cwd: Path, as_json: bool) -> None:
    """List every mission.

    \b
    Example:
      automata mission list --json
    """
    state, running = Workspace.at(cwd).look()
    if as_json:
        print_json(status_report(state))
    else:
        print_text(status_text(state, limit=None, running=running))


@mission.command()
@click.argument("name", metavar="ID")
@cwd_option
@json_option
def show(cwd: Path, as_json: bool, name: str) -> None:
    """Show one mission, with its evidence and gaps.

    \b
    Example:
      automata mission show M-001
    """
    state, running = Workspace.at(cwd).look()
    found = find_mission(state, name)
    if as_json:
        print_json(mission_report(state, found))
        return
    criteria = "".join(f"\n  - {criterion}" for criterion in found.queued.criteria)
    print_text(f"{found.queued.goal}{criteria}\nCheck: {found.settings.test}\n")
    print_text(mission_text(state, found, running=running))


@mission.command()
@click.argument("name", metavar="ID")
@cwd_option
def diff(cwd: Path, name: str) -> None:
    """Print one mission's change, as of its latest check.

    \b
    Example:
      automata mission diff M-001 | less
    """
    from actors.git.trees import open_root

    with used_workspace(cwd).open() as opened:
        found = find_mission(opened.site.view().sync(), name)
        if found.latest:
            main = open_root(opened.site)
            # A landed commit can go with its branch, and the last checkpoint with `gc`.
            after = (found.landed and main.tip_of(found.landed.commit)) or found.latest
            patch = main.run("diff-tree", "-r", "-p", "-M", found.origin, after)
            click.echo(patch.encode(errors="surrogateescape"), nl=bool(patch))


@mission.command()
@click.argument("name", metavar="ID")
@cwd_option
def cancel(cwd: Path, name: str) -> None:
    """End a mission for good. Its work stays where it is, and nothing of it lands.

    \b
    Example:
      automata mission cancel M-001
    """
    from automata.actions.cancelling import cancel_mission

    with used_workspace(cwd).open() as opened:
        ended = cancel_mission(opened, Owner(opened.site), name)
    if ended.outcome == "passed":
        print_text(
            f"{ended.id} had already landed. `automata mission revert {ended.id}` undoes it."
        )
        raise SystemExit(1)
    print_text(f"{ended.id} is {ended.outcome or 'being cancelled'}.")


@mission.command()
@click.argument("name", metavar="ID")
@mission_options
@cwd_option
def retry(cwd: Path, name: str, until: str | None, **flags: Any) -> None:
    """Put a mission that stopped short back in the queue. Its rounds and cost carry over.

    \b
    Example:
      automata mission retry M-001 --max-loops 15
    """
    from automata.ordering.orders import deadline_from, make_order

    workspace = used_workspace(cwd)
    with workspace.open() as opened:
        owner = Owner(opened.site)
        found = find_mission(owner.view.sync(), name)
        if found.queued.chore:
            raise SetupError(f"{found.id} is a planner's session. `automata resume` asks again.")
        if flags["goal"] or flags["goal_file"] or found.queued.in_place:
            raise SetupError("A retry keeps its goal, and one from `run` is resumed by `run`.")
        flags["goal"] = found.queued.goal
        goal = goal_from(flags)
        earlier = map_text(found.settings, opened.site.reveal)
        changed = {key: value for key, value in flags.items() if value not in (None, ())}
        # A setting with no flag, such as `prepare`, is read again: it may be what was mended.
        own = {*flags, *(["land_branch"] if found.onto else [])}
        kept = {k: "none" if value is None else value for k, value in earlier.items() if k in own}
        order = make_order(workspace, goal, kept | changed, in_place=False)
        deadline = None if until is None else deadline_from(until, time.time())
        owner.resume(found.id, order.settings, policy=order.policy, deadline=deadline)
    print_text(f"{found.id} is back in the queue.")


@mission.command()
@click.argument("name", metavar="ID")
@cwd_option
def revert(cwd: Path, name: str) -> None:
    """Undo a landed mission, or an improvement, with a new commit.

    \b
    Example:
      automata mission revert M-001
    """
    from actors.checker.landing.missions import revert as revert_commit
    from actors.git.trees import open_root

    with used_workspace(cwd).open() as opened:
        owner = Owner(opened.site)
        found = find_mission(owner.view.sync(), name)
        if found.id in owner.view.state.improvements.latest:
            owner.act(lambda state: [_undoing(state, found.id)])
            later = "" if opened.fleet_is_up() else " at the next `automata start`"
            print_text(f"{found.id} is being undone{later}.")
            return
        if found.reverted:
            raise SetupError(f"{found.id} has been reverted already.")
        if not found.landed:
            raise SetupError(f"{found.id} landed nothing. For a `run`, see `automata rollback`.")
        commit = revert_commit(open_root(opened.site), found)
        owner.act(lambda _: [MissionReverted(found.id, commit)])
    print_text(f"Reverted on {found.landed.branch} as {commit[:12]}.")


def _undoing(state: State, name: str) -> TrialJudged:
    improvement = state.improvements.latest[name]
    if not improvement.in_force:
        raise SetupError(f"{name} is not in force: it is {improvement.status}.")
    for later in state.improvements.latest.values():
        if (
            later.in_force
            and later.target == improvement.target
            and later.since > improvement.since
        ):
            raise SetupError(f"{later.id} has changed the {later.target} since. Revert that first.")
    return TrialJudged(name, keep=False, reason="The owner undid it.")
