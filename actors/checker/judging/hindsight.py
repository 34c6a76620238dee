"""Did a second opinion find a real defect? Run the tests that it led to on the code before it."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from actors.checker.integrity.paths import is_test_path
from actors.checker.judging.check import counts_of
from actors.checker.judging.extended import run_check
from actors.checker.judging.shell import Shell
from actors.checker.judging.verdict import is_among
from actors.checker.judging.work import some
from actors.git.repository import Repository
from events.checks import CheckFinished, CheckRequested
from projections.mission import Mission


def look_back(
    shell: Shell, repository: Repository, mission: Mission, request: CheckRequested, command: str
) -> CheckFinished:
    assert mission.check
    assert mission.opinion
    assert mission.opinion.green
    before, after = mission.opinion.green.tested, mission.check.tested
    added = mission.opinion.tests_added(mission.check)
    with tempfile.TemporaryDirectory(prefix="automata-hindsight-") as scratch:
        copy = Path(scratch).resolve()
        repository.unpack(before, copy)
        _bring_tests(repository, before, after, copy)
        folder = copy / mission.queued.folder
        _borrow_dependencies(repository.root / mission.queued.folder, folder)
        # An editable install would otherwise import today's code.
        search = [str(folder / "src"), str(folder), shell.environment.get("PYTHONPATH", "")]
        environment = {"PYTHONPATH": os.pathsep.join(filter(None, search)), "UV_NO_SYNC": "1"}
        shell = replace(shell, environment={**shell.environment, **environment})
        run = run_check(shell, command, folder, request.timeout)
    results = run.results
    return CheckFinished(
        request.mission,
        request.step,
        request.epoch,
        "hindsight",
        # Green only if the added tests were seen to pass, which inline tests never are here.
        green=any(is_among(test, added) for test in results.passed_names),
        tested=before,
        tree=repository.snapshot() if mission.queued.in_place else "",  # The owner may edit it.
        exit_code=run.exit_code,
        seconds=round(run.seconds, 3),
        counts=counts_of(results),
        failing=some(test for test in results.failed_names if is_among(test, added)),
    )


def _bring_tests(repository: Repository, before: str, after: str, copy: Path) -> None:
    files = repository.tree(after)
    for path, how in repository.changes(before, after).items():
        if not is_test_path(path) and (how, Path(path).name) != ("A", "__init__.py"):
            continue
        (copy / path).unlink(missing_ok=True)
        if (content := files.read(path)) is not None:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_bytes(content)


def _borrow_dependencies(real: Path, copy: Path) -> None:
    for name in ("node_modules", ".venv", "venv", "vendor", ".env"):
        if (real / name).exists() and copy.is_dir() and not os.path.lexists(copy / name):
            (copy / name).symlink_to(real / name)
