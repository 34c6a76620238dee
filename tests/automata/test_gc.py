from msgspec.structs import replace

from automata.operations.gc import spent_refs
from events.checks import LandingFinished
from events.missions import MissionEnded
from events.owner import MissionQueued
from events.settings import Settings
from projections.mission import Mission
from projections.mission_checks import Checks
from projections.mission_parts import Delivery

REFS = {f"M-001/{step}": f"c{step}" for step in ("10", "9", "11", "12", "undo-ab", "after-cd")}
PASSED = Mission(
    "M-001",
    MissionQueued("M-001", "goal", Settings()),
    Settings(),
    ended=MissionEnded("M-001", "passed", ""),
    checks=Checks(checkpoint="c12"),
)
LANDING = LandingFinished("M-001", 13, 1, "landed", commit="tip")
LANDED = replace(PASSED, delivery=Delivery(landed=LANDING))


def spent(mission, last_in_place="", adrift=()):
    names = spent_refs(REFS, {"M-001": mission}, last_in_place, set(adrift))
    return [name.removeprefix("M-001/") for name in names]


def test_a_landed_mission_keeps_only_what_was_taken_out_of_its_tree():
    assert spent(LANDED) == ["9", "10", "11", "12"]


def test_work_that_is_on_no_branch_keeps_its_first_and_last_checkpoint():
    assert spent(PASSED) == spent(LANDED, adrift=["tip"]) == ["10", "11"]
    based_on_c10 = replace(PASSED, delivery=Delivery(landed=LANDING, onto="c10"))
    assert spent(based_on_c10, adrift=["tip"]) == ["11"]


def test_the_run_that_rollback_would_undo_and_a_cancelled_mission_keep_everything():
    assert spent(PASSED, last_in_place="M-001") == []
    assert spent(replace(PASSED, ended=MissionEnded("M-001", "cancelled", ""))) == []
