"""With the plan on, goals of every kind reach a pass: through the real supervisor and checker."""

import json

import pytest

from events.causes.requests import OldFailuresAsked
from events.owner import RequestAnswered
from projections.text.wording import render_all
from tests.prompts.rig import Rig, Turn
from tests.support.project import FIX

GREEN = {"calc.py": "def add(a, b):\n    return a + b\n"}
MUL = "printf 'def mul(a, b):\\n    return a * b\\n' >> calc.py"
OUTSIDE = {"approved": True, "criterion": "Add mul", "reason": "They are about adding"}
INSIDE = {"approved": False, "criterion": "Fix add", "reason": "They are about adding"}


def new_test(name, claim):
    body = f"class T(unittest.TestCase):\\n    def test_{name}(self):\\n        assert {claim}\\n"
    return f"printf 'import unittest, calc\\n{body}' > test_{name}.py"


def reporting(status, detail):
    return f"```automata-report\n{json.dumps({'status': status, 'detail': detail})}\n```"


NO_TEST = reporting("no_test", "It is only wording")
VERIFIED = Turn("verifier", answer={"approved": True, "criterion": "", "reason": "It is met"})
PLAN_MUL = Turn("plan", (new_test("mul", "calc.mul(2, 3) == 6"),))


def landed(project, rig):
    assert rig.mission.outcome == "passed", rig.mission.ended
    commit = rig.mission.delivery.landed.commit
    return project.git("diff-tree", "-r", "--name-only", "--no-commit-id", commit).split()


def gaps(rig):
    return "\n".join(render_all(rig.mission.ended.gaps))


def answer(rig, *, yes):
    (request,) = rig.fleet.state.requests.values()
    rig.fleet.tell(RequestAnswered(request.request, "yes" if yes else "no", yes))
    return request


def another(rig, goal):
    rig.mission = rig.fleet.state.missions[rig.fleet.queue(goal)]
    return rig


@pytest.mark.parametrize(
    ("planning", "working", "path"),
    [
        ((), ("echo right > README.md",), "README.md"),
        (("echo '# tidy' >> calc.py",), (), "calc.py"),
        ((new_test("more", "calc.add(1, 1) == 2"),), (), "test_more.py"),
    ],
    ids=["in the round", "made while planning", "tests that pass at once"],
)
def test_a_goal_that_no_test_can_hold_passes_with_a_gap(project, planning, working, path):
    project.commit(GREEN)
    rig = Rig(project, "Tidy", plan=True, verify_spec="auto")
    rig.play(Turn("plan", planning, NO_TEST), Turn("work", working), VERIFIED)
    told = 'no test that fails without this work. Its reason: "It is only wording"'
    assert told in rig.prompts["verifier"]
    assert landed(project, rig) == [path]
    assert "reported `no_test`: It is only wording" in gaps(rig)
    assert "the plan has no spec" in gaps(rig)


def test_no_test_excuses_neither_idleness_nor_a_red_check(project):
    project.commit(GREEN)
    rig = Rig(project, "Tidy", plan=True, max_loops=2)
    rig.play(Turn("plan", (), NO_TEST), Turn("idle"), Turn("breaks", (": > calc.py",), NO_TEST))
    assert "nothing has changed" in rig.prompts["breaks"]
    assert (rig.mission.outcome, rig.fleet.state.requests) == ("exhausted", {})


@pytest.mark.parametrize(
    ("spec_dir", "kept"), [("", []), ("docs/plans", ["docs/plans/add-mul.md"])]
)
def test_the_spec_leaves_the_tree_unless_a_folder_is_set_for_it(project, spec_dir, kept):
    project.commit(GREEN)
    folder = spec_dir or "specs"
    spec = f"mkdir -p {folder}; echo '1. It multiplies' > {folder}/add-mul.md"
    rig = Rig(project, "Add mul", plan=True, spec_dir=spec_dir)
    rig.play(Turn("only the spec", (spec,)), PLAN_MUL)
    assert f"spec at `{folder}/add-mul.md`" in rig.prompts["only the spec"]
    assert "no new test was written. If no failing test" in rig.prompts["plan"]
    assert rig.mission.checks.plan.spec == "1. It multiplies\n"
    assert landed(project, rig.play(Turn("work", (MUL,)))) == ["calc.py", *kept, "test_mul.py"]


def test_a_plan_that_mends_a_red_check_has_done_the_work(project):
    project.commit({**GREEN, "test_data.py": "open('tests/sums.txt').close()\n"})
    rig = Rig(project, "Mend the suite", plan=True, verify_spec="auto")
    rig.play(Turn("plan", ("mkdir tests; echo 5 > tests/sums.txt",)), Turn("idle"), VERIFIED)
    assert landed(project, rig) == ["tests/sums.txt"]
    assert "already green" not in gaps(rig)
    assert "no checkpointed file changed" not in gaps(rig)


def test_a_plan_that_corrects_a_red_test_passes_after_the_owners_yes(project):
    rig = Rig(project, "Add subtracts", plan=True)
    change = "sed -i.old 's/add(2, 3), 5/add(2, 3), -1/' test_calc.py; rm test_calc.py.old"
    appeal = reporting("test_change", "The test was wrong")
    rig.play(Turn("plan", (change,)), Turn("idle", (), appeal))
    assert rig.mission.outcome == "blocked"
    answer(rig, yes=True)
    assert landed(project, rig.play()) == ["test_calc.py"]


@pytest.mark.parametrize(
    "planning",
    ["mkdir specs; echo 1 > specs/add-mul.md", new_test("more", "calc.add(1, 1) == 2")],
    ids=["the spec", "a test that passes"],
)
def test_a_plan_has_not_mended_a_check_that_turns_green_by_itself(project, planning):
    flaky = project.scratch / "flaky"
    project.commit({**GREEN, "test_data.py": f"open({str(flaky)!r}).close()\n"})
    rig = Rig(project, "Add mul", plan=True, spec_dir="specs")
    rig.play(Turn("plan", (f"touch {flaky}; {planning}",)), Turn("idle"), Turn("again"))
    assert "nothing has changed" in rig.prompts["again"]


def test_after_no_test_in_a_round_a_plan_of_passing_tests_is_the_work(project):
    rig = Rig(project, "Test add with zeros", plan=True, verify_spec="auto")
    plan = Turn("plan", (new_test("more", "calc.add(0, 0) == 0"),))
    rig.play(plan, Turn("idle", (), NO_TEST), Turn("judge", answer=OUTSIDE))
    assert rig.mission.outcome == "blocked"
    answer(rig, yes=True)
    assert landed(project, rig.play(VERIFIED)) == ["test_more.py"]


def test_no_test_does_not_excuse_a_planned_test_that_turns_green_by_itself(project):
    flaky = project.scratch / "flaky"
    project.commit(GREEN)
    plan = Turn("plan", (new_test("more", f'open("{flaky}").close() is None'),))
    rig = Rig(project, "Add mul", plan=True)
    rig.play(plan, Turn("idle", (f"touch {flaky}",), NO_TEST), Turn("again"))
    assert "nothing has changed" in rig.prompts["again"]


def test_a_red_check_that_runs_no_tests_is_the_target_without_a_plan(project):
    rig = Rig(project, "Fix add", plan=True, test="grep -q + calc.py").play(Turn("work", (FIX,)))
    assert "for planning" not in rig.prompts["work"]
    assert landed(project, rig) == ["calc.py"]


def test_a_row_that_stops_the_compiler_before_any_runner_is_a_failing_test(project):
    project.commit({**GREEN, "tests/calls.txt": "add\n"})
    compiler = 'for name in $(cat tests/calls.txt); do grep -q "def $name" calc.py || exit 2; done'
    rig = Rig(project, "Add mul", plan=True, test=f"{compiler} && python -S -m unittest")
    rig.play(Turn("plan", ("echo mul >> tests/calls.txt",)), Turn("work", (MUL,)))
    assert landed(project, rig) == ["calc.py", "tests/calls.txt"]


def test_a_plan_may_change_an_old_test_and_the_round_finds_that_and_any_weakening_since(project):
    project.commit(GREEN)
    change = "sed -i.old 's/add(2, 3), 5/add(2, 3), 6/' test_calc.py; rm test_calc.py.old"
    rig = Rig(project, "Add mul", plan=True, max_loops=1)
    rig.play(Turn("plan", (change, *PLAN_MUL.commands)))
    assert rig.mission.checks.plan
    rig.play(Turn("work", ("rm test_mul.py",)))
    assert "weakened" not in rig.prompts["work"].partition("Now implement")[2]
    found = {each.path for each in rig.mission.checks.last.weakenings}
    assert found == {"test_calc.py", "test_mul.py"}


def test_the_owner_is_asked_once_about_an_old_failure_and_each_judge_rules_again(project):
    rig = Rig(project, "Add mul", plan=True, verify_spec="auto")
    rig.play(PLAN_MUL, Turn("work", (MUL,)), Turn("judge", answer=OUTSIDE))
    assert "test_adds" in rig.prompts["judge"]
    assert (rig.mission.outcome, rig.mission.turns.rounds) == ("blocked", 1)
    assert answer(rig, yes=True).text.judged
    assert landed(project, rig.play(VERIFIED)) == ["calc.py", "test_mul.py"]
    assert "tolerated, and still failing" in gaps(rig)

    wording = Turn("plan", ("echo a > README.md",), NO_TEST), Turn("work")
    another(rig, "Reword").play(*wording, Turn("judge", answer=OUTSIDE), VERIFIED)
    assert landed(project, rig) == ["README.md"]

    mend = FIX.replace(" > ", " >> ")
    half = Turn("plan", ("echo b > README.md",), NO_TEST), Turn("work")
    another(rig, "Fix add").play(*half, Turn("judge", answer=INSIDE), Turn("again", (mend,)))
    assert "it may not stay red" in rig.prompts["again"]
    assert landed(project, rig.play(VERIFIED)) == ["README.md", "calc.py"]
    assert "tolerated" not in gaps(rig)


def test_with_no_verdict_the_owner_is_asked_and_after_a_no_nobody_is_asked_again(project):
    rig = Rig(project, "Add mul", plan=True)
    rig.play(PLAN_MUL, Turn("work", (MUL,)), Turn("judge", says="Hm"))
    asked = answer(rig, yes=False).text
    assert asked == OldFailuresAsked(asked.tests, judged=False)
    rig.play(Turn("in vain"))
    assert (rig.mission.turn.role, rig.mission.turn.round) == ("worker", 3)
    assert rig.fleet.state.may_stay_red == dict.fromkeys(asked.tests, False)


def test_an_old_failure_that_is_the_goal_needs_no_new_test_and_is_never_offered_unmended(project):
    rig = Rig(project, "Fix add", plan=True)
    rig.play(Turn("plan"), Turn("in vain", ("echo '# hm' >> calc.py",)), Turn("work", (FIX,)))
    assert "If they hold the whole goal, add no test" in rig.prompts["plan"]
    assert "The check is red" in rig.prompts["work"]
    assert landed(project, rig) == ["calc.py"]


def test_without_a_plan_old_failures_remain_the_target(project):
    rig = Rig(project, "Add mul", max_loops=1).play(Turn("work", (*PLAN_MUL.commands, MUL)))
    assert (rig.mission.outcome, rig.fleet.state.requests) == ("exhausted", {})


def test_one_answer_settles_the_same_question_of_another_mission(project):
    rig = Rig(project, "Add mul", plan=True)
    turns = PLAN_MUL, Turn("work", (MUL,)), Turn("judge", answer=OUTSIDE)
    first = rig.play(*turns).mission
    second = another(rig, "Add mul again").play(*turns).mission
    assert list(rig.fleet.state.requests) == ["R-001", "R-002"]
    rig.fleet.tell(RequestAnswered("R-001", "yes", approved=True))
    assert rig.fleet.state.requests == {}
    assert second.checks.may_stay_red == first.checks.may_stay_red != ()


def test_a_first_plan_may_write_the_proposed_check_and_tests_that_are_not_parsed(empty):
    empty.git("init", "--quiet")
    empty.commit({"README.md": "Notes\n"})
    rig = Rig(empty, "Keep notes", plan=True, test="sh check.sh")
    rig.mission.checks.proposed = True
    plan = "mkdir tests; echo 'test -f notes' > tests/notes.sh; echo 'sh tests/notes.sh' > check.sh"
    rig.play(Turn("plan", (plan,)), Turn("work", ("touch notes",)))
    assert landed(empty, rig) == ["check.sh", "notes", "tests/notes.sh"]
