"""One mission's story: a chapter for each turn, with the calls in it and the check after it."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from automata.dashboard.authorship import Authorship
from events.base import Event, StepEvent
from events.check_results import (
    BaselineResult,
    CheckNotMade,
    CommandResult,
    JudgedResult,
    TreeResult,
)
from events.checks import CheckFinished, CheckRequested, LandingRequested, SelectedTestsPassed
from events.missions import LeaseGranted, MissionEnded, PlanAccepted, SpecVerified, TestChangeRuled
from events.opinions import DirectionsGiven, OpinionRequested, ReviewBriefed
from events.owner import MissionQueued, MissionReverted, MissionSuspended, RolledBack
from events.pulls import RevisionStarted
from events.turns import (
    GrantUsed,
    OwnerHeard,
    Spent,
    ToolCalled,
    ToolDenied,
    ToolFinished,
    TurnEnded,
    TurnRequested,
    TurnStarted,
)
from projections.folds.missions import INTENTS
from projections.rules.verdicts import is_for_the_judge
from projections.text.describe import describe
from projections.text.wording import render

UNTOLD = (
    GrantUsed,
    LeaseGranted,
    MissionQueued,
    MissionSuspended,
    OpinionRequested,
    OwnerHeard,
    PlanAccepted,
    ReviewBriefed,
)
TITLES = {
    "plan": "Plan",
    "review": "Second opinion",
    "verify": "Verifier",
    "arbitrate": "Arbiter",
    "scope": "Tests that failed before",
    "act": "Round {}",
    "revise": "Round {}, on the feedback",
    "steer": "Round {}, after your message",
    "directions": "Round {}, after the second opinion",
}


class Call(Struct):
    seq: int
    tool: str
    target: str
    done: bool = False
    error: str | None = None


class Chapter(Struct):
    seq: int
    title: str
    began: float
    ended: float
    round: int = 0
    cost_usd: float = 0.0
    calls: list[Call] = []
    entries: list[dict[str, Any]] = []
    before: str = ""  # Its diff is between these two trees.
    after: str = ""
    touched: dict[str, str] = {}
    green: bool | None = None
    awaits_ruling: bool = False
    failing: int | None = None  # None where the runner's output could not be read.


def chapters(events: Iterable[Event]) -> list[Chapter]:
    told: list[Chapter] = []
    open_calls: dict[str, Call] = {}
    rounds_begun: set[int] = set()
    tree, previewed = Authorship(), None
    for event in _worth_telling(events):
        title = _opens(event) or tree.step_begun_by(event)
        if isinstance(event, TurnRequested) and event.task == "act":
            if event.round in rounds_begun:
                title += ", continued"
            rounds_begun.add(event.round)
        if title or not told:
            told.append(Chapter(event.seq, title or "In the queue", event.time, event.time))
            told[-1].before = tree.last_seen
        if isinstance(event, SelectedTestsPassed):
            previewed = told[-1]
        # A round's verdict stays with it, though the reviewer and the judge have come between.
        is_late = isinstance(event, CheckFinished) and not title
        _add(previewed if previewed and is_late else told[-1], event, open_calls)
        previewed = None if isinstance(event, CheckFinished) else previewed
        tree.note(event)
    return told


def _worth_telling(events: Iterable[Event]) -> Iterator[Event]:
    """Neither bookkeeping, nor a late result of a step that another has replaced."""
    under_way = None
    for event in events:
        if isinstance(event, INTENTS):
            under_way = (event.step, event.epoch)
        is_late = isinstance(event, StepEvent) and (event.step, event.epoch) != under_way
        if not is_late and not isinstance(event, UNTOLD):
            yield event


def _opens(event: Event) -> str:
    """The title of the chapter that the event begins, if it begins one."""
    match event:
        case TurnRequested():
            return TITLES.get(event.task, "").format(event.round) or event.task.capitalize()
        case CheckRequested(kind="baseline"):
            return "Baseline"
        case LandingRequested():
            return "Catching up" if event.catch_up else "Landing"
        case RevisionStarted():
            return "Reopened for changes"
        case MissionReverted():
            return "Reverted by you"
        case RolledBack():
            return "Your rollback, undone" if event.round is None else "Rolled back by you"
    return ""


def _add(chapter: Chapter, event: Event, calls: dict[str, Call]) -> None:
    if isinstance(event, StepEvent | ToolCalled | ToolFinished):  # Not the owner's late answer.
        chapter.ended = event.time
    match event:
        case TurnRequested():
            chapter.round = event.round
        case TurnStarted():
            chapter.before = event.checkpoint
        case Spent():
            chapter.cost_usd += event.usd
        case SpecVerified() | TestChangeRuled():
            chapter.green = event.approved
            chapter.entries.append({"seq": event.seq, "kind": "note", "text": describe(event)})
        case ToolCalled() if event.tool != "StructuredOutput":
            calls[event.call] = Call(event.seq, event.tool, event.target)
            chapter.calls.append(calls[event.call])
        case ToolFinished() if call := calls.pop(event.call, None):
            call.done, call.error = True, event.error
        case CheckFinished():
            _add_check(chapter, event)
        case _ if entry := _entry(event):
            chapter.entries.append({"seq": event.seq, **entry})


def _entry(event: Event) -> dict[str, Any] | None:
    match event:
        case ToolCalled() | ToolFinished() | CheckRequested() | LandingRequested():
            return None
        case ToolDenied():
            return {"kind": "denial", "call": f"{event.tool} {event.target}", "text": event.message}
        case DirectionsGiven() if event.directions:
            return {"kind": "directions", "directions": event.directions}
        case TurnEnded(ending="completed", report=report):
            said = report and "\n".join(filter(None, (report.summary, report.detail)))
            return {"kind": "report", "text": said} if said else None
        case MissionEnded():
            return {"kind": "ending", "outcome": event.outcome, "text": render(event.reason)}
    return {"kind": "note", "text": describe(event) or event.type.replace("_", " ")}


def is_undecided(check: object) -> bool:
    """Whether it is red only for changes to the tests that may turn out to be right."""
    return isinstance(check, JudgedResult) and check.otherwise_green and is_for_the_judge(check)


def _add_check(chapter: Chapter, event: CheckFinished) -> None:
    check = event.result
    problems = [check.error] if isinstance(check, CheckNotMade | BaselineResult) else []
    undecided: list[str] = []
    green = None if event.kind in ("baseline", "hindsight") else False
    if isinstance(check, JudgedResult):
        problems, green = list(map(render, check.problems)), check.green
        (undecided if is_for_the_judge(check) else problems).extend(map(str, check.weakenings))
        chapter.touched |= check.touched
        chapter.after = check.tree or chapter.after
    if green is not None:
        chapter.green, chapter.awaits_ruling = green, is_undecided(check)
    if isinstance(check, TreeResult) and check.counts.runner:
        chapter.failing = check.counts.failed
    ran = check if isinstance(check, CommandResult) else CommandResult()
    counts = ran.counts  # Where no test ran, the exit code says more.
    chapter.entries.append(
        {
            "seq": event.seq,
            "kind": "check",
            "check": event.kind,
            "green": green,
            "awaits_ruling": is_undecided(check),
            "selected": isinstance(check, JudgedResult) and not check.runs,
            "counts": str(counts) if counts.passed or counts.failed or counts.skipped else "",
            "exit_code": ran.exit_code,
            "seconds": ran.seconds,
            "failing": ran.failing,
            "problems": list(filter(None, problems)),
            "undecided": undecided,
            "has_output": isinstance(check, TreeResult) and bool(check.output or check.digest),
        }
    )
