"""Chat credentials: from the environment, else from a file of the user's for each workspace."""

import difflib
import hashlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from adapters.chat.access import SLACK_API_URL, TELEGRAM_API_URL, SlackAccess, TelegramAccess
from automata.config.user_file import read_toml, user_config_dir
from automata.locks import Lock
from toolkit.errors import SetupError
from toolkit.files import write_whole


class Shape(NamedTuple):
    pattern: str
    in_words: str


URL = Shape(r"https?://[!-~]+", "an http(s) URL")
SHAPES = {
    "bot_token": Shape(r"xoxb-[!-~]+", "the bot token, which begins xoxb-"),
    "app_token": Shape(r"xapp-[!-~]+", "the app-level token, which begins xapp-"),
    "owners": Shape(
        r"[UW][A-Z0-9]+(?:[, ]+[UW][A-Z0-9]+)*", "member ids such as U012AB3CD, not names"
    ),
    "channel": Shape(r"[CDG][A-Z0-9]+|(?i:dm)", 'a channel id such as C012AB3CD, or "dm"'),
    "api_url": URL,
}
NEEDED = ("bot_token", "app_token", "owners")


def slack_file(workspace: str) -> Path:
    return user_config_dir() / "slack" / f"{workspace}.toml"


def checked(value: object, shape: Shape, source: str) -> str:
    """The error never quotes the value, which may be a token."""
    if not isinstance(value, str) or not re.fullmatch(shape.pattern, value.strip()):
        raise SetupError(f"{source} must be {shape.in_words}.")
    return value.strip()


def _stored_slack(workspace: str) -> dict[str, str]:
    path = slack_file(workspace)
    stored = read_toml(path)
    for name in stored:
        if name not in SHAPES:
            (close,) = difflib.get_close_matches(name.lower(), SHAPES, n=1, cutoff=0)
            raise SetupError(f"{path}: there is no setting called {name}. Did you mean {close}?")
    if isinstance(owners := stored.get("owners"), list):
        stored["owners"] = ",".join(map(str, owners))
    return {name: checked(value, SHAPES[name], f"{path}: {name}") for name, value in stored.items()}


def slack_values(workspace: str, environment: Mapping[str, str]) -> dict[str, str]:
    """Slack's tokens and ids, from the environment and the user's file.

    The usual variables come last: they may hold the tokens of the user's own bot.
    """
    values = _stored_slack(workspace)
    for name, shape in SHAPES.items():
        variable = f"AUTOMATA_SLACK_{name.upper()}"
        if not environment.get(variable) and name.endswith("token") and name not in values:
            variable = variable.removeprefix("AUTOMATA_")
        if environment.get(variable):
            values[name] = checked(environment[variable], shape, variable)
    return values


def access_from(values: Mapping[str, str]) -> SlackAccess:
    if missing := [name for name in NEEDED if name not in values]:
        wanted = SHAPES[missing[0]].in_words
        raise SetupError(f"Slack needs {wanted}. See `automata configure --help`.")
    channel = values.get("channel", "dm")
    return SlackAccess(
        values["bot_token"],
        values["app_token"],
        tuple(re.findall(r"\w+", values["owners"])),
        "" if channel.lower() == "dm" else channel,
        values.get("api_url", SLACK_API_URL).rstrip("/") + "/",
    )


def slack_access(workspace: str, environment: Mapping[str, str]) -> SlackAccess | None:
    """Tokens alone do not switch it on."""
    named = environment.get("AUTOMATA_SLACK_OWNERS") or environment.get("AUTOMATA_SLACK_CHANNEL")
    if not named and not slack_file(workspace).exists():
        return None
    return access_from(slack_values(workspace, environment))


def telegram_access(environment: Mapping[str, str]) -> TelegramAccess | None:
    token, chat = environment.get("TELEGRAM_BOT_TOKEN"), environment.get("TELEGRAM_CHAT_ID")
    if not token or not chat:
        return None
    variable = "AUTOMATA_TELEGRAM_API_URL"
    url = checked(environment.get(variable) or TELEGRAM_API_URL, URL, variable)
    return TelegramAccess(token.strip(), chat.strip(), url.rstrip("/"))


def store_slack(workspace: str, values: Mapping[str, str]) -> None:
    lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in values.items())
    write_whole(slack_file(workspace), lines.encode())


def forget_slack(workspace: str) -> None:
    slack_file(workspace).unlink(missing_ok=True)
    _release_apps(workspace)


def require_free_app(access: SlackAccess, workspace: str) -> None:
    """Raise if another workspace uses this Slack app.

    Slack gives each event to only one of an app's connections, so an app has one workspace.
    """
    holder, root = _holder(_claim_file(access))
    if holder not in ("", workspace) and root.exists():
        raise SetupError(
            f"This Slack app already serves {root}, and Slack gives each message to only one "
            "workspace. Make another app, or run `automata configure --no-slack` there."
        )


def claim_app(access: SlackAccess, workspace: str, root: Path) -> None:
    path = _claim_file(access)
    with Lock(path.with_name("apps.lock")) as lock:
        lock.take(wait=True)
        require_free_app(access, workspace)
        if _holder(path) != (workspace, root):
            _release_apps(workspace)
            write_whole(path, os.fsencode(f"{workspace}\n{root}"))


def _claim_file(access: SlackAccess) -> Path:
    """An app can have several app-level tokens, each of which names it."""
    named = re.match(r"xapp-\d+-(A[A-Z0-9]+)-", access.app_token)
    app = hashlib.sha256((named[1] if named else access.bot_token).encode()).hexdigest()
    return slack_file(app[:16]).with_suffix(".app")


def _holder(claim: Path) -> tuple[str, Path]:
    workspace, _, root = os.fsdecode(claim.read_bytes() if claim.exists() else b"").partition("\n")
    return workspace, Path(root)


def _release_apps(workspace: str) -> None:
    for claim in slack_file(workspace).parent.glob("*.app"):
        if _holder(claim)[0] == workspace:
            claim.unlink()
