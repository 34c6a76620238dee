"""The sandboxes of one check's checkouts, and what they add to its result."""

import dataclasses
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from actors.checker.confinement.confined import Confinement, Host
from actors.checker.confinement.owners_trial import try_owners_commit
from actors.checker.verification.clean_checkout import CleanCheckouts
from actors.checker.verification.shell import Run, Shell
from events.causes.doubts import Doubt, NoSandbox, SandboxGranted, SandboxLifted
from events.causes.problems import SandboxRefused
from events.check_results import BaselineResult, WorkResult
from projections.mission import Mission
from toolkit.sandbox import learned
from toolkit.sandbox.learned import UNCONFINED
from toolkit.sandbox.probe import why_unconfined

REFUSALS_MAX = 5


@dataclass(frozen=True)
class Sandboxes:
    """Makes the sandboxed shells of one check, and keeps their runs."""

    host: Host
    mission: Mission
    plain_shell_in: Callable[[Path], Shell]
    branches: threading.Lock
    timeout: float
    runs: dict[tuple[Path, str], Run] = field(default_factory=dict)  # The last of each command.

    @property
    def clean(self) -> CleanCheckouts:
        return CleanCheckouts(self.host.site, self.mission, self.shell_in, self.branches)

    def shell_in(self, root: Path) -> Shell:
        def checkouts(unbegun: Mission) -> CleanCheckouts:
            return dataclasses.replace(self, mission=unbegun, runs={}).clean

        def try_owners() -> None:
            site, missions = self.host.site, self.host.missions()
            if root == site.tree(self.mission):
                try_owners_commit(site, self.mission, missions, checkouts, self.timeout)

        confinement = Confinement(self.host, self.mission, root, self.runs, try_owners)
        return dataclasses.replace(
            self.plain_shell_in(root), confinement=confinement, hiding=confinement.hiding
        )

    def added_to_baseline(self, result: BaselineResult) -> BaselineResult:
        lines = {grant.line for run in self.runs.values() for grant in run.refused}
        return replace(result, refused=tuple(sorted(lines)))

    def added_to(self, result: WorkResult) -> WorkResult:
        """The result, with the sandbox's doubts if it is green, or else its refusals.

        A refusal that the baseline met as well is no news: the owner's code did no better.
        """
        if result.green:
            return replace(result, doubts=(*result.doubts, *self._doubts()))
        baseline = self.mission.checks.baseline
        lines = {
            grant.line for run in self.runs.values() if run.exit_code != 0 for grant in run.refused
        }
        refused = tuple(sorted(lines.difference(baseline.refused if baseline else ())))
        if not refused:
            return result
        problem = SandboxRefused(refused[:REFUSALS_MAX])
        return replace(result, refused=refused[:REFUSALS_MAX], problems=(problem, *result.problems))

    def _doubts(self) -> Iterator[Doubt]:
        if reason := why_unconfined(self.mission.settings.sandbox):
            yield NoSandbox(reason)
            return
        for use, grants in learned.load(self.host.site.state_dir).grants.items():
            if UNCONFINED in grants:
                yield SandboxLifted(use)
            elif grants:
                yield SandboxGranted(use, tuple(sorted(grants)))
