"""What is said because time has passed: one reminder for a request, and the daily digest."""

from events.base import Event
from events.chat import DigestMade, RequestRepeated
from events.owner import RequestOpened
from projections.rules.requests import is_offer
from projections.state import State

REMIND_SECONDS = 4 * 3600
DIGEST_SECONDS = 9 * 3600  # After the owner's midnight.


def due(state: State, now: float) -> list[Event]:
    talk = state.chat.talk
    events: list[Event] = [
        RequestRepeated(name)
        for name, request in state.requests.items()
        if _should_repeat(state, request, now)
    ]
    day = state.cost.day
    if state.standing and day(now - DIGEST_SECONDS) > day(talk.digested - DIGEST_SECONDS):
        events.append(DigestMade(since=talk.digested))
    return events


def _should_repeat(state: State, request: RequestOpened, now: float) -> bool:
    """One from before Slack was set up is history, until it holds up a mission again."""
    line = state.chat.slack
    if asked := state.chat.talk.asked.get(request.request):
        return not asked.reminded and now >= asked.time + REMIND_SECONDS
    on_its_way = any(note.subject == request.request for note in line.outbox.values())
    if on_its_way or is_offer(request):
        return False
    concerned = (m for m in state.live_missions() if request.mission in ("", m.id))
    holdups = (mission.ended or mission.wait for mission in concerned)
    return any(holdup and holdup.seq > line.opened for holdup in holdups)
