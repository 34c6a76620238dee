"""Through every fault, a batch moves the branch only to a checked tree, and each mission once."""

import pytest

from actors.checker.landing.batches import Batch, TipVerdict
from events.check_results import HookReport
from tests.simulation.batches import with_batches
from tests.simulation.promises import BrokenPromiseError
from tests.simulation.world import simulate

PLANTED = {
    "the tip is taken on trust": (
        "actors.checker.landing.batches.Batch.merge",
        lambda batch, merge=Batch.merge: merge(batch) or batch.conclude(_unchecked(batch)),
    ),
    "only the first member can stop a batch": (
        "tests.simulation.effects.is_wanted",
        lambda state, request: (
            state.is_active(mission := state.missions[request.mission]) and not mission.owed
        ),
    ),
    "a cancel takes a failed landing's word": (
        "actors.supervisor.decide.may_have_landed",
        lambda _: False,
    ),
}


def _unchecked(batch):
    return TipVerdict(hooks={mission.id: HookReport() for mission in batch.missions})


def test_every_promise_is_kept():
    worlds = [simulate(seed, plot=with_batches) for seed in range(40)]
    ends = [e for world in worlds for e in world.events if e.type == "landing_finished"]
    assert {"landed", "merged", "red", "left_out", "withdrawn"} <= {end.result for end in ends}
    assert sum(bool(end.tip) for end in ends) > len(worlds)


@pytest.mark.slow
@pytest.mark.parametrize("bug", PLANTED)
def test_a_planted_bug_is_caught_with_its_seed(bug, monkeypatch):
    monkeypatch.setattr(*PLANTED[bug])
    with pytest.raises(BrokenPromiseError, match="--plot batches --seed"):
        [simulate(seed, plot=with_batches) for seed in range(400)]
