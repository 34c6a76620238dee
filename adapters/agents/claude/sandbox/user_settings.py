"""Undoing what Claude Code's own settings files add to the sandbox.

It merges their lists into the ones that it is given. They were written for sessions that someone
watches, so here only the policy grants anything.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from adapters.agents.messages import Message, part
from events.causes.caveats import SandboxLoosened

# The CLI takes nothing that loosens a sandbox from a repository, once that has no way out.
REPOSITORY_SOURCES = ("projectSettings", "localSettings")
SWITCHES = ("allowUnsandboxedCommands", "enableWeakerNestedSandbox", "allowAppleEvents")


@dataclass(frozen=True)
class Tightened:
    sandbox: dict[str, Any]  # To use in place of the one given.
    excludes_commands: bool  # Then each command has to go through `kept_inside`.
    left: tuple[SandboxLoosened, ...]  # What could not be undone.

    def is_in_force(self, reported: Message) -> bool:
        effective = part(reported, "effective", "sandbox")
        denied = part(effective, "filesystem").get("denyWrite") or ()
        is_frozen = set(self.sandbox["filesystem"]["denyWrite"]).issubset(denied)
        kept = part(effective, "credentials").get("files") or ()
        return is_frozen and all(each in kept for each in self.sandbox["credentials"]["files"])


def tighten(sandbox: Message, reported: Message, home: Path, cwd: Path) -> Tightened:
    """The sandbox's settings, with the additions of the user's files undone.

    `reported` is the CLI's answer to `get_settings`.
    """
    files, network = dict(sandbox["filesystem"]), dict(sandbox["network"])
    writable = [Path(name).resolve() for name in files["allowWrite"]]
    frozen, hidden, closed = list[Path](), list[Path](), list[str]()
    left: list[SandboxLoosened] = []
    excludes = False
    for source in reported.get("sources") or ():
        if (name := source.get("source")) == "flagSettings":
            continue
        theirs, base = (
            part(source, "settings"),
            cwd if name in REPOSITORY_SOURCES else home / ".claude",
        )
        excludes |= bool(part(theirs, "sandbox").get("excludedCommands"))
        open_still = []
        for path in _written(theirs, home, base, cwd):
            if not any(map(path.is_relative_to, writable)):
                frozen += _all_but(path, writable)
                if any(each.is_relative_to(path) for each in writable):
                    open_still.append(SandboxLoosened("folder", str(path)))
        for entry in part(theirs, "sandbox", "filesystem").get("allowRead") or ():
            hidden += _exposed(_path(entry, home, base), files)
        for domain in _domains(theirs) if network["allowedDomains"] != ["*"] else ():
            if not any(fnmatchcase(domain, ours) for ours in network["allowedDomains"]):
                if any(fnmatchcase(ours, domain) for ours in network["allowedDomains"]):
                    open_still.append(SandboxLoosened("domains", domain))
                else:
                    closed.append(domain)
        if not network["allowAllUnixSockets"]:
            sockets = part(theirs, "sandbox", "network").get("allowUnixSockets") or ()
            open_still += (SandboxLoosened("socket", str(each)) for each in sockets)
        left += () if name in REPOSITORY_SOURCES else open_still
    effective = part(reported, "effective", "sandbox")  # An administrator's settings outrank ours.
    left += (SandboxLoosened("switch", name) for name in SWITCHES if effective.get(name))
    if part(effective, "filesystem").get("disabled"):
        left.append(SandboxLoosened("file_rules"))
    tight = dict(sandbox)
    if frozen or hidden or closed:
        files["denyWrite"] = [*files["denyWrite"], *map(str, frozen)]
        denied = ({"path": str(path), "mode": "deny"} for path in hidden)
        tight["credentials"] = {"files": [*sandbox["credentials"]["files"], *denied]}
        tight |= {"filesystem": files, "network": network | {"deniedDomains": closed}}
    return Tightened(tight, excludes, tuple(dict.fromkeys(left)))


def kept_inside(command: str, allowed_out: Iterable[str]) -> str:
    """The CLI lets an excluded command out only if the call holds no other."""
    if any(fnmatchcase(text, each) for each in allowed_out for text in (command, f"{command} ")):
        return command
    return f":\n{command}"


def _written(settings: Message, home: Path, base: Path, cwd: Path) -> Iterator[Path]:
    permissions = part(settings, "permissions")
    for entry in part(settings, "sandbox", "filesystem").get("allowWrite") or ():
        yield _path(entry, home, base)
    for entry in permissions.get("additionalDirectories") or ():
        yield _path(entry, home, cwd)
    for entry in _arguments(permissions, "Edit"):
        from_source = entry.startswith("/") and not entry.startswith("//")
        yield _path(entry[1:], home, base) if from_source else _path(entry, home, cwd)


def _domains(settings: Message) -> list[str]:
    fetched = _arguments(part(settings, "permissions"), "WebFetch")
    listed = part(settings, "sandbox", "network").get("allowedDomains") or ()
    return [*listed, *(each.removeprefix("domain:") for each in fetched)]


def _arguments(permissions: Message, tool: str) -> list[str]:
    rules = (re.fullmatch(rf"{tool}\((.+)\)", rule) for rule in permissions.get("allow") or ())
    return [rule[1] for rule in rules if rule]


def _path(entry: str, home: Path, base: Path) -> Path:
    """The path that a settings entry names.

    A pattern stands for the folder that holds all its matches.
    """
    plain = re.sub(r"[^/]*[*?\[].*", "", entry)
    return (home / plain[2:] if plain.partition("/")[0] == "~" else base / plain).resolve()


def _all_but(path: Path, spared: list[Path]) -> Iterator[Path]:
    """The path, or its parts around the spared ones: what is denied cannot be allowed again."""
    if not any(each.is_relative_to(path) for each in spared):
        yield from filter(os.path.exists, [path])
    elif path not in spared:
        with suppress(OSError):
            for entry in path.iterdir():
                if not entry.is_symlink() and str(entry) not in ("/dev", "/proc", "/sys"):
                    yield from _all_but(entry, spared)


def _exposed(path: Path, files: Mapping[str, list[str]]) -> Iterator[Path]:
    """The hidden things that leave to read `path` would show."""
    opened = [Path(name).resolve() for name in files["allowRead"]]
    for secret in (Path(name).resolve() for name in files["denyRead"]):
        if path.is_relative_to(secret) and not any(map(path.is_relative_to, opened)):
            yield from _all_but(path, opened)
        elif secret.is_relative_to(path):
            yield from _all_but(secret, opened)
