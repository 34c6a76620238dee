"""What a check or landing job does, given the step that the log asks for."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from actors.checker.cancellation import POLL_SECONDS, Wanted, WithdrawnError
from actors.checker.confinement.confined import Host
from actors.checker.confinement.step import Sandboxes
from actors.checker.failures import failure_events
from actors.checker.full_disk import await_room, blame_full_disk
from actors.checker.hosts.sharing import Sharing
from actors.checker.landing.batches import Batch, TipVerdict, request_of
from actors.checker.landing.job import Landings
from actors.checker.preparation import (
    add_local_files,
    baseline_with_preparation,
    prepare,
    refresh,
    with_preparation,
)
from actors.checker.previews import HeldResults
from actors.checker.verification.batch_tip import TipCheck
from actors.checker.verification.check import checking
from actors.checker.verification.hindsight import look_back
from actors.checker.verification.inherited import with_inherited
from actors.checker.verification.old_tests import with_change_facts
from actors.checker.verification.recheck import judge_settled
from actors.checker.verification.shell import Shell
from actors.checker.verification.work import Work
from actors.runtime.git import worktrees
from actors.runtime.git.bases import starting_commit
from actors.runtime.git.trees import (
    Trees,
    is_arriving,
    is_here,
    keep_later_edits,
    open_root,
    ready_note,
)
from actors.runtime.port import LogPort
from actors.runtime.site import Site
from events.base import Event
from events.check_results import CheckResult, JudgedResult
from events.checks import (
    CheckFinished,
    CheckRequested,
    LandingRequested,
    SelectedTestsPassed,
)
from events.owner import Announced
from projections.mission import Mission
from projections.recent import runs_and_latest
from projections.rules.landings import batch_of, is_wanted
from projections.rules.previews import is_previewed, may_preview
from toolkit.checkouts.relocation import relocator
from toolkit.git.branch_move import recover
from toolkit.processes.children import Children

Preview = Callable[[JudgedResult], None]


class WorktreeStart(NamedTuple):
    """A worktree's branch, and the commit that it is based on."""

    branch: str = ""
    onto: str = ""


class Jobs:
    """Performs this host's checks and landings, and records how each ended."""

    def __init__(self, site: Site, port: LogPort, children: Children) -> None:
        self._site, self._port, self._children = site, port, children
        self.trees = Trees(site)
        self.held = HeldResults(site, self.trees)
        self._suite = threading.Lock()  # For suites that cannot run side by side.
        self.branches = threading.Lock()  # Held to make, move or delete one.
        self.sharing = Sharing(site, port)
        shared = (self.sharing, self.trees, self.branches)
        self._landings = Landings(site, port, *shared, self._check_tip)

    def perform(self, mission: Mission, request: CheckRequested | LandingRequested) -> bool:
        """Does the step, and commits its result.

        False for a check that was given up, and has to be made anew if it is wanted again.
        One that gave way to the reviewer or the judge commits nothing more: the next one does.
        """
        wanted = partial(self._wanted, request)
        outputs: list[Event]
        await_room(self._site, wanted)
        if isinstance(request, LandingRequested):
            self._land(request, wanted)
            return True
        step, gave_way = (request.mission, request.step, request.epoch), False

        def preview(found: JudgedResult) -> None:
            nonlocal gave_way
            if not gave_way:
                gave_way = True
                self._port.emit(SelectedTestsPassed(*step, found), cause=request.seq)

        try:
            result = self.held.take(mission) or self._check(
                mission, request, wanted, preview if may_preview(mission) else None
            )
            if gave_way:
                self.held.hold(mission, request.step, result)
            elif self._site.remote and mission.kind != "run":
                self.sharing.push([mission.id], wanted)  # No event names what only this host has.
            outputs = [CheckFinished(*step, request.kind, result)]
        except (WithdrawnError, InterruptedError):
            return False
        except Exception as error:  # noqa: BLE001 - the step must end, whatever went wrong
            outputs = failure_events(request, error)
        if not (self._port.stopping or gave_way):
            self._port.emit(*blame_full_disk(self._site, outputs), cause=request.seq)
        return True

    def _land(self, request: LandingRequested, wanted: Wanted) -> None:
        """Ends the landing of each of its missions, in one append."""
        with self._port.reading() as state:
            members = [mission.copy() for mission in batch_of(state, request)]
        steps = list(map(request_of, members))
        outputs: list[list[Event]]
        try:
            outputs = [[each] for each in self._landings.perform(members, wanted)] if steps else []
        except Exception as error:  # noqa: BLE001 - the step must end, whatever went wrong
            outputs = [] if self._port.stopping else [failure_events(s, error) for s in steps]
        if events := [event for own in outputs for event in blame_full_disk(self._site, own)]:
            self._port.emit(*events, cause=request.seq)

    def _wanted(self, request: CheckRequested | LandingRequested) -> bool:
        state = self._port.state
        if isinstance(request, LandingRequested):
            return is_wanted(state, request) and not self._port.stopping
        mission = state.missions[request.mission]
        current = mission.effect.pending is not None and mission.effect.pending.seq == request.seq
        current = current or is_previewed(mission, request.step)
        return current and state.is_active(mission) and not self._port.stopping

    @contextlib.contextmanager
    def _alone(self, missions: Sequence[Mission], wanted: Wanted) -> Iterator[None]:
        is_serial = any(mission.settings.serial_checks for mission in missions)
        lock = self._suite if is_serial else threading.Lock()
        while not lock.acquire(timeout=POLL_SECONDS):
            if not wanted():
                raise WithdrawnError
        try:
            yield
        finally:
            lock.release()

    def _check(
        self, mission: Mission, request: CheckRequested, wanted: Wanted, preview: Preview | None
    ) -> CheckResult:
        with self._alone([mission], wanted):
            sandboxes = self._sandboxes(wanted, mission, request.timeout)
            return self._check_in(sandboxes, request, wanted, preview)

    def _check_tip(self, batch: Batch, wanted: Wanted) -> TipVerdict:
        with self._alone(batch.missions, wanted):
            return TipCheck(batch, partial(self._sandboxes, wanted)).verdict()

    def _sandboxes(self, wanted: Wanted, mission: Mission, timeout: float) -> Sandboxes:
        plain_shell_in = partial(self._shell, mission, wanted)
        host = Host(
            self._site,
            lambda: runs_and_latest(self._port.state),
            lambda news: self._port.emit(Announced(news)),
        )
        return Sandboxes(host, mission, plain_shell_in, self.branches, timeout)

    def _check_in(
        self, sandboxes: Sandboxes, request: CheckRequested, wanted: Wanted, preview: Preview | None
    ) -> CheckResult:
        site, mission = self._site, sandboxes.mission
        shell = sandboxes.shell_in(site.tree(mission))
        start = WorktreeStart()
        if mission.kind != "run":
            start = self._ready_worktree(mission, request, shell)
        self.sharing.bring_results(mission, wanted)
        command = site.whole(request.command)
        repository = self.trees.of(mission)
        recover(repository)  # A killed landing may have left the owner's checkout half updated.
        if request.kind == "hindsight":
            return look_back(shell, repository, mission, request, command)
        clean = sandboxes.clean
        waivers = self._port.state.waivers
        begin = partial(
            checking,
            site,
            shell,
            repository,
            mission,
            request,
            clean,
            waivers=waivers,
            preview=preview,
        )
        prepared = refresh(site, repository, mission, shell, request.timeout)
        if request.kind != "baseline":
            judged = sandboxes.added_to(with_preparation(judge_settled(begin), prepared, mission))
            work = Work(site, repository, mission, judged.tested)
            return with_change_facts(judged, work, shell, request)
        with begin() as check:
            result = check.baseline(*start)
            if mission.kind == "run":
                with self._port.reading() as state:
                    others = [run for run in state.unfinished_runs() if run.id != mission.id]
                result = with_inherited(result, check.work, others, request.step)
            return sandboxes.added_to_baseline(baseline_with_preparation(result, prepared))

    def _shell(self, mission: Mission, wanted: Wanted, root: Path) -> Shell:
        """A shell for the commands that run in the checkout at `root`."""
        site = self._site
        environment, relocate = site.environment_for(mission), relocator(site.root, root)
        return Shell(self._children, environment, wanted, site.scrub_for(mission), relocate)

    def _ready_worktree(
        self, mission: Mission, request: CheckRequested, shell: Shell
    ) -> WorktreeStart:
        site, note = self._site, ready_note(self._site, mission)
        here = request.kind != "baseline" and is_here(site, mission)
        if here and mission.delivery.remake and note.read_text() == mission.delivery.onto:
            keep_later_edits(site, self.trees.of(mission), mission)
        if mission.delivery.remake or not here:
            note.unlink(missing_ok=True)
            return self._make_worktree(mission, request, shell)
        if note.read_text() != mission.delivery.onto:
            if not self.sharing.at_home:
                self.sharing.fetch([mission.id], shell.wanted)
            worktrees.take_merge(site, self.trees.of(mission), mission)
            worktrees.note_ready(site, self.trees.of(mission), mission, mission.delivery.onto)
        return WorktreeStart(mission.delivery.branch, mission.delivery.onto)

    def _make_worktree(
        self, mission: Mission, request: CheckRequested, shell: Shell
    ) -> WorktreeStart:
        """Makes it from its starting commit for a baseline, or else from the latest checkpoint."""
        site, main = self._site, open_root(self._site)
        fresh, at_home, start = (
            request.kind == "baseline",
            self.sharing.at_home,
            mission.delivery.onto,
        )
        if not at_home and is_arriving(mission):
            start = self.sharing.await_start(request, shell.wanted)
        if not at_home or (site.remote and not fresh):
            self.sharing.fetch([mission.id], shell.wanted)
        work = "" if fresh else worktrees.latest_work(site, main, mission)
        self.trees.close(mission.id)
        if fresh and at_home:
            start = starting_commit(site, main, mission, self._port.state.missions, self.branches)
        with self.branches:
            if fresh and at_home:
                self._landings.tell_of_lag(main, mission)
            branch = worktrees.create(main, site.tree(mission), mission, start)
        tree = self.trees.of(mission)
        add_local_files(main, tree, mission)
        if work:
            tree.restore(work, site.ref(mission.id, f"{request.step}-before-move"))
            tree.track_all_of(work)
        prepare(site, tree, mission, shell, request.timeout)
        worktrees.note_ready(site, tree, mission, start)
        return WorktreeStart(branch, start)
