"""What each second opinion changed, and so which lenses are worth the most."""

import zlib
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from events.opinions import TriggerMeasured
from projections.analysis import timestamp
from projections.folds.fold import Fold

LENSES = (
    *("absence", "narrow-approach", "ignored-errors", "uneven-depth", "early-convergence"),
    *("conventions", "scope"),
)
ACTIVITY = {"high": 0.4, "medium": 0.2, "low": 0.0}
EXPLORE_EVERY = 5


class LensRecord(Struct):
    uses: int = 0
    defects: int = 0
    value: float = 0.0
    cost_usd: float = 0.0

    @property
    def score(self) -> float:
        """The mean value, pulled towards one half while there are few uses."""
        return (self.value + 0.5) / (self.uses + 1)


class Effectiveness(Struct):
    packed: list[bytes] = []  # Every measurement, compressed: few are ever read again.
    lenses: dict[str, LensRecord] = {}

    @property
    def triggers(self) -> list[TriggerMeasured]:
        return list(self.latest(len(self.packed)))

    def latest(self, count: int) -> Iterator[TriggerMeasured]:
        for data in self.packed[-count:]:
            yield msgspec.msgpack.decode(zlib.decompress(data), type=TriggerMeasured)


fold: Fold[Effectiveness] = Fold()


@fold.on
def record_trigger_measured(record: Effectiveness, event: TriggerMeasured) -> None:
    record.packed.append(zlib.compress(msgspec.msgpack.encode(event)))
    # Activity is not value: a defect found outweighs any amount of it.
    activity = ACTIVITY[event.effectiveness] + (0.2 if event.tests_added else 0.0)
    lenses = lenses_of(event)
    for name in lenses:
        lens = record.lenses.setdefault(name, LensRecord())
        lens.uses += 1
        lens.defects += bool(event.defect_found)
        lens.value += 1.0 if event.defect_found else activity
        lens.cost_usd += event.cost_usd / len(lenses)


def lenses_of(trigger: TriggerMeasured) -> list[str]:
    return sorted({direction.lens for direction in trigger.directions})


def ranking(record: Effectiveness, lenses: tuple[str, ...] = LENSES) -> tuple[str, ...]:
    """Best first, except that now and then the least tried goes first, to earn a record."""
    known = {name: record.lenses.get(name, LensRecord()) for name in lenses}
    ranked = sorted(lenses, key=lambda name: -known[name].score)
    if len(record.packed) % EXPLORE_EVERY == EXPLORE_EVERY - 1:
        least_tried = min(reversed(ranked), key=lambda name: known[name].uses)
        ranked.sort(key=lambda name: name != least_tried)
    return tuple(ranked)


def row(trigger: TriggerMeasured) -> dict[str, Any]:
    return {
        "mission_id": trigger.mission,
        "trigger_directions": [direction.direction for direction in trigger.directions],
        "effectiveness": trigger.effectiveness,
        "new_files": trigger.new_files,
        "new_areas": trigger.new_areas,
        "timestamp": timestamp(trigger.time),
        "lenses": lenses_of(trigger),
        "cost_usd": trigger.cost_usd,
        "tests_added": trigger.tests_added,
        "defect_found": trigger.defect_found,
    }
