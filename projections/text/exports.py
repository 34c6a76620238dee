"""Projections as the files under `.automata/`."""

from typing import Any

import msgspec

from projections import analysis, effectiveness
from projections.state import State
from projections.text.json_reports import health_report, purpose_report, status_report

EXPORTED_MAX = 200  # The file is rewritten as work goes on. Its history has the earlier ones.


def pretty(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def exports(state: State, *, opinions: bool = True) -> dict[str, bytes]:
    """Path below `.automata/` -> content."""
    files = {"state/missions.json": pretty(status_report(state, EXPORTED_MAX))}
    files["state/health.json"] = pretty(health_report(state))
    if state.purpose.revisions or state.improvements.latest:
        files["state/purpose.json"] = pretty(purpose_report(state))
    if latest := state.analyses.get(state.last_worker):
        files["run/session-analysis.json"] = pretty(analysis.report(latest))
    if turn := state.last_report:
        summary = state.missions[turn.mission].turns.summary
        files["state/session-summary.md"] = f"# {turn.mission}\n\n{summary}\n".encode()
    if opinions and (count := len(state.effectiveness.packed)):
        triggers = state.effectiveness.latest(count)
        rows = map(effectiveness.row, triggers)  # One at a time, for there may be thousands.
        files["state/trigger-effectiveness.jsonl"] = msgspec.json.Encoder().encode_lines(rows)
    return files
