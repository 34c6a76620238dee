"""Did a second opinion find a real defect? Run the tests that it led to on the code before it."""

import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from actors.checker.verification.check import counts_of
from actors.checker.verification.extended import run_check
from actors.checker.verification.shell import Run, Shell
from actors.checker.verification.verdict import is_among
from actors.checker.verification.work import truncate_names
from events.check_results import HindsightResult
from events.checks import CheckRequested
from projections.mission import Mission
from toolkit.checkouts.python.interpreters import is_environment
from toolkit.checkouts.relocation import PRIVATE_FOLDER, Relocate, Relocation
from toolkit.checkouts.survey import manifests_in
from toolkit.git.repository import Repository
from toolkit.integrity.paths import is_test_path
from toolkit.testrunners.text import plain

BORROWED = ("node_modules", ".pnp.cjs", "vendor", ".env", PRIVATE_FOLDER)
# Tests that use a name which the earlier code lacks cannot be run there, and show nothing about it.
_NAME_MISSING = re.compile(
    r"ImportError|ModuleNotFoundError|Module .* has no attribute|: undefined: |unresolved import"
    r"|[Cc]annot find (?:module|symbol|function|implementation)|has no exported member"
    r"|does not provide an export"
)


def look_back(
    shell: Shell, repository: Repository, mission: Mission, request: CheckRequested, command: str
) -> HindsightResult:
    assert mission.checks.judged
    assert mission.checks.opinion
    assert mission.checks.opinion.green
    before, after = mission.checks.opinion.green.tested, mission.checks.judged.tested
    added = mission.checks.opinion.tests_added(mission.checks.judged)
    run_on = partial(_run_on_copy, shell, repository, mission, request, command, before)
    run = run_on(after)
    results = run.results
    failing = truncate_names(test for test in results.failed_names if is_among(test, added))
    is_telling = run.exit_code and not _NAME_MISSING.search(plain(f"{run.stdout}\n{run.stderr}"))
    # The copy itself may be what fails, so it must pass with the tests that it had.
    may_confirm = not failing and is_telling and mission.checks.judged.green
    confirmed = bool(may_confirm) and run_on(before).exit_code == 0
    return HindsightResult(
        # Green only if the added tests were seen to pass, which inline tests never are here.
        green=any(is_among(test, added) for test in results.passed_names),
        tested=before,
        tree=repository.snapshot() if mission.kind == "run" else "",  # The owner may edit it.
        exit_code=run.exit_code,
        seconds=round(run.seconds, 3),
        counts=counts_of(results),
        failing=failing,
        confirmed=confirmed,
    )


def _run_on_copy(
    shell: Shell,
    repository: Repository,
    mission: Mission,
    request: CheckRequested,
    command: str,
    before: str,
    after: str,
) -> Run:
    """Run the check on the code of one tree, with the tests of another."""
    with tempfile.TemporaryDirectory(prefix="automata-hindsight-") as scratch:
        copy = Path(scratch).resolve()
        repository.unpack(before, copy)
        _bring_tests(repository, before, after, copy)
        folder = copy / mission.queued.folder
        projects = {Path(), Path(mission.queued.folder)}
        projects.update(path.parent for path in manifests_in(repository))
        borrowed = _borrow_dependencies(repository.root, copy, projects)
        if active := shell.relocate("", shell.environment)[1].get("VIRTUAL_ENV"):
            borrowed.append(Path(active))
        relocation = _relocation(repository.root, copy, borrowed)
        sources = [folder / "src", folder, *sorted(copy / each / "src" for each in projects)]
        shell = replace(shell, relocate=partial(_in_copy, shell.relocate, relocation, sources))
        return run_check(shell, command, request.added, folder, request.timeout)


def _bring_tests(repository: Repository, before: str, after: str, copy: Path) -> None:
    files = repository.tree(after)
    for path, how in repository.changes(before, after).items():
        if not is_test_path(path) and (how, Path(path).name) != ("A", "__init__.py"):
            continue
        (copy / path).unlink(missing_ok=True)
        if (content := files.read(path)) is not None:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_bytes(content)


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
