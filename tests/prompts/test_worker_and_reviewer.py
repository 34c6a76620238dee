"""What the worker and the reviewer are told, through a mission's turns."""

from msgspec.structs import replace

from events.owner import MissionResumed, Steered
from tests.prompts import headings
from tests.prompts.fixtures import assert_rendered
from tests.prompts.rig import CHECK, Turn


def resume(rig, **changes):
    settings = replace(rig.mission.settings, **changes)
    rig.fleet.tell(MissionResumed(rig.mission.id, settings))


def test_a_mission_from_its_plan_to_the_reviewers_directions(empty):
    rig = headings.begin(empty, plan=True, trigger=True)
    direction = {"lens": "absence", "fact": "F1", "direction": "What of text with a line break?"}
    rig.play(
        headings.plan(rig, "worker-plan"),
        headings.first_try("worker-first-round"),
        headings.fix("worker-red-round"),
        Turn("reviewer", answer={"directions": [direction]}),
        Turn("worker-directions", says=headings.done("That was not real.")),
    )
    assert_rendered(rig.prompts)
    assert rig.mission.turns.summary.startswith("heading() now underlines.")


def test_a_session_that_lost_or_never_had_its_opening_is_told_everything(empty):
    rig = headings.begin(empty, handoff_rounds=4)
    rig.fleet.tell(Steered(rig.mission.id, "Keep the name of the function."))
    first = headings.first_try("first")
    first.commands += (headings.write("test_headings.py", headings.TESTS),)
    first.compacts = True
    rig.play(
        first, Turn("worker-after-compaction", (headings.heading(r"text + '\n=\n'"),), "Shorter.")
    )
    rig.play(Turn("next", (headings.heading(r"text + '\n==\n'"),)))
    resume(rig, test=f"{CHECK} -v")
    rig.play(Turn("new check", (headings.heading(r"text + '\n===\n'"),)), Turn("worker-handoff"))
    assert "You are working unattended" not in rig.prompts["next"]
    assert f"The check: {CHECK} -v" in rig.prompts["new check"]
    assert_rendered({name: told for name, told in rig.prompts.items() if "worker" in name})


def test_resumed_without_a_plan_the_worker_is_told_that_it_may_implement(empty):
    rig = headings.begin(empty, plan=True)
    rig.play(*[Turn("plan", ("cat report.py",), "I see no test to write.")] * 3)
    assert rig.mission.outcome == "failed"
    resume(rig, plan=False)
    rig.play(headings.fix("resumed"))
    assert_rendered({"worker-resumed-without-plan": rig.prompts["resumed"]})
    assert rig.mission.outcome == "passed"
