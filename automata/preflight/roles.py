"""Finding each role's agent, and settling the caps that those agents can be held to."""

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from adapters.agents.drivers import command_of, driver_of
from automata.preflight.billing import Billing, choose_billing
from events.settings import AgentKind, Settings
from events.turns import Role
from projections.rules.roles import (
    AGENTS,
    PREFIXES,
    RoleConfig,
    reports_dollars,
    role_config,
    unenforceable,
)
from projections.text.wording import render
from toolkit.errors import SetupError
from toolkit.git.locate import nearest_root
from toolkit.secrets.environment import without_secrets

SHELL_WORDS = {"&&", "||", "|", ";", "&", "<", ">", ">>", "2>", "2>&1"}


def resolve_roles(
    given: Mapping[str, Any], roles: Sequence[Role], folder: Path, *, in_place: bool
) -> tuple[Settings, str]:
    """The settings with every program found and every "auto" decided, and who pays."""
    given = _with_programs_found(given, roles, folder)
    asked = Settings(**given)
    role_configs = [role_config(asked, role) for role in roles]
    given["billing"], payers = _billing(asked, role_configs, folder)
    # A cap that nobody set gives way where another limit takes its place.
    flat_rate = given["billing"] == "subscription" and len(payers) == 1
    only_tokens = asked.budget_tokens and not any(reports_dollars(asked, role) for role in roles)
    if flat_rate or only_tokens:
        given.setdefault("budget_usd", None)
    if flat_rate or in_place:  # One run has its own cap.
        given.setdefault("daily_budget_usd", None)
    settings = Settings(**given)
    if loose := unenforceable(settings, roles):
        raise SetupError(render(loose))
    for agent, command in dict.fromkeys((who.agent, who.command) for who in role_configs):
        if try_out := driver_of(agent).try_out:
            try_out(command_of(command), folder, without_secrets(os.environ))
    return settings, " and ".join(payers)


def _billing(
    asked: Settings, role_configs: Sequence[RoleConfig], folder: Path
) -> tuple[Billing, list[str]]:
    """How Claude Code is billed, and who pays for each agent, in words."""
    payers = list(dict.fromkeys(filter(None, (driver_of(who.agent).payer for who in role_configs))))
    claude = next((who for who in role_configs if who.agent == "claude"), None)
    if not claude:
        return "api", payers
    billing, payer = choose_billing(asked, command_of(claude.command), folder)
    return billing, [payer, *payers]


def _with_programs_found(
    given: Mapping[str, Any], roles: Sequence[Role], folder: Path
) -> dict[str, Any]:
    found = dict(given)
    for role in roles:  # The worker is first, so that the others take after its full path.
        name, who = program_setting(role), role_config(Settings(**found), role)
        if found.get(name) or not who.command:
            found[name] = find_program(who.command, name, who.agent, folder)
    return found


def program_setting(role: Role) -> str:
    return f"{PREFIXES.get(role, 'agent')}_cmd"


def find_program(given: str, setting: str, agent: AgentKind, folder: Path) -> str:
    """An agent's command with its full path, since it is started from other folders too."""
    variable, kind = f"AUTOMATA_{setting.upper()}", AGENTS[agent]
    if not (kind.program or given.strip()):
        flag = "" if setting == "planner_cmd" else f"--{setting.replace('_', '-')} or "
        raise SetupError(f"{kind.name.capitalize()} needs its command line. Give {flag}{variable}.")
    name, *arguments = command_of(given, kind.program)
    if unquoted := SHELL_WORDS.intersection(arguments, given.split()):
        raise SetupError(
            f"{setting} is run without a shell, so `{min(unquoted)}` would be an argument. "
            "Write it as sh -c '...'."
        )
    if not (found := next(filter(None, map(shutil.which, _places(name, folder))), None)):
        install = f"Install {kind.name}" if kind.program else "Check its name"
        raise SetupError(
            f"The agent `{name}` was not found, or is not executable. "
            f"{install}, or set {variable} to its path."
        )
    path = str(Path(found).absolute())
    return shlex.join([path, *arguments]) if arguments else path


def _places(name: str, folder: Path) -> list[str]:
    """The paths at which a program's name may lead to it.

    A relative path may come from this folder's settings, the project's, or the shell.
    """
    if "/" not in name:
        return [name]
    root = nearest_root(folder)
    path = os.path.expanduser(name)  # noqa: PTH111 - `Path` raises for an unknown user
    return [str(base / path) for base in (folder, root, Path.cwd())]
