"""Options that every command spells the same way."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO, TypeVar

import click

from toolkit.errors import SetupError

cwd_option = click.option(
    "--cwd",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="The project's folder.  [default: the current one]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

Command = TypeVar("Command", bound=Callable[..., Any])

# Values stay text here: `automata.config.settings` checks them, the same way for every source.
MISSION_OPTIONS = (
    click.option("--goal", help="What should be true when the work is done."),
    click.option(
        "--goal-file",
        type=click.File(encoding="utf-8-sig"),
        help="Read the goal from a file, or - for stdin.",
    ),
    click.option("--test", metavar="CMD", help="The check.  [default: the project's usual one]"),
    click.option(
        "--quick-test",
        metavar="CMD",
        help="Runs first after each turn. It cannot pass the mission.",
    ),
    click.option("--max-loops", metavar="N", help="The most rounds.  [default: 10]"),
    click.option("--budget-usd", metavar="USD", help="The cap, or none.  [default: 10]"),
    click.option("--budget-tokens", metavar="N", help="A cap in tokens, or none.  [default: none]"),
    click.option("--prices", metavar="IN/CACHED/OUT", help="Codex's dollars for a million tokens."),
    click.option("--billing", metavar="KIND", help="auto, api or subscription."),
    click.option("--until", metavar="TIME", help="A deadline, such as 07:00."),
    click.option(
        "--on-limit", metavar="WHAT", help="At a usage limit: wait or stop.  [default: wait]"
    ),
    click.option("--stagnation", metavar="N", help="End after N equal failures.  [default: 3]"),
    click.option("--no-stagnation", is_flag=True, help="Never end for equal failures."),
    click.option(
        "--plan/--no-plan", default=None, help="Write a spec and tests first.  [default: plan]"
    ),
    click.option(
        "--trigger/--no-trigger", default=None, help="Get a second opinion.  [default: trigger]"
    ),
    click.option(
        "--verify-spec/--no-verify-spec",
        default=None,
        help="Insist on a verifier's approval, or ask for none.  [default: it is asked]",
    ),
    click.option(
        "--test-changes",
        metavar="judge|owner",
        help="Who rules on changed tests.  [default: judge]",
    ),
    click.option("--refactor", is_flag=True, default=None, help="No planned test need fail first."),
    click.option(
        "--tolerate-failing",
        is_flag=True,
        default=None,
        help="Tests that fail already may stay red.",
    ),
    click.option(
        "--expect-hang",
        is_flag=True,
        default=None,
        help="The check hangs now, and the goal is to fix that.",
    ),
    click.option(
        "--allow-test-changes",
        metavar="PATH",
        multiple=True,
        help="Tests here may change. Repeatable.",
    ),
    click.option("--agent", metavar="KIND", help="claude, codex or command.  [default: claude]"),
    click.option("--agent-cmd", metavar="CMD", help="The agent's program, or the plain command."),
    click.option("--model", help="The worker's model."),
    *(
        click.option(f"--{prefix}-{key}", metavar=metavar, help=f"The {role}'s {what}.")
        for prefix, role in (("review", "reviewer"), ("verify", "verifier"))
        for key, metavar, what in (
            ("agent", "KIND", "agent, if not the worker's"),
            ("cmd", "CMD", "program"),
            ("model", "MODEL", "model"),
        )
    ),
    click.option(
        "--deliver", metavar="HOW", help="A queued mission's: land, branch or pr.  [default: land]"
    ),
    click.option("--base", metavar="REF", help="What its branch is made from, as origin/main."),
    click.option("--sandbox", metavar="WHEN", help="auto, required or off."),
    click.option("--agent-timeout", metavar="SECONDS", help="For one turn.  [default: 1800]"),
    click.option("--test-timeout", metavar="SECONDS", help="For one check.  [default: 600]"),
)


def mission_options(command: Command) -> Command:
    for option in reversed(MISSION_OPTIONS):
        command = option(command)
    return command


def mission_flag_names() -> list[str]:
    command = click.command()(mission_options(lambda: None))
    return [option.name for option in command.params if option.name]


def settle_stagnation(flags: dict[str, Any]) -> None:
    if flags["no_stagnation"] and flags["stagnation"] is not None:
        raise SetupError("Give either --stagnation or --no-stagnation.")
    if flags["no_stagnation"]:
        flags["stagnation"] = 0


def goal_from(flags: dict[str, Any]) -> str:
    """Settle the flags that exclude each other, and return the goal."""
    settle_stagnation(flags)
    if (flags["goal"] is None) == (flags["goal_file"] is None):
        raise SetupError("Give either --goal or --goal-file.")
    try:
        return str(flags["goal_file"].read() if flags["goal_file"] else flags["goal"])
    except UnicodeDecodeError as error:
        raise SetupError("The goal's file is not UTF-8 text. Save it as UTF-8.") from error


def place_of(file: TextIO | None, root: Path) -> str:
    """Below the root, or else absolute. Empty for a pipe, which is another file each time."""
    if not file or not (path := Path(file.name).resolve()).is_file():
        return ""
    return str(path.relative_to(root) if path.is_relative_to(root) else path)
