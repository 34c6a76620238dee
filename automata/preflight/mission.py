"""A mission as the owner asks for it, checked before anything is spent.

The command line, the MCP server, the dashboard and the chat all come through here.
"""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from actors.runtime.host_settings import localised
from actors.runtime.prompts.library import Prompts
from adapters.agents.drivers import sandbox_gap, shortfalls
from automata.config.settings import given_settings
from automata.preflight.billing import describe_limits
from automata.preflight.delivery import describe_delivery, with_delivery
from automata.preflight.roles import find_program, program_setting, resolve_roles
from automata.workspace import Workspace
from events.settings import Settings
from projections.mission import Mission
from projections.rules.roles import role_config, roles_in, roles_of
from projections.rules.settings import DEFAULTS
from projections.text.wording import render
from toolkit.conventions.startability import missing_tool, why_command_cannot_start
from toolkit.conventions.usual_command import usual_test_command
from toolkit.conventions.watch_mode import without_watching
from toolkit.errors import SetupError
from toolkit.git.command import git_version
from toolkit.git.repository import Repository
from toolkit.guard.policy import parse_policy, read_policy_text
from toolkit.sandbox.probe import why_unconfined
from toolkit.secrets.git_settings import files_with_logins

GOAL_CHARS_MAX = 2_000_000
FLEET_GIT = (2, 38)


@dataclass(frozen=True)
class MissionRequest:
    """A mission that is fit to be queued."""

    goal: str
    settings: Settings
    folder: str
    policy: str
    notes: tuple[str, ...]  # For the owner. The first names who pays.
    goal_file: str = ""  # As `MissionQueued` has it.
    given: frozenset[str] = frozenset()  # The settings that someone has set.

    def settings_to_resume(self, earlier: Mission) -> Settings:
        """A mission of 0.1.0 takes up none of the defaults that have changed since."""
        names = () if earlier.settings.test_changes else DEFAULTS.keys() - self.given
        return replace(self.settings, **{name: getattr(Settings(), name) for name in names})


def effective_settings(
    workspace: Workspace, flags: Mapping[str, Any], *, in_place: bool
) -> tuple[Settings, str]:
    """The settings with every "auto" decided, and the line that names the billing source."""
    given = DEFAULTS | given_settings(workspace, flags)
    for name in given.keys() & {"test", "quick_test"} if not given.get("expect_hang") else ():
        given[name] = without_watching(given[name], workspace.folder)
    roles = roles_in(Settings(**given), planner=not in_place)
    try:
        settings, source = resolve_roles(given, roles, workspace.folder, in_place=in_place)
    except SetupError:
        if not flags.get("drain"):
            raise
        # Draining plans nothing, and each mission brings an agent and caps that were checked.
        settings = Settings(**given)
        day = f"; ${settings.daily_budget_usd:.2f} a day" if settings.daily_budget_usd else ""
        return settings, f"Billing: as each mission was queued{day}"
    return settings, f"Billing: {source}; {describe_limits(settings)}"


def require_agents_of(mission: Mission, workspace: Workspace) -> None:
    """Raise if a program that the mission was queued with has gone since."""
    settings = localised(mission.settings, os.environ, at_home=True)
    for role in roles_of(mission):
        who = role_config(settings, role)
        try:
            find_program(who.command, program_setting(role), who.agent, workspace.folder)
        except SetupError as error:
            raise SetupError(f"{mission.id} cannot start. {error}") from error


def check_mission(
    workspace: Workspace, goal: str, flags: Mapping[str, Any], *, in_place: bool
) -> MissionRequest:
    if not goal.strip():
        raise SetupError("The goal is empty. Say what should be true when the work is done.")
    if len(goal) > GOAL_CHARS_MAX:
        raise SetupError(
            f"The goal is over {GOAL_CHARS_MAX:,} characters. Refer to a file instead."
        )
    given = given_settings(workspace, flags)
    test, notes = given.get("test"), []
    if test is None:
        test = usual_test(workspace, in_place=in_place)
        if not given.get("prepare") and (tool := missing_tool(test, workspace.folder, os.environ)):
            raise SetupError(
                f"The project's usual test command, `{test}`, cannot start: {tool} was not found. "
                "Install it, or give --test."
            )
        notes.append(f"Check: {test} (the project's usual command; --test overrides it)")
    if not test.strip():
        raise SetupError(
            "The test command is empty. Give --test a command that exits 0 on success."
        )
    settings, billing = effective_settings(workspace, {**flags, "test": test}, in_place=in_place)
    settings = with_delivery(workspace, settings, flags, in_place=in_place)
    if settings.test != test:
        notes.append(f"Note: the check runs as `{settings.test}`, or it would watch for changes")
    for command in filter(None, (settings.test, settings.quick_test)):
        if in_place or not settings.prepare:  # A worktree's `prepare` may be what installs it.
            require_startable(command, workspace)
    if not in_place:
        from automata.preflight.worktree import worktree_notes  # `run` has no use for it.

        notes += worktree_notes(workspace, settings)
        notes.append(describe_delivery(workspace, settings))
    if settings.deliver == "pr" and not in_place:
        from automata.preflight.github import github_note

        notes.append(f"Pull request: {github_note(workspace, settings)}")
    policy = checked_policy(workspace)
    gap, unconfined = sandbox_gap(settings), why_unconfined(settings.sandbox)
    if gap or unconfined:
        whom = "" if gap and unconfined else " for the agent" if gap else " for the check"
        notes.append(f"Sandbox: off{whom}, because {gap or unconfined}")
    if gap or unconfined or sys.platform == "darwin":
        notes += (
            f"Note: {path} holds a login. It is masked in what an agent reads, but commands "
            "could use it. Take it out, and run `gh auth setup-git`."
            for path in files_with_logins(workspace.root, os.environ)
        )
    roles = roles_in(settings, planner=False)
    for role in roles:
        sandbox_gap(settings, role)  # Raises if one is required, and this role's agent has none.
    notes += [f"Note: {render(lack)}" for lack in shortfalls(settings, roles)]
    folder = workspace.folder.relative_to(workspace.root).as_posix()
    return MissionRequest(
        goal.strip(), settings, folder, policy, (billing, *notes), given=frozenset(given)
    )


def usual_test(workspace: Workspace, *, in_place: bool = False) -> str:
    """The check that the workspace's first plan gave it, or else what its files suggest.

    `run` looks at the files first, since reading the log would slow its launch.
    """
    if in_place and (usual := usual_test_command(workspace.folder)):
        return usual
    proposed = workspace.state().purpose.check if workspace.folder == workspace.root else ""
    if not (command := proposed or usual_test_command(workspace.folder)):
        raise SetupError(f"No usual test command was found in {workspace.folder}. Give --test.")
    return command


def require_startable(command: str, workspace: Workspace) -> None:
    if cannot := why_command_cannot_start(command, workspace.folder, os.environ):
        raise SetupError(f"The test command cannot start: {cannot}")


def checked_policy(workspace: Workspace) -> str:
    """The policy's text, once it and the prompt overrides are known to be usable."""
    policy = read_policy_text(workspace.root)
    parse_policy(policy)
    Prompts(workspace.root).validate()
    return policy


def require_repository(workspace: Workspace) -> None:
    """Raise unless the workspace is a git repository that the fleet can use.

    The standing fleet needs branches, and `git merge-tree --write-tree`.
    """
    if not workspace.git_dir:
        raise SetupError(f"{workspace.root} is not a git repository. Run `automata init` there.")
    if git_version() < FLEET_GIT:
        raise SetupError("The standing fleet needs git 2.38 or later. Upgrade git.")
    if not Repository(workspace.root, workspace.git_dir).tip_of("HEAD"):
        raise SetupError(f"{workspace.root} has no commit for a mission to start from. Make one.")


def deadline_from(text: str, now: float) -> float:
    """The next time that the owner's clock shows HH:MM, or an ISO date and time."""
    try:
        if found := re.fullmatch(r"(\d{1,2}):(\d\d)(?::(\d\d))?", text.strip()):
            hour, minute, second = (int(part or 0) for part in found.groups())
            today = datetime.fromtimestamp(now)  # noqa: DTZ006 - the wall clock is what is meant
            moment = today.replace(hour=hour, minute=minute, second=second, microsecond=0)
            return (moment if moment > today else moment + timedelta(days=1)).timestamp()
        deadline = datetime.fromisoformat(text.strip()).timestamp()
    except ValueError as error:
        raise SetupError(f"--until must be a time such as 07:00, not {text!r}.") from error
    if deadline <= now:
        raise SetupError(f"--until {text} has already passed.")
    return deadline
