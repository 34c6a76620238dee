"""The command line: a table of commands, each imported only when it runs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from events.errors import SetupError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Section -> command -> (module in automata.commands, summary). The module defines a click command
# of the same name; a name that Python reserves ends in an underscore.
SECTIONS: dict[str, dict[str, tuple[str, str]]] = {
    "Reach a goal": {
        "run": ("run", "Take one goal to passing tests."),
        "demo": ("demo", "Watch a run on an example, with no key and no spending."),
        "mcp": ("mcp", "Serve an editor over MCP, on stdio."),
        "doctor": ("doctor", "Check the set-up and say how to fix it."),
    },
    "See and undo": {
        "status": ("status", "Show the missions and what they cost."),
        "log": ("log", "Print the events."),
        "replay": ("replay", "Rebuild the projections from the log."),
        "triggers": ("triggers", "Show what the second opinions changed."),
        "why": ("why", "Tell the chain of causes behind a mission or an event."),
        "ui": ("ui", "Open the dashboard."),
        "rollback": ("rollback", "Restore the tree as it was before a round."),
    },
    "Answer and steer": {
        "inbox": ("inbox", "List what needs your answer."),
        "answer": ("inbox", "Answer a request."),
        "steer": ("steering", "Tell a mission's agent something."),
        "pause": ("steering", "Stop all spending until resumed."),
        "resume": ("steering", "Carry on after a pause."),
        "budget": ("steering", "Change a mission's cap, or today's."),
    },
    "The standing fleet": {
        "init": ("init", "Make a workspace, or adopt a repository."),
        "configure": ("configure", "Set the purpose, the caps, the check and Slack."),
        "purpose": ("purpose", "Show or revise the purpose."),
        "start": ("start", "Work through the queue, and keep going."),
        "stop": ("start", "Stop the fleet."),
        "mission": ("mission", "Add, list, show, diff, cancel or revert missions."),
        "service": ("service", "Start the fleet at login."),
        "join": ("join", "Lend this machine to a fleet on another."),
        "actor": ("start", "Run one actor, as the Procfile does."),
    },
    "Your data": {
        "export": ("transfer", "Write the log and its stored files to one file."),
        "import": ("transfer", "Read such a file into this workspace."),
        "gc": ("gc", "Remove old worktrees, checkpoints and transcripts."),
    },
    "Tools that need no server": {
        "integrity": ("integrity", "Tell whether the tests were weakened."),
        "analyze": ("analyze", "Print the session analysis of a stream-json file."),
        "report": ("report", "Check a subagent's report."),
        "agents": ("agents", "Generate subagents from capability families."),
        "setup": ("setup", "Prepare a project for interactive Claude Code."),
        "hook": ("hook", "Hooks for Claude Code."),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        defined = vars(import_module(f"automata.commands.{COMMANDS[cmd_name][0]}"))
        command: click.Command = defined.get(f"{cmd_name}_") or defined[cmd_name]
        return command

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        """From the table: a press of Tab must not wait for every command to be imported."""
        from click.shell_completion import CompletionItem

        names = (name for name in COMMANDS if name.startswith(incomplete))
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [*(CompletionItem(name, help=COMMANDS[name][1]) for name in names), *options]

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
                formatter.write_dl([(name, summary) for name, (_, summary) in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SetupError as error:
            click.echo(f"automata: {error}", err=True)
            ctx.exit(2)
        except OSError as error:
            if error.filename is None:  # A closed pipe, which click ends quietly, or our own fault.
                raise
            cause = f"{error.filename}: {error.strerror}"
            click.echo(f"automata: {cause}. Fix that, and run this again.", err=True)
            ctx.exit(2)
        except (KeyboardInterrupt, click.Abort):
            ctx.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="automata-fleet")
def cli() -> None:
    """Keep a coding agent working unattended, and believe only what was checked.

    \b
    Example:
      automata run --goal "Make slugify drop punctuation" --test "pytest -q"
    """
