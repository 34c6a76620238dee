"""Applies a program's lines in `rules.txt` to one call of it."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from toolkit.guard.call import ProgramCall
from toolkit.guard.policy import CATEGORIES
from toolkit.guard.rules import ProgramRule, listed

# The effects that a line can have, beside a category, `allow` and `handler`.
_MACHINES = {"runs": "", "runs-in-container": "container", "runs-remotely": "remote"}
_ON_FILES = ("reads", "prints", "writes")
_ON_TASKS = ("task", "tasks")
_ON_DATABASES = ("migrates", "modifies", "resets")  # Each is a function in programs/databases.py.
VERDICTS = (*CATEGORIES, *_ON_DATABASES, "allow")  # The first of these to match ends the search.
EFFECTS = (*VERDICTS, *_MACHINES, *_ON_FILES, *_ON_TASKS, "handler")

_OPERANDS = {"all": slice(None), "first": slice(1), "rest": slice(1, None), "last": slice(-1, None)}
_TASK_HINTS = ("deploy", "publish", "push", "migrat", "seed", "db")  # They spare an import.
_OUTPUT_OPTIONS = ("--output", "--out", "--outdir", "--outDir", "--out-dir", "--outfile")
_DRY_RUNS = ("--dry-run", "--dryrun", "--dry", "-dry-run", "--what-if", "--noop")


def apply_rules(call: ProgramCall) -> str | None:
    """Record what the call would do, and return what it would print if that is known."""
    for rule in call.program.rules:
        if rule.effect in _MACHINES and (start := _start_of_wrapped(rule, call)) is not None:
            wrapper, wrapped = call.options_before(start), call.from_operand(start)
            return _run_wrapped(wrapper, wrapped, _MACHINES[rule.effect])
    if _is_rehearsal(call) and not listed("passes-options-on", call.name):
        return None
    output, explained = None, False
    for rule in call.program.rules:
        if rule.effect == "handler":
            output = handler(rule.terms[0])(call)
        elif rule.effect in _ON_FILES:
            _touch_files(rule, call)
        elif rule.effect in _MACHINES or (used := match(rule, call)) is None:
            continue
        elif rule.effect in _ON_TASKS:
            rest = call.operands[used:]
            _judge_tasks(call, rest if rule.effect == "tasks" else rest[:1])
        elif rule.effect in _ON_DATABASES:
            handler(f"databases.{rule.effect}")(call)
        elif rule.effect != "allow":
            call.flag(rule.effect)
        explained = True
        if rule.effect in VERDICTS:
            break
    _judge_program(call)
    if not explained:
        _guess_from_arguments(call)
    return output


def _start_of_wrapped(rule: ProgramRule, call: ProgramCall) -> int | None:
    """The operand at which a wrapper's command starts. Options after it are not the wrapper's."""
    start = rule.end_of_match(call.operands, call.doubtful)
    if start is None or start >= len(call.operands):
        return None
    wrapper = call.options_before(start)
    return None if match(rule, wrapper) is None or _is_rehearsal(wrapper) else start


def _run_wrapped(wrapper: ProgramCall, argv: list[str], machine: str) -> str | None:
    pairs = (each.partition("=") for each in wrapper.values("-e", "--env") if "=" in each)
    scope = wrapper.scope.child({name: value for name, _, value in pairs}, machine)
    scope.wrappers += f" {wrapper.line}"
    for folder in wrapper.values("-C", "--chdir", "--directory", "--cwd", "--dir"):
        scope.change_directory(folder)
    if len(argv) == 1 and " " in argv[0]:
        return wrapper.inspection.run_script(argv[0], scope, wrapper.stdin)
    return wrapper.inspection.run(argv, scope, wrapper.stdin)


def handler(name: str) -> Callable[[ProgramCall], str | None]:
    """The function `MODULE.NAME` in programs/, whose module is loaded only now."""
    module, _, function = f"toolkit.guard.programs.{name}".rpartition(".")
    found: Callable[[ProgramCall], str | None] = getattr(
        __import__(module, fromlist=[function]), function
    )
    return found


def match(rule: ProgramRule, call: ProgramCall) -> int | None:
    """How many operands the rule's pattern uses up, if the call fits it."""
    if not all(call.has(*options) for options in rule.required):
        return None
    if any(call.has(*options) for options in rule.excluded):
        return None
    return rule.end_of_match(call.operands, call.doubtful)


def _is_rehearsal(call: ProgramCall) -> bool:
    """Help, or a dry run."""
    ends_in_h = call.arguments[-1:] == ["-h"] and "-h" not in call.program.switches
    if ends_in_h or call.has("--help", "-help"):
        return True
    if "--dry-run" in call.operands:  # As in `npm run deploy -- --dry-run`.
        return True
    return any(value not in ("false", "none") for value in call.values(*_DRY_RUNS))


def _touch_files(rule: ProgramRule, call: ProgramCall) -> None:
    paths = call.values(*rule.terms)
    paths += [path for term in rule.terms for path in call.operands[_OPERANDS.get(term, slice(0))]]
    for path in paths:
        if rule.effect == "writes":
            call.write(path)
        else:
            call.read(path, printed=rule.effect == "prints")


def _judge_program(call: ProgramCall) -> None:
    """What follows from where a program runs, what it is called, and what was just put in it."""
    if call.scope.machine == "remote" and not _is_harmless_remotely(call):
        call.flag("deploy", "may change a remote host")
    is_path = "/" in call.argv[0]
    if is_path and (script := call.content(call.argv[0])):
        first_line = script.partition("\n")[0]
        if not first_line.startswith("#!") or first_line.endswith("sh"):
            call.run_script(script)
    if not call.program.rules:
        _judge_tasks(call, [call.argv[0] if is_path else call.name])


def _guess_from_arguments(call: ProgramCall) -> None:
    """Judge a call by its arguments alone.

    For a call to which no line applies, so that a program's first rule opens nothing.
    """
    if call.operands[:1] in (["deploy"], ["publish"]) and _takes_a_verb(call):
        _judge_tasks(call, call.operands[:1])
    for path in call.values(*_OUTPUT_OPTIONS):
        if "/" in path:  # Otherwise it may be a format, as in `--output=json`.
            call.write(path)


def _takes_a_verb(call: ProgramCall) -> bool:
    """Whether the first operand is a verb.

    `modal deploy` deploys, and `pytest deploy` names a folder.
    """
    if listed("takes-a-name", call.name):
        return False
    is_script = "/" in call.argv[0] or "." in call.name
    return is_script or not (0 in call.doubtful or posixpath.exists(call.path(call.operands[0])))


def _is_harmless_remotely(call: ProgramCall) -> bool:
    verbs = [*call.operands[:2], *call.arguments[:1]]
    spellings = [call.name, *(f"{call.name}:{verb}" for verb in verbs)]
    return call.has("--version") or any(listed("harmless-remotely", each) for each in spellings)


def _judge_tasks(call: ProgramCall, tasks: list[str]) -> None:
    """Judge each script or target by its name, since the guard reads no file."""
    for task in tasks:
        lowered = task.lower()
        if "=" not in task and any(hint in lowered for hint in _TASK_HINTS):
            from toolkit.guard.programs.tasks import judge_task

            judge_task(call, task)
