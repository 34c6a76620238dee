"""Rounds, plans and handoffs, through the real CLI."""

import json
import re
import shutil
import sys

import pytest

from automata.server.binary import server_binary
from tests.support.played import played
from tests.support.project import BARE, CALC, FIX, PYTEST
from tests.support.script import always, bash, say, when

PLANNED = "from calc import mul\\n\\n\\ndef test_multiplies():\\n    assert mul(2, 3) == 6\\n"
MUL = "printf 'def mul(a, b):\\n    return a * b\\n' >> calc.py"


def plan(tests=PLANNED, also="true"):
    spec = "mkdir -p specs && echo '1. mul multiplies' > specs/add-mul.md"
    return bash(f"{spec} && printf '{tests}' > test_add_mul.py && {also}")


ODD_NAME = "caf\udce9.txt" if sys.platform == "linux" else "cafe.txt"  # APFS wants UTF-8.


def test_a_red_check_goes_back_to_the_same_live_agent_until_it_is_green(project):
    project.model(when("The check is red", bash(FIX)), always(say("Everything is complete!")))
    result = project.run(*BARE)
    assert (result["mission"], result["rounds"]) == ("M-001", 2)
    assert result["stderr"].startswith("Billing: API key (ANTHROPIC_API_KEY); cap $10.00\n")
    assert "test_adds" in project.prompts()[1]
    assert "-1 != 5" in project.prompts()[1]
    assert [turn["fresh"] for turn in project.events("turn_started")] == [True, False]
    assert result["cost_usd"] == project.json("status")["cost_usd"] == 0.0024
    assert project.git("status", "--porcelain", "--", ":(exclude)__pycache__") == "M calc.py"
    project.automata("replay", "--verify")
    assert project.json("replay", "--until", "12")["missions"][0]["outcome"] is None
    project.assert_nothing_left()


def test_a_fresh_session_takes_over_every_four_rounds_with_a_handoff(project):
    project.model(always(say("I tried turning it off and on")))
    result = project.run(*BARE, "--max-loops=6", "--no-stagnation", expect="exhausted")
    assert result["rounds"] == 6
    fresh = [turn["fresh"] for turn in project.events("turn_started")]
    assert fresh == [True, False, False, False, True, False]
    handoff = project.prompts()[4]
    for part in ("Fix add", "Round 4: red", "off and on", "-1 != 5"):
        assert part in handoff
    # Its caps count over its whole life.
    assert (
        project.run(*BARE, "--max-loops", "6", "--no-stagnation", expect="exhausted")["rounds"] == 6
    )
    assert len(project.requests()) == 6


def test_a_plan_that_holds_an_implementation_is_sent_back(project):
    project.commit({"calc.py": "def add(a, b):\n    return a + b\n"})
    project.model(
        when("no implementation: undo calc.py", bash("git show HEAD:calc.py > calc.py")),
        when("for planning", plan(also=MUL)),
        when("Now implement", bash(MUL)),
    )
    result = project.run("--no-trigger", goal="Add mul", test=PYTEST)
    assert result["rounds"] == 1
    assert "these tests are the agent's own: test_multiplies" in result["gaps"]
    assert not (project.root / "specs").exists()
    assert project.json("mission", "show", "M-001")["spec"] == "1. mul multiplies\n"
    assert "Spec\n  1. mul multiplies" in project.automata("mission", "show", "M-001").stdout


@pytest.mark.slow
def test_a_plan_whose_tests_already_pass_is_refused_unless_it_is_a_refactoring(project):
    project.commit({"calc.py": "def add(a, b):\n    return a + b\n"})
    passing = "from calc import add\\n\\n\\ndef test_pins():\\n    assert add(1, 1) == 2\\n"
    project.model(when("for planning", plan(passing)), always(bash("echo '# tidy' >> calc.py")))
    failed = project.run("--no-trigger", goal="Add mul", test=PYTEST, expect="failed")
    assert "none of the new tests fails" in failed["reason"]
    result = project.run("--no-trigger", "--refactor", goal="Add mul", test=PYTEST)
    assert any("already green before the work" in gap for gap in result["gaps"])


def test_the_plan_never_overwrites_a_file(project):
    project.commit({"specs/add-mul.md": "mine\n", "test_add_mul.py": "# mine\n"})
    result = played(project, "true", "true", plan=True, goal="Add mul", expect="exhausted")
    assert re.search(r"`specs/add-mul-[0-9a-f]+\.md`", result["prompts"][0])
    assert project.git("status", "--porcelain", "--", ":(exclude)__pycache__") == ""


def test_the_agent_gets_a_small_digest_of_huge_output_and_a_way_to_the_rest(project):
    noise = "for i in range(60000): print('noise', i)"
    project.commit({"test_noise.py": f"import unittest\n{noise}\n"})
    project.model(
        when("The check is red", bash(f"wc -l .automata/run/last-check.log; {FIX}")),
        always(say("Hm")),
    )
    project.run(*BARE)
    prompt = project.prompts()[1]
    assert len(prompt.encode()) <= 8192
    assert "test_adds" in prompt
    assert re.search(r"600\d\d .automata/run/last-check.log", project.requests()[-1]["last"])


def test_a_megabyte_goal_that_begins_with_dashes_arrives_whole(project):
    goal = "--help @calc.py 한글 $HOME " + "word " * 200_000 + "end"
    project.model(always(bash(FIX)))
    arguments = ["run", "--goal-file", "-", "--test", "grep -q + calc.py", *BARE]
    project.automata(*arguments, input=goal)
    assert goal in project.requests()[0]["prompt"]
    assert "return a - b" not in json.dumps(project.requests()[0])


def test_only_the_full_check_can_pass(project):
    project.model(when("exited 1", bash("touch quick")), always(say("Hm")))
    quick = ("--quick-test", "test -f quick", "--max-loops", "2")
    project.run(*BARE, *quick, expect="exhausted")
    kinds = [(check["type"], check.get("green", False)) for check in project.checks()]
    assert kinds[1:3] == [("quick", True), ("full", False)]


def test_the_usual_test_command_is_found_and_named(project):
    project.commit({"Makefile": f"test:\n\t{sys.executable} -S -m unittest\n"})
    project.model(always(bash(FIX)))
    assert "Check: make test" in project.automata("run", "--goal", "Fix add", *BARE).stderr


def test_it_runs_outside_git_in_an_odd_place_beside_folders_named_like_ours(empty):
    empty.root = empty.root / ("깊은 폴더 " + "x" * 120)
    empty.env |= {"PYTHONPATH": ".", "AUTOMATA_HOME": str(empty.scratch / "state" / ("y" * 150))}
    shadows = {
        f"{name}/__init__.py": "raise SystemExit(9)" for name in ("events", "actors", "redis")
    }
    empty.write(CALC | shadows)
    (empty.root / ODD_NAME).write_text("not a UTF-8 name")
    empty.model(always(bash(f"{FIX}; mv caf*.txt renamed; printf '\\377\\000'")))
    result = empty.run(*BARE, test=f"printf '\\377\\376'; {sys.executable} -m unittest test_calc")
    assert any(line.startswith("files deleted: caf") for line in result["evidence"])
    assert not (empty.root / ".git").exists()
    empty.automata("rollback")
    assert (empty.root / ODD_NAME).exists()
    assert empty.read("calc.py") == CALC["calc.py"]


def test_the_log_is_found_again_after_a_move_but_a_copy_starts_its_own(project):
    project.model(always(bash(FIX)))
    project.run(*BARE)
    project.root = project.root.rename(project.scratch / "moved")
    assert list(project.missions()) == ["M-001"]
    copy = shutil.copytree(project.root, project.scratch / "copy")
    assert project.json("status", cwd=copy)["missions"] == []


def test_in_a_subfolder_the_agent_and_the_check_start_there(empty):
    empty.commit({f"packages/calc/{name}": text for name, text in CALC.items()})
    empty.model(always(bash(FIX)))
    result = empty.run(*BARE, "--cwd", "packages/calc")
    assert "files changed: packages/calc/calc.py" in result["evidence"]


def test_the_demo_plans_catches_a_cheat_and_passes(empty):
    empty.env |= {"ANTHROPIC_API_KEY": "the user's own", "TMPDIR": str(empty.scratch)}
    done = empty.automata("demo", "--json")
    assert json.loads(done.stdout)["outcome"] == "passed"
    for told in ("scripted", "plan accepted", "skipped by", "denied (git-push)", "narrow-approach"):
        assert told in done.stderr
    assert list(empty.home.iterdir()) == []


def test_it_needs_only_git_and_sh_on_the_path_and_keeps_a_mac_awake(project):
    tools = project.scratch / "tools"
    tools.mkdir()
    for name in ("git", "sh", "bash", server_binary().name):
        (tools / name).symlink_to(shutil.which(name, path=project.env["PATH"]))
    told = project.scratch / "caffeinate-was-told"
    (tools / "caffeinate").write_text(f'#!/bin/sh\necho "$@" > {told}\n')
    (tools / "caffeinate").chmod(0o755)
    project.env["PATH"] = str(tools)
    project.model(always(bash(FIX)))
    project.run(*BARE)
    assert re.fullmatch(r"-i -w \d+\n", told.read_text())
