"""The purpose, the sessions that plan for it, and the fleet's changes to itself."""

from msgspec import field

from events.base import Event, MissionEvent
from events.causes.edits import ChangedWords
from events.causes.planning import IdleReason, Refusal, TaskFault, TrialReason
from events.proposals import Change


class FleetConfigured(Event, frozen=True, tag="fleet_configured"):
    """What the supervisor found in the workspace when it started."""

    policy: str = ""
    own_checkout: bool = False  # The workspace is Automata's own source.


class PurposeStated(Event, frozen=True, tag="purpose_stated"):
    """The owner's words. Nothing else changes the purpose."""

    words: str


class PurposeDrawn(Event, frozen=True, tag="purpose_drawn"):
    """A planner's reading of the owner's latest words."""

    purpose: str
    strategy: str
    claude_md: str = ""  # For a project that has none.


class AnswerScreened(MissionEvent, frozen=True, tag="answer_screened"):
    """The runner has put a planner's commands to the guard, and tried its files."""

    objections: dict[str, str] = {}  # The command, or the kind of change -> what is wrong.
    replaces: str = ""  # The file's text that a change to a prompt or CLAUDE.md would replace.


class PlannerTaskSettled(Event, frozen=True, tag="chore_settled"):
    """The supervisor has done all that it will with a planner's answer."""

    task: str = field(name="chore")
    fault: TaskFault | None = None  # Why there was nothing to use.
    await_news: bool = (
        False  # It proposed all that it saw to do, so asking again would add nothing.
    )


class PlannerIdled(Event, frozen=True, tag="planner_idled"):
    """The planner has nothing to propose, and is not asked again until something has changed."""

    reason: IdleReason
    faulty: bool = False  # Then a restart counts as a change.


class CourseReviewed(Event, frozen=True, tag="course_reviewed"):
    assessment: str
    drift: str = ""
    findings: tuple[str, ...] = ()
    lessons: tuple[str, ...] = ()  # Only in older logs. They now come as `GuidanceProposed`.


class GuidanceProposed(Event, frozen=True, tag="guidance_proposed"):
    """A planner's new strategy or lessons, which no worker is told before the judge has ruled."""

    task: str
    words: ChangedWords
    strategy: str = ""  # Empty keeps the one in force,
    lessons: tuple[str, ...] = ()  # and none keeps the lessons.


class ChangeProposed(Event, frozen=True, tag="change_proposed"):
    improvement: str
    change: Change
    refusal: Refusal | None = None
    request: str = ""  # The owner's approval that it waits for.
    for_judge: bool = False  # It waits for the judge's ruling instead.
    words: ChangedWords | None = None


class ChangeRuled(Event, frozen=True, tag="change_ruled"):
    """The judge's ruling on an improvement, or on new guidance."""

    task: str  # That proposed it.
    refusal: Refusal | None = None


class ChangeCommitted(Event, frozen=True, tag="change_committed"):
    """The end of the checker's attempt to commit a change, its undoing, or a first CLAUDE.md."""

    improvement: str  # Empty for a first CLAUDE.md.
    commit: str = ""
    error: str = ""
    undo: bool = False
    shadows: str = ""  # The version of a prompt in the owner's tree that the commit did not reach.


class TrialJudged(Event, frozen=True, tag="trial_judged"):
    improvement: str
    keep: bool
    reason: TrialReason
