"""Putting a mission that stopped short back in the queue."""

import os
from collections.abc import Mapping
from typing import Any

from actors.runtime.owner import Owner, find_mission
from adapters.agents.claude.account import API_KEYS
from automata.commands.options import mission_flag_names
from automata.operations.steer import if_idle
from automata.preflight.beside_fleet import check_for_fleet
from automata.workspace import Opened
from events.log.codec import map_text
from projections.mission import Mission
from projections.rules.barriers import Stop, barrier
from projections.state import State
from projections.text.plurals import counted
from projections.text.wording import render
from toolkit.errors import SetupError


def retry_mission(
    opened: Opened,
    owner: Owner,
    name: str,
    flags: Mapping[str, Any],
    *,
    hint: str = "",
    deadline: float | None = None,
) -> str:
    """Returns what to tell the owner. A refusal leaves no hint behind."""
    state = owner.view.sync()
    mission = find_mission(state, name)
    _require_retriable(mission)
    given = flags_over(opened, mission, flags)
    order = check_for_fleet(opened, state, opened.workspace, mission.queued.goal, given)
    if hint.strip() and (heard := owner.steer(mission.id, hint)).paused:
        return heard.text
    needed = mission.queued.depends_on
    gone = tuple(each for each in needed if state.missions[each].outcome == "cancelled")
    owner.resume(
        mission.id,
        order.settings,
        policy=order.policy,
        deadline=deadline,
        drop_added_check=bool(flags.get("test")),  # A new --test is the whole check.
        without=gone,
    )
    without = f", without the cancelled {', '.join(gone)}" if gone else ""
    limit = _limit_in_the_way(state, mission, opened.site.log.clock())
    return f"{mission.id} is back in the queue{without}.{limit}{if_idle(opened, owner)}"


def _require_retriable(mission: Mission) -> None:
    if mission.kind == "planner_task":
        raise SetupError(f"{mission.id} is a planner's session. `automata resume` asks again.")
    if mission.final:
        raise SetupError(
            f"{mission.id} is over ({mission.outcome}). `automata mission add` queues a new one."
        )
    if mission.kind == "run":
        raise SetupError(f"{mission.id} is from `automata run`. The same `run` again resumes it.")


def _limit_in_the_way(state: State, mission: Mission, now: float) -> str:
    """A retry is still of use then: it passes work that the owner has mended."""
    only_checked = "Its work is checked again, but its agent gets no"
    if isinstance(stop := barrier(state, mission, now), Stop):
        return f" {only_checked} turn: {render(stop.reason)}."
    if mission.turns.round_done and mission.turns.round >= mission.settings.max_loops:
        return f" {only_checked} new round: it has had its {counted(mission.turns.round, 'round')}."
    return ""


def flags_over(opened: Opened, mission: Mission, flags: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that were given now, over the mission's earlier settings.

    A setting with no flag, such as `prepare`, is read again: it may be what was mended.
    """
    earlier = map_text(mission.settings, opened.site.reveal)
    kept = {name: earlier[name] for name in mission_flag_names() if name in earlier}
    if kept.get("billing") == "subscription" and kept.get("budget_usd") is None:
        kept.pop("budget_usd", None)  # The subscription lifted it, and may no longer be who pays.
    if not any(map(os.environ.get, API_KEYS)):  # Only then is there no choice to keep.
        kept.pop("billing", None)
    if mission.delivery.onto and "land_branch" in earlier:  # Its worktree is based on that branch.
        kept["land_branch"] = earlier["land_branch"]
    spelt = {name: "none" if value is None else value for name, value in kept.items()}
    return spelt | {name: value for name, value in flags.items() if value not in (None, ())}
