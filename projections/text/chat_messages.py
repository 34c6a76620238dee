"""What the owner is told, as plain text. Each service dresses it in its own way."""

from collections.abc import Iterator

from msgspec import Struct

from events.base import Event
from events.chat import DigestMade, MessageHandled
from events.missions import MissionEnded, WaitStarted
from events.owner import Announced, RequestAnswered, RequestOpened
from events.turns import TurnRequested
from projections.chat import Note
from projections.folds.checks import check_result
from projections.mission import Mission
from projections.recent import recent_missions
from projections.rules.attention import left_to_owner
from projections.rules.queue import awaits_answer
from projections.rules.requests import NEEDS_YES_OR_NO
from projections.state import State
from projections.text.digest import digest_of, digest_sections
from projections.text.formatting import money, one_line, until_when
from projections.text.json_reports import activity
from projections.text.wording import render, render_all

CUT = "… (cut)"
ITEM_CHARS = 400
# Of missions in an overview: those looked at, the latest endings, and the most in one group.
SEARCHED_MAX, ENDINGS_SHOWN, GROUP_MAX = 200, 5, 12
DIGEST_ITEMS = 10
AS_MISSION, AS_QUESTION = "New mission", "Question"
CARRY_ON = {"question": "Decide for yourself", "environment": "Fixed, carry on"}
APPROVE, DENY, GO_ON = "Approve", "Deny", "Carry on"
# What a press decides, by the button's id, which is its label.
DECISIONS = {DENY: False} | dict.fromkeys((APPROVE, GO_ON, *CARRY_ON.values()), True)


class Message(Struct, frozen=True):
    parts: tuple[str, ...]  # Each is cut on its own, so that a long one hides no other.
    mention: bool = False
    buttons: tuple[str, ...] = ()
    subject: str = ""  # What the buttons are about.


def size_of(text: str) -> int:
    """A text's length in UTF-16 units, the strictest way in which a service may count."""
    return len(text.encode("utf-16-le", "replace")) // 2


def cut(text: str, size: int) -> str:
    if size_of(text) <= size:
        return text
    units = text.encode("utf-16-le", "replace")
    return units[: (size - len(CUT)) * 2].decode("utf-16-le", "ignore") + CUT


def message_for(state: State, note: Note, event: Event | None) -> Message | None:
    """The chat message for a note. None when it has been overtaken, or another note says it."""
    if note.kind in ("request", "reminder"):
        request = state.requests.get(note.subject)
        if not request:
            return None
        return _ask(request) if note.kind == "request" else _remind(request)
    if isinstance(event, DigestMade) and not event.text:
        digest = digest_of(state, event.since, now=event.time, running=True)
        summary, *sections = digest_sections(digest, DIGEST_ITEMS)
        return Message((f"Daily digest. {summary}", *sections))
    if isinstance(event, Announced | DigestMade):
        return Message((render(event.text),))
    if isinstance(event, MessageHandled):
        return Message((event.reply,), buttons=(AS_MISSION, AS_QUESTION) if event.unclear else ())
    return _about_mission(state, state.missions[note.subject], event)


def _about_mission(state: State, mission: Mission, event: Event | None) -> Message | None:
    match event:
        case TurnRequested():
            return Message((f"{mission.id} handoff: a fresh session takes round {event.round}.",))
        case WaitStarted():
            return Message((f"{mission.id} is waiting{until_when(event)}: {render(event.reason)}",))
        case MissionEnded():
            return _ending(state, mission, event)
    return Message((_titled(mission, "started"),))


def _ending(state: State, mission: Mission, ended: MissionEnded) -> Message | None:
    asking = awaits_answer(state, mission)
    if ended.outcome == "blocked" and (asking or mission.ended != ended):
        return None
    lines = [_titled(mission, ended.outcome.replace("_", " ")), _progress(mission)]
    stopped = ended.outcome not in ("passed", "cancelled")
    if stopped:
        lines.append(f"Why: {render(ended.reason)}")
    parts = (
        "\n".join(lines),
        _listed("Evidence", render_all(ended.evidence)),
        _listed("Gaps", render_all(ended.gaps)),
    )
    needed = stopped and not asking and mission.queued.source == "owner"
    return Message(tuple(filter(None, parts)), mention=needed)


def _titled(mission: Mission, happening: str) -> str:
    return f"{mission.id} {happening}: {one_line(mission.title, 200)}"


def _listed(heading: str, items: tuple[str, ...]) -> str:
    return heading + "".join(f"\n• {one_line(item, ITEM_CHARS)}" for item in items) if items else ""


def _progress(mission: Mission) -> str:
    return f"{mission.turns.rounds} of {mission.settings.max_loops} rounds, {money(mission)}"


def _heading(request: RequestOpened) -> str:
    return f"{request.request} ({request.mission})" if request.mission else request.request


def _ask(request: RequestOpened) -> Message:
    decision = request.kind in NEEDS_YES_OR_NO
    buttons = (APPROVE, DENY) if decision else (CARRY_ON.get(request.kind, GO_ON),)
    parts = (f"{_heading(request)} needs you:\n{render(request.text)}",)
    return Message(parts, mention=True, buttons=buttons, subject=request.request)


def _remind(request: RequestOpened) -> Message:
    text = f"{_heading(request)} still needs you: {one_line(render(request.text))}"
    return Message((text,), mention=True)


def settled(request: RequestOpened, answer: RequestAnswered | None) -> Message:
    """A request as it stands once its buttons have gone."""
    verdict = "Answered"
    if answer and request.kind in NEEDS_YES_OR_NO:
        verdict = "Approved" if answer.approved else "Denied"
    ending = (
        f"{verdict} ({answer.by}): {one_line(render(answer.text), 300)}" if answer else "Closed."
    )
    return Message((f"{_heading(request)}:\n{render(request.text)}", ending))


def refused(message: Message, why: str) -> Message:
    """What stands in for a message that a service will never take."""
    about = f" about {message.subject}" if message.subject else ""
    text = f"A message{about} was refused ({why}). See `automata inbox` and `automata status`."
    return Message((text,), mention=message.mention)


def status_message(state: State, mission: Mission) -> Message:
    """The first message of a mission's thread, which is edited as the work goes on."""
    lines = [
        _titled(mission, "started" if mission.lease.epoch else "queued"),
        f"{activity(state, mission).replace('_', ' ').capitalize()} · {_progress(mission)}",
    ]
    if (why := mission.ended or mission.wait) and not mission.final:
        lines.append(one_line(render(why.reason), 300))
    elif check := mission.checks.of_round:
        lines.append(f"Last check: {one_line(check_result(mission.checks.not_made or check), 200)}")
    return Message(("\n".join(lines),))


def overview(state: State, now: float) -> str:
    """The work as it stands, most urgent first, with the latest endings."""
    missions, _ = recent_missions(state, SEARCHED_MAX)
    live = [mission for mission in missions if mission.id in state.live]
    over = sorted((m for m in missions if m.id not in state.live), key=_ended_at, reverse=True)
    over = over[:ENDINGS_SHOWN]
    cap = state.settings.daily_budget_usd
    today = f"${state.cost.today_usd(now):.2f}" + ("" if cap is None else f" of ${cap:.2f}")
    lines = [f"Spent today {today}; in all ${state.cost.total_usd:.2f}."]
    if state.paused:
        lines.append(f"Paused: {state.chat.talk.command} resume carries on.")
    lines += [
        f"{_heading(r)} needs you: {one_line(render(r.text))}" for r in state.requests.values()
    ]
    if left := [mission.id for mission in left_to_owner(state)]:
        lines.append(f"Stopped, and left to you: {one_line(', '.join(left), ITEM_CHARS)}")
    lines += [*_group(state, live), *_group(state, over)] if missions else ["No missions yet."]
    return "\n".join(lines)


def _group(state: State, missions: list[Mission]) -> Iterator[str]:
    for mission in missions[:GROUP_MAX]:
        title = one_line(mission.title, 60)
        yield f"{mission.id} {activity(state, mission)}, ${mission.spending.cost_usd:.2f}: {title}"
    if len(missions) > GROUP_MAX:
        yield f"and {len(missions) - GROUP_MAX} more"


def _ended_at(mission: Mission) -> float:
    return mission.ended.time if mission.ended else 0.0
