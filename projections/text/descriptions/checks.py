"""The wording of checks and landings."""

from events.base import Event
from events.check_results import (
    BaselineResult,
    CheckNotMade,
    HindsightResult,
    JudgedResult,
    PlanResult,
    QuickResult,
)
from events.checks import (
    CheckFinished,
    CheckRequested,
    DeliveredBranch,
    LagChanged,
    LandingFinished,
    LandingRequested,
    SelectedTestsPassed,
)
from events.hosts import MissionSent
from projections.folds.checks import baseline_result, check_result
from projections.rules.judging import is_owners_alone
from projections.text.descriptions.description import Description, watched
from projections.text.formatting import one_line
from projections.text.plurals import counted
from projections.text.wording import render


def about_check(event: Event) -> Description | None:
    match event:
        case CheckRequested():
            return Description(f"{event.kind}: {event.line}")
        case CheckFinished(result=CheckNotMade(error) | BaselineResult(error=error)) if error:
            return Description(f"the check could not be made: {error}")
        case CheckFinished(result=HindsightResult(counts=counts)):
            return Description(
                f"the new tests, on the code from before the second opinion: {counts}"
            )
        case CheckFinished(result=BaselineResult() as baseline):
            return _baseline(baseline)
        case CheckFinished(result=PlanResult() as plan):
            return _plan(plan)
        case CheckFinished(result=JudgedResult() as check):
            return _round(check)
        case SelectedTestsPassed(found=found):
            text = f"the selected tests pass ({found.counts}); the whole suite is running"
            return watched(text, "the selected tests passed, while the whole suite went on")
    return None


def about_landing(event: Event) -> Description | None:
    match event:
        case LandingRequested(catch_up=True):
            return Description("catching up with its branch and its base")
        case LandingRequested(batch=batch) if batch:
            return Description(f"landing in a batch of {', '.join(batch)}")
        case LandingRequested():
            return Description(f"delivering tree {event.tree[:12]}")
        case LandingFinished():
            return _landing(event)
        case MissionSent(error=error) if error:
            return Description(f"it could not be sent to its host: {error}")
        case MissionSent():
            return Description(f"sent to its host, to start from {event.onto[:12]}")
        case LagChanged():
            return Description(str(event.lag or f"{event.branch} has caught up with its base"))
    return None


def _landing(event: LandingFinished) -> Description:
    match event:
        case LandingFinished(delivered=DeliveredBranch() as own):
            pushed = f", and pushed to {own.remote}" if own.pushed else ""
            return watched(f"committed on {own.branch} as {own.commit[:12]}{pushed}")
        case LandingFinished(result="landed"):
            checked = f", in a batch that passed on {event.tip[:12]}" if event.tip else ""
            return watched(f"landed on {event.branch} as {event.commit[:12]}{checked}")
        case LandingFinished(result="red"):
            failing = render(event.detail or "")
            return watched(f"its batch is red, and will be split: {failing}".removesuffix(": "))
        case LandingFinished(result="left_out"):
            return watched("left out of its batch, to be merged and checked alone")
        case LandingFinished(result="merged"):
            clash = f", with conflicts in {', '.join(event.conflicts)}" if event.conflicts else ""
            return watched(f"merged with the latest on {event.branch}{clash}")
    return Description(f"landing {event.result}: {render(event.detail or '')}".removesuffix(": "))


def _baseline(check: BaselineResult) -> Description:
    shared = ", from another check of this tree" if check.shared else ""
    lines = [f"baseline check: {baseline_result(check)}{shared}"]
    lines += [f"already failing: {name}" for name in check.failing[:10]]
    if not check.failing and (said := check.digest.strip()):  # It may have crashed.
        lines.append(f"its last line: {one_line(said.splitlines()[-1], 200)}")
    held = [each for each in check.inherited if not each.committed][:10]
    lines += [f"{each}. A pass needs it restored or allowed" for each in held]
    lines += [f"checkpoints and rollback do not cover {it}" for it in check.uncovered[:10]]
    ending = "timed out" if check.exit_code is None else f"exited {check.exit_code}"
    why = f"before any work, the test command {ending}{_counts(check)}"
    return watched("\n  ".join(lines), why)


def _plan(check: PlanResult) -> Description:
    result = check_result(check) + _scope(check)
    if check.green:
        why = f"the plan's tests were run, and found usable{_counts(check)}"
        return Description(f"plan check: {result}", why=why)
    return watched(f"plan check: {result}", f"the plan's check was {result}")


def _round(check: JudgedResult) -> Description:
    name, result = "quick check" if isinstance(check, QuickResult) else "check", check_result(check)
    if check.otherwise_green and not is_owners_alone(check):
        result = f"green but for {counted(len(check.weakenings), 'change')} to the tests"
        result += (
            f", such as {check.weakenings[0]}"
            if check.weakenings[1:]
            else f": {check.weakenings[0]}"
        )
    result += _scope(check)
    deleted = ", ".join(path for path, how in check.touched.items() if how == "D")
    text = f"{name}: {result}" + (f"\n  deleted: {deleted}" if deleted else "")
    return watched(text, f"the {name} was {result}")


def _scope(check: JudgedResult) -> str:
    return "" if check.runs else "; only selected tests were run"


def _counts(check: BaselineResult | PlanResult) -> str:
    return f" ({check.counts})" if check.counts.runner else ""
