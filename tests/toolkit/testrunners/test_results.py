import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.toolkit.testrunners.cases import RUNS, label, load, runs
from toolkit.testrunners.bytecode import forget_compiled
from toolkit.testrunners.ids import names_test
from toolkit.testrunners.results import Results, read_results, reporting_environment
from toolkit.testrunners.runners.known import RUNNERS

UNPREPARED = Path("/nonexistent")
COMMANDS = {
    "node": "node --test",
    "go": "go test ./...",
    "cargo": "cargo test",
    "unittest": "python -m unittest",
}
PYTEST = f"{sys.executable} -m pytest -q -p no:cacheprovider"


def read(run, scratch=UNPREPARED):
    return read_results(run["command"], run["exit"], run["stdout"], run["stderr"], scratch)


def recorded(command, situation):
    return next(run for run in runs(situation) if label(run) == command)


def really_run(folder, command, files, **variables):
    root, scratch = folder / "project", folder / "scratch"
    for path in (root, scratch):
        path.mkdir(exist_ok=True)
    for name, content in files.items():
        (root / name).write_text(content)
    environment = {"PATH": os.environ["PATH"], "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **variables}
    environment |= reporting_environment(environment, scratch)
    done = subprocess.run(
        command, shell=True, cwd=root, env=environment, capture_output=True, text=True
    )
    return read_results(command, done.returncode, done.stdout, done.stderr, scratch, root)


@pytest.mark.parametrize(
    "case", load("cases/test-runners.jsonl"), ids=lambda c: f"{c['runner']} {c['situation']}"
)
def test_no_run_without_a_passing_test_is_evidence(case, tmp_path):
    reporting_environment({}, tmp_path)
    results = read({**case, "command": COMMANDS.get(case["runner"], case["runner"])}, tmp_path)
    assert results.runner
    assert results.passed == 0
    assert bool(results.no_evidence) == (case["exit"] == 0)
    assert len(results.failed_names) == (case["situation"] == "failing")


@pytest.mark.parametrize("run", runs("green"), ids=label)
def test_a_green_run_is_evidence(run):
    results = read(run)
    assert (results.no_evidence, results.failed, results.broke) == (None, 0, False)
    if not any(mute in run["command"] for mute in ("-v=false", "mvn -q", "gradle")):
        assert results.passed == 3
    if results.names_complete:
        assert len(results.passed_names) == 3


@pytest.mark.parametrize("run", runs("mixed"), ids=label)
def test_the_failing_test_is_named_and_the_others_are_counted(run):
    results = read(run)
    assert results.passed == (0 if "-v=false" in run["command"] else 2)
    assert results.failed == 1
    assert ["breaks" in name.lower() for name in results.failed_names] == [True]
    assert results.failures_complete == (run["command"] not in ("cargo test", "cargo test -q"))
    assert not results.broke


@pytest.mark.parametrize("run", runs("mixed"), ids=label)
def test_failures_under_exit_0_are_no_evidence(run):
    hidden = {**run, "command": f"{run['command']} || true", "exit": 0}
    assert "reported failures" in read(hidden).no_evidence


@pytest.mark.parametrize("run", runs("broken"), ids=label)
def test_a_file_that_does_not_load_is_not_mistaken_for_a_test(run):
    results = read(run)
    assert results.broke
    assert (results.failed_names, results.failures_complete) == ((), False)


# These report the exit as a pass, or print nothing that shows it.
BLIND_TO_AN_EXIT = ("nextest", "gradle", "-v=false", "-R dot")


@pytest.mark.parametrize(
    "run",
    [r for r in runs("exits") if not any(b in r["command"] for b in BLIND_TO_AN_EXIT)],
    ids=label,
)
def test_code_that_exits_0_in_the_middle_of_the_tests_is_no_pass(run):
    assert run["exit"] != 0 or read(run).no_evidence


def test_a_test_keeps_its_id_when_it_turns_green():
    for red, green in zip(runs("mixed"), runs("green"), strict=True):
        if read(green).names_complete:
            assert set(read(red).failed_names) < set(read(green).passed_names), label(red)


def test_the_runners_of_one_command_are_summed():
    first, second = recorded("pytest -q", "green"), recorded("jest", "mixed")
    output = first["stdout"] + second["stdout"]
    results = read_results("pytest -q && jest", 1, output, second["stderr"], UNPREPARED)
    assert (results.runner, results.passed, results.failed) == ("pytest, jest", 5, 1)


def test_one_silent_runner_among_two_spoils_the_evidence():
    run = {**recorded("pytest -q", "green"), "command": "pytest -q && npx jest"}
    assert "jest never" in read(run).no_evidence


def test_a_coverage_threshold_that_is_missed_is_a_failure_of_no_test():
    run = recorded("pytest -q", "mixed")
    missed = f"FAIL Required test coverage of 90% not reached.\n{run['stdout']}"
    assert not read({**run, "stdout": missed}).failures_complete


def test_what_a_green_run_prints_does_not_make_it_incomplete():
    run = next(run for run in runs("green") if "vitest" in run["command"])
    assert read({**run, "stderr": "logged: Unhandled Error\n"}).failures_complete


def test_each_runner_that_always_summarises_is_missed_when_it_is_silent():
    commands = [
        COMMANDS.get(name, name) for name in (*COMMANDS, "pytest", "jest", "vitest", "mocha")
    ]
    silent = {read_results(command, 0, "", "", UNPREPARED).runner for command in commands}
    assert silent == {name for name, runner in RUNNERS.items() if runner.always_summarises}


@pytest.mark.parametrize("command", ["ruff check", "./check.sh", "pytest > log.txt", "make test"])
def test_a_command_that_cannot_be_read_is_left_to_its_exit_code(command):
    assert read_results(command, 0, "All checks passed!\n", "", UNPREPARED) == Results()


def test_an_answer_from_the_cache_says_so():
    assert read_results("go test ./...", 0, "ok  \tdemo\t(cached)\n", "", UNPREPARED).cached


def test_a_go_test_whose_subtests_were_all_skipped_did_not_pass():
    output = (
        "=== RUN   TestA\n=== RUN   TestA/x\n--- PASS: TestA (0.00s)\n"
        "    --- SKIP: TestA/x (0.00s)\nPASS\nok  \tdemo\t0.002s\n"
    )
    assert "skipped" in read_results("go test", 0, output, "", UNPREPARED).no_evidence


def test_what_tests_print_does_not_enter_mochas_ids():
    run = recorded("npm test", "green")
    noisy = run["stdout"].replace("  group\n", "  group\n{\n  at: 1,\n  id: 7\n}\n")
    assert read({**run, "stdout": noisy}).passed_names == read(run).passed_names


@pytest.mark.parametrize(
    "run", load("toolkit/testrunners/recorded/totals.jsonl"), ids=lambda r: r["command"]
)
def test_other_runners_totals_are_read(run):
    results = read(run)
    assert [results.passed, results.failed, results.skipped] == run["counts"]


REPORT = """<testsuite><testcase name="adds()" classname="demo.AppTest"/>
<testcase name="breaks()" classname="demo.AppTest"><failure message="MARK"/></testcase>
<testcase name="later()" classname="demo.AppTest"><skipped/></testcase></testsuite>"""


@pytest.mark.parametrize(
    ("command", "folder"),
    [
        ("mvn -q test", "core/target/surefire-reports"),
        ("gradle -q test", "build/test-results/test"),
    ],
)
def test_this_runs_java_reports_are_read_and_older_ones_are_not(tmp_path, command, folder):
    reporting_environment({}, tmp_path)
    report = tmp_path / folder / "TEST-demo.AppTest.xml"
    report.parent.mkdir(parents=True)
    report.write_text(REPORT)
    results = read_results(command, 1, "", "", tmp_path, tmp_path)
    assert results.passed_names == ("demo.AppTest.adds",)
    assert results.failed_names == ("demo.AppTest.breaks",)
    assert ("MARK" in results.unprinted) == command.startswith("gradle")
    os.utime(report, (1, 1))
    assert read_results(command, 1, "", "", tmp_path, tmp_path) == Results()


def test_real_pytest_names_its_tests_under_make_and_keeps_the_users_options(tmp_path):
    files = {
        "Makefile": f"test:\n\t@{PYTEST}\n",
        "test_a.py": "def test_one(): pass\ndef test_two(): assert 0\ndef test_slow(): assert 0\n",
    }
    results = really_run(tmp_path, "make test", files, PYTEST_ADDOPTS="-k 'not slow'")
    assert results.passed_names == ("test_a.py::test_one",)
    assert results.failed_names == ("test_a.py::test_two",)
    assert results.names_complete


def test_a_run_that_pytest_exit_cuts_short_is_no_evidence(tmp_path):
    source = "import pytest\ndef test_one(): pass\ndef test_two(): pytest.exit('bye', 0)\n"
    assert really_run(tmp_path, PYTEST, {"test_a.py": source}).no_evidence


def test_a_pytest_run_quoted_by_a_failing_test_is_not_counted(tmp_path):
    inner = recorded("pytest", "mixed")["stdout"]
    source = f"def test_outer():\n    print({inner!r})\n    assert 0\n"
    results = really_run(tmp_path, PYTEST + " --tb=short", {"test_a.py": source})
    assert (results.passed, results.failed_names) == (0, ("test_a.py::test_outer",))


def test_failing_subtests_go_under_their_tests_name():
    output = (
        "= short test summary info =\nSUBFAILED[m] (i=0) t.py::test_a - assert 0\n"
        "SUBFAILED(i=1) t.py::test_a - assert 0\n2 failed in 0.1s\n"
    )
    results = read_results("pytest", 1, output, "", UNPREPARED)
    assert (results.failed, results.failed_names) == (1, ("t.py::test_a",))


def test_an_id_with_a_random_parameter_is_the_same_in_every_run():
    def ids(parameter):
        output = (
            f"= short test summary info =\nPASSED t.py::test_a[{parameter}]\n1 passed in 0.1s\n"
        )
        return read_results("pytest", 0, output, "", UNPREPARED).passed_names

    assert ids("1b4e28ba-2fa1-41d2-883f-0016d3cca427") == ids(
        "6fa459ea-ee8a-4ca4-894e-db77e160355e"
    )
    assert ids("1") != ids("2")


def test_go_flags_that_the_user_saved_are_kept(tmp_path):
    (tmp_path / "env").write_text("GOFLAGS=-tags=unit\n")
    flags = reporting_environment({"GOENV": str(tmp_path / "env")}, tmp_path)["GOFLAGS"]
    assert flags == "-tags=unit -test.v=true"


def test_an_edit_of_the_same_size_in_the_same_second_is_seen_once_bytecode_is_forgotten(tmp_path):
    def value_after_writing(source):
        (tmp_path / "app.py").write_text(source)
        os.utime(tmp_path / "app.py", (1e9, 1e9))
        command = [sys.executable, "-S", "-c", "import app; print(app.x)"]
        return subprocess.check_output(command, cwd=tmp_path, env={}, text=True).strip()

    assert value_after_writing("x = 1") == "1"
    assert value_after_writing("x = 2") == "1"
    forget_compiled(tmp_path, ["app.py", "gone/other.py", "README.md"])
    assert value_after_writing("x = 2") == "2"


@pytest.mark.parametrize(
    ("test_id", "path", "name", "expected"),
    [
        ("tests/test_a.py::TestX::test_b[a::b]", "tests/test_a.py", "test_b", True),
        ("test_a.py::test_b", "server/test_a.py", "test_b", True),
        ("tests/test_a.py::test_bc", "tests/test_a.py", "test_b", False),
        ("tests/my_test_a.py::test_b", "test_a.py", "test_b", False),
        ("tests.test_a.T.test_b", "tests/test_a.py", "test_b", True),
        ("tests.test_c.T.test_b", "tests/test_a.py", "test_b", False),
        ("src/a.test.ts > sums > adds (two)", "src/a.test.ts", "adds (two)", True),
        ("src/b.test.ts > adds", "src/a.test.ts", "adds", False),
        ("a.test.js > adds 1 and 2", "a.test.js", "adds %i and %i", True),
        ("a.test.js > takes 1 from 2", "a.test.js", "adds %i and %i", False),
        ("sums > a > b holds", "test/a.js", "a > b holds", True),
        ("index.js > loads", "test/a.js", "loads", True),
        ("demo/x::TestA/with_space", "x/a_test.go", "TestA", True),
        ("demo/x::TestA/with_space", "x/a_test.go", "with space", True),
        ("demo/x::TestAB", "x/a_test.go", "TestA", False),
        ("tests::adds::case_1", "src/lib.rs", "adds", True),
        ("tests::adds_up", "src/lib.rs", "adds", False),
        ("demo.AppTest$Inner.adds(int)[1]", "src/test/java/demo/AppTest.java", "adds", True),
        ("demo.OtherTest.adds", "src/test/java/demo/AppTest.java", "adds", False),
    ],
)
def test_an_id_is_matched_with_the_test_in_the_source(test_id, path, name, expected):
    assert names_test(test_id, path, name) == expected


def test_output_that_is_cut_and_spliced_anywhere_is_still_read():
    chance = random.Random(1)
    for _ in range(1000):
        one, other = chance.choices(RUNS, k=2)
        stdout = one["stdout"][: chance.randrange(2000)] + other["stdout"][chance.randrange(500) :]
        results = read_results(one["command"], 0, stdout, other["stderr"], UNPREPARED)
        assert min(results.passed, results.failed, results.skipped) >= 0
        assert not set(results.passed_names) & set(results.failed_names)
        assert results.no_evidence or not results.failed


@pytest.mark.parametrize("options", ["-qq", "-qqq", "-xqq", "-q -q", "-qq -s -rN"])
@pytest.mark.parametrize(("code", "proves"), [("", True), ("import os; os._exit(0)", False)])
def test_the_quietest_pytest_is_told_from_an_exit_on_import(tmp_path, options, code, proves):
    (tmp_path / "test_a.py").write_text(f"{code}\ndef test_a(): print('a')\n")
    command = f"{shlex.quote(sys.executable)} -m pytest {options}"
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **reporting_environment({}, tmp_path)}
    run = subprocess.run(
        shlex.split(command), cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    results = read_results(command, run.returncode, run.stdout, run.stderr, tmp_path)
    assert (run.returncode, results.no_evidence is None) == (0, proves)
