import shutil
import subprocess
import sys
import time

import pytest

from tests.support.played import played
from tests.support.project import BARE, CALC, FIX, UNITTEST
from tests.support.script import always, bash
from toolkit.testrunners import lingering

SUMMARY = "Ran 1 test in 0.001s\n\nOK\n"
LEAVES_A_THREAD = "\nimport threading\nthreading.Thread(target=threading.Event().wait).start()\n"
HANGS = {"calc.py": "import time\n\n\ndef add(a, b):\n    time.sleep(444)\n"}


def test_a_baseline_that_never_ends_costs_nothing_and_names_the_way_on(project):
    project.write(HANGS)
    project.model(always(bash(FIX)))
    arguments = project.run_arguments(*BARE, "--test-timeout", "1")
    said = project.automata(*arguments, code=2).stderr
    assert "did not finish within 1 s" in said
    assert "--expect-hang" in said
    assert not project.requests()
    assert project.run(*BARE, "--test-timeout", "2", "--expect-hang")["rounds"] == 1


def test_the_queue_exits_2_for_a_baseline_that_never_ends(project):
    project.commit(HANGS)
    project.model(always(bash(FIX)))
    project.automata("mission", "add", "--goal", "Fix", "--test", UNITTEST, "--test-timeout", "1")
    assert "did not finish" in project.automata("start", "--drain", code=2).stdout
    assert not project.requests()


def test_a_check_is_run_as_in_ci(project):
    played(project, FIX, test=f'test "$CI" = true && {UNITTEST}')


def test_a_script_that_watches_is_run_once(project):
    project.write({"package.json": '{"scripts": {"test": "jest --watchAll"}}'})
    queued = project.json("mission", "add", "--goal", "Fix", "--test", "npm test")
    assert queued["test"] == "npm test -- --watchAll=false"


def test_a_usual_command_whose_tool_is_missing_is_not_queued(project):
    project.git("rm", "test_calc.py")
    project.commit({"mix.exs": ""})
    if shutil.which("mix"):
        pytest.skip("Elixir is installed")
    assert "mix was not found" in project.automata("mission", "add", "--goal", "Go", code=2).stderr


def test_doctor_fails_for_a_check_that_cannot_start(project):
    project.write({"package.json": '{"scripts": {"test": "jest"}}'})
    for flags, said in (([], "ambiguous"), (["--test", "no-such-runner"], "was not found")):
        checks = project.json("doctor", *flags, code=1)["checks"]
        [found] = [check for check in checks if check["name"] == "test"]
        assert (found["level"], said in found["text"]) == ("problem", True)


@pytest.mark.parametrize(
    ("ending", "command", "printed", "lingers"),
    [
        (LEAVES_A_THREAD, UNITTEST, SUMMARY, True),
        (LEAVES_A_THREAD, UNITTEST, "", False),
        (LEAVES_A_THREAD, UNITTEST, f"{SUMMARY}..", False),
        ("", f"{UNITTEST}; {sys.executable} -S -c 'import time; time.sleep(444)'", SUMMARY, False),
    ],
    ids=["after its summary", "before it", "in a second run", "a later step"],
)
def test_only_a_runner_that_has_reported_is_taken_to_linger(
    project, monkeypatch, ending, command, printed, lingers
):
    monkeypatch.setattr(lingering, "IDLE_SECONDS", 0.0)
    project.write({"test_calc.py": CALC["test_calc.py"] + ending})
    options = {"cwd": project.root, "env": project.env, "stderr": subprocess.PIPE, "text": True}
    shell = subprocess.Popen(command, shell=True, **options)
    with shell.stderr:
        next(line for line in shell.stderr if line.startswith("FAILED"))
    time.sleep(0 if ending else 0.3)  # For the runner to exit.
    watch = lingering.Lingering(shell.pid, lambda: ("", printed))
    assert [watch.is_certain(1), watch.is_certain(1)] == [False, lingers]
