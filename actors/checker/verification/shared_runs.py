"""Whole runs in fresh checkouts, kept so that a baseline of the same tree need not run again."""

import fcntl
import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from actors.checker.cancellation import POLL_SECONDS, Wanted, WithdrawnError
from actors.checker.preparation import failed_installs_in
from actors.checker.verification.extended import run_check
from actors.checker.verification.shell import Run, Shell
from actors.runtime.site import Site
from projections.mission import Mission
from toolkit.checkouts.copied import to_copy
from toolkit.files import write_whole
from toolkit.git.repository import Repository

FRESH_SECONDS = 3600  # What a suite needs beyond its tree can change unseen.
_OWN_VARIABLE = "AUTOMATA_MISSION"
_OF_THE_MOMENT = (_OWN_VARIABLE, "AUTOMATA_SLOT", "_", "PWD", "OLDPWD", "SHLVL")


def names_its_mission(commands: str) -> bool:
    """Whether they may be another check for each mission."""
    return _OWN_VARIABLE in commands


def holds_checks_by_mission(repository: Repository, tree: str) -> bool:
    """Whether a script or a test in the tree may do something else for each mission."""
    naming = repository.run("grep", "-lzF", _OWN_VARIABLE, tree, tolerate=1)
    return any(not path.endswith(".md") for path in naming.split("\0")[:-1])


def run_and_share(
    site: Site,
    mission: Mission,
    checkout: Repository,
    shell: Shell,
    command: tuple[str, str],
    timeout: float,
) -> Run:
    """Runs the check and its addition in a prepared clean checkout, for any baseline to come."""
    tree = checkout.snapshot()
    run = run_check(shell, *command, checkout.root / mission.queued.folder, timeout)
    run = replace(run, changed_files=checkout.snapshot() != tree)
    SharedRun(site, mission, checkout, tree, command).keep(run)
    return run


@dataclass(frozen=True)
class SharedRun:
    """The place for the run of one command, on one tree, in one environment."""

    site: Site
    mission: Mission
    checkout: Repository  # It is prepared, and nothing else has happened in it.
    tree: str
    command: tuple[str, str]  # With its addition.

    def find(self, asked: float) -> Run | None:
        """A red one must be newer than the request: the owner may have mended its cause since.

        So must any for a mission that is to tolerate what fails now.
        """
        with suppress(OSError, msgspec.DecodeError):
            made, content = self._path.stat().st_mtime, self._path.read_bytes()
            run = msgspec.json.decode(content, type=Run)
            is_lasting = run.exit_code == 0 and not self.mission.settings.tolerate_failing
            is_fresh = is_lasting and time.time() - made < FRESH_SECONDS
            return run if is_fresh or made >= asked else None
        return None

    def keep(self, run: Run) -> None:
        """Unless it is bound to its checkout: by files that it left, a path, or the sandbox."""
        results, root = run.results, str(self.checkout.root)
        names = (*results.passed_names, *results.failed_names, *results.skipped_names)
        has_path = any(root in name for name in (*names, *results.broken_names))
        if run.exit_code is None or run.changed_files or run.refused or has_path:
            self._path.unlink(missing_ok=True)
            return
        write_whole(self._path, msgspec.json.encode(run))
        for path in self._path.parent.iterdir():
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > 2 * FRESH_SECONDS:
                    path.unlink()

    def find_or_make(
        self, asked: float, wanted: Wanted, make: Callable[[], Run]
    ) -> tuple[Run, bool]:
        """The run, and whether it is another's. Waits for one that is under way."""
        with self._turn(wanted):
            if found := self.find(asked):
                return found, True
            if not self._unshared.exists():
                self.keep(run := make())
                if not self._path.exists():
                    self._unshared.touch()
                return run, False
        return make(), False  # Side by side, since waiting for each other would bring nothing.

    @contextmanager
    def _turn(self, wanted: Wanted) -> Iterator[None]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.with_suffix(".lock").open("w") as lock:
            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                if not wanted():
                    raise WithdrawnError
                time.sleep(POLL_SECONDS)
            yield

    @property
    def _unshared(self) -> Path:
        return self._path.with_suffix(".unshared")

    @cached_property
    def _path(self) -> Path:
        site, mission, settings = self.site, self.mission, self.mission.settings
        given = site.environment_for(mission)
        is_own = names_its_mission(" ".join((*self.command, settings.prepare)))
        is_own = is_own or holds_checks_by_mission(self.checkout, self.tree)
        facts = (
            (self.tree, self.command, mission.queued.folder, site.host, mission.policy),
            (settings.prepare, settings.sandbox, settings.test_timeout),
            sorted(pair for pair in given.items() if pair[0] not in _OF_THE_MOMENT),
            failed_installs_in(self.checkout.root),
            is_own and mission.id,
            [(str(path), _changed_at(path)) for path in self._inputs(given.get("PATH", ""))],
        )
        return site.state_dir / "suite-runs" / hashlib.sha256(repr(facts).encode()).hexdigest()

    def _inputs(self, search_path: str) -> Iterator[Path]:
        """The owner's local files, and the folders that an install changes."""
        root = self.site.root
        for name in sorted(to_copy(root, self.mission.settings.copy_files)):
            yield from (root / name, *sorted((root / name).rglob("*")))
        tools = [Path(each) for each in search_path.split(os.pathsep) if each]
        yield from tools
        for project in dict.fromkeys((root, root / self.mission.queued.folder)):
            yield project / "node_modules"
            tools += (project / name / "bin" for name in (".venv", "venv"))
        for folder in tools:
            yield from sorted(folder.parent.glob("lib/python*/site-packages"))


def _changed_at(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return 0
