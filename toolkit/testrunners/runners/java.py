"""Readers for Maven and Gradle, which name passing tests only in their XML reports."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from toolkit.shell.commands import runners_in
from toolkit.testrunners.runners.tally import WORDS, RunContext, Tally
from toolkit.testrunners.text import line

_MAVEN_TOTALS = line(
    r"(?:\[\w+\] )?Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), "
    r"Skipped: (\d{1,9})(?:, Flakes: \d+)?$"
)
_MAVEN_FAILURE = line(
    r"(?:\[ERROR\] )?+(?:Tests run: .* in (?P<owner>\S+)$"
    r"|(?!Tests run: )(?P<test>\S.{0,500}?) (?:--)? Time elapsed: [^<\n]*<<< )"
)
_MAVEN_NO_TESTS = ("[INFO] No tests to run.", "[INFO] Tests are skipped.")
_MAVEN_STOPS = ("The forked VM terminated", " SKIPPED\n")


def read_maven(text: str) -> Tally | None:
    totals = _MAVEN_TOTALS.findall(text) if "Tests run: " in text else []
    broke = "[ERROR] COMPILATION ERROR" in text
    stopped = "\n[ERROR] " in text and any(sign in text for sign in _MAVEN_STOPS)
    if not (totals or broke or stopped or any(sign in text for sign in _MAVEN_NO_TESTS)):
        return Tally("maven") if "[INFO] --- " in text and "surefire" in text else None
    tally = Tally("maven", broke=broke, partial=stopped)
    for ran, failures, errors, skipped in (map(int, found) for found in totals):
        tally.counts["passed"] += max(0, ran - failures - errors - skipped)
        tally.counts["failed"] += failures + errors
        tally.counts["skipped"] += skipped
    owner = ""
    for match in _MAVEN_FAILURE.finditer(text) if tally.counts["failed"] else ():
        if match["owner"]:
            owner = match["owner"]
        elif match["test"] == owner:
            tally.broken.append(owner)
        else:
            # Versions of Surefire write `method`, `method(Class)` or `Class.method`.
            method = match["test"].removeprefix(f"{owner}.").removesuffix(f"({owner})")
            tally.names["failed"].append(_test_id(owner, method))
    return tally


_GRADLE_TASK = line(r"> Task \S*:(?:test|(?!compile)\w+Test)(?: ([A-Z-]+))?$")
_GRADLE_TEST = line(r"([^\s>]++) > (.+) (PASSED|FAILED|SKIPPED)$")
_GRADLE_TOTALS = line(r"(\d{1,9}) tests? completed(.*)")


def read_gradle(text: str) -> Tally | None:
    if "\nBUILD SUCCESSFUL in " not in text and "\nBUILD FAILED in " not in text:
        return None
    states = _GRADLE_TASK.findall(text)
    tally = Tally("gradle", broke="Compilation failed" in text or "Compilation error" in text)
    tally.cached = any(state in ("UP-TO-DATE", "FROM-CACHE") for state in states)
    for owner, method, word in _GRADLE_TEST.findall(text):
        tally.record(WORDS[word], _test_id(owner, method))
    if totals := _GRADLE_TOTALS.findall(text):
        tally.counts.clear()
        for _, summary in totals:
            tally.add_summary(summary, WORDS)
        tally.counts["passed"] = max(0, sum(int(ran) for ran, _ in totals) - tally.counts.total())
    elif not tally.counts["passed"]:
        tally.unlisted = any(state not in ("NO-SOURCE", "SKIPPED") for state in states)
    return tally if states or totals or tally.broke else None


def _test_id(owner: str, method: str) -> str:
    return f"{owner}.{method.removesuffix('()')}"


_MODULE_DEPTH_MAX = 3


def amend_maven(heard: Tally | None, run: RunContext) -> Tally | None:
    return _from_reports("maven", "target/*-reports", heard, run)


def amend_gradle(heard: Tally | None, run: RunContext) -> Tally | None:
    return _from_reports("gradle", "build/test-results/*", heard, run)


def _from_reports(tool: str, reports: str, heard: Tally | None, run: RunContext) -> Tally | None:
    """Replace the console's counts and names with those in this run's reports, if it left any."""
    if not run.folder or not (heard or tool in runners_in(run.command)):
        return heard
    tally = heard or Tally(tool)
    cases = list(_reported_cases(run.folder, reports, 0 if tally.cached else run.began))
    if not cases:
        return heard
    tally.counts, tally.unlisted = Counter(), False
    tally.names = {outcome: [] for outcome in tally.names}
    for case in cases:
        method = case.get("name", "")
        name = _test_id(case.get("classname", ""), method)
        problems = [child for child in case if child.tag in ("failure", "error")]
        if not problems:
            tally.record("passed" if case.find("skipped") is None else "skipped", name)
        elif re.fullmatch(r"|initializationError|classMethod|executionError", method):
            tally.counts["failed"] += 1
            tally.broken.append(name)
        else:
            tally.record("failed", name)
        if problems and tally.runner == "gradle":
            tally.unprinted.append(f"FAIL {name}\n{problems[0].get('message', '')[:2000]}")
    return tally


def _reported_cases(root: Path, folder: str, since: float) -> Iterator[ElementTree.Element]:
    for depth in range(_MODULE_DEPTH_MAX + 1):
        for report in sorted(root.glob(f"{'[!.]*/' * depth}{folder}/TEST-*.xml")):
            try:
                if report.stat().st_mtime >= since:
                    yield from ElementTree.parse(report).iter("testcase")
            except (OSError, ElementTree.ParseError):
                continue  # Half written by a run that was killed, which its exit code shows.
