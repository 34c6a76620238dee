"""Reads the commands that start a test runner, and tells when one of them runs less."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import lru_cache
from itertools import pairwise, takewhile
from posixpath import basename

from actors.checker.integrity.terms import quoted

LINE_CHARACTERS = 20_000
WORDS_BEFORE_RUNNER = 40
COMMANDS_AHEAD = 30
RIVALS = 30  # How many runs are tried as the successor of one that changed.

_RUNNER = re.compile(
    r"py\.?test|unittest|nose2|jest|vitest|_?mocha|ava|tap|tape|borp|jasmine|gotestsum|tox|nox"
    r"|(go|cargo|deno|bun|playwright|manage\.py|react-scripts) test"
    r"|cargo (nextest|tarpaulin|llvm-cov)|coverage report|nyc check-coverage"
)
_DELEGATING = {"npm", "yarn", "pnpm", "make", "just", "mvn", "mvnw", "gradle", "gradlew"}
_NOT_RUNNING = {"echo", "printf", "install", "add", "rm", "which", "command", "cat", "grep", "cd"}
_TEST_GOAL = re.compile(r"(\w[\w:-]*[-_:])?(tests?|check|verify|unit|cov|coverage)([-_:].*)?")
_TEST_SCRIPT = re.compile(r"(run[-_]?)?tests?\.(sh|js|py)")
# Folders that hold no tests of the project's own.
NOT_TESTS = re.compile(
    r"\W*(rootDir\W*)?(node_modules|dist|build|coverage|target|out|v?env|git|tox|eggs?|docs?|next"
    r"|cache|vendor|__pycache__|egg-info|fixtures?|hypothesis)\W*"
)
_SELECTING = (
    "-k -m --deselect --ignore --ignore-glob -run -skip -list -t --testNamePattern -g --grep -f "
    "--fgrep --testPathPattern --testPathPatterns --testPathIgnorePatterns --exclude --skip "
    "--test-name-pattern --test-skip-pattern --shard --test --bin -E --tests -x --exclude-task "
    "--project --selectProjects --testMatch --testRegex --modulePathIgnorePatterns -pl -p --dir "
    "--exclude-tag --test-filter --filter --match --package"
)
_NARROWING = (
    "--collect-only --co --lf --last-failed --setup-only --setup-plan --version --help -short "
    "--passWithNoTests --onlyChanged --changed --changedSince --findRelatedTests --onlyFailures "
    "--listTests --test-only --invert --dry-run --no-run --lib --doc --bins --ignored --list "
    "-DskipTests -Dmaven.test.skip -Dmaven.test.failure.ignore -DtestFailureIgnore -Dtest -Dgroups "
    "-DexcludedGroups -Djacoco.skip --fail-never -fn -u --updateSnapshot --update "
    "--snapshot-update "
    "-update --test-update-snapshots --no-cov --noconftest --suppress-tests-failed-exit-code "
    "--suppress-no-test-exit-code --reruns --retries --retry --pass-on-failing-test-suite "
    "--dangerouslyIgnoreUnhandledErrors --no-check-coverage"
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
_VALUED = (
    "-n -c -o -W -r -R -j -e -s -p -t -u -C --cov --cov-report --tb --maxfail --durations "
    "--timeout --junitxml --junit-xml --config --reporter --require --import --loader "
    "--maxWorkers --color "
    "--test-reporter --features --target --test-threads -timeout -count -coverprofile -tags "
    "-covermode -parallel --rootdir --env --environment --ui --dist --jobs --profile --file"
)
_BROADENING = {"--workspace", "--all", "--all-features", "--recursive", "--doctest-modules"}
_BROADENING |= {"--include-ignored", "--check-coverage", "--100"}
_FLOOR = re.compile(
    r"--((cov-)?fail-under(-\w+)?|lines|branches|functions|statements|coverage\.thresholds\..*"
    r"|test-coverage-(lines|branches|functions))"
)
_EVERYTHING = {"", ".", "...", "test", "tests", "discover", "run", "__tests__", "spec"}


@dataclass(frozen=True)
class Invocation:
    runner: str
    code: str = field(compare=False)
    targets: frozenset[str] = frozenset()
    limits: frozenset[str] = frozenset()  # Each flag or circumstance that makes it ask less.
    reach: frozenset[str] = frozenset()
    floors: tuple[tuple[str, float], ...] = ()

    def covers(self, old: "Invocation") -> bool:
        floors = dict(self.floors)
        return (
            self.limits <= old.limits
            and (self.reach >= old.reach or self.runner != old.runner)
            and all(floors.get(flag, 0) >= floor for flag, floor in old.floors)
            and all(
                any(within(each, t) for t in self.targets or {""}) for each in old.targets or {""}
            )
        )


def within(inner: str, outer: str) -> bool:
    """Whether a runner that is given `outer` also runs what `inner` names."""
    inner, outer = (re.sub(r"^(<rootDir>|\.)/|/$", "", each) for each in (inner, outer))
    if outer in ("", ".", "...") or {inner, outer} <= _EVERYTHING:
        return inner != "..." or outer == "..."
    stem = re.sub(r"/(\.\.\.|\*\*.*)$", "", outer)
    if inner in _EVERYTHING - {"..."} and re.fullmatch(
        r"(tests?|__tests__|spec)/[*/]+(\.[\w{},]+)*", outer
    ):
        return True
    if outer.count("**") and not fnmatch(basename(inner), basename(outer)):
        return inner in _expanded(outer)
    patterns = [*_expanded(outer), *_expanded(outer.replace("**/", ""))]
    return inner.startswith((f"{stem}/", f"{stem}::")) or any(
        inner == each or fnmatch(inner, each) for each in patterns
    )


def _expanded(pattern: str) -> list[str]:
    choice = re.search(r"\{([^{}]*)\}", pattern)
    options = choice[1].split(",") if choice else []
    return [pattern, *(pattern.replace(choice[0], each, 1) for each in options if choice)]


@lru_cache(maxsize=1024)  # Many targets of a Makefile lead to the same lines.
def invocations(
    script: str, *, stops_on_error: bool, limits: tuple[str, ...] = ()
) -> list[Invocation]:
    """The test runs in a shell script. A run whose exit code is lost has that as a limit."""
    commands = list(_commands(script))
    found, conditions = [], list(limits)
    pipefail = "pipefail" in script
    for position, (words, separator) in enumerate(commands):
        if words[0] == "set" and len(words) > 1 and "e" in words[1] and words[1][1:2] != "o":
            stops_on_error = words[1].startswith("-")
        if words[0] in ("if", "case"):
            conditions.append(" ".join(words))
        elif words[0] in ("fi", "esac") and len(conditions) > len(limits):
            conditions.pop()
        leaves = words in (["exit", "0"], ["exit"]) and len(conditions) == len(limits)
        if leaves and (position == 0 or commands[position - 1][1] != "&&"):
            break
        if words[0] == "export" and "PYTEST_ADDOPTS=" in words[-1]:
            conditions += sorted(arguments("pytest", words[-1].partition("=")[2].split()).limits)
        if run := _invocation(words):
            rest = commands[position + 1 : position + COMMANDS_AHEAD]
            lost = _exit_code_lost(separator, rest, stops_on_error, pipefail) or words[0] == "!"
            extra = [c for c in conditions if c != " ".join(words)] + ["exit code ignored"] * lost
            found.append(
                Invocation(
                    run.runner, run.code, run.targets, run.limits | {*extra}, run.reach, run.floors
                )
            )
    return found


def _exit_code_lost(
    separator: str, rest: list[tuple[list[str], str]], stops_on_error: bool, pipefail: bool
) -> bool:
    while rest and (separator == "&&" or (separator == "|" and pipefail)):
        separator, rest = rest[0][1], rest[1:]
    later = [word for words, _ in rest for word in words]
    if any("$?" in word or "PIPESTATUS" in word for word in later):
        return False
    if separator == "||":
        fallback = (" ".join(words).lstrip("{ ") for words, _ in rest[:3])
        return not any(re.match(r"exit [^0]|false|die|fail|\w+=[1-9]", each) for each in fallback)
    acts_later = any(word not in ("fi", "done", "esac", "}") for word in later)
    return separator in ("|", "&") or (acts_later and not stops_on_error)


def _commands(script: str) -> Iterator[tuple[list[str], str]]:
    """Each simple command, with the operator that follows it."""
    for line in script.replace("\\\n", " ").splitlines():
        plain = re.sub(r"\d?>&\d|&>", " > ", line[:LINE_CHARACTERS])
        lexer = shlex.shlex(plain, posix=True, punctuation_chars=";&|")
        lexer.whitespace_split = True
        try:
            tokens = list(lexer)
        except ValueError:  # A quotation that runs over several lines.
            tokens = plain.split()
        words: list[str] = []
        for token in [*tokens, ";"]:
            if token.strip(";&|") or not token:
                words.append(token.strip("()") if token[:1] == "(" or token == "true)" else token)
            elif words:
                yield words, token
                words = []


def _invocation(words: list[str]) -> Invocation | None:
    code = " ".join(words)
    words = list(takewhile(lambda word: not re.match(r"\d?>", word), words))
    for position, word in enumerate(words[:WORDS_BEFORE_RUNNER]):
        program = basename(word).lstrip("@")
        rest = [each for each in words[position + 1 :] if not each.startswith("+")]
        if program in _NOT_RUNNING:
            return None
        if rest and _RUNNER.fullmatch(f"{program} {rest[0]}"):
            program, rest = f"{program} {rest[0]}", rest[1:]
        elif program in ("node", "tsx") and "--test" in rest:
            program, rest = "node --test", [each for each in rest if each != "--test"]
        elif program in _DELEGATING and (passed := _passed_on(program, rest)) is not None:
            rest = passed
        elif not (_RUNNER.fullmatch(program) or _TEST_SCRIPT.fullmatch(program)):
            continue
        given = [*_given_ahead(words[:position]), *rest]
        return arguments(program.replace("py.test", "pytest"), given, code)
    return None


def _passed_on(program: str, words: list[str]) -> list[str] | None:
    """The arguments that a task runner gives its tests, or None if its task is no test."""
    if program.startswith(("mvn", "gradle")):
        if not any(_TEST_GOAL.fullmatch(w) or w in ("build", "package", "install") for w in words):
            return None
        return [
            w for before, w in pairwise(["", *words]) if w[:1] == "-" or before in ("-x", "--tests")
        ]
    goals = [at for at, word in enumerate(words) if _TEST_GOAL.fullmatch(word)]
    return words[goals[-1] + 1 :] if goals else None


def _given_ahead(words: list[str]) -> Iterator[str]:
    """Thresholds of a coverage wrapper, and flags that are passed through the environment."""
    for word, following in pairwise([*words, ""]):
        if _FLOOR.match(word):
            yield word if "=" in word else f"{word}={following}"
        elif word.startswith(("PYTEST_ADDOPTS=", "GOFLAGS=")):
            yield from word.partition("=")[2].split()


def arguments(runner: str, words: Sequence[str], code: str = "") -> Invocation:
    targets, limits, reach, floors = set(), set(), set(), {}
    selecting = set(_SELECTING.split()) - _HARMLESS.get(runner, set())
    narrowing = set(_NARROWING.split()) - _HARMLESS.get(runner, set())
    remaining = list(words)
    while remaining:
        word = remaining.pop(0)
        if re.fullmatch(r"-k[^=].*", word):
            word = f"-k={word[2:]}"
        flag, equals, value = word.partition("=")
        valued = flag in selecting or flag in _VALUED.split() or bool(_FLOOR.fullmatch(flag))
        valued = valued and (runner, flag) != ("pytest", "-s")
        if valued and not equals and remaining and not remaining[0].startswith("-"):
            value = remaining.pop(0)
        if _FLOOR.fullmatch(flag) and re.fullmatch(r"\d+(\.\d+)?", value):
            floors[flag] = float(value)
        elif (runner, flag) == ("unittest", "-s"):
            targets.add(value)
        elif flag in selecting or (flag in narrowing and value != "false"):
            excludes_nothing = re.search("ignore|exclude", flag.lower()) and NOT_TESTS.fullmatch(
                value
            )
            if not excludes_nothing and (flag, value) not in (("-run", "."), ("-run", ".*")):
                limits.add(f"{flag} {value}".strip())
        elif flag in _BROADENING:
            reach.add(flag.replace("--all", "--workspace"))
        elif flag == "-o" and re.match(r"(python_|testpaths|addopts)", value):
            limits.add(f"-o {value}")
        elif not re.match(r"-|\$[@*({]|[{}]|\d+$|\w+=", word) and word not in ("run", "discover"):
            targets.add(word)
    return Invocation(
        runner, code, frozenset(targets), frozenset(limits), frozenset(reach), tuple(floors.items())
    )


def narrowings(
    before: Mapping[str, list[Invocation]], after: Mapping[str, list[Invocation]]
) -> Iterator[str]:
    """Compares named scripts. One that was renamed may be answered by any other."""
    everywhere = [run for runs in after.values() for run in runs]
    reported: set[Invocation] = set()
    for title, runs in sorted(before.items(), key=lambda script: len(script[1])):
        candidates, earlier = after.get(title, everywhere), set(runs)
        kept = set(candidates)
        candidates = sorted(candidates, key=earlier.__contains__)[:RIVALS]
        for old in (run for run in runs if run not in kept and run not in reported):
            alike = [new for new in candidates if new.runner == old.runner]
            # A run that stayed as it was does not stand in for another that went.
            rivals = alike or [new for new in candidates if new not in earlier]
            if any(new.covers(old) for new in rivals) or _split(old, rivals):
                continue
            reported.add(old)
            prefix = f"{title}: " if title else ""
            changed = [new for new in rivals if new not in earlier]
            if not changed:
                yield f"{prefix}{quoted(old.code)} no longer runs"
            elif changed[0].code == old.code:
                limits = ", ".join(sorted(changed[0].limits - old.limits))
                yield f"{prefix}{quoted(old.code)}: {limits}"
            else:
                yield f"{prefix}{quoted(old.code)} became {quoted(changed[0].code)}"


def _split(old: Invocation, rivals: list[Invocation]) -> bool:
    """Whether several runs together cover the targets of one."""
    pieces = [
        Invocation(old.runner, "", frozenset([target]), old.limits, old.reach, old.floors)
        for target in old.targets
    ]
    return len(pieces) > 1 and all(any(new.covers(piece) for new in rivals) for piece in pieces)
