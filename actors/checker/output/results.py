"""Which tests ran and how they ended, and whether an exit code of 0 proves anything."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

import platformdirs
from msgspec import Struct

from actors.checker.output.runners import compiled, java, javascript, python, totals
from actors.checker.output.runners.tally import Outcome, Tally
from actors.checker.output.silence import commands_run, silent_runners
from actors.checker.output.steps import has_later_step, make_stopped_early
from actors.checker.output.text import framed
from projections.test_commands import runners_in


class Results(Struct, frozen=True):
    """What the runners in one command reported, summed."""

    runner: str | None = None  # None: nothing that we can read, so the exit code is all there is.
    passed: int = 0
    failed: int = 0  # Errors included.
    skipped: int = 0  # Expected failures and to-dos included.
    passed_names: tuple[str, ...] = ()
    failed_names: tuple[str, ...] = ()
    skipped_names: tuple[str, ...] = ()
    names_complete: bool = False  # Every test that passed or failed is named.
    failures_complete: bool = False  # No crash, early stop or unnamed failure.
    broke: bool = False  # A compile, import or collection error.
    cached: bool = False
    no_evidence: str | None = None  # Why this exit code of 0 proves nothing.
    # Files, packages and hooks that failed. They are no tests, so their going is no loss.
    broken_names: tuple[str, ...] = ()
    unprinted: str = ""  # Failures' messages that the runner wrote only to a report.


_READERS = (
    python.read_pytest,
    python.read_unittest,
    javascript.read_jest,
    javascript.read_vitest,
    javascript.read_mocha,
    javascript.read_node,
    compiled.read_go,
    compiled.read_cargo,
    compiled.read_nextest,
    java.read_maven,
    java.read_gradle,
)
_STARTED = "started"  # A file in the scratch folder, as old as the run.
_LOAD_ERRORS = ("ImportError", "ModuleNotFoundError", "SyntaxError")
_STOPS_EARLY = re.compile(r"\s--?(?:fail-?fast|bail)\b|(?:unittest|manage\.py test) -f\b")
_KILLED = 124  # From here up, exit codes mean a timeout or a signal.
# Parameters that make a test's id differ from run to run.
_UNSTEADY = re.compile(
    r"(?<=at )0x[\da-f]+|[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[\da-f]{4}-[\da-f]{12}|/tmp/tmp\w{8}"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d{3,}"
)


def reporting_environment(environment: Mapping[str, str], scratch: Path) -> dict[str, str]:
    """Variables that make runners name each test, and change nothing about what passes.

    Colour is turned off runner by runner, because the code under test may obey NO_COLOR too.
    """
    (scratch / _STARTED).touch()
    # The prefixed form of -v reaches `go test` alone, and not a `go run` that a test starts.
    go_flags = f"{environment.get('GOFLAGS') or _saved_go_flags(environment)} -test.v=true"
    return {
        "PYTEST_ADDOPTS": f"-rfEsxXp --color=no {environment.get('PYTEST_ADDOPTS', '')}".strip(),
        "GOFLAGS": go_flags.strip(),
        "CARGO_TERM_COLOR": "never",
    }


def _saved_go_flags(environment: Mapping[str, str]) -> str:
    """What `go env -w` stored, which the variable would hide."""
    saved = Path(environment.get("GOENV") or platformdirs.user_config_path("go") / "env")
    try:
        found = re.search(r"^GOFLAGS=(.*)", saved.read_text(errors="replace"), re.MULTILINE)
    except OSError:
        return ""
    return found[1] if found else ""


def forget_compiled(root: Path, changed: Iterable[str]) -> None:
    """Delete the bytecode of these files.

    Python and pytest reuse it while the source has the same size and whole-second timestamp.
    """
    stems: dict[Path, set[str]] = {}
    prefix = os.environ.get("PYTHONPYCACHEPREFIX")
    for source in (root.resolve() / name for name in changed if name.endswith(".py")):
        stems.setdefault(source.parent / "__pycache__", set()).add(source.stem.partition(".")[0])
        if prefix:
            stems.setdefault(Path(prefix, *source.parent.parts[1:]), set()).add(source.stem)
    for cache, modules in stems.items():
        for bytecode in cache.glob("*.pyc"):
            if bytecode.name.partition(".")[0] in modules:
                bytecode.unlink(missing_ok=True)


def read_results(
    command: str, exit_code: int, stdout: str, stderr: str, scratch: Path, root: Path | None = None
) -> Results:
    """Read a finished run. Given the `root` that it ran in, read Maven's and Gradle's reports."""
    text = framed(stdout, stderr)
    commands = commands_run(command, text)
    tallies = [tally for read in _READERS if (tally := read(text))]
    tallies += totals.read_totals(text)
    if (scratch / _STARTED).exists():
        _use_preparation(tallies, command, root, (scratch / _STARTED).stat().st_mtime)
    for runner in silent_runners(commands, tallies, text):
        unloadable = exit_code != 0 and any(error in text for error in _LOAD_ERRORS)
        tallies.append(Tally(runner, finished=False, broke=unloadable))
    if not tallies:
        return Results()

    def count(outcome: Outcome) -> int:
        return sum(tally.counts[outcome] for tally in tallies)

    def names(outcome: Outcome) -> set[str]:
        return {_steady(name) for tally in tallies for name in tally.names[outcome]}

    failed = names("failed")
    broke = any(tally.broke for tally in tallies)
    finished = all(tally.finished for tally in tallies)
    named = finished and all(tally.names_all("failed") and not tally.broken for tally in tallies)
    cut_short = broke or any(tally.partial for tally in tallies)
    if exit_code != 0:
        cut_short |= not failed or not 0 < exit_code < _KILLED or _may_stop_early(commands)
        cut_short |= bool(root and make_stopped_early(command, text, root))
    return Results(
        runner=", ".join(tally.runner for tally in tallies),
        passed=count("passed"),
        failed=count("failed"),
        skipped=count("skipped"),
        passed_names=tuple(sorted(names("passed") - failed)),
        failed_names=tuple(sorted(failed)),
        skipped_names=tuple(sorted(names("skipped").union(*(t.hollow for t in tallies)))),
        names_complete=named
        and not broke
        and (exit_code == 0 or bool(failed))
        and all(tally.names_all("passed") and not tally.unlisted for tally in tallies),
        failures_complete=named and not cut_short,
        broke=broke,
        cached=any(tally.cached for tally in tallies),
        no_evidence=_why_no_evidence(tallies) if exit_code == 0 else None,
        broken_names=tuple(sorted({name for tally in tallies for name in tally.broken})),
        unprinted="\n".join(message for tally in tallies for message in tally.unprinted[:200]),
    )


def _use_preparation(tallies: list[Tally], command: str, root: Path | None, since: float) -> None:
    """Add what is known because the run had the reporting environment."""
    launched = runners_in(command)
    for tool in ("maven", "gradle"):
        heard = next((tally for tally in tallies if tally.runner == tool), None)
        if root and (heard or tool in launched):
            tally = heard or Tally(tool)
            if java.add_reports(tally, root, since) and not heard:
                tallies.append(tally)
    # Asked to name its tests, Go names none only if TestMain or an init function exits first.
    if "go test" in launched and not re.search(r"GOFLAGS|v=false|\benv |-bench|\|", command):
        for tally in tallies:
            tally.unlisted &= tally.runner != "go test"


def _may_stop_early(commands: list[str]) -> bool:
    """Whether a failure keeps other tests, or a later step such as a linter, from being seen."""
    return any(has_later_step(each) or _STOPS_EARLY.search(each) for each in commands)


def _steady(name: str) -> str:
    suspect = "-" in name or "0x" in name or "/tmp/" in name  # Far quicker than the pattern.
    return _UNSTEADY.sub("*", name) if suspect else name


def _why_no_evidence(tallies: list[Tally]) -> str | None:
    for tally in tallies:
        if tally.counts["failed"] or tally.broke:
            return f"The command exited 0, but {tally.runner} reported failures."
        if not tally.finished:
            return (
                f"The command exited 0, but {tally.runner} never reported the end of its run: "
                "something ended the process on import or in the middle of the tests."
            )
    if any(tally.counts["passed"] or tally.unlisted for tally in tallies):
        return None
    if any(tally.counts["skipped"] for tally in tallies):
        return "The command exited 0, but every test was skipped."
    if hollow := next((file for tally in tallies for file in tally.hollow), None):
        return f"The command exited 0, but {hollow} has no tests or exited before they ran."
    return "The command exited 0, but no tests ran."


_PLACEHOLDER = re.compile(r"%[sdifjop#$]|\$\{[^{}]*\}|\$[\w.]+")


def names_test(test_id: str, path: str, name: str) -> bool:
    """Whether a runner's id is the test that the file at `path` declares as `name`."""
    source = PurePosixPath(path)
    if source.suffix == ".go":
        return name in (test := test_id.partition("::")[2]).split("/") or test.endswith(
            "/" + name.replace(" ", "_")
        )
    if source.suffix == ".rs":
        return name in test_id.split("::")[-2:]
    bare = re.split(r"[\[(]", test_id, maxsplit=1)[0]
    if source.suffix in (".java", ".kt"):
        *owners, method = re.split(r"[.$]| > ", bare)
        return method == name and source.stem in owners
    if source.suffix == ".py":
        file, separator, inner = bare.partition("::")
        if separator:
            return inner.rpartition("::")[2] == name and _same_file(file, path)
        *owners, method = bare.split(".")
        return method == name and (source.stem in owners or source.stem == "__init__")
    file, _, title = test_id.partition(" > ")
    if not re.search(r"(?:/.*|[._-](?:test|spec))\.[cm]?[jt]sx?$", file):
        title = test_id
    elif not _same_file(file.rpartition(" ")[2], path.rpartition(" ")[2]):
        return False
    return f" > {name} > " in f" > {title} > " or _fills(name, title.rpartition(" > ")[2])


def _same_file(reported: str, path: str) -> bool:
    """A runner's paths start at its own root, which may be above or below the repository's."""
    one, other = f"/{reported.lstrip('./')}", f"/{path.lstrip('./')}"
    return one.endswith(other) or other.endswith(one)


def _fills(template: str, title: str) -> bool:
    """Whether the title is a table-driven test's, such as `adds %i and %i`, with values in it."""
    first, *rest = _PLACEHOLDER.split(template)
    if not rest or not title.startswith(first):
        return False
    position = len(first)
    for piece in rest[:-1]:
        if (found := title.find(piece, position)) < 0:
            return False
        position = found + len(piece)
    return title[position:].endswith(rest[-1])
