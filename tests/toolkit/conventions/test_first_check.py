import os
import sys

import pytest

from toolkit.conventions.first_check import can_fail, why_no_check


@pytest.mark.parametrize(
    "command",
    [
        "python3 -m unittest",
        "cd app && npm test && echo fine",
        "(cd app && go test ./...)",
        "echo start; cargo test",
        "sh check.sh",
        "./check || exit 1",
        "test -f notes.md",
        "sh -c 'pytest -q'",
    ],
)
def test_a_command_whose_runner_decides_can_fail(command):
    assert can_fail(command)


@pytest.mark.parametrize(
    "command",
    [
        "true",
        "exit 0",
        "echo ok && ls",
        "pytest || true",
        "(pytest) || echo failed",
        "pytest; exit 0",
        "pytest | tee log",
        "pytest &",
        "python3 -c pass",
        "python3 --version",
        "node --version",
        "sh -c 'exit 0'",
        "false",
    ],
)
def test_a_command_that_ends_the_same_for_any_code_cannot(command):
    assert not can_fail(command)


def test_a_first_check_may_lack_its_files_but_not_its_programs(tmp_path):
    def why(command):
        return why_no_check(command, tmp_path, os.environ)

    assert why("./check.sh") is why(f"cd app && {sys.executable} -m unittest") is None
    assert "no-such-runner was not found" in why("no-such-runner test")
    assert "has no module pytest" in why(f"{sys.executable} -S -m pytest")
    assert "not valid" in why("pytest '")
