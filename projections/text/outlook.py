"""Where a mission stands now, what holds it up, and how to carry on.

`running` says whether anything is at work in the workspace. The log cannot, since a crash writes
no event.
"""

from collections.abc import Iterator, Sequence

from events.owner import RequestOpened
from events.settings import OWN_BRANCH
from projections.mission import Mission
from projections.rules.queue import awaited
from projections.rules.requests import NEEDS_CARRY_ON, NEEDS_YES_OR_NO
from projections.rules.splits import needs_sizing
from projections.rules.standing import undone
from projections.state import State
from projections.text.json_reports import activity

REPLIES = dict.fromkeys(NEEDS_YES_OR_NO, "--yes|--no") | dict.fromkeys(NEEDS_CARRY_ON, "--yes")
ADVICE = {
    "exhausted": "{again} with a higher --max-loops or a later --until carries on",
    "over_budget": "{again} with a higher --budget-usd carries on",
    "stagnated": 'give it a hint with `automata steer {id} "..."`, then {again} carries on',
    "blocked": "see `automata inbox`, then {again} carries on",
    "failed": "fix the cause, then {again} carries on",
}


def activity_now(state: State, mission: Mission, running: bool) -> str:
    if mission.outcome == "passed":
        return undone(state, mission) or "passed"
    cut_off = not running and mission.lease.slot is not None and not mission.ended
    return "interrupted" if cut_off else activity(state, mission)


def next_step(state: State, mission: Mission, running: bool) -> str:
    """How to carry on with a mission that has stopped. Empty if it has not, or is over."""
    if mission.final or mission.kind == "planner_task":
        return ""
    in_place = mission.kind == "run"
    again = "the same `automata run`" if in_place else f"`automata mission retry {mission.id}`"
    if activity_now(state, mission, running) == "interrupted":
        return f"Next: {again if in_place else '`automata start`'} carries on."
    if not in_place and state.requests_of(mission.id):
        return ""  # The answer reopens it.
    advice = ADVICE.get(mission.outcome or "")
    return f"Next: {advice.format(id=mission.id, again=again)}." if advice else ""


def answer_command(request: RequestOpened) -> str:
    reply = REPLIES.get(request.kind, '"..."')
    return f"automata answer {request.request} {reply}"


def steps_after_draining(state: State, missions: Sequence[Mission]) -> Iterator[str]:
    """Where the work went, since the owner's own files may not show it, and what is left to do."""
    landings = [landed for mission in missions if (landed := mission.delivery.landed)]
    for landed in landings:
        if own := landed.delivered:
            pushed = f", pushed to {own.remote}" if own.pushed else ""
            opened = state.missions[landed.mission].pull.opened
            link = opened.url if opened else own.link
            yield f"{landed.mission} is on the branch {own.branch}{pushed}. {link}".strip()
    for branch in sorted({landed.branch for landed in landings if not landed.delivered}):
        review = f" Next: review it, then `git merge {branch}`." if branch == OWN_BRANCH else ""
        yield f"What passed is on the branch {branch}.{review}"
    for mission in missions:
        if advice := next_step(state, mission, running=False):
            yield f"{mission.id} {activity_now(state, mission, running=False)}. {advice}"


def blockers(state: State, mission: Mission, running: bool) -> Iterator[str]:
    """What an unfinished mission is waiting for, which no event of its own may say."""
    for request in state.requests_of(mission.id):
        yield f"{request.request} waits for your answer: see `automata inbox`."
    if mission.ended or mission.lease.slot is not None:
        return
    if needed := awaited(state, mission):
        verb = "has" if len(needed) == 1 else "have"
        yield f"It cannot start until {', '.join(needed)} {verb} passed."
    elif not (running and state.is_served(mission)):
        yield f"It waits for `automata {'run' if mission.kind == 'run' else 'start'}`."
    elif state.paused:
        yield "It waits for `automata resume`: the fleet is paused."
    elif needs_sizing(state, mission):
        yield "It waits for the planner to see whether it fits one sitting."
    else:
        yield "It waits for a free worker."
