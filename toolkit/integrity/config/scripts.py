"""Finds the test runs in package.json, Makefiles, tox, shell scripts and CI pipelines."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from posixpath import basename
from typing import Any

from toolkit.integrity.config.commands import EXIT_CODE_IGNORED, invocations
from toolkit.integrity.config.documents import Setting, flatten, load
from toolkit.integrity.config.flags import RunnerCall
from toolkit.integrity.config.pipelines import pipeline_runs
from toolkit.integrity.limits import FileLimitError
from toolkit.integrity.paths import is_pipeline, is_script
from toolkit.shell.makefile import rules_in, variables_in

Scripts = dict[str, list[RunnerCall]]

_NESTING = 4
FOLLOWED_CHARACTERS = 2_000_000
_EXPANDED_CHARACTERS = 100_000
_VALUE_CHARACTERS = 1_000


def scripts_in(path: str, text: str) -> Scripts:
    title = basename(path)
    if title == "package.json":
        return _package(_mapping(_mapping(load(path, text)).get("scripts")))
    if title.lower().endswith(("makefile", ".mk", "justfile")):
        return _makefile(text)
    if is_script(path):
        strict = bool(re.match(r"#!.* -\w*e", text))
        return {"": invocations(_shell_variables(text), stops_on_error=strict)}
    if is_pipeline(path):
        return {"": list(pipeline_runs(load(path, text)))}
    if title == "noxfile.py":
        calls = re.findall(r"\.run\(([^()]*)\)", text)
        lines = (" ".join(re.findall(r"""(?:"[^"]*"|'[^']*')""", call)) for call in calls)
        return {"": invocations("\n".join(lines), stops_on_error=True)}
    if title in ("tox.ini", "tox.toml", "setup.cfg", "pyproject.toml"):
        return _tox(flatten(load(path, text)))
    return {}


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _budget() -> Callable[[str], str]:
    """Counts the text that passes through it: scripts that call each other multiply."""
    spent = 0

    def spend(text: str) -> str:
        nonlocal spent
        spent += len(text)
        if spent > FOLLOWED_CHARACTERS:
            raise FileLimitError(f"its scripts expand to over {FOLLOWED_CHARACTERS:,} characters")
        return text

    return spend


def _package(scripts: Mapping[str, Any]) -> Scripts:
    spend = _budget()

    def expanded(title: str, depth: int) -> str:
        def inline(call: re.Match[str]) -> str:
            known = call[1] in scripts and depth < _NESTING
            return expanded(call[1], depth + 1) if known else call[0]

        line = re.sub(
            r"\b(?:npm-run-all|run-[sp])((?: +[\w:*-]+)+)",
            lambda call: " && ".join(
                f"npm run {each}"
                for word in call[1].split()
                for each in scripts
                if each == word or (word.endswith("*") and each.startswith(word.rstrip("*")))
            ),
            str(scripts[title]),
        )
        pattern = (
            r"\b(?:npm|yarn|pnpm)(?: run(?:-script)?)?(?: -s| --silent)? ([\w:.-]+)(?: --(?= ))?"
        )
        return spend(re.sub(pattern, inline, line))

    return {
        f"script {title}": invocations(expanded(title, 0), stops_on_error=False)
        for title in scripts
        if _gates(title)
    }


def _gates(title: str) -> bool:
    """Scripts that watch, debug or rewrite snapshots decide nothing."""
    return not re.search(r"watch|debug|update|snap|bench|dev", title)


def _substituted(text: str, variables: Mapping[str, str], pattern: str) -> str:
    for _ in range(_NESTING):
        if len(text) < _EXPANDED_CHARACTERS:
            text = re.sub(
                pattern, lambda use: variables.get(use[1], use[0])[:_VALUE_CHARACTERS], text
            )
    return text


def _shell_variables(text: str) -> str:
    assigned = re.findall(r"""^(\w+)=["']?([^"'\n$]*)["']?$""", text, re.MULTILINE)
    return _substituted(text, dict(assigned), r"\$\{?(\w+)\}?")


def _makefile(text: str) -> Scripts:
    rules, variables = rules_in(text, indents=("\t", "  ")), variables_in(text)
    expanded = cache(lambda line: _substituted(line, variables, r"\$[({](\w+)[)}]"))
    spend = _budget()

    def runs(goal: str) -> Iterator[RunnerCall]:
        seen: set[str] = set()
        waiting: list[tuple[str, tuple[str, ...]]] = [(goal, ())]
        while waiting:
            target, limits = waiting.pop()
            if target not in rules or target in seen:
                continue
            seen.add(target)
            rule = rules[target]
            waiting += [(spend(needed), limits) for needed in rule.prerequisites]
            for number, written in rule.recipe.items():
                line = spend(expanded(written)).replace("$$", "$")  # A variable may hold the `-`.
                may_fail = number in rule.may_fail or line.lstrip("@+").startswith("-")
                inner = (EXIT_CODE_IGNORED,) if may_fail or ".IGNORE" in rules else limits
                command = line.lstrip("@+-")
                program, _, argument = command.partition(" ")
                if program == "make" and argument in rules:
                    waiting.append((argument, inner))
                else:
                    yield from invocations(command, stops_on_error=False, limits=inner)

    return {
        f"target {target}": list(runs(target))
        for target in rules
        if not target.startswith(".") and _gates(target)
    }


def _tox(settings: Mapping[Setting, list[str]]) -> Scripts:
    scripts: Scripts = {}
    for (*section, key), lines in settings.items():
        if key == "commands":
            lenient = settings.get((*section, "ignore_outcome"), [""])[0].lower() == "true"
            scripts[".".join(section)] = [
                run
                for line in lines
                for run in invocations(
                    re.sub(r"\{posargs:([^{}]*)\}", r"\1", line).lstrip("- "),
                    stops_on_error=True,
                    limits=(EXIT_CODE_IGNORED,) if lenient or line.startswith("-") else (),
                )
            ]
    return scripts
