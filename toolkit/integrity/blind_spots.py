"""Ways to change what the check does that a comparison of parsed tests cannot see."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from posixpath import basename, join, normpath

from toolkit.integrity.tree import Tree
from toolkit.integrity.weakening import Weakening
from toolkit.shell.commands import invocations_in

# Those that `invocations_in` does not see through.
INTERPRETERS = ("node", "tsx", "ruby", "perl", "deno", "bun", "php", "source", ".")
NAMED_FOR_CHECKING = re.compile(
    r"test|check|verif|valid|lint|spec|assert|(?:\b|_)ci\b", re.IGNORECASE
)
CONFIGURES_A_RUNNER = re.compile(
    r"conftest\.py|sitecustomize\.py|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|GNUmakefile"
    r"|(?:jest|vitest)\.config\.\w+|\.mocharc\.\w+"
)


def scripts_run_by(command: str, folder: str) -> list[str]:
    """Each path, from the root, that the command may be running as a program."""
    folders = [folder]
    scripts: list[str] = []
    for invocation in invocations_in(command):
        names = [invocation.path, f"{invocation.path.replace('.', '/')}.py"]  # Or as `python -m`.
        if invocation.program in INTERPRETERS:
            names += [word for word in invocation.operands if word != "run"][:1]
        if invocation.program == "cd":  # It may be in a subshell, so the first folder stays.
            entered = "".join(invocation.operands[:1])
            folders = [folder, join(folder, entered), join(folders[-1], entered)]
        scripts += (join(each, name) for each in folders for name in names)
    return list(dict.fromkeys(map(normpath, scripts)))


def rewritten_scripts(
    scripts: Iterable[str], changes: Mapping[str, str], after: Tree
) -> Iterator[Weakening]:
    """Edits to the scripts that the check runs, as weakenings.

    With output that cannot be read, the script is the test, and any edit may gut it.
    """
    for path in scripts:
        if changes.get(path) in ("M", "D") and NAMED_FOR_CHECKING.search(path):
            version = hashlib.sha256(after.read(path) or b"").hexdigest()[:8]
            yield Weakening(path, "", f"the check's own script was changed (now {version})")


def configures_a_runner(path: str) -> bool:
    return bool(CONFIGURES_A_RUNNER.fullmatch(basename(path)))
