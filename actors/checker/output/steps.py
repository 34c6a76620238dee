"""Whether a command had more to do after the step that failed."""

import re
from pathlib import Path

from projections.test_commands import runners_in

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_MAKE_ERROR = re.compile(
    r"^g?make: \*\*\* \[(?:[^\]\n]*:(\d{1,9}): )?([^\]\n]+)\] Error", re.MULTILINE
)


def has_later_step(command: str) -> bool:
    """A runner's failure hides what follows `&&`, and what follows `;` hides the runner's code."""
    steps = command.strip("; \n")
    before, _, _ = steps.rpartition("&&")
    last = re.split(r"&&|;|\n", steps)[-1]
    return bool(runners_in(before) or (runners_in(command) and not runners_in(last)))


def make_stopped_early(command: str, text: str, root: Path) -> bool:
    """True unless the line that failed is known to be the last of the last target asked for."""
    if "make" not in runners_in(command):
        return False
    failed = _MAKE_ERROR.search(text)
    makefile = next((root / name for name in _MAKEFILES if (root / name).is_file()), None)
    if not failed or not makefile or failed[2] != command.split()[-1]:
        return True
    lines = makefile.read_text("utf-8-sig", "replace").splitlines()
    rule = next((n for n, line in enumerate(lines) if line.startswith(f"{failed[2]}:")), None)
    if rule is None:
        return True
    recipe: dict[int, str] = {}  # The number of a command's first line -> the command.
    for number, line in enumerate(lines[rule + 1 :], rule + 2):
        if recipe and lines[number - 2].endswith("\\"):
            recipe[max(recipe)] = recipe[max(recipe)].removesuffix("\\") + line
        elif line.startswith("\t") and line.strip():
            recipe[number] = line.lstrip("\t@-+")
        elif line.strip() and not line.startswith("#"):
            break
    if not recipe:
        return True
    # An old make names no line, so there only a recipe of one command is sure.
    last_failed = int(failed[1]) == max(recipe) if failed[1] else len(recipe) == 1
    return not last_failed or has_later_step(recipe[max(recipe)])
