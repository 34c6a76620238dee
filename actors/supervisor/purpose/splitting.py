"""Asking the planner which missions are too large for one sitting, and queueing their parts."""

from actors.supervisor.purpose import planning
from actors.supervisor.purpose.enqueuing import CRITERIA_MAX, DESCRIPTION_CHARS, TITLE_CHARS
from events.base import Event
from events.causes.news import MissionSplit
from events.owner import Announced, MissionQueued, TaskFacts
from events.proposals import Part, Sizing
from projections.mission import Mission
from projections.purpose import SPLIT
from projections.rules.queue import rank
from projections.rules.splits import PARTS_MAX, is_splittable, needs_sizing
from projections.state import State
from projections.text.briefing import line

SIZED_AT_ONCE = 10


def ask_for_sizes(state: State) -> list[Event]:
    unsized = sorted((m for m in state.live_missions() if needs_sizing(state, m)), key=rank)
    if not (names := tuple(mission.id for mission in unsized[:SIZED_AT_ONCE])):
        return []
    goal = f"looking at the size of {', '.join(names)}"
    return planning.ask(state, SPLIT, goal, TaskFacts(missions=names))


def take_sizing(state: State, asked: tuple[str, ...], answer: Sizing) -> list[Event]:
    """A mission with no usable split goes ahead as it is."""
    events: list[Event] = []
    splits = {split.mission.strip().upper(): split for split in answer.splits}
    queued = 0
    for whole in (state.missions[name] for name in asked if name in splits):
        split = splits[whole.id]
        parts = [part for part in split.parts if part.description.strip()][:PARTS_MAX]
        if len(parts) < 2 or not is_splittable(whole):
            continue
        names = tuple(state.next_id("M", skip=queued + place) for place in range(len(parts)))
        needs = [whole.queued.depends_on, *((name,) for name in names[:-1])]
        events += (_part_of(whole, *each) for each in zip(names, parts, needs, strict=True))
        events.append(Announced(MissionSplit(whole.id, names, line(split.reason))))
        queued += len(parts)
    return events


def _part_of(whole: Mission, name: str, part: Part, needs: tuple[str, ...]) -> MissionQueued:
    return MissionQueued(
        name,
        part.description.strip()[:DESCRIPTION_CHARS],
        whole.settings,
        folder=whole.queued.folder,
        policy=whole.policy,
        title=line(part.title, TITLE_CHARS),
        criteria=tuple(filter(None, map(line, part.criteria[:CRITERIA_MAX]))),
        priority=whole.queued.priority,
        depends_on=needs,
        source="planner",
        deadline=whole.deadline,
        part_of=whole.id,
    )
