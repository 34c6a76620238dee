"""Readers for cargo test and nextest."""

import re
from collections.abc import Mapping

from toolkit.testrunners.runners.tally import WORDS, Tally
from toolkit.testrunners.text import line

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


def cargo_variables(_: Mapping[str, str]) -> dict[str, str]:
    return {"CARGO_TERM_COLOR": "never"}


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
