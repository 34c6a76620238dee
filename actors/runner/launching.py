"""From a mission's settings to a running agent."""

import os
import shlex
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from actors.git.repository import Repository
from actors.processes.children import Children
from actors.runner.agent import Launch, Session
from actors.runner.claude.session import ClaudeSession
from actors.runner.codex import config as codex
from actors.runner.codex.session import CodexSession
from actors.runner.command import CommandSession
from actors.runner.guard.policy import parse_policy
from actors.runner.sandbox import LOOPBACK, prepare_sandbox, sandbox_settings, sandbox_unavailable
from actors.site import Site
from events.errors import SetupError
from events.settings import AgentKind, Settings
from events.turns import Role
from projections.agents import player, reports_dollars, roles_of
from projections.mission import Mission

SESSIONS: dict[AgentKind, Callable[[Launch, Children], Session]] = {
    "claude": ClaudeSession,
    "codex": CodexSession,
    "command": CommandSession,
}

why_no_sandbox = cache(sandbox_unavailable)


def command_of(given: str, usual: str = "claude") -> list[str]:
    """A path, which may hold spaces, or else a command line."""
    is_path = os.path.exists(given)  # noqa: PTH110 - `Path` raises for a long command line
    return [given] if is_path else shlex.split(given) or [usual]


def sandbox_gap(settings: Settings, role: Role = "worker") -> str | None:
    """Why commands are not contained, if they are not. Raises where that is not allowed."""
    who, reason = player(settings, role), None
    if who.agent == "claude" and role != "worker":
        return None  # It has no tool that runs one.
    if settings.sandbox == "off":
        return "it is switched off"
    match who.agent:
        case "claude":
            reason = why_no_sandbox()
        case "codex":
            reason = codex.why_no_sandbox(tuple(command_of(who.command, "codex")))
        case "command":
            reason = "a plain command has none"
    if reason and settings.sandbox == "required":
        raise SetupError(f"The sandbox is required, but {reason}")
    return reason


def shortfalls(settings: Settings, roles: Iterable[Role]) -> Iterator[str]:
    """What these roles' agents cannot give. It is said before they start, and in the gaps."""
    for role in roles:
        agent = player(settings, role).agent
        if role == "verifier" and not (settings.verify_spec or settings.verify_agent):
            continue  # It would only repeat the worker's, for a role that is seldom played.
        if agent == "command":
            yield (
                f"the {role} is a plain command: no guard judges its calls, "
                "there are no tool facts, and its cost is not counted"
            )
        elif not reports_dollars(settings, role):
            yield f"the {role} is Codex with no prices: its tokens are counted, but not its cost"
        if (agent, role) == ("codex", "worker"):
            yield (
                "the worker is Codex: the guard is not told in which folder a command runs, "
                "and the files it reads are known only from its commands"
            )
        elif agent == "codex" and (gap := sandbox_gap(settings, role)):
            yield f"the {role} is Codex without a sandbox ({gap}): it works in a copy, guarded"


def open_session(
    site: Site,
    children: Children,
    mission: Mission,
    role: Role,
    repository: Repository,
    *,
    copy: Path | None = None,
    schema: dict[str, Any] | None = None,
    resume: str = "",
) -> Session:
    """A read-only role works in `copy`, a worker in the repository's own tree."""
    settings, root = mission.settings, copy or repository.root
    who, gap, working = player(settings, role), sandbox_gap(settings, role), role == "worker"
    environment, sandbox, notes = site.environment_for(mission), None, site.state_dir / "sessions"
    if not gap and (working or who.agent == "codex"):
        home = Path(site.environment.get("HOME") or Path.home())
        policy = parse_policy(site.reveal(mission.policy))
        in_worktree = working and not mission.queued.in_place
        shared = [repository.common_dir, repository.git_dir] if in_worktree else []
        address = site.log.server.address
        server = f"redis://localhost:{address[1]}" if address and address[0] in LOOPBACK else ""
        environment |= prepare_sandbox(policy, root, home, notes / f"{mission.id}.sh", server)
        sandbox = sandbox_settings(policy, root, home, site.protected, shared)
    cwd = root / mission.queued.folder
    launch = Launch(
        mission=mission.id,
        role=role,
        command=command_of(site.reveal(who.command), who.agent),
        # They may grant tools or folders, which a read-only role must not get.
        arguments=shlex.split(site.reveal(settings.agent_args)) if working else [],
        root=root,
        cwd=cwd if cwd.is_dir() else root,
        environment=environment,
        settings=settings,
        model=who.model,
        schema=schema,
        resume=resume,
        budget_usd=settings.budget_usd and settings.budget_usd - mission.cost_usd,
        sandbox=sandbox,
        notes=notes,
    )
    lacking = tuple(shortfalls(settings, roles_of(mission)))
    session = SESSIONS[who.agent](launch, children)
    session.caveats += lacking
    if gap:
        session.caveats += (f"the agent's commands ran without a sandbox: {gap}",)
    return session
