"""A throwaway checkout of the commit that a mission would land."""

import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from actors.checker.preparation import add_local_files, prepare
from actors.checker.verification.shared_runs import run_and_share
from actors.checker.verification.shell import Run, Shell
from actors.runtime.git.trees import open_root
from actors.runtime.site import Site
from projections.mission import Mission
from toolkit.checkouts.creation import add_worktree
from toolkit.checkouts.trash import throw_away
from toolkit.git.command import GitError
from toolkit.git.repository import Repository


@dataclass(frozen=True)
class CleanCheckouts:
    """Makes one mission's clean checkouts, one at a time, beside its worktree."""

    site: Site
    mission: Mission
    shell_in: Callable[[Path], Shell]
    branches: threading.Lock  # Git's list of worktrees cannot be read while one is being added.

    @contextmanager
    def of(self, tree: str) -> Iterator[Repository]:
        main, folder = open_root(self.site), clean_folder(self.site, self.mission)
        commit = main.run(
            "commit-tree", tree, "-p", self.mission.delivery.onto, "-m", self.mission.id
        )
        # On a branch, like a clone and like the worktree, since a build may ask for its name.
        branch = f"automata/clean-{self.site.log.workspace}-{self.mission.id}"
        try:
            with self.branches:
                discard(main, folder, branch)  # What a kill left.
                add_worktree(main, folder, commit, "--no-track", "-b", branch)
            with closing(main.worktree(folder)) as checkout:
                add_local_files(main, checkout, self.mission)
                yield checkout
        finally:
            with self.branches:
                discard(main, folder, branch)

    def run(self, checkout: Repository, command: str, added: str, timeout: float) -> Run:
        """Prepare it, and run the check there."""
        prepare(self.site, checkout, self.mission, self.shell_in(checkout.root), timeout)
        shell = self.shell_in(checkout.root)
        return run_and_share(self.site, self.mission, checkout, shell, (command, added), timeout)


def clean_folder(site: Site, mission: Mission) -> Path:
    """The folder of a mission's clean checkouts.

    Always the same, so that a failure which prints its path is the same failure.
    """
    return site.tree(mission).with_name(f"{mission.id}-clean")


def discard(main: Repository, folder: Path, branch: str) -> None:
    with suppress(GitError):
        shutil.rmtree(main.worktree(folder).git_dir)
    main.run("update-ref", "-d", f"refs/heads/{branch}")
    if folder.exists():
        throw_away(folder)
