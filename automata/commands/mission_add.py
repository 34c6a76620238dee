import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import click
from msgspec.structs import replace

from actors.runtime.owner import Owner, conceal_order, numbered
from automata.commands.options import (
    cwd_option,
    goal_from,
    json_option,
    mission_options,
    place_of,
    settle_stagnation,
)
from automata.operations.backlog import (
    Additions,
    additions,
    additions_report,
    additions_text,
    earlier_files,
)
from automata.reporting import print_json, print_text
from automata.workspace import Opened, Workspace
from events.base import Event
from events.issues import Remark
from events.owner import BacklogEntry, MissionQueued
from events.settings import Settings
from projections.rules.issues import queueing, taken_by
from projections.state import State
from projections.text.json_reports import mission_report
from toolkit.errors import SetupError


@click.command()
@mission_options
@click.option(
    "--from",
    "backlog",
    type=click.File(encoding="utf-8-sig"),
    help="One mission for each open item of a Markdown checklist or a prd.json.",
)
@click.option("--issue", metavar="N", help="A GitHub issue, by its number or URL.")
@click.option("--dry-run", is_flag=True, help="Show what would be queued, and its cost.")
@click.option("--title", default="", help="[default: the goal's first line]")
@click.option("--criterion", "criteria", multiple=True, help="A success criterion. Repeatable.")
@click.option("--priority", type=click.IntRange(-1000, 1000), default=0, help="Higher goes first.")
@click.option("--depends-on", metavar="ID", multiple=True, help="Wait for this mission to pass.")
@cwd_option
@json_option
def add(
    cwd: Path, as_json: bool, backlog: TextIO | None, issue: str | None, dry_run: bool, **flags: Any
) -> None:
    """Queue a mission, or a backlog of them.

    \b
    Example:
      automata mission add --goal "Add a --csv flag" --criterion "Commas are quoted"
      automata mission add --from TODO.md --dry-run
      automata mission add --issue 12 --deliver pr
    """
    workspace = Workspace.at(cwd)
    if issue is not None:
        if backlog or flags["goal"] is not None or flags["goal_file"]:
            raise SetupError("--issue gives the goal. Leave out --goal, --goal-file and --from.")
        _add_issue(workspace, issue, flags, dry_run=dry_run, as_json=as_json)
    elif backlog:
        _add_backlog(workspace, backlog, flags, dry_run=dry_run, as_json=as_json)
    elif flags["goal"] is None and flags["goal_file"] is None:
        raise SetupError("Give --goal, --goal-file, --from or --issue.")
    else:
        _add_one(workspace, goal_from(flags), flags, dry_run=dry_run, as_json=as_json)


def _add_one(
    workspace: Workspace, goal: str, flags: dict[str, Any], *, dry_run: bool, as_json: bool
) -> None:
    if flags["goal_file"]:
        from toolkit.backlog.reading import is_backlog

        if is_backlog(goal):
            click.echo("Note: this is one mission. --from makes one of each open item.", err=True)
    draft = _checked(workspace, goal, flags)
    if dry_run:
        _show(Additions([numbered(workspace.state(), draft)], [], 0), None, as_json=as_json)
        return
    with workspace.open() as opened:
        owner = Owner(opened.site)
        name = owner.add(draft)
        _say_what_is_next(opened)
    _show_one(owner.view.state, name, as_json=as_json)


def _add_issue(
    workspace: Workspace, reference: str, flags: dict[str, Any], *, dry_run: bool, as_json: bool
) -> None:
    from actors.runtime.issues import as_mission
    from automata.config.settings import given_settings
    from automata.operations.issues import read_issue
    from automata.preflight.mission import require_repository

    settle_stagnation(flags)
    require_repository(workspace)
    issue = read_issue(workspace, Settings(**given_settings(workspace, flags)), reference)
    draft = as_mission(_checked(workspace, issue.goal, flags), issue.origin, issue.goal)

    def plan(state: State) -> Additions:
        known = taken_by(state, issue.origin)
        return Additions([], [known.id], 0) if known else Additions([numbered(state, draft)], [], 0)

    if dry_run:
        _show(plan(workspace.state()), None, as_json=as_json)
        return
    added, state = _queue(workspace, draft, [draft.goal], plan, issue.remarks)
    (name,) = added.known or [added.new[0].mission]
    if added.known:
        click.echo(f"Issue #{issue.origin.number} is {name} already. Nothing was queued.", err=True)
    _show_one(state, name, as_json=as_json)


def _add_backlog(
    workspace: Workspace, file: TextIO, flags: dict[str, Any], *, dry_run: bool, as_json: bool
) -> None:
    from toolkit.backlog.reading import read_backlog

    if flags["goal"] is not None or flags["goal_file"] or flags["title"]:
        raise SetupError("--from gives the goals and titles. Leave out --goal and --title.")
    settle_stagnation(flags)
    items, place = read_backlog(file), place_of(file, workspace.root)
    longest = max((item.goal for item in items), key=len)
    draft = _checked(workspace, longest, flags, BacklogEntry(place))

    def plan(state: State) -> Additions:
        return additions(state, items, draft, earlier_files(state, place, workspace.root))

    if dry_run:
        _show(plan(workspace.state()), None, as_json=as_json)
        return
    goals = [item.goal for item in items if not item.done]
    _show(*_queue(workspace, draft, goals, plan), as_json=as_json)


def _queue(
    workspace: Workspace,
    draft: MissionQueued,
    goals: list[str],
    plan: Callable[[State], Additions],
    remarks: tuple[Remark, ...] = (),
) -> tuple[Additions, State]:
    """Queue what `plan` finds new. It is asked again if the log grows meanwhile."""
    plans = []

    def events(state: State) -> list[Event]:
        plans.append(plan(state))
        return [event for mission in plans[-1].new for event in queueing(mission, remarks)]

    with workspace.open() as opened:
        owner = Owner(opened.site)
        conceal_order(opened.site, draft.settings, draft.policy, *goals)
        if owner.act(events):
            _say_what_is_next(opened)
    return plans[-1], owner.view.state


def _checked(
    workspace: Workspace, goal: str, flags: dict[str, Any], backlog: BacklogEntry | None = None
) -> MissionQueued:
    """A mission that is fit to be queued, but has no id yet."""
    from automata.preflight.billing import describe_limits
    from automata.preflight.mission import check_mission, deadline_from, require_repository

    require_repository(workspace)
    until = flags["until"]
    details = {name: flags[name] for name in ("title", "criteria", "priority", "depends_on")}
    details["deadline"] = None if until is None else deadline_from(until, time.time())
    order = check_mission(workspace, goal, flags, in_place=False)
    billing, *notes = order.notes
    state, running = workspace.look()
    if running and state.standing:  # Its day's cap binds, whatever the config says by now.
        in_force = replace(order.settings, daily_budget_usd=state.settings.daily_budget_usd)
        billing = billing.replace(describe_limits(order.settings), describe_limits(in_force))
    click.echo("\n".join([billing, *notes]), err=True)
    details |= {"folder": order.folder, "policy": order.policy, "backlog": backlog}
    return MissionQueued("", goal, order.settings, **details)


def _say_what_is_next(opened: Opened) -> None:
    if not opened.fleet_is_up():
        click.echo("Queued. `automata start --drain` works through the queue.", err=True)


def _show_one(state: State, name: str, *, as_json: bool) -> None:
    if as_json:
        print_json(mission_report(state, state.missions[name]))
    else:
        print_text(name)


def _show(added: Additions, state: State | None, *, as_json: bool) -> None:
    """`state` is None after a dry run."""
    if as_json:
        print_json(additions_report(added, state))
    else:
        print_text(additions_text(added, dry_run=not state))
