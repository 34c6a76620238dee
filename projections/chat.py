"""The owner's conversation: what has been heard, and what is still to be said.

The outbox is a fold too, so an event and the duty to tell of it are stored in one step, and a
replay posts nothing: each note is followed by the record of its having been sent.
"""

from typing import Any, Literal

from msgspec import Struct, field

from events.base import Event, MissionEvent
from events.chat import (
    SHARED_COMMAND,
    ButtonsRemoved,
    ChatClosed,
    ChatHealthChanged,
    ChatOpened,
    DigestMade,
    MessageHandled,
    MessageReceived,
    MessageReferred,
    NoteSent,
    RequestRepeated,
    Service,
    ThreadOpened,
)
from events.missions import LeaseGranted, MissionEnded, WaitStarted
from events.owner import Announced, RequestAnswered, RequestOpened
from events.turns import TurnEnded, TurnRequested
from projections.folds.fold import Fold
from projections.rules.requests import is_offer

SEEN_MAX = 2000
RECENT_THREADS = 20
SHORT_WAIT_SECONDS = 60

Kind = Literal["start", "handoff", "wait", "end", "request", "reminder", "news", "reply"]
ALERTS: tuple[Kind, ...] = ("start", "handoff", "end", "request")  # Those that Telegram gets.


class Note(Struct, frozen=True, omit_defaults=True):
    """Something to be said. Its words come from the event numbered `seq`."""

    kind: Kind
    seq: int
    time: float
    subject: str = ""  # A mission, a request, or the thread of a reply.

    @property
    def id(self) -> str:
        return f"{self.seq}-{self.subject}"


class Line(Struct):
    """The way to the owner through one service."""

    conversation: str = ""
    open: bool = False
    opened: int = 0  # The event that last opened it,
    since: float = 0.0  # and its time.
    outbox: dict[str, Note] = {}
    troubles: dict[str, ChatHealthChanged] = {}  # By the part that has it.

    def put(self, kind: Kind, event: Event, subject: str) -> None:
        note = Note(kind, event.seq, event.time, subject)
        self.outbox[note.id] = note


class PostedRequest(Struct):
    """A request whose buttons are showing."""

    seq: int  # Of the event that opened it.
    ts: str  # Empty if it could not be posted.
    time: float
    reminded: bool = False
    answer: RequestAnswered | None = None


class Talk(Struct):
    """What only Slack has: threads, buttons, and the owner's side."""

    roots: dict[str, str] = {}  # Mission -> its status message.
    subjects: dict[str, str] = {}  # Thread -> the mission or request that it is about.
    recent: dict[str, None] = {}  # The threads that were last posted in.
    asked: dict[str, PostedRequest] = {}
    inbox: dict[str, MessageReceived] = {}  # Not yet handled.
    referred: dict[str, str] = {}  # Message -> planner task.
    unclear: dict[str, str] = {}  # Thread -> the owner's words there.
    seen: dict[str, str] = {}  # The latest keys, each with its `ts`.
    forgotten: float = 0.0  # Messages up to this `ts` have left `seen`.
    digested: float = 0.0  # When the last digest was made.
    command: str = SHARED_COMMAND  # The app's slash command, as last used.

    def is_new(self, message: MessageReceived) -> bool:
        old = message.via == "message" and float(message.ts) <= self.forgotten
        return not old and message.key not in self.seen


class MissionThread(Struct):
    """What has been told of an unfinished mission."""

    session: int = 0
    waiting: str = ""  # The kind of wait.


class Chat(Struct):
    slack: Line = field(default_factory=Line)
    telegram: Line = field(default_factory=Line)
    talk: Talk = field(default_factory=Talk)
    courses: dict[str, MissionThread] = {}

    @property
    def lines(self) -> dict[Service, Line]:
        return {"slack": self.slack, "telegram": self.telegram}

    def tell(self, kind: Kind, event: Event, subject: str = "") -> None:
        if self.slack.open:
            self.slack.put(kind, event, subject)
        if self.telegram.open and kind in ALERTS:
            self.telegram.put(kind, event, subject)


def _is_planner_task(event: MissionEvent) -> bool:
    return not event.mission.startswith("M-")


def _keep_latest(items: dict[str, Any], key: str, value: Any) -> None:
    items.pop(key, None)
    items[key] = value
    if len(items) > RECENT_THREADS:
        del items[next(iter(items))]


fold: Fold[Chat] = Fold()


@fold.on
def record_chat_opened(chat: Chat, event: ChatOpened) -> None:
    line = chat.lines[event.service]
    if line.conversation != event.conversation:
        line.conversation, line.outbox = event.conversation, {}
        if event.service == "slack":
            chat.talk = Talk(digested=event.time, command=event.command)
    line.open, line.opened, line.since, line.troubles = True, event.seq, event.time, {}
    for mission in event.running:
        line.put("start", event, mission)


@fold.on
def record_chat_closed(chat: Chat, event: ChatClosed) -> None:
    chat.lines[event.service].open = False


@fold.on
def record_chat_health_changed(chat: Chat, event: ChatHealthChanged) -> None:
    troubles = chat.lines[event.service].troubles
    if event.trouble:
        troubles[event.part] = event
    else:
        troubles.pop(event.part, None)


@fold.on
def record_lease_granted(chat: Chat, event: LeaseGranted) -> None:
    if not _is_planner_task(event) and event.mission not in chat.courses:
        chat.courses[event.mission] = MissionThread()
        chat.tell("start", event, event.mission)


@fold.on
def record_turn_requested(chat: Chat, event: TurnRequested) -> None:
    if (course := chat.courses.get(event.mission)) and event.role == "worker":
        if event.session > max(course.session, 1):
            chat.tell("handoff", event, event.mission)
        course.session = event.session


@fold.on
def record_wait_started(chat: Chat, event: WaitStarted) -> None:
    """Each kind once, until work goes on. A pause is the owner's own doing."""
    course = chat.courses.get(event.mission)
    brief = event.kind == "overload" and (event.until or 0) < event.time + SHORT_WAIT_SECONDS
    if course and event.kind not in ("paused", "owner", course.waiting) and not brief:
        course.waiting = event.kind
        chat.tell("wait", event, event.mission)


@fold.on
def record_turn_ended(chat: Chat, event: TurnEnded) -> None:
    if (course := chat.courses.get(event.mission)) and event.ending == "completed":
        course.waiting = ""


@fold.on
def record_mission_ended(chat: Chat, event: MissionEnded) -> None:
    started = event.mission in chat.courses
    if not _is_planner_task(event) and (started or event.outcome != "cancelled"):
        chat.tell("end", event, event.mission)
    if event.outcome in ("passed", "cancelled"):
        chat.courses.pop(event.mission, None)


@fold.on
def record_announced(chat: Chat, event: Announced) -> None:
    chat.tell("news", event)


@fold.on
def record_digest_made(chat: Chat, event: DigestMade) -> None:
    chat.talk.digested = event.time
    chat.tell("news", event)


@fold.on
def record_request_opened(chat: Chat, event: RequestOpened) -> None:
    if not is_offer(event):
        chat.tell("request", event, event.request)


@fold.on
def record_request_repeated(chat: Chat, event: RequestRepeated) -> None:
    if asked := chat.talk.asked.get(event.request):
        asked.reminded = True
    chat.slack.put("reminder" if asked else "request", event, event.request)


@fold.on
def record_request_answered(chat: Chat, event: RequestAnswered) -> None:
    if asked := chat.talk.asked.get(event.request):
        asked.answer = asked.answer or event


@fold.on
def record_buttons_removed(chat: Chat, event: ButtonsRemoved) -> None:
    chat.talk.asked.pop(event.request, None)


@fold.on
def record_thread_opened(chat: Chat, event: ThreadOpened) -> None:
    chat.talk.roots[event.about], chat.talk.subjects[event.ts] = event.ts, event.about


@fold.on
def record_note_sent(chat: Chat, event: NoteSent) -> None:
    note, talk = chat.lines[event.service].outbox.pop(event.note, None), chat.talk
    if not note or event.service != "slack":
        return
    if event.asks:
        talk.asked[note.subject] = PostedRequest(event.asks, event.ts, event.time)
        if event.ts and not event.thread:
            talk.subjects[event.ts] = note.subject
    if event.ts:
        _keep_latest(talk.recent, event.thread or event.ts, None)


@fold.on
def record_message_received(chat: Chat, event: MessageReceived) -> None:
    talk = chat.talk
    if not talk.is_new(event):
        return
    talk.inbox[event.key], talk.command = event, event.command or talk.command
    talk.seen[event.key] = event.ts if event.via == "message" else "0"
    if len(talk.seen) > SEEN_MAX:
        oldest = next(iter(talk.seen))
        talk.forgotten = max(talk.forgotten, float(talk.seen.pop(oldest)))


@fold.on
def record_message_referred(chat: Chat, event: MessageReferred) -> None:
    chat.talk.referred[event.key] = event.task


@fold.on
def record_message_handled(chat: Chat, event: MessageHandled) -> None:
    talk = chat.talk
    message = talk.inbox.pop(event.key)
    talk.referred.pop(event.key, None)
    thread = message.reply_thread
    talk.unclear.pop(thread, None)
    if event.unclear:
        _keep_latest(talk.unclear, thread, event.unclear)
    if event.queued and thread:
        talk.subjects.setdefault(thread, event.queued)
    if event.reply:
        chat.slack.put("reply", event, thread)
