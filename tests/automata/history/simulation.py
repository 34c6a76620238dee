"""Histories made by the real supervisor and trigger, with scripted agents and checks."""

import hashlib
import random
from dataclasses import dataclass, field

from msgspec.structs import replace

from actors.supervisor.decide import decide
from actors.trigger import decide as trigger
from events import checks, owner, system, turns
from events.base import FORMAT
from events.log.codec import decode, encode, storable
from events.settings import Settings
from events.values import Report, TestCounts, TestName
from projections.effectiveness import LENSES
from projections.evolve import evolve
from projections.rules.barriers import barrier
from projections.rules.version import RULES_VERSION
from projections.state import State
from projections.text.wording import render
from tests.support.checks import checked
from toolkit.integrity.weakening import Weakening

HOST = "studio"
SETTINGS = Settings(test="pytest -q", billing="api", daily_budget_usd=None)
CALLS = (
    ("Read", "src/ledger/invoices.py"),
    ("Grep", "def total"),
    ("Edit", "src/ledger/invoices.py"),
    ("Bash", "pytest -q tests/test_invoices.py"),
)


@dataclass
class Script:
    """`rounds` has each round's failing tests; the last repeats. Equal counts fail alike."""

    title: str
    rounds: tuple[int, ...] = (0,)
    calls: int = 2
    usd: float = 0.25  # Of a request that makes a call. A turn's closing words cost a fifth.
    lens: str = ""  # The reviewer's, if it has something to say.
    defect: bool = False
    reports: dict[int, Report] = field(default_factory=dict)
    denied_in: int = -1
    weakened_in: int = -1
    target: str = ""


class Simulation:
    def __init__(self, now=1_800_000_000.0, scrub=str, **settings):
        self.now, self.scrub, self.settings = now, scrub, replace(SETTINGS, **settings)
        self.state, self.events, self.scripts, self._effects = State(), [], {}, {}
        self._half_done = set()
        self.add("log", system.LogCreated(FORMAT, "0" * 12))
        started = system.SupervisorStarted(HOST, True, self.settings, rules=RULES_VERSION)
        self.add("supervisor", started, cause=0)
        self.add(f"runner@{HOST}", system.ActorStarted(HOST))

    def add(self, actor, *events, cause=None):
        cause = self.state.seq if cause is None else cause
        for event in events:
            stamped = replace(event, time=self.now, actor=actor, cause=cause)
            self.events.append(decode(storable(stamped, self.scrub), self.state.seq + 1))
            evolve(self.state, self.events[-1])
        assert not self.state.unhandled
        return bool(events)

    def queue(self, script, settings=None, **details):
        name = self.state.next_id("M")
        self.scripts[name] = script
        chosen = replace(self.settings, **(settings or {}))
        self.add("cli", owner.MissionQueued(name, script.title, chosen, **details))
        return name

    def run(self, until=lambda: False):
        """Until nothing more can happen. The missions' events are interleaved."""
        while not until():
            decided = self.add("supervisor", *decide(self.state, self.now))
            for request in list(self.state.requests.values()):
                if request.kind == "failures":
                    self.add("cli", owner.RequestAnswered(request.request, "carry on"))
            moves = self.add("trigger", *trigger.decide(self.state, LENSES))
            worked = [self._work(m) for m in self.state.live_missions() if m.effect.pending]
            if not (decided or moves or worked):
                break
        return self

    def shifted(self, seconds):
        self.events = [replace(event, time=event.time + seconds) for event in self.events]
        return self

    def write(self, path):
        path.write_bytes(b"".join(encode(event) + b"\n" for event in self.events))
        return path

    def _work(self, mission):
        request = mission.effect.pending
        is_turn = isinstance(request, turns.TurnRequested)
        if request.seq not in self._effects:
            effect = self._turn if is_turn else self._check
            self._effects[request.seq] = effect(mission, request, self.scripts.get(mission.id))
        self.now += 4
        actor = f"{'runner' if is_turn else 'checker'}@{HOST}"
        self.add(actor, next(self._effects[request.seq]), cause=request.seq)

    def _turn(self, mission, request, script):
        name, step = mission.id, (mission.id, request.step, request.epoch)
        yield turns.TurnStarted(*step, "session", False, mission.checks.checkpoint, {})
        if request.role != "worker":
            yield turns.Spent(name, 0.125, request.role)
            yield turns.TurnEnded(*step, "completed", answer=_answer(request.role, script))
            return
        self._half_done.discard(name)
        for number in range(script.calls):
            call, (tool, target) = f"{request.seq}.{number}", CALLS[number % len(CALLS)]
            yield turns.ToolCalled(name, call, tool, call, script.target or target)
            yield turns.Spent(name, script.usd, "worker")
            yield turns.ToolFinished(name, call)
            if stop := barrier(self.state, mission, self.now) or mission.cancelling:
                self._half_done |= {name} if number < script.calls - 1 else set()
                yield turns.TurnEnded(
                    *step, "stopped", render(getattr(stop, "reason", "cancelled"))
                )
                return
        if request.round == script.denied_in:
            message = "It pushes to a remote. Commit locally and leave pushing to the owner."
            yield turns.ToolDenied(name, "Bash", "key", "git push", "git-push", message)
        yield turns.Spent(name, script.usd / 5, "worker")
        report = script.reports.get(request.round, Report(summary="I made the change."))
        yield turns.TurnEnded(*step, "completed", report=report)

    def _check(self, mission, request, script):
        step = (mission.id, request.step, request.epoch)
        if isinstance(request, checks.LandingRequested):
            yield checks.LandingFinished(*step, "landed", "automata/landed", _hash(step))
            return
        failed = script.rounds[min(mission.turns.round, len(script.rounds)) - 1]
        if mission.id in self._half_done:
            failed = 99
        failed = {"baseline": 0, "plan": 3, "hindsight": 1}.get(request.kind, failed)
        weakened = request.kind == "full" and mission.turns.round == script.weakened_in
        change = Weakening("tests/test_invoices.py", "test_rounding", "an assertion was removed")
        added = (TestName("tests/test_invoices.py", "test_refund"),)
        yield checked(
            *step,
            request.kind,
            green=request.kind == "plan" or (request.kind == "full" and not (failed or weakened)),
            tested=_hash(step),
            tree=_hash(step),
            checkpoint=_hash(step),
            exit_code=int(failed > 0),
            counts=TestCounts("pytest", 120 - failed, failed),
            failing=tuple(f"tests/test_invoices.py::test_case_{n}" for n in range(failed)),
            weakenings=(change,) * weakened,
            added_tests=added * (script.defect and mission.stage == "followed"),
            touched={} if request.kind == "baseline" else {"src/ledger/invoices.py": "M"},
            digest=f"{failed} failed" * bool(failed),
            fingerprint=f"failure {failed}",
        )


def _hash(value):
    return hashlib.sha1(repr(value).encode()).hexdigest()


def _answer(role, script):
    if role == "reviewer":
        direction = {"lens": script.lens, "fact": "F1", "direction": "No refund was tried."}
        return {"directions": [direction] * bool(script.lens)}
    return {"approved": True, "criterion": "", "reason": "It holds."} if role == "verifier" else {}


def random_script(rng: random.Random, title="A goal", calls=3):
    reds = [rng.choice((1, 2, 2, 5, 8)) for _ in range(rng.choice((0, 1, 1, 2, 3, 5)))]
    return Script(
        title,
        rounds=(*sorted(reds, reverse=True), rng.choice((0, 0, 0, 0, 0, 0, 1))),
        calls=rng.randint(1, calls),
        usd=rng.choice((0.125, 0.25, 0.5)) * 3 / calls,
        lens=rng.choice(("", *LENSES)),
        defect=rng.random() < 0.4,
        denied_in=rng.randint(1, 6),
    )
