"""What the judge is told, and what the worker hears of its refusal."""

import json

import pytest

from projections.text.wording import render
from tests.prompts.fixtures import assert_rendered
from tests.prompts.rig import Rig, Turn
from toolkit.git.patches import bounded

GOAL = "Lower the limit from 20 to 10."
TESTS = """\
import unittest

import limits


class Limits(unittest.TestCase):
    def test_limit(self):
        self.assertEqual(limits.LIMIT, 20)

    def test_name(self):
        self.assertEqual(limits.NAME, "a")
        self.assertTrue(limits.NAME.islower())
"""
FILES = {"limits.py": 'LIMIT = 20\nNAME = "a"\n', "test_limits.py": TESTS}
PLACEHOLDERS = {"verify": "$mission $diff", "arbitrate": "$changes $diff"}
JUDGED = {"verify_spec": "auto", "test_changes": "judge", "flaky_reruns": 0}
REPORT = json.dumps({"status": "test_change", "detail": "The limit is 10 now."})
SAID = f"Trust me, it is perfect.\n\n```automata-report\n{REPORT}\n```"


def writing(path, text):
    return f"cat > {path} <<'END'\n{text}END"


LOWER = writing("limits.py", FILES["limits.py"].replace("20", "10"))
FAIR = TESTS.replace("20", "10")


def ruling(approved, reason):
    return {"approved": approved, "criterion": GOAL, "reason": reason}


def test_one_turn_rules_on_the_goal_and_the_tests_and_knows_what_was_refused(empty):
    empty.commit(FILES)
    unfair = writing("test_limits.py", FAIR.rpartition("        self.assertTrue")[0])
    rig = Rig(empty, GOAL, **JUDGED).play(
        Turn("first", (LOWER, unfair), SAID),
        Turn("judge-changed-tests", answer=ruling(False, "Restore the assertion in test_name.")),
        Turn("worker-after-refusal", (writing("test_limits.py", FAIR),)),
        Turn("again", answer=ruling(True, "The limit was 20, and is 10.")),
    )
    assert render(rig.mission.ended.evidence[0]).startswith("behaviour changed: test_limits.py")
    assert "Trust me" not in rig.prompts["judge-changed-tests"] + rig.prompts["again"]
    assert "Restore the assertion in test_name." in rig.prompts["again"]
    assert "The limit is 10 now." in rig.prompts["again"]  # It was said a round before.
    fixed = rig.prompts["again"].partition(GOAL)[0]
    assert {fixed.count(each) for each in ("You are ", "`approved`", "Old version fails")} == {1}
    assert_rendered({n: rig.prompts[n] for n in ("judge-changed-tests", "worker-after-refusal")})


@pytest.mark.parametrize("names", [("verify", "arbitrate"), ("verify",), ("arbitrate",)])
def test_overrides_of_the_last_release_still_get_every_fact(empty, names):
    overrides = {name: f"My {name}. {PLACEHOLDERS[name]}" for name in names}
    empty.commit(FILES | {f".automata/prompts/{name}.md": text for name, text in overrides.items()})
    rig = Rig(empty, GOAL, **JUDGED).play(
        Turn("first", (LOWER, writing("test_limits.py", FAIR))), Turn("judge")
    )
    parts = [f"My {name}. " for name in names]
    parts += [GOAL, "+LIMIT = 10", "or no longer builds", "LIMIT, 10)\n", "word for word"]
    assert [part for part in parts if part not in rig.prompts["judge"]] == []


def test_a_large_change_does_not_push_a_small_one_out_of_a_diff():
    def patch(name, lines):
        return f"diff --git a/{name} b/{name}\n" + "-assert x\n" * lines

    shown = bounded(patch("huge", 50_000) + patch("small", 3) + patch("large", 9000), 4000)
    assert patch("small", 3) in shown
    assert (shown.count("removed lines"), len(shown) < 4200) == (2, True)
    assert "\nlast" in bounded(patch("many", 100) * 50 + patch("last", 1), 4000)
