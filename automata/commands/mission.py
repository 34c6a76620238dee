import sys
import textwrap
import time
from pathlib import Path
from typing import Any, get_args

import click

from actors.runtime.owner import Owner, find_mission
from automata.commands.log_source import used_workspace
from automata.commands.mission_add import add
from automata.commands.options import cwd_option, json_option, mission_options, settle_stagnation
from automata.reporting import mission_text, print_json, print_text, status_lines, status_text
from automata.workspace import Workspace
from events.check_results import PlanResult
from events.checks import CheckFinished
from projections.mission import Mission
from projections.text.json_reports import mission_report, status_report
from projections.text.stop_causes import StopKind, stop_cause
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
@click.option("--cause", type=click.Choice(get_args(StopKind)), help="Only those that it stopped.")
@cwd_option
@json_option
def list_(cwd: Path, as_json: bool, cause: str | None) -> None:
    """List every mission, with what stopped it.

    \b
    Example:
      automata mission list --cause weakened_tests
    """
    state, running = Workspace.at(cwd).look()
    causes = ((each, stop_cause(state, each)) for each in state.listed_missions())
    picked = [each for each, found in causes if found and found.kind == cause] if cause else None
    if as_json:
        only = {} if picked is None else {"missions": [mission_report(state, m) for m in picked]}
        print_json(status_report(state) | only)
    elif picked is None:
        print_text(status_text(state, limit=None, running=running))
    else:
        lines = (line for each in picked for line in status_lines(state, each, running))
        print_text("\n".join(lines) or "No mission has stopped for that cause.")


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
    if found.parts:
        print_text(f"Split into {', '.join(found.parts)}, which share its cap.\n")
    if found.whole:
        print_text(f"Part of {found.whole.mission}, whose cap it shares.\n")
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
    from actors.runtime.git.unchecked_work import keep_unchecked_work
    from automata.history.diffs import whole_change
    from toolkit.git.differences import whole_patch

    with used_workspace(cwd).open() as opened:
        state, main = opened.site.view().sync(), open_root(opened.site)
        found = find_mission(state, name)
        keep_unchecked_work(opened.site, state, found)
        trees = whole_change(opened.site, main, found)
        patch = whole_patch(main, *trees) if trees else ""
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
        owner = Owner(opened.site)
        ended = cancel_mission(opened, owner, name)
    print_text(cancellation_text(owner.view.state, ended))
    if ended.outcome == "passed":
        raise SystemExit(1)


@mission.command()
@click.argument("name", metavar="ID")
@click.option("--hint", default="", help="What its agent should try.")
@mission_options
@cwd_option
def retry(cwd: Path, name: str, hint: str, until: str | None, **flags: Any) -> None:
    """Put a mission that stopped short back in the queue. Its rounds and cost carry over.

    \b
    Example:
      automata mission retry M-001 --max-loops 15 --hint "The rate is a percentage"
    """
    from automata.operations.retry import retry_mission
    from automata.preflight.mission import deadline_from

    if flags["goal"] is not None or flags["goal_file"]:
        raise SetupError("A retry keeps its goal. For another, use `automata mission add`.")
    settle_stagnation(flags)
    deadline = None if until is None else deadline_from(until, time.time())
    with used_workspace(cwd).open() as opened:
        owner = Owner(opened.site)
        print_text(retry_mission(opened, owner, name, flags, hint=hint, deadline=deadline))


@mission.command()
@click.argument("name", metavar="ID")
@click.argument("text", nargs=-1)
@cwd_option
def revise(cwd: Path, name: str, text: tuple[str, ...]) -> None:
    """Ask for changes to delivered work, or queue a cancelled or reverted goal again.

    \b
    Example:
      automata mission revise M-001 "Quote fields that hold a newline too"
    """
    from automata.operations.revise import revise_mission

    with used_workspace(cwd).open() as opened:
        print_text(revise_mission(opened, Owner(opened.site), name, " ".join(text)))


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
