"""A message in plain words: a new mission, a question, or neither for sure.

A model only sorts it and answers. A mission's goal is always the owner's own words.
"""

import msgspec
from msgspec.structs import replace

from actors.notifier.conversation import commands
from actors.notifier.conversation.incoming import IncomingMessage
from events.base import Event
from events.chat import MessageHandled, MessageReferred
from events.owner import CancelRequested, MissionQueued, PlannerTask, TaskFacts
from events.proposals import Reading
from projections.mission import Mission
from projections.rules.roles import reports_dollars
from projections.state import State
from projections.text.chat_messages import overview
from projections.text.formatting import one_line
from projections.text.wording import render

BUDGET_USD = 1.0
TIMEOUT_SECONDS = 120.0
OVERLOADS_MAX = 2


def refer(incoming: IncomingMessage) -> list[Event]:
    """Queue a planner task to read the message. "Question" stands for the earlier words."""
    state, message = incoming.state, incoming.message
    words, is_question = incoming.unclear_words, message.via == "button"
    if not is_question:
        words = f"{words}\n\n{message.text}".strip()
    facts = TaskFacts(topic=incoming.topic, is_question=is_question, command=incoming.command)
    name = state.next_id("Q")
    cap = BUDGET_USD if reports_dollars(state.settings, "planner") else None
    settings = replace(state.settings, budget_usd=cap, agent_timeout=TIMEOUT_SECONDS)
    task = PlannerTask("understand", facts)
    title = f"reading your message: {one_line(words, 60)}"
    return [
        MissionQueued(name, words, settings, policy=_policy(state), title=title, planner_task=task),
        MessageReferred(message.key, name),
    ]


def _policy(state: State) -> str:
    """The guard's policy for the session that classifies a message.

    The guard's, since the session may read files. Without a fleet it is that of the `run`.
    """
    run = None if state.standing else state.missions.get(state.foreground or state.last_in_place)
    if not run:
        return state.policy
    return run.queued.policy if run.final else run.policy


def conclude(incoming: IncomingMessage, task: Mission) -> list[Event]:
    """The reply to a message that a model was asked to classify.

    Nothing while the model reads. The owner is not kept waiting behind a cap or a pause.
    """
    stuck = task.wait and (task.wait.kind != "overload" or task.turns.setbacks > OVERLOADS_MAX)
    why = task.ended or (task.wait if stuck else None)
    if not why:
        return []
    words, key = task.queued.goal, incoming.message.key
    try:
        reading = msgspec.convert(task.answer, Reading)
    except msgspec.ValidationError:
        reply = (
            f"No model could read that ({one_line(render(why.reason), 200)}). "
            'If it is a new mission, press the button or write "mission".\n\n'
            + overview(incoming.state, incoming.now)
        )
        dropped = [CancelRequested(task.id)] if task.id in incoming.state.live else []
        return [*dropped, MessageHandled(key, reply, unclear=words)]
    if reading.kind == "question" or incoming.message.via == "button":
        return incoming.reply(reading.reply.strip() or overview(incoming.state, incoming.now))
    if reading.kind == "mission":
        return commands.add(incoming, words)
    reply = reading.reply.strip() or "Is that a new mission, or a question?"
    return [MessageHandled(key, reply, unclear=words)]
