"""A message in plain words: a new mission, a question, or neither for sure.

A model only sorts it and answers. A mission's goal is always the owner's own words.
"""

import re
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from actors.notifier.conversation import commands
from actors.notifier.conversation.incoming import IncomingMessage
from actors.runtime.owner import mission_id
from events.base import Event
from events.chat import MessageHandled, MessageReferred
from events.owner import CancelRequested, MissionQueued, PlannerTask
from projections.mission import Mission
from projections.recent import recent_missions
from projections.rules.roles import reports_dollars
from projections.state import State
from projections.text.chat_messages import overview
from projections.text.formatting import one_line
from projections.text.json_reports import mission_report
from projections.text.wording import render
from toolkit.schemas import schema_of

BUDGET_USD = 1.0
TIMEOUT_SECONDS = 120.0
OVERLOADS_MAX = 2
MISSIONS_TOLD = 10
MISSION_CHARS = 2000


class Reading(Struct, frozen=True):
    kind: Literal["mission", "question", "unclear"]
    reply: str


def refer(incoming: IncomingMessage) -> list[Event]:
    """Queue a chore to read the message. A press of "Question" stands for the earlier words."""
    state, message = incoming.state, incoming.message
    context = f"It is in the thread of {incoming.topic}. " if incoming.topic else ""
    if message.via == "button":
        words = incoming.unclear_words
        context += "The owner says that it is a question."
    else:
        words = f"{incoming.unclear_words}\n\n{message.text}".strip()
    work = _facts(state, incoming.now, f"{words} {incoming.topic}")
    values = {"message": words, "context": context, "work": work, "command": incoming.command}
    name = state.next_id("Q")
    cap = BUDGET_USD if reports_dollars(state.settings, "planner") else None
    settings = replace(state.settings, budget_usd=cap, agent_timeout=TIMEOUT_SECONDS)
    chore = PlannerTask("understand", values, schema_of(Reading))
    title = f"reading your message: {one_line(words, 60)}"
    return [
        MissionQueued(name, words, settings, policy=_policy(state), title=title, chore=chore),
        MessageReferred(message.key, name),
    ]


def _policy(state: State) -> str:
    """The guard's, since the session may read files. Without a fleet it is that of the `run`."""
    run = None if state.standing else state.missions.get(state.foreground or state.last_in_place)
    if not run:
        return state.policy
    return run.queued.policy if run.final else run.policy


def conclude(incoming: IncomingMessage, chore: Mission) -> list[Event]:
    """Nothing while the model reads. The owner is not kept waiting behind a cap or a pause."""
    stuck = chore.wait and (chore.wait.kind != "overload" or chore.turns.setbacks > OVERLOADS_MAX)
    why = chore.ended or (chore.wait if stuck else None)
    if not why:
        return []
    words, key = chore.queued.goal, incoming.message.key
    try:
        reading = msgspec.convert(chore.answer, Reading)
    except msgspec.ValidationError:
        reply = (
            f"No model could read that ({one_line(render(why.reason), 200)}). "
            'If it is a new mission, press the button or write "mission".\n\n'
            + overview(incoming.state, incoming.now)
        )
        dropped = [CancelRequested(chore.id)] if chore.id in incoming.state.live else []
        return [*dropped, MessageHandled(key, reply, unclear=words)]
    if reading.kind == "question" or incoming.message.via == "button":
        return incoming.reply(reading.reply.strip() or overview(incoming.state, incoming.now))
    if reading.kind == "mission":
        return commands.add(incoming, words)
    reply = reading.reply.strip() or "Is that a new mission, or a question?"
    return [MessageHandled(key, reply, unclear=words)]


def _facts(state: State, now: float, named_in: str) -> str:
    """The overview, then the records of the missions that are named and of the latest ones."""
    names = map(mission_id, re.findall(r"M-?\d{1,9}", named_in.upper())[:MISSIONS_TOLD])
    named = [state.missions[name] for name in names if name in state.missions]
    latest = recent_missions(state, MISSIONS_TOLD)[0][-MISSIONS_TOLD:]
    told = {mission.id: mission for mission in (*named, *latest)}
    reports = (
        mission_report(state, mission)
        | {"goal": mission.queued.goal[:300], "agent_said": mission.turns.summary[:500]}
        for mission in told.values()
    )
    lines = (msgspec.json.encode(report).decode()[:MISSION_CHARS] for report in reports)
    return "\n".join([overview(state, now), *lines])
