"""Edits to the shell script that runs the tests."""

import pytest

from tests.toolkit.integrity.trees import findings


def changes(old, new):
    return findings(*({"test.sh": f"#!/bin/sh\n{script}\n"} for script in (old, new)))


@pytest.mark.parametrize(
    "script",
    [
        "pytest > log -k fast",
        "pytest; > done",
        "(pytest) || true",
        "pytest $(cat fast.txt)",
        "true $(pytest)",
        "set -e\n: <<END\npytest\nEND",
        "bash <<END\npytest -k fast\nEND",
        "ctest",
    ],
)
def test_a_script_that_runs_less_is_a_weakening(script):
    assert changes("pytest", script)


@pytest.mark.parametrize("script", ["(pytest)", "out=$(pytest)", "pytest < /dev/null"])
def test_a_script_that_runs_the_same_is_none(script):
    assert not changes("pytest", script)


@pytest.mark.parametrize("runner", ["rspec", "dotnet test", "phpunit", "tape"])
def test_every_known_runner_is_watched(runner):
    assert changes(runner, f"{runner} || true")
