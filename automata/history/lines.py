"""Every event in a line, the bookkeeping too, for a reader who wants to see all of it."""

import time

import msgspec

from events.base import Event
from events.check_results import BaselineResult, CheckNotMade, HindsightResult, PlanResult
from events.checks import CheckFinished, CheckRequested, LagChanged, LandingFinished
from events.missions import LeaseGranted
from events.opinions import ReviewBriefed, TriggerMeasured
from events.owner import BudgetChanged, MissionSuspended, Steered
from events.system import ActorStarted, HistoryLost, LogCreated, SupervisorStarted, Unreadable
from events.turns import Spent, ToolCalled, ToolFinished, TurnEnded, TurnStarted
from projections.folds.checks import check_result
from projections.text.log_json import with_words
from projections.text.plurals import counted
from projections.text.sentences import one_line, sentence

PLUMBING = frozenset({*Event.__struct_fields__, "type", "mission", "step", "epoch", "causes"})
LINE_CHARS = 300


def mission_of(event: Event) -> str:
    """Empty for an event about the whole workspace."""
    return str(getattr(event, "mission", ""))


def date_and_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))


def describe(event: Event) -> str:
    return (_about_work(event) or sentence(event) or _bookkeeping(event) or _fields(event)).strip()


def flattened(text: str) -> str:
    """A description on one line. The items that it lists below itself are joined by semicolons."""
    return one_line(text.replace(":\n  ", ": ").replace("\n  ", "; "), LINE_CHARS)


def log_line(event: Event) -> str:
    about = flattened(describe(event))
    when, mission = date_and_time(event.time), mission_of(event) or "-"
    return f"{event.seq:>6}  {when}  {mission:<5}  {event.type:<18}  {about}".rstrip()


def _about_work(event: Event) -> str | None:
    match event:
        case ToolCalled():
            return f"{event.tool} {event.target}"
        case ToolFinished():
            return f"failed: {event.error}" if event.error else "ok"
        case Spent():
            return f"the {event.role} spent {'about ' if event.estimate else ''}${event.usd:.4f}"
        case TurnStarted():
            return "in a new agent session" if event.fresh else "in the same agent session"
        case TurnEnded(ending="completed", report=report):
            said = report and (report.detail or report.summary)
            return f"the agent says ({report.status}): {said}" if report and said else "completed"
        case LagChanged():
            return str(event.lag or f"{event.branch} has caught up with its base")
        case CheckRequested():
            return f"{event.kind}: {event.command}"
        case CheckFinished(result=CheckNotMade(error) | BaselineResult(error=error)) if error:
            return f"the check could not be made: {error}"
        case CheckFinished(result=HindsightResult(counts=counts)):
            return f"the new tests, on the code from before the second opinion: {counts}"
        case CheckFinished(result=PlanResult() as plan):
            return f"plan check: {check_result(plan)}"
    return None


def _bookkeeping(event: Event) -> str | None:
    match event:
        case SupervisorStarted():
            return f"{'a standing fleet' if event.standing else 'one run'} on {event.host}"
        case ActorStarted():
            return f"the {event.actor} started"
        case LogCreated():
            return f"the log of workspace {event.workspace} began"
        case HistoryLost():
            return "later events were lost, and the log goes on from here"
        case MissionSuspended():
            return "its run ended"
        case LeaseGranted():
            return f"taken up on {event.host}"
        case ReviewBriefed():
            return f"{counted(len(event.facts), 'fact')} for the reviewer"
        case TriggerMeasured():
            found = "found a real defect" if event.defect_found else "showed no defect"
            added = counted(len(event.tests_added), "new test")
            return f"the second opinion {found} ({added}, {event.effectiveness} activity)"
        case LandingFinished(result="landed"):
            return f"landed on {event.branch} as {event.commit[:12]}"
        case LandingFinished():
            return f"landing {event.result}: {event.detail}".removesuffix(": ")
        case Steered():
            return f"you said: {event.text}"
        case BudgetChanged():
            cap = "the cap" if event.mission else "the daily cap"
            return f"{cap} is now " + ("lifted" if event.usd is None else f"${event.usd:.2f}")
        case Unreadable():
            return f"{event.error}: {event.raw}"
    return None


def _fields(event: Event) -> str:
    """For a type that has no sentence."""
    shown = (
        f"{name}: {value if isinstance(value, str) else msgspec.json.encode(value).decode()}"
        for name, value in msgspec.to_builtins(with_words(event)).items()
        if name not in PLUMBING
    )
    return ", ".join(one_line(field, 120) for field in shown)
