"""Why a baseline shows that no work could pass the check, so that none is paid for."""

from pathlib import Path

from actors.checker.verification.shell import Run, Shell
from events.checks import CheckRequested
from events.settings import Settings
from toolkit.conventions.startability import could_not_start, what_machine_lacks
from toolkit.testrunners.text import framed

_MENDING = (
    "If the goal is to fix the hang, give --expect-hang, and a --test-timeout that a healthy run "
    "would meet."
)


def why_unusable(
    request: CheckRequested,
    settings: Settings,
    run: Run,
    folder: Path,
    shell: Shell,
    *,
    proposed: bool,
) -> str | None:
    """A `proposed` check may lack files, which the mission is there to write."""
    results, output = run.results, framed(run.stdout, run.stderr)
    if run.exit_code is not None:
        ran = bool(results.ran or results.skipped)
        command, environment = shell.relocate(request.line, shell.environment)
        if proposed:
            lack = what_machine_lacks(command, folder, environment)
            return lack and f"The test command `{command[:200]}` cannot start: {lack}"
        return could_not_start(command, folder, environment, run.exit_code, output, tests_ran=ran)
    if settings.expect_hang:
        return None
    check = f"The test command `{request.line[:200]}`"
    if run.seconds < request.timeout:
        return (
            f"{check} reported its result and then did not exit. It is in watch mode, or a test "
            "leaves a server, timer or thread open. Give --test a command that runs once and "
            f"exits. If it is only slow to exit, give --test-timeout. {_MENDING}"
        )
    last = output.strip().rpartition("\n")[2].strip()[:200]
    return (
        f"{check} did not finish within {request.timeout:g} s, before any work"
        f"{f' (its last line: {last})' if last else ''}. If it watches for changes, give --test a "
        f"command that runs once. If it is only slow, raise --test-timeout. {_MENDING}"
    )
