"""The figures behind the plots."""

from collections.abc import Sequence

from automata.dashboard.archive import Archive
from automata.dashboard.rows import Json
from automata.dashboard.timeline import Chapter, chapters
from events.turns import Spent
from projections.cost import DAY
from projections.state import State

BARS_MAX = 40
SECONDS_PER_BAR = (1, 10, 60, 300, 900, 3600, 6 * 3600, DAY, 7 * DAY, 28 * DAY)
MISSIONS_SHOWN = 6


def trends(archive: Archive, state: State) -> Json:
    worked = [mission for mission in state.listed_missions() if mission.turns.rounds][
        -MISSIONS_SHOWN:
    ]
    told = {mission.id: chapters(archive.of_mission(mission.id, state.seq)) for mission in worked}
    lenses = sorted(state.effectiveness.lenses.items(), key=lambda item: -item[1].score)
    return {
        "cost": cost_over_time(archive.spending(state.seq), state),
        "failing": [
            {"id": name, "title": state.missions[name].title, "rounds": rounds}
            for name in reversed(told)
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


def cost_over_time(spending: Sequence[Spent], state: State) -> Json | None:
    """Bars of a round length of time, on the owner's clock."""
    if not spending:
        return None
    times = [spent.time + state.cost.utc_offset for spent in spending]
    begin, end = min(times), max(times)  # The hosts' clocks need not agree.
    fitting = (seconds for seconds in SECONDS_PER_BAR if end - begin < seconds * (BARS_MAX - 1))
    width = next(fitting, (end - begin) // BARS_MAX + DAY)
    first = int(begin // width)
    bars = [0.0] * (int(end // width) - first + 1)
    for moment, spent in zip(times, spending, strict=True):
        bars[int(moment // width) - first] += spent.usd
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
        {"round": number, "failing": chapter.failing, "green": chapter.green}
        for number, chapter in last.items()
        if number
    ]
