"""What the owner asks for, and what the owner is asked."""

from typing import Literal

from msgspec import Struct, field

from events.base import Event, MissionEvent
from events.causes.base import Sentence
from events.causes.news import News
from events.causes.requests import ApprovalExpired, Question
from events.causes.waits import RoomAwaited
from events.issues import IssueOrigin
from events.settings import Settings
from toolkit.integrity.weakening import Weakening

RequestKind = Literal[
    "question",
    "environment",
    "test_change",
    "tolerate",
    "call",
    "account",
    "overage",
    "landing",
    "push",
    "waiver",
    "fault",
    "budget",
    "failures",
    "improvement",
    "unheard",
    "revision",
    "unverified",
]
PlannerTaskKind = Literal[
    "purpose", "refill", "retrospect", "improve", "understand", "split", "judge_change"
]


class TaskFacts(Struct, frozen=True, omit_defaults=True):
    """What a planner task's prompt needs that neither its goal nor the state holds."""

    key: str = ""  # The friction to remove. Empty for a review's finding.
    topic: str = ""  # The mission or request in whose thread the owner wrote, or the task judged.
    is_question: bool = False  # The owner has said that the message is one.
    command: str = ""  # The chat's slash command.
    missions: tuple[str, ...] = ()  # Those whose size is in question.


class PlannerTask(Struct, frozen=True, omit_defaults=True):
    """A question for one read-only session. The runner makes its prompt when that starts."""

    kind: PlannerTaskKind = field(name="prompt")
    facts: TaskFacts = field(default=TaskFacts(), name="values")


class BacklogEntry(Struct, frozen=True):
    """Where in a backlog a mission came from, so that its item is queued only once."""

    file: str  # Below the root, or else absolute. Empty for a pipe.
    keys: tuple[str, ...] = ()


class MissionQueued(MissionEvent, frozen=True, tag="mission_queued"):
    goal: str
    settings: Settings
    in_place: bool = False  # In the owner's own tree, as `run` works; otherwise in a worktree.
    folder: str = "."  # Where the agent and the check start, below the root.
    policy: str = ""  # The guard's policy file as it was before any agent started.
    title: str = ""
    criteria: tuple[str, ...] = ()
    priority: int = 0
    depends_on: tuple[str, ...] = ()
    source: str = "owner"
    deadline: float | None = None
    attended: bool = False  # Someone is at a terminal.
    planner_task: PlannerTask | None = field(default=None, name="chore")
    goal_file: str = ""  # That a `run` read the goal from: below the root, or else absolute.
    added_check: str = ""  # A planner's command, which must pass beside `settings.test`.
    too_large: bool = False  # Its planner says so, and it is to be split before it starts.
    part_of: str = ""  # The mission that was split. Its caps are shared.
    backlog: BacklogEntry | None = None
    issue: IssueOrigin | None = None
    follows: str = ""  # The mission whose work it changes, or whose goal it takes up again.


class MissionResumed(MissionEvent, frozen=True, tag="mission_resumed"):
    settings: Settings
    policy: str = ""
    deadline: float | None = None
    attended: bool = False
    drop_added_check: bool = False  # The owner gave the whole check anew.
    without: tuple[str, ...] = ()  # The cancelled missions that it no longer depends on.


class MissionSuspended(MissionEvent, frozen=True, tag="mission_suspended"):
    """Its `run` ended. Nothing happens to it until it is resumed."""


class CancelRequested(MissionEvent, frozen=True, tag="cancel_requested"):
    pass


class Steered(MissionEvent, frozen=True, tag="steered"):
    text: str


class RolledBack(MissionEvent, frozen=True, tag="rolled_back"):
    round: int | None  # None when it undid an earlier rollback.
    target: str
    undo: str


class MissionReverted(MissionEvent, frozen=True, tag="mission_reverted"):
    commit: str


class FleetPaused(Event, frozen=True, tag="fleet_paused"):
    reason: RoomAwaited | Sentence | None = None  # None when the owner paused it.


class FleetResumed(Event, frozen=True, tag="fleet_resumed"):
    pass


class BudgetChanged(Event, frozen=True, tag="budget_changed"):
    usd: float | None
    mission: str = ""  # Empty for the day's cap.


class Announced(Event, frozen=True, tag="announced"):
    """Something that the owner should know, and need not answer."""

    text: News


class RequestOpened(Event, frozen=True, tag="request_opened"):
    request: str
    kind: RequestKind
    text: Question
    mission: str = ""  # Empty when it concerns the whole workspace.
    weakenings: tuple[Weakening, ...] = ()
    call: str = ""  # The key of the guarded call.
    expires: float | None = None  # Then the answer is no.


class Caps(Struct, frozen=True):
    """A mission's limits on spending. None is no limit."""

    usd: float | None
    tokens: int | None


class RequestAnswered(Event, frozen=True, tag="request_answered"):
    """The owner answered a request. Only the first answer counts."""

    request: str
    text: str | ApprovalExpired
    approved: bool = False
    by: str = "owner"
    reason: str = ""  # What `text` says beyond a yes or a no.
    passed_to: tuple[str, ...] = ()  # The missions whose agents hear that without having asked.
    caps: Caps | None = None  # After a yes to a request for more budget.
