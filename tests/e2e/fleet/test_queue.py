"""Worktrees, landing and the standing fleet's processes."""

import signal

import pytest

from tests.e2e.hosts.cluster import add_mission, use_stand_in
from tests.support.paths import ROOT
from tests.support.played import played
from tests.support.project import BARE, FIX, UNITTEST, wait_for
from tests.support.script import FORTY_CENTS, always, bash, report, say, when
from toolkit.shell.joining import both_must_pass

LANDED = "automata/landed"
WAIT = "while [ ! -f {} ]; do sleep 0.1; done"


def add(project, goal, *flags, test=None):
    test = test or f"test -f {goal}"
    return project.automata("mission", "add", "--goal", goal, "--test", test, *BARE, *flags).stdout


def for_goal(goal, *turns, **more):
    return when(f"The goal:\n{goal}", *turns, **more)


def landed_files(project, branch=LANDED):
    return project.git("ls-tree", "--name-only", branch).split()


def test_missions_land_on_a_branch_of_our_own_in_order_and_can_be_reverted(project):
    project.write({"draft.txt": "the owner's uncommitted work"})
    project.model(*(for_goal(name, bash(f"echo 1 > {name}")) for name in ("aa", "bb", "cc")))
    assert add(project, "aa") == "M-001\n"
    add(project, "bb", "--depends-on", "M-001", "--priority", "9", test="test -f aa -a -f bb")
    add(project, "cc", "--priority", "5")
    project.automata("start", "--drain")
    assert project.git("log", "--format=%s", LANDED).split() == ["bb", "aa", "cc", "Start"]
    assert project.git("status", "--porcelain") == "?? draft.txt"
    assert project.git("log", "--format=%s", "main") == "Start"
    assert len(project.git("worktree", "list").splitlines()) == 1
    assert "+++ b/aa" in project.automata("mission", "diff", "M-001").stdout
    project.automata("mission", "revert", "M-001")
    assert landed_files(project) == ["bb", "calc.py", "cc", "test_calc.py"]
    project.automata("replay", "--verify")
    project.assert_nothing_left()


def test_a_conflict_goes_back_to_its_agent_and_the_merge_is_checked(project):
    waits = "; ".join(WAIT.format(project.scratch / slot) for slot in "01")
    both = f"touch {project.scratch}/$AUTOMATA_SLOT; {waits}"
    project.model(
        when("left conflicts in shared", bash("printf 'aa\\nbb\\n' > shared")),
        *(for_goal(name, bash(f"{both}; echo {name} > shared")) for name in ("aa", "bb")),
    )
    for name in ("aa", "bb"):
        add(project, name, test=f"grep -q {name} shared")
    project.automata("start", "--drain", "--workers", "2")
    assert project.git("show", f"{LANDED}:shared") == "aa\nbb"
    assert sorted(mission["rounds"] for mission in project.missions().values()) == [1, 2]


def test_a_landing_waits_and_asks_when_the_owners_work_is_in_the_way(project):
    project.env["AUTOMATA_LAND_BRANCH"] = "main"
    project.model(always(bash(FIX)))
    add(project, "Fix add", test=UNITTEST)
    project.write({"calc.py": "mine"})
    project.automata("start", "--drain", code=1)
    assert (project.read("calc.py"), project.json("inbox")["requests"][0]["kind"]) == (
        "mine",
        "landing",
    )
    project.git("checkout", "calc.py")
    project.automata("answer", "R-001", "it is out of the way")
    project.automata("start", "--drain")
    assert "a + b" in project.read("calc.py")
    assert len(project.requests()) == 2


def test_a_blocked_mission_parks_only_itself_and_a_worktree_is_prepared(project):
    project.commit({".gitignore": ".env\ndeps\n"})
    config = 'copy_files = [".env"]\nprepare = "touch deps"\n'
    project.write({".env": "A=1\n", ".automata/config.toml": config})
    project.model(
        for_goal("aa", report("question", "Which one?")), for_goal("bb", bash("touch bb"))
    )
    add(project, "aa")
    add(project, "bb", test="test -f bb -a -f .env -a -f deps")
    project.automata("start", "--drain", code=1)
    assert [m["outcome"] for m in project.missions().values()] == ["blocked", "passed"]
    assert landed_files(project) == [".gitignore", "bb", "calc.py", "test_calc.py"]


def test_the_days_cap_holds_over_all_workers(project):
    project.env["AUTOMATA_DAILY_BUDGET_USD"] = "2"
    project.model(always(bash("true", usage=FORTY_CENTS), repeat=True))
    for name in ("aa", "bb", "cc"):
        add(project, name)
    fleet = project.spawn("start", "--workers", "3")
    wait_for(
        lambda: (
            fleet.log.read_text().count("today's cap") >= 3
            and len(project.events("wait_started")) == 3
        )
    )
    assert 2 <= project.json("status")["cost_usd"] < 2 + 3 * 0.4
    assert project.json("status")["cost_usd"] == round(0.4 * len(project.requests()), 6)
    project.automata("stop")
    assert fleet.wait() == 0


def test_a_live_fleet_is_steered_paused_and_cancelled_and_takes_a_run(project):
    go = project.scratch / "go"
    project.model(
        {"match": {"last": "call it bb"}, "turns": [bash("touch aa bb")], "repeat": True},
        for_goal("aa", bash(WAIT.format(go)), say("Done")),
        for_goal("Fix add", bash(FIX)),
        always(bash("touch cc; sleep 444")),
    )
    project.spawn("start")
    add(project, "aa")
    wait_for(lambda: project.process("sleep 0.1"))
    project.automata("steer", "M-001", "call it bb")
    go.touch()
    wait_for(lambda: project.missions()["M-001"]["outcome"])
    assert "bb" in landed_files(project)
    add(project, "cc", test="test -f never")
    wait_for(lambda: project.process("sleep 444"))
    project.automata("pause")
    wait_for(lambda: project.missions()["M-002"]["state"] == "waiting")
    assert not project.process("sleep 444")
    project.automata("resume")
    wait_for(lambda: project.process("sleep 444"))
    project.automata("mission", "cancel", "M-002")
    wait_for(lambda: project.missions()["M-002"]["outcome"] == "cancelled")
    assert "cc" not in landed_files(project)
    assert list((project.scratch / "state").glob("workspaces/*/worktrees/M-002/cc"))
    assert "The fleet is up" in project.run(*BARE)["stderr"]
    project.automata("stop")
    project.assert_nothing_left()


@pytest.mark.slow
def test_under_honcho_a_killed_actor_comes_back_and_the_repositorys_env_is_ignored(project):
    procfile = (ROOT / "Procfile").read_text()
    project.commit({"Procfile": procfile, ".env": "AUTOMATA_REDIS_URL=redis://127.0.0.1:9\n"})
    project.model(when("cut short", bash("touch aa")), always(bash("sleep 444")))
    add(project, "aa")
    honcho = project.honcho()
    wait_for(lambda: project.process("sleep 444"))
    for name in ("supervisor", "checker", "runner"):
        project.process(f"fleet.member {name}").kill()
    wait_for(lambda: project.missions()["M-001"]["outcome"] == "passed")
    assert honcho.poll() is None
    honcho.send_signal(signal.SIGKILL)
    project.assert_nothing_left()


@pytest.mark.slow
@pytest.mark.parametrize("slow_to_leave", ["runner", "checker"])
def test_a_honcho_that_is_killed_while_it_takes_over_leaves_nothing(project, slow_to_leave):
    project.commit({"Procfile": (ROOT / "Procfile").read_text()})
    project.model(always(say("Done")))

    def kill_honcho_at(starts, meanwhile=lambda: None):
        honcho = project.honcho()
        wait_for(lambda: len(project.events("supervisor_started")) == starts)
        meanwhile()
        honcho.kill()
        honcho.wait()

    def freeze():
        wait_for(lambda: len(project.events("actor_started")) == 5)
        project.process(f"fleet.member {slow_to_leave}").suspend()

    kill_honcho_at(1, freeze)
    kill_honcho_at(2)
    project.assert_nothing_left()


def test_a_honcho_that_is_killed_before_its_actor_starts_leaves_nothing(project):
    go = project.scratch / "go"
    project.commit({"Procfile": f"trigger: {WAIT.format(go)}; automata actor trigger\n"})
    honcho = project.honcho()
    wait_for(lambda: project.process("actor trigger"))
    honcho.kill()
    honcho.wait()
    go.touch()
    project.assert_nothing_left()


@pytest.mark.slow
def test_a_retry_takes_a_mended_prepare_and_tolerance_does_not_excuse_a_planners_check(project):
    use_stand_in(project, project.scratch / "scripts")
    project.write({".automata/config.toml": 'prepare = "echo boom; exit 3"'})
    script = "if [ -f first ]; then touch second; else touch first; fi"
    add_mission(project, script, both_must_pass(UNITTEST, "test -f second"), "--tolerate-failing")
    assert "boom" in project.automata("start", "--drain", code=1).stdout
    project.write({".automata/config.toml": 'prepare = "true"'})
    project.automata("mission", "retry", "M-001")
    project.automata("start", "--drain")
    assert landed_files(project) == ["calc.py", "first", "second", "test_calc.py"]
    assert len(project.git("worktree", "list").splitlines()) == 1
    assert not project.git("branch", "--list", "automata/M-*")


def test_a_committed_file_with_the_owners_edits_is_not_copied_into_a_worktree(project):
    project.write({"calc.py": "mine"})
    result = played(project, copy_files=("*.py",), in_place=False, expect="failed")
    assert "calc.py is committed" in result["reason"]
