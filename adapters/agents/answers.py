"""The typed part of an agent's last message."""

import json
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from adapters.agents.prose_caveats import caveats_in
from events.values import Report
from projections.worker_account import CAVEATS_MAX, LATER

FENCE = "```"
REPORT_FENCE = f"{FENCE}automata-report"
SUMMARY_CHARS = 4000
DETAIL_CHARS = 2000
CAVEAT_CHARS = 500


def last_object(text: str) -> tuple[dict[str, Any] | None, str]:
    """The JSON object that the text ends with, fenced or bare, and the text before it."""
    before, body = "", text.strip()
    if body.endswith(FENCE):
        before, _, fenced = f"\n{body.removesuffix(FENCE)}".rpartition(f"\n{FENCE}")
        body = fenced.partition("\n")[2]  # The fence's own line names the language.
    try:
        found = json.loads(body, strict=False)
    except (ValueError, RecursionError):
        return None, text
    return (found, before) if isinstance(found, dict) else (None, text)


def report_in(text: str) -> Report:
    """The worker's report in its last message.

    A message with no report, or a malformed one, is only a summary.
    """
    message, after = text, ""
    if REPORT_FENCE in text:  # Its block may stand anywhere, and may not have been closed.
        before, _, rest = text.rpartition(REPORT_FENCE)
        block, _, after = rest.partition(f"\n{FENCE}")
        message = f"{before}\n{REPORT_FENCE}{block}\n{FENCE}"
    found, prose = last_object(message)
    listed, withdrawn = (_items((found or {}).pop(key, None)) for key in ("caveats", "withdrawn"))
    try:
        report = msgspec.convert(found, Report)
        summary = report.summary or f"{prose}{after}".strip()
    except msgspec.ValidationError:
        report, summary = Report(), text.strip()
    caveats = (" ".join(str(each).split()) for each in listed or caveats_in(summary))
    return Report(
        report.status,
        summary[:SUMMARY_CHARS],
        report.detail[:DETAIL_CHARS],
        tuple(each[:CAVEAT_CHARS] for each in caveats if each)[:CAVEATS_MAX],
        tuple(number for number in range(1, CAVEATS_MAX + 1) if str(number) in map(str, withdrawn)),
        report.commit_message[:SUMMARY_CHARS],
    )


def report_of(messages: Iterable[str]) -> Report:
    """The report of a turn that a hook sent back. The replies to the hook only add to it."""
    reports = list(map(report_in, messages))
    appeal = next((each for each in reversed(reports) if each.status != "done"), reports[-1])
    return replace(
        appeal,
        summary=LATER.join(filter(None, (each.summary for each in reports)))[:SUMMARY_CHARS],
        caveats=tuple(dict.fromkeys(caveat for each in reports for caveat in each.caveats)),
        withdrawn=tuple(sorted({number for each in reports for number in each.withdrawn})),
    )


def _items(value: object) -> list[object]:
    """A field that should be a list. Its shape must not cost the report its status."""
    return list(filter(None, value if isinstance(value, list) else [value]))
