"""Finds the test runs in a shell script, and whether their exit codes count."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from posixpath import basename
from typing import NamedTuple

from toolkit.integrity.config.flags import FLOOR, RunnerCall, read_arguments
from toolkit.shell.runners import ALIASES, LANGUAGE_OF_RUNNER, TEST_SCRIPT
from toolkit.shell.splitter import split_commands

WORDS_BEFORE_RUNNER = 40
COMMANDS_AHEAD = 30
NESTING = 4

_RUNNERS = {*LANGUAGE_OF_RUNNER, "bun test", "cargo nextest"}
_RUNNERS |= {"cargo tarpaulin", "cargo llvm-cov", "coverage report", "nyc check-coverage"}
_DELEGATING = {"npm", "yarn", "pnpm", "make", "just", "mvn", "mvnw", "gradle", "gradlew"}
_NOT_RUNNING = {"echo", "printf", "install", "add", "rm", "which", "command", "cat", "grep", "cd"}
_SHELL = re.compile(r"(\S*/)?(ba|da|z|s)?sh|\$\{?SHELL\}?|su|eval")
_TEST_GOAL = re.compile(r"(\w[\w:-]*[-_:])?(tests?|check|verify|unit|cov|coverage)([-_:].*)?")
EXIT_CODE_IGNORED = "exit code ignored"


class _Command(NamedTuple):
    words: list[str]
    separator: str  # The operator that follows it.


@lru_cache(maxsize=1024)  # Many targets of a Makefile lead to the same lines.
def invocations(
    script: str, *, stops_on_error: bool, limits: tuple[str, ...] = ()
) -> list[RunnerCall]:
    """The test runs in a shell script. A run whose exit code is lost has that as a limit."""
    commands = _commands(script.replace("\r\n", "\n"))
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


def _commands(script: str, depth: int = 0) -> list[_Command]:
    """The commands in order, with those of the scripts that they capture or hand to a shell."""
    found: list[_Command] = []
    for words, separator, source, inputs, substitutions, _ in split_commands(script):
        feeds_shell = separator == "|" or any(map(_SHELL.fullmatch, words))
        inner = [text for text in (*words, *inputs) if feeds_shell and "\n" in text]
        if len(words) == 1 and re.fullmatch(r"\w+=[$`][^;\n]*", words[0]):
            inner = substitutions
        found += [_Command(words or [source], ";")] if source else []
        if inner and depth < NESTING and not _invocation(words):
            found += (each for text in inner for each in _commands(text, depth + 1))
        if found and separator in ("&&", "||", "|", "&"):  # It may follow a closing bracket.
            found[-1] = _Command(found[-1].words, separator)
    return found


def _invocation(words: list[str]) -> RunnerCall | None:
    for position, word in enumerate(words[:WORDS_BEFORE_RUNNER]):
        program = ALIASES.get(name := basename(word).lstrip("@"), name)
        rest = [each for each in words[position + 1 :] if not each.startswith("+")]
        if program in _NOT_RUNNING:
            return None
        if rest and f"{program} {rest[0]}" in _RUNNERS:
            program, rest = f"{program} {rest[0]}", rest[1:]
        elif program in ("node", "tsx") and "--test" in rest:
            program, rest = "node --test", [each for each in rest if each != "--test"]
        elif program in _DELEGATING and (passed := _passed_on(program, rest)) is not None:
            rest = passed
        elif not (program in _RUNNERS or TEST_SCRIPT.fullmatch(program)):
            continue
        given = [*_given_ahead(words[:position]), *rest]
        run = read_arguments(program, given, " ".join(words))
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
