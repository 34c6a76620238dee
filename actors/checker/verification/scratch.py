"""Running the check on another tree, in a throwaway copy that borrows what is installed."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from actors.checker.verification.shell import Shell
from toolkit.checkouts.python.interpreters import is_environment
from toolkit.checkouts.relocation import PRIVATE_FOLDER, Relocate, Relocation
from toolkit.checkouts.survey import manifests_in
from toolkit.git.repository import Repository

BORROWED = ("node_modules", ".pnp.cjs", "vendor", ".env", PRIVATE_FOLDER)
GENERATED = (".py", ".so", ".js", ".ts", ".go", ".rs")  # Ignored code, which a build has written.


@contextmanager
def unpacked(repository: Repository, tree: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="automata-copy-", ignore_cleanup_errors=True) as name:
        copy = Path(name).resolve()
        repository.unpack(tree, copy)
        yield copy


def shell_in_copy(shell: Shell, repository: Repository, copy: Path, folder: str) -> Shell:
    """The shell of the real tree, turned to the copy. Its sandbox stays the same."""
    projects = {Path(), Path(folder)}
    projects.update(path.parent for path in manifests_in(repository))
    borrowed = _borrow_dependencies(repository.root, copy, projects)
    if active := shell.relocate("", shell.environment)[1].get("VIRTUAL_ENV"):
        borrowed.append(Path(active))
    relocation = _relocation(repository.root, copy, borrowed)
    top = copy / folder
    sources = [top / "src", top, *sorted(copy / each / "src" for each in projects)]
    return replace(shell, relocate=partial(_in_copy, shell.relocate, relocation, sources))


def bring_generated_code(repository: Repository, copy: Path) -> None:
    """Copies ignored code that lies among the sources, such as a version file or an extension."""
    for path in repository.ignored_files():
        target = copy / path
        if path.endswith(GENERATED) and target.resolve() == target and not target.exists():
            with suppress(OSError):  # Its folder is not in the copy, so nothing there needs it.
                shutil.copy2(repository.root / path, target, follow_symlinks=False)


def _borrow_dependencies(real: Path, copy: Path, projects: set[Path]) -> list[Path]:
    """Links what is installed in the projects' folders, and returns it."""
    shared = (each for each in projects if (real / each).is_dir() and (copy / each).is_dir())
    entries = (path for project in shared for path in (real / project).iterdir())
    installed = [path for path in entries if path.name in BORROWED or is_environment(path)]
    lacking = [path for path in installed if not os.path.lexists(copy / path.relative_to(real))]
    for path in lacking:
        (copy / path.relative_to(real)).symlink_to(path)
    return lacking


def _relocation(real: Path, copy: Path, borrowed: list[Path]) -> Relocation:
    """Points paths and builds at the copy.

    Nothing is installed into what is borrowed, and the older code is built apart.
    """
    moves = {str(real.resolve()): str(copy)} | {str(path.resolve()): str(path) for path in borrowed}
    builds = dict.fromkeys(("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"), str(copy / "target"))
    return Relocation(moves, {"UV_NO_SYNC": "1", **builds})


def _in_copy(
    in_tree: Relocate,
    relocation: Relocation,
    sources: list[Path],
    command: str,
    given: Mapping[str, str],
) -> tuple[str, dict[str, str]]:
    command, environment = relocation.apply(*in_tree(command, given))
    # An editable install would otherwise import today's code.
    search = [*map(str, filter(Path.is_dir, sources)), environment.get("PYTHONPATH", "")]
    return command, environment | {"PYTHONPATH": os.pathsep.join(filter(None, search))}
