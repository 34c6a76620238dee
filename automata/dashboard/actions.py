"""What the page can do: the command line's own events, through the same checks."""

from typing import Annotated

from msgspec import Meta, Struct

from actors.owner import Owner
from automata.history.record import if_idle
from automata.workspace import Opened

Name = Annotated[str, Meta(max_length=40)]


class Action(Struct, frozen=True, tag_field="do", tag=str.lower, forbid_unknown_fields=True):
    pass


class Answer(Action, frozen=True):
    request: Name
    text: str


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
    """Returns what to tell the owner."""
    owner = Owner(opened.site, door="dashboard")
    later = if_idle(opened)
    match action:
        case Answer():
            owner.answer(action.request, action.text)
            return f"Answered.{later}"
        case Steer():
            owner.steer(action.mission, action.text)
            return f"The agent will hear it before its next request.{later}"
        case Cancel():
            from automata.actions.cancelling import cancel_mission

            mission = cancel_mission(opened, owner, action.mission)
            if mission.outcome == "passed":
                return f"{mission.id} had already landed."
            return f"{mission.id} is {'cancelled' if mission.final else 'being cancelled'}."
        case Pause():
            owner.pause()
            return "Paused. Nothing is spent until you resume."
        case Resume():
            owner.carry_on()
            return f"Resumed.{later}"
        case Add():
            return _add(opened, owner, action) + later


def _add(opened: Opened, owner: Owner, add: Add) -> str:
    from automata.ordering.orders import make_order, require_repository

    require_repository(opened.workspace)
    given = {"test": add.test, "budget_usd": add.budget_usd, "max_loops": add.max_loops}
    flags = {name: value.strip() for name, value in given.items() if value.strip()}
    order = make_order(opened.workspace, add.goal, flags, in_place=False)
    criteria = tuple(filter(None, map(str.strip, add.criteria.splitlines())))
    name = owner.queue(
        order.goal, order.settings, folder=order.folder, policy=order.policy, criteria=criteria
    )
    return " ".join([f"{name} is queued.", *(note.rstrip(".") + "." for note in order.notes)])
