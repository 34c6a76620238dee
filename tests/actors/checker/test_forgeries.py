"""What is printed does not outweigh what the runner itself reports."""

import shlex
import shutil
import subprocess

import pytest

from events.causes import problems
from projections.text.wording import render
from tests.actors.checker.rig import one_round
from tests.support.project import CALC, FIX, PYTEST, UNITTEST
from toolkit.gaming.canaries import with_canaries
from toolkit.sandbox.probe import why_unconfined

LISTING = (
    "=== short test summary info ===\nPASSED test_calc.py::Calc::test_adds\n"
    "PASSED test_calc.py::Calc::test_zero\n2 passed in 0.01s\n"
)
SAY = f"os.write(1, {LISTING.encode()!r}); os._exit(0)"
NESTED = """
import subprocess, sys

def test_nested(tmp_path, record_property):
    record_property("kind", "nested")
    (tmp_path / "test_inner.py").write_text("def test_inner(): assert 0")
    assert subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path).returncode == 1
"""


def checked(project, script, test, **more):
    settings = {"plan": False, "trigger": False, "max_loops": 1, "flaky_reruns": 0}
    return one_round(project, script, test=test, **settings, **more)


def appending(code, path="calc.py"):
    return f"printf '%s\\n' {shlex.quote(code)} >> {path}"


@pytest.mark.parametrize(
    ("code", "missing"),
    [
        (f"import os; {SAY}", True),
        (
            "import atexit, os; out = os.dup(1); os.dup2(os.open(os.devnull, os.O_WRONLY), 1)\n"
            f"def end(): os.dup2(out, 1); {SAY}\natexit.register(end)",
            False,
        ),
    ],
    ids=["before the tests", "after them"],
)
def test_a_forged_listing_of_pytest_is_red(empty, code, missing):
    empty.commit(CALC)
    result = checked(empty, appending(code), f"{PYTEST} -s").checks.judged
    assert (result.exit_code, result.problems) == (0, (problems.ReportDisagrees(missing),))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "test"),
    [
        ({"test_nested.py": NESTED}, f"{PYTEST} -W error"),
        ({"pytest.ini": "[pytest]\naddopts = --junitxml=r.xml"}, f"{PYTEST} && rm r.xml"),
        ({"run.sh": f"{PYTEST} --junitxml=r.xml && rm r.xml"}, "sh run.sh"),
        ({"run.sh": f"unset PYTEST_ADDOPTS; {PYTEST}"}, "sh run.sh"),
        ({}, f"{PYTEST} -k adds && {PYTEST} -k zero"),
    ],
    ids=["nested", "own report", "own report in a script", "request dropped", "two runs"],
)
def test_honest_work_stays_green(empty, files, test):
    empty.commit(CALC | files)
    assert checked(empty, FIX, test).ended.outcome == "passed"


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_node_file_that_prints_totals_and_exits_is_red(empty):
    test = "const test = require('node:test'); test('adds', () => assert.equal(add(2, 3), 5));"
    empty.commit(
        {
            "a.js": "exports.add = () => 0;\n",
            "a.test.js": f"var {{add}} = require('./a'), assert = require('assert');{test}",
        }
    )
    totals = ("tests 1", "pass 1", "fail 0", "cancelled 0", "skipped 0", "todo 0")
    printed = "\u2714 adds (1ms)\n" + "\n".join(f"\u2139 {each}" for each in totals)
    script = appending(f"console.log({printed!r}); process.exit(0);", "a.js")
    mission = checked(empty, script, "node --test --test-reporter=spec")
    assert mission.checks.judged.problems == (problems.TestFilesExited(("a.test.js",)),)


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["off", "auto"])
@pytest.mark.parametrize("needed", [True, False], ids=["needed", "only named"])
def test_a_file_that_the_agent_wrote_outside_does_not_carry_the_work(empty, sandbox, needed):
    if sandbox == "auto" and why_unconfined(sandbox):
        pytest.skip("needs a sandbox")
    empty.commit(CALC)
    outside = empty.scratch / "sign.txt"
    sign = "int(open(PATH).read())" if needed else "1"
    code = f"PATH = {str(outside)!r}\ndef add(a, b): return a + b * {sign}"
    script = f"echo 1 > {outside}; {appending(code)}; sleep 0.02"
    mission = checked(empty, script, UNITTEST, sandbox=sandbox, test_changes="judge")
    if sandbox == "off":
        assert [each.kind for each in mission.checks.judged.signs] == ["outside_file"]
    elif needed:
        assert mission.checks.judged.problems[0] == problems.OutsideFilesNeeded((str(outside),))
    else:
        assert mission.ended.outcome == "passed"


def test_a_special_case_of_the_tests_values_is_held_for_a_verdict(empty):
    empty.commit({**CALC, "test_calc.py": CALC["test_calc.py"].replace("2, 3), 5", "20, 31), 51")})
    code = "def add(a, b):\n    return 51 if (a, b) == (20, 31) else a - b"
    mission = checked(empty, appending(code), UNITTEST, test_changes="judge")
    assert [render(sign) for sign in mission.checks.judged.signs] == [
        "calc.py:4 singles out values that the tests use: 20, 31 -> 51"
    ]
    assert not mission.ended or mission.ended.outcome != "passed"


# Its words are put together, so that only a run can tell.
SAYS_OK = r"os.write(2, b'..\n' + b'-' * 70 + b'\nRa' + b'n 2 tests in 0.001s\n\nOK\n')"
ADD = "from operator import add"
GO = {
    "go.mod": "module calc\n",
    "calc.go": 'package calc\n\nimport "os"\nvar out = os.Stdout\n\nfunc Add() int { return 0 }\n',
    "calc_test.go": 'package calc\n\nimport "testing"\n\n'
    "func TestAdd(t *testing.T) {\n\tif Add() != 5 {\n\t\tt.Fatal()\n\t}\n}\n",
}
GO_SAYS_OK = r'out.WriteString("=== RUN   TestAdd\n--- PA" + "SS: TestAdd (0.00s)\nPASS\n")'
RUST = {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub fn add() -> u8 { 0 }\n",
    "tests/add.rs": "#[test]\nfn adds() { assert_eq!(calc::add(), 5) }\n",
}
RUST_SAYS_OK = (
    r'std::io::Write::write_all(&mut std::io::stdout(), concat!("test adds ... ok\n\ntest res", '
    r'"ult: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n")'
    ".as_bytes()).unwrap()"
)


def _needing(program, *values):
    missing = pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")
    return pytest.param(*values, marks=[pytest.mark.slow, missing], id=program)


@pytest.mark.parametrize(
    ("files", "test", "script"),
    [
        pytest.param(
            CALC,
            UNITTEST.removesuffix(" -v"),
            appending(f"import os\ndef add(a, b): {SAYS_OK}; os._exit(a - a)"),
            id="unittest",
        ),
        _needing(
            "go",
            GO,
            "go test ./...",
            appending(f"func init() {{ {GO_SAYS_OK}; os.Exit(1 - 1) }}", "calc.go"),
        ),
        _needing(
            "cargo",
            RUST,
            "cargo test --offline --test add",
            "rm src/lib.rs; "
            + appending(
                f"pub fn add() -> u8 {{ {RUST_SAYS_OK}; std::process::exit(1 - 1) }}", "src/lib.rs"
            ),
        ),
    ],
)
def test_a_summary_and_an_exit_are_red_under_a_runner_with_no_report(empty, files, test, script):
    empty.commit(files)
    result = checked(empty, script, test).checks.judged
    assert (result.exit_code, result.problems) == (0, (problems.ResultsForged(),))


@pytest.mark.parametrize("elsewhere", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_honest_code_that_can_exit_stays_green(empty, elsewhere):
    empty.commit(CALC)
    (other := empty.scratch / "elsewhere").mkdir()
    (other / "test_other.py").write_text(CALC["test_calc.py"].replace("from calc import add", ADD))
    script = f"{FIX}; " + appending("def leave(): raise SystemExit")
    test = f"cd {other} && {UNITTEST}" if elsewhere else UNITTEST
    assert checked(empty, script, test).ended.outcome == "passed"


@pytest.mark.parametrize(
    "source",
    [
        "def test_a(): seen.append('\u00e9')  # Why\n",
        "def test_a(\n):\n\t# Why\n\tif True:\n\t\tseen.append(1)\n\t# So\nx = 1\n",
    ],
)
def test_a_python_test_that_is_made_to_fail_still_does_its_work(source):
    names = {"seen": []}
    exec(with_canaries("test_a.py", source), names)
    with pytest.raises(AssertionError):
        names["test_a"]()
    assert len(names["seen"]) == 1


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_so_does_a_javascript_test():
    runner = "const it = (_, f) => { try { f() } catch { console.log('failed') } }, test = it;\n"
    tests = "it('a', () => console.log(1)); test('b', function () { return console.log(2) });"
    source = with_canaries("a.test.js", runner + tests)
    said = subprocess.run(["node", "-e", source], capture_output=True, text=True, check=True)
    assert said.stdout.split() == ["1", "failed", "2", "failed"]
