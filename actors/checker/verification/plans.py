"""Checking a plan: its spec, and whether its tests show what is missing."""

from contextlib import suppress
from pathlib import Path

from actors.checker.verification import verdict
from actors.checker.verification.shell import Run
from actors.checker.verification.verdict import Expectations
from actors.checker.verification.work import Work, truncate_names
from actors.runtime.site import Site
from events.causes.problems import PlanImplements, Problem
from events.check_results import JudgedResult
from projections.mission import Mission
from toolkit.files import write_whole
from toolkit.integrity.compare import implementation_changes
from toolkit.integrity.paths import is_test_path

SPEC_CHARS = 12_000


def problems_of_plan(work: Work, run: Run, expected: Expectations) -> list[Problem]:
    mission, baseline = work.mission, work.baseline
    if mission.turns.no_test:
        return []  # Whatever the turn changed is part of the work, and is checked with the rest.
    changed, tests_path = work.since(mission.checks.base), work.from_root(baseline.tests_path)
    others = {work.from_root(baseline.spec_path)}
    for check in (baseline, work.previous):  # What the command writes is not the planner's.
        others.update(work.changes(check.tested, check.tree) if check.tested else ())
    code = implementation_changes(work.tree(mission.checks.base), work.tree(work.tested), changed)
    problems: list[Problem] = []
    # The first plan in an empty folder lays out what a proposed check needs in order to run.
    lays_out = mission.checks.proposed and not _had_tests(work, expected)
    if not lays_out and (early := truncate_names(set(code) - others - {tests_path})):
        problems.append(PlanImplements(early))
    # A row, an assertion or a fixture counts as well as a new test, if it makes one fail.
    extended = bool(changed.keys() - others) and verdict.fails_anew(run, expected)
    # The tests in a new file may be in a language or a style that is not parsed.
    new_file = any(changed[path] == "A" and is_test_path(path) for path in changed.keys() - others)
    return problems + verdict.plan_problems(
        run,
        expected,
        wrote_tests=bool(expected.added) or tests_path in changed or new_file or extended,
        needs_failure=not (mission.settings.refactor or _is_red_already(work, expected)),
    )


def mends_check(work: Work, plan: JudgedResult) -> bool:
    """Whether the plan has turned a red check green, as by correcting a test or its fixture.

    The spec cannot have done that, nor a test that was merely added.
    """
    changed = work.since(work.baseline.tree).keys() - {work.from_root(work.baseline.spec_path)}
    only_adds_tests = plan.added_tests and not plan.weakenings
    turned_green = work.baseline.exit_code != 0 and plan.exit_code == 0
    return bool(turned_green and changed and not only_adds_tests)


def _is_red_already(work: Work, expected: Expectations) -> bool:
    """Whether the owner's check failed before the plan, and not just for want of any test."""
    if expected.baseline.failures_complete and not expected.baseline.failed:
        return False  # At most a planner's addition did.
    return not (expected.baseline_green or work.mission.tolerating) and _had_tests(work, expected)


def _had_tests(work: Work, expected: Expectations) -> bool:
    ran = expected.baseline.ran and not expected.baseline.broke
    return bool(ran) or any(map(is_test_path, work.tree(work.baseline.tree).paths()))


def move_spec(site: Site, root: Path, mission: Mission) -> None:
    """Take the spec out of the tree, unless `spec_dir` keeps it there. Safe to repeat."""
    written = _written_spec(root, mission)
    if mission.settings.spec_dir or written.is_symlink() or not written.is_file():
        return
    write_whole(_moved_spec(site, mission), written.read_bytes())
    written.unlink()
    if written.parent != root / mission.queued.folder:
        with suppress(OSError):  # It holds other files.
            written.parent.rmdir()


def spec_of(work: Work) -> str:
    """The plan's spec. It is read from the disk, since git may ignore its folder."""
    places = _written_spec(work.repository.root, work.mission), _moved_spec(work.site, work.mission)
    spec = next((path for path in places if path.is_file() and not path.is_symlink()), None)
    return spec.read_text("utf-8-sig", "replace")[:SPEC_CHARS] if spec else ""


def _written_spec(root: Path, mission: Mission) -> Path:
    assert mission.checks.baseline
    return root / mission.queued.folder / mission.checks.baseline.spec_path


def _moved_spec(site: Site, mission: Mission) -> Path:
    return site.state_dir / "specs" / f"{mission.id}-{mission.queued.seq}.md"
