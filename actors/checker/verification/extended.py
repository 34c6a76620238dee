"""Running a check that may have two parts: the owner's command, and a planner's addition."""

from pathlib import Path

from actors.checker.verification.shell import Run, Shell
from events.log.format1 import commands_of
from toolkit.testrunners.results import Results


def run_check(shell: Shell, command: str, added: str, cwd: Path, timeout: float) -> Run:
    """Runs both parts, and sums them up as one run.

    Each is read by itself, so that what excuses the owner's cannot excuse the addition. Both
    always run, or a red first part would look like the loss of the second's tests.
    """
    owners, added = commands_of(command, added)
    return with_addition(shell.run(owners, cwd, timeout), shell, added, cwd, timeout)


def with_addition(first: Run, shell: Shell, added: str, cwd: Path, timeout: float) -> Run:
    """A run of the owner's command, and then of the addition if there is one."""
    if not added or first.exit_code is None:
        return first
    second = shell.run(added, cwd, timeout - first.seconds)
    failed = second.exit_code != 0 or bool(second.results.no_evidence)
    note = f"\nThis part of the check must pass too: {added}\n" if failed else ""
    return Run(
        first.exit_code if second.exit_code == 0 else second.exit_code,
        _summed(first, second),
        f"{first.stdout}\n{second.stdout}",
        f"{first.stderr}\n{second.stderr}{note}",
        first.seconds + second.seconds,
        owners_part=first,
        addition_failed=failed,
    )


def _summed(owners: Run, addition: Run) -> Results:
    one, other = owners.results, addition.results
    # An addition is often no test runner, or is red only because its tests are yet to be written.
    with_tests = [one] if one.runner or owners.exit_code else []
    with_tests += [other] if other.ran or other.broke else []
    failed = {*one.failed_names, *other.failed_names}
    return Results(
        runner=", ".join(dict.fromkeys(one.runners + other.runners)) or None,
        passed=one.passed + other.passed,
        failed=one.failed + other.failed,
        skipped=one.skipped + other.skipped,
        passed_names=tuple(sorted({*one.passed_names, *other.passed_names} - failed)),
        failed_names=tuple(sorted(failed)),
        skipped_names=tuple(sorted({*one.skipped_names, *other.skipped_names})),
        names_complete=bool(with_tests) and all(part.names_complete for part in with_tests),
        failures_complete=bool(with_tests) and all(part.failures_complete for part in with_tests),
        broke=one.broke or other.broke,
        cached=one.cached or other.cached,
        no_evidence=one.no_evidence or other.no_evidence,
        report=one.report,
        hollow=(*one.hollow, *other.hollow),
        broken_names=tuple(sorted({*one.broken_names, *other.broken_names})),
    )
