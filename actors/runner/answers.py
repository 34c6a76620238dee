"""The typed part of an agent's last message."""

import json
from typing import Any

import msgspec

from events.values import Report

FENCE = "```"
SUMMARY_CHARS = 4000
DETAIL_CHARS = 2000


def last_object(text: str) -> tuple[dict[str, Any] | None, str]:
    """The JSON object that the text ends with, fenced or bare, and the text before it."""
    before, body = "", text.strip()
    if body.endswith(FENCE) and (start := body.rfind(f"\n{FENCE}", 0, -len(FENCE)) + 1) >= 0:
        before, body = body[:start], body[start : -len(FENCE)].partition("\n")[2]
    try:
        found = json.loads(body, strict=False)
    except (ValueError, RecursionError):
        return None, text
    return (found, before) if isinstance(found, dict) else (None, text)


def report_in(text: str) -> Report:
    """A message with no report, or a malformed one, is only a summary."""
    head, marker, tail = text.rpartition(f"{FENCE}automata-report")
    block, _, after = tail.partition(f"\n{FENCE}")
    found, prose = last_object(f"{head}\n{marker}{block}\n{FENCE}" if marker else text)
    try:
        report = msgspec.convert(found, Report)
    except msgspec.ValidationError:
        return Report(summary=text.strip()[:SUMMARY_CHARS])
    summary = report.summary or (prose + (after if marker else "")).strip()
    return Report(report.status, summary[:SUMMARY_CHARS], report.detail[:DETAIL_CHARS])
