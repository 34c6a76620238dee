"""Each role's driver and command line, and what its agent cannot give on this host."""

import os
import shlex
from collections.abc import Iterable, Iterator
from importlib import import_module

from adapters.agents.protocol import Driver
from events.causes.base import Quote
from events.causes.caveats import AgentUnpriced, Caveat, ReaderUnsandboxed, SandboxOff
from events.settings import AgentKind, Settings
from events.turns import Role
from projections.rules.judging import verifies
from projections.rules.roles import AGENTS, reports_dollars, role_config
from projections.text.wording import render
from toolkit.errors import SetupError


def driver_of(agent: AgentKind) -> Driver:
    """Found by its name, so that no list needs keeping and only the agents in use are imported."""
    driver: Driver = import_module(f"adapters.agents.{agent}.driver").DRIVER
    return driver


def command_of(given: str, usual: str = "") -> list[str]:
    """An agent's command as a list of arguments.

    A path, which may hold spaces, or else a command line. `usual` stands in for neither.
    """
    is_path = os.path.exists(given)  # noqa: PTH110 - `Path` raises for a long command line
    return [given] if is_path else shlex.split(given) or [usual]


def runs_commands(settings: Settings, role: Role) -> bool:
    return (
        role == "worker" or not driver_of(role_config(settings, role).agent).reads_without_commands
    )


def sandbox_gap(settings: Settings, role: Role = "worker") -> str | None:
    """Why commands are not contained, if they are not. Raises where that is not allowed."""
    if not runs_commands(settings, role):
        return None
    if settings.sandbox == "off":
        return render(SandboxOff())
    who = role_config(settings, role)
    command = command_of(who.command, AGENTS[who.agent].program)
    reason = driver_of(who.agent).why_no_sandbox(tuple(command))
    if reason and settings.sandbox == "required":
        raise SetupError(f"The sandbox is required, but {reason}")
    return reason


def why_unsandboxed(settings: Settings, role: Role = "worker") -> SandboxOff | Quote | None:
    """`sandbox_gap` as a cause."""
    if not (gap := sandbox_gap(settings, role)):
        return None
    return SandboxOff() if settings.sandbox == "off" else Quote(gap)


def shortfalls(settings: Settings, roles: Iterable[Role]) -> Iterator[Caveat]:
    """What these roles' agents cannot give. It is said before they start, and in the gaps."""
    for role in roles:
        if role == "verifier" and not (verifies(settings) or settings.verify_agent):
            continue  # It would only repeat the worker's, for a role that is seldom played.
        agent = role_config(settings, role).agent
        driver = driver_of(agent)
        if driver.lacks:
            yield driver.lacks(role, agent)
            continue
        if not reports_dollars(settings, role):
            yield AgentUnpriced(role, agent)
        if role == "worker" and driver.worker_lacks:
            yield driver.worker_lacks(role, agent)
        if role != "worker" and (why := why_unsandboxed(settings, role)):
            yield ReaderUnsandboxed(role, agent, why)
