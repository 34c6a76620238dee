"""Reads a test runner's arguments: what it is to run, and what makes it ask less."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from toolkit.integrity.config.targets import NOT_TESTS, within
from toolkit.integrity.word_tables import word_set
from toolkit.shell.runners import LANGUAGE_OF_RUNNER

# Flags whose value picks the tests to run.
_SELECTING = word_set(
    "-k -m --deselect --ignore --ignore-glob -run -skip -list -t --testNamePattern -g --grep -f "
    "--fgrep --testPathPattern --testPathPatterns --testPathIgnorePatterns --exclude --skip "
    "--test-name-pattern --test-skip-pattern --shard --test --bin -E --tests -x --exclude-task "
    "--project --selectProjects --testMatch --testRegex --modulePathIgnorePatterns -pl -p --dir "
    "--exclude-tag --test-filter --filter --match --package"
)
# Flags that run fewer tests, or forgive those that fail.
_NARROWING = word_set(
    "--collect-only --co --lf --last-failed --setup-only --setup-plan --version --help -short "
    "--passWithNoTests --onlyChanged --changed --changedSince --findRelatedTests --onlyFailures "
    "--listTests --test-only --invert --dry-run --no-run --lib --doc --bins --ignored --list "
    "-DskipTests -Dmaven.test.skip -Dmaven.test.failure.ignore -DtestFailureIgnore -Dtest -Dgroups "
    "-DexcludedGroups -Djacoco.skip --fail-never -fn -u --updateSnapshot --update "
    "--snapshot-update -update --test-update-snapshots --no-cov --noconftest --reruns --retries "
    "--suppress-tests-failed-exit-code --suppress-no-test-exit-code --retry "
    "--pass-on-failing-test-suite --dangerouslyIgnoreUnhandledErrors --no-check-coverage"
)
# The same short flags mean other things to other runners.
_HARMLESS = {
    "pytest": {"-x", "-p", "-f", "-t"},
    "unittest": {"-f", "-t"},
    "mocha": {"-t", "-u"},
    "tap": {"-t"},
    "borp": {"-t"},
    "go test": {"-p", "-x"},
    "tox": {"-p", "-f", "-x"},
    "make": {"-f", "-k"},
    "mvn": {"-f"},
}
# Other flags that take a value, which must not be mistaken for a target.
_VALUED = word_set(
    "-n -c -o -W -r -R -j -e -s -p -t -u -C --cov --cov-report --tb --maxfail --durations "
    "--timeout --junitxml --junit-xml --config --reporter --require --import --loader "
    "--maxWorkers --color --test-reporter --features --target --test-threads -timeout -count "
    "-coverprofile -tags -covermode -parallel --rootdir --env --environment --ui --dist --jobs "
    "--profile --file"
)
_BROADENING = {"--workspace", "--all", "--all-features", "--recursive", "--doctest-modules"}
_BROADENING |= {"--include-ignored", "--check-coverage", "--100", "-race"}
FLOOR = re.compile(
    r"--((cov-)?fail-under(-\w+)?|lines|branches|functions|statements|coverage\.thresholds\..*"
    r"|test-coverage-(lines|branches|functions))"
)


@dataclass(frozen=True)
class RunnerCall:
    """One run of a test runner."""

    runner: str
    code: str = field(compare=False)
    targets: frozenset[str] = frozenset()
    limits: frozenset[str] = frozenset()  # Each flag or circumstance that makes it ask less.
    reach: frozenset[str] = frozenset()  # Each flag that makes it run more.
    floors: tuple[tuple[str, float], ...] = ()  # Coverage thresholds.
    goal: str = field(default="", compare=False)  # The target or script of a task runner.

    def covers(self, old: "RunnerCall") -> bool:
        floors = dict(self.floors)
        languages = {LANGUAGE_OF_RUNNER.get(run.runner) for run in (self, old)} - {None}
        return (
            len(languages) < 2
            and self.limits <= old.limits
            and (self.reach >= old.reach or self.runner != old.runner)
            and all(floors.get(flag, 0) >= floor for flag, floor in old.floors)
            and all(
                any(within(each, t) for t in self.targets or {""}) for each in old.targets or {""}
            )
        )


def read_arguments(runner: str, words: Sequence[str], code: str = "") -> RunnerCall:
    targets, limits, reach, floors = set(), set(), set(), {}
    for flag, value in _options(runner, words):
        if not flag or (runner, flag) == ("unittest", "-s"):
            targets.add(value)
        elif FLOOR.fullmatch(flag) and re.fullmatch(r"\d+(\.\d+)?", value):
            floors[flag] = float(value)
        elif _limits(runner, flag, value):
            limits.add(f"{flag} {value}".strip())
        elif flag in _BROADENING:
            reach.add(flag.replace("--all", "--workspace"))
    return RunnerCall(
        runner, code, frozenset(targets), frozenset(limits), frozenset(reach), tuple(floors.items())
    )


def _options(runner: str, words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each flag with its value, and each target with no flag."""
    remaining = deque(words)
    while remaining:
        word = re.sub(r"^-k(?=[^=])", "-k=", remaining.popleft())
        if word.startswith("-"):
            flag, equals, value = word.partition("=")
            follows = not equals and remaining and not remaining[0].startswith("-")
            yield flag, remaining.popleft() if follows and _takes_value(runner, flag) else value
        elif not re.match(r"\$[@*({]\S*$|[{}]|\d+$|\w+=", word) and word not in ("run", "discover"):
            yield "", word


def _takes_value(runner: str, flag: str) -> bool:
    if (runner, flag) == ("pytest", "-s"):
        return False
    selects = flag in _SELECTING and flag not in _HARMLESS.get(runner, ())
    return selects or flag in _VALUED or bool(FLOOR.fullmatch(flag))


def _limits(runner: str, flag: str, value: str) -> bool:
    if flag == "-o":
        return bool(re.match(r"python_|testpaths|addopts", value))
    if flag in _HARMLESS.get(runner, ()) or (flag, value) in (("-run", "."), ("-run", ".*")):
        return False
    if re.search("ignore|exclude", flag.lower()) and NOT_TESTS.fullmatch(value):
        return False
    return flag in _SELECTING or (flag in _NARROWING and value != "false")
