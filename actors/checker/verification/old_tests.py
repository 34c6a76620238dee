"""The facts about each changed test, for which its old version is run on the new code."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

from msgspec.structs import replace

from actors.checker.verification import selected
from actors.checker.verification.authorship import written_by_fleet
from actors.checker.verification.change_facts import Outcome, Runs, Subject
from actors.checker.verification.extended import run_check
from actors.checker.verification.scratch import bring_generated_code, shell_in_copy, unpacked
from actors.checker.verification.shell import Run, Shell
from actors.checker.verification.verdict import Expectations
from actors.checker.verification.weakenings import as_logged, declared_name
from actors.checker.verification.work import NoFiles, Work
from events.causes.rulings import ChangeFact
from events.check_results import ChangeFacts, FullResult, WorkResult
from events.checks import CheckRequested
from events.values import TestName
from projections.rules.judging import is_planners
from toolkit.checkouts.old_tests import with_old_tests
from toolkit.integrity.claims.expectations import Bypass, DeclaredTest
from toolkit.integrity.compare import added_tests
from toolkit.integrity.config.review import around_tests
from toolkit.integrity.config.snapshots import changed_expectations
from toolkit.integrity.interpreter.suite import Suite
from toolkit.integrity.matching.losses import successors
from toolkit.integrity.paths import is_configuration, is_script, is_test_path
from toolkit.integrity.weakening import Weakening
from toolkit.testrunners.digest import digest

OUTPUT_BYTES = 4000


def with_change_facts(
    result: WorkResult, work: Work, shell: Shell, request: CheckRequested
) -> WorkResult:
    """The result, with a fact for each weakening. Only work that is otherwise green pays a run."""
    if not result.weakenings:
        return result
    if known := _found_before(work, result):
        return replace(result, change_facts=known)
    subjects = _Subjects(work)
    about = {change: subjects.of(change) for change in result.weakenings}
    start = Outcome(work.results_of(work.baseline), work.baseline.exit_code == 0)
    now = Outcome(work.results_of(result), result.exit_code == 0)
    runs = Runs(start, now, None, result.tolerated)
    found = ChangeFacts()
    is_open = all(subject and not runs.was_red(subject) for subject in about.values())
    unrestored: set[tuple[str, str]] = set()
    if is_open and isinstance(result, FullResult) and result.otherwise_green:
        paths = {change.path for change in result.weakenings}
        tree = with_old_tests(work.repository, work.mission.checks.base, work.tested, paths)
        run = _failing_alone(tree, list(about.values()), result, work, shell, request)
        run = run or _run_on(tree, work, shell, request, work.site.reveal(request.command))
        runs = Runs(start, now, Outcome(run.results, run.exit_code == 0), result.tolerated)
        output = digest(run.stdout, run.stderr, OUTPUT_BYTES) if run.exit_code != 0 else ""
        found = ChangeFacts(ran=True, output=output)
        if not all(map(is_test_path, paths)):  # Such as doctests, which stay as they are now.
            unrestored = {(c.path, c.test) for c in work.weakenings(work.mission.checks.base, tree)}
    inherited = {(each.weakening.path, each.weakening.test) for each in work.baseline.inherited}
    fact_of = cache(runs.fact)

    def fact(change: Weakening) -> ChangeFact:
        subject, place = about[change], (change.path, change.test)
        seen = fact_of(subject) if subject else "narrowed"
        if seen == "old_fails" and place in inherited:  # The baseline ran it weakened.
            return "red_at_start"
        return "old_unknown" if seen == "old_passes" and place in unrestored else seen

    facts = tuple(map(fact, result.weakenings))
    changed = [s for s, f in zip(about.values(), facts, strict=True) if s and f != "old_passes"]
    fleets = found.ran and is_planners(work.mission) and written_by_fleet(work, changed)
    return replace(result, change_facts=replace(found, facts=facts, by_fleet=fleets))


def _found_before(work: Work, result: WorkResult) -> ChangeFacts | None:
    """What the last check found by running the old tests, if it was of this tree."""
    last = work.mission.checks.judged
    if not (last and last.change_facts.ran and result.tested in (last.tested, last.tree)):
        return None
    facts = dict(zip(last.weakenings, last.change_facts.facts, strict=True))
    if not facts.keys() >= set(result.weakenings):
        return None
    return replace(last.change_facts, facts=tuple(facts[each] for each in result.weakenings))


def _failing_alone(
    tree: str,
    subjects: Sequence[Subject | None],
    result: FullResult,
    work: Work,
    shell: Shell,
    request: CheckRequested,
) -> Run | None:
    """A run of just the old tests, if each fails where its new version passes.

    That an old test passes alone would not show that it passes among the others.
    """
    now = work.results_of(result)
    tests = [each.tests if each and each.remaining == each.tests else () for each in subjects]
    is_worthwhile = result.suite.seconds >= selected.SLOW_SECONDS and not result.suite.whole_only
    needs_counts = now.skipped and not now.names_complete
    if not (is_worthwhile and all(tests)) or needs_counts:
        return None
    whole = work.site.reveal(request.command)
    command = selected.selecting(shell, whole, work.folder, chain(*tests))
    if not command:
        return None
    run = _run_on(tree, work, shell, request, command)
    if not all(map(Outcome(run.results, succeeded=False).failures, tests)):
        return None
    control = selected.without_coverage_floor(_run_on(work.tested, work, shell, request, command))
    return run if selected.passes(control, Expectations()) else None


def _run_on(tree: str, work: Work, shell: Shell, request: CheckRequested, command: str) -> Run:
    repository, folder = work.repository, work.mission.queued.folder
    with unpacked(repository, tree) as copy:
        bring_generated_code(repository, copy)
        shell = shell_in_copy(shell, repository, copy, folder)
        return run_check(shell, command, request.added, copy / folder, request.timeout)


def _marks(test: DeclaredTest) -> set[Bypass]:
    return {mark for each in test.expectations for mark in each.bypasses if mark.whole_test}


class _Subjects:
    """Finds the tests that each weakening is about."""

    def __init__(self, work: Work) -> None:
        self._work, checks = work, work.mission.checks
        self._tests = cache(lambda tree, path: tuple(work.tests_in(tree, [path])))
        self._since, self._marked = cache(self._between), cache(self._newly_bypassed)
        green = checks.opinion.green if checks.opinion and checks.opinion.round else None
        # Trees with tests of the mission's own that the base lacks.
        self._later = [each.tree for each in (checks.plan,) if each and each.changed_tests]
        self._later += [green.tested] if green else []

    def of(self, change: Weakening) -> Subject | None:
        """None if the change is to what runs the tests, or shows in no test's source."""
        work, path, base = self._work, change.path, self._work.mission.checks.base
        before = next((t for t in (base, *self._later) if change in self._since(t)), None)
        if not before:
            return None
        declared, name = self._tests(before, path), declared_name(change)
        tests = tuple(test for test in declared if test.name == name) or declared
        remaining = tuple(test for test in tests if test in self._tests(work.tested, path))
        marked = self._marked(before, path)
        bypassed = tuple(marked[test] for test in tests if test in marked)
        return Subject(
            path, tests, remaining, before != base or self._is_own(path, tests), bypassed
        )

    def _newly_bypassed(self, before: str, path: str) -> dict[TestName, TestName]:
        """The file's tests that have gained a mark such as a skip, each with its new name."""
        trees = map(self._work.tree, (before, self._work.tested))
        old, new = (added_tests(NoFiles(), tree, [path]) for tree in trees)
        return {
            TestName(path, was.name): TestName(path, now.name)
            for was, now in successors(old, new).items()
            if _marks(now) - _marks(was)
        }

    def _is_own(self, path: str, tests: Sequence[TestName]) -> bool:
        """Whether the mission's plan wrote them, in a file of its own or beside the owner's."""
        checks = self._work.mission.checks
        if not checks.plan:
            return False
        if not tests:  # A fixture or a snapshot, unless it may be the owner's under a new name.
            return checks.plan.changes.get(path) == "A" and "D" not in checks.plan.changes.values()
        earlier = self._tests(checks.origin, path)  # Two classes may each have one of that name.
        return all(test in checks.own_tests and test not in earlier for test in tests)

    def _between(self, before: str) -> set[Weakening]:
        """The weakenings of tests and of expected data since that tree, as the log spells them."""
        work = self._work
        changed = sorted(work.since(before))
        old, new = Suite(work.tree(before), changed), Suite(work.tree(work.tested), changed)
        of_runner = {*around_tests(old, new, changed)} - {*changed_expectations(old, new, changed)}
        return {
            as_logged(work, change)
            for change in work.weakenings(before, work.tested)
            if change not in of_runner
            and not (is_configuration(change.path) or is_script(change.path))
        }
