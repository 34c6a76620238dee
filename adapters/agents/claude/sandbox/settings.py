"""What the sandbox lets a command read, write and reach."""

import os
import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from adapters.agents.claude.sandbox.ports import LOOPBACK, listening_ports
from events.settings import Settings
from projections.rules.roles import agent_commands
from toolkit.guard.policy import Policy
from toolkit.sandbox import places
from toolkit.sandbox.home import CREDENTIALS
from toolkit.sandbox.installation import installed
from toolkit.secrets.forge_logins import login_folders
from toolkit.secrets.git_settings import GRANTED_AS, LOGINS_IN_JAVASCRIPT, files_with_logins

DATABASE_PORTS = (5432, 3306, 6379, 27017)
# Through each of these, a git folder has git run a program.
_GIT_SETTINGS = ("hooks", "config", "config.worktree", "commondir", "gitdir", "info/attributes")
# The proxy would put the real value back in requests to these hosts, or with no list to any host.
_MASKED = {"mode": "mask", "extract": LOGINS_IN_JAVASCRIPT, "injectHosts": ["nowhere.invalid"]}
_PREAMBLE = Path(__file__).with_name("preamble.sh")


def sandbox_settings(
    policy: Policy,
    workspace: Path,
    home: Path,
    protected: Sequence[Path],
    extra_writable: Sequence[Path] = (),
    settings: Settings = Settings(),  # noqa: B008 - it is frozen
    learned_writes: Sequence[str] = (),
    project: Path | None = None,
) -> dict[str, Any]:
    """The value of "sandbox" in `--settings`. Call `prepare_sandbox` too.

    `project` is the owner's checkout, if the workspace is another.
    """

    def resolved(entries: Iterable[str]) -> list[Path]:
        return places.named_paths(entries, home, workspace)

    grants = policy.sandbox
    sockets = resolved(grants.sockets)
    granted = resolved([*grants.write, *learned_writes])
    granted = [path for path in granted if not any(map(path.is_relative_to, protected))]
    working = [workspace, *extra_writable, *granted]
    opened = [*resolved(grants.read), *sockets]
    hidden = [*places.credentials(home, CREDENTIALS), *places.powerful_sockets(os.environ)]
    hidden += [path for path in login_folders(home, os.environ) if path not in hidden]
    hidden += map(Path, filter(None, [os.environ.get("XDG_RUNTIME_DIR")]))
    hidden = [path for path in hidden if path.resolve() not in map(Path.resolve, opened)]
    hidden += protected
    opened = [path for path in opened if not any(map(path.is_relative_to, protected))]
    opened += [path for path in working if any(map(path.is_relative_to, hidden))]
    writable = [workspace, *extra_writable, Path("/tmp"), *places.caches(home, os.environ)]
    writable += map(Path, filter(None, [os.environ.get("VIRTUAL_ENV")]))
    frozen = installed(agent_commands(settings), os.environ, home, workspace, writable, granted)
    writable += granted
    writable = [path for path in writable if not any(map(path.resolve().is_relative_to, frozen))]
    frozen += [workspace / ".automata", *_git_settings([workspace / ".git", *extra_writable])]
    ports = [f"127.0.0.1:{port}" for port in (*DATABASE_PORTS, *grants.ports)]
    # On macOS a masked file cannot be read at all, and git then refuses to run.
    shows_logins = sys.platform == "darwin" or GRANTED_AS in grants.read
    logins = [] if shows_logins else files_with_logins(project or workspace, os.environ)
    logins = [path for path in logins if not any(map(path.is_relative_to, hidden))]
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "autoAllowBashIfSandboxed": False,  # Or a role that may only read could write.
        # The user's own settings may switch these on, as they may `disabled` below.
        "enableWeakerNestedSandbox": False,
        "allowAppleEvents": False,
        "excludedCommands": grants.unsandboxed,
        "filesystem": {
            "disabled": False,
            "allowWrite": _texts(writable),
            "denyWrite": _texts(filter(os.path.exists, frozen)),
            "denyRead": _texts(filter(os.path.exists, hidden)),
            "allowRead": _texts(opened),
        },
        "credentials": {"files": [{"path": path, **_MASKED} for path in _texts(logins)]},
        "network": {
            "allowedDomains": ["*"] if grants.domains is None else [*grants.domains, *ports],
            "allowLocalBinding": True,
            "allowUnixSockets": _texts([workspace, *sockets]),
            # Linux can only forbid all of them, which breaks Python's multiprocessing.
            "allowAllUnixSockets": sys.platform != "darwin",
        },
    }


def prepare_sandbox(
    policy: Policy,
    workspace: Path,
    home: Path,
    preamble: Path,
    server: tuple[str, int] | None = None,
) -> dict[str, str]:
    """Makes what the sandbox needs, and returns the variables to add to the agent's environment.

    `preamble` is a file to write, outside the workspace. `server` is the host and port of
    Automata's own server, which is not opened by default.
    """
    places.make_caches(home)
    if sys.platform == "darwin":
        return {}
    server_host, server_port = server or ("", 0)
    own_ports = {server_port} if server_host in LOOPBACK else set()
    databases = listening_ports().intersection(DATABASE_PORTS) - own_ports
    ports = databases.union(policy.sandbox.ports)
    arguments = shlex.join([str(workspace), *map(str, sorted(ports))])
    ours = _PREAMBLE.read_bytes().replace(b"ARGUMENTS", os.fsencode(arguments))
    users_file = Path(os.environ.get("CLAUDE_ENV_FILE") or os.devnull)
    theirs = users_file.read_bytes() if users_file.is_file() else b""
    preamble.parent.mkdir(parents=True, exist_ok=True)
    preamble.write_bytes(theirs + b"\n" + ours)
    return {"CLAUDE_ENV_FILE": str(preamble)}


def _git_settings(folders: Sequence[Path]) -> list[Path]:
    """The paths of the repositories' git settings.

    With those of their submodules. In a worktree, `.git` is a file that names the folder.
    """
    folders = [*folders, *(head.parent for f in folders for head in f.glob("modules/*/HEAD"))]
    links = [folder for folder in folders if folder.is_file()]
    return links + [folder / name for folder in folders for name in _GIT_SETTINGS]


def _texts(paths: Iterable[Path]) -> list[str]:
    return list(dict.fromkeys(map(str, paths)))
