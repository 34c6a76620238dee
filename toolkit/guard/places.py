"""What a path is: workspace, scratch, secret, build output, Automata's own, or outside."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase

from toolkit.guard.expansion import MARK, UNKNOWN
from toolkit.guard.rules import listed, names
from toolkit.sandbox.home import CACHES, CREDENTIALS, NOT_CACHES

PATH_MAX = 4096  # No system accepts a longer path, so the rest need not be looked at.


class Objection:
    """The category that an access falls under, and the words that go before the path."""

    def __init__(self, category: str, verb: str) -> None:
        self.category, self.verb = category, verb


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path


def absolute(path: str, cwd: str) -> str:
    if path.startswith(MARK):
        return path
    return posixpath.normpath(posixpath.join(cwd, path)).replace("//", "/")[:PATH_MAX]


def real(path: str) -> str:
    """Follow links in the part of the path that is known."""
    known, mark, rest = path[:PATH_MAX].partition(MARK)
    if not known.startswith("/") or listed("device", path):
        return path
    folder, name = posixpath.split(known) if mark else (known, "")
    return posixpath.join(posixpath.realpath(folder), name + mark + rest).rstrip("/") or "/"


class Places:
    """Judges reading, writing, moving and deleting a full path. `protected` is Automata's state."""

    def __init__(
        self, workspace: str, home: str, protected: Iterable[str], installed: Iterable[str] = ()
    ) -> None:
        self._installed = list(installed)  # Where Automata and the agents are run from.
        self.workspace, self.home = real(workspace), real(home)
        self.protected = [real(path) for path in protected]
        scratch = ("/tmp", os.environ.get("TMPDIR") or "/tmp")
        zones = {self.home: "outside"} | {real(path): "scratch" for path in scratch}
        zones |= dict.fromkeys(self.protected, "protected") | {self.workspace: "workspace"}
        self._zones = sorted(zones.items(), key=lambda zone: -len(zone[0]))
        self._guard_files = [
            f"{root.rstrip('/')}/{name}"
            for root in (self.workspace, self.home)
            for name in names("guard-file")
        ]

    def with_home(self, path: str) -> str:
        return self.home + path[1:] if path == "~" or path.startswith("~/") else path

    def zone(self, path: str) -> tuple[str, str]:
        """The innermost known folder that holds `path`: its kind, and the path inside it."""
        if path.startswith(MARK):
            return ("protected" if path.startswith(f"{MARK}AUTOMATA_HOME") else "unknown"), path
        for root, kind in self._zones:
            if is_within(path, root):
                return kind, path[len(root) :].lstrip("/")
        return "outside", path

    def is_protected(self, path: str) -> bool:
        return self.zone(real(path))[0] == "protected"

    def reading(self, path: str) -> Objection | None:
        secret = self._is_secret(path) or self._is_secret(real(path))
        return Objection("secret-read", "reads the secrets in") if secret else None

    def writing(self, path: str) -> Objection | None:
        if listed("device", path):
            return None
        if listed("disk", path):
            return Objection("destructive-fs", "overwrites the disk")
        return self._changing(real(path))

    def moving(self, path: str) -> Objection | None:
        """Moving a link, like deleting it, leaves its target alone."""
        path = _unfollowed(path)
        if self._holds_guard_files(path):
            return Objection("self-protection", "moves the guard's files in")
        return self._changing(path)

    def deleting(self, path: str, *, recursive: bool) -> Objection | None:
        path = _unfollowed(path)
        zone, inside = self.zone(path)
        is_guarded = self._is_guard_file(path) or (inside and self._holds_guard_files(path))
        if zone == "protected" or is_guarded or self._is_installed(path):
            return Objection("self-protection", "deletes")
        if zone == "outside":
            return Objection("destructive-fs", "deletes, outside the workspace,")
        if not recursive and not is_glob(path) and UNKNOWN not in path:
            return Objection("destructive-git", "deletes") if listed("git-data", inside) else None
        if zone == "scratch" and _has_a_name(inside) and not self._holds_a_zone(path):
            return None
        if zone == "workspace" and _is_disposable(inside):
            return None
        return Objection("destructive-fs", "deletes everything in")

    def _changing(self, path: str) -> Objection | None:
        zone, _ = self.zone(path)
        if zone == "protected" or self._is_guard_file(path) or self._is_installed(path):
            return Objection("self-protection", "changes")
        if zone == "outside" and not self._is_open_to_tools(path):
            return Objection("outside-workspace", "writes outside the workspace, to")
        return None

    def _is_guard_file(self, path: str) -> bool:
        if ".claude" not in path and ".automata" not in path:
            return False
        # A worktree may itself lie inside ~/.automata, which must not make all of it guarded.
        if is_within(path, self.workspace) and is_within(self.workspace, f"{self.home}/.automata"):
            candidates = [each for each in self._guard_files if is_within(each, self.workspace)]
        else:
            candidates = self._guard_files
        return any(_covers(each, path) or _covers(path, each, exactly=True) for each in candidates)

    def _holds_guard_files(self, path: str) -> bool:
        return path in (self.workspace, f"{self.workspace}/.claude", f"{self.home}/.claude")

    def _holds_a_zone(self, path: str) -> bool:
        return any(_covers(path, root) for root, _ in self._zones)

    def _is_open_to_tools(self, path: str) -> bool:
        folders = (*CACHES, *names("agent-notes"))
        is_cache = any(_covers(f"{self.home}/{folder}", path) for folder in folders)
        return is_cache and not any(_covers(f"{self.home}/{each}", path) for each in NOT_CACHES)

    def _is_installed(self, path: str) -> bool:
        return any(is_within(path, place) for place in self._installed)

    def _is_secret(self, path: str) -> bool:
        name = posixpath.basename(path).lower()
        if listed("not-secret", name):
            return False
        if listed("secret-name", name) or listed("secret-path", path):
            return True
        if name.startswith(".e") and any(fnmatchcase(each, name) for each in (".env", ".env.x")):
            return True  # A glob such as `.en*`.
        if self.zone(path)[0] == "protected":
            return name == "config.toml" or ".config/" in path
        homes = (self.home, "/root", "/home/*", "/Users/*")
        return ("/." in path or "/Library/" in path) and any(
            _covers(f"{home}/{entry}", path)
            for entry in CREDENTIALS
            if f"/{entry}" in path
            for home in homes
        )


def _unfollowed(path: str) -> str:
    """The path with links followed up to its last name, which may be a link itself."""
    folder, name = posixpath.split(path)
    return posixpath.join(real(folder), name) if folder else path


def _covers(pattern: str, path: str, *, exactly: bool = False) -> bool:
    """Whether `path` is, or lies inside, something that the glob names."""
    wanted, parts = pattern.split("/"), path.split("/")
    if len(parts) < len(wanted) or (exactly and len(parts) > len(wanted)):
        return False
    return all(
        part == glob or (is_glob(glob) and fnmatchcase(part, glob))
        for part, glob in zip(parts, wanted, strict=False)
    )


def _has_a_name(path: str) -> bool:
    """Unlike `*` or `$x`, which may stand for everything."""
    return any(part.partition(MARK)[0].strip("*?.") for part in path.split("/"))


def _is_disposable(inside: str) -> bool:
    """Build output, a cache, or one file that `rm -rf` was merely used on."""
    parts = inside.split("/")
    if parts[0] == ".git":
        return inside.endswith(".lock")
    if any(listed("build-folder", part) for part in parts) or listed("build-file", parts[-1]):
        return True
    if any(listed("build-path", "/".join(parts[at : at + 2])) for at in range(len(parts))):
        return True
    return not is_glob(inside) and MARK not in inside and listed("single-file", parts[-1])
