"""One check: snapshot the tree, run the command, compare the tests, and say what was seen."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatch
from functools import cache
from itertools import islice
from typing import Any

import msgspec
from msgspec.structs import astuple, replace

from actors.checker import verdict
from actors.checker.blind_spots import configures_a_runner, rewritten_checks, scripts_run_by
from actors.checker.command import Run, Shell
from actors.checker.integrity.compare import added_tests, find_weakenings, implementation_changes
from actors.checker.integrity.paths import is_test_path
from actors.checker.integrity.tree import Tree
from actors.checker.output.digest import digest
from actors.checker.output.fingerprint import fingerprint
from actors.checker.output.results import Results, forget_compiled
from actors.checker.verdict import Expectations
from actors.conventions import could_not_start, plan_paths
from actors.git import Repository
from actors.site import Site
from events.checks import CheckFinished, CheckRequested
from events.values import TestCounts, TestName, Weakening
from projections.mission import Mission

DATA = (".json", ".jsonl", ".csv", ".tsv", ".yaml", ".yml", ".xml")
NAMES_MAX = 50
PATHS_MAX = 500
SPEC_CHARS = 12_000
PARTIAL = "the baseline's failures could not all be named"
CANNOT_TOLERATE = (
    f"--tolerate-failing cannot work here: {PARTIAL}. Use a command that runs every test and "
    "names each failure (no -x or later steps; `cargo test --no-fail-fast`), "
    "or leave those tests out."
)
OWNERS_RULES = re.compile(r"(?:^|/)\.automata/(?:config|policy)\.toml$")
CONFLICT_MARKER = re.compile(rb"^(?:<{7}|>{7}) ", re.MULTILINE)


class NoFiles:
    def paths(self) -> Sequence[str]:
        return ()

    def read(self, path: str) -> bytes | None:
        return None


class Check:
    def __init__(
        self,
        site: Site,
        shell: Shell,
        repository: Repository,
        mission: Mission,
        request: CheckRequested,
    ) -> None:
        self._site, self._shell, self._repository = site, shell, repository
        self._mission, self._request = mission, request
        self._changes, self._tree = cache(repository.changes), cache(repository.tree)
        self._tested = repository.snapshot()

    def baseline(self, branch: str = "", onto: str = "") -> CheckFinished:
        run, mission = self._run(), self._mission
        folder = self._repository.root / mission.queued.folder
        paths = {}
        if mission.settings.plan:
            plan = plan_paths(folder, mission.queued.goal, mission.settings.test)
            paths = {"spec_path": plan.spec, "tests_path": plan.tests}
        error = could_not_start(self._request.command, run.exit_code or 0, run.stdout, run.stderr)
        error = f"The test command cannot start: {error}" if error else ""
        partial = run.exit_code != 0 and not run.results.failures_complete
        if partial and mission.settings.tolerate_failing and not error:
            error = CANNOT_TOLERATE
        found = {"error": error, "branch": branch, "onto": onto, "doubts": (PARTIAL,) * partial}
        return self._report([run], run, self._repository.snapshot(), **found, **paths)

    def judge(self) -> CheckFinished:
        mission, kind = self._mission, self._request.kind
        assert mission.check
        touched = self._changes(mission.check.tree, self._tested)
        changes = self._changes(mission.origin, self._tested)
        forget_compiled(self._repository.root, touched | changes)
        expected = self._expectations()
        runs = self._runs(expected, touched=mission.touched or bool(touched))
        # The first of several green runs is the one that no cache answered.
        run = next(filter(expected.accepts, runs)) if expected.accepts(runs[-1]) else runs[-1]
        left = self._repository.snapshot()
        flaky = verdict.flaky(runs) | set(() if touched else mission.check.flaky)
        if not run.results.runner and len({each.exit_code for each in runs}) > 1:
            flaky.add("the check as a whole")
        problems = self._problems(run, expected, flaky, bool(touched))
        found = self._weakenings(run, left, accepted=expected.accepts(run))
        weakenings = [change for change in found if not self._is_excused(change)]
        green = not problems and not weakenings and (kind == "plan" or expected.accepts(run))
        failed = set(run.results.failed_names)
        return self._report(
            runs,
            run,
            left,
            green=green,
            problems=tuple(problems),
            weakenings=tuple(weakenings[:PATHS_MAX]),
            excused=tuple(change for change in found if self._is_excused(change))[:PATHS_MAX],
            fixed=_some(self._once_failing() - failed if green and kind == "full" else ()),
            flaky=_some(flaky),
            doubts=tuple(self._doubts(run, changes)) if green else (),
            tolerated=_some(failed & expected.tolerated),
            added_tests=tuple(expected.added[:PATHS_MAX]),
            changes=dict(islice(changes.items(), PATHS_MAX)),
            touched=dict(islice(touched.items(), PATHS_MAX)),
            spec=self._spec() if kind == "plan" else "",
        )

    def _run(self) -> Run:
        folder = self._repository.root / self._mission.queued.folder
        return self._shell.run(
            self._site.reveal(self._request.command), folder, self._request.timeout
        )

    def _runs(self, expected: Expectations, *, touched: bool) -> list[Run]:
        runs, kind = [self._run()], self._request.kind
        while kind != "plan" and len(runs) <= self._mission.settings.flaky_reruns:
            unproven = touched or not expected.baseline_green
            confirm = kind == "full" and unproven and len(runs) == sum(map(expected.accepts, runs))
            confirm = confirm and verdict.needs_confirming(runs, expected, touched=touched)
            if not confirm and not verdict.may_be_flaky(runs, expected):
                break
            runs.append(self._run())
        return runs

    def _expectations(self) -> Expectations:
        mission = self._mission
        assert mission.baseline
        baseline = self._results_of(mission.baseline)
        return Expectations(
            baseline,
            baseline_green=mission.baseline.exit_code == 0,
            tolerated=frozenset(baseline.failed_names if mission.tolerating else ()),
            added=self._declared(self._tree(mission.origin), mission.origin, self._tested),
        )

    def _results_of(self, check: CheckFinished | None) -> Results:
        if not check or not check.results:
            return Results()
        return msgspec.json.decode(self._site.blob(check.results).read_bytes(), type=Results)

    def _declared(self, known: Tree, before: str, after: str) -> list[TestName]:
        """The tests that `after` declares in the files that differ, less those in `known`."""
        found = added_tests(known, self._tree(after), self._changes(before, after))
        return [TestName(test.path, test.name) for test in found]

    def _once_failing(self) -> set[str]:
        earlier = map(self._results_of, (self._mission.baseline, self._mission.plan))
        return {test for results in earlier if not results.broke for test in results.failed_names}

    def _problems(
        self, run: Run, expected: Expectations, flaky: set[str], touched: bool
    ) -> list[str]:
        mission, kind = self._mission, self._request.kind
        if kind == "plan":
            return self._plan_problems(run, expected)
        if kind == "quick":
            return verdict.evidence_problems(run, Expectations(), self._request.timeout)
        problems = verdict.evidence_problems(run, expected, self._request.timeout)
        if unsteady := _some(filter(expected.is_target, flaky)):
            problems.append(f"these tests pass only now and then: {', '.join(unsteady)}")
        if marked := [path for path in mission.conflicts if self._has_markers(path)]:
            problems.append(f"merging with the latest work left conflicts in {', '.join(marked)}")
        changed = self._changes(mission.origin, self._tested)
        if (rules := _some(filter(OWNERS_RULES.search, changed))) and not mission.queued.in_place:
            problems.append(f"only the owner may change {', '.join(rules)}: restore it")
        if (inner := self._repository.dirty_submodules) and not mission.queued.in_place:
            problems.append(f"edits inside a submodule cannot land: undo those in {min(inner)}")
        if problems or not expected.accepts(run):
            return problems
        own = [test for test in mission.own_tests if test in expected.added]
        if missing := verdict.uncollected(run.results, own):
            return [f"the planned tests in {', '.join(missing)} did not run"]
        start = mission.plan or mission.baseline
        unchanged = not (mission.touched or touched) or self._tested == mission.base
        if not start or not unchanged:
            return []
        return verdict.idle_problem(
            start, run, acted=mission.acted, owner_helped=bool(mission.words)
        )

    def _doubts(self, run: Run, changes: Mapping[str, str]) -> Iterator[str]:
        for path in scripts_run_by(self._request.command, self._mission.queued.folder):
            if path in changes and not is_test_path(path):
                yield f"the check runs {path}, which this mission changed"
        if data := _some(p for p in changes if p.endswith(DATA) and changes[p] == "M"):
            yield f"data files changed, and may hold what tests expect: {', '.join(data[:5])}"
        if run.exit_code != 0:
            yield f"the command exited {run.exit_code}, so any steps after the tests did not run"

    def _plan_problems(self, run: Run, expected: Expectations) -> list[str]:
        mission = self._mission
        assert mission.baseline
        changed = self._changes(mission.base, self._tested)
        trees = self._tree(mission.base), self._tree(self._tested)
        allowed = {self._at(mission.baseline.spec_path), self._at(mission.baseline.tests_path)}
        code = [path for path in implementation_changes(*trees, changed) if path not in allowed]
        code = [path for path in code if path not in mission.baseline.side_effects]
        problems = []
        if code:
            problems.append(f"planning must write no implementation: undo {', '.join(_some(code))}")
        if not self._spec().strip():
            problems.append(f"there is no spec at {mission.baseline.spec_path}")
        wrote = bool(expected.added) or self._at(mission.baseline.tests_path) in changed
        refactor = mission.settings.refactor
        return problems + verdict.plan_problems(run, expected, wrote_tests=wrote, refactor=refactor)

    def _at(self, path: str) -> str:
        folder = self._mission.queued.folder
        return path if folder == "." else f"{folder}/{path}"

    def _spec(self) -> str:
        assert self._mission.baseline
        spec = self._repository.root / self._at(
            self._mission.baseline.spec_path
        )  # Git may ignore it.
        return spec.read_text("utf-8-sig", "replace")[:SPEC_CHARS] if spec.is_file() else ""

    def _has_markers(self, path: str) -> bool:
        return bool(CONFLICT_MARKER.search(self._tree(self._tested).read(path) or b""))

    def _weakenings(self, run: Run, left: str, *, accepted: bool) -> list[Weakening]:
        """In the tree that the command found, in the one that it left, and in what it ran."""
        mission, base = self._mission, self._mission.base
        found: list[Weakening] = []
        for tree in {self._tested: None, left: None}:
            found += find_weakenings(self._tree(base), self._tree(tree), self._changes(base, tree))
        found += self._unparsed_weakenings(run) if accepted else ()
        # The owner approves a change as the log spells it.
        found = [Weakening(*map(self._site.log.scrub, astuple(w))) for w in found]
        if self._request.kind != "quick" and all(map(self._is_excused, found)):
            for earlier in filter(None, (mission.baseline, mission.plan)):
                found += self._gone_since(earlier, run.results, found)
        return list(dict.fromkeys(found))

    def _unparsed_weakenings(self, run: Run) -> Iterator[Weakening]:
        mission, now = self._mission, self._tree(self._tested)
        assert mission.baseline
        if not (run.results.runner and mission.baseline.counts.runner):
            scripts = scripts_run_by(self._request.command, mission.queued.folder)
            yield from rewritten_checks(scripts, self._changes(mission.base, self._tested), now)
        for path in filter(configures_a_runner, self._repository.ignored_files()):
            if (self._repository.root / path).lstat().st_ctime > mission.baseline.time:
                yield Weakening(path, "", "was written where git ignores it, so cannot be compared")
        green = mission.opinion.green if mission.opinion and mission.opinion.round else None
        if green and mission.onto == mission.baseline.onto:  # What was green must not be undone.
            changed = self._changes(green.tested, self._tested)
            yield from find_weakenings(self._tree(green.tested), now, changed)

    def _gone_since(
        self, earlier: CheckFinished, now: Results, excused: Collection[Weakening]
    ) -> list[Weakening]:
        before, changed = self._results_of(earlier), self._changes(earlier.tree, self._tested)
        if not verdict.gone(before, now, (), ()):
            return []
        were = self._declared(NoFiles(), self._tested, earlier.tree)
        are = set(self._declared(NoFiles(), earlier.tree, self._tested))
        missing = verdict.gone(before, now, [test for test in were if test not in are], changed)
        # A change that was approved, or that landed from elsewhere, needs no second approval.
        settled = {change.path for change in excused}
        if self._mission.onto and self._mission.baseline:
            settled |= self._changes(self._mission.baseline.onto, self._mission.onto).keys()
        covered = [test for test in were if test.path in settled]
        if any(not change.test for change in excused):
            return []
        return [
            m for m in missing if not (verdict.is_among(m.test, covered) if m.test else covered)
        ]

    def _is_excused(self, change: Weakening) -> bool:
        mission, path = self._mission, change.path or change.test.partition("::")[0]
        granted = (pattern.removeprefix("./") for pattern in mission.settings.allow_test_changes)
        return any(approval.weakening == change for approval in mission.approvals) or any(
            fnmatch(path, pattern) or fnmatch(path, f"{pattern.rstrip('/')}/*")
            for given in granted
            for pattern in (given, self._at(given))
        )

    def _report(self, runs: Sequence[Run], run: Run, left: str, **found: Any) -> CheckFinished:
        site, request, results = self._site, self._request, run.results
        previous = self._mission.check
        if previous and previous.tree == left:
            checkpoint = previous.checkpoint
        else:
            checkpoint = self._repository.keep(left, site.ref(request.mission, str(request.step)))
        if self._tested != left and found.get("green"):
            self._repository.keep(self._tested, site.ref(request.mission, f"{request.step}-tested"))
        findings = [*found.get("problems", ()), *map(str, found.get("weakenings", ()))]
        failure = "" if run.exit_code == 0 else fingerprint(run.stdout, run.stderr)
        effects = self._changes(self._tested, left)
        whole = f"{run.stdout}\n--- standard error ---\n{run.stderr}" if run.stderr else run.stdout
        return CheckFinished(
            request.mission,
            request.step,
            request.epoch,
            request.kind,
            tested=self._tested,
            tree=left,
            checkpoint=checkpoint,
            exit_code=run.exit_code,
            seconds=round(run.seconds, 3),
            runs=len(runs),
            broke=results.broke,
            counts=counts_of(results),
            failing=_some((*results.failed_names, *results.broken_names)),
            side_effects=_some(path for path, how in effects.items() if how != "A"),
            digest=digest(run.stdout, run.stderr) if run.exit_code != 0 or findings else "",
            fingerprint=hashlib.sha256(repr((failure, findings)).encode()).hexdigest()[:16],
            output=site.store(whole.encode()),
            results=site.store(msgspec.json.encode(replace(results, unprinted=""))),
            **found,
        )


def counts_of(results: Results) -> TestCounts:
    return TestCounts(
        results.runner, results.passed, results.failed, results.skipped, results.cached
    )


def _some(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name[:300] for name in sorted(names)[:NAMES_MAX])
