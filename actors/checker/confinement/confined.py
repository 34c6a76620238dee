"""The sandbox of one checkout: each run gets its grants, and the owner's code can earn more."""

import hashlib
import os
import shutil
import tempfile
import tomllib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from actors.checker.confinement import refusals, search
from actors.checker.confinement.layout import Layout
from actors.checker.confinement.ownership import agents_paths
from actors.checker.confinement.search import Grants
from actors.checker.verification.shell import Attempt, Confine, Run
from actors.runtime.git.trees import open_root
from actors.runtime.site import Site
from events.causes.news import News, SandboxWidened
from events.log.format1 import commands_of
from projections.mission import Mission
from toolkit.checkouts.install_files import decides_install
from toolkit.errors import SetupError
from toolkit.git.repository import Repository
from toolkit.sandbox import learned, places
from toolkit.sandbox.home import REGISTRY_LOGINS
from toolkit.sandbox.learned import PROCESSES, TEMPORARY, UNCONFINED, Grant, Use
from toolkit.sandbox.probe import confining, is_own_error, require_started, why_unconfined
from toolkit.sandbox.rules import Rules
from toolkit.sandbox.stand_ins import StandIns
from toolkit.testrunners.fingerprint import fingerprint
from toolkit.user_folders import home_in


@dataclass(frozen=True)
class Host:
    """What a sandbox needs of the checker."""

    site: Site
    missions: Callable[[], Sequence[Mission]]
    announce: Callable[[News], object]


@dataclass(frozen=True)
class Confinement:
    """The sandbox around the commands of one checkout."""

    host: Host
    mission: Mission
    root: Path
    runs: dict[tuple[Path, str], Run]  # Takes the last run of each command.
    try_owners_commit: Callable[[], None]

    def __call__(self, command: str, use: Use, attempt: Attempt) -> Run:
        if why_unconfined(self.mission.settings.sandbox):
            return attempt(())
        self._require_sandbox(grants := self._grants(command, use))
        run = self._run(attempt, use, grants)
        if run.exit_code and TEMPORARY not in grants and refusals.crosses_mounts(run.output):
            # It opens nothing, so any code may earn it.
            beside = self._run(attempt, use, grants | {TEMPORARY})
            if beside.exit_code == 0 or not refusals.crosses_mounts(beside.output):
                learned.remember(self.site.state_dir, use, [TEMPORARY])
                run = beside
        test = self.site.reveal(self.mission.settings.test)
        _, added = commands_of(test, self.mission.added_check)  # A planner wrote it.
        if command != added and UNCONFINED not in grants and self._is_in_doubt(run):
            run = self._cleared(run, command, use, attempt)
        self.runs[self.root, command] = run
        return run

    def hiding(self, paths: Collection[Path]) -> Confine | None:
        """For one run without those paths, from which nothing is learned."""
        grants = self._grants("", "check")
        if why_unconfined(self.mission.settings.sandbox) or UNCONFINED in grants:
            return None
        return lambda _, use, attempt: self._run(attempt, use, grants, paths)

    def _cleared(self, run: Run, command: str, use: Use, attempt: Attempt) -> Run:
        """A run that no longer lacks anything that the owner's own code can show it to need."""
        state_dir, grants = self.site.state_dir, self._grants(command, use)
        if _key(command, run) in learned.load(state_dir).cleared:
            return run
        if self.mission.turns.checkpoints or self._agents_paths:
            self.try_owners_commit()
            now = self._grants(command, use)
            run = run if now == grants else self._run(attempt, use, now)
            # What a baseline records as refused counts as harmless, which is not known here.
            return run if self.mission.turns.checkpoints else replace(run, refused=frozenset())
        more, run = search.learn(self._layout, run, lambda g: self._run(attempt, use, grants | g))
        self._require_sandbox(more)
        learned.remember(state_dir, use, more, _key(command, run))
        if more:
            news = learned.LearnedGrants({use: more})
            self.host.announce(SandboxWidened(str(news)))
        return run

    def _require_sandbox(self, grants: Grants) -> None:
        if UNCONFINED in grants and self.mission.settings.sandbox == "required":
            raise SetupError(f"The sandbox is required, but {learned.FAILS_INSIDE}.")

    @property
    def site(self) -> Site:
        return self.host.site

    def _grants(self, command: str, use: Use) -> Grants:
        """What a command may use outside its tree.

        `prepare` has its logins, and any other secret, only for an install of the owner's.
        """
        table = tomllib.loads(self.site.reveal(self.mission.policy)).get("sandbox", {})
        given = {Grant(k, path) for k in ("read", "write", "sockets") for path in table.get(k, ())}
        known = learned.load(self.site.state_dir).of(use)
        if use == "prepare" and decides_install(command, self.root, self._agents_paths):
            known = frozenset(grant for grant in known if grant.kind in _NO_SECRETS)
        elif use == "prepare":
            given |= {_SUBMODULES, *(Grant("read", f"~/{entry}") for entry in REGISTRY_LOGINS)}
        return known | given

    def _run(
        self, attempt: Attempt, use: Use, grants: Grants, hidden: Collection[Path] = ()
    ) -> Run:
        if UNCONFINED in grants:
            return attempt(())
        layout = self._layout
        places.make_caches(layout.home)

        def rules_now() -> Rules:
            usual = layout.rules(grants - {_SUBMODULES}, submodules=_SUBMODULES in grants)
            return {**usual, **dict.fromkeys(hidden, "hidden")}

        with ExitStack() as stack:
            stack.enter_context(self._mount_points())
            stand_ins = stack.enter_context(self._stand_ins())
            words = confining(rules := rules_now(), stand_ins, sees_processes=PROCESSES in grants)
            if TEMPORARY in grants:
                words += ["/usr/bin/env", f"TMPDIR={stack.enter_context(self._temporary())}"]
            run = attempt(words)
            # An agent's sandbox makes and removes mount points, so a path to hide can vanish.
            if run.exit_code and is_own_error(words, run.stderr) and rules_now() != rules:
                stack.close()
                return self._run(attempt, use, grants, hidden)
            if self.mission.turns.checkpoints and run.exit_code:  # A baseline can still do without.
                require_started(words, run.stderr)
            read = {Grant("read", layout.named(path)) for path in stand_ins.opened()}
        refused = {grant for grant in read if grant.path[2:] not in REGISTRY_LOGINS}
        if run.exit_code != 0:
            refused.update(refusals.named_in(run.output, layout, rules))
            refused.update(read if use == "prepare" or refusals.lacks_login(run.output) else ())
        return replace(run, refused=frozenset(refused), secrets=frozenset(read))

    def _is_in_doubt(self, run: Run) -> bool:
        """Whether the sandbox may be why a test failed, or was skipped."""
        if baseline := self.mission.turns.checkpoints and self.mission.checks.baseline:
            # It may have been taken on another host, or before a merge brought new needs.
            is_news = any(grant.line not in baseline.refused for grant in run.refused)
            return run.exit_code != 0 and is_news
        if run.exit_code == 0:
            docker = any("docker" in path.name for path in self._layout.sockets())
            return bool(run.results.skipped and (run.refused or docker))
        return run.exit_code is not None or bool(run.refused)

    @cached_property
    def _repositories(self) -> tuple[Repository, Repository]:
        """The owner's repository, and this checkout's."""
        main = open_root(self.site)
        return main, main if self.root == self.site.root else main.worktree(self.root)

    @property
    def _agents_paths(self) -> set[str]:
        main, tree = self._repositories
        try:
            return agents_paths(main, tree, self.mission, self.host.missions())
        finally:
            tree.close()

    @cached_property
    def _layout(self) -> Layout:
        site, (main, tree) = self.site, self._repositories
        private = [*site.protected, site.state_dir]
        git = dict.fromkeys([main.common_dir, tree.git_dir.resolve()])
        return Layout(
            self.root.resolve(),
            site.root.resolve(),
            tuple(folder for folder in git if not folder.is_relative_to(site.state_dir)),
            home_in(site.environment).resolve(),
            tuple(path.resolve() for path in private),
            self.mission.settings,
            site.environment,
        )

    @contextmanager
    def _stand_ins(self) -> Iterator[StandIns]:
        """The files that stand in for hidden ones.

        In the state folder, where no other confined command can swap them.
        """
        folder = self.site.state_dir / "stand-ins" / self.mission.id
        shutil.rmtree(folder, ignore_errors=True)  # What a kill left.
        folder.mkdir(parents=True, exist_ok=True)
        try:
            yield StandIns(Path(tempfile.mkdtemp(dir=folder)))
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def _temporary(self) -> Iterator[Path]:
        """The temporary folder for a command.

        The tree is a mount of its own, into which no file of /tmp can be renamed.
        """
        with tempfile.TemporaryDirectory(prefix=".automata-tmp-", dir=self.root) as name:
            Path(name, ".gitignore").write_text("*\n")
            yield Path(name)

    @contextmanager
    def _mount_points(self) -> Iterator[None]:
        """Provides the protected paths that do not exist yet.

        Only what exists can be kept read-only. Git does not see an empty folder.
        """
        missing = [
            name for name in (".automata", ".claude") if not os.path.lexists(self.root / name)
        ]
        for name in missing:
            (self.root / name).mkdir(exist_ok=True)
        try:
            yield
        finally:
            if ".claude" in missing:
                with suppress(OSError):
                    (self.root / ".claude").rmdir()


_NO_SECRETS = ("write", "create", "temporary")
_SUBMODULES = Grant("write", ".git/modules")


def _key(command: str, run: Run) -> str:
    failure = fingerprint(run.stdout, run.stderr) if run.exit_code != 0 else run.results.skipped
    return hashlib.sha256(repr((command, failure)).encode()).hexdigest()[:16]
