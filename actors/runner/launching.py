"""From a mission's settings to a running agent."""

import shlex
from functools import cache
from pathlib import Path
from typing import Any

from actors.git import Repository
from actors.processes import Children
from actors.runner.agent import Launch, Session
from actors.runner.claude.session import ClaudeSession
from actors.runner.guard.policy import parse_policy
from actors.runner.sandbox import sandbox_settings, sandbox_unavailable
from actors.site import Site
from events.errors import SetupError
from events.settings import Settings
from events.turns import Role
from projections.mission import Mission

why_no_sandbox = cache(sandbox_unavailable)


def command_of(given: str) -> list[str]:
    """A path, which may hold spaces, or else a command line."""
    return [given] if Path(given).exists() else shlex.split(given) or ["claude"]


def sandbox_gap(settings: Settings) -> str | None:
    """Why commands are not contained, if they are not. Raises where that is not allowed."""
    reason = "it is switched off" if settings.sandbox == "off" else why_no_sandbox()
    if reason and settings.sandbox == "required":
        raise SetupError(f"The sandbox is required, but {reason}")
    return reason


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
    judging = role in ("verifier", "arbiter")
    models = {"reviewer": settings.review_model, "verifier": settings.verify_model}
    gap = sandbox_gap(settings) if role == "worker" else None
    cwd = root / mission.queued.folder
    launch = Launch(
        mission=mission.id,
        command=command_of((judging and settings.verify_cmd) or settings.agent_cmd or "claude"),
        # They may grant tools or folders, which a read-only role must not get.
        arguments=shlex.split(site.reveal(settings.agent_args)) if role == "worker" else [],
        root=root,
        cwd=cwd if cwd.is_dir() else root,
        environment=site.environment_for(mission),
        settings=settings,
        model=models.get("verifier" if judging else role) or settings.model,
        schema=schema,
        resume=resume,
        budget_usd=settings.budget_usd and settings.budget_usd - mission.cost_usd,
        sandbox=None if gap or role != "worker" else _sandbox(site, mission, repository),
    )
    session = ClaudeSession(launch, children)
    if gap:
        session.caveats += (f"the agent's commands ran without a sandbox: {gap}",)
    return session


def _sandbox(site: Site, mission: Mission, repository: Repository) -> dict[str, Any]:
    home = Path(site.environment.get("HOME") or Path.home())
    writable = [repository.root] + ([] if mission.queued.in_place else [repository.common_dir])
    policy = parse_policy(site.reveal(mission.policy))
    return sandbox_settings(policy, repository.root, home, site.protected, writable)
