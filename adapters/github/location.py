"""Which repository on GitHub a git remote stands for, as `gh` itself would see it."""

import re
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from msgspec import Struct

from toolkit.errors import SetupError
from toolkit.git.command import GitCommand
from toolkit.git.remotes import SCP_STYLE
from toolkit.user_folders import gh_folder, home_in

PUBLIC = "github.com"
LOGIN_HOST = re.compile(r"""^["']?([\w.:-]+?)["']?:(?:\s|$)""", re.MULTILINE)
NAME = re.compile(r"(?!\.+$)[\w.-]+")


class Location(Struct, frozen=True):
    host: str
    owner: str
    name: str

    def __str__(self) -> str:
        return f"{self.host}/{self.owner}/{self.name}"


def locate(git: GitCommand, remote: str, environment: Mapping[str, str]) -> Location | None:
    """Where issues and pull requests are, for work based on `remote`. None for another forge.

    GH_REPO comes first, then what `gh repo set-default` chose.
    """
    own = location_of(git, remote, environment)
    if named := environment.get("GH_REPO"):
        host = environment.get("GH_HOST") or (own.host if own else PUBLIC)
        if not (found := parse_location(named, host)):
            raise SetupError(f"GH_REPO is `{named}`, and must be [HOST/]OWNER/REPO.")
        return found
    chosen = git.run("config", "--get-regexp", r"^remote\..*\.gh-resolved$", tolerate=1)
    for line in chosen.splitlines():
        key, _, value = line.partition(" ")
        name = key.removeprefix("remote.").removesuffix(".gh-resolved")
        if at := location_of(git, name, environment):
            return parse_location(value, at.host) or at
    return own


def parse_location(text: str, host: str = PUBLIC) -> Location | None:
    """From an address, or from [HOST/]OWNER/REPO."""
    if "://" in text or text.startswith("git@"):
        host, text, _ = _split(text)
    elif text.count("/") == 2:
        host, _, text = text.partition("/")
    names = text.split("/")
    fits = host and len(names) == 2 and all(map(NAME.fullmatch, names))
    return Location(host.lower(), *names) if fits else None


def location_of(
    git: GitCommand, remote: str, environment: Mapping[str, str], *, push: bool = False
) -> Location | None:
    """The remote's own repository, if its host is one that `gh` serves."""
    hosts = _known_hosts(environment)
    for address in _addresses(git, remote, push=push):
        host, path, is_ssh = _split(address)
        if is_ssh and host not in hosts:
            host = _ssh_host(host, environment)
        host = {f"ssh.{PUBLIC}": PUBLIC, f"www.{PUBLIC}": PUBLIC}.get(host, host)
        known = host if host in hosts or host.endswith(".ghe.com") else host.partition(":")[0]
        served = known in hosts or known.endswith(".ghe.com")
        if served and path.count("/") == 1 and (found := parse_location(path, known)):
            return found
    return None


def _addresses(git: GitCommand, remote: str, *, push: bool) -> list[str]:
    """After `insteadOf` and before it: either may be the one that names the forge."""
    used = git.run("remote", "get-url", *["--push"] * push, "--", remote, tolerate=2)
    keys = ("pushurl", "url") if push else ("url",)
    written = (git.run("config", "--get", f"remote.{remote}.{key}", tolerate=1) for key in keys)
    return list(filter(None, [used, *written]))


def _split(address: str) -> tuple[str, str, bool]:
    """An address's host (none for a local one) and path, and whether ssh reaches it."""
    host, path, is_ssh = "", "", False
    if short := SCP_STYLE.fullmatch(address):
        host, path, is_ssh = short[1], short[2], True
    else:
        with suppress(ValueError):
            url = urlsplit(address)
            is_ssh = "ssh" in url.scheme
            port = f":{url.port}" if url.port and not is_ssh else ""
            host, path = f"{url.hostname or ''}{port}", url.path
    return host.lower(), path.strip("/").removesuffix(".git"), is_ssh


def _ssh_host(alias: str, environment: Mapping[str, str]) -> str:
    """The host behind a name in the user's ssh configuration. It makes no connection."""
    with suppress(OSError, subprocess.SubprocessError):
        argv = ["ssh", "-G", "--", alias]
        done = subprocess.run(argv, env=environment, capture_output=True, text=True, timeout=10)
        if found := re.search(r"^hostname (\S+)$", done.stdout, re.MULTILINE):
            return found[1].lower()
    return alias


def _known_hosts(environment: Mapping[str, str]) -> set[str]:
    """Never a remote's host as such: `gh` would hand an enterprise token to any that it gets."""
    file = gh_folder(home_in(environment), environment) / "hosts.yml"
    hosts = {PUBLIC, environment.get("GH_HOST", PUBLIC)}
    with suppress(OSError, UnicodeDecodeError):
        hosts.update(LOGIN_HOST.findall(file.read_text()))
    return {host.lower() for host in hosts}
