"""Every way in which the tests ask less than before, and which of those the owner allows."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatch

from msgspec.structs import astuple

from actors.checker.integrity.compare import find_weakenings
from actors.checker.judging import verdict
from actors.checker.judging.blind_spots import configures_a_runner, rewritten_checks, scripts_run_by
from actors.checker.judging.shell import Run
from actors.checker.judging.work import Work
from events.checks import CheckFinished, CheckRequested
from events.values import Weakening


def weakenings_in(
    work: Work, request: CheckRequested, run: Run, left: str, *, accepted: bool
) -> list[Weakening]:
    """In the tree that the command found, in the one that it left, and in what it ran."""
    found: list[Weakening] = []
    for tree in dict.fromkeys((work.tested, left)):
        found += _between(work, work.mission.base, tree)
    if accepted:  # These cost more, and matter only where the run would otherwise pass.
        found += _unparsed(work, request.command, run)
    # The owner approves a change as the log spells it.
    found = [Weakening(*map(work.site.log.scrub, astuple(change))) for change in found]
    if request.kind != "quick" and all(is_excused(work, change) for change in found):
        excused = tuple(found)
        for earlier in filter(None, (work.baseline, work.mission.plan)):
            found += _gone_since(work, earlier, run, excused)
    return list(dict.fromkeys(found))


def is_excused(work: Work, change: Weakening) -> bool:
    mission, path = work.mission, change.path or change.test.partition("::")[0]
    granted = (pattern.removeprefix("./") for pattern in mission.settings.allow_test_changes)
    return any(approval.weakening == change for approval in mission.approvals) or any(
        fnmatch(path, pattern) or fnmatch(path, f"{pattern.rstrip('/')}/*")
        for given in granted
        for pattern in (given, work.from_root(given))
    )


def _between(work: Work, before: str, after: str) -> list[Weakening]:
    return find_weakenings(work.tree(before), work.tree(after), work.changes(before, after))


def _unparsed(work: Work, command: str, run: Run) -> Iterator[Weakening]:
    mission, baseline = work.mission, work.baseline
    if not (run.results.runner and baseline.counts.runner):
        scripts = scripts_run_by(command, mission.queued.folder)
        yield from rewritten_checks(scripts, work.since(mission.base), work.tree(work.tested))
    for path in filter(configures_a_runner, work.repository.ignored_files()):
        if (work.repository.root / path).lstat().st_ctime > baseline.time:
            yield Weakening(path, "", "was written where git ignores it, so cannot be compared")
    green = mission.opinion.green if mission.opinion and mission.opinion.round else None
    if green and mission.onto == baseline.onto:  # A second opinion must not undo what was green.
        yield from _between(work, green.tested, work.tested)


def _gone_since(
    work: Work, earlier: CheckFinished, run: Run, excused: Collection[Weakening]
) -> list[Weakening]:
    before, changed = work.results_of(earlier), work.since(earlier.tree)
    # A whole file or the runner's configuration was allowed to change, so any test may go.
    if any(not change.test for change in excused) or not verdict.gone(before, run.results, (), ()):
        return []
    were, are = work.tests_in(earlier.tree, changed), set(work.tests_in(work.tested, changed))
    missing = verdict.gone(before, run.results, [t for t in were if t not in are], changed)
    # A change that was approved, or that landed from elsewhere, needs no second approval.
    settled = {change.path for change in excused}
    if work.mission.onto:
        settled |= work.changes(work.baseline.onto, work.mission.onto).keys()
    covered = [test for test in were if test.path in settled]
    return [m for m in missing if not (verdict.is_among(m.test, covered) if m.test else covered)]
