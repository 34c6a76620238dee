"""A fleet on paper: the real supervisor and folds, with the other actors' events written in."""

from msgspec.structs import replace

from actors.supervisor.decide import decide
from events.checks import CheckRequested, LandingFinished, LandingRequested
from events.owner import Announced, MissionQueued
from events.purpose import AnswerScreened, ChangeCommitted, PurposeStated
from events.settings import Settings
from events.system import ActorStarted, SupervisorStarted
from events.turns import Spent, ToolDenied, TurnEnded, TurnStarted
from events.values import Report
from projections.evolve import evolve
from projections.rules.version import RULES_VERSION
from projections.state import State
from projections.text.wording import render
from tests.support.checks import checked
from tests.support.planner_answers import beginning, mission, ruling, sizing

SETTINGS = Settings(test="make test", plan=False, trigger=False, max_loops=1, daily_budget_usd=None)


class Paper:
    def __init__(self, **settings):
        self.state, self.events, self.now = State(), [], 0.0
        self.settings = replace(SETTINGS, **settings)
        # Tasks that answer themselves. A test that is about one removes it.
        self.routine = {"judge_change": ruling(), "split": sizing()}
        self.add(ActorStarted("home"), actor="runner@home")
        self.restart()

    def add(self, *events, actor="cli"):
        cause = self.state.seq
        for event in events:
            stamp = {"seq": self.state.seq + 1, "time": self.now, "actor": actor, "cause": cause}
            self.events.append(replace(event, **stamp))
            evolve(self.state, self.events[-1])
        assert not self.state.unhandled

    def tell(self, *events, actor="cli"):
        """Add events, and let the supervisor and the checker's commits run to a standstill."""
        self.add(*events, actor=actor)
        for _ in range(100):
            if decided := decide(self.state, self.now):
                self.add(*decided, actor="supervisor")
            elif self.state.is_amending:
                self._commit()
            elif self.asked in self.routine and self.state.missions[self.state.purpose.task].turn:
                self.answer(self.routine[self.asked])
            else:
                assert not self.state.health.failures
                return
        raise AssertionError("the supervisor never came to rest")

    def _commit(self):
        changes = self.state.improvements.latest.values()
        due = next((c for c in changes if c.status in ("applying", "reverting")), None)
        undo = bool(due and due.status == "reverting")
        self.add(ChangeCommitted(due.id if due else "", "c0ffee", undo=undo), actor="checker@home")

    def restart(self, drain=False):
        started = SupervisorStarted("home", True, self.settings, drain=drain, rules=RULES_VERSION)
        self.tell(started, actor="supervisor")

    def begin(self, *titles):
        self.tell(PurposeStated("Keep my notes"))
        self.answer(beginning(*map(mission, titles)))
        return self

    def queue(self, goal="Some work", **details):
        name = self.state.next_id("M")
        self.tell(MissionQueued(name, goal, self.settings, **details))
        return name

    @property
    def asked(self):
        """The task of the planner's session that is open."""
        task = self.state.purpose.task
        return self.state.missions[task].queued.planner_task.kind if task else None

    @property
    def told(self):
        return [render(event.text) for event in self.events if isinstance(event, Announced)]

    @property
    def running(self):
        return [
            m for m in self.state.live_missions() if m.effect.pending and m.kind != "planner_task"
        ]

    def answer(self, said, objections=None, screened=True, replaces=""):
        turn = self.state.missions[self.state.purpose.task].turn
        screening = [AnswerScreened(turn.mission, objections or {}, replaces)] * screened
        ended = TurnEnded(turn.mission, turn.step, turn.epoch, "completed", answer=said)
        self.tell(*screening, ended, actor="runner@home")

    def work(self, *, passes=True, denied="", usd=0.1, report=None, changes=()):
        """Take the first running mission as far as it goes."""
        current = self.running[0]
        while pending := current.effect.pending:
            step = (current.id, pending.step, pending.epoch)
            if isinstance(pending, CheckRequested):
                green = passes and pending.kind == "full"
                changed = dict.fromkeys(changes, "M")
                check = checked(
                    *step, pending.kind, green, exit_code=int(not green), changes=changed
                )
                self.tell(check, actor="checker@home")
            elif isinstance(pending, LandingRequested):
                self.tell(LandingFinished(*step, "landed", "main", "c0ffee"), actor="checker@home")
            else:
                denial = [ToolDenied(current.id, "Bash", "k", "it", denied, "no")] * bool(denied)
                ended = TurnEnded(*step, "completed", report=report or Report(summary="Did it."))
                started, spent = (
                    TurnStarted(*step, "s", True, "", {}),
                    Spent(current.id, usd, "worker"),
                )
                self.tell(started, *denial, spent, ended, actor="runner@home")
        return current

    def meet_friction(self, category="git-push", times=3):
        """The owner's missions meet one friction."""
        for _ in range(times):
            self.queue()
            self.work(denied=category)
        return self
