"""Every way in which the tests ask less than before, and which of those the owner allows."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatch
from posixpath import basename, normpath

from msgspec.structs import astuple

from actors.checker.verification import verdict
from actors.checker.verification.shell import Run
from actors.checker.verification.work import Work
from events.check_results import TreeResult
from events.checks import CheckRequested
from projections.mission_checks import Approval
from toolkit.integrity.blind_spots import (
    configures_a_runner,
    rewritten_scripts,
    scripts_run_by,
)
from toolkit.integrity.weakening import Weakening
from toolkit.testrunners.ids import names_file, same_file

# Stored approvals know these by their words, since no comparison of two trees finds them again.
IGNORED_CONFIGURATION = "was written where git ignores it, so cannot be compared"
NEVER_LOADED = "did not load before, and now none of its tests runs"


def weakenings_in(
    work: Work, request: CheckRequested, run: Run, left: str, *, accepted: bool, whole: bool = True
) -> list[Weakening]:
    """The weakenings in the tree that the command found, the one it left, and what it ran."""
    found: list[Weakening] = []
    for tree in dict.fromkeys((work.tested, left)):
        found += work.weakenings(work.mission.checks.base, tree)
    found += _in_planned_tests(work)
    if accepted:  # These cost more, and matter only where the run would otherwise pass.
        found += _unparsed(work, request.line, run)
    # The owner approves a change as the log spells it.
    found = [as_logged(work, change) for change in found]
    if whole and request.kind != "quick" and all(is_excused(work, change) for change in found):
        excused = tuple(found)
        for earlier in filter(None, (work.baseline, work.mission.checks.plan)):
            found += _gone_since(work, earlier, run, excused)
            found += _not_for_the_judge(work, earlier, run, excused)
    if request.kind == "full" and accepted and run.results.skipped:
        found += _skipped_instead_of_mended(work, run)
    return list(dict.fromkeys(found))


def is_excused(work: Work, change: Weakening) -> bool:
    return as_excused(work, change) is not None


def as_excused(work: Work, change: Weakening) -> Weakening | None:
    """The change as it was approved or allowed. None if it was neither."""
    approvals = [
        approval
        for approval in work.mission.checks.approvals
        if _same_test(approval.weakening, change)
    ]
    if any(approval.weakening == change for approval in approvals) or _is_allowed(work, change):
        return change
    reworded = (each for each in approvals if change in _reworded(work, each, len(approvals)))
    return next((approval.weakening for approval in reworded), None)


def _reworded(work: Work, approval: Approval, approved: int) -> list[Weakening]:
    """Today's words for an approval, from comparing again the trees that it was about.

    Nothing if that now finds more in the test than was `approved`: the rest was never asked about.
    """
    if not approval.compared or not all(work.repository.entry(t, "") for t in approval.compared):
        return []
    found = [as_logged(work, change) for change in work.weakenings(*approval.compared)]
    found = [change for change in found if _same_test(change, approval.weakening)]
    return found if len(found) <= approved else []


def declared_name(change: Weakening) -> str:
    """The name of its test, without the classes or groups around it."""
    return change.test.rpartition(" > ")[2]


def _same_test(one: Weakening, other: Weakening) -> bool:
    return (one.path, one.test) == (other.path, other.test)


def as_logged(work: Work, change: Weakening) -> Weakening:
    return Weakening(*map(work.site.log.scrub, astuple(change)))


def _is_allowed(work: Work, change: Weakening) -> bool:
    """Whether --allow-test-changes covers it."""
    mission, path = work.mission, change.path or change.test.partition("::")[0]
    for given in filter(None, mission.settings.allow_test_changes):
        from_here = normpath(work.from_root(given))
        for pattern in (normpath(given), from_here):
            if from_here == "." or fnmatch(path, pattern) or fnmatch(path, f"{pattern}/*"):
                return True
    return False


def _in_planned_tests(work: Work) -> list[Weakening]:
    """What the plan added and is weakened now, where the plan's tree is not the base.

    A test that the plan changed is compared with the owner's version instead.
    """
    mission, plan = work.mission, work.mission.checks.plan
    if not (plan and plan.changed_tests):
        return []
    paths = set(plan.changes)
    if mission.delivery.onto:
        paths -= work.changes(work.baseline.onto, mission.delivery.onto).keys()
    compared = (*plan.changed_tests, *work.weakenings(mission.checks.base, work.tested))
    return [
        change
        for change in work.weakenings(plan.tree, work.tested)
        if change.path in paths and not any(_same_test(change, other) for other in compared)
    ]


def _unparsed(work: Work, command: str, run: Run) -> Iterator[Weakening]:
    mission, baseline = work.mission, work.baseline
    if not ((run.owners_part or run).results.runner and baseline.counts.runner):
        scripts = scripts_run_by(command, mission.queued.folder)
        yield from rewritten_scripts(
            scripts, work.since(mission.checks.base), work.tree(work.tested)
        )
    for path in filter(configures_a_runner, work.repository.ignored_files()):
        if (work.repository.root / path).lstat().st_ctime > mission.checks.began:
            yield Weakening(path, "", IGNORED_CONFIGURATION)
    green = (
        mission.checks.opinion.green
        if mission.checks.opinion and mission.checks.opinion.round
        else None
    )
    if (
        green and mission.delivery.onto == baseline.onto
    ):  # A second opinion must not undo what was green.
        yield from work.weakenings(green.tested, work.tested)


def _gone_since(
    work: Work, earlier: TreeResult, run: Run, excused: Collection[Weakening]
) -> list[Weakening]:
    before, changed = work.results_of(earlier), work.since(earlier.tree)
    if not verdict.gone(before, run.results, edited=(), changed=()):
        return []
    were, are = work.tests_in(earlier.tree, changed), set(work.tests_in(work.tested, changed))
    # The runner's configuration or a helper was allowed to change, so any test may go.
    if {change.path for change in excused if not change.test} - {test.path for test in were}:
        return []
    missing = verdict.gone(before, run.results, [t for t in were if t not in are], changed)
    # A change that was approved, or that landed from elsewhere, needs no second approval.
    settled = {change.path for change in excused}
    if work.mission.delivery.onto:
        settled |= work.changes(work.baseline.onto, work.mission.delivery.onto).keys()
    missing = [loss for loss in missing if not any(names_file(loss.test, p) for p in settled)]
    if not (covered := [test for test in were if test.path in settled]):
        return missing
    return [loss for loss in missing if loss.test and not verdict.is_among(loss.test, covered)]


def _not_for_the_judge(
    work: Work, earlier: TreeResult, run: Run, excused: Collection[Weakening]
) -> list[Weakening]:
    """Tests that were red or are skipped, and no longer run behind a change that a judge approved.

    The judge's ruling covers the tests that it was shown, and not their whole file or suite.
    """
    ruled = {each.weakening for each in work.mission.checks.approvals if each.by == "arbiter"}
    if ruled.isdisjoint(excused):
        return []
    at_stake = {*work.results_of(earlier).failed_names, *run.results.skipped_names}
    missing = _gone_since(work, earlier, run, [each for each in excused if each not in ruled])
    places = {(change.path, declared_name(change)) for change in ruled}
    shown = [
        test
        for test in work.tests_in(earlier.tree, {change.path for change in ruled})
        if {(test.path, test.name), (test.path, "")} & places
    ]
    return [
        loss for loss in missing if loss.test in at_stake and not verdict.is_among(loss.test, shown)
    ]


def _skipped_instead_of_mended(work: Work, run: Run) -> list[Weakening]:
    """Test files that did not load at the baseline, and now are skipped.

    A file that did not load at the baseline named no tests, so none of them is missed.
    """
    broken = work.results_of(work.baseline).broken_names
    if not broken:
        return []
    names = set(map(basename, broken))
    alike = (path for path in work.tree(work.tested).paths() if basename(path) in names)
    files = [path for path in alike if any(same_file(reported, path) for reported in broken)]
    return [
        Weakening(path, "", NEVER_LOADED)
        for path in verdict.uncollected(run.results, work.tests_in(work.tested, files))
    ]
