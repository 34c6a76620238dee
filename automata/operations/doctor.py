"""What `doctor` looks at. Each probe returns what it found, or raises with the remedy."""

import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from actors.runtime.disk_space import shortage_at
from adapters.agents.claude.account import NOBODY, UNKNOWN
from adapters.agents.claude.inquiry import inquire
from adapters.agents.claude.modes import HOOKS_LISTING, mode_problem
from adapters.agents.claude.session import VERSION_MIN
from adapters.agents.drivers import command_of, sandbox_gap
from adapters.agents.messages import part
from adapters.chat.access import ServiceError
from automata.agent_setup import obstacles
from automata.chat.access import require_free_app, slack_access, telegram_access
from automata.config.settings import given_settings
from automata.locks import is_held
from automata.preflight import billing, mission
from automata.preflight.github import github_note, is_on_github, issues_note
from automata.preflight.roles import find_program
from automata.preflight.worktree import worktree_notes
from automata.server.abilities import refused_commands
from automata.workspace import Workspace
from events.settings import Settings
from events.turns import Role
from projections.rules.roles import role_config, roles_in
from toolkit.conventions.startability import what_checkout_lacks
from toolkit.conventions.watch_mode import without_watching
from toolkit.errors import SetupError
from toolkit.git.command import git_version
from toolkit.sandbox import learned
from toolkit.sandbox.probe import why_unconfined
from toolkit.secrets.environment import without_secrets


class Finding(Struct, frozen=True):
    name: str
    level: Literal["ok", "warning", "problem"]
    text: str


class CautionError(Exception):
    """A probe found that Automata can run, but with less than it could have."""


def diagnose(folder: Path, flags: Mapping[str, Any]) -> Iterator[Finding]:
    try:
        workspace = Workspace.at(folder)
    except SetupError as error:
        yield Finding("git", "problem", str(error))
        return
    try:
        settings = Settings(**given_settings(workspace, flags))
    except SetupError as error:
        settings = Settings()
        yield Finding("config", "problem", str(error))
    for name, probe in PROBES.items():
        try:
            yield Finding(name, "ok", probe(workspace, settings))
        except CautionError as caution:
            yield Finding(name, "warning", str(caution))
        except (SetupError, ServiceError) as error:
            yield Finding(name, "problem", str(error))


def _agent_command(workspace: Workspace, settings: Settings) -> list[str]:
    return command_of(find_program(settings.agent_cmd, "agent_cmd", "claude", workspace.folder))


def _agent(workspace: Workspace, settings: Settings) -> str:
    if settings.agent != "claude":
        found = mission.effective_settings(workspace, {}, in_place=True)[0]
        return f"{settings.agent} at {found.agent_cmd}"
    command = _agent_command(workspace, settings)
    try:
        argv, bare = [*command, "--version"], without_secrets(os.environ)
        said = subprocess.run(argv, env=bare, input=b"", capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SetupError(f"{command[0]} does not run: {error}. Reinstall Claude Code.") from error
    version = re.search(rb"(\d+)\.(\d+)\.(\d+)", said.stdout)
    if not version or tuple(map(int, version.groups())) < VERSION_MIN:
        needed = ".".join(map(str, VERSION_MIN))
        raise SetupError(f"{command[0]} is not Claude Code {needed} or later. Run `claude update`.")
    return f"Claude Code {version[0].decode()} at {command[0]}"


def _login(workspace: Workspace, settings: Settings) -> str:
    if settings.agent != "claude":
        return mission.effective_settings(workspace, {}, in_place=True)[1].removeprefix("Billing: ")
    try:
        command = _agent_command(workspace, settings)
    except SetupError:
        command = ["false"]  # The probe before has reported that. Keys can be found without it.
    source = billing.choose_billing(settings, command, workspace.folder)[1]
    if source in (NOBODY.name, UNKNOWN.name):
        raise SetupError("Not logged in. Run `claude` and /login, or set ANTHROPIC_API_KEY.")
    return f"{source} (present; not tried, since that would spend)"


def _permissions(workspace: Workspace, settings: Settings) -> str:
    """The user's own hooks and rules, as Claude Code has loaded them."""
    if settings.agent != "claude":
        return "looked at only for Claude Code"
    try:
        command = _agent_command(workspace, settings)
    except SetupError:
        return "not looked at, for want of the agent"
    command = [*command, *shlex.split(settings.agent_args)]
    questions = ("initialize", "get_settings", HOOKS_LISTING["subtype"])
    answers = inquire(command, workspace.folder, without_secrets(os.environ), {}, questions)
    if problem := mode_problem(answers[HOOKS_LISTING["subtype"]]):
        raise SetupError(problem)
    if found := list(obstacles(part(answers["get_settings"], "effective"), workspace.folder)):
        raise CautionError(f"in Claude Code's settings, {'; '.join(found)}")
    return "no rule that asks, and no hook whose script is missing"


def _other_roles(workspace: Workspace, settings: Settings) -> str:
    """Finds their programs and tries their caps, as `start` would."""
    others = [role for role in roles_in(settings, planner=True) if _is_apart(settings, role)]
    if others:
        mission.effective_settings(workspace, {}, in_place="planner" not in others)
    told = (f"the {role} is {role_config(settings, role).agent}" for role in others)
    return ", ".join(told) or "all are played by the worker's agent"


def _is_apart(settings: Settings, role: Role) -> bool:
    own, worker = role_config(settings, role), role_config(settings, "worker")
    return (own.agent, own.command) != (worker.agent, worker.command)


def _server(workspace: Workspace, _: Settings) -> str:
    with workspace.open() as opened:
        redis = opened.site.log.server.client()
        if short := shortage_at(opened.site):
            raise SetupError(f"Nothing can run, because {short}. Make room.")
        for error in refused_commands(redis, opened.site.log.workspace).values():
            raise SetupError(f"The server takes no writes now: {error}")
        info: Any = redis.info("server")
        name = "Valkey" if "valkey_version" in info else "Redis"
        version = info.get("valkey_version") or info["redis_version"]
        kind = "started on demand" if opened.connection.embedded else "at AUTOMATA_REDIS_URL"
        log = opened.site.log
        return (
            f"{name} {version}, {kind}; workspace {log.workspace}; state in {opened.site.state_dir}"
        )


def _git(workspace: Workspace, _: Settings) -> str:
    try:
        mission.require_repository(workspace)
    except SetupError as error:
        raise CautionError(f"`run` works here, but `start` does not: {error}") from error
    return f"git {'.'.join(map(str, git_version()))}, repository {workspace.root}"


def _test(workspace: Workspace, settings: Settings) -> str:
    if not settings.test and (purpose := workspace.state().purpose).revisions and not purpose.check:
        return "none yet; the first plan will propose one"
    command = settings.test or mission.usual_test(workspace)
    mission.require_startable(command, workspace)
    if lack := what_checkout_lacks(command, workspace.folder, without_secrets(os.environ)):
        raise SetupError(f"`{command}` cannot start here: {lack}")
    return without_watching(command, workspace.folder)


def _worktrees(workspace: Workspace, settings: Settings) -> str:
    """What `mission add` would say. `run` needs none of it."""
    if not workspace.git_dir:
        return "none outside git"
    with suppress(SetupError):  # The probe before has reported that.
        settings = replace(settings, test=settings.test or mission.usual_test(workspace))
    try:
        notes = worktree_notes(workspace, settings)
    except SetupError as error:
        raise CautionError(f"`run` works here, but `start` does not: {error}") from error
    return ". ".join(note.partition(": ")[2] for note in notes) or "a worktree needs no set-up"


def _files(workspace: Workspace, _: Settings) -> str:
    policy = mission.checked_policy(workspace)
    return f"the guard has {'your' if policy else 'the default'} policy"


def _sandbox(workspace: Workspace, settings: Settings) -> str:
    gaps = {"the agent": sandbox_gap(settings), "the check": why_unconfined(settings.sandbox)}
    found = [f"off for {whom}, because {gap}" for whom, gap in gaps.items() if gap]
    if len(set(gaps.values())) == 1:
        found = [f"off, because {gaps['the check']}" if found else "available"]
    state_dir = workspace.register()
    if grants := str(learned.load(state_dir)):
        found.append(f"{grants} (to drop that, delete {state_dir / learned.FILE})")
    if any(gaps.values()):
        raise CautionError("; ".join(found))
    return "; ".join(found)


def _github(workspace: Workspace, settings: Settings) -> str:
    """It is a problem only where the settings ask for pull requests or issues."""
    if settings.issue_label:
        return f"issues: {issues_note(workspace, settings)}"
    if settings.deliver == "pr":
        return f"pull requests: {github_note(workspace, settings)}"
    if not is_on_github(workspace, settings):
        return "not in use"
    try:
        return f"with `--deliver pr`: {github_note(workspace, replace(settings, deliver='pr'))}"
    except SetupError as error:
        raise CautionError(f"`--deliver pr` and `--issue` would not work. {error}") from error


def _slack(workspace: Workspace, _: Settings) -> str:
    """What no stand-in for Slack can show: the real scopes, events and metadata."""
    name = workspace.known_id() or ""
    if not (access := slack_access(name, os.environ)):
        return "not set up (`automata configure --slack`)"
    from adapters.chat.slack_probe import try_slack

    require_free_app(access, name)
    in_use = is_held(workspace.register() / "fleet.lock")
    if doubt := try_slack(access, listen=not in_use):
        raise CautionError(doubt)
    if in_use and (troubles := workspace.state().chat.slack.troubles):
        raise SetupError(next(iter(troubles.values())).trouble)
    heard = "the running notifier holds the socket" if in_use else "heard over the socket"
    return f"a message was posted, read back with its metadata and edited; {heard}"


def _telegram(_: Workspace, __: Settings) -> str:
    if access := telegram_access(os.environ):
        from adapters.chat.telegram_api import call

        call(access, "getChat")
        return "the bot can reach the chat"
    if os.environ.get("TELEGRAM_BOT_TOKEN") or os.environ.get("TELEGRAM_CHAT_ID"):
        raise CautionError("off, because it needs both TELEGRAM_BOT_TOKEN and TELEGRAM_CHAT_ID")
    return "not set up"


PROBES: dict[str, Callable[[Workspace, Settings], str]] = {
    "agent": _agent,
    "login": _login,
    "hooks": _permissions,
    "roles": _other_roles,
    "server": _server,
    "git": _git,
    "test": _test,
    "prepare": _worktrees,
    "policy": _files,
    "sandbox": _sandbox,
    "github": _github,
    "slack": _slack,
    "telegram": _telegram,
}
