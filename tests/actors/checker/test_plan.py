"""A plan is accepted for a test that fails now and did not before, wherever it was added."""

import pytest

from tests.actors.checker.rig import one_round
from tests.support.project import PYTEST
from toolkit.conventions.plan_paths import plan_paths

ROWS = """import pytest

from calc import add


@pytest.mark.parametrize(("a", "b", "total"), [
    (2, 0, 2),
])
def test_adds(a, b, total):
    assert add(a, b) == total
"""


@pytest.mark.parametrize(
    ("edit", "accepted"),
    [
        ("s/(2, 0, 2),/& (2, 3, 5),/", True),
        ("s/== total/&; assert add(b, a) == total/", True),
        ("s/(2, 0, 2),/& (3, 0, 3),/", False),
    ],
    ids=["a failing row", "a failing assertion", "a passing row"],
)
def test_an_addition_to_an_old_test_is_a_plan_only_if_it_fails(project, edit, accepted):
    project.commit({"test_calc.py": ROWS, ".gitignore": "new\n"})
    spec = plan_paths(project.root, "Some work", PYTEST).spec
    plan = f"mkdir -p $(dirname {spec}); echo Adds > {spec}; git show HEAD:test_calc.py > new"
    mission = one_round(project, f"{plan}; sed '{edit}' new > test_calc.py", test=PYTEST, plan=True)
    assert bool(mission.checks.plan) == accepted
