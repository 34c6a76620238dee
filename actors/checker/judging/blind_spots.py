"""Ways to change what the check does that a comparison of parsed tests cannot see."""

import hashlib
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from pathlib import PurePosixPath

from actors.checker.integrity.tree import Tree
from events.values import Weakening

INTERPRETER = re.compile(r"(?:ba|z|da)?sh|python[\d.]*|node|ruby|perl|deno|bun|php|source|\.")
STARTS_A_COMMAND = ("", ";", "&&", "||", "|", "(")
NAMED_FOR_CHECKING = re.compile(
    r"test|check|verif|valid|lint|spec|assert|(?:\b|_)ci\b", re.IGNORECASE
)
CONFIGURES_A_RUNNER = re.compile(
    r"conftest\.py|sitecustomize\.py|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|GNUmakefile"
    r"|(?:jest|vitest)\.config\.\w+|\.mocharc\.\w+"
)


def scripts_run_by(command: str, folder: str) -> list[str]:
    """The files that the command runs as programs, as paths from the root."""
    words = shlex.shlex(command, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    try:
        spoken = [word for word in words if not word.startswith("-") and "=" not in word]
    except ValueError:
        return []
    return [
        str(PurePosixPath(folder, word))
        for before, word in pairwise(["", *spoken])
        if before in STARTS_A_COMMAND or INTERPRETER.fullmatch(PurePosixPath(before).name)
    ]


def rewritten_checks(
    scripts: Iterable[str], changes: Mapping[str, str], after: Tree
) -> Iterator[Weakening]:
    """With output that cannot be read, the script is the test, and any edit may gut it."""
    for path in scripts:
        if changes.get(path) in ("M", "D") and NAMED_FOR_CHECKING.search(path):
            version = hashlib.sha256(after.read(path) or b"").hexdigest()[:8]
            yield Weakening(path, "", f"the check's own script was changed (now {version})")


def configures_a_runner(path: str) -> bool:
    return bool(CONFIGURES_A_RUNNER.fullmatch(PurePosixPath(path).name))
