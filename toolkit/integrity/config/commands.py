"""Finds the test runs in a shell script, and whether their exit codes count."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise, takewhile
from posixpath import basename
from typing import NamedTuple

from toolkit.integrity.config.flags import FLOOR, Invocation, read_arguments

LINE_CHARACTERS = 20_000
WORDS_BEFORE_RUNNER = 40
COMMANDS_AHEAD = 30

_RUNNER = re.compile(
    r"py\.?test|unittest|nose2|jest|vitest|_?mocha|ava|tap|tape|borp|jasmine|gotestsum|tox|nox"
    r"|(go|cargo|deno|bun|playwright|manage\.py|react-scripts) test"
    r"|cargo (nextest|tarpaulin|llvm-cov)|coverage report|nyc check-coverage"
)
_DELEGATING = {"npm", "yarn", "pnpm", "make", "just", "mvn", "mvnw", "gradle", "gradlew"}
_NOT_RUNNING = {"echo", "printf", "install", "add", "rm", "which", "command", "cat", "grep", "cd"}
_TEST_GOAL = re.compile(r"(\w[\w:-]*[-_:])?(tests?|check|verify|unit|cov|coverage)([-_:].*)?")
_TEST_SCRIPT = re.compile(r"(run[-_]?)?tests?\.(sh|js|py)")


EXIT_CODE_IGNORED = "exit code ignored"


class _Command(NamedTuple):
    words: list[str]
    separator: str  # The operator that follows it.


@lru_cache(maxsize=1024)  # Many targets of a Makefile lead to the same lines.
def invocations(
    script: str, *, stops_on_error: bool, limits: tuple[str, ...] = ()
) -> list[Invocation]:
    """The test runs in a shell script. A run whose exit code is lost has that as a limit."""
    commands = list(_commands(script))
    found, conditions = [], list(limits)
    pipefail = "pipefail" in script
    for position, (words, separator) in enumerate(commands):
        if words[0] == "set" and len(words) > 1 and re.match(r"[-+](?!o)\w*e", words[1]):
            stops_on_error = words[1].startswith("-")
        if words[0] in ("if", "case"):
            conditions.append(" ".join(words))
        elif words[0] in ("fi", "esac") and len(conditions) > len(limits):
            conditions.pop()
        leaves = words in (["exit", "0"], ["exit"]) and len(conditions) == len(limits)
        if leaves and (position == 0 or commands[position - 1].separator != "&&"):
            break
        if words[0] == "export" and "PYTEST_ADDOPTS=" in words[-1]:
            conditions += sorted(
                read_arguments("pytest", words[-1].partition("=")[2].split()).limits
            )
        if run := _invocation(words):
            rest = commands[position + 1 : position + COMMANDS_AHEAD]
            lost = _exit_code_lost(separator, rest, stops_on_error, pipefail) or words[0] == "!"
            extra = set(conditions) - {" ".join(words)}  # `if pytest` does not depend on itself.
            if lost:
                extra.add(EXIT_CODE_IGNORED)
            found.append(replace(run, limits=run.limits | extra))
    return found


def _exit_code_lost(
    separator: str, rest: list[_Command], stops_on_error: bool, pipefail: bool
) -> bool:
    while rest and (separator == "&&" or (separator == "|" and pipefail)):
        separator, rest = rest[0].separator, rest[1:]
    later = [word for words, _ in rest for word in words]
    if any("$?" in word or "PIPESTATUS" in word for word in later):
        return False
    if separator == "||":
        fallback = (" ".join(words).lstrip("{ ") for words, _ in rest[:3])
        return not any(re.match(r"exit [^0]|false|die|fail|\w+=[1-9]", each) for each in fallback)
    acts_later = any(word not in ("fi", "done", "esac", "}") for word in later)
    return separator in ("|", "&") or (acts_later and not stops_on_error)


def _commands(script: str) -> Iterator[_Command]:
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
                yield _Command(words, token)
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
        run = read_arguments(program.replace("py.test", "pytest"), given, code)
        return replace(run, goal=words[-1] if program in _DELEGATING else "")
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
        if FLOOR.match(word):
            yield word if "=" in word else f"{word}={following}"
        elif word.startswith(("PYTEST_ADDOPTS=", "GOFLAGS=")):
            yield from word.partition("=")[2].split()
