"""A planner's addition to the owner's check, where some of the owner's tests may stay red."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from actors.checker.judging.shell import Run, Shell
from projections.proposals import parts_of


@dataclass(frozen=True)
class TolerantShell(Shell):
    """Runs the two parts apart, so that what excuses the owner's cannot excuse the addition."""

    whole: bool  # Only a check that can pass the mission needs the addition.

    def run(self, command: str, cwd: Path, timeout: float) -> Run:
        owners, added = parts_of(command)
        first = super().run(owners, cwd, timeout)
        if not (added and self.whole) or first.exit_code is None:
            return first
        second = super().run(added, cwd, timeout)
        if second.exit_code == 0:
            return first
        return Run(
            second.exit_code,
            replace(first.results, failures_complete=False),
            f"{first.stdout}\n{second.stdout}",
            f"{first.stderr}\n{second.stderr}\nThis part of the check must pass too: {added}\n",
            first.seconds + second.seconds,
        )
