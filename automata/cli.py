"""The command line: a table of commands, each imported only when it runs."""

import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from toolkit.errors import SetupError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


class CommandEntry(NamedTuple):
    """One command's row in the table.

    The module defines a click command of the entry's name, or of that and an underscore.
    """

    module: str  # In automata.commands.
    summary: str


SECTIONS: dict[str, dict[str, CommandEntry]] = {
    "Reach a goal": {
        "run": CommandEntry("run", "Take one goal to passing tests."),
        "demo": CommandEntry("demo", "Watch a run on an example, with no key and no spending."),
        "mcp": CommandEntry("mcp", "Serve an editor over MCP, on stdio."),
        "doctor": CommandEntry("doctor", "Check the set-up and say how to fix it."),
    },
    "See and undo": {
        "status": CommandEntry("status", "Show the missions and what they cost."),
        "digest": CommandEntry("digest", "Tell what happened overnight, and what needs you."),
        "log": CommandEntry("log", "Print the events."),
        "replay": CommandEntry("replay", "Rebuild the projections from the log."),
        "triggers": CommandEntry("triggers", "Show what the second opinions changed."),
        "why": CommandEntry("why", "Tell the chain of causes behind a mission or an event."),
        "ui": CommandEntry("ui", "Open the dashboard."),
        "rollback": CommandEntry("rollback", "Restore the tree as it was before a round."),
    },
    "Answer and steer": {
        "inbox": CommandEntry("inbox", "List what needs you."),
        "answer": CommandEntry("inbox", "Answer a request."),
        "steer": CommandEntry("steering", "Tell a mission's agent something."),
        "pause": CommandEntry("steering", "Stop all spending until resumed."),
        "resume": CommandEntry("steering", "Carry on after a pause."),
        "budget": CommandEntry("steering", "Change a mission's cap, or today's."),
    },
    "The standing fleet": {
        "init": CommandEntry("init", "Make a workspace, or adopt a repository."),
        "configure": CommandEntry("configure", "Set the purpose, the caps, the check and Slack."),
        "purpose": CommandEntry("purpose", "Show or revise the purpose."),
        "start": CommandEntry("start", "Work through the queue, and keep going."),
        "stop": CommandEntry("start", "Stop the fleet and any `run`."),
        "mission": CommandEntry("mission", "Add, list, show, diff, cancel or revert missions."),
        "service": CommandEntry("service", "Start the fleet at login."),
        "join": CommandEntry("join", "Lend this machine to a fleet on another."),
        "actor": CommandEntry("start", "Run one actor, as the Procfile does."),
    },
    "Your data": {
        "export": CommandEntry("transfer", "Write the log and its stored files to one file."),
        "import": CommandEntry("transfer", "Read such a file into this workspace."),
        "recover": CommandEntry("recover", "Go on from a log that is short or damaged."),
        "gc": CommandEntry("gc", "Remove old worktrees, checkpoints and transcripts."),
    },
    "Tools that need no server": {
        "integrity": CommandEntry("integrity", "Tell whether the tests were weakened."),
        "analyze": CommandEntry("analyze", "Print the session analysis of a stream-json file."),
        "report": CommandEntry("report", "Check a subagent's report."),
        "agents": CommandEntry("agents", "Generate subagents from capability families."),
        "setup": CommandEntry("setup", "Prepare a project for interactive Claude Code."),
        "hook": CommandEntry("hook", "Hooks for Claude Code."),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}


class Commands(click.Group):
    """Finds commands in the table, and turns their failures into messages and exit codes."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        defined = vars(import_module(f"automata.commands.{COMMANDS[cmd_name].module}"))
        command: click.Command = defined.get(f"{cmd_name}_") or defined[cmd_name]
        return command

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        """Complete a command's name.

        From the table: a press of Tab must not wait for every command to be imported.
        """
        from click.shell_completion import CompletionItem

        names = (name for name in COMMANDS if name.startswith(incomplete))
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [*(CompletionItem(name, help=COMMANDS[name].summary) for name in names), *options]

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if close := get_close_matches(args[0], COMMANDS, 1, cutoff=0.7):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name, entry.summary) for name, entry in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (KeyboardInterrupt, click.Abort):
            ctx.exit(130)

    def main(self, *arguments: Any, **options: Any) -> Any:
        """A reader that has gone, as in `| head`, does not get this far: click ends quietly."""
        _let_any_text_be_printed()
        try:
            return super().main(*arguments, **options)
        except (SetupError, OSError) as error:
            from automata.failures import explain

            with suppress(OSError):
                click.echo(f"automata: {explain(error)}", err=True)
            _drop_unwritable_output()
            sys.exit(2)


def _let_any_text_be_printed() -> None:
    """Standard output may be closed, or have an encoding that lacks some of a result's letters."""
    if sys.stdout is None:
        sys.stdout = open(os.devnull, "w")  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")


def _drop_unwritable_output() -> None:
    """Python would try to write it again as it exits, and report that in its own way."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="automata-fleet")
def cli() -> None:
    """Keep a coding agent working unattended, and believe only what was checked.

    \b
    Example:
      automata run --goal "Make slugify drop punctuation" --test "pytest -q"
    """
