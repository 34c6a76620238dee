"""Faults that a standing fleet meets: in its rules, on paper, and in git, for real."""

import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from fakeredis import FakeRedis
from msgspec.structs import replace

from actors.checker.landing.commits import Committer
from actors.checker.landing.missions import land
from actors.runtime.git import worktrees
from actors.runtime.git.base_branch import current_tip
from actors.runtime.site import Site
from actors.supervisor.decide import decide
from automata.fleet.process_monitor import STUCK_SECONDS, Member, listen_to
from events.check_results import FullResult
from events.checks import LandingRequested
from events.log.servers.client import ClientServer
from events.log.stream import Log
from events.owner import BudgetChanged, CancelRequested, MissionQueued, MissionResumed
from events.settings import OWN_BRANCH, Settings
from events.turns import Spent, ToolDenied, TurnEnded, TurnStarted
from projections.mission import Mission
from tests.support.checks import checked
from tests.support.paper_fleet import Paper
from toolkit.git.repository import Repository


def step_of(mission):
    return mission.id, mission.effect.step, mission.lease.epoch


def at_work(workers, **settings):
    """A fleet whose every worker has been asked for a turn."""
    fleet = Paper(workers=workers, **settings)
    missions = [fleet.state.missions[fleet.queue()] for _ in range(workers)]
    fleet.tell(*(checked(*step_of(mission), "baseline") for mission in missions))
    return fleet, missions


def end_turn(fleet, mission, **check):
    fleet.tell(TurnEnded(*step_of(mission), "completed"))
    fleet.tell(checked(*step_of(mission), "full", **check))


def test_a_missions_caps_count_over_its_whole_life_through_restarts_and_retries():
    fleet, (mission,) = at_work(1, max_loops=9, stagnation=0, budget_usd=1.0)
    for _ in range(3):
        fleet.restart()
        fleet.tell(Spent(mission.id, 0.4, "worker"))
        end_turn(fleet, mission)
    assert (mission.outcome, mission.turns.rounds) == ("over_budget", 3)
    fleet.tell(MissionResumed(mission.id, fleet.settings))
    assert (fleet.work(passes=False).outcome, mission.turns.rounds) == ("over_budget", 3)


def test_the_same_denial_twice_is_one_request_and_the_others_go_on():
    fleet, (asking, other) = at_work(2)
    denied = ToolDenied(asking.id, "Bash", "key", "deploy", "deploy", "no", ask=True)
    fleet.tell(denied, denied)
    end_turn(fleet, asking)
    assert (len(fleet.state.requests), asking.outcome) == (1, "blocked")
    assert (fleet.work(), other.outcome) == (other, "passed")


def test_a_usage_limit_holds_every_worker_until_its_reset_even_across_a_sleep():
    fleet, (limited, *others) = at_work(3, max_loops=5)
    fleet.tell(TurnEnded(*step_of(limited), "limited", resets_at=3600.0))
    end_turn(fleet, others[0])
    fleet.now = 3599.0
    fleet.restart()
    assert not limited.turn
    assert not others[0].turn
    untouched = others[1].turn
    fleet.now += 8 * 3600
    fleet.work(passes=False)
    assert limited.turns.rounds
    assert others[0].effect.pending
    assert others[1].turn is untouched


def test_the_days_cap_counts_every_role_and_holds_the_planner_too():
    fleet = Paper(daily_budget_usd=1.0).begin("aa")
    fleet.tell(Spent("P-001", 0.5, "planner"), Spent("M-001", 0.3, "reviewer"))
    fleet.work(usd=0.3)
    assert fleet.state.missions["P-002"].wait.kind == "daily_cap"
    fleet.now += 86400
    fleet.tell()
    assert fleet.state.missions["P-002"].turn


def test_a_cancelled_missions_late_report_lands_nothing():
    fleet, (mission,) = at_work(1)
    step = step_of(mission)
    fleet.tell(TurnStarted(*step, "s", True, "", {}), CancelRequested(mission.id))
    fleet.tell(TurnEnded(*step, "completed"), checked(*step, "full", green=True))
    assert mission.outcome == "cancelled"
    assert not any(isinstance(event, LandingRequested) for event in fleet.events)


def test_an_actor_that_is_alive_but_silent_is_replaced():
    member = Member("runner", [sys.executable, "-c", "import sys; sys.stdin.read()"])
    member.supervise()
    stuck = member.process
    psutil.Process(stuck.pid).suspend()
    member.silent = STUCK_SECONDS + 1
    member.supervise()
    assert (stuck.returncode, member.process.poll()) == (-signal.SIGKILL, None)
    member.process.communicate()


def test_silence_is_counted_however_much_the_other_actors_say():
    talker, mute = Member("runner", ["yes"]), Member("checker", ["cat"])
    for member in (talker, mute):
        member.supervise()
    deadline = time.monotonic() + 30
    while mute.silent < 0.01 and time.monotonic() < deadline:
        listen_to([talker, mute])
    for member in (talker, mute):
        member.process.kill()
        member.process.communicate()
    assert mute.silent >= 0.01


def test_a_lowered_cap_outlasts_a_restart_until_the_setting_changes_and_a_raised_one_does_not():
    fleet = Paper(daily_budget_usd=25.0)

    def cap_after_restart(*events):
        fleet.tell(*events)
        fleet.restart()
        return fleet.state.settings.daily_budget_usd

    assert [cap_after_restart(BudgetChanged(usd)) for usd in (90.0, None, 5.0)] == [25, 25, 5]
    assert cap_after_restart() == 5
    fleet.settings = replace(fleet.settings, daily_budget_usd=40.0)
    assert [cap_after_restart(), cap_after_restart()] == [40, 40]


def test_a_changed_prepare_reaches_the_missions_that_have_not_started():
    fleet = Paper(prepare="npm cj")
    names = fleet.queue(), fleet.queue()
    fleet.settings = replace(fleet.settings, prepare="npm ci")
    fleet.restart()
    assert [fleet.state.missions[name].settings.prepare for name in names] == ["npm cj", "npm ci"]


def test_turns_that_end_together_get_their_checks_in_one_decision():
    fleet, missions = at_work(3)
    fleet.add(*(TurnEnded(*step_of(mission), "completed") for mission in missions))
    assert [check.mission for check in decide(fleet.state, 0)] == [m.id for m in missions]


class Bench:
    def __init__(self, project):
        self.project, self.main = project, Repository.open(project.root)
        log = Log(ClientServer(FakeRedis(protocol=2)), "workspace").open()
        self.site = Site(project.root, project.scratch / "state", "home", log, {})

    def begin(self, name):
        mission = Mission(name, MissionQueued(name, name, Settings()), Settings())
        mission.delivery.onto = mission.checks.checkpoint = current_tip(self.main, OWN_BRANCH)
        mission.checks.base = self.main.tree_of(mission.delivery.onto)
        folder = self.site.tree(mission)
        mission.delivery.branch = worktrees.create(
            self.main, folder, mission, mission.delivery.onto
        )
        (folder / name).write_text("work")
        return mission, self.main.worktree(folder)

    def land(self, mission, tree):
        request = LandingRequested(mission.id, 1, 1, tree)
        mission.checks.last = FullResult(green=True, delivered=tree)
        return land(self.site, self.main, mission, request, lambda: True, Committer(self.main, ()))


@pytest.fixture
def bench(project):
    return Bench(project)


def test_a_kill_between_a_landing_and_its_event_leaves_one_commit(bench):
    mission, tree = bench.begin("M-001")
    assert bench.land(mission, tree.snapshot()) == bench.land(mission, tree.snapshot())
    assert bench.project.git("log", "--format=%s", OWN_BRANCH).split() == ["M-001", "Start"]


def test_work_is_not_called_landed_because_the_branch_moved_without_it(bench):
    (first, first_tree), (second, second_tree) = bench.begin("M-001"), bench.begin("M-002")
    bench.land(first, first_tree.snapshot())
    result = bench.land(second, second_tree.snapshot())
    assert result.result == "merged"
    assert {"M-001", "M-002"} <= set(bench.main.tree(result.checkpoint).paths())
    assert "M-002" not in bench.main.tree(OWN_BRANCH).paths()
    assert bench.main.tip_of(second.delivery.branch)


def test_checkpoints_made_at_once_do_not_mix(bench):
    trees = {name: bench.begin(name)[1] for name in ("M-001", "M-002", "M-003")}

    def checkpoint(name):
        return trees[name].keep(trees[name].snapshot(), bench.site.ref(name, "1"))

    with ThreadPoolExecutor(3) as pool:
        for name, commit in zip(trees, pool.map(checkpoint, trees), strict=True):
            assert bench.main.changes("HEAD", commit) == {name: "A"}


def test_a_worktree_whose_work_is_not_saved_is_not_deleted(bench):
    mission, tree = bench.begin("M-001")
    assert not worktrees.remove(bench.site, bench.main, mission)
    saved = mission.copy()
    saved.checks.checkpoint = tree.keep(tree.snapshot(), "refs/automata/saved")
    shutil.rmtree(tree.git_dir)
    assert not worktrees.remove(bench.site, bench.main, saved)
    assert (tree.root / "M-001").exists()


def test_an_old_worktree_of_the_same_name_is_kept_and_not_started_from(bench):
    _, old = bench.begin("M-001")
    (old.root / "stale").touch()
    bench.project.commit({"newer.txt": ""})
    _, new = bench.begin("M-001")
    assert ((new.root / "newer.txt").exists(), (new.root / "stale").exists()) == (True, False)
    assert list(new.root.parent.glob("M-001-old-*/stale"))
