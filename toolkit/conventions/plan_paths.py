"""Where a plan's spec and tests belong."""

import hashlib
import os
import re
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path, PurePosixPath

from msgspec import Struct

from toolkit.conventions.layout import (
    PYTHON_TEST,
    SCRIPT_TEST,
    ProjectLayout,
    runner_operands,
    working_folder,
)


class PlanPaths(Struct, frozen=True):
    """Free names for a plan's files, relative to the root."""

    spec: str
    tests: str


def plan_paths(root: Path, goal: str, test_command: str, spec_dir: str = "") -> PlanPaths:
    base = working_folder(root, test_command)
    project = ProjectLayout(root / base)
    # A command that names a test file which is not there yet will collect no other.
    awaited = (
        word
        for word in runner_operands(test_command)
        if "*" not in word and (PYTHON_TEST.fullmatch(word) or SCRIPT_TEST.fullmatch(word))
    )
    # pytest refuses two modules of one name, even in different folders.
    taken = {PurePosixPath(name).name for name in project.files if name.endswith(".py")}
    named = _named_after(goal, project.new_test_template(test_command))
    tests = chain(awaited, (name for name in named if PurePosixPath(name).name not in taken))
    specs = _named_after(goal, str(PurePosixPath(spec_dir or _spare_folder(root), "<kebab>.md")))
    return PlanPaths(
        spec=next(name for name in specs if not os.path.lexists(root / name)),
        tests=next(str(base / name) for name in tests if not os.path.lexists(root / base / name)),
    )


def _spare_folder(root: Path) -> str:
    """A folder for a spec that will be moved. It goes too if that empties it, so is no owner's."""
    specs = root / "specs"
    usable = not specs.is_symlink() and (not specs.exists() or any(specs.glob("*")))
    return "specs" if usable else "."


def _named_after(goal: str, template: str) -> Iterator[str]:
    """Paths named for the goal: in its words, then with its hash, then with a number too."""
    found = re.findall(r"[a-z][a-z0-9]*", goal[:400].lower())
    words = [word[:16] for word in found if word not in ("a", "an", "the", "to", "of", "and")][:4]
    hashed = [*(words or ["goal"]), hashlib.sha256(goal.encode(errors="replace")).hexdigest()[:8]]
    for parts in chain([words or hashed, hashed], ([*hashed, str(n)] for n in count(2))):
        yield (
            template.replace("<snake>", "_".join(parts))
            .replace("<kebab>", "-".join(parts))
            .replace("<flat>", "".join(parts))
            .replace("<Camel>", "".join(map(str.capitalize, parts)))
        )
