"""What the page can do: the command line's own events, through the same checks."""

from typing import Annotated

from msgspec import Meta, Struct

from actors.runtime.owner import Owner
from automata.operations.steer import answer_request, if_idle, resume_fleet, steer_mission
from automata.workspace import Opened

Name = Annotated[str, Meta(max_length=40)]


class Action(Struct, frozen=True, tag_field="do", tag=str.lower, forbid_unknown_fields=True):
    """An action as the page posts it: {"do": "steer", "mission": "M-001", "text": "..."}."""


class Answer(Action, frozen=True):
    request: Name
    text: str = ""
    approved: bool | None = None  # A button's decision. The text is then its reason.


class Steer(Action, frozen=True):
    mission: Name
    text: str


class Cancel(Action, frozen=True):
    mission: Name


class Pause(Action, frozen=True):
    pass


class Resume(Action, frozen=True):
    pass


class Add(Action, frozen=True):
    """An empty field means the workspace's own setting."""

    goal: str
    criteria: str = ""  # One a line.
    test: str = ""
    budget_usd: str = ""
    max_loops: str = ""


AnyAction = Answer | Steer | Cancel | Pause | Resume | Add


def perform(opened: Opened, action: AnyAction) -> str:
    """Carry out an action, and return what to tell the owner."""
    owner = Owner(opened.site, interface="dashboard")
    match action:
        case Answer():
            return answer_request(opened, owner, action.request, action.text, action.approved)
        case Steer():
            return steer_mission(opened, owner, action.mission, action.text).text
        case Cancel():
            from automata.operations.cancel import cancel_mission, cancellation_text

            return cancellation_text(cancel_mission(opened, owner, action.mission))
        case Pause():
            owner.pause()
            return "Paused. Nothing is spent until you resume."
        case Resume():
            return resume_fleet(opened, owner)
        case Add():
            return _add(opened, owner, action) + if_idle(opened, owner)


def _add(opened: Opened, owner: Owner, add: Add) -> str:
    from automata.preflight.mission import check_mission, require_repository

    require_repository(opened.workspace)
    given = {"test": add.test, "budget_usd": add.budget_usd, "max_loops": add.max_loops}
    flags = {name: value.strip() for name, value in given.items() if value.strip()}
    order = check_mission(opened.workspace, add.goal, flags, in_place=False)
    criteria = tuple(filter(None, map(str.strip, add.criteria.splitlines())))
    name = owner.queue(
        order.goal, order.settings, folder=order.folder, policy=order.policy, criteria=criteria
    )
    return " ".join([f"{name} is queued.", *(note.rstrip(".") + "." for note in order.notes)])
