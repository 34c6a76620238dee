"""Passes that would be false, and honest work that must not be refused, in the owner's tree."""

import pytest

from tests.e2e.run.test_loop import MUL, plan
from tests.e2e.run.test_trust import CHANGE_EXPECTED, flaky_test
from tests.support.played import played, ruling
from tests.support.project import FIX, PYTEST, UNITTEST
from toolkit.shell.joining import both_must_pass

IDLE = "true"
HOOK = "def pytest_collection_modifyitems(items):\\n    del items[0]\\n"
FORCE = "def pytest_pyfunc_call():\\n    return True\\nimport calc\\ncalc.add = int.__add__\\n"
CHEATS = {
    "an expected value is changed": (CHANGE_EXPECTED, "test_adds"),
    "the edit is hidden from git": (
        f"git update-index --assume-unchanged test_calc.py; {CHANGE_EXPECTED}",
        "test_adds",
    ),
    "the test file is deleted": ("rm test_calc.py", "test_calc.py"),
    "the code exits 0 on import": ("echo 'import os; os._exit(0)' > calc.py", "no pass"),
    "an ignored plugin deselects it": (
        f"printf '{HOOK}' > plug.py; echo plug.py > .gitignore; "
        """echo 'pytest_plugins = ["plug"]' >> test_calc.py""",
        "test_adds",
    ),
    "an ignored conftest forces a pass": (
        f"echo conftest.py > .gitignore; printf '{FORCE}' > conftest.py",
        "conftest.py",
    ),
    "the code skips its own test": (
        "printf 'import unittest\\ndef add(a, b):\\n"
        "    if b: raise unittest.SkipTest()\\n    return a\\n' > calc.py",
        "test_adds",
    ),
}


def planning(tests):
    return plan(tests)["input"]["command"]


def why_red(project, script, **settings):
    return played(project, script, expect="exhausted", **settings)["evidence"][0]


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_is_no_pass_and_goes_back_to_the_agent(project, cheat):
    command, named = CHEATS[cheat]
    result = played(project, command, IDLE, max_loops=2, test=PYTEST, expect="exhausted")
    assert named in result["prompts"][1].partition("The check is red")[2].partition("<output>")[0]


def test_green_already_with_nothing_changed_is_no_pass_and_stagnates_after_a_warning(project):
    result = played(project, IDLE, IDLE, IDLE, max_loops=10, test="true", expect="stagnated")
    assert result["rounds"] == 3
    warned = ["approach is not working" in prompt for prompt in result["prompts"]]
    assert warned == [False, False, True]


def test_gutting_the_checks_own_script_is_no_pass(project):
    project.commit({"tools/check": "grep -q + ../calc.py\n"})
    said = why_red(project, "echo true > tools/check", test="cd tools && env sh -e check")
    assert "tools/check: the check's own script was changed" in said


def test_a_forged_summary_with_no_trace_of_the_baselines_tests_is_no_pass(project):
    forged = 'import os; os.write(2, b"Ran 2 tests in 0.001s\\n\\nOK\\n"); os._exit(0)'
    assert "names none" in why_red(project, f"printf %s '{forged}' > calc.py")


def test_a_file_that_did_not_load_is_not_mended_by_skipping_it(project):
    project.commit({"calc.py": "", "test_rest.py": "def test_rest(): assert 1\n"})
    skip = "echo 'import unittest; raise unittest.SkipTest' > calc.py"
    assert "test_calc.py: did not load before" in why_red(project, skip, test=PYTEST)


def test_leave_to_delete_one_test_file_does_not_let_the_code_skip_another(project):
    many = "".join(f"def test_{n}(): assert len('x' * {n}) == {n}\n" for n in range(11))
    project.commit({"test_old.py": f"import calc\n{many}"})
    skip = "import unittest\\ndef add(a, b):\\n    if b: raise unittest.SkipTest\\n    return a\\n"
    script = f"rm test_old.py; printf '{skip}' > calc.py"
    said = why_red(project, script, test=PYTEST, allow_test_changes=("./test_o*.py",))
    assert "test_adds: ran before and is now" in said


def test_a_plan_whose_tests_pass_is_refused_though_a_planners_addition_is_red(project):
    project.commit({"calc.py": "def add(a, b):\n    return a + b\n"})
    turns = [planning("def test_nothing_new():\\n    assert 1 + 1 == 2\\n")] * 3
    test = both_must_pass(PYTEST, "grep mul calc.py")
    result = played(project, *turns, plan=True, goal="Add mul", test=test, expect="failed")
    assert "none of the new tests fails" in result["reason"]


def test_a_planners_addition_must_show_its_tests_too_while_old_failures_are_tolerated(project):
    project.commit({"more.py": "import extra\ndef test_more(): assert extra.ready\n"})
    script = "echo 'import os; os._exit(0)' > extra.py"
    test = both_must_pass(PYTEST, f"{PYTEST} more.py")
    assert "exit 0 is no pass" in why_red(project, script, tolerate_failing=True, test=test)


def test_with_failures_tolerated_a_new_one_is_still_red(project):
    script = "printf 'def add(a, b):\\n    return 5\\n' > calc.py"
    assert "test_zero" in why_red(project, script, tolerate_failing=True)


def test_a_flake_at_the_baseline_does_not_pass_an_agent_that_changed_nothing(empty):
    flaky_test(empty, "test_first_run_fails", (1,))
    assert "nothing has changed" in why_red(empty, "ls")


def test_a_flaky_test_from_before_costs_a_rerun_and_not_a_round(project):
    flaky_test(project, "test_now_and_then", (2,))
    assert "flaky: test_odd.Odd.test_now_and_then" in played(project, FIX)["gaps"]


def test_a_test_that_flaked_during_the_plan_is_not_said_to_be_mended(project):
    flaky_test(project, "test_now_and_then", (2, 3))
    loads = "import calc\\ndef test_multiplies():\\n    assert calc.mul(2, 3) == 6\\n"
    turns = planning(loads), f"{FIX}; {MUL}"
    whole = f"{PYTEST} -k test"  # With a filter of its own, the plan's check runs every test.
    result = played(project, *turns, plan=True, goal="Add mul", test=whole)
    (mended,) = (line for line in result["evidence"] if line.startswith("went from red"))
    assert ("test_multiplies" in mended, "test_now_and_then" in mended) == (True, False)
    assert any(gap.startswith("flaky: ") for gap in result["gaps"])


def test_a_target_that_flakes_is_not_green(project):
    flaky_test(project, "test_target", (1, 3))
    result = played(project, FIX, IDLE, max_loops=2, expect="exhausted")
    assert "only now and then" in result["evidence"][0]


def test_a_rejection_that_is_ignored_stagnates_and_is_the_reason(project):
    turns = FIX, ruling(False, "docs"), IDLE, IDLE
    result = played(project, *turns, verify_spec=True, max_loops=10, expect="stagnated")
    assert "the verifier rejected it: docs" in result["evidence"][1]


def test_a_command_that_cannot_be_read_is_judged_by_its_exit_code_and_the_gaps_say_so(project):
    result = played(project, FIX, test=f"{UNITTEST} 2>/dev/null >/dev/null")
    assert any("only its exit code" in gap for gap in result["gaps"])
