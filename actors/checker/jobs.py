"""What a check or landing job does, given the step that the log asks for."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from functools import partial

from actors.checker import worktrees
from actors.checker.check import Check
from actors.checker.command import Shell, WithdrawnError
from actors.checker.hindsight import look_back
from actors.checker.landing import land
from actors.checker.output.digest import digest
from actors.loop import Actor, describe_failure
from actors.processes import Children
from actors.trees import Trees, open_root
from events.base import Event
from events.checks import CheckFinished, CheckRequested, LandingFinished, LandingRequested
from events.errors import SetupError
from events.system import ActorFailed
from projections.mission import Mission


class Jobs:
    def __init__(self, checker: Actor, children: Children) -> None:
        self._checker, self._children, self._site = checker, children, checker.site
        self.trees = Trees(checker.site)
        self._suite = threading.Lock()  # For suites that cannot run side by side.
        self._branches = threading.Lock()

    def perform(self, mission: Mission, request: CheckRequested | LandingRequested) -> None:
        wanted = partial(self._wanted, request)
        outputs: list[Event]
        try:
            if isinstance(request, LandingRequested):
                return self._land(mission, request, wanted)
            with self._alone(mission, wanted):
                outputs = [self._check(mission, request, wanted)]
        except (WithdrawnError, InterruptedError):
            return None
        except (SetupError, OSError) as error:
            outputs = [_failed(request, str(error))]
        except Exception as error:  # noqa: BLE001 - the step must end, whatever went wrong
            failure = describe_failure(error)
            outputs = [ActorFailed(request.seq, failure), _failed(request, failure)]
        if not self._checker.stopping.is_set():
            self._checker.writer.commit(outputs, cause=request.seq)
        return None

    def _wanted(self, request: CheckRequested | LandingRequested) -> bool:
        state = self._checker.view.state
        mission = state.missions[request.mission]
        current = mission.pending is not None and mission.pending.seq == request.seq
        return current and state.is_active(mission) and not self._checker.stopping.is_set()

    @contextlib.contextmanager
    def _alone(self, mission: Mission, wanted: Callable[[], bool]) -> Iterator[None]:
        lock = self._suite if mission.settings.serial_checks else threading.Lock()
        while not lock.acquire(timeout=0.2):
            if not wanted():
                raise WithdrawnError
        try:
            yield
        finally:
            lock.release()

    def _check(
        self, mission: Mission, request: CheckRequested, wanted: Callable[[], bool]
    ) -> CheckFinished:
        site = self._site
        shell = Shell(self._children, site.environment_for(mission), wanted, site.log.scrub)
        start = ("", "")
        if request.kind == "baseline" and not mission.queued.in_place:
            start = self._make_worktree(mission, shell, request.timeout)
        repository = self.trees.of(mission)
        if request.kind == "hindsight":
            return look_back(shell, repository, mission, request, site.reveal(request.command))
        check = Check(site, shell, repository, mission, request)
        return check.baseline(*start) if request.kind == "baseline" else check.judge()

    def _make_worktree(self, mission: Mission, shell: Shell, timeout: float) -> tuple[str, str]:
        main, settings = open_root(self._site), mission.settings
        self.trees.close(mission.id)
        with self._branches:
            start = worktrees.create(main, self._site.tree(mission), mission)
        tree = self.trees.of(mission)
        worktrees.copy_ignored(main, tree, settings.copy_files)
        if settings.prepare:
            run = shell.run(self._site.reveal(settings.prepare), tree.root, timeout)
            if run.exit_code != 0:
                said = digest(run.stdout, run.stderr, 1500)
                raise SetupError(f"The `prepare` command failed ({run.exit_code}):\n{said}")
        return start

    def _land(
        self, mission: Mission, request: LandingRequested, wanted: Callable[[], bool]
    ) -> None:
        def still_wanted() -> bool:
            self._checker.view.sync()  # A cancel that is in the log by now wins.
            return wanted()

        main, tree = open_root(self._site), partial(self.trees.of, mission)
        with self._branches:
            result = land(self._site, main, tree, mission, request, still_wanted)
            if result.result == "landed" and mission.check:
                with contextlib.suppress(SetupError, OSError):  # It stays, for `gc`.
                    worktrees.remove(main, tree(), mission.branch, mission.check.tree)
        self._checker.writer.commit([result], cause=request.seq)


def _failed(request: CheckRequested | LandingRequested, error: str) -> Event:
    step = (request.mission, request.step, request.epoch)
    if isinstance(request, LandingRequested):
        return LandingFinished(*step, "obstructed", detail=error)
    return CheckFinished(*step, request.kind, error=error)
