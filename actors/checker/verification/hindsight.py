"""Did a second opinion find a real defect? Run the tests that it led to on the code before it."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from actors.checker.verification.check import counts_of
from actors.checker.verification.extended import run_check
from actors.checker.verification.scratch import shell_in_copy, unpacked
from actors.checker.verification.selected import selecting
from actors.checker.verification.shell import Run, Shell
from actors.checker.verification.verdict import is_among
from actors.checker.verification.work import truncate_names
from events.check_results import HindsightResult
from events.checks import CheckRequested
from events.values import TestName
from projections.mission import Mission
from toolkit.git.repository import Repository
from toolkit.integrity.paths import is_test_path
from toolkit.testrunners.text import plain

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
    run_on = partial(_run_on_copy, shell, repository, mission, request, before)
    alone = selecting(shell, command, repository.root / mission.queued.folder, added)
    # The added tests were seen to pass alone on the later code only if that check was green.
    may_select = (
        alone and mission.checks.judged.green and not mission.checks.judged.suite.whole_only
    )
    run = run_on(alone, after) if may_select else None
    if not (run and _names_any(run, added)):
        run = run_on(command, after)
    results = run.results
    failing = truncate_names(test for test in results.failed_names if is_among(test, added))
    is_telling = run.exit_code and not _NAME_MISSING.search(plain(f"{run.stdout}\n{run.stderr}"))
    # The copy itself may be what fails, so it must pass with the tests that it had.
    may_confirm = not failing and is_telling and mission.checks.judged.green
    confirmed = bool(may_confirm) and run_on(command, before).exit_code == 0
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


def _names_any(run: Run, tests: Sequence[TestName]) -> bool:
    results = run.results
    named = (*results.failed_names, *(results.passed_names if run.exit_code == 0 else ()))
    return any(is_among(test, tests) for test in named)


def _run_on_copy(
    shell: Shell,
    repository: Repository,
    mission: Mission,
    request: CheckRequested,
    before: str,
    command: str,
    after: str,
) -> Run:
    """Run the check on the code of one tree, with the tests of another."""
    with unpacked(repository, before) as copy:
        _bring_tests(repository, before, after, copy)
        shell = shell_in_copy(shell, repository, copy, mission.queued.folder)
        folder = copy / mission.queued.folder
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
