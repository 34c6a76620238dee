"""How often the whole suite runs, by its own count, and that fewer runs let nothing by."""

from dataclasses import replace

import pytest
from msgspec import structs

from actors.checker.verification import selected, verdict
from actors.checker.verification.shell import Run
from events.causes import evidence, gaps, problems
from tests.prompts.rig import CHECK, Rig, Turn
from tests.support.project import PYTEST
from toolkit.testrunners.results import Results

HEAD = "import os, unittest\nimport app\n\nclass Test(unittest.TestCase):\n"
OLD = (
    f"{HEAD}    def test_old(self):\n"
    "        with open(os.environ['RUNS'], 'a') as runs:\n"
    "            runs.write(os.getcwd() + '\\n')\n"
    "        app.seen.append(1)\n"
    "        self.assertTrue(app.works)\n"
)
FIX = "echo 'value = 1' >> app.py"


def new_test(body="self.assertEqual(app.value, 1)", name="new"):
    return f"cat > test_z{name}.py <<'END'\n{HEAD}    def test_{name}(self):\n        {body}\nEND"


def turns(*commands):
    return [Turn(str(number), (command,)) for number, command in enumerate(commands)]


@pytest.fixture
def suite(project):
    """Gives the folders in which the whole suite has run."""
    files = {"app.py": "works, value, seen = True, 0, []\n", "test_old.py": OLD}
    project.git("rm", "--quiet", "test_calc.py")
    project.commit(files | {".gitignore": "local*\n"})
    runs = project.scratch / "runs"
    project.env["RUNS"] = str(runs)
    return lambda: [line.rpartition("/")[2] for line in runs.read_text().splitlines()]


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.setattr(selected, "SLOW_SECONDS", 0)


def test_a_mission_with_a_plan_runs_it_twice_and_the_next_one_once(project, suite):
    rig = Rig(project, "Raise it", plan=True).play(*turns(new_test(), FIX))
    assert rig.mission.ended.outcome == "passed"
    assert suite() == ["M-001", "M-001-clean"]

    rig.mission = rig.fleet.state.missions[rig.fleet.queue("Name it")]
    rig.play(*turns(new_test("self.assertTrue(app.name)", "name"), "echo 'name = 1' >> app.py"))
    assert rig.mission.ended.outcome == "passed"
    assert suite()[2:] == ["M-002-clean"]


def test_a_baseline_is_not_shared_with_another_environment(project, suite):
    rig = Rig(project, "Raise it").play(*turns(f"{FIX}; {new_test()}"))
    project.env["FEATURE"] = "on"
    rig.mission = rig.fleet.state.missions[rig.fleet.queue("Name it")]
    rig.play()
    assert suite() == ["M-001", "M-001-clean", "M-002"]


def test_what_broke_since_a_green_baseline_can_be_tolerated(project, suite):
    broken = project.scratch / "broken"
    project.commit({"app.py": f"import os\nworks, seen = not os.path.exists('{broken}'), []\n"})
    rig = Rig(project, "Raise it", workers=2).play()
    broken.touch()
    rig.fleet.settings = structs.replace(rig.fleet.settings, tolerate_failing=True)
    rig.fleet.now = rig.site.log.clock()
    rig.mission = rig.fleet.state.missions[rig.fleet.queue("Name it")]
    assert rig.play().mission.checks.baseline.failing == ("test_old.Test.test_old",)


@pytest.mark.parametrize("command", [f"{CHECK} discover -s $AUTOMATA_MISSION", "sh check.sh"])
def test_a_baseline_is_not_shared_by_a_check_that_names_its_mission(project, command):
    script = f"{CHECK} discover -s $AUTOMATA_MISSION" if command.startswith("sh") else ""
    test = "import unittest\nclass Test(unittest.TestCase):\n    def test_it(self): pass\n"
    tests = ("M-001/test_a.py", "M-001/test_b.py", "M-002/test_c.py")
    project.commit({"check.sh": script, **dict.fromkeys(tests, test)})
    rig = Rig(project, "Raise it", test=command, workers=2).play()
    rig.mission = rig.fleet.state.missions[rig.fleet.queue("Name it")]
    assert rig.play().mission.checks.baseline.counts.passed == 1


def test_a_test_that_the_owners_filter_leaves_out_makes_no_round_red(project, slow):
    project.commit({"test_a.py": "def test_load_live():\n    assert False\n"})
    project.env["PYTEST_ADDOPTS"] = "-k 'not live and not adds'"
    work = "echo 'def test_load(): assert str(1) == \"1\"' >> test_a.py"
    rig = Rig(project, "Load it", test=PYTEST, flaky_reruns=0).play(*turns(work))
    assert rig.mission.outcome == "passed"


def test_a_red_round_runs_only_its_own_tests(project, suite, slow):
    rig = Rig(project, "Raise it").play(*turns(new_test(), FIX))
    assert "only the new, changed and failing tests" in rig.prompts["1"]
    assert rig.mission.ended.outcome == "passed"
    assert suite() == ["M-001", "M-001-clean"]


def test_a_regression_is_found_by_one_whole_run(project, suite, slow):
    breaks = f"{FIX}; echo 'works = False' >> app.py; {new_test()}"
    mission = Rig(project, "Raise it").play(*turns(breaks)).mission
    check = mission.checks.last
    assert (check.green, check.problems, check.runs) == (False, (), 1)
    assert check.failing == ("test_old.Test.test_old",)


@pytest.mark.parametrize(("max_loops", "later"), [(10, ["true"]), (1, [])])
def test_a_test_that_needs_the_others_does_not_keep_work_red(
    project, suite, slow, max_loops, later
):
    work = f"{FIX}; {new_test('self.assertEqual(app.seen, [app.value])')}"
    rig = Rig(project, "Raise it", max_loops=max_loops).play(*turns(work, *later))
    assert rig.mission.ended.outcome == "passed"


def test_a_planned_test_that_failed_only_alone_is_not_said_to_be_mended(project, suite):
    plan = new_test("self.assertTrue(app.seen)")
    ended = Rig(project, "Raise it", plan=True).play(*turns(plan, FIX)).mission.ended
    assert ended.outcome == "passed"
    assert {evidence.TestsFixed, evidence.CheckFixed}.isdisjoint(map(type, ended.evidence))


def test_a_planned_test_is_mended_even_if_selecting_it_saves_no_time(project, suite, monkeypatch):
    run = selected.SelectedTests._run
    monkeypatch.setattr(selected.SelectedTests, "_run", lambda *a: replace(run(*a), seconds=600))
    mission = Rig(project, "Raise it", plan=True).play(*turns(new_test(), FIX)).mission
    assert evidence.TestsFixed(("test_znew.Test.test_new",)) in mission.ended.evidence
    assert gaps.GreenAlready() not in mission.ended.gaps


def test_the_same_failure_stagnates_on_time_and_on_a_whole_run(project, suite, slow):
    rig = Rig(project, "Raise it", stagnation=3)
    rig.play(*turns(new_test(), "echo >> app.py", "echo >> app.py"))
    assert rig.mission.ended.outcome == "stagnated"
    assert suite() == ["M-001", "M-001"]


def test_a_new_test_that_flakes_is_red(project, suite):
    count = "f = open(os.environ['RUNS'] + '2', 'a'); f.write('x'); f.close()"
    flakes = new_test(f"{count}; self.assertNotEqual(os.path.getsize(f.name), 3)")
    check = Rig(project, "Raise it").play(*turns(f"{FIX}; {flakes}")).mission.checks.last
    assert check.problems == (problems.TestsUnsteady(("test_znew.Test.test_new",)),)


@pytest.mark.parametrize("command", [CHECK, f"{CHECK} -v"])
def test_a_new_test_that_only_the_worktree_runs_is_missed(project, suite, command):
    skips = new_test("os.path.exists('local') or self.skipTest('no data')")
    rig = Rig(project, "Raise it", test=command).play(*turns(f"{FIX}; touch local; {skips}"))
    assert [type(each) for each in rig.mission.checks.last.problems] == [
        problems.RedInCleanCheckout
    ]


@pytest.mark.parametrize("call", ["app.f()", "getattr(app, 'f', int)()"])
def test_code_cannot_skip_a_planned_test_though_the_runner_names_no_passes(project, suite, call):
    skips = f"{FIX}; printf 'import unittest\\ndef f(): raise unittest.SkipTest\\n' >> app.py"
    plan = f"{new_test()}\n{new_test(f'self.assertEqual({call}, 0)', 'call')}"
    check = Rig(project, "Add f", plan=True).play(*turns(plan, skips)).mission.checks.last
    assert not check.green
    assert "3 tests ran before and only 2 do now" in str(check.weakenings[0])


def test_an_approved_change_costs_no_more_whole_runs(project, suite, slow):
    project.commit(
        {"test_value.py": f"{HEAD}    def test_it(self):\n        assert app.value == 0\n"}
    )
    change = f"{FIX}; sed 's/== 0/== 1/' test_value.py > new; mv new test_value.py"
    ruling = {"approved": True, "criterion": "Raise the value to one", "reason": "It says so"}
    rig = Rig(project, ruling["criterion"], test_changes="judge")
    rig.play(*turns(change), Turn("judge", answer=ruling))
    assert rig.mission.ended.outcome == "passed"
    assert "AssertionError" in rig.prompts["judge"]
    assert suite() == ["M-001", "M-001", "M-001-clean"]


def test_a_coverage_floor_does_not_fail_selected_tests():
    expected, floor = verdict.Expectations(), "FAIL Required test coverage of 90% not reached"
    run = Run(1, Results("pytest", passed=1), floor)
    assert not selected.fails(run, expected)
    assert selected.passes(selected.without_coverage_floor(run), expected)
    assert not selected.passes(selected.without_coverage_floor(Run(1, run.results)), expected)
