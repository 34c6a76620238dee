import random
import subprocess

import pytest

from toolkit.subagent_reports.command_log import CommandLog


@pytest.mark.parametrize(
    "line",
    [
        "pytest -q",
        "  pytest   '-q' 2>&1\n",
        "cd 'my dir' && pytest -q",
        "(cd x && pytest -q)",
        "cd x; CI=1 pytest -q > out.txt  # quietly",
        "ruff check &&\n  pytest \\\n -q && mypy | tail",
        "cat > t.py <<'EOF'\nx = 1\nEOF\npytest -q",
    ],
)
def test_a_line_that_succeeded_bears_out_a_command_that_it_needed(line):
    assert CommandLog([(line, 0)]).contradiction("pytest -q", 0) is None


@pytest.mark.parametrize(
    "line",
    [
        "pytest -q | tail -5",
        "pytest -q || true",
        "pytest -q; echo $?",
        "pytest -q\nls",
        "pytest -q &",
        "true || pytest -q",
        "true || (cd x && pytest -q)",
        "(pytest -q && ls) | tail",
        "pytest -q && ls || true",
        "echo $(pytest -q)",
        "cat > run.sh <<EOF\npytest -q\nEOF",
    ],
)
def test_a_line_whose_exit_code_is_another_commands_bears_nothing_out(line):
    assert "no exit code of its own" in CommandLog([(line, 0)]).contradiction("pytest -q", 0)
    assert CommandLog([(line, 0)]).contradiction(line, 0) is None


@pytest.mark.parametrize(
    "line", ["echo pytest -q", "echo '&&' pytest -q", "ls # ; pytest -q", "pytest -q tests/one.py"]
)
def test_a_mention_or_a_narrower_run_is_not_the_command(line):
    assert "not in the mission's log" in CommandLog([(line, 0)]).contradiction("pytest -q", 0)


def test_the_latest_similar_line_is_offered():
    log = CommandLog([("pytest -x", 0), ("pytest -q", 0), ("ls", 0)])
    assert log.contradiction("pytest", 0).endswith("(the latest like it is 'pytest -q')")


def test_a_failure_may_be_past_but_a_success_must_still_stand():
    fixed = CommandLog([("pytest", 1), ("pytest", 0)])
    broken = CommandLog([("pytest", 0), ("cd x && pytest", 1)])
    assert [fixed.contradiction("pytest", code) for code in (0, 1)] == [None, None]
    assert broken.contradiction("pytest", 0) == "'pytest' last exited with 1 in the log, not 0"


def test_a_line_that_the_log_cut_speaks_only_for_itself():
    line = f"pytest && echo {'x' * 3000} || true"
    log = CommandLog([(line[:2000], 0)])
    assert log.contradiction(line, 0) is None
    assert log.contradiction("pytest", 0) is not None


def test_a_success_is_believed_only_if_the_shell_really_ran_it_and_it_succeeded():
    chance, believed = random.Random(7), 0
    for _ in range(150):
        parts = [chance.choice(["true", "false", "(true || false)"]) for _ in range(3)]
        at = chance.randrange(3)
        parts[at] = chance.choice(
            ["subject", "(subject && true)", "(true && subject)", "(subject; :)"]
        )
        joints = [chance.choice([" && ", " && ", " || ", "; ", " | ", "\n"]) for _ in range(2)]
        line = parts[0] + joints[0] + parts[1] + joints[1] + parts[2]
        for code in (0, 1):
            script = f"subject() {{ echo {code} >&2; return {code}; }}\n{line}"
            ran = subprocess.run(script, shell=True, capture_output=True, text=True)
            if CommandLog([(line, ran.returncode)]).contradiction("subject", 0) is None:
                believed += 1
                assert ran.stderr == "0\n", line
    assert believed > 20
