"""What the page can do: the command line's own events, through the same checks."""

import threading
from typing import Annotated

from msgspec import Meta, Struct

from actors.runtime.owner import Owner, find_mission
from automata.config.settings import parse_setting
from automata.dashboard.forms import as_flags, naming_fields
from automata.operations.steer import answer_request, if_idle, resume_fleet, steer_mission
from automata.workspace import Opened
from toolkit.errors import SetupError

Name = Annotated[str, Meta(max_length=40)]
INTERFACE = "dashboard"
REPLIES_KEPT = 100
IDLE = " Automata is not running, so no work follows from it yet."


class Action(
    Struct, frozen=True, kw_only=True, tag_field="do", tag=str.lower, forbid_unknown_fields=True
):
    """An action as the page posts it: {"do": "steer", "mission": "M-001", "text": "..."}."""

    key: Name = ""  # The same when the page asks again, because no reply came.


class Answer(Action, frozen=True):
    request: Name
    text: str = ""
    approved: bool | None = None  # A button's decision. The text is then its reason.


class Steer(Action, frozen=True):
    mission: Name
    text: str


class Cancel(Action, frozen=True):
    mission: Name


class Revert(Action, frozen=True):
    mission: Name


class Rollback(Action, frozen=True):
    mission: Name
    undo: bool = False


class Revise(Action, frozen=True):
    mission: Name
    text: str = ""


class Pause(Action, frozen=True):
    pass


class Resume(Action, frozen=True):
    pass


class Start(Action, frozen=True):
    pass


class Budget(Action, frozen=True):
    usd: str  # For the day.


class Add(Action, frozen=True):
    """An empty field means the workspace's own setting."""

    goal: str
    criteria: str = ""  # One a line.
    test: str = ""
    budget_usd: str = ""
    max_loops: str = ""


class Retry(Action, frozen=True):
    """An empty field keeps the mission's own setting."""

    mission: Name
    hint: str = ""
    test: str = ""
    budget_usd: str = ""
    budget_tokens: str = ""
    max_loops: str = ""


Order = Answer | Steer | Cancel | Revert | Rollback | Revise | Pause | Resume | Start | Budget
AnyAction = Order | Add | Retry


class ActionResult(Struct, frozen=True):
    message: str
    notes: tuple[str, ...] = ()


class Actions:
    """Carries each action out once. One that comes again with its key gets the same reply."""

    def __init__(self, opened: Opened) -> None:
        self._opened, self._lock = opened, threading.Lock()
        self._replies: dict[AnyAction, ActionResult] = {}

    def perform(self, action: AnyAction) -> ActionResult:
        if not action.key:  # A pause must not wait for a slow action.
            return _perform(self._opened, action)
        with self._lock:
            if action not in self._replies:
                self._replies[action] = _perform(self._opened, action)
            if len(self._replies) > REPLIES_KEPT:
                del self._replies[next(iter(self._replies))]
            return self._replies[action]


def _perform(opened: Opened, action: AnyAction) -> ActionResult:
    owner = Owner(opened.site, INTERFACE)
    reply, at_a_terminal = _reply(opened, owner, action), if_idle(opened, owner)
    message = reply.message.replace(at_a_terminal, IDLE) if at_a_terminal else reply.message
    return ActionResult(message, reply.notes)


def _reply(opened: Opened, owner: Owner, action: AnyAction) -> ActionResult:
    if not isinstance(action, Add | Retry):
        return ActionResult(_order(opened, owner, action))
    try:
        message, notes = _queue(opened, owner, action)
    except SetupError as error:
        raise SetupError(naming_fields(str(error))) from error
    return ActionResult(naming_fields(message), tuple(map(naming_fields, notes)))


def _queue(opened: Opened, owner: Owner, form: Add | Retry) -> tuple[str, tuple[str, ...]]:
    from automata.dashboard.adding import add_mission
    from automata.dashboard.starting import resume_run
    from automata.operations.retry import retry_mission

    fields = {"test": form.test, "budget_usd": form.budget_usd, "max_loops": form.max_loops}
    if isinstance(form, Retry):
        flags = as_flags(fields | {"budget_tokens": form.budget_tokens})
        mission = find_mission(owner.view.sync(), form.mission)
        if mission.kind == "run":
            return resume_run(opened, owner, mission, flags, form.hint), ()
        return retry_mission(opened, owner, form.mission, flags, hint=form.hint), ()
    criteria = tuple(filter(None, map(str.strip, form.criteria.splitlines())))
    return add_mission(opened, owner, form.goal, criteria, as_flags(fields))


def _order(opened: Opened, owner: Owner, action: Order) -> str:
    match action:
        case Answer():
            return answer_request(opened, owner, action.request, action.text, action.approved)
        case Steer():
            return steer_mission(opened, owner, action.mission, action.text).text
        case Cancel():
            from automata.operations.cancel import cancel_mission, cancellation_text

            ended = cancel_mission(opened, owner, action.mission)
            return cancellation_text(owner.view.state, ended)
        case Revert():
            from automata.operations.revert import revert_mission

            return revert_mission(opened, action.mission, INTERFACE)
        case Rollback():
            return _roll_back(opened, owner, action)
        case Revise():
            from automata.operations.revise import revise_mission

            return revise_mission(opened, owner, action.mission, action.text)
        case Pause():
            owner.pause()
            return "Paused. Nothing is spent until you resume."
        case Resume():
            return resume_fleet(opened, owner)
        case Start():
            from automata.dashboard.starting import start_draining

            return start_draining(opened, owner)
        case Budget():
            return _set_daily_cap(opened, owner, action.usd)


def _roll_back(opened: Opened, owner: Owner, action: Rollback) -> str:
    from automata.operations.rollback import roll_back
    from projections.text.plurals import counted

    latest = owner.view.sync().rollback
    if action.undo and not (latest and latest.mission == action.mission):
        raise SetupError(f"The latest rollback was not that of {action.mission}.")
    target = (None, None) if action.undo else (action.mission, 0)
    done = roll_back(opened, *target, undo=action.undo, interface=INTERFACE)
    what = "The rollback is undone" if action.undo else f"Rolled back to before {action.mission}"
    left = f" No checkpoint covers {', '.join(done.uncovered)}." if done.uncovered else ""
    return f"{what}: {counted(len(done.changes), 'file')} changed.{left}"


def _set_daily_cap(opened: Opened, owner: Owner, given: str) -> str:
    cap = parse_setting("daily_budget_usd", given, "“Cap for the day”")
    owner.set_budget(cap)
    configured = owner.view.state.configured
    usual = configured and configured.daily_budget_usd
    told = f"The day's cap is {'lifted' if cap is None else f'${cap:.2f}'}."
    if usual and (cap is None or cap > usual):
        start = "A start from a terminal" if cap else "The fleet's next start"
        return f"{told} {start} puts the configured ${usual:.2f} back."
    return told + if_idle(opened, owner)
