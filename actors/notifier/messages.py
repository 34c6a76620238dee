"""What the owner is told, as plain text. Each service dresses it in its own way."""

from msgspec import Struct

from actors.notifier.sentences import clock_time, one_line
from actors.notifier.terminal import money
from actors.owner import NEEDS_YES_OR_NO
from events.base import Event
from events.chat import DigestMade, MessageHandled
from events.missions import MissionEnded, WaitStarted
from events.owner import Announced, RequestAnswered, RequestOpened
from events.turns import TurnRequested
from projections.barriers import HOLDS_EVERYONE
from projections.chat import Note
from projections.check_fold import check_result
from projections.mission import Mission
from projections.recent import recent_missions
from projections.reports import activity
from projections.state import State

ITEM_CHARS = 400
AS_MISSION, AS_QUESTION = "New mission", "Question"
CARRY_ON = {"question": "Decide for yourself", "environment": "Fixed, carry on"}


class Message(Struct, frozen=True):
    parts: tuple[str, ...]  # Each is cut on its own, so that a long one hides no other.
    mention: bool = False
    buttons: tuple[str, ...] = ()
    subject: str = ""  # What the buttons are about.


def message_for(state: State, note: Note, event: Event | None) -> Message | None:
    """None when it has been overtaken, or another note says it."""
    if note.kind in ("request", "reminder"):
        request = state.requests.get(note.subject)
        return _ask(request, again=note.kind == "reminder") if request else None
    if isinstance(event, Announced | DigestMade):
        return Message((event.text,))
    if isinstance(event, MessageHandled):
        return Message((event.reply,), buttons=(AS_MISSION, AS_QUESTION) if event.unclear else ())
    return _about_mission(state, state.missions[note.subject], event)


def _about_mission(state: State, mission: Mission, event: Event | None) -> Message | None:
    match event:
        case TurnRequested():
            return Message((f"{mission.id} handoff: a fresh session takes round {event.round}.",))
        case WaitStarted():
            until = f" until {clock_time(event.until)}" if event.until else ""
            return Message((f"{mission.id} is waiting{until}: {event.reason}",))
        case MissionEnded():
            return _ending(state, mission, event)
    return Message((f"{mission.id} started: {one_line(mission.title, 200)}",))


def _ending(state: State, mission: Mission, ended: MissionEnded) -> Message | None:
    asking = any(
        r.mission == mission.id or r.kind in HOLDS_EVERYONE for r in state.requests.values()
    )
    if ended.outcome == "blocked" and (asking or mission.ended != ended):
        return None
    outcome = ended.outcome.replace("_", " ")
    heading = f"{mission.id} {outcome}: {one_line(mission.title, 200)}\n{_progress(mission)}"
    stopped = ended.outcome not in ("passed", "cancelled")
    parts = (
        heading + f"\nWhy: {ended.reason}" * stopped,
        _listed("Evidence", ended.evidence),
        _listed("Gaps", ended.gaps),
    )
    needed = stopped and not asking and mission.queued.source == "owner"
    return Message(tuple(filter(None, parts)), mention=needed)


def _listed(heading: str, items: tuple[str, ...]) -> str:
    return heading + "".join(f"\n• {one_line(item, ITEM_CHARS)}" for item in items) if items else ""


def _progress(mission: Mission) -> str:
    return f"{mission.rounds} of {mission.settings.max_loops} rounds, {money(mission)}"


def _heading(request: RequestOpened) -> str:
    return request.request + f" ({request.mission})" * bool(request.mission)


def _ask(request: RequestOpened, *, again: bool) -> Message:
    if again:
        return Message((f"{_heading(request)} still needs you: {one_line(request.text)}",), True)
    decision = request.kind in NEEDS_YES_OR_NO
    buttons = ("Approve", "Deny") if decision else (CARRY_ON.get(request.kind, "Carry on"),)
    parts = (f"{_heading(request)} needs you:\n{request.text}",)
    return Message(parts, True, buttons, request.request)


def settled(request: RequestOpened, answer: RequestAnswered | None) -> Message:
    """A request as it stands once its buttons have gone."""
    verdict = "Answered"
    if answer and request.kind in NEEDS_YES_OR_NO:
        verdict = "Approved" if answer.approved else "Denied"
    ending = f"{verdict} ({answer.by}): {one_line(answer.text, 300)}" if answer else "Closed."
    return Message((f"{_heading(request)}:\n{request.text}", ending))


def status_message(state: State, mission: Mission) -> Message:
    lines = [
        f"{mission.id} started: {one_line(mission.title, 200)}",
        f"{activity(state, mission).replace('_', ' ').capitalize()} · {_progress(mission)}",
    ]
    if (why := mission.ended or mission.wait) and not mission.final:
        lines.append(one_line(why.reason, 300))
    elif mission.check and mission.check.kind in ("quick", "full"):
        lines.append(f"Last check: {one_line(check_result(mission.check), 200)}")
    return Message(("\n".join(lines),))


def overview(state: State, now: float, ended_since: float | None = None) -> str:
    """The work as it stands, most urgent first, with the latest endings or those since a time."""
    missions = recent_missions(state, 200)[0]
    over = sorted((m for m in missions if m.id not in state.live), key=_ended_at, reverse=True)
    over = over[:5] if ended_since is None else [m for m in over if _ended_at(m) > ended_since]
    cap = state.settings.daily_budget_usd
    today = f"${state.cost.today_usd(now):.2f}" + ("" if cap is None else f" of ${cap:.2f}")
    lines = [f"Spent today {today}; in all ${state.cost.total_usd:.2f}."]
    lines += ["Paused: /automata resume carries on."] * bool(state.paused)
    lines += [f"{_heading(r)} needs you: {one_line(r.text)}" for r in state.requests.values()]
    for group in ([m for m in missions if m.id in state.live], over):
        lines += [
            f"{m.id} {activity(state, m)}, ${m.cost_usd:.2f}: {one_line(m.title, 60)}"
            for m in group[:12]
        ]
        lines += [f"and {len(group) - 12} more"] * (len(group) > 12)
    return "\n".join(lines + ["No missions yet."] * (not missions))


def _ended_at(mission: Mission) -> float:
    return mission.ended.time if mission.ended else 0.0
