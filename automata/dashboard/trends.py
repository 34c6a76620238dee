"""The figures behind the plots."""

from collections.abc import Sequence
from itertools import islice, pairwise

from automata.dashboard.rows import Json
from automata.dashboard.timeline import Chapter, chapters
from automata.history.indexed_log import IndexedLog
from projections.cost import DAY, add_usd
from projections.state import State

BARS_MAX = 40
SECONDS_PER_BAR = (1, 10, 60, 300, 900, 3600, 6 * 3600, DAY, 7 * DAY, 28 * DAY)
MISSIONS_SHOWN = 6


def trends(log: IndexedLog, state: State) -> Json:
    latest = state.missions.read_all(backwards=True)
    worked = (each.id for each in latest if each.kind != "planner_task" and each.turns.rounds)
    told = {name: chapters(log.about([name], state.seq)) for name in islice(worked, MISSIONS_SHOWN)}
    lenses = sorted(state.effectiveness.lenses.items(), key=lambda item: -item[1].score)
    return {
        "cost": cost_over_time(state),
        "failing": [
            {"id": name, "title": state.missions[name].title, "rounds": rounds}
            for name in told
            if (rounds := failing_by_round(told[name]))
        ],
        "lenses": [
            {"name": name, "uses": lens.uses, "defects": lens.defects, "cost_usd": lens.cost_usd}
            for name, lens in lenses
        ],
        "friction": {
            "trend": state.health.trend,
            "missions": [
                {"id": result.mission, "keys": result.keys}
                for result in state.health.finished[-BARS_MAX:]
            ],
        },
    }


def cost_over_time(state: State) -> Json | None:
    """Bars of a round length of time, on the owner's clock."""
    cost = state.cost
    if not cost.totals:
        return None
    steps = pairwise([(0.0, 0.0), *cost.totals])
    spending = [(time + cost.utc_offset, add_usd(now, -was)) for (_, was), (time, now) in steps]
    begin, end = spending[0][0], spending[-1][0]
    fitting = (seconds for seconds in SECONDS_PER_BAR if end - begin < seconds * (BARS_MAX - 1))
    width = next(fitting, (end - begin) // BARS_MAX + DAY)
    if width >= DAY:  # Old totals are by the hour, and in some zones a day begins within one.
        spending = [(day * DAY, usd) for day, usd in sorted(cost.by_day.items())]
    first = int(spending[0][0] // width)
    bars = [0.0] * (int(spending[-1][0] // width) - first + 1)
    for moment, usd in spending:
        bars[int(moment // width) - first] += usd
    return {
        "from": first * width - state.cost.utc_offset,
        "seconds": width,
        "usd": bars,
        "cap_usd": state.settings.daily_budget_usd if width == DAY else None,
    }


def failing_by_round(told: Sequence[Chapter]) -> list[Json]:
    """A round that was cut short and went on counts as it ended."""
    last = {chapter.round: chapter for chapter in told if chapter.green is not None}
    return [
        {
            "round": number,
            "failing": chapter.failing,
            "green": chapter.green or chapter.awaits_ruling,  # No test fails.
        }
        for number, chapter in last.items()
        if number
    ]
