"""Whether a shell command line really runs tests, and with which runner."""

import re
from collections.abc import Iterator

_DEPTH_MAX = 8  # Shells within shells.

_TOKEN = re.compile(
    r"""(?P<comment>\#.*)
    |<<(?!<)-?[ \t]*\\?(?P<quote>['"]?)(?P<heredoc>[\w.-]+)(?P=quote)
    |(?P<redirect>(?:\d?[<>]{1,3}|&>>?)[&|]?)
    |(?P<separator>[\n;&|()`]|\$\()
    |(?P<word>(?:[^\s;&|()<>`'"\\$]++|\$(?!\()|\\[\s\S]|'[^']*+'?|"(?:[^"\\]++|\\[\s\S])*+"?)++)""",
    re.VERBOSE,
)
_QUOTED = re.compile(r"""'([^']*)'?|"((?:[^"\\]++|\\[\s\S])*+)"?|\\\n|\\(.)""")
_SUBSTITUTION = re.compile(r"(?<!\\)\$\(([^()]*)\)")
_ASSIGNMENT = re.compile(r"\w+=")
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*|py|\$[{(]?PYTHON\w*[})]?")
_TEST_TASK = re.compile(
    r"(?!build|clean|lint|install|setup|compile|format|gen)"
    r"(?:.*[:_-])?(?:tests?|specs?|unittests?|pytest|e2e)(?:[:_-].*)?"
)
_TEST_SCRIPT = re.compile(r"(?:run[_-]?)?tests?\.(?:sh|py|js)|run[_-]?tests?|test_\w+\.(?:py|sh)")

_RUNNERS = {
    **{name: name for name in ("pytest", "unittest", "jest", "vitest", "mocha", "ava", "jasmine")},
    **{name: name for name in ("tox", "nox", "nose2", "rspec", "phpunit", "pest", "ctest", "bats")},
    **{name: name for name in ("gotestsum", "ginkgo", "tap", "karma", "nosetests")},
    "py.test": "pytest",
    "_mocha": "mocha",
}
_WITH_TEST_VERB = frozenset(
    "go cargo deno dotnet swift mix dart flutter zig bazel sbt stack cabal lein rails playwright"  # noqa: SIM905
    " ng react-scripts hatch meson manage.py django-admin artisan".split()
)
_TASK_RUNNERS = frozenset({"make", "gmake", "just", "task", "rake", "composer", "turbo", "nx"})
_PACKAGE_MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun"})
# Programs that run the rest of their line, with those of their options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("if", "then", "else", "elif", "do", "while", "until", "!", "{"), ""),
    **dict.fromkeys(("time", "exec", "nohup", "command", "stdbuf", "xvfb-run", "cross-env"), ""),
    **dict.fromkeys(("c8", "nyc", "bunx", "caffeinate"), "-r --reporter"),
    "env": "-u -C",
    "nice": "-n",
    "sudo": "-u -g",
    "timeout": "-k -s --signal --kill-after",
    "xargs": "-n -I -P -L",
    "npx": "-p --package",
    "uvx": "--with --from --python -p",
}
_RUN_WRAPPERS = frozenset(
    {"uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pixi", "conda", "bundle", "coverage", "pipx"}
)
_VALUE_OPTIONS = (
    "--with --python -p --extra --group --project --directory --package --env-file -n --name -e"
    " --source --rcfile --prefix -C --dir --cwd --filter -F -w --workspace -f -j -W -X"
)
_RUNS_NOTHING = frozenset(
    "--version --help -h --collect-only --co --collectonly --fixtures --markers --setup-plan"  # noqa: SIM905
    " --listTests --showConfig --init --no-run --list -list --dry-run -DskipTests"
    " -DskipTests=true -Dmaven.test.skip=true --notest --clearCache".split()
)


def runs_tests(command: str) -> bool:
    return bool(runners_in(command))


def runners_in(command: str, depth: int = 0) -> set[str]:
    """The runners that the line starts. A task such as `make test` counts under its tool's name."""
    if depth > _DEPTH_MAX:
        return set()
    return {runner for words in simple_commands(command) for runner in _runners(words, depth)}


def simple_commands(command: str) -> Iterator[list[str]]:
    """The words of each command in the line, without quotes, redirections or heredoc text."""
    words: list[str] = []
    heredocs: list[str] = []
    position, redirected = 0, False
    while match := _TOKEN.search(command, position):
        position = match.end()
        if match["word"] and not redirected:
            # A substitution between double quotes runs too.
            for inner in _SUBSTITUTION.findall(match["word"]) if match["word"][0] != "'" else ():
                yield from simple_commands(inner)
            word = _QUOTED.sub(lambda part: part[1] or part[2] or part[3] or "", match["word"])
            words += [word] if word else []
        elif match["heredoc"]:
            heredocs.append(match["heredoc"])
        elif match["separator"]:
            yield words
            words = []
            while heredocs and match["separator"] == "\n":
                closing = re.compile(rf"^\t*{re.escape(heredocs.pop())}$", re.MULTILINE)
                position = end.end() if (end := closing.search(command, position)) else len(command)
        redirected = bool(match["redirect"])
    yield words


def _operands(words: list[str], value_options: str = _VALUE_OPTIONS) -> list[str]:
    """The words from the first that is not an option."""
    takes_value, index = value_options.split(), 0
    while index < len(words) and words[index].startswith(("-", "+")):
        index += 2 if words[index] in takes_value else 1
    return words[index:]


def _runners(words: list[str], depth: int) -> set[str]:
    start = next((i for i, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))
    if start == len(words) or depth > _DEPTH_MAX:
        return set()
    program, arguments = words[start].rpartition("/")[2].partition("@")[0], words[start + 1 :]
    if program in ("sh", "bash", "zsh", "dash"):
        inline = any(re.fullmatch(r"-[a-z]*c", word) for word in arguments)
        rest = _operands(arguments, "-o -eo -euo")
        if inline and rest:
            return runners_in(rest[0], depth + 1)
        return set() if "-n" in arguments[:1] else _runners(rest, depth + 1)
    if (wrapped := _wrapped(program, arguments)) is not None:
        return _runners(wrapped, depth + 1)
    runner = None if _RUNS_NOTHING.intersection(arguments) else _runner(program, arguments)
    if not runner and program in _PACKAGE_MANAGERS - {"npm"}:  # They also run installed programs.
        return _runners(_operands(arguments), depth + 1)
    return {runner} if runner else set()


def _wrapped(program: str, arguments: list[str]) -> list[str] | None:
    """The command that this program runs on the caller's behalf, if it is such a program."""
    if program == "command" and arguments[:1] in (["-v"], ["-V"]):
        return []
    if program in _WRAPPERS:
        return _operands(arguments, _WRAPPERS[program])[program == "timeout" :]
    rest = _operands(arguments)
    if _PYTHON.fullmatch(program):
        return [] if "-c" in arguments[: len(arguments) - len(rest)] else rest
    if program in _RUN_WRAPPERS and rest[:1] in (["run"], ["exec"]):
        inner = _operands(rest[1:])
        return ["task", *inner] if inner[:1] == ["test"] else inner
    if program in _PACKAGE_MANAGERS and rest[:1] in (["exec"], ["dlx"], ["x"]):
        return _operands(rest[1:])
    if program == "node" and "--test" not in arguments and rest and "node_modules/" in rest[0]:
        return [rest[0].removesuffix(".js").removesuffix(".mjs"), *rest[1:]]
    return None


def _runner(program: str, arguments: list[str]) -> str | None:
    rest = _operands(arguments)
    verb = rest[0] if rest else ""
    if program in _RUNNERS:
        return None if verb in ("list", "init") or "-V" in arguments else _RUNNERS[program]
    if program in ("node", "tsx"):
        is_test = "--test" in arguments or re.search(r"[.](?:test|spec)\.[cm]?[jt]s$", verb)
        return ("node:test" if "--test" in arguments else "script") if is_test else None
    if program == "cargo" and rest[:2] == ["nextest", "run"]:
        return "nextest"
    if program in _WITH_TEST_VERB and verb == "test":
        if program == "go" and "-c" in arguments:
            return None
        return "unittest" if program in ("manage.py", "django-admin") else f"{program} test"
    if program in _PACKAGE_MANAGERS:
        script = "".join(_operands(rest[1:])[:1]) if verb in ("run", "run-script") else verb
        return program if script == "t" or _TEST_TASK.fullmatch(script) else None
    return _build_tool(program, arguments) or (
        "script" if _TEST_SCRIPT.fullmatch(program) else None
    )


def _build_tool(program: str, arguments: list[str]) -> str | None:
    pairs = zip(["", *arguments], arguments, strict=False)
    tasks = [word for before, word in pairs if before not in ("-C", "-f", "-x") and word[0] != "-"]
    if program in ("mvn", "mvnw"):
        phases = {"test", "verify", "package", "install", "integration-test", "surefire:test"}
        return "maven" if phases.intersection(tasks) else None
    if program in ("gradle", "gradlew"):
        names = {task.rpartition(":")[2] for task in tasks}
        builds = names & {"check", "build"} and "-x" not in arguments
        return "gradle" if builds or any(n == "test" or n.endswith("Test") for n in names) else None
    if program in _TASK_RUNNERS and "-n" not in arguments:
        tests = any(task == "check" or _TEST_TASK.fullmatch(task) for task in tasks)
        return program.removeprefix("g") if tests else None
    return None
