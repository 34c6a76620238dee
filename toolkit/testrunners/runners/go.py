"""The reader for go test."""

import re
from collections.abc import Mapping
from pathlib import Path

import platformdirs

from toolkit.shell.commands import runners_in
from toolkit.testrunners.runners.tally import WORDS, RunContext, Tally, TestStatus
from toolkit.testrunners.text import line

_GO_LINE = line(
    r" *+--- (?P<word>PASS|FAIL|SKIP): (?P<test>\S+) \(|(?P<start>=== RUN )"
    r"|(?P<verdict>ok  |FAIL|\?   )\t(?P<package>\S+)(?P<note>.*)|(?P<crash>panic: |fatal error: )"
)
_UNDOES_VERBOSE = re.compile(r"GOFLAGS|v=false|\benv |-bench|\|")


def read_go(text: str) -> Tally | None:
    if not any(sign in text for sign in ("\nok  \t", "\nFAIL\t", "\n?   \t")):
        return None
    tally = Tally("go test")
    tests: list[tuple[TestStatus, str]] = []
    started, crashed, verbose = 0, False, "\n=== RUN " in text
    for match in _GO_LINE.finditer(text):
        if match["test"]:
            tests.append((WORDS[match["word"]], match["test"]))
        elif match["package"]:
            tally.finished &= started <= len(tests)
            tally.partial |= crashed and match["verdict"] == "FAIL"
            tally.unlisted |= not verbose and not re.search(r"\[no test| failed]", match["note"])
            _close_go_package(tally, match, tests)
            tests, started, crashed = [], 0, False
        else:
            started += bool(match["start"])
            crashed |= bool(match["crash"])
    return tally


def _close_go_package(
    tally: Tally, match: re.Match[str], tests: list[tuple[TestStatus, str]]
) -> None:
    package, note = match["package"], match["note"]
    subtests: dict[str, set[TestStatus]] = {}
    for outcome, test in tests:
        subtests.setdefault(test.partition("/")[0] if "/" in test else "", set()).add(outcome)
    for outcome, test in tests:
        hollow = outcome == "passed" and subtests.get(test) == {"skipped"}
        tally.record("skipped" if hollow else outcome, f"{package}::{test}")
    tally.cached |= "(cached)" in note
    if " failed]" in note:
        tally.record_broken(package)
    elif match["verdict"] == "FAIL" and all(outcome != "failed" for outcome, _ in tests):
        tally.counts["failed"] += 1
        tally.broken.append(package)


def go_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """The prefixed form of -v reaches `go test` alone, and not a `go run` that a test starts."""
    flags = environment.get("GOFLAGS") or _saved_go_flags(environment)
    return {"GOFLAGS": f"{flags} -test.v=true".strip()}


def _saved_go_flags(environment: Mapping[str, str]) -> str:
    """What `go env -w` stored, which the variable would hide."""
    saved = Path(environment.get("GOENV") or platformdirs.user_config_path("go") / "env")
    try:
        found = re.search(r"^GOFLAGS=(.*)", saved.read_text(errors="replace"), re.MULTILINE)
    except OSError:
        return ""
    return found[1] if found else ""


def amend_go(heard: Tally | None, run: RunContext) -> Tally | None:
    """Asked to name its tests, Go names none only if TestMain or an init function exits first."""
    if heard and "go test" in runners_in(run.command) and not _UNDOES_VERBOSE.search(run.command):
        heard.unlisted = False
    return heard
