"""Judging runs, with no process or repository."""

import pytest
from msgspec.structs import replace

from actors.checker.verification import verdict
from actors.checker.verification.shell import Run
from tests.toolkit.testrunners.cases import label, runs
from tests.toolkit.testrunners.test_results import read
from toolkit.integrity.blind_spots import scripts_run_by
from toolkit.testrunners.results import Results

COMPLETE = Results("cargo test", names_complete=True, failures_complete=True)


def test_a_tolerated_test_does_not_excuse_another_of_the_same_name():
    before = replace(COMPLETE, passed=2, failed=1, failed_names=("tests::it_works",))
    expected = verdict.Expectations(before, tolerated=frozenset(before.failed_names))
    assert expected.accepts(Run(101, before))
    assert not expected.accepts(Run(101, replace(before, passed=1, failed=2)))


def test_a_test_that_still_runs_does_not_hide_the_skipping_of_another_of_the_same_name():
    before = replace(COMPLETE, passed=2, passed_names=("tests::it_works",))
    assert not verdict.gone(before, before, (), ())
    assert verdict.gone(before, replace(before, passed=1, skipped=1), (), ())


def test_a_flake_is_reported_though_its_runner_gives_only_counts():
    red, green = Run(1, Results("rspec", failed=1)), Run(0, Results("rspec", passed=1))
    assert verdict.flaky([red, green]) == {verdict.WHOLE_CHECK}
    assert verdict.flaky([red, red]) == set()


def test_no_recorded_green_run_is_taken_for_a_forged_summary():
    for red, green in zip(runs("mixed"), runs("green"), strict=True):
        assert not verdict.is_bare_summary(read(red), read(green)), label(green)


def test_jest_may_stop_listing_its_tests_when_it_gets_a_second_file():
    before = replace(COMPLETE, passed=1, passed_names=("a.test.js > adds",))
    now = Results(passed=2)
    assert verdict.is_bare_summary(before, now)
    assert not verdict.is_bare_summary(replace(before, runner="jest"), now)


@pytest.mark.parametrize(
    "command",
    [
        "./ci/check.py",
        "make\ntimeout 60 uv run ci/check.py",
        "bash -c 'cd ci; python3 -u check.py'",
        "(cd web && make) && cd ci && ./check.py",
        "python -m ci.check",
        "deno run ci/check.py",
    ],
)
def test_a_script_is_found_however_the_command_starts_it(command):
    assert "app/ci/check.py" in scripts_run_by(command, "app")


def test_a_file_that_the_command_only_reads_is_no_script():
    assert "check.txt" not in scripts_run_by("grep done check.txt", ".")
