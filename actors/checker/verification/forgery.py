"""A trial of a green run, for work that could end the runner's process and speak in its place.

Most runners report only through the process that runs the product, so no channel is safe from it.
"""

from collections.abc import Collection

from actors.checker.verification.check import Check
from actors.checker.verification.extended import run_check
from actors.checker.verification.scratch import bring_generated_code, shell_in_copy, unpacked
from actors.checker.verification.shell import Run
from actors.checker.verification.verdict import Expectations, is_among
from actors.checker.verification.work import Work
from toolkit.gaming.canaries import with_canaries
from toolkit.integrity.paths import is_foreign, may_hold_tests


def is_forged(check: Check, expected: Expectations, green: Run) -> bool:
    """Whether tests that are made to fail pass with the work, and do not without it."""
    work = check.work
    origin = work.mission.checks.origin

    def passes(tree: str, paths: Collection[str]) -> bool:
        run = _run_failing(check, tree, paths)
        return run is not None and expected.accepts(run)

    # A command that does not run the copy's tests passes both times.
    return passes(work.tested, _files_at_stake(work, green)) and not passes(
        origin, _test_files(work, origin)
    )


def _test_files(work: Work, tree: str) -> list[str]:
    return [p for p in work.tree(tree).paths() if may_hold_tests(p) and not is_foreign(p)]


def _files_at_stake(work: Work, green: Run) -> list[str]:
    """Those of the tests that turned green, since an honest failure elsewhere would hide a lie."""
    paths = _test_files(work, work.tested)
    failed = {name for results in work.earlier_results() for name in results.failed_names}
    fixed = failed.difference(green.results.failed_names, green.results.skipped_names)
    tests = work.tests_in(work.tested, paths) if fixed else []
    at_stake = {test.path for test in tests if any(is_among(name, [test]) for name in fixed)}
    return sorted(at_stake) or paths


def _run_failing(check: Check, tree: str, paths: Collection[str]) -> Run | None:
    """None if no test in those files could be made to fail."""
    work, request, files = check.work, check.request, check.work.tree(tree)
    texts = {path: (files.read(path) or b"").decode(errors="replace") for path in paths}
    failing = {p: new for p, text in texts.items() if (new := with_canaries(p, text)) != text}
    if not failing:
        return None
    folder = work.mission.queued.folder
    with unpacked(work.repository, tree) as copy:
        for path, text in failing.items():
            (copy / path).unlink(missing_ok=True)  # It may be a link to a file outside.
            (copy / path).write_text(text, "utf-8")
        bring_generated_code(work.repository, copy)
        shell = shell_in_copy(check.shell, work.repository, copy, folder)
        command = work.site.reveal(request.command)
        return run_check(shell, command, request.added, copy / folder, request.timeout)
