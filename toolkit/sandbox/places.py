"""Where this machine keeps caches, credentials and sockets that lead out of a sandbox."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from toolkit.sandbox.home import CACHES, REGISTRY_SETTINGS

# A sandbox can open only folders that exist, so an installed tool's cache is made beforehand.
_CACHE_OF = {
    "git": ".cache",  # Shared by many tools; git stands for them because it is always there.
    "npm": ".npm",
    "pnpm": ".local/share/pnpm",
    "yarn": ".yarn",
    "uv": ".local/share/uv",
    "go": "go/pkg",
    "mvn": ".m2",
    "gradle": ".gradle",
    "java": ".gradle",  # A project's wrapper brings Gradle along.
    "javac": ".m2",
    "cargo": ".cargo",
    "dotnet": ".nuget",
}
_CACHE_VARIABLES = (
    *("XDG_CACHE_HOME", "PIP_CACHE_DIR", "UV_CACHE_DIR", "npm_config_cache", "CARGO_HOME"),
    *("CARGO_TARGET_DIR", "GOCACHE", "GOMODCACHE", "GRADLE_USER_HOME"),
)
# Whoever can talk to one of these can act outside the sandbox.
_SYSTEM_SOCKETS = ("/var/run/docker.sock", "/run/podman", "/run/containerd", "/run/dbus")
_SESSION_SOCKETS = (
    *("bus", "systemd", "keyring", "gnupg", "gcr", "openssh_agent", "ssh-agent.socket"),
    *("docker.sock", "podman"),
)
_URL_LOGIN = re.compile(rb"(?<=://)[^/\s@]+@")
_XML_LOGIN = re.compile(rb"(?s)<(password|passphrase|httpHeaders)>.*?</\1>")
_LINE_LOGIN = re.compile(
    rb"(?im)^(?:[^<=\n]*(?:token|passw|_auth|authident|secret|key\b)[^<=\n]*[=:]"
    rb"|BUNDLE_\w+: \W?[^\s:/]+:[^/]|[^<\n]*\b(?:token|password) *=).*\n?"
)


def named_paths(entries: Iterable[str], home: Path, tree: Path) -> list[Path]:
    """Paths as a policy gives them: from `~`, from `/` or from the tree."""
    return [home / each[2:] if each.partition("/")[0] == "~" else tree / each for each in entries]


def make_caches(home: Path) -> None:
    for tool, cache in _CACHE_OF.items():
        if not (home / cache).is_dir() and shutil.which(tool):
            with suppress(OSError):  # Then the tool cannot make it outside the sandbox either.
                (home / cache).mkdir(parents=True, exist_ok=True)


def caches(home: Path, environment: Mapping[str, str]) -> list[Path]:
    named = [Path(value) for value in map(environment.get, _CACHE_VARIABLES) if value]
    usual = [home / cache for cache in (*CACHES, *_CACHE_OF.values(), "Library/Caches")]
    return usual + [path for path in named if path.is_absolute()]


def credentials(home: Path, entries: Iterable[str]) -> list[Path]:
    """The paths of the entries that hold a credential."""
    return [
        home / entry
        for entry in entries
        if entry not in REGISTRY_SETTINGS or _holds_login(home / entry)
    ]


def without_logins(settings: bytes) -> bytes:
    """A package manager's settings, with the addresses of its mirrors left in."""
    return _LINE_LOGIN.sub(b"", _XML_LOGIN.sub(b"", _URL_LOGIN.sub(b"", settings)))


def _holds_login(path: Path) -> bool:
    try:
        settings = path.read_bytes()
    except OSError:
        return False
    return without_logins(settings) != settings


def powerful_sockets(environment: Mapping[str, str]) -> list[Path]:
    session = environment.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
    named = (environment.get("SSH_AUTH_SOCK", ""), f"/tmp/tmux-{os.getuid()}")
    docker = environment.get("DOCKER_HOST", "").removeprefix("unix://")
    found = (*_SYSTEM_SOCKETS, *named, docker, *(f"{session}/{name}" for name in _SESSION_SOCKETS))
    return [Path(path).resolve() for path in found if path.startswith("/")]
