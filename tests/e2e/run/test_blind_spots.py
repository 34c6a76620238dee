"""Passes that would be false, and honest work that must not be refused, at the edges."""

import shutil

import pytest

from tests.e2e.run.test_loop import MUL, plan
from tests.e2e.run.test_second_opinion import NEGATIVE, directions
from tests.e2e.run.test_trust import CHANGE_EXPECTED, ONE_ROUND
from tests.support.played import played
from tests.support.project import BARE, CALC, FIX, PYTEST, UNITTEST
from tests.support.script import always, bash, judgement, reviewer, say, when


@pytest.mark.slow
def test_a_report_that_the_check_writes_is_not_the_planners_implementation(project):
    test = f"date +%s > last-run; echo $$ >> last-run; {PYTEST}"
    project.model(
        when("for planning", bash(f"{plan()['input']['command']}; {test}")),
        always(bash(f"{FIX}; {MUL}")),
    )
    project.run("--no-trigger", goal="Add mul", test=test)


def test_what_the_check_makes_does_not_land_though_the_agent_stages_it(project):
    cache = "mkdir -p __pycache__; touch __pycache__/calc.pyc"
    script = f"{FIX}; {cache}; echo mine > seeded; git add -A"
    test = f"echo $$ > last-run; echo 1 > stamp; touch seeded; {UNITTEST}"
    result = played(project, script, test=test, in_place=False)
    landed = project.git("ls-tree", "--name-only", "automata/landed").split()
    assert landed == ["calc.py", "seeded", "test_calc.py"]
    assert len(project.git("worktree", "list").splitlines()) == 1
    shown = "\n".join([*result["evidence"], *result["gaps"]])
    assert "files changed: calc.py, seeded" in shown
    assert "last-run, stamp" in shown


def test_tests_in_a_submodule_are_compared_and_rolled_back(empty):
    top, empty.root = empty.root, empty.scratch / "lib"
    empty.root.mkdir()
    empty.commit(CALC)
    empty.root = top
    empty.commit({"README": ""})
    empty.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", "../lib")
    empty.model(when("Begin", bash(f"cd lib; {CHANGE_EXPECTED}")), always(bash(f"(cd lib; {FIX})")))
    test = f"cd lib && {UNITTEST}"
    assert "lib/test_calc.py" in empty.run(*ONE_ROUND, test=test, expect="exhausted")["evidence"][0]
    assert empty.json("rollback")["changes"] == {"lib/test_calc.py": "M"}
    assert empty.read("lib/test_calc.py") == CALC["test_calc.py"]
    assert "files changed: lib/calc.py" in empty.run(*BARE, test=test)["evidence"]


def test_failures_that_cannot_be_named_cannot_be_tolerated(project):
    arguments = project.run_arguments(*BARE, "--tolerate-failing", test=f"{PYTEST} -x")
    assert "cannot work here" in project.automata(*arguments, code=2).stderr


def test_the_round_after_a_second_opinion_may_not_undo_green_work(project):
    undo = when("A reviewer", bash("rm checks/test_more.py"))
    refuse = when("ruling on changed tests", judgement(False))
    project.model(refuse, reviewer(directions("F1")), undo, always(bash(f"{FIX}; {NEGATIVE}")))
    result = project.run("--no-plan", "--max-loops", "2", expect="exhausted")
    assert "checks/test_more.py" in result["evidence"][0]


def test_the_owners_own_test_edit_between_runs_is_put_to_the_owner(project):
    project.model(always(say("Hm")))
    project.run(*ONE_ROUND, expect="exhausted")
    project.write({"test_calc.py": CALC["test_calc.py"].replace(", 5)", ", -1)")})
    assert "no agent was at work" in project.run(*BARE, expect="blocked")["reason"]
    assert len(project.requests()) == 1


def test_a_secret_from_the_projects_dotenv_is_in_no_log_prompt_or_checkpoint(project):
    project.write({".env": 'SECRET_KEY="q7-dummy-Zx91-value"\n'})
    project.model(always(say("Hm")))
    project.run(*ONE_ROUND, test="cut -d= -f2 .env; false", expect="exhausted")
    assert "q7-dummy" not in str((project.events(), project.requests()))
    checkpoint = project.events("turn_started")[0]["checkpoint"]
    assert ".env" not in project.git("ls-tree", "--name-only", checkpoint).split()


@pytest.mark.skipif(not shutil.which("cargo"), reason="cargo is not installed")
def test_a_plan_is_accepted_though_the_runner_stops_before_its_tests(empty):
    unit = "#[test]\nfn adds() { assert_eq!(add(2, 3), 5); }\n"
    manifest = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n'
    source = "pub fn add(a: i32, b: i32) -> i32 { a - b }\n" + unit
    empty.commit({"Cargo.toml": manifest, "src/lib.rs": source, ".gitignore": "target\nspecs\n"})
    planned = "#[test] fn sums() { assert_eq!(calc::add(1, 1), 2); }"
    plan = f"mkdir specs tests; echo 1 > specs/fix-add.md; echo '{planned}' > tests/fix_add.rs"
    fix = "sed 's/a - b/a + b/' src/lib.rs > t && mv t src/lib.rs"
    result = played(empty, plan, fix, plan=True, test="cargo test --offline")
    assert "tests run (cargo test): 2 passed, 0 failed, 0 skipped" in result["evidence"]


@pytest.mark.parametrize(
    ("recipe", "tolerable"),
    [("{old}\n\t{rest}", False), ("{rest}\n\t{old}", True)],
)
def test_a_failure_that_keeps_a_later_step_from_running_cannot_be_tolerated(
    project, recipe, tolerable
):
    steps = recipe.format(old=f"{PYTEST} test_calc.py", rest=f"{PYTEST} test_rest.py")
    project.commit(
        {
            "Makefile": f"test: unit\nunit:\n\t{steps}\n",
            "test_rest.py": "def test_rest(): assert 1\n",
        }
    )
    project.model(always(bash("touch work")))
    arguments = project.run_arguments(*ONE_ROUND, "--tolerate-failing", test="make test")
    done = project.automata(*arguments, code=0 if tolerable else 2)
    assert ("cannot work here" in done.stderr) is not tolerable
