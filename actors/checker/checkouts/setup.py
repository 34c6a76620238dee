"""The steps that turn a fresh checkout into one where the check can run."""

from actors.checker.checkouts.copied import copy_ignored
from actors.checker.judging.shell import Shell
from actors.checker.output.digest import digest
from actors.git.repository import Repository
from actors.site import Site
from events.errors import SetupError
from projections.mission import Mission

PREPARE_DIGEST_BYTES = 1500


class PrepareError(SetupError):
    """The command that installs a checkout's dependencies failed."""


def add_local_files(main: Repository, tree: Repository, mission: Mission) -> None:
    """What the owner's checkout has, and no commit does."""
    copy_ignored(main, tree, mission.settings.copy_files)


def prepare(site: Site, tree: Repository, mission: Mission, shell: Shell, timeout: float) -> None:
    if command := mission.settings.prepare:
        run = shell.run(site.whole(command), tree.root, timeout)
        if run.exit_code != 0:
            said = digest(run.stdout, run.stderr, PREPARE_DIGEST_BYTES)
            raise PrepareError(f"The `prepare` command failed ({run.exit_code}):\n{said}")
