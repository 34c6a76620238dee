"""The report contract: every way in which a report falls short of it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from toolkit.subagent_reports.command_log import CommandLog, Ran
from toolkit.subagent_reports.documents import (
    DocumentError,
    described,
    is_text,
    load_yaml,
    misspellings,
    shown,
    wrong_field,
)
from toolkit.subagent_reports.sources import Sources

SECTIONS = ("report-header", "confidence", "risks", "evidence")
CONFIDENCES = ("High", "Medium", "Low")
GRADES = {
    "E0": "a claim with nothing behind it",
    "E1": "second hand: a comment, a ticket or a note says so",
    "E2": "inferred from a source that does not show it directly",
    "E3": "seen directly in the primary source: the code, the spec or the data",
    "E4": "observed by running or measuring it",
    "E5": "confirmed in two independent ways",
}
STRONG_GRADES = ("E3", "E4", "E5")
TEMPLATE = """\
report-header:
  bottom-line: "The answer, in a sentence or two."
  decision-needed: "What the reader must decide, or None."
confidence:
  value: Medium  # High, Medium or Low
risks:
  - "What could be wrong, or was not checked."  # or: risks: []
evidence:
  - {source-uri: path/in/the/workspace, grade: E3}
  - {command: "a command exactly as you ran it", exit-code: 0}
"""

_EVIDENCE_KEYS = ("source-uri", "grade", "command", "exit-code", "claim")
_PLACE_IN_FILE = re.compile(r"(#[^#/]*+|:\d++([-:]\d++)?)$")

Fields = Mapping[Any, object]


def violations(text: str, sources: Sources, ran: Ran | None = None) -> list[str]:
    """The ways in which a report breaks the contract.

    Empty for a valid report. With `ran`, claimed commands are held against it.
    """
    try:
        report = load_yaml(text)
    except DocumentError as error:
        return [str(error)]
    if not isinstance(report, dict):
        return [f"a report is a mapping of {', '.join(SECTIONS)}; found {described(report)}"]
    log = None if ran is None else CommandLog(ran)
    return [
        *_header(report),
        *_confidence(report),
        *_risks(report),
        *_evidence(report, sources, log),
    ]


def _header(report: Fields) -> Iterator[str]:
    header = report.get("report-header")
    if not isinstance(header, dict):
        yield wrong_field(report, "report-header", "a mapping of bottom-line and decision-needed")
        return
    if not is_text(header.get("bottom-line")):
        yield wrong_field(header, "report-header.bottom-line", "text that is not empty")
    if "decision-needed" not in header or not isinstance(header["decision-needed"], str | None):
        yield wrong_field(header, "report-header.decision-needed", 'text, such as "None"')


def _confidence(report: Fields) -> Iterator[str]:
    confidence, evidence = report.get("confidence"), report.get("evidence")
    entries = evidence if isinstance(evidence, list) else []
    if not isinstance(confidence, dict):
        yield wrong_field(report, "confidence", "a mapping such as {value: Medium}")
    elif confidence.get("value") not in CONFIDENCES:
        yield wrong_field(confidence, "confidence.value", "High, Medium or Low")
    elif confidence["value"] == "High" and not any(map(_is_strong, entries)):
        yield (
            "confidence.value: High needs evidence of grade E3 or above, or a command that "
            "succeeded; add some, or lower the confidence"
        )


def _is_strong(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    succeeded = "command" in entry and entry.get("exit-code") == 0
    sourced = "source-uri" in entry or "command" in entry
    return succeeded or (sourced and entry.get("grade") in STRONG_GRADES)


def _risks(report: Fields) -> Iterator[str]:
    risks = report.get("risks")
    if not isinstance(risks, list):
        yield wrong_field(report, "risks", "a list of texts, or [] if there are none")
        return
    for index, risk in enumerate(risks):
        if not isinstance(risk, str):
            yield f"risks[{index}]: must be text (quote it); found {described(risk)}"


def _evidence(report: Fields, sources: Sources, log: CommandLog | None) -> Iterator[str]:
    evidence = report.get("evidence")
    if not isinstance(evidence, list) or not evidence:
        yield wrong_field(report, "evidence", "a list that is not empty")
        return
    for index, entry in enumerate(evidence):
        yield from _entry(entry, f"evidence[{index}]", sources, log)


def _entry(entry: object, place: str, sources: Sources, log: CommandLog | None) -> Iterator[str]:
    forms = "{source-uri, grade}, {command, exit-code} or {claim, grade: E0}"
    if not isinstance(entry, dict):
        yield f"{place}: must be {forms}; found {described(entry)}"
        return
    # A misspelt key counts as given, so that its own violation names it.
    meant = entry.keys() | misspellings(entry, _EVIDENCE_KEYS).keys()
    has_source, has_command = "source-uri" in meant, bool(meant & {"command", "exit-code"})
    if has_source:
        yield from _source(entry, place, sources)
    if has_command:
        yield from _command(entry, place, log)
    if ("grade" in meant or not has_command) and entry.get("grade") not in tuple(GRADES):
        yield wrong_field(entry, f"{place}.grade", "one of E0 to E5")
    is_claim = entry.get("grade") == "E0" and is_text(entry.get("claim"))
    if not (has_source or has_command or is_claim):
        yield f"{place}: has neither a source-uri nor a command; it must be {forms}"


def _source(entry: Fields, place: str, sources: Sources) -> Iterator[str]:
    uri = entry.get("source-uri")
    if not isinstance(uri, str):
        yield wrong_field(entry, f"{place}.source-uri", "the path of a file in the workspace")
        return
    path = unquote(uri.removeprefix("file://")) if uri.startswith("file://") else uri
    if not (sources.find(path) or sources.find(_PLACE_IN_FILE.sub("", path))):
        yield f"{place}.source-uri: {shown(uri)} is not a file that exists in the workspace"


def _command(entry: Fields, place: str, log: CommandLog | None) -> Iterator[str]:
    command, exit_code = entry.get("command"), entry.get("exit-code")
    if not is_text(command):
        yield wrong_field(entry, f"{place}.command", "a command line")
    if not isinstance(exit_code, int):
        yield wrong_field(entry, f"{place}.exit-code", "a whole number, without quotes")
    elif log and isinstance(command, str) and (why := log.contradiction(command, exit_code)):
        yield f"{place}.command: {why}"
