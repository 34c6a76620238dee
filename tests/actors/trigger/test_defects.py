"""A direction found a defect if what it led to turns the check red on the earlier code."""

import pytest

from tests.prompts.headings import write
from tests.prompts.rig import CHECK, Rig, Turn
from tests.support.project import FIX

# A step before the tests, as a type checker is: it prints an error, and names no test.
TYPES = 'for f in tests/*.py; do [ ! -f "$f" ] || PYTHONPATH=. python -SB "$f" || exit 1; done'
ANNOTATED = write("calc.py", "def add(a: int, b: int) -> int:\n    return a + b\n\n\nZERO = 0\n")
DIRECTION = {"lens": "conventions", "fact": "F1", "direction": "The rest is typed."}


@pytest.mark.parametrize(
    ("types", "found"),
    [
        ("import calc\nif not calc.add.__annotations__: exit('error: untyped')\n", True),
        ("from calc import ZERO\n", None),
    ],
    ids=["a type error", "a name that is new"],
)
def test_a_find_that_another_step_of_the_check_confirms_is_a_defect(project, types, found):
    project.commit({".gitignore": "__pycache__\n"})
    rig = Rig(project, "Fix add", test=f"{TYPES}; {CHECK}", trigger=True).play(
        Turn("work", (FIX,)),
        Turn("review", answer={"directions": [DIRECTION]}),
        Turn("directions", ("mkdir tests", write("tests/typed.py", types), ANNOTATED)),
    )
    record = rig.fleet.state.effectiveness
    assert [each.defect_found for each in record.triggers] == [found]
    assert (record.lenses["conventions"].score > 0.5) is bool(found)
