"""Carrying out one requested turn: checkpoint, session, prompt, outcome."""

import tempfile
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from actors.runner import planner_prompts, review_prompts, worker_prompts
from actors.runner.gate import TurnGate
from actors.runner.launching import Accounts, accounts_of, caveats_of, open_session
from actors.runner.proposal_screen import screen
from actors.runtime.disk_space import shortage_at
from actors.runtime.git.trees import open_tree
from actors.runtime.port import LogPort
from actors.runtime.prompts.library import Prompts
from actors.runtime.site import Site
from adapters.agents.answers import last_object, report_of
from adapters.agents.protocol import EndedError, ForgottenError, Session, TurnResult
from events.check_results import Fault
from events.settings import Settings
from events.turns import Spent, TurnEnded, TurnRequested, TurnStarted
from projections.folds.turns import API_TROUBLE
from projections.mission import Mission
from projections.rules.allowed_changes import GUARDED_PROMPTS
from projections.rules.barriers import unmetered
from projections.rules.billing import billed_turn
from projections.text.briefing import direction
from toolkit.checkouts.relocation import Relocation
from toolkit.errors import SetupError
from toolkit.files import write_export
from toolkit.git.command import GitError
from toolkit.git.repository import Repository
from toolkit.processes.children import Children
from toolkit.secrets.mask import Mask

FRESH_SECONDS = 1.0  # A check this recent has just made the checkpoint that a turn needs.
ANSWER_CHARS = 100_000
BREAKDOWNS = ("incomplete", "lost", "cannot_start")  # What a full disk can cause.


def _answer_in(outcome: TurnResult) -> dict[str, Any] | None:
    return outcome.answer or last_object(outcome.text[-ANSWER_CHARS:])[0]


class MissionSessions:
    """What one mission keeps open between its turns. One thread uses it at a time."""

    def __init__(
        self, site: Site, port: LogPort, children: Children, cut_off: threading.Event
    ) -> None:
        self._port, self._children, self._cut_off = port, children, cut_off
        self._site = site
        self._repository: Repository | None = None
        self._worker: Session | None = None
        self._accounts: Accounts | None = None
        self._pinned: dict[str, str] = {}
        self._opened_with: tuple[Settings, str] | None = None  # The worker's, and its policy.
        self._mask = Mask()  # The secrets met on those terms, whose files may be gone by now.
        # A session, and a task that the API failed on. That stays in the conversation, so saying it
        # again at each retry would be paid for in every later request.
        self._unanswered: tuple[str, str] | None = None

    def close(self) -> None:
        self._dismiss_worker()
        if self._repository:
            self._repository.close()

    def warm_up(self, mission: Mission) -> None:
        """Start the worker's process while the baseline runs. It spends nothing until spoken to."""
        with suppress(EndedError, SetupError):  # The turn meets the same trouble, and reports it.
            self._repository = self._repository or open_tree(self._site, mission)
            self._worker_session(mission, self._repository)

    def perform(self, mission: Mission, request: TurnRequested) -> None:
        transcript: list[str] = []
        tree = ""
        try:
            repository = self._repository = self._repository or open_tree(self._site, mission)
            if request.role == "worker":
                outcome = self._work(mission, request, repository, transcript)
            else:
                outcome = self._judge(mission, request, repository, transcript)
                tree = "" if mission.kind == "planner_task" else repository.snapshot()
        except EndedError as error:
            outcome = error.outcome
        except GitError:
            raise  # Such as a git process that was killed: the runner has the turn tried again.
        except SetupError as error:
            outcome = TurnResult("cannot_start", str(error))
        self.conclude(request, outcome, tree, transcript)

    def conclude(
        self,
        request: TurnRequested,
        outcome: TurnResult,
        tree: str = "",
        lines: list[str] | None = None,
        fault: Fault = "",
    ) -> None:
        if short := shortage_at(self._site):
            lines = None  # The turn's result matters more than its transcript.
            if outcome.ending in BREAKDOWNS:
                outcome, fault = TurnResult("lost", short, killed=outcome.killed), "disk_full"
        worker = request.role == "worker"
        said = [text[-ANSWER_CHARS:] for text in (*outcome.earlier, outcome.text) if text]
        reported = report_of(map(self._site.log.scrub, said)) if worker and said else None
        ended = TurnEnded(
            request.mission,
            request.step,
            request.epoch,
            outcome.ending,
            outcome.detail,
            report=outcome.report or reported,
            answer=None if worker else _answer_in(outcome),
            resets_at=outcome.resets_at,
            tree=tree,
            transcript=self._site.store("\n".join([*lines, ""]).encode()) if lines else "",
            fault=fault,
        )
        estimate = self._unreported_cost(request) if outcome.killed or outcome.abandoned else []
        self._port.emit(*estimate, ended, cause=request.seq)

    def _unreported_cost(self, request: TurnRequested) -> list[Spent]:
        mission = self._port.latest().missions[request.mission]
        return unmetered(mission) if mission.effect.pending == request else []

    def _work(
        self,
        mission: Mission,
        request: TurnRequested,
        repository: Repository,
        transcript: list[str],
    ) -> TurnResult:
        checkpoint = self._checkpoint(mission, request, repository)
        session = self._worker_session(mission, repository)
        fresh = session.id != mission.turns.session_id
        prompts, reveal = self._prompts(mission), self._site.reveal
        anew = fresh or bool(mission.turns.outdated)
        if anew:
            with self._port.reading() as state:
                context = worker_prompts.lasting_context(state, mission)
            start = worker_prompts.opening(prompts, mission, request, reveal, context, fresh=fresh)
        else:
            start = worker_prompts.reminder(prompts, mission, request)
        output = str(self._publish_output(mission, repository))
        task = worker_prompts.assignment(prompts, mission, request, output)
        same = not anew and self._unanswered == (session.id, task)
        told = worker_prompts.SAME_TASK if same else task
        messages = mission.messages.received if anew else mission.untold
        said = worker_prompts.describe_messages(messages, reveal)
        # Not the task: a path in a failure may be the very thing that is wrong.
        relocate = Relocation.of(self._site.root, repository.root).text
        prompt = worker_prompts.worker_prompt(relocate(start), told, relocate(said), mission)
        heard = mission.messages.received[-1].seq if mission.messages.received else 0
        step = (mission.id, request.step, request.epoch)
        caveats = (*caveats_of(mission), *session.caveats)
        started = TurnStarted(
            *step, session.id, fresh, checkpoint, prompts.versions, heard, caveats
        )
        outcome = self._converse(session, prompt, started, request, repository.root, transcript)
        self._unanswered = (session.id, task) if outcome.ending in API_TROUBLE else None
        return outcome

    def _judge(
        self,
        mission: Mission,
        request: TurnRequested,
        repository: Repository,
        transcript: list[str],
    ) -> TurnResult:
        """Run a read-only role's turn in a copy of the checked tree, away from the work."""
        site, prompts = self._site, self._prompts(mission)
        with self._port.reading() as state:
            purpose = direction(state)
            briefing = planner_prompts.briefing(state, mission, site.log.clock())
        context = review_prompts.ReviewContext(
            site, prompts, mission, repository, purpose, briefing
        )
        prompt, schema, tree = review_prompts.prepare(context, request.task)
        with tempfile.TemporaryDirectory(prefix="automata-review-") as scratch:
            copy = Path(scratch).resolve()
            repository.unpack(tree, copy)
            for name, text in context.attachments.items():
                (copy / name).write_text(text, "utf-8", "replace")
            session = open_session(
                site,
                self._children,
                mission,
                request.role,
                repository,
                self._accounts_for(mission),
                copy=copy,
                schema=schema,
            )
            step = (mission.id, request.step, request.epoch)
            started = TurnStarted(
                *step, session.id, True, mission.checks.checkpoint, prompts.versions
            )
            try:
                outcome = self._converse(session, prompt, started, request, copy, transcript)
            finally:
                session.close()
            if screened := screen(site, mission, _answer_in(outcome), copy):
                self._port.emit(*screened, cause=request.seq)
            return outcome

    def _accounts_for(self, mission: Mission) -> Accounts:
        """Read only once where the agent works in the owner's checkout, and could edit them."""
        if self._accounts is None or mission.kind != "run":
            self._accounts = accounts_of(self._site, mission)
        return self._accounts

    def _prompts(self, mission: Mission) -> Prompts:
        """The judge's are read only once where the agent works beside them, like the accounts."""
        root = self._site.root
        if mission.kind != "run":
            return Prompts(root, self._port.state.improvements.value_of)
        self._pinned = self._pinned or {name: Prompts(root).text(name) for name in GUARDED_PROMPTS}
        return Prompts(root, pinned=self._pinned)

    def _converse(
        self,
        session: Session,
        prompt: str,
        started: TurnStarted,
        request: TurnRequested,
        root: Path,
        transcript: list[str],
    ) -> TurnResult:
        gate = TurnGate(self._site, self._port, request, root, self._cut_off, transcript)
        if barred := gate.barred():  # Others may have spent since the supervisor decided.
            if started.fresh:
                session.close()
            return barred
        if session.payer and not session.payer.subscription:
            with self._port.reading() as state:
                started = billed_turn(state.missions[request.mission], started, session.payer.name)
        gate.record(started)
        if started.billed_to and (barred := gate.barred()):  # That may have brought a cap.
            if started.fresh:
                session.close()
            return barred
        prompt = prompt.encode(errors="replace").decode()  # A file's name may not be UTF-8.
        gate.mask |= self._mask
        try:
            return gate.masked(session.turn(prompt, gate, request.timeout, request.idle_timeout))
        finally:
            self._mask = gate.mask

    def _checkpoint(self, mission: Mission, request: TurnRequested, repository: Repository) -> str:
        check, finished = mission.checks.last, mission.checks.finished
        is_fresh = finished and 0 <= self._site.log.clock() - finished.time < FRESH_SECONDS
        if check and check.checkpoint and is_fresh:
            return check.checkpoint
        return repository.keep(repository.snapshot(), self._site.ref(mission.id, str(request.step)))

    def _worker_session(self, mission: Mission, repository: Repository) -> Session:
        """The live process, else the conversation resumed, else a fresh one."""
        live, terms = self._worker, (mission.settings, mission.policy)
        if live and live.alive and self._opened_with == terms:
            only_warmed_up = not mission.turns.checkpoints
            if only_warmed_up or live.id == mission.turns.session_id:
                return live
        self._dismiss_worker()
        accounts = self._accounts_for(mission)
        start = partial(
            open_session, self._site, self._children, mission, "worker", repository, accounts
        )
        try:
            self._worker = start(resume=mission.turns.session_id)
        except ForgottenError:
            self._worker = start()
        if self._opened_with != terms:
            self._opened_with, self._mask = terms, Mask()
        return self._worker

    def _dismiss_worker(self) -> None:
        if worker := self._worker:
            self._worker = None
            worker.close()

    def _publish_output(self, mission: Mission, repository: Repository) -> Path:
        """Write the last check's output where the agent can read it, and return the path.

        Inside the tree, since the agent is kept out of Automata's own state.
        """
        stored = self._site.blob(mission.checks.last.output if mission.checks.last else "")
        output = stored.read_bytes() if stored.is_file() else b"It is on another host.\n"
        return write_export(repository.root, "run/last-check.log", output)
