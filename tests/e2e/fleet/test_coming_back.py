"""A `run` that was interrupted, or stopped short, and is taken up again."""

import pytest
from msgspec.structs import replace

from events.owner import MissionResumed, MissionSuspended
from tests.support.checks import checked
from tests.support.paper_fleet import Paper


def finish_baseline(fleet, mission, **found):
    step = (mission.id, mission.effect.step, mission.lease.epoch)
    fleet.tell(checked(*step, "baseline", exit_code=1, **found), actor="checker@home")


@pytest.mark.parametrize(
    ("attended", "flags", "seconds"),
    [
        (False, {}, 1),
        (True, {"tolerate_failing": True}, 1),
        (True, {"plan": False}, 15),
        (True, {}, 15),
    ],
)
def test_an_offer_to_tolerate_that_was_left_unanswered_blocks_no_later_run(
    attended, flags, seconds
):
    fleet = Paper(plan=True)
    mission = fleet.state.missions[fleet.queue(in_place=True, attended=True)]
    finish_baseline(fleet, mission, failing=("test_old",))
    assert (list(fleet.state.requests), mission.turn) == (["R-001"], None)
    fleet.tell(MissionSuspended(mission.id))
    fleet.now += seconds
    fleet.tell(MissionResumed(mission.id, replace(fleet.settings, **flags), attended=attended))
    finish_baseline(fleet, mission, failing=("test_old",))
    assert (fleet.state.requests, mission.turn.role) == ({}, "worker")
    assert mission.tolerating == ("tolerate_failing" in flags)


def test_a_run_whose_slot_was_given_away_meanwhile_gets_another():
    fleet = Paper()
    run = fleet.queue(in_place=True)
    fleet.tell(MissionSuspended(run))
    other = fleet.queue()
    fleet.tell(MissionResumed(run, fleet.settings))
    assert {mission.id: mission.lease.slot for mission in fleet.running} == {run: 1, other: 0}
