"""The gate at SubagentStop: a generated subagent needs a valid report to stop."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from toolkit.subagent_reports.command_log import Ran
from toolkit.subagent_reports.contract import TEMPLATE, violations
from toolkit.subagent_reports.definitions import is_generated
from toolkit.subagent_reports.documents import DocumentError, shown
from toolkit.subagent_reports.report_search import inline_report, named_files, read_report
from toolkit.subagent_reports.sources import Sources

SEND_BACKS_MAX = 3
FAULTS_SHOWN_MAX = 20
MISSING = "the last message holds no report, and names no report file in the workspace"


class ReportGate:
    """Judges the payload of a SubagentStop hook, and counts how often it has refused."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace.resolve()
        self._refusals: Counter[str] = Counter()

    def objection(self, payload: Mapping[str, Any], ran: Ran | None) -> str | None:
        """The reason to send the subagent back, or None to let it stop.

        `ran` holds the mission's command lines and exit codes, oldest first; None outside one.
        """
        faults = self.faults(payload, ran)
        if not faults:
            return None
        refusals = self.count_refusal(payload)
        return _reason(faults, refusals) if refusals <= SEND_BACKS_MAX else None

    def faults(self, payload: Mapping[str, Any], ran: Ran | None) -> list[str]:
        """What is wrong with a generated subagent's report, however often it was sent back."""
        name, message = payload.get("agent_type"), str(payload.get("last_assistant_message") or "")
        cwd = Path(str(payload.get("cwd")))
        if not cwd.is_relative_to(self._workspace):
            cwd = self._workspace
        if not isinstance(name, str) or not is_generated(name, self._workspace, cwd):
            return []
        sources = Sources(self._workspace, cwd)
        if report := inline_report(message):
            return violations(report, sources, ran)
        reports, others = {}, []
        for file in named_files(message):
            try:
                reports[file] = read_report(file, sources)
            except DocumentError as error:  # No fault beside a report: any file may be mentioned.
                others.append(f"{shown(file)} is no report: {error}")
        if not reports:
            return [MISSING, *others]
        return [
            f"{file}: {violation}"
            for file, text in reports.items()
            for violation in violations(text, sources, ran)
        ]

    def count_refusal(self, payload: Mapping[str, Any]) -> int:
        """How many of this subagent's reports have been refused, this one included."""
        self._refusals[identity(payload)] += 1
        return self._refusals[identity(payload)]


def identity(payload: Mapping[str, Any]) -> str:
    """The same for each stop of one subagent, and for no other's."""
    return repr([payload.get(key) for key in ("session_id", "agent_type", "agent_id")])


def _reason(faults: list[str], refusals: int) -> str:
    listed = [f"- {fault}" for fault in faults[:FAULTS_SHOWN_MAX]]
    if len(faults) > FAULTS_SHOWN_MAX:
        listed.append(f"- and {len(faults) - FAULTS_SHOWN_MAX} more")
    return "\n".join(
        [
            f"Your report was not accepted (sent back {refusals} of {SEND_BACKS_MAX} times):",
            *listed,
            "Your caller sees only your last message, so give your whole answer again. End it "
            "with the report in this form, or with `Report: PATH` for a .yaml file that holds it. "
            "Cite only what you really read or ran.",
            f"```yaml\n{TEMPLATE}```",
        ]
    )
