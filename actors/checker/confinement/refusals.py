"""What the sandbox refused a run, as the grants that would allow it."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from actors.checker.confinement.layout import Layout
from toolkit.sandbox.learned import Grant
from toolkit.sandbox.rules import Rules, access_to

LINES_MAX = 200
ENTRIES_SCANNED_MAX = 50_000
# Folders that many programs share: one that writes here is granted its own entry alone.
SHARED = (".", ".config", ".local", ".local/share", ".local/state", "Library/Application Support")
_REFUSAL = re.compile(
    r"read-only file ?system|erofs|readonly database|unable to open database|not permitted|eperm"
    r"|permission denied|eacces|refused|cannot connect|could not connect|no such file"
)
_READ_ONLY = re.compile(r"(?i)read-only file ?system|EROFS")
_NOT_WRITTEN = re.compile(r"(?i)not permitted|EPERM") if sys.platform == "darwin" else _READ_ONLY
_NO_LOGIN = re.compile(
    r"\bE40[13]\b|ENEEDAUTH|_FETCH_40[13]|\b40[13]\W{1,3}(?:Unauthorized|Forbidden)"
)
_PATH = re.compile(r"""(?<=['"‘`])/[^'"’`\n]+(?=['"’`])|(?:(?<![\w./])|(?<=://))/[^\s:'"‘’`,()]+""")
# What no grant allows: a rename between mounts, another user, a sandbox within this one, and so on.
_NEEDS_NO_SANDBOX = re.compile(
    r"cross-device|no new privileges|\bsudo: |\bsu: |\bchown\b|\bset[gu]id\b|\bbwrap: |\bunshare\b"
    r"|(?:user|new|create) namespace|snap-confine"
    r"|not permitted|\beperm\b|no such process|nosuchprocess|resource busy"
    r"|read-only file ?system|\berofs\b|/dev/(?!null|std|tty|u?random)"
)


def needs_no_sandbox(output: str) -> bool:
    """For a run that had every grant."""
    return bool(_NEEDS_NO_SANDBOX.search(output.lower()))


def never_granted(output: str, layout: Layout) -> str:
    """For a run that had every grant: a protected path that it says it could not use."""
    for line in islice(_complaints(output), LINES_MAX):
        for name in _PATH.findall(line):
            path = Path(os.path.realpath(name.replace("\0", "")))
            is_frozen = _READ_ONLY.search(line) and not _is_source(name, line)
            if is_frozen or not layout.can_grant(path):
                return str(name)
    return ""


def crosses_mounts(output: str) -> bool:
    return "cross-device link" in output.lower()


def lacks_login(output: str) -> bool:
    return bool(_NO_LOGIN.search(output))


def named_in(output: str, layout: Layout, rules: Rules) -> Iterator[Grant]:
    """The grants that a failed run's own errors name."""
    for line in islice(_complaints(output), LINES_MAX):
        for name in _PATH.findall(line):
            path = Path(os.path.realpath(name.replace("\0", "")))
            if not layout.can_grant(path):
                continue
            match access_to(path, rules):
                case "hidden" if os.path.exists(path):  # noqa: PTH110 - never raises
                    yield Grant("sockets", layout.named(path))
                case "secret":
                    yield Grant("read", layout.named(path))
                case "read" if _NOT_WRITTEN.search(line) and not _is_source(name, line):
                    yield to_write(path, layout)


def _complaints(output: str) -> Iterator[str]:
    lowered, lines = output.lower().split("\n"), output.split("\n")
    found = (line for low, line in zip(lowered, lines, strict=True) if _REFUSAL.search(low[:2000]))
    return iter(dict.fromkeys(line[:2000] for line in found))


def _is_source(name: str, line: str) -> bool:
    """The program that complains, as in `/bin/sh: 1: ...` or `/src/a.py:12: ...`."""
    return line.lstrip().startswith(f"{name}:") and len(_PATH.findall(line)) > 1


def to_write(path: Path, layout: Layout) -> Grant:
    """The narrowest grant to write that goes on serving a suite whose files come and go."""
    folder = next(filter(os.path.isdir, (path, *path.parents)))
    shared = [Path("/"), layout.project, *(layout.home / name for name in SHARED)]
    if folder not in shared:
        return Grant("write", layout.named(folder))
    if folder != path and os.path.exists(path):  # noqa: PTH110 - never raises
        return Grant("write", layout.named(path))
    return Grant("create", layout.named(folder))


def written_since(began: float, layout: Layout, rules: Rules) -> Iterator[Grant]:
    """For a suite that does not say where it writes: what has changed in the likely places."""
    pending = [layout.home, layout.project, Path("/var/tmp")]
    left = ENTRIES_SCANNED_MAX
    for folder in pending:  # It grows as it is walked.
        if access_to(folder, rules) != "read" or not layout.can_grant(folder) or left < 0:
            continue
        with suppress(OSError):
            if folder.stat().st_mtime >= began:
                yield to_write(folder, layout)
            for entry in os.scandir(folder):
                left -= 1
                if entry.is_dir(follow_symlinks=False):
                    pending += [] if entry.name == "__pycache__" else [Path(entry)]
                elif entry.stat(follow_symlinks=False).st_mtime >= began:
                    yield to_write(Path(entry), layout)
