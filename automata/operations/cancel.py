"""Cancelling a mission, whether or not a supervisor is up to see it through."""

import time

from actors.runtime.git.unchecked_work import keep_killed_run, keep_unchecked_work
from actors.runtime.owner import Owner, find_mission
from automata.workspace import Opened
from events.checks import LandingRequested
from projections.mission import Mission
from projections.rules.landings import may_have_landed
from projections.rules.queue import cancellation
from projections.rules.standing import dependents
from projections.state import State

WAIT_SECONDS = 5.0


def cancel_mission(opened: Opened, owner: Owner, name: str) -> Mission:
    """Waits a little for it to end. It may turn out to have passed, if it was landing."""
    with opened.lock("tree") as tree:
        state = owner.view.sync()
        if find_mission(state, name).id == state.last_in_place and tree.take():
            keep_killed_run(opened.site, state)
    owner.cancel(name)
    mission = find_mission(owner.view.state, name)
    with opened.lock("fleet") as fleet:
        # Only a checker can tell whether a landing that was under way went through.
        landing = mission.delivery.landed or isinstance(mission.effect.pending, LandingRequested)
        is_known = not (landing or may_have_landed(mission))
        if fleet.take() and is_known and mission.lease.host in ("", opened.site.host):
            owner.act(lambda _: cancellation(mission))
    deadline = time.monotonic() + WAIT_SECONDS
    while not mission.final and time.monotonic() < deadline:
        owner.view.wait(0.1)
    if mission.final:
        keep_unchecked_work(opened.site, owner.view.state, mission)
    return mission


def cancellation_text(state: State, mission: Mission) -> str:
    if mission.outcome == "passed" and (own := mission.delivery.delivered):
        return f"{mission.id} had already been delivered, on the branch {own.branch}."
    if mission.outcome == "passed":
        return f"{mission.id} had already landed. `automata mission revert {mission.id}` undoes it."
    text = f"{mission.id} is {'cancelled' if mission.final else 'being cancelled'}."
    if waiting := ", ".join(each.id for each in dependents(state, mission)):
        text += f" {waiting} depended on it, and will not start."
    return text
