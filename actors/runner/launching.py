"""Starting an agent's session from a mission's settings."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from actors.runtime.mission_guard import policy_of
from actors.runtime.site import Site
from adapters.agents.claude.sandbox.settings import prepare_sandbox, sandbox_settings
from adapters.agents.drivers import (
    command_of,
    driver_of,
    runs_commands,
    sandbox_gap,
    shortfalls,
    why_unsandboxed,
)
from adapters.agents.protocol import Launch, Session
from events.causes.caveats import Caveat, WorkerUnsandboxed
from events.settings import AgentKind, Settings
from events.turns import Role
from projections.mission import Mission
from projections.rules.roles import AGENTS, agents_of, role_config, roles_of
from toolkit.checkouts.relocation import Relocation
from toolkit.git.repository import Repository
from toolkit.processes.children import Children
from toolkit.sandbox import learned
from toolkit.sandbox.tools import with_tools
from toolkit.user_folders import home_in

Accounts = Mapping[AgentKind, Mapping[str, Any]]


def caveats_of(mission: Mission) -> tuple[Caveat, ...]:
    """What the mission runs without on this host."""
    lacking = list(shortfalls(mission.settings, roles_of(mission)))
    if why := why_unsandboxed(mission.settings):
        lacking.append(WorkerUnsandboxed(why))
    return tuple(lacking)


def _worker_arguments(site: Site, settings: Settings, agent: AgentKind) -> list[str]:
    return shlex.split(site.reveal(settings.agent_args)) if agent == settings.agent else []


def accounts_of(site: Site, mission: Mission) -> Accounts:
    """What the owner's checkout says, now, of each agent's account and endpoint."""
    folder, settings = site.root / mission.queued.folder, mission.settings
    return {
        agent: driver_of(agent).account(site.root, folder, _worker_arguments(site, settings, agent))
        for agent in agents_of(mission)
    }


def open_session(
    site: Site,
    children: Children,
    mission: Mission,
    role: Role,
    repository: Repository,
    accounts: Accounts,
    *,
    copy: Path | None = None,
    schema: dict[str, Any] | None = None,
    resume: str = "",
) -> Session:
    """A read-only role works in `copy`, a worker in the repository's own tree."""
    settings, root = mission.settings, copy or repository.root
    who, working = role_config(settings, role), role == "worker"
    relocation = Relocation.of(site.root, repository.root)
    environment = relocation.environment(site.environment_for(mission))
    sandbox, notes = None, site.state_dir / "sessions"
    if runs_commands(settings, role) and not sandbox_gap(settings, role):
        policy, home = policy_of(site, mission), home_in(site.environment)
        in_worktree = working and mission.kind != "run"
        shared = [repository.common_dir, repository.git_dir] if in_worktree else []
        preamble = notes / f"{mission.id}.sh"
        environment |= prepare_sandbox(policy, root, home, preamble, site.log.server.address)
        environment["PATH"] = with_tools(environment.get("PATH", os.defpath))
        writes = learned.load(site.state_dir).writes
        sandbox = sandbox_settings(
            policy, root, home, site.protected, shared, settings, writes, site.root
        )
    cwd = root / mission.queued.folder
    driver, arguments = driver_of(who.agent), _worker_arguments(site, settings, who.agent)
    launch = Launch(
        mission=mission.id,
        role=role,
        command=command_of(site.reveal(who.command), AGENTS[who.agent].program),
        # They may grant tools or folders, which a read-only role must not get.
        arguments=arguments if working else driver.account_arguments(arguments),
        root=root,
        cwd=cwd if cwd.is_dir() else root,
        environment=environment,
        settings=settings,
        model=who.model,
        schema=schema,
        resume=resume,
        budget_usd=settings.budget_usd and settings.budget_usd - mission.spending.cost_usd,
        sandbox=sandbox,
        notes=notes,
        account=accounts.get(who.agent, {}),
        prefers_subscription=settings.billing == "subscription"
        or mission.spending.left_subscription,
        mask=site.mask(mission),
    )
    return driver.open(launch, children)
