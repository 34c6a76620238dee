"""A check's findings are facts: their wording decides nothing."""

from types import SimpleNamespace

import pytest

from actors.checker.verification import verdict
from actors.checker.verification.findings import DeliveryResult, Findings, fingerprint_of
from actors.checker.verification.shell import Run
from actors.checker.verification.weakenings import IGNORED_CONFIGURATION, NEVER_LOADED, as_excused
from events.causes import problems
from events.check_results import FullResult
from events.checks import CheckFinished
from events.log.codec import decode, storable
from events.settings import Settings
from projections.mission_checks import Checks
from projections.text.wording import render
from toolkit.integrity.blind_spots import rewritten_scripts
from toolkit.integrity.weakening import Weakening
from toolkit.testrunners.results import Results

GREEN, RED = Run(0, Results(), "", "", 1.0), Run(1, Results(), "boom", "", 1.0)
OLD = Weakening("test_a.py", "test_a", "an assertion was removed")
NEW = Weakening("test_a.py", "test_a", "it lost an assertion")
OTHER = Weakening("test_a.py", "test_a", "it is skipped")


def test_a_fingerprint_follows_the_facts_and_not_their_wording():
    def of(problem, change=OLD):
        return fingerprint_of(GREEN, [problems.RedInCleanCheckout(problem)], [change])

    first = of(problems.NoEvidence("Every test was skipped."))
    assert of(problems.NoEvidence("All tests were skipped."), NEW) == first
    assert of(problems.TimedOut(5)) != first
    assert of(problems.NoEvidence(""), Weakening("test_a.py", "test_b", OLD.change)) != first


def test_a_delivery_that_fails_makes_green_work_red_and_its_run_is_reported():
    found = Findings((GREEN,), GREEN, ended_well=True)
    assert found.with_delivery(DeliveryResult(runs=(GREEN,), tree="t")).green
    failed = DeliveryResult((problems.RedInCleanCheckout(problems.RunFailed()),), runs=(RED,))
    assert (found.with_delivery(failed).green, found.with_delivery(failed).run) == (False, RED)


def test_redaction_reaches_a_problems_text_and_spares_its_ids():
    word = "9018e1143581e758"
    install = problems.InstallFailed(f"get {word}", 1, 60, f"denied {word}")
    found = (
        problems.RedInCleanCheckout(problems.Unprepared(install)),
        problems.SubmoduleUnpushed("sub", word),
    )
    event = CheckFinished("M-001", 1, 1, "full", FullResult(tested=word, problems=found))
    stored = decode(storable(event, lambda text: text.replace(word, "[redacted]")), 1).result
    assert "`get [redacted]` failed (1):\ndenied [redacted]" in render(stored.problems[0])
    assert (stored.tested, stored.problems[1].commit) == (word, word)


def after_approval(*, asked_about, found_today):
    """The work of a mission in which OLD was approved, under a version that words it otherwise."""
    checks = Checks(base="base", last=FullResult(tested="approved", weakenings=asked_about))
    checks.approve((OLD,), "owner")
    return SimpleNamespace(
        mission=SimpleNamespace(checks=checks, settings=Settings()),
        site=SimpleNamespace(log=SimpleNamespace(scrub=str)),
        repository=SimpleNamespace(entry=lambda tree, _: tree),
        weakenings=lambda *trees: {("base", "approved"): found_today}[trees],
    )


def test_an_approval_outlasts_a_change_of_wording_and_covers_nothing_else():
    work = after_approval(asked_about=(OLD,), found_today=[NEW])
    assert as_excused(work, NEW) == as_excused(work, OLD) == OLD
    assert as_excused(work, OTHER) is None


@pytest.mark.parametrize(
    ("asked_about", "found_today"), [((OLD,), [NEW, OTHER]), ((OTHER,), [OTHER])]
)
def test_an_approval_never_grows_to_what_was_not_asked_about(asked_about, found_today):
    work = after_approval(asked_about=asked_about, found_today=found_today)
    assert as_excused(work, OTHER) is None


def test_weakenings_that_only_a_run_shows_keep_the_words_by_which_approvals_know_them():
    """These cannot be found again from two trees. Rewording one would void stored approvals."""
    named = {"runner": "pytest", "names_complete": True, "failures_complete": True}
    before = Results(passed=3, passed_names=("a", "b", "c"), **named)
    now = Results(passed=1, passed_names=("a",), skipped=1, skipped_names=("b",), **named)
    unnamed = Results("pytest", passed=1, failures_complete=True)
    found = [
        *verdict.gone(before, now, (), ()),
        *verdict.gone(before, unnamed, (), ()),
        *rewritten_scripts(["check.sh"], {"check.sh": "M"}, SimpleNamespace(read=lambda _: b"")),
    ]
    assert [change.change for change in found] + [IGNORED_CONFIGURATION, NEVER_LOADED] == [
        "ran before and is now skipped",
        "ran before and is now not run",
        "3 tests ran before and only 1 do now",
        "the check's own script was changed (now e3b0c442)",
        "was written where git ignores it, so cannot be compared",
        "did not load before, and now none of its tests runs",
    ]
