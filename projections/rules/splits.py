"""A mission that is too large for one sitting, and its parts.

The mission stays what it was, with its goal, criteria, cap and dependents. Its parts go first, one
after another, and then it runs itself, so that the whole goal is checked and judged.
"""

from functools import reduce

from projections.cost import add_usd
from projections.mission import Mission
from projections.state import State

PARTS_MAX = 6


def sharing_caps(state: State, mission: Mission) -> list[Mission]:
    """The missions whose spending counts against this one's caps, itself among them."""
    whole = state.missions[mission.queued.part_of] if mission.queued.part_of else mission
    return [whole, *(state.missions[name] for name in whole.parts)]


def usd_against_cap(state: State, mission: Mission) -> float:
    return reduce(add_usd, (each.spending.cost_usd for each in sharing_caps(state, mission)))


def tokens_against_cap(state: State, mission: Mission) -> int:
    return sum(state.cost.tokens.get(each.id, 0) for each in sharing_caps(state, mission))


def is_open(state: State, mission: Mission) -> bool:
    """Whether it will go on, by itself or once the owner has answered."""
    return mission.outcome in (None, "blocked") or bool(state.requests_of(mission.id))


def open_parts(state: State, mission: Mission) -> list[str]:
    return [name for name in mission.parts if is_open(state, state.missions[name])]


def is_done_in_parts(mission: Mission) -> bool:
    """Whether every part had passed when it started, so that it may have nothing left to change."""
    return bool(mission.parts) and set(mission.parts) <= set(mission.queued.depends_on)


def is_splittable(mission: Mission) -> bool:
    """Only before any work, which its parts would not have."""
    begun = mission.lease.epoch or mission.ended or mission.cancelling
    return mission.kind == "worktree" and not (begun or mission.parts or mission.queued.part_of)


def needs_sizing(state: State, mission: Mission) -> bool:
    """Whether the planner is to look at its size before it starts."""
    wanted = mission.queued.source == "owner" or mission.queued.too_large
    has_planner = state.self_directed and bool(state.purpose.revisions)
    return wanted and has_planner and not mission.sized and is_splittable(mission)
