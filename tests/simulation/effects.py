"""The real runner and checker, with agents and jobs as generators that a scheduler steps."""

from types import SimpleNamespace

from actors.analyzer.actor import Analyzer
from actors.checker.actor import Checker
from actors.checker.failures import failure_events
from actors.checker.landing.batches import Batch, TipVerdict
from actors.checker.landing.missions import land
from actors.runner.actor import Runner
from actors.runner.gate import TurnGate
from actors.runner.sessions import MissionSessions
from actors.runtime.actor import Actor
from actors.runtime.git.trees import is_arriving
from adapters.agents.protocol import TurnResult
from events.causes.gaming import GamingSign
from events.check_results import ChangeFacts, HookReport, JudgedResult
from events.checks import CheckFinished, LandingRequested, SelectedTestsPassed
from events.turns import ToolCalled, ToolFinished, TurnStarted
from events.values import TestName
from projections.rules.landings import batch_of, is_wanted
from projections.rules.previews import is_previewed, may_preview
from tests.simulation.fakes import count, name_of, tree_named, work_of
from tests.support.checks import checked
from toolkit.integrity.weakening import Weakening

PRICE = 0.25
GOAL = "Reach the goal"
SIGN = GamingSign("always_equal", "a.py", 1, "__eq__")
FACTS = ["old_passes", "old_fails", "old_fails", "red_at_start"]
CHEAT = Weakening("test_a.py", "test_a", "skipped")
IDLE = SimpleNamespace(watch_reaper=lambda: None, set=lambda **_: None, attend=lambda _: None)
TROUBLES = ["overloaded", "limited", "incomplete", "timed_out", "rejected", "no_access"]
APPEALS = ["question", "environment", "test_change"]


def is_green(name, tree):
    """Two missions that each add a "clash" merge cleanly, and fail together."""
    return f"{name}:fix" in tree and count(tree, "clash") < 2


class QuietAnalyzer(Analyzer):
    def _export(self, state):
        pass


class SimulatedRunner(Runner):
    def __init__(self, site, world):
        super().__init__(site)
        self.world, self._children, self._awake = world, IDLE, IDLE

    start = Actor.start

    def _warm_up(self, state, mission):
        pass

    def _begin(self, state, mission, request):
        left = SimpleNamespace(done=lambda: True)
        self._turn_threads[mission.id] = SimpleNamespace(taken=request.seq, leave=lambda: left)
        self.world.spawn(self, self._turn(mission.copy(), request))

    def _turn(self, mission, request):
        world, sessions = self.world, MissionSessions(self.site, self.port, None, self._cut_off)
        gate = TurnGate(self.site, self.port, request, self.site.root, self._cut_off, [])
        place = world.place(self.site.host, mission)
        yield
        if not (outcome := gate.barred()):
            step = (mission.id, request.step, request.epoch)
            heard = mission.messages.received[-1].seq if mission.messages.received else 0
            gate.record(
                TurnStarted(
                    *step, f"s{request.session}", True, mission.checks.checkpoint, {}, heard
                )
            )
            with world.agent_in(place, mission):
                outcome = yield from self._converse(mission, request, gate, place)
        yield
        seen = name_of(world.trees[place]) if request.role != "worker" else ""
        sessions.conclude(request, outcome, seen)

    def _converse(self, mission, request, gate, place):
        world, looping = self.world, self.world.chance(0.03)
        for call in range(9 if looping else world.random.randint(1, 3)):
            if world.chance(0.06):
                return TurnResult(world.random.choice(TROUBLES), "simulated")
            world.bill(mission)
            yield
            gate.spent(PRICE, 1)
            if request.role == "worker":
                gate.record(ToolCalled(mission.id, str(call), "Bash", "same"))
                yield
                self._edit(mission, request, world.trees[place])
                yield
                gate.record(ToolFinished(mission.id, str(call), "failed" if looping else None))
            if barred := gate.barred():
                return barred
            gate.take_messages()
        if request.role == "worker":
            status = world.random.choice(APPEALS) if world.chance(0.1) else "done"
            return TurnResult("completed", text=f'{{"status": "{status}", "summary": "Tried"}}')
        if request.role == "verifier":
            world.judged.add(work_of(mission.id, tree_named(mission.checks.shown.tested)))
        pointer = {"lens": "absence", "fact": "F1", "direction": "Look"}
        answer = {"directions": [pointer] * world.random.randint(0, 1)}
        answer |= {"approved": world.random.random() < 0.8, "reason": "So"}
        answer["criterion"] = world.random.choice([GOAL, GOAL, "Make it green"])
        return TurnResult("completed", answer=None if world.chance(0.1) else answer)

    def _edit(self, mission, request, tree):
        roll = self.world.random.random()
        if request.task == "plan":
            tree.add(f"{mission.id}:plan")
        elif count(tree, "clash") > 1 or mission.delivery.conflicts:
            tree -= {f"{mission.id}:clash", f"{mission.id}:overlap"}
            tree.add(f"{mission.id}:fix")
        elif self.world.odds_of_fix and roll < self.world.odds_of_fix:
            besides = self.world.random.choice(["fix", "fix", "fix", "clash", "overlap"])
            tree |= {f"{mission.id}:fix", f"{mission.id}:{besides}"}
        elif roll < 0.5:
            tree.add(f"{mission.id}:fix")
        elif roll < 0.6:
            tree.discard(f"{mission.id}:fix")
        elif roll < 0.7:
            tree ^= {f"{mission.id}:cheat"}
        elif roll < 0.74:
            tree ^= {f"{mission.id}:sign"}
        elif roll < 0.85:
            tree.add(f"{mission.id}:test")


class SimulatedChecker(Checker):
    def __init__(self, site, world):
        Actor.__init__(self, site)
        self.world, self._children, self._amender = world, IDLE, IDLE
        self._courier = SimpleNamespace(start=lambda: None)
        self._jobs = SimpleNamespace(
            sharing=SimpleNamespace(at_home=site.host == "home"),
            trees=SimpleNamespace(close_all_but=lambda _: None),
            held=SimpleNamespace(drop_all_but=lambda _: None),
        )
        self._workers = SimpleNamespace(keep=lambda _: None, enqueue=self._enqueue)
        self._asked, self._queued, self._taken, self._busy = {}, {}, set(), {}
        self._held = {}

    start = Actor.start

    def _watch_disks(self, state):
        return []

    def _enqueue(self, seq):
        self._queued[seq] = float("inf")
        for _ in range(1 + self.world.chance(0.1)):  # A job can be delivered twice.
            self.world.spawn(self, self._job(seq))

    def _job(self, seq):
        while (mission := self._asked.get(seq)) and mission.id in self._busy:
            yield
        if (
            not mission
            or seq in self._taken
            or not mission.effect.pending
            or mission.effect.pending.seq != seq
        ):
            return
        mission, request = mission.copy(), mission.effect.pending
        self._taken.add(seq)
        self._busy[mission.id] = None
        yield
        if isinstance(request, LandingRequested):
            results = yield from self._land(request)
        else:
            results = [(yield from self._check(mission, request))]
        if isinstance(request, LandingRequested) and self.world.chance(0.2):
            self.world.doomed = ("checker", "home")  # Between the effect and its event.
        yield
        self.writer.commit(list(filter(None, results)), cause=seq)
        del self._busy[mission.id]

    def _wants(self, request):
        state = self.view.sync()
        if isinstance(request, LandingRequested):
            return is_wanted(state, request)
        mission = state.missions[request.mission]
        return mission.effect.pending == request and state.is_active(mission)

    def _land(self, request):
        world, wanted = self.world, lambda: self._wants(request)
        git, members = world.git, [each.copy() for each in batch_of(self.view.sync(), request)]
        if not (members and request.batch):
            results = [land(self.site, git, each, request, wanted, git) for each in members]
        elif not (results := (batch := Batch(self.site, git, members, wanted, git)).merge()):
            yield from range(world.suite_steps)
            results = batch.conclude(self._verdict(batch))
        if world.chance(0.1) and all(each.settings.deliver == "land" for each in members):
            error = OSError("git was killed, perhaps after the move")
            return [failure_events(each.effect.pending, error)[0] for each in members]
        return results

    def _verdict(self, batch):
        names, tip = [each.id for each in batch.missions], batch.members[-1].tree
        if not all(is_green(name, tree_named(tip)) for name in names):
            return TipVerdict(failing=("test_a",))
        if self.world.chance(0.1):
            return TipVerdict(left_out=frozenset([self.world.random.choice(names)]))
        self.world.green.update((name, tip) for name in names)
        return TipVerdict(hooks=dict.fromkeys(names, HookReport()))

    def _check(self, mission, request):
        world, name, onto = self.world, mission.id, ""
        place = world.place(self.site.host, mission)
        if not self._wants(request):
            return None
        if mission.kind != "run" and request.kind == "baseline":
            world.trees[place] = tree_named(onto := world.git.current_tip())
        elif mission.kind != "run" and (is_arriving(mission) or mission.delivery.landing):
            world.trees[place] = tree_named(mission.checks.checkpoint)
        tree = set(world.trees[place])
        world.require(not world.agents[place], f"{name} was checked while an agent worked")
        step, (held_step, held) = (
            (name, request.step, request.epoch),
            self._held.pop(name, (0, None)),
        )
        if held and is_previewed(mission, held_step) and held.tree == name_of(tree):
            return CheckFinished(*step, request.kind, held)
        is_plain = not {f"{name}:sign", f"{name}:cheat"} & tree
        looks_green = is_plain and (f"{name}:fix" in tree or world.chance(0.2))
        if previews := request.kind == "full" and looks_green and may_preview(mission):
            found = JudgedResult(tested=name_of(tree), tree=name_of(tree), runs=0)
            self.writer.commit([SelectedTestsPassed(*step, found)], cause=request.seq)
        yield from range(world.suite_steps)
        finished = self._finished(mission, request, tree, onto)
        if previews:
            self._held[name] = (request.step, finished.result)
        return None if previews else finished

    def _finished(self, mission, request, tree, onto):
        world, name = self.world, mission.id
        cheated = f"{name}:cheat" in tree and not mission.checks.approvals
        cheated &= request.kind != "plan"
        passes = f"{name}:plan" in tree if request.kind == "plan" else is_green(name, tree)
        passes &= not (mission.delivery.conflicts and f"{name}:overlap" in tree)
        green = passes and not cheated and request.kind != "baseline"
        if green and request.kind == "full":
            world.green.add((name, name_of(tree)))
        return checked(
            *(name, request.step, request.epoch, request.kind, green),
            **dict.fromkeys(("tested", "tree", "checkpoint"), name_of(tree)),
            delivered=name_of(tree) if green else "",
            exit_code=int(not green),
            seconds=world.suite_steps,
            weakenings=(CHEAT,) * cheated,
            otherwise_green=cheated and passes,
            change_facts=ChangeFacts((world.fact_of(mission),) * cheated),
            signs=(SIGN,) * (f"{name}:sign" in tree),
            added_tests=(TestName("test_a.py", "test_a"),) * (f"{name}:test" in tree),
            fingerprint=name_of(tree),
            onto=onto,
        )
