"""The wording of a check's verdict."""

from events.causes import verdicts
from projections.text.phrases.template import Phrases


def _baseline_ran(cause: verdicts.BaselineRan) -> str:
    ending = "timed out" if cause.exit_code is None else "exit {exit_code}"
    return ending + (", {counts}" if cause.counts.runner else "")


PHRASES: Phrases = {
    verdicts.TestWeakened: "{weakening}",
    verdicts.TestsFailed: lambda cause: "{counts}: {names:join=, }" if cause.names else "{counts}",
    verdicts.ExitedWith: "exit {exit_code}",
    verdicts.CheckGreen: lambda cause: (
        "green ({counts})" if cause.counts.runner else "green (exit 0)"
    ),
    verdicts.CheckRed: "red: {findings:clauses}",
    verdicts.BaselineRan: _baseline_ran,
}
