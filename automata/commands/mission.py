import os
import sys
import textwrap
import time
from pathlib import Path
from typing import Any

import click

from actors.runtime.owner import Owner, find_mission
from automata.commands.log_source import used_workspace
from automata.commands.mission_add import add
from automata.commands.options import cwd_option, goal_from, json_option, mission_options
from automata.reporting import mission_text, print_json, print_text, status_text
from automata.workspace import Workspace
from events.check_results import PlanResult
from events.checks import CheckFinished
from events.log.codec import map_text
from projections.mission import Mission
from projections.text.json_reports import mission_report, status_report
from toolkit.errors import SetupError


@click.group()
def mission() -> None:
    """The queue that `automata start` works through.

    \b
    Example:
      automata mission add --goal "Add a --csv flag" --test "pytest -q"
    """


mission.add_command(add)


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
    """Show one mission, with its spec, evidence and gaps.

    \b
    Example:
      automata mission show M-001
    """
    workspace = Workspace.at(cwd)
    state, running = workspace.look()
    found = find_mission(state, name)
    spec = _spec_of(workspace, found)
    if as_json:
        said = {"agent_summary": found.turns.summary, "agent_doubts": found.turns.account.caveats}
        print_json(mission_report(state, found) | said | {"spec": spec or None})
        return
    criteria = "".join(f"\n  - {criterion}" for criterion in found.queued.criteria)
    prepared = "".join(f"Prepare: {command}\n" for command in found.delivery.prepared)
    print_text(f"{found.queued.goal}{criteria}\nCheck: {found.check_line}\n{prepared}")
    if spec:
        print_text(f"Spec\n{textwrap.indent(spec.strip(), '  ')}\n")
    print_text(mission_text(state, found, running=running))
    if summary := found.turns.summary:
        print_text(f"The agent's summary, in its words\n{textwrap.indent(summary, '  ')}")


def _spec_of(workspace: Workspace, found: Mission) -> str:
    """From the log, since the state keeps little of a mission that is over."""
    if not found.checks.spec_seq:
        return ""
    with workspace.open() as opened:
        match opened.site.log.event(found.checks.spec_seq):
            case CheckFinished(result=PlanResult(spec=spec)):
                return spec
    return ""


@mission.command()
@click.argument("name", metavar="ID")
@cwd_option
def diff(cwd: Path, name: str) -> None:
    """Print one mission's change, with what a turn that was cut short has left.

    \b
    Example:
      automata mission diff M-001 | less
    """
    from actors.runtime.git.trees import open_root
    from actors.runtime.git.unchecked_work import keep_unchecked_work, work_so_far
    from automata.history.diffs import patch_between

    with used_workspace(cwd).open() as opened:
        state, main = opened.site.view().sync(), open_root(opened.site)
        found = find_mission(state, name)
        keep_unchecked_work(opened.site, state, found)
        # A landed commit can go with its branch, and the last checkpoint with `gc`.
        landed = found.delivery.landed and main.tip_of(found.delivery.landed.commit)
        after = landed or work_so_far(opened.site, main, found)
        patch = patch_between(opened.site, found.checks.origin, after) if after else ""
    if not patch:
        click.echo(f"{found.id} has changed nothing.", err=True)
    elif sys.stdout.isatty():  # What an agent wrote must not redraw the terminal.
        print_text(patch)
    else:
        click.echo(patch.encode(errors="surrogateescape"))


@mission.command()
@click.argument("name", metavar="ID")
@cwd_option
def cancel(cwd: Path, name: str) -> None:
    """End a mission for good. Its work stays where it is, and nothing of it lands.

    \b
    Example:
      automata mission cancel M-001
    """
    from automata.operations.cancel import cancel_mission, cancellation_text

    with used_workspace(cwd).open() as opened:
        ended = cancel_mission(opened, Owner(opened.site), name)
    print_text(cancellation_text(ended))
    if ended.outcome == "passed":
        raise SystemExit(1)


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
    from automata.preflight.mission import check_mission, deadline_from

    workspace = used_workspace(cwd)
    with workspace.open() as opened:
        owner = Owner(opened.site)
        found = find_mission(owner.view.sync(), name)
        _require_retriable(found, flags)
        flags["goal"] = found.queued.goal
        goal = goal_from(flags)
        earlier = map_text(found.settings, opened.site.reveal)
        order = check_mission(workspace, goal, _retry_flags(found, earlier, flags), in_place=False)
        deadline = None if until is None else deadline_from(until, time.time())
        anew = bool(flags["test"])  # A new --test is the whole check.
        owner.resume(
            found.id, order.settings, policy=order.policy, deadline=deadline, drop_added_check=anew
        )
    print_text(f"{found.id} is back in the queue.")


def _require_retriable(found: Mission, flags: dict[str, Any]) -> None:
    if found.kind == "planner_task":
        raise SetupError(f"{found.id} is a planner's session. `automata resume` asks again.")
    if found.final:
        raise SetupError(
            f"{found.id} is over ({found.outcome}). `automata mission add` queues a new one."
        )
    if found.kind == "run":
        raise SetupError(f"{found.id} is from `automata run`. The same `run` again resumes it.")
    if flags["goal"] is not None or flags["goal_file"]:
        raise SetupError("A retry keeps its goal. For another, use `automata mission add`.")


def _retry_flags(found: Mission, earlier: dict[str, Any], flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given now, over the mission's earlier settings.

    A setting with no flag, such as `prepare`, is read again: it may be what was mended.
    """
    from adapters.agents.claude.account import API_KEYS

    kept = {name: earlier[name] for name in flags if name in earlier}
    if kept.get("billing") == "subscription" and kept.get("budget_usd") is None:
        kept.pop("budget_usd", None)  # The subscription lifted it, and may no longer be who pays.
    if not any(map(os.environ.get, API_KEYS)):  # Only then is there no choice to keep.
        kept.pop("billing", None)
    if found.delivery.onto and "land_branch" in earlier:  # Its worktree is based on that branch.
        kept["land_branch"] = earlier["land_branch"]
    spelt = {name: "none" if value is None else value for name, value in kept.items()}
    return spelt | {name: value for name, value in flags.items() if value not in (None, ())}


@mission.command()
@click.argument("name", metavar="ID")
@cwd_option
def revert(cwd: Path, name: str) -> None:
    """Undo a landed mission, or an improvement, with a new commit.

    \b
    Example:
      automata mission revert M-001
    """
    from automata.operations.revert import revert_mission

    with used_workspace(cwd).open() as opened:
        print_text(revert_mission(opened, name))
