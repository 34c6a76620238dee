"""The whole run of a check that waited only for a ruling on changed tests, to be judged again."""

from actors.checker.verification.check import Check
from actors.checker.verification.shell import Run
from events.check_results import FullResult

FRESH_SECONDS = 900  # An owner may answer days later, and the machine may have changed by then.


def runs_before_ruling(check: Check) -> list[Run]:
    """Empty unless they were made a moment ago, here, of this very tree and command."""
    work, request, mission = check.work, check.request, check.work.mission
    last, receipt = work.previous, mission.checks.finished
    if not (isinstance(last, FullResult) and last.otherwise_green and receipt):
        return []
    is_same_command = request.kind == "full" and not request.added and work.baseline.results
    is_same_tree = work.tested == last.tested == last.tree
    is_undisturbed = not (
        mission.turns.turn_since_check or mission.delivery.remake or mission.checks.not_made
    )
    is_here = receipt.actor.endswith(f"@{work.site.host}") and work.site.blob(last.output).exists()
    is_fresh = request.time - receipt.time < FRESH_SECONDS
    if not (is_same_command and is_same_tree and is_undisturbed and is_here and is_fresh):
        return []
    output = work.site.blob(last.output).read_text("utf-8", "replace")
    return [Run(last.exit_code, work.results_of(last), output, seconds=last.seconds)] * last.runs
