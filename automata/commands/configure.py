import os
import sys
from pathlib import Path
from typing import Any

import click

from actors.runtime.owner import Owner
from automata.chat.manifest import manifest
from automata.chat.setup import chat_options, configure_chat
from automata.commands.options import cwd_option
from automata.config.project_file import CONFIG, set_keys
from automata.config.settings import given_settings, parse_setting
from automata.operations.init import commit_config, require_branch_names
from automata.operations.purpose import checked_words, state_purpose
from automata.preflight.mission import require_repository, require_startable
from automata.preflight.worktree import require_check_in_worktree
from automata.workspace import Workspace
from events.settings import Settings
from toolkit.conventions.usual_command import usual_test_command
from toolkit.errors import SetupError
from toolkit.git.locate import locate

QUESTIONS = {
    "test": "The command that checks the work",
    "budget_usd": "The cap per mission, in dollars",
    "daily_budget_usd": "The cap per day, in dollars",
}
OTHERS = ("workers", "prepare", "land_branch", "billing")


@click.command()
@click.option("--purpose", "words", metavar="TEXT", help="What the fleet is for, in your words.")
@click.option("--test", metavar="CMD", help="The check.  [default: the usual one, or a plan's]")
@click.option("--budget-usd", metavar="USD", help="The cap per mission, or none.  [default: 10]")
@click.option("--daily-budget-usd", metavar="USD", help="The cap per day, or none.  [default: 25]")
@click.option("--workers", metavar="N", help="Missions at once.  [default: 1]")
@click.option("--prepare", metavar="CMD", help="Makes a fresh worktree usable, such as npm ci.")
@click.option("--land-branch", metavar="NAME", help="Where passed missions land.")
@click.option("--billing", metavar="KIND", help="auto, api or subscription.")
@click.option("--ask/--no-ask", default=None, help="Ask for the rest.  [default: with no flag]")
@chat_options
@cwd_option
def configure(cwd: Path, ask: bool | None, words: str | None, **flags: Any) -> None:
    """Set the purpose, the check, the caps and Slack. With no flag it asks. It spends nothing.

    \b
    Example:
      automata configure --purpose "Keep the importers fast and right" --test "pytest -q"
    """
    if flags.pop("slack_manifest"):
        click.echo(manifest(locate(cwd)[0]), nl=False)
        return
    workspace = Workspace.at(Workspace.at(cwd).root)
    require_repository(workspace)
    known = given_settings(workspace, {})
    chosen = {
        name: parse_setting(name, flags[name], f"--{name.replace('_', '-')}")
        for name in (*QUESTIONS, *OTHERS)
        if flags[name] is not None
    }
    no_flag = words is None and all(value in (None, ()) for value in flags.values())
    asking = no_flag if ask is None else ask
    if "test" not in known and (founded := workspace.state().purpose.check):
        known["test"] = founded
    has_check = "test" in known or "test" in chosen
    if asking:
        words = words or _ask_purpose(workspace)
        if not has_check:  # Offered as the default.
            try:
                known["test"] = usual_test_command(workspace.root) or ""
            except SetupError as ambiguous:
                click.echo(ambiguous, err=True)
        chosen |= _ask_settings(workspace, known, chosen)
    elif words is not None and not has_check:
        chosen |= {"test": usual} if (usual := usual_test_command(workspace.root)) else {}
    elif no_flag:
        click.echo("Nothing was given to set. See `automata configure --help`.", err=True)
    words = None if words is None else checked_words(words)
    settings = Settings(**known | chosen)
    _require_usable(workspace, settings, checking="test" in chosen or bool(words and settings.test))
    _store(workspace, chosen, words)
    if words and not settings.test:
        click.echo("There is no check yet, so the first plan will propose one. --test sets yours.")
    may_ask = sys.stdin.isatty() and ask is not False
    configure_chat(workspace, flags, offer=asking and may_ask, may_ask=may_ask)


def _ask(question: str, default: str | None) -> str:
    try:
        return str(click.prompt(question, default=default, show_default=bool(default), err=True))
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise SetupError("The input ended. Give flags instead: see `configure --help`.") from None


def _ask_purpose(workspace: Workspace) -> str:
    stated = workspace.state().purpose.revisions
    earlier = stated[-1].words if stated else None
    return _ask("What is this fleet for? (a direction, in your words)", earlier)


def _ask_settings(
    workspace: Workspace, known: dict[str, Any], chosen: dict[str, Any]
) -> dict[str, Any]:
    """A cap that is left at its default stays unset, since a subscription's default differs."""
    answers, current = {}, Settings(**known)
    for name in [name for name in QUESTIONS if name not in chosen]:
        value = getattr(current, name)
        answer = _ask_setting(name, value)
        if answer != value or (name == "test" and answer):
            answers[name] = answer
    try:
        require_check_in_worktree(workspace, Settings(**known | chosen | answers))
    except SetupError as error:
        click.echo(error, err=True)
        answers["prepare"] = _ask("The command that prepares a worktree", None)
    return answers


def _ask_setting(name: str, current: str | float | None) -> Any:
    """Until the answer is one that the setting can take."""
    default = "none" if current is None else str(current)
    if isinstance(current, float):
        default = default.removesuffix(".0")
    while True:
        typed = _ask(QUESTIONS[name] + ("" if default else " (empty: the planner's)"), default)
        try:
            return parse_setting(name, typed, "That")
        except SetupError as error:
            click.echo(error, err=True)


def _require_usable(workspace: Workspace, settings: Settings, *, checking: bool) -> None:
    require_branch_names(workspace, settings.land_branch)
    if checking and not settings.test.strip():
        raise SetupError(
            "The check is empty. "
            'Give --test a command that runs the tests, such as "python3 -m unittest".'
        )
    if checking:
        require_startable(settings.test, workspace)
        require_check_in_worktree(workspace, settings)


def _store(workspace: Workspace, chosen: dict[str, Any], words: str | None) -> None:
    if chosen:
        set_keys(workspace.root, chosen)
        click.echo(f"Set {', '.join(chosen)} in {CONFIG}.")
    for variable in (f"AUTOMATA_{name.upper()}" for name in chosen):
        if os.environ.get(variable):
            click.echo(f"{variable} is set in this shell, and overrides the file.", err=True)
    with workspace.open() as opened:
        if chosen:
            text = (workspace.root / CONFIG).read_text("utf-8-sig")
            if opened.site.log.scrub(text) == text:  # A password is not ours to commit.
                commit_config(workspace)
        if words and state_purpose(opened, words):
            click.echo(
                "The purpose is recorded. A running fleet, or `automata start`, plans for it."
            )
        if chosen and opened.fleet_is_up():
            if "daily_budget_usd" in chosen:
                Owner(opened.site).set_budget(chosen["daily_budget_usd"])
            click.echo("Settings, but for the day's cap, take effect at the next `start`.")
