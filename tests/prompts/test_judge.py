"""What the judge is told of green work and of changed tests, and the worker of its refusal."""

import pytest

from tests.prompts import headings
from tests.prompts.fixtures import assert_rendered
from tests.prompts.rig import Turn

REJECTION = {
    "approved": False,
    "criterion": "a line of `=` as long as the text",
    "reason": "report.py counts code points, so the line under wide characters is too short.",
}


def test_green_work_and_its_rejection(empty):
    rig = headings.begin(empty, plan=True, verify_spec="auto", test_changes="judge")
    rig.play(headings.plan(rig, "plan"), headings.fix("work"))
    rig.play(Turn("judge", answer=REJECTION), Turn("worker-rejected"))
    assert_rendered({name: rig.prompts[name] for name in ("judge", "worker-rejected")})


@pytest.mark.parametrize(
    ("name", "verify_spec"), [("judge-changed-test", "auto"), ("judge-changed-test-only", False)]
)
def test_a_changed_test(empty, name, verify_spec):
    old = headings.TESTS.replace("=====\\n", "")
    empty.commit({"test_headings.py": old})
    rig = headings.begin(empty, verify_spec=verify_spec, test_changes="judge")
    work = headings.fix("work")
    work.commands += (headings.write("test_headings.py", headings.TESTS),)
    detail = "test_underlined expected no underline, which the goal changes."
    work.says = headings.done("Underlined headings.", status="test_change", detail=detail)
    assert_rendered({name: rig.play(work, Turn(name)).prompts[name]})
