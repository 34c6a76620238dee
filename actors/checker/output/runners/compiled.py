"""Readers for go test, cargo test and nextest."""

import re

from actors.checker.output.runners.tally import WORDS, Outcome, Tally
from actors.checker.output.text import line

_GO_LINE = line(
    r" *+--- (?P<word>PASS|FAIL|SKIP): (?P<test>\S+) \(|(?P<start>=== RUN )"
    r"|(?P<verdict>ok  |FAIL|\?   )\t(?P<package>\S+)(?P<note>.*)|(?P<crash>panic: |fatal error: )"
)


def read_go(text: str) -> Tally | None:
    if not any(sign in text for sign in ("\nok  \t", "\nFAIL\t", "\n?   \t")):
        return None
    tally = Tally("go test")
    tests: list[tuple[Outcome, str]] = []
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


def _close_go_package(tally: Tally, match: re.Match[str], tests: list[tuple[Outcome, str]]) -> None:
    package, note = match["package"], match["note"]
    subtests: dict[str, set[Outcome]] = {}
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


_CARGO_LINE = line(
    r"(?P<start>running \d+ tests?)$|test result: (?P<totals>.*)"
    r"|test (?P<test>.+?) \.\.\. (?P<word>ok|FAILED|ignored)\b"
    r"|failures:(?P<failures>(?:\n    .+)++)"
)
_CARGO_NOTE = re.compile(r" \(line \d+\)| - should panic| - compile(?: fail)?$")
_NEXTEST_TOTALS = line(r" ++Summary \[[^\]\n]*\] (\d+/)?\d+ tests? run: (.*)")
_NEXTEST_TEST = line(
    r" ++(?:TRY \d+ )?(PASS|LEAK|FAIL|SKIP|TIMEOUT|SIG[A-Z]+) \[[^\]\n]*\] (?:\([ \d/─]+\) )?(.+)"
)


def read_cargo(text: str) -> Tally | None:
    if "\nerror: test run failed" in text:
        return None  # These are nextest's quotations of the tests that failed.
    broke = "\nerror: could not compile `" in text
    if not broke and "\nrunning " not in text:
        return None
    tally, started, ended = Tally("cargo test", broke=broke), 0, 0
    for match in _CARGO_LINE.finditer(text):
        if match["start"]:
            started += 1
        elif match["totals"]:
            ended += 1
            tally.add_summary(match["totals"], WORDS)
        elif match["failures"]:
            names = match["failures"].split("\n    ")[1:]
            tally.names["failed"] += [_CARGO_NOTE.sub("", name) for name in names]
        elif match["word"] in ("ok", "ignored"):
            tally.names[WORDS[match["word"]]].append(_CARGO_NOTE.sub("", match["test"]))
    tally.finished = ended >= started
    # Without --no-fail-fast, the targets after the first failing one never run.
    tally.partial = "to rerun pass" in text and not re.search(r"targets? failed:|`--doc`", text)
    return tally if started or broke else None


def read_nextest(text: str) -> Tally | None:
    if " run: " not in text or not (totals := _NEXTEST_TOTALS.findall(text)):
        return None
    tally = Tally("nextest")
    for stopped_early, summary in totals:
        tally.partial |= bool(stopped_early)
        tally.add_summary(summary, WORDS)
    last_word = {name: word for word, name in _NEXTEST_TEST.findall(text)}
    for name, word in last_word.items():
        tally.names[WORDS.get(word, "failed")].append(name.replace(" ", "::", 1))
    return tally
