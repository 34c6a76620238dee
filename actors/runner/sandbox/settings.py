"""What the sandbox lets a command read, write and reach."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from actors.runner.guard.policy import Policy
from actors.runner.guard.rules import names
from actors.runner.sandbox.ports import LOOPBACK, listening_ports

DATABASE_PORTS = (5432, 3306, 6379, 27017)

# The sandbox can open only folders that exist, so an installed tool's cache is made beforehand.
_CACHE_OF = {
    "git": ".cache",  # Shared by many tools; git stands for them because it is always there.
    "npm": ".npm",
    "pnpm": ".local/share/pnpm",
    "yarn": ".yarn",
    "uv": ".local/share/uv",
    "go": "go/pkg",
    "mvn": ".m2",
    "gradle": ".gradle",
    "cargo": ".cargo",
    "dotnet": ".nuget",
}
_CACHE_VARIABLES = (
    *("XDG_CACHE_HOME", "PIP_CACHE_DIR", "UV_CACHE_DIR", "npm_config_cache", "VIRTUAL_ENV"),
    *("CARGO_HOME", "CARGO_TARGET_DIR", "GOCACHE", "GOMODCACHE"),
)
# These lie among the caches, but what is written there is later run outside the sandbox.
_NOT_CACHE = (".cargo/bin", ".cargo/config.toml", ".cargo/env", ".gradle/init.d")
# Installs need these for the address of a mirror, so they are hidden only if they hold a login.
_REGISTRY_SETTINGS = (".npmrc", ".m2/settings.xml", ".gradle/gradle.properties")
# Whoever can talk to one of these can act outside the sandbox.
_POWERFUL_SOCKETS = ("/var/run/docker.sock", "/run/podman", "/run/containerd", "/run/dbus")
_PREAMBLE = Path(__file__).with_name("preamble.sh")


def sandbox_settings(
    policy: Policy,
    workspace: Path,
    home: Path,
    protected: Sequence[Path],
    extra_writable: Sequence[Path] = (),
) -> dict[str, Any]:
    """The value of "sandbox" in `--settings`. Call `prepare_sandbox` too."""

    def resolved(entries: Iterable[str]) -> list[Path]:
        return [
            home / each[2:] if each.partition("/")[0] == "~" else workspace / each
            for each in entries
        ]

    grants = policy.sandbox
    sockets = resolved(grants.sockets)
    working = [workspace, *extra_writable, *resolved(grants.write)]
    opened = [*resolved(grants.read), *sockets]
    hidden = [*_credentials(home), *_powerful_sockets()]
    hidden = [path for path in hidden if path.resolve() not in map(Path.resolve, opened)]
    hidden += protected
    opened += [path for path in working if any(map(path.is_relative_to, hidden))]
    frozen = [workspace / ".automata", *(home / each for each in _NOT_CACHE)]
    ports = [f"127.0.0.1:{port}" for port in (*DATABASE_PORTS, *grants.ports)]
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "autoAllowBashIfSandboxed": False,  # Or a role that may only read could write.
        "excludedCommands": grants.unsandboxed,
        "filesystem": {
            "allowWrite": _texts([*working, Path("/tmp"), *_caches(home)]),
            "denyWrite": _texts(filter(os.path.exists, frozen)),
            "denyRead": _texts(filter(os.path.exists, hidden)),
            "allowRead": _texts(opened),
        },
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
    for tool, cache in _CACHE_OF.items():
        if shutil.which(tool):
            with suppress(OSError):  # Then the tool cannot make it outside the sandbox either.
                (home / cache).mkdir(parents=True, exist_ok=True)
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


def _credentials(home: Path) -> list[Path]:
    def holds_login(path: Path) -> bool:
        readable = os.access(path, os.R_OK)
        return readable and bool(re.search(rb"(?i)token|passw|_auth|secret", path.read_bytes()))

    return [
        home / entry
        for entry in names("secret-in-home")
        if entry not in _REGISTRY_SETTINGS or holds_login(home / entry)
    ]


def _powerful_sockets() -> list[Path]:
    named = filter(None, map(os.environ.get, ("SSH_AUTH_SOCK", "XDG_RUNTIME_DIR")))
    return [Path(path).resolve() for path in (*_POWERFUL_SOCKETS, *named)]


def _caches(home: Path) -> list[Path]:
    named = [Path(value) for value in map(os.environ.get, _CACHE_VARIABLES) if value]
    usual = [
        home / cache for cache in (*names("package-cache"), *_CACHE_OF.values(), "Library/Caches")
    ]
    return usual + [path for path in named if path.is_absolute() and path != Path(sys.prefix)]


def _texts(paths: Iterable[Path]) -> list[str]:
    return list(dict.fromkeys(map(str, paths)))
