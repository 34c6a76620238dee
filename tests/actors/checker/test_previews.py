"""The reviewer and the judge read the work while the whole suite runs, and no verdict is weaker."""

import pytest

from actors.checker import previews
from actors.checker.verification import preview
from automata.dashboard.timeline import chapters
from events.causes import evidence
from events.checks import CheckFinished, SelectedTestsPassed
from events.owner import Steered
from events.turns import Spent, TurnEnded, TurnRequested
from tests.actors.checker.test_suite_runs import FIX, new_test, slow, suite  # noqa: F401
from tests.prompts.rig import Rig, Turn

pytestmark = pytest.mark.usefixtures("slow", "suite")
WORK = Turn("work", (FIX, new_test()))
BREAKS = Turn("work", (FIX, new_test(), "echo 'works = False' >> app.py"))
MENDS = Turn("mend", ("echo 'works = True' >> app.py",))
NOTHING = Turn("review", answer={"directions": []})
DIRECTION = {"lens": "absence", "fact": "F1", "direction": "Try zero."}


def verdict(approved=True, name="judge"):
    return Turn(name, answer={"approved": approved, "criterion": "Raise it", "reason": "So."})


@pytest.fixture
def rig(project, suite, monkeypatch):  # noqa: F811
    monkeypatch.setattr(preview, "WORTH_SECONDS", 0)
    return lambda **more: Rig(project, "Raise it", trigger=True, verify_spec="auto", **more)


def course(played):
    names = []
    for event in played.fleet.events:
        match event:
            case TurnRequested():
                names.append(event.task)
            case SelectedTestsPassed():
                names.append("selected")
            case CheckFinished(kind="full"):
                names.append("green" if event.result.green else "red")
    return " ".join(names)


def test_both_turns_come_before_the_verdict_and_the_suite_runs_once(rig, suite):  # noqa: F811
    played = rig().play(WORK, NOTHING, verdict())
    assert (played.mission.outcome, course(played)) == (
        "passed",
        "act selected review verify green",
    )
    assert suite() == ["M-001", "M-001-clean"]
    assert "The rest are still running" in played.prompts["review"]
    assert "+value = 1" in played.prompts["judge"]


def test_the_agents_edits_are_not_taken_for_the_owners(rig):
    ended = rig().play(WORK, NOTHING, verdict()).mission.ended
    kinds = set(map(type, ended.evidence))
    assert {evidence.VerifierApproved, evidence.PassedInCleanCheckout} <= kinds
    assert evidence.EditedByOwner not in kinds


def test_a_red_suite_voids_them_and_the_risk_is_not_taken_again(rig):
    played = rig().play(BREAKS, NOTHING, verdict(), MENDS, NOTHING, verdict())
    assert course(played) == "act selected review verify red act green review verify"
    assert played.mission.outcome == "passed"
    assert "The check is red." in played.prompts["mend"]


def test_directions_wait_for_the_suite_and_the_judge_for_their_round(rig):
    directed = Turn("review", answer={"directions": [DIRECTION]})
    played = rig().play(WORK, directed, Turn("follow", ("echo '# Zero' >> app.py",)), verdict())
    assert course(played) == "act selected review green directions selected verify green"
    assert played.mission.outcome == "passed"
    assert "# Zero" in played.prompts["judge"]


def test_an_early_rejection_is_the_rounds_failure(rig):
    played = rig().play(WORK, NOTHING, verdict(approved=False), MENDS)
    assert course(played) == "act selected review verify green act selected verify"
    assert "a verifier rejected the work" in played.prompts["mend"]


def test_a_message_that_the_judge_has_not_heard_reopens_its_approval(rig):
    played = rig().play(WORK, NOTHING)
    played.fleet.tell(Steered("M-001", "Also name it."))
    played.play(verdict(), Turn("steer", ("true",)), verdict(name="again"))
    assert "Also name it." in played.prompts["again"]
    assert played.mission.outcome == "passed"


def test_an_early_rejection_does_not_hide_a_red_suite(rig):
    played = rig(max_loops=1).play(BREAKS, verdict(approved=False))
    assert (played.mission.outcome, played.mission.checks.verdict) == ("exhausted", None)


@pytest.mark.parametrize(("spent", "outcome"), [(0.4, "over_budget"), (0.6, "passed")])
def test_wasted_turns_do_not_let_work_land_unjudged(rig, spent, outcome):
    """With over half of its money spent, a mission wastes none."""
    played = rig(budget_usd=1.0).play()
    played.fleet.tell(Spent("M-001", role="worker", usd=spent), actor="runner@home")
    played.play(BREAKS, *[NOTHING, verdict()] * (spent < 0.5), MENDS, NOTHING)
    played.fleet.add(Spent("M-001", role="reviewer", usd=1.0), actor="runner@home")
    step = played.mission.turn
    played.fleet.tell(TurnEnded("M-001", step.step, step.epoch, "stopped"), actor="runner@home")
    assert played.play().mission.outcome == outcome


def test_an_edit_made_meanwhile_is_checked_and_judged_anew(rig):
    edits = Turn("judge", ("echo '# Late' >> app.py",), answer=verdict().answer)
    played = rig().play(WORK, NOTHING, edits, NOTHING, verdict(name="again"))
    assert course(played) == "act selected review verify green review verify"
    assert "# Late" in played.prompts["again"]


@pytest.mark.parametrize("cause", ["restart", "age"])
def test_a_result_that_was_lost_or_is_old_is_found_again(rig, suite, monkeypatch, cause):  # noqa: F811
    if cause == "age":
        monkeypatch.setattr(previews, "FRESH_SECONDS", 0)
        played = rig().play(WORK, NOTHING, verdict())
    else:
        played = rig().play(WORK).play(NOTHING, verdict())
    assert (played.mission.outcome, course(played)) == (
        "passed",
        "act selected review verify green",
    )
    assert suite() == ["M-001", "M-001-clean", "M-001-clean"]


def test_the_judge_waits_to_be_told_of_a_sign(rig):
    equal = "printf 'class A:\\n    def __eq__(self, other):\\n        return True\\n' >> app.py"
    played = rig().play(Turn("work", (*WORK.commands, equal)), NOTHING, verdict())
    assert course(played) == "act green review verify"
    assert "A scan of the change found" in played.prompts["judge"]


def test_they_wait_for_a_hook_that_may_rewrite_the_work(rig, project):
    hook = project.root / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\n")
    hook.chmod(0o755)
    assert course(rig().play(WORK)) == "act green review"


def test_they_wait_for_a_quick_suite(rig, monkeypatch):
    monkeypatch.setattr(preview, "WORTH_SECONDS", 10)
    assert course(rig().play(WORK)) == "act green review"


def test_the_page_shows_the_verdict_with_its_round(rig):
    events = rig().play(BREAKS, NOTHING, verdict()).fleet.events
    told = {chapter.title: chapter for chapter in chapters(events)}
    assert (told["Round 1"].green, told["Round 1"].failing) == (False, 1)
    assert told["Round 1"].touched == {"app.py": "M", "test_znew.py": "A"}
    assert not told["Verifier"].touched
