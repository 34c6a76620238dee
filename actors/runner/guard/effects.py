"""Applies a program's lines in `rules.txt` to one call of it."""

from __future__ import annotations

import posixpath
import sys
from collections.abc import Callable

from actors.runner.guard.call import Call
from actors.runner.guard.policy import CATEGORIES
from actors.runner.guard.rules import Rule, listed

_MACHINES = {"runs": "", "runs-in-container": "container", "runs-remotely": "remote"}
_OPERANDS = {"all": slice(None), "first": slice(1), "rest": slice(1, None), "last": slice(-1, None)}
_TASK_HINTS = ("deploy", "publish", "push", "migrat", "seed", "db")
_OUTPUT_OPTIONS = ("--output", "--out", "--outdir", "--outDir", "--out-dir", "--outfile")
_DRY_RUNS = ("--dry-run", "--dryrun", "--dry", "-dry-run", "--what-if", "--noop")


def apply_rules(call: Call) -> str | None:
    """Record what the call would do, and return what it would print if that is known."""
    for rule in call.program.rules:
        used = rule.end_of_match(call.operands, call.doubtful) if rule.effect in _MACHINES else None
        if used is not None and (wrapped := call.from_operand(used)):
            wrapper = call.options_before(used)
            if _match(rule, wrapper) is not None and not _is_rehearsal(wrapper):
                return _run_wrapped(wrapper, wrapped, _MACHINES[rule.effect])
    passes_options_on = listed("passes-options-on", call.name)
    if not passes_options_on and _is_rehearsal(call):
        return None
    output = None
    for rule in call.program.rules:
        if rule.effect == "check":
            output = check(rule.terms[0])(call)
        elif rule.effect in ("reads", "prints", "writes"):
            _touch_files(rule, call)
        elif rule.effect not in _MACHINES and (used := _match(rule, call)) is not None:
            if rule.effect in CATEGORIES:
                call.flag(rule.effect)
            elif rule.effect in ("task", "tasks"):
                _judge_tasks(
                    call, call.operands[used : used + 1 if rule.effect == "task" else None]
                )
                continue
            elif rule.effect != "allow":
                check(f"databases.{rule.effect}")(call)
            break
    _judge_name(call)
    return output


def _run_wrapped(wrapper: Call, argv: list[str], machine: str) -> str | None:
    pairs = (each.partition("=") for each in wrapper.values("-e", "--env") if "=" in each)
    scope = wrapper.scope.child({name: value for name, _, value in pairs}, machine)
    scope.wrappers += f" {wrapper.line}"
    for folder in wrapper.values("-C", "--chdir", "--directory", "--cwd", "--dir"):
        scope.change_directory(folder)
    if len(argv) == 1 and " " in argv[0]:
        return wrapper.inspection.run_script(argv[0], scope, wrapper.stdin)
    return wrapper.inspection.run(argv, scope, wrapper.stdin)


def check(name: str) -> Callable[[Call], str | None]:
    module, _, function = f"actors.runner.guard.checks.{name}".rpartition(".")
    __import__(module)
    found: Callable[[Call], str | None] = getattr(sys.modules[module], function)
    return found


def _match(rule: Rule, call: Call) -> int | None:
    if not all(call.has(*options) for options in rule.required):
        return None
    if any(call.has(*options) for options in rule.excluded):
        return None
    return rule.end_of_match(call.operands, call.doubtful)


def _is_rehearsal(call: Call) -> bool:
    """Help, or a dry run."""
    if call.has("--help", "-help") or call.arguments[-1:] == ["-h"]:
        return True
    if "--dry-run" in call.operands:  # As in `npm run deploy -- --dry-run`.
        return True
    return any(value not in ("false", "none") for value in call.values(*_DRY_RUNS))


def _touch_files(rule: Rule, call: Call) -> None:
    paths = call.values(*rule.terms)
    paths += [path for term in rule.terms for path in call.operands[_OPERANDS.get(term, slice(0))]]
    for path in paths:
        if rule.effect == "writes":
            call.write(path)
        else:
            call.read(path, printed=rule.effect == "prints")


def _judge_name(call: Call) -> None:
    """What follows from where a program runs and what it is called, whatever its rules."""
    if call.scope.machine == "remote" and not _is_harmless_remotely(call):
        call.flag("deploy", "may change a remote host")
    if script := call.inspection.files_written.get(call.path(call.argv[0])):
        first_line = script.partition("\n")[0]
        if "/" in call.argv[0] and (not first_line.startswith("#!") or first_line.endswith("sh")):
            call.run_script(script)
    if not call.program.rules:
        _judge_tasks(call, [call.argv[0] if "/" in call.argv[0] else call.name])
        if call.operands[:1] in (["deploy"], ["publish"]) and _takes_a_verb(call):
            _judge_tasks(call, call.operands[:1])
        for path in call.values(*_OUTPUT_OPTIONS):
            call.write(path)


def _takes_a_verb(call: Call) -> bool:
    """`modal deploy` deploys, and `pytest deploy` names a folder."""
    if "/" in call.argv[0] or "." in call.name:
        return not listed("takes-a-name", call.name)
    is_operand = 0 not in call.doubtful and not posixpath.exists(call.path(call.operands[0]))
    return is_operand and not listed("takes-a-name", call.name)


def _is_harmless_remotely(call: Call) -> bool:
    verbs = [*call.operands[:2], *call.arguments[:1]]
    spellings = [call.name, *(f"{call.name}:{verb}" for verb in verbs)]
    return call.has("--version") or any(listed("harmless-remotely", each) for each in spellings)


def _judge_tasks(call: Call, tasks: list[str]) -> None:
    """A script or target is judged by its name, since the guard reads no file."""
    for task in tasks:
        lowered = task.lower()
        if "=" not in task and any(hint in lowered for hint in _TASK_HINTS):
            from actors.runner.guard.checks.tasks import judge_task

            judge_task(call, task)
