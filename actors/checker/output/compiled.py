"""Readers for go test, cargo test, nextest, Maven and Gradle."""

import json
import re

from actors.checker.output.tally import Outcome, Tally
from actors.checker.output.text import line

_WORDS: dict[str, Outcome] = {
    **dict.fromkeys(("PASS", "PASSED", "LEAK", "ok", "passed"), "passed"),
    **dict.fromkeys(("FAIL", "FAILED", "failed", "timed"), "failed"),
    **dict.fromkeys(("SKIP", "SKIPPED", "ignored", "skipped"), "skipped"),
}

_GO_LINE = line(
    r" *+--- (?P<word>PASS|FAIL|SKIP): (?P<test>\S+) \(|(?P<start>=== RUN )"
    r"|(?P<verdict>ok  |FAIL|\?   )\t(?P<package>\S+)(?P<note>.*)|(?P<crash>panic: |fatal error: )"
)
_GO_JSON_OUTPUT = re.compile(r'"Output":("(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*+")')


def read_go(text: str) -> Tally | None:
    if '"Action":"' in text:
        pieces = json.loads(f"[{','.join(_GO_JSON_OUTPUT.findall(text))}]", strict=False)
        text = "\n" + "".join(pieces).encode(errors="replace").decode()
    if not any(sign in text for sign in ("\nok  \t", "\nFAIL\t", "\n?   \t")):
        return None
    tally = Tally("go test")
    tests: list[tuple[Outcome, str]] = []
    started, crashed = 0, False
    for match in _GO_LINE.finditer(text):
        if match["test"]:
            tests.append((_WORDS[match["word"]], match["test"]))
        elif match["package"]:
            tally.finished &= started <= len(tests)
            tally.partial |= crashed and match["verdict"] == "FAIL"
            _close_go_package(tally, match, tests)
            tests, started, crashed = [], 0, False
        else:
            started += bool(match["start"])
            crashed |= bool(match["crash"])
    return tally


def _close_go_package(tally: Tally, match: re.Match[str], tests: list[tuple[Outcome, str]]) -> None:
    package, note = match["package"], match["note"]
    for outcome, test in tests:
        tally.record(outcome, f"{package}::{test}")
    tally.cached |= "(cached)" in note
    if match["verdict"] == "FAIL":
        tally.broke |= " failed]" in note
        if all(outcome != "failed" for outcome, _ in tests):
            tally.record("failed", package)
            tally.partial = True
        if all(outcome == "failed" for outcome, _ in tests):
            tally.unlisted = True
    elif match["verdict"] == "ok  " and not tests and "[no tests to run]" not in note:
        tally.unlisted = True


_CARGO_LINE = line(
    r"(?P<start>running \d+ tests?)$|test result: (?P<totals>.*)"
    r"|test (?P<test>.+?) \.\.\. (?P<word>ok|FAILED|ignored)\b"
    r"|failures:(?P<failures>(?:\n    .+)++)"
)
_CARGO_NOTE = re.compile(r" \(line \d+\)| - should panic| - compile(?: fail)?$")
_NEXTEST_TOTALS = line(r" +Summary \[.*?\] (\d+/)?\d+ tests? run: (.*)")
_NEXTEST_TEST = line(
    r" ++(?:TRY \d+ )?(PASS|LEAK|FAIL|SKIP|TIMEOUT|SIG[A-Z]+) \[[^\]\n]*\] (?:\([ \d/─]+\) )?(.+)"
)


def read_cargo(text: str) -> Tally | None:
    if "run: " in text and (totals := _NEXTEST_TOTALS.findall(text)):
        return _read_nextest(text, totals)
    broke = "\nerror: could not compile `" in text
    if not broke and "\nrunning " not in text:
        return None
    tally, started, ended = Tally("cargo test", broke=broke), 0, 0
    for match in _CARGO_LINE.finditer(text):
        if match["start"]:
            started += 1
        elif match["totals"]:
            ended += 1
            tally.add_summary(match["totals"], _WORDS)
        elif match["failures"]:
            names = match["failures"].split("\n    ")[1:]
            tally.names["failed"] += [_CARGO_NOTE.sub("", name) for name in names]
        elif match["word"] in ("ok", "ignored"):
            tally.names[_WORDS[match["word"]]].append(_CARGO_NOTE.sub("", match["test"]))
    tally.finished = ended >= started
    # Without --no-fail-fast, the targets after the first failing one never run.
    tally.partial = "to rerun pass" in text and not re.search(r"targets? failed:|`--doc`", text)
    return tally if started or broke else None


def _read_nextest(text: str, totals: list[tuple[str, str]]) -> Tally:
    tally = Tally("nextest")
    for stopped_early, summary in totals:
        tally.partial |= bool(stopped_early)
        tally.add_summary(summary, _WORDS)
    last_word = {name: word for word, name in _NEXTEST_TEST.findall(text)}
    for name, word in last_word.items():
        tally.names[_WORDS.get(word, "failed")].append(name.replace(" ", "::", 1))
    return tally


_MAVEN_TOTALS = line(
    r"(?:\[\w+\] )?Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), "
    r"Skipped: (\d{1,9})(?:, Flakes: \d+)?$"
)
_MAVEN_FAILURE = line(r"(?:\[ERROR\] )?(?!Tests run:)(\S.*?) (?:--| )? ?Time elapsed: [^<\n]*<<< ")
_MAVEN_NO_TESTS = ("[INFO] No tests to run.", "[INFO] Tests are skipped.")


def read_maven(text: str) -> Tally | None:
    totals = _MAVEN_TOTALS.findall(text)
    broke = "[ERROR] COMPILATION ERROR" in text
    if not totals and not broke and not any(sign in text for sign in _MAVEN_NO_TESTS):
        return Tally("maven") if "[INFO] --- " in text and "surefire" in text else None
    tally = Tally("maven", broke=broke)
    tally.partial = "The forked VM terminated" in text or " SKIPPED\n" in text
    for ran, failures, errors, skipped in (map(int, found) for found in totals):
        tally.counts["passed"] += max(0, ran - failures - errors - skipped)
        tally.counts["failed"] += failures + errors
        tally.counts["skipped"] += skipped
    if tally.counts["failed"]:
        for name in _MAVEN_FAILURE.findall(text):
            junit4 = re.fullmatch(r"([^(]+)\((\w+\.[\w.$]+)\)", name)
            tally.names["failed"].append(f"{junit4[2]}.{junit4[1]}" if junit4 else name)
    return tally


_GRADLE_TASK = line(r"> Task \S*:(?:test|\w+Test)(?<!compileTest)(?: ([A-Z-]+))?$")
_GRADLE_TEST = line(r"([^\s>]++ > .+) (PASSED|FAILED|SKIPPED)$")
_GRADLE_TOTALS = line(r"(\d{1,9}) tests? completed(.*)")


def read_gradle(text: str) -> Tally | None:
    if "\nBUILD SUCCESSFUL in " not in text and "\nBUILD FAILED in " not in text:
        return None
    states = _GRADLE_TASK.findall(text)
    tally = Tally("gradle", broke="Compilation failed" in text or "Compilation error" in text)
    tally.cached = any(state in ("UP-TO-DATE", "FROM-CACHE") for state in states)
    for name, word in _GRADLE_TEST.findall(text):
        tally.record(_WORDS[word], name)
    if totals := _GRADLE_TOTALS.findall(text):
        tally.counts.clear()
        for _, summary in totals:
            tally.add_summary(summary, _WORDS)
        tally.counts["passed"] = max(0, sum(int(ran) for ran, _ in totals) - tally.counts.total())
    elif not tally.counts:
        # Gradle says nothing of tests that pass.
        tally.unlisted = any(state not in ("NO-SOURCE", "SKIPPED") for state in states)
    return tally if states or totals or tally.broke else None
