"""Whether a `run` carries on an unfinished mission, or begins a new one."""

import re
from collections.abc import Iterator

from actors.runtime.site import Site
from automata.preflight.mission import MissionRequest
from projections.mission import Mission
from projections.recent import runs_and_latest
from projections.state import State

TICKED = re.compile(r"\[[xX✓✔-]\]")
NEWS_CHARS_MAX = 50_000
OTHERS_MAX = 3


def resumable(site: Site, state: State, order: MissionRequest) -> Mission | None:
    """The latest mission in this folder with the same goal or goal file, unless that is over."""
    goal = site.log.scrub(order.goal)
    for mission in reversed(runs_and_latest(state)):
        if mission.kind != "run" or mission.queued.folder != order.folder:
            continue
        same_file = bool(order.goal_file) and mission.queued.goal_file == order.goal_file
        if _plain(mission.queued.goal) == _plain(goal) or (
            same_file and not _is_replaced(site, mission, goal)
        ):
            return None if mission.final or mission.cancelling else mission
    return None


def owners_edit(site: Site, mission: Mission, order: MissionRequest) -> str:
    """What to tell the agent, if the owner has edited the goal file since the mission stopped."""
    text = f"I have edited {order.goal_file}. It now reads:\n\n{order.goal}"
    is_news = _plain(site.log.scrub(order.goal)) != _plain(mission.queued.goal)
    is_news = is_news and all(
        message.text != site.log.scrub(text) for message in mission.messages.received
    )
    return text if is_news and _is_edited_since(site, mission) else ""


def notes_on_resuming(site: Site, mission: Mission, order: MissionRequest) -> Iterator[str]:
    if order.goal_file and site.log.scrub(order.goal) != mission.queued.goal:
        told = ", and the agent is told of your edit" if owners_edit(site, mission, order) else ""
        yield (
            f"{order.goal_file} has changed since {mission.id} began. It resumes with its first "
            f"goal{told}. To start afresh, run `automata mission cancel {mission.id}` first."
        )


def notes_on_beginning(state: State) -> Iterator[str]:
    """Notes on unfinished runs, so that nobody takes a new mission for a resumed one."""
    for mission in state.unfinished_runs()[:OTHERS_MAX]:
        if not mission.final:
            yield (
                f"This is a new mission, with a cap of its own. {mission.id} is unfinished in this "
                f"tree, and has spent ${mission.spending.cost_usd:.2f}: "
                "the same goal, from the same "
                "folder, resumes it."
            )


def _plain(goal: str) -> str:
    """Less what does not change its meaning: ticks, spacing, a first capital, a full stop."""
    text = " ".join(TICKED.sub("[ ]", goal).split()).rstrip(".!")
    return text[:1].lower() + text[1:]


def _is_replaced(site: Site, mission: Mission, goal: str) -> bool:
    """Whether the owner has put another goal in the file: one with under half the old lines."""
    old, new = ({*map(_plain, text.splitlines())} - {""} for text in (mission.queued.goal, goal))
    is_other = 2 * len(old & new) < len(old) or len(goal) > NEWS_CHARS_MAX
    return is_other and _is_edited_since(site, mission)


def _is_edited_since(site: Site, mission: Mission) -> bool:
    """Whether the goal file was written when no agent can have been at work."""
    if mission.effect.turn_live:  # It was killed, and nothing says when.
        return False
    steps = (mission.queued, mission.turns.last_turn, mission.checks.finished, mission.ended)
    stopped = max(step.time for step in steps if step)
    return (site.root / mission.queued.goal_file).stat().st_mtime > stopped
