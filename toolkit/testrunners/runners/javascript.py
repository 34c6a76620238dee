"""Readers for Jest, Vitest, Mocha and node:test."""

import re
from itertools import zip_longest

from toolkit.testrunners.runners.tally import WORDS, Outline, Tally, TestStatus
from toolkit.testrunners.text import line

_MARKS: dict[str, TestStatus] = {
    **dict.fromkeys("✓✔√", "passed"),
    **dict.fromkeys("✕✖×", "failed"),
    **dict.fromkeys("○✎↓□﹣-", "skipped"),
}
_DURATION = re.compile(r" (?:\([\d.]+ ?m?s\)|[\d.]+ms)(?: \(retry x\d+\))?$")
_SCRIPT = re.compile(r"(?:/.*|(?=\S*(?:test|spec))\S+)\.[cm]?[jt]sx?")


def _untimed(title: str) -> str:
    return _DURATION.sub("", title)


_JEST_TOTALS = line(r"Tests: ++(.*\d total)$")
_JEST_LINE = line(
    r" ?(?:PASS|FAIL) +(?P<file>.+)|  ● (?P<failure>.+)|(?P<again>Summary of all failing tests)"
    r"|(?P<end>Test Suites: .*)|(?P<indent>  ++)(?:(?P<mark>[✓√✕×○✎]) )?(?P<title>.+)"
)


def read_jest(text: str) -> Tally | None:
    totals = _JEST_TOTALS.findall(text)
    if not totals:
        if "process.exit called with" in text and "●" in text:
            return Tally("jest", finished=False)
        return Tally("jest") if "\nNo tests found, exiting with code" in text else None
    tally = Tally("jest", partial='Jest: "' in text or "Jest: Coverage" in text)
    for summary in totals:
        tally.add_summary(summary, WORDS)
    file, outline, listing, repeating = "", Outline(), False, False
    for match in _JEST_LINE.finditer(text):
        if match["again"] or match["end"]:
            repeating, listing = bool(match["again"]), False
            tally.partial |= " of " in match[0] and "failed" in match[0] and "skip" not in match[0]
        elif repeating:
            continue
        elif match["file"]:
            file, outline, listing = _untimed(match["file"]).removeprefix("./"), Outline(), True
        elif match["failure"]:
            listing = False
            if match["failure"] == "Test suite failed to run":
                tally.record_broken(file)
            elif match["failure"] != "Console":
                tally.names["failed"].append(f"{file} > {match['failure'].replace(' › ', ' > ')}")
        elif listing:
            outcome, title = _MARKS.get(match["mark"]), _untimed(match["title"])
            if outcome == "skipped":
                title = title.partition(" ")[2]  # After `skipped` or `todo`.
            name = outline.enter(len(match["indent"]), title)
            if outcome in ("passed", "skipped"):
                tally.names[outcome].append(f"{file} > {name}")
    return tally


_VITEST_TOTALS = line(r" ++Tests  (no tests|\d.*\(\d+\))$")
_VITEST_START = line(r" RUN  v\d")
_VITEST_FAILURE = line(r" FAIL  (.+)")
_VITEST_VERBOSE = line(r" ([✓↓□]) (.+ > .+)")


def read_vitest(text: str) -> Tally | None:
    totals, starts = _VITEST_TOTALS.findall(text), len(_VITEST_START.findall(text))
    if not totals and not starts:
        return None
    tally = Tally("vitest", finished=len(totals) + text.count("No test files found") >= starts)
    tally.partial = "Unhandled Error" in text or "ERROR: Coverage for" in text
    for summary in totals:
        before = tally.counts.total()
        tally.add_summary(summary, WORDS)
        if planned := re.search(r"\((\d{1,9})\)$", summary):
            ran = tally.counts.total() - before
            tally.partial |= ran < int(planned[1]) and "expected fail" not in summary
    for name in _VITEST_FAILURE.findall(text):
        file, suite_failed, _ = name.partition(" [ ")
        if suite_failed and " > " not in file and name.endswith(" ]"):
            tally.record_broken(file)
        else:
            tally.names["failed"].append(name)
    for mark, name in _VITEST_VERBOSE.findall(text):
        tally.names[_MARKS[mark]].append(_untimed(name))
    return tally


_MOCHA_TOTALS = line(r"  \d+ passing \(\d+\w+\)(?:\n  \d+ pending)?(?:\n  \d+ failing)?$")
_MOCHA_LINE = line(r"(  ++)(?!at )(?:([✓✔√-]) )?(.+)")
_PRINTED_OBJECT = line(r"(?:\S.*)?[{\[](?:\n .*)++\n[}\]]")
# The title's parts come one to a line, further and further in, and a colon ends the last.
_MOCHA_FAILURE = line(r"  \d+\) ((?:.*\n {5,}+(?=\S)){0,20}?.*):$")


def read_mocha(text: str) -> Tally | None:
    totals = list(_MOCHA_TOTALS.finditer(text)) if " passing (" in text else []
    if not totals:
        return Tally("mocha", broke=True) if "Exception during run:" in text else None
    tally, start = Tally("mocha"), 0
    for summary, following in zip(totals, [*totals[1:], None], strict=True):
        tally.add_summary(summary[0], WORDS)
        _name_from_mocha_list(text[start : summary.start()], tally)
        start = summary.end()
        if "failing" in summary[0]:
            end = following.start() if following else len(text)
            for title in _MOCHA_FAILURE.findall(text, start, end):
                name = " > ".join(map(str.strip, title.split("\n")))
                (tally.broken if '" hook' in name else tally.names["failed"]).append(name)
    return tally


def _name_from_mocha_list(listing: str, tally: Tally) -> None:
    outline = Outline()
    lines = _MOCHA_LINE.findall(_PRINTED_OBJECT.sub("", listing))
    for (indent, mark, title), following in zip_longest(lines, lines[1:], fillvalue=("",) * 3):
        if mark:
            tally.names[_MARKS[mark]].append(outline.enter(len(indent), _untimed(title)))
        # What tests print lands in the list too. A suite's title has a line under it, further in.
        elif following[0] == indent + "  ":
            outline.enter(len(indent), title)


_NODE_TOTALS = line(
    r"[#ℹ] tests \d+\n(?:. suites \d+\n)?. pass (\d{1,9})\n. fail (\d{1,9})\n"
    r". cancelled (\d{1,9})\n. skipped (\d{1,9})\n. todo (\d{1,9})"
)
_TAP_LINE = line(
    r"(?P<indent> *+)(?:# Subtest: (?P<opens>.*)|(?P<verdict>ok|not ok) \d+ - (?P<title>.*)"
    r"(?P<suite>\n *+---\n.*\n *+type: 'suite')?)"
)
_SPEC_LINE = line(
    r"(?P<again>✖ failing tests:)|ℹ tests \d|(?P<indent> *+)(?P<mark>[▶✔✖﹣⚠]) (?P<title>.*)"
)
_DIRECTIVE = re.compile(r" # (?:SKIP|TODO)\b.*", re.IGNORECASE)
_SPEC_ENDING = re.compile(r" \([\d.]+ms\)( # .*)?$")


def read_node(text: str) -> Tally | None:
    totals = _NODE_TOTALS.findall(text)
    if not totals:
        return Tally("node:test", finished=False) if "\n# Subtest: " in text else None
    tally = Tally("node:test")
    for passes, failures, cancelled, skipped, todo in totals:
        tally.counts["passed"] += int(passes)
        tally.counts["failed"] += int(failures) + int(cancelled)
        tally.counts["skipped"] += int(skipped) + int(todo)
    (_name_from_tap if "\n# tests " in text else _name_from_spec)(text, tally)
    # A file that reports no test is itself reported as one, which passes if the file exits 0.
    passed, failed = tally.names["passed"], tally.names["failed"]
    for names, files in ((passed, tally.hollow), (failed, tally.broken)):
        files += filter(_SCRIPT.fullmatch, names)
        names[:] = [name for name in names if not _SCRIPT.fullmatch(name)]
    tally.counts["passed"] = max(0, tally.counts["passed"] - len(tally.hollow))
    tally.broke = bool(tally.broken)
    return tally


def _name_from_tap(text: str, tally: Tally) -> None:
    outline = Outline()
    for match in _TAP_LINE.finditer(text):
        title, directives = _DIRECTIVE.subn("", match["opens"] or match["title"] or "")
        name = outline.enter(len(match["indent"]), re.sub(r"\\([#\\])", r"\1", title))
        if match["verdict"] and not match["suite"]:
            verdict: TestStatus = "passed" if match["verdict"] == "ok" else "failed"
            tally.names["skipped" if directives else verdict].append(name)


def _name_from_spec(text: str, tally: Tally) -> None:
    outline, repeating = Outline(), False
    groups: set[str] = set()
    for match in _SPEC_LINE.finditer(text):
        if not match["mark"]:
            repeating = bool(match["again"])
            continue
        ending = _SPEC_ENDING.search(match["title"])
        title = match["title"][: ending.start()] if ending else match["title"]
        name = outline.enter(len(match["indent"]), title)
        if match["mark"] == "▶":
            groups.add(name)
        elif name in groups:
            continue
        elif ending and ending[1]:
            tally.names["skipped"].append(name)
        elif not (repeating and match["mark"] == "✖"):
            tally.names[_MARKS.get(match["mark"], "skipped")].append(name)
