"""Claude Code's sandbox: whether it works here, how to set it up, and what it broke."""

import os
import re
import shlex
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from actors.runner.guard.policy import POLICY_FILE, Policy
from actors.runner.guard.rules import names

PROBE_SECONDS_MAX = 10
OUTPUT_CHARACTERS_READ = 20_000
DATABASE_PORTS = (5432, 3306, 6379, 27017)
LOOPBACK = ("localhost", "127.0.0.1", "::1")

# The sandbox can open only folders that exist, so an installed tool's cache is made beforehand.
_CACHE_OF = {"git": ".cache", "npm": ".npm", "pnpm": ".local/share/pnpm", "yarn": ".yarn"}
_CACHE_OF |= {"uv": ".local/share/uv", "go": "go/pkg", "mvn": ".m2", "gradle": ".gradle"}
_CACHE_OF |= {"cargo": ".cargo", "dotnet": ".nuget"}
_CACHE_VARIABLES = ["XDG_CACHE_HOME", "PIP_CACHE_DIR", "UV_CACHE_DIR", "npm_config_cache"]
_CACHE_VARIABLES += ["CARGO_HOME", "CARGO_TARGET_DIR", "GOCACHE", "GOMODCACHE", "VIRTUAL_ENV"]
_NOT_CACHE = (".cargo/bin", ".cargo/config.toml", ".cargo/env", ".gradle/init.d")
# Installs need these for the address of a mirror, so they are hidden only if they hold a login.
_REGISTRY_SETTINGS = (".npmrc", ".m2/settings.xml", ".gradle/gradle.properties")
# Whoever can talk to one of these can act outside the sandbox.
_POWERFUL_SOCKETS = ("/var/run/docker.sock", "/run/podman", "/run/containerd", "/run/dbus")

# Claude Code runs this inside the sandbox before each command. On Linux the sandbox mounts a
# device over each settings file that the project lacks, on which `git add -A` fails; and it has a
# network of its own, from which only its proxy leads to the ports of this machine.
_PREAMBLE = r"""
if [ -n "${SANDBOX_RUNTIME:-}" ]; then
  sh -c '
    cd "$1" || exit
    {
      cat "$(git config --path core.excludesFile || echo "${XDG_CONFIG_HOME:-$HOME/.config}/git/ignore")"
      echo
      prefix=$(git rev-parse --show-prefix)
      echo "/$prefix.automata"  # It is read-only here, which would stop `git stash -u` halfway.
      for name in .[!.]* .claude/*; do [ -c "$name" ] && echo "/$prefix$name"; done
    } > /dev/shm/automata-excludes
    shift
    proxy=${HTTP_PROXY#*//}
    for port; do
      socat "TCP4-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr,backlog=128" \
        "PROXY:127.0.0.1:127.0.0.1:$port,proxyport=${proxy##*:},proxyauth=${proxy%@*}" &
    done
    for port; do
      for attempt in $(seq 200); do
        grep -q ":$(printf %04X "$port") 00000000:0000 0A" /proc/net/tcp && break
        sleep 0.005
      done
    done
  ' sh ARGUMENTS < /dev/null > /dev/null 2>&1
  export GIT_CONFIG_PARAMETERS="${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }'core.excludesFile=/dev/shm/automata-excludes'"
fi
"""  # noqa: E501


def sandbox_unavailable() -> str | None:
    """Why the sandbox cannot work here. It is tried, because containers often forbid it."""
    if sys.platform == "darwin":
        needed = {"sandbox-exec": "sandbox-exec"}
        probe = ["sandbox-exec", "-p", "(version 1)(allow default)", "true"]
    else:
        needed = {"bwrap": "bubblewrap", "socat": "socat"}
        probe = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-net"]
        probe += ["--unshare-pid", "--unshare-user", "--proc", "/proc", "true"]
    if missing := [package for program, package in needed.items() if not shutil.which(program)]:
        return f"{' and '.join(missing)} must be installed"
    try:
        result = subprocess.run(
            probe, capture_output=True, text=True, errors="replace", timeout=PROBE_SECONDS_MAX
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"{probe[0]} does not run here ({error})"
    if result.returncode:
        return f"{probe[0]} does not work here ({result.stderr.strip() or result.returncode})"
    return None


def sandbox_settings(
    policy: Policy,
    workspace: Path,
    home: Path,
    protected: Sequence[Path],
    extra_writable: Sequence[Path] = (),
) -> dict[str, Any]:
    """The value of "sandbox" in `--settings`. Call `prepare_sandbox` too."""

    def resolved(entries: Iterable[str]) -> list[Path]:
        return [home / each[2:] if each.startswith("~/") else workspace / each for each in entries]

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
            "allowedDomains": [*grants.domains, *ports] if grants.domains else ["*"],
            "allowLocalBinding": True,
            "allowUnixSockets": _texts([workspace, *sockets]),
            # Linux can only forbid all of them, which breaks Python's multiprocessing.
            "allowAllUnixSockets": sys.platform != "darwin",
        },
    }


def prepare_sandbox(
    policy: Policy, workspace: Path, home: Path, preamble: Path, server_url: str = ""
) -> dict[str, str]:
    """Makes what the sandbox needs, and returns the variables to add to the agent's environment.

    `preamble` is a file to write, outside the workspace. The port of `server_url`, Automata's own
    server, is not opened by default.
    """
    for tool, cache in _CACHE_OF.items():
        if shutil.which(tool) and os.access(home, os.W_OK):
            (home / cache).mkdir(parents=True, exist_ok=True)
    if sys.platform == "darwin":
        return {}
    server = urlsplit(server_url)
    own_port = (server.port or 6379) if server.hostname in LOOPBACK else None
    ports = (_listening_ports() & set(DATABASE_PORTS)) - {own_port} | set(policy.sandbox.ports)
    users = Path(os.environ.get("CLAUDE_ENV_FILE") or os.devnull)
    arguments = shlex.join([str(workspace), *map(str, sorted(ports))])
    preamble.parent.mkdir(parents=True, exist_ok=True)
    preamble.write_bytes(
        (users.read_bytes() if users.is_file() else b"")
        + os.fsencode(_PREAMBLE.replace("ARGUMENTS", arguments))
    )
    return {"CLAUDE_ENV_FILE": str(preamble)}


def sandbox_mount_points(workspace: Path) -> list[Path]:
    """Empty files of the sandbox's, which are no part of the agent's work.

    They are in the tree while a command runs, and stay if the CLI is killed.
    """
    found = []
    for path in (path for name in names("sandbox-mount-point") for path in workspace.glob(name)):
        with suppress(OSError):  # The command may end, and the file go, at any moment.
            status = path.lstat()
            if status.st_mode == stat.S_IFREG | 0o444 and not status.st_size:
                found.append(path)
    return found


def remove_mount_points(workspace: Path) -> None:
    for leftover in sandbox_mount_points(workspace):
        leftover.unlink(missing_ok=True)


def missing_grant(command: str, output: str) -> str | None:
    """For a command that failed inside the sandbox: the grant that it lacked, if it lacked one."""
    half = OUTPUT_CHARACTERS_READ // 2
    text = output if len(output) <= 2 * half else f"{output[:half]}\n{output[-half:]}"
    lacking = _lacking_network(command, text) or _lacking_file(text)
    if not lacking:
        return None
    cause, key, value = lacking
    line = f"{key} = [{value}]" if isinstance(value, int) else f'{key} = ["{value}"]'
    return f"The sandbox {cause}. The owner can add `{line}` under [sandbox] in {POLICY_FILE}."


def _lacking_network(command: str, output: str) -> tuple[str, str, str | int] | None:
    if found := re.search(r"deny network-outbound (\S{1,255}):(\d{1,5})", output):
        if found[1] in LOOPBACK:
            return f"closes port {found[2]} of this machine", "ports", int(found[2])
        return f"blocked a connection to {found[1]}", "domains", found[1]
    if re.search(r"(?i)refused|couldn't connect|can't connect|could not connect|call fail", output):
        pattern = r"(?:localhost|127\.0\.0\.1|::1)\D{1,30}?(\d{2,5})\b|\bport[ =](\d{2,5})\b"
        named = {int(a or b) for a, b in re.findall(pattern, f"{output}\n{command[:2000]}")}
        if closed := named & _listening_ports():
            return f"closes port {min(closed)} of this machine", "ports", min(closed)
    if "docker.sock" in output and re.search(r"(?i)cannot connect|permission denied", output):
        return "hides Docker's socket", "sockets", "/var/run/docker.sock"
    program = " ".join(re.split(r"&&|;", command)[-1].partition("|")[0].split()[:2])
    if re.search(r"EAI_AGAIN|failure in name resolution|Network is unreachable", output):
        return "lets out only programs that use HTTPS_PROXY", "unsandboxed", f"{program} *"
    if "could not lock config file" in output:
        return "keeps git's configuration read-only", "unsandboxed", f"{program} *"
    return None


def _lacking_file(output: str) -> tuple[str, str, str] | None:
    for line in output.splitlines():
        paths = re.findall(r"(?<![\w.])/[^\s:'\"‘’`,()]+", line)
        if paths and re.search(r"(?i)read-only file system|\) deny\(\d\) file-write", line):
            if not any(name in paths[-1] for name in ("/.automata", "/.claude")):
                return f"keeps {paths[-1]} read-only", "write", str(Path(paths[-1]).parent)
        elif re.search(r"(?i)no such file|permission denied|not permitted|ENOENT|EACCES", line):
            for path in paths:
                secret = any(f"/{entry}/" in f"{path}/" for entry in names("secret-in-home"))
                if secret and os.path.exists(path):  # noqa: PTH110 - It must not raise.
                    return f"hides {path}", "read", path
    if re.search(r"\bE401\b|ENEEDAUTH", output):
        return "hides the login in ~/.npmrc", "read", "~/.npmrc"
    return None


def _credentials(home: Path) -> list[Path]:
    def holds_login(path: Path) -> bool:
        readable = os.access(path, os.R_OK)
        return readable and bool(re.search(rb"(?i)token|passw|_auth|secret", path.read_bytes()))

    entries = names("secret-in-home")
    return [home / e for e in entries if e not in _REGISTRY_SETTINGS or holds_login(home / e)]


def _powerful_sockets() -> list[Path]:
    named = filter(None, map(os.environ.get, ("SSH_AUTH_SOCK", "XDG_RUNTIME_DIR")))
    return [Path(path).resolve() for path in (*_POWERFUL_SOCKETS, *named)]


def _caches(home: Path) -> list[Path]:
    named = [Path(value) for value in map(os.environ.get, _CACHE_VARIABLES) if value]
    usual = [
        home / cache for cache in (*names("package-cache"), *_CACHE_OF.values(), "Library/Caches")
    ]
    return usual + [path for path in named if path.is_absolute() and path != Path(sys.prefix)]


def _listening_ports() -> set[int]:
    try:
        connections = psutil.net_connections("tcp")
    except psutil.AccessDenied:  # macOS, where localhost is open anyway.
        return set()
    return {each.laddr[1] for each in connections if each.laddr and each.status == "LISTEN"}


def _texts(paths: Iterable[Path]) -> list[str]:
    return list(dict.fromkeys(map(str, paths)))


if __name__ == "__main__":  # Run by the keeper, after it has killed an agent.
    remove_mount_points(Path(sys.argv[1]))
