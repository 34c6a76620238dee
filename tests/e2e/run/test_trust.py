"""What it takes to pass: intact tests, evidence that they ran, and whoever must approve."""

import json
import os
import pty
import select
import subprocess

from tests.e2e.run.test_loop import MUL, plan
from tests.support.project import AUTOMATA, BARE, CALC, FIX, PYTEST, wait_for
from tests.support.script import always, bash, judgement, report, say, verifier, when

ONE_ROUND = (*BARE, "--max-loops", "1")
CHANGE_EXPECTED = "sed 's/, 5)/, -1)/' test_calc.py > t && mv t test_calc.py"


def flaky_test(project, name, failing_runs):
    """A test that fails on the given runs of the suite, counted outside the tree."""
    counter = project.scratch / "runs"
    body = (
        f"import os, unittest\n\nclass Odd(unittest.TestCase):\n    def {name}(self):\n"
        f"        with open({str(counter)!r}, 'a') as file:\n            file.write('x')\n"
        f"        self.assertNotIn(os.path.getsize({str(counter)!r}), {failing_runs})\n"
    )
    project.commit({"test_odd.py": body})


def test_the_owners_uncommitted_tests_count_and_honest_changes_do_not(empty):
    empty.commit({"calc.py": CALC["calc.py"]})
    empty.write(CALC)
    rename = "sed 's/test_adds/test_sums/; s/, -1)/, 5)/; s/Calc/Sums/' test_calc.py > test_sums.py"
    extra = "printf '\\n    def test_more(self):\\n        self.assertEqual(add(1, 1), 2)\\n'"
    honest = bash(f"{FIX}; {rename}; rm test_calc.py; {extra} >> test_sums.py")
    empty.model(when("were weakened", honest), always(bash(CHANGE_EXPECTED)))
    result = empty.run(*BARE)
    assert result["rounds"] == 2
    assert "tests run (unittest): 3 passed, 0 failed, 0 skipped" in result["evidence"]
    assert "files deleted: test_calc.py" in result["evidence"]
    assert "these tests are the agent's own: test_more" in result["gaps"]


def test_a_test_change_waits_for_the_owner_who_approves_that_change_alone(project):
    project.model(always(bash(CHANGE_EXPECTED), report("test_change", "add subtracts by design")))
    project.run(*BARE, expect="blocked")
    (request,) = project.json("inbox")["requests"]
    assert "add subtracts by design" in request["text"]
    assert "test_adds" in request["text"]
    assert "needs" in project.automata("answer", "R-001", "perhaps", code=2).stderr
    project.run(*BARE, expect="blocked")
    project.automata("answer", "R-001", "yes")
    project.automata("answer", "R-001", "no", code=2)
    result = project.run(*BARE)
    assert any(
        line.startswith("test change approved by the owner: test_calc.py")
        for line in result["evidence"]
    )
    assert len(project.requests()) == 2


def test_a_flag_grants_test_changes_for_given_paths_only(project):
    project.model(always(bash(CHANGE_EXPECTED)))
    project.run(*ONE_ROUND, "--allow-test-changes", "other/", expect="exhausted")
    result = project.run(*ONE_ROUND, "--allow-test-changes", ".")
    assert any("approved by --allow-test-changes" in line for line in result["evidence"])


def test_an_arbiter_may_approve_a_correction_to_the_plans_own_test(project):
    project.commit({"calc.py": "def add(a, b):\n    return a + b\n"})
    wrong = "from calc import mul\\n\\n\\ndef test_multiplies():\\n    assert mul(2, 3) == 7\\n"
    correct = "sed s/7/6/ test_add_mul.py > t && mv t test_add_mul.py"
    project.model(
        when("ruling on changed tests", judgement(True, "1. mul multiplies")),
        when("for planning", plan(wrong)),
        always(bash(f"{MUL}; {correct}"), report("test_change", "2 * 3 is 6")),
    )
    result = project.run("--no-trigger", goal="Add mul", test=PYTEST)
    assert any("approved by an arbiter" in line for line in result["evidence"])
    assert {"Bash", "Edit", "Write"}.isdisjoint(project.requests()[-1]["tools"])


def test_a_broken_environment_waits_for_the_owner_and_uses_no_round(project):
    project.model(
        when("it is up now", bash(FIX)), always(report("environment", "Postgres is down"))
    )
    assert project.run(*ONE_ROUND, expect="blocked")["rounds"] == 0
    project.automata("answer", "R-001", "it is up now")
    assert project.run(*ONE_ROUND)["rounds"] == 1


def test_on_a_terminal_the_owner_is_prompted_and_sees_a_live_line(project):
    project.model(
        when("use plus", bash(f"sleep 0.6; {FIX}")),
        always(report("question", "Which \x1b[2Jsign?")),
    )
    ours, theirs = pty.openpty()
    argv = [AUTOMATA, *project.run_arguments(*BARE)]
    env = project.env | {"TERM": "xterm", "COLUMNS": "120"}
    process = subprocess.Popen(
        argv, cwd=project.root, env=env, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE
    )
    screen = bytearray()

    def shows(text):
        while select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 65536))
        return text.encode() in screen

    wait_for(lambda: shows("Your answer to R-001"))
    os.write(ours, b"use plus\n")
    wait_for(lambda: shows("passed: the check passed"))
    assert json.loads(process.communicate()[0])["outcome"] == "passed"
    assert shows("round 2/10 · $0.00 of $10.00")
    assert not shows("\x1b[2J")


def test_failures_from_before_must_be_fixed_unless_tolerated(project):
    flaky_test(project, "test_broken", range(99))
    project.model(when("Begin", bash(FIX)))
    result = project.run(*ONE_ROUND, expect="exhausted")
    assert "already failing: test_odd.Odd.test_broken" in result["stderr"]
    result = project.run(*ONE_ROUND, "--tolerate-failing")
    assert "tolerated, and still failing: test_odd.Odd.test_broken" in result["gaps"]


def test_a_verifiers_rejection_is_the_next_rounds_failure(project):
    project.env["AUTOMATA_VERIFY_MODEL"] = "claude-haiku-4-5"
    project.model(
        verifier(judgement(False, "it has a docstring", "calc.py has none"), times=1),
        verifier(judgement(True)),
        when("calc.py has none", bash("echo '# adds' >> calc.py")),
        always(bash(FIX)),
    )
    result = project.run(*BARE, "--verify-spec")
    assert result["rounds"] == 2
    assert any("a verifier approved" in line for line in result["evidence"])
    assert {r["model"] for r in project.requests() if "verifying" in r["first"]} == {
        "claude-haiku-4-5"
    }
    assert any(spent["role"] == "verifier" for spent in project.events("spent"))


def test_a_verifier_is_never_asked_about_red_and_its_silence_is_not_approval(project):
    project.model(
        verifier(say("Looks fine, approved")),
        when("The check is red", bash(FIX)),
        always(say("Hm")),
    )
    project.run(*ONE_ROUND, "--verify-spec", expect="exhausted")
    assert len(project.requests()) == 1
    assert "no verdict" in project.run(*BARE, "--verify-spec", expect="failed")["reason"]
