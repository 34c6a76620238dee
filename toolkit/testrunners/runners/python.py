"""Readers for pytest and unittest, which Django's runner also uses."""

import re
from collections.abc import Iterator, Mapping

from toolkit.testrunners.runners.tally import Tally, TestStatus
from toolkit.testrunners.text import line

_PYTEST_COUNTS: dict[str, TestStatus] = {
    "passed": "passed",
    "xpassed": "passed",
    "failed": "failed",
    "error": "failed",
    "errors": "failed",
    "skipped": "skipped",
    "xfailed": "skipped",
}
_PYTEST_WORDS = {word.upper(): outcome for word, outcome in _PYTEST_COUNTS.items()} | {
    "XPASS": _PYTEST_COUNTS["xpassed"],
    "XFAIL": _PYTEST_COUNTS["xfailed"],
}
_WORD = "PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS"
_PYTEST_LINE = line(
    r"(?:=+ )?(?P<totals>(?:no tests ran|\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed"
    r"|errors?|warnings?|subtests)[a-z\d, ]*) in [\d.]+(?:s| seconds))(?: \([\d:]+\))?(?: =+)?$"
    r"|=+ (?P<section>test session starts|short test summary info|FAILURES|ERRORS) =+$"
    r"|(?P<captured>-+ Captured )"
    r"|!+ (?P<stopped>[^!\n].*) !+$"
    r"|(?P<broke>_+ ERROR collecting |ImportError while loading conftest)"
    rf"|(?P<word>{_WORD}|SUBFAILED)(?:(?<=SUBFAILED)[\[(].*?[\])](?! \())? (?P<listed>.+)"
    rf"|\[gw\d+\] (?:\[[ \d%/]+\] )?(?P<worker_word>{_WORD}) (?P<worker_test>.+)"
    rf"|(?P<test>[^\s:]++::.+?) (?P<verbose_word>{_WORD})\b"
    r"|(?P<progress>[.FEsxXu,]++ ++\[100%\])$"
)
_PYTEST_SIGNS = (" passed", " failed", " skipped", " error", " deselected", " xfailed", " xpassed")
_NODE_ID = re.compile(r"[^:\[]++::[^\s\[]++(?:\[.*?\](?= - |$| ))?|\S+\.\w+(?= - |$)")
# How often the closing list gives each outcome of each test. Zero if only a verbose line does.
_Mentions = dict[tuple[TestStatus, str], int]


def pytest_variables(environment: Mapping[str, str]) -> dict[str, str]:
    theirs = environment.get("PYTEST_ADDOPTS", "")
    return {"PYTEST_ADDOPTS": f"-rfEsxXp --color=no {theirs}".strip()}


def read_pytest(text: str) -> Tally | None:
    if not any(sign in text for sign in ("== ", "no tests ran", "%]", "conftest", *_PYTEST_SIGNS)):
        return None
    tally = Tally("pytest", partial="\nFAIL Required test coverage" in text)
    seen = listing = stopped = False
    named: _Mentions = {}
    for match in _outermost_run(text):
        kind = match.lastgroup
        if kind == "totals":
            tally.add_summary(match["totals"], _PYTEST_COUNTS)
            _close_pytest_run(tally, named)
            seen, tally.finished, listing = True, True, False
        elif kind in ("section", "progress"):
            listing = match["section"] == "short test summary info"
            # Under -qq there are no totals, and the listing or a full bar is the last word.
            tally.finished = listing or kind == "progress"
            seen |= match["section"] not in ("FAILURES", "ERRORS")
        elif kind == "stopped":
            stopped = True
        elif kind == "broke":
            seen = tally.broke = True
        elif kind != "captured" and (listing or kind != "listed"):
            _note_pytest_test(match, named)
    for (outcome, _), times in named.items():
        tally.counts[outcome] += max(times, 1)
    _close_pytest_run(tally, named)
    tally.finished &= not stopped
    if seen and not tally.counts:
        for match in _PYTEST_LINE.finditer(text):
            tally.counts["passed"] += (match["progress"] or "").count(".")
    return tally if seen else None


def _outermost_run(text: str) -> Iterator[re.Match[str]]:
    """Skip the output of a pytest that a failing test ran and that pytest then quoted."""
    quoting = nested = False
    for match in _PYTEST_LINE.finditer(text):
        kind = match.lastgroup
        if nested:
            nested = kind != "totals"
        elif quoting and (kind == "progress" or match["section"] == "test session starts"):
            nested = True
        else:
            quoting = kind == "captured" or (quoting and kind not in ("totals", "section"))
            yield match


def _note_pytest_test(match: re.Match[str], named: _Mentions) -> None:
    word = match["word"] or match["worker_word"] or match["verbose_word"]
    test = _NODE_ID.match(match["listed"] or match["worker_test"] or match["test"])
    if test and not test[0].startswith("[") and (word == "ERROR" or "::" in test[0]):
        key = (_PYTEST_WORDS[word.removeprefix("SUB")], test[0])
        # Only the closing list repeats a test, once for each of its failures.
        named[key] = named.get(key, 0) + bool(match["listed"])


def _close_pytest_run(tally: Tally, named: _Mentions) -> None:
    """Count each test once, so that the total does not fall when it is fixed.

    pytest counts every failing subtest, and a test whose teardown fails as passed too.
    """
    for (outcome, name), times in named.items():
        if outcome == "passed" and ("failed", name) in named:
            tally.counts[outcome] -= 1
            continue
        tally.counts[outcome] -= max(times - 1, 0)
        (tally.names[outcome] if "::" in name else tally.broken).append(name)
    tally.counts = +tally.counts
    named.clear()


_UNITTEST_TOTALS = line(r"Ran (\d{1,9}) tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN)(.*)")
_UNITTEST_TEST = r"(\w++) \(([\w.]++)\)"
_UNITTEST_FAILURE = line(rf"(?:FAIL|ERROR|UNEXPECTED SUCCESS): {_UNITTEST_TEST}")
# A test's docstring comes on a line of its own, and what it prints comes before its verdict.
_UNITTEST_VERBOSE = line(
    rf"{_UNITTEST_TEST}(?:\n.*?)? \.\.\. |(ok|skipped .*|expected failure)$|(?:FAIL|ERROR)$"
)
_UNITTEST_NOT_A_TEST = re.compile(r"\._FailedTest\.|\.(?:setUp|tearDown)(?:Class|Module)$")
_UNITTEST_VERDICT = re.compile(r"ok$|skipped |expected failure$", re.MULTILINE)


def read_unittest(text: str) -> Tally | None:
    totals = _UNITTEST_TOTALS.findall(text)
    if not totals:
        return None
    tally = Tally("unittest", broke="unittest.loader._FailedTest" in text)
    failures = [_unittest_id(*found) for found in _UNITTEST_FAILURE.findall(text)]
    for name in dict.fromkeys(failures):
        (tally.broken if _UNITTEST_NOT_A_TEST.search(name) else tally.names["failed"]).append(name)
    for ran, details in totals:
        count = {key: int(n) for key, n in re.findall(r"[(,] ?([a-z ]+)=(\d{1,9})", details)}
        failed = sum(count.get(key, 0) for key in ("failures", "errors", "unexpected successes"))
        skipped = count.get("skipped", 0) + count.get("expected failures", 0)
        tally.counts["failed"] += failed
        tally.counts["skipped"] += skipped
        tally.counts["passed"] += int(ran) - failed - skipped
    # Each failing subtest, and each failing class fixture, is a failure but not a test that ran.
    tests = {name for name in failures if not name.endswith(("Class", "Module"))}
    tally.counts["passed"] = max(0, tally.counts["passed"] + len(failures) - len(tests))
    tally.counts["failed"] = max(0, tally.counts["failed"] - len(failures) + len(set(failures)))
    running = None
    for match in _UNITTEST_VERBOSE.finditer(text):
        verdict = match[3]
        if match[1]:
            running = _unittest_id(match[1], match[2])
            inline = _UNITTEST_VERDICT.match(text, match.end())
            verdict = inline[0] if inline else None
        if running and verdict:
            tally.names["passed" if verdict == "ok" else "skipped"].append(running)
            running = None
    return tally


def _unittest_id(method: str, owner: str) -> str:
    """Python 3.11 began to repeat the method inside the brackets."""
    return owner if owner.endswith(f".{method}") else f"{owner}.{method}"
