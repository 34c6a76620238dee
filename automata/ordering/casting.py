"""Finding each role's agent, and settling the caps that those agents can be held to."""

import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from actors.runner.codex.hooks import hook_flags
from actors.runner.launching import command_of
from actors.site import without_secrets
from automata.ordering.billing import choose_billing
from events.errors import SetupError
from events.settings import AgentKind, Settings
from events.turns import Role
from projections.agents import NAMES, PREFIXES, player, reports_dollars, unenforceable

OTHERS_BILL = {"codex": "Codex's own login or key", "command": "whatever the command uses"}
SHELL_WORDS = {"&&", "||", "|", ";", "&", "<", ">", ">>", "2>", "2>&1"}


def cast(
    given: dict[str, Any], roles: Sequence[Role], folder: Path, *, in_place: bool
) -> tuple[Settings, str]:
    """The settings with every program found and every "auto" decided, and who pays."""
    given = dict(given)
    for role in roles:  # The worker is first, so that the others take after its full path.
        name, who = f"{PREFIXES.get(role, 'agent')}_cmd", player(Settings(**given), role)
        if given.get(name) or not who.command:
            given[name] = find_program(who.command, name, who.agent, folder)
    asked = Settings(**given)
    programs = {(who := player(asked, role)).agent: who.command for role in reversed(roles)}
    sources = [words for agent, words in OTHERS_BILL.items() if agent in programs]
    given["billing"] = "api"
    if "claude" in programs:
        given["billing"], source = choose_billing(asked.billing, command_of(programs["claude"]))
        sources.insert(0, source)
    flat_rate = given["billing"] == "subscription" and len(programs) == 1
    only_tokens = asked.budget_tokens and not any(reports_dollars(asked, role) for role in roles)
    if flat_rate or only_tokens:
        given.setdefault("budget_usd", None)
    if flat_rate or in_place:  # One run has its own cap.
        given.setdefault("daily_budget_usd", None)
    settings = Settings(**given)
    if loose := unenforceable(settings, roles):
        raise SetupError(loose)
    if "codex" in programs:
        hook_flags(command_of(programs["codex"]), folder, without_secrets(os.environ))
    return settings, " and ".join(sources)


def find_program(given: str, setting: str, agent: AgentKind, folder: Path) -> str:
    """With its full path, since it is started from other folders and by services."""
    variable = f"AUTOMATA_{setting.upper()}"
    if agent == "command" and not given.strip():
        flag = f"--{setting.replace('_', '-')} or " * (setting != "planner_cmd")
        raise SetupError(f"A plain command needs its command line. Give {flag}{variable}.")
    name, *arguments = command_of(given, agent)
    if unquoted := SHELL_WORDS.intersection(arguments, given.split()):
        raise SetupError(
            f"{setting} is run without a shell, so `{min(unquoted)}` would be an argument. "
            "Write it as sh -c '...'."
        )
    if not (found := next(filter(None, map(shutil.which, _places(name, folder))), None)):
        install = "Check its name" if agent == "command" else f"Install {NAMES[agent]}"
        raise SetupError(
            f"The agent `{name}` was not found, or is not executable. "
            f"{install}, or set {variable} to its path."
        )
    path = str(Path(found).absolute())
    return shlex.join([path, *arguments]) if arguments else path


def _places(name: str, folder: Path) -> list[str]:
    """A relative path may come from this folder's settings, the project's, or the shell."""
    if "/" not in name:
        return [name]
    root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    path = os.path.expanduser(name)  # noqa: PTH111 - `Path` raises for an unknown user
    return [str(base / path) for base in (folder, root, Path.cwd())]
