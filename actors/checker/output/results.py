"""Which tests ran and how they ended, and whether an exit code of 0 proves anything."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

import platformdirs
from msgspec import Struct

from actors.checker.output import compiled, javascript, python
from actors.checker.output.tally import Outcome, Tally
from actors.checker.output.text import framed, line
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


_READERS = (
    python.read_pytest,
    python.read_unittest,
    javascript.read_jest,
    javascript.read_vitest,
    javascript.read_mocha,
    javascript.read_node,
    compiled.read_go,
    compiled.read_cargo,
    compiled.read_maven,
    compiled.read_gradle,
)
# Maven and Gradle are not here: in their quiet modes they pass without a word.
_ALWAYS_SUMMARISE = frozenset(
    {"pytest", "unittest", "jest", "vitest", "mocha", "node:test", "go test", "cargo test"}
)
# With its output sent elsewhere or in another format, a runner's silence means nothing.
_OTHER_OUTPUT = re.compile(
    r"(?<![2>])>(?!&)|(?<!\|)\|(?!\|)|reporter|\s-R\s|--json|no:terminal|--format|\s-qqq"
)
_ECHOED_SCRIPT = line(r"[>$+] (.{1,500})$")
_ECHOED_RECIPE = line(r"(\S.{0,500})$")


def reporting_environment(environment: Mapping[str, str], scratch: Path) -> dict[str, str]:
    """Variables that make runners name each test, and change nothing about what passes.

    Colour is turned off runner by runner, because the code under test may obey NO_COLOR too.
    """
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


def read_results(command: str, exit_code: int, stdout: str, stderr: str, scratch: Path) -> Results:
    text = framed(stdout, stderr)
    tallies = [tally for read in _READERS if (tally := read(text))]
    tallies += _silent_runners(command, text, tallies, exit_code)
    if not tallies:
        return Results()

    def count(outcome: Outcome) -> int:
        return sum(tally.counts[outcome] for tally in tallies)

    def names(outcome: Outcome) -> set[str]:
        return {name for tally in tallies for name in tally.names[outcome]}

    failed = names("failed")
    whole = all(tally.finished and tally.names_all("failed") for tally in tallies)
    broke = any(tally.broke for tally in tallies)
    return Results(
        runner=", ".join(tally.runner for tally in tallies),
        passed=count("passed"),
        failed=count("failed"),
        skipped=count("skipped"),
        passed_names=tuple(sorted(names("passed") - failed)),
        failed_names=tuple(sorted(failed)),
        skipped_names=tuple(sorted(names("skipped"))),
        names_complete=whole and all(t.names_all("passed") and not t.unlisted for t in tallies),
        failures_complete=whole
        and not broke
        and not any(tally.partial for tally in tallies)
        and (exit_code == 0 or (bool(failed) and exit_code > 0)),
        broke=broke,
        cached=any(tally.cached for tally in tallies),
        no_evidence=_why_no_evidence(tallies) if exit_code == 0 else None,
    )


def _silent_runners(command: str, text: str, heard: list[Tally], exit_code: int) -> list[Tally]:
    """Runners that the command, or a script that it echoed, names but that reported nothing."""
    commands = [command]
    launched = runners_in(command)
    if launched - _ALWAYS_SUMMARISE:
        echoed = _ECHOED_RECIPE if "make" in launched else _ECHOED_SCRIPT
        commands += echoed.findall(text[:2000])[:10]
    expected = {r for each in commands if not _OTHER_OUTPUT.search(each) for r in runners_in(each)}
    missing = (expected & _ALWAYS_SUMMARISE) - {tally.runner for tally in heard}
    # Of two runners in an `if` or either side of `||`, only one is meant to run.
    if heard and any(re.search(r"\|\||\b(?:if|case) ", each) for each in commands):
        return []
    broke = exit_code != 0 and any(
        sign in text for sign in ("ImportError", "ModuleNotFoundError", "SyntaxError")
    )
    return [Tally(runner, finished=False, broke=broke) for runner in sorted(missing)]


def _why_no_evidence(tallies: list[Tally]) -> str | None:
    for tally in tallies:
        if tally.counts["failed"] or tally.broke:
            return f"The command exited 0, but {tally.runner} reported failures."
        if not tally.finished:
            return (
                f"The command exited 0, but {tally.runner} never printed its summary: "
                "something ended the process on import or in the middle of the tests."
            )
    if any(tally.counts["passed"] or tally.unlisted for tally in tallies):
        return None
    if any(tally.counts["skipped"] for tally in tallies):
        return "The command exited 0, but every test was skipped."
    if hollow := next((tally.hollow for tally in tallies if tally.hollow), None):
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
    if not re.search(r"\.[cm]?[jt]sx?$", file):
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
