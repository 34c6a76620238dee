"""The Slack part of `automata configure`."""

import os
from collections.abc import Mapping
from typing import Any

import click

from adapters.chat.access import ServiceError
from automata.chat.access import (
    NEEDED,
    SHAPES,
    access_from,
    checked,
    claim_app,
    forget_slack,
    require_free_app,
    slack_file,
    slack_values,
    store_slack,
)
from automata.chat.manifest import app_name, manifest
from automata.commands.options import Command
from automata.config.user_file import user_config_dir
from automata.locks import is_held
from automata.workspace import Workspace
from toolkit.errors import SetupError

STEPS = """\
1. At https://api.slack.com/apps choose Create New App, From a manifest, and paste:

{manifest}
2. Under Basic Information, generate an app-level token with the scope connections:write.
3. Under Install App, install it and copy the bot token.
4. To use a channel rather than a direct message, type `/invite @{name}` in it.
"""
QUESTIONS = {
    "app_token": "App-level token (xapp-...)",
    "bot_token": "Bot token (xoxb-...)",
    "owners": "Your member id (in your profile: Copy member ID)",
    "channel": 'Channel id, or "dm"',
}


OPTIONS = (
    click.option("--slack/--no-slack", default=None, help="Set up Slack, or forget it."),
    click.option(
        "--slack-manifest", is_flag=True, help="Print the manifest of this project's app, and exit."
    ),
    click.option("--slack-bot-token", metavar="TOKEN", help="The bot's, xoxb-..."),
    click.option("--slack-app-token", metavar="TOKEN", help="The app's, xapp-..."),
    click.option(
        "--slack-owner",
        "slack_owners",
        metavar="ID",
        multiple=True,
        help="A Slack member who is obeyed. Repeatable.",
    ),
    click.option("--slack-channel", metavar="ID", help='A channel, or "dm".  [default: dm]'),
)


def chat_options(command: Command) -> Command:
    """Adds `slack`, and a `slack_NAME` for the manifest, each token, the owners and the channel."""
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def configure_chat(
    workspace: Workspace, flags: Mapping[str, Any], *, offer: bool, may_ask: bool
) -> None:
    """Set Slack up, or turn it off, as the flags say.

    With `offer` it asks unprompted. `--slack` is a wish to be asked, granted if `may_ask`.
    """
    given, wanted = _given(flags), flags.get("slack")
    if wanted is False:
        if given:
            raise SetupError("Give either --no-slack or Slack's settings.")
        forget_slack(workspace.register().name)
        click.echo("Slack is forgotten. A running fleet keeps it until it restarts.", err=True)
    elif given or wanted or (offer and click.confirm("Set up Slack?", err=True)):
        _set_up(workspace, given, interactive=offer or bool(wanted and may_ask))


def _given(flags: Mapping[str, Any]) -> dict[str, str]:
    typed = (
        ("app_token", "--slack-app-token", flags.get("slack_app_token")),
        ("bot_token", "--slack-bot-token", flags.get("slack_bot_token")),
        ("owners", "--slack-owner", ",".join(flags.get("slack_owners") or ())),
        ("channel", "--slack-channel", flags.get("slack_channel")),
    )
    return {name: checked(value, SHAPES[name], flag) for name, flag, value in typed if value}


def _set_up(workspace: Workspace, given: dict[str, str], *, interactive: bool) -> None:
    from adapters.chat.slack_probe import try_slack  # Slack's library is slow to import.

    if user_config_dir().resolve().is_relative_to(workspace.root):
        raise SetupError(f"Tokens cannot be kept in {user_config_dir()}: it is inside the project.")
    state_dir = workspace.register()
    name, root = state_dir.name, workspace.root
    values = slack_values(name, os.environ) | given
    if not all(needed in values for needed in NEEDED):
        click.echo(STEPS.format(manifest=manifest(root), name=app_name(root)), err=True)
    if interactive:
        values |= {key: _ask(key, values.get(key)) for key in QUESTIONS if key not in given}
    access = access_from(values)
    require_free_app(access, name)
    try:
        doubt = try_slack(access, listen=not is_held(state_dir / "fleet.lock"))
    except ServiceError as error:
        raise SetupError(f"Slack does not work, so nothing was stored: {error}.") from error
    claim_app(access, name, workspace.root)
    store_slack(name, values)
    where = slack_file(name)
    click.echo(doubt or "Slack works, from the next `run` or `start`.", err=True)
    click.echo(f"Its settings are in {where}, which only you can read.", err=True)


def _ask(name: str, known: str | None) -> str:
    secret = name.endswith("token")
    question = f"{QUESTIONS[name]} [Enter keeps it]" if secret and known else QUESTIONS[name]
    while True:
        typed = click.prompt(
            question,
            default=known or ("dm" if name == "channel" else None),
            show_default=not secret,
            hide_input=secret,
            err=True,
        )
        try:
            return checked(typed, SHAPES[name], "That")
        except SetupError as error:
            click.echo(error, err=True)
