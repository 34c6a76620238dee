"""An example in the documentation is a test like any other, so a judge may approve its removal."""

import pytest

from tests.prompts.rig import Rig, Turn
from tests.support.project import PYTEST
from tests.toolkit.integrity.trees import findings
from toolkit.testrunners.ids import names_file

GOAL = "Remove the function two"
ONE, TWO = (
    f'def {name}():\n    """\n    >>> {name}()\n    {value}\n    """\n    return {value}\n'
    for name, value in (("one", 1), ("two", 2))
)


@pytest.mark.parametrize(
    ("test", "path", "is_there"),
    [
        ("src/lib.rs -", "src/lib.rs", True),
        ("src/lib.rs - Arguments::free", "args/src/lib.rs", True),
        ("src/lib.rs - Arguments::free", "src/main.rs", False),
        ("tests::free", "src/lib.rs", False),
        ("shop/cart.py::shop.cart.total", "shop/cart.py", True),
        ("shop/__init__.py::shop", "shop/__init__.py", True),
        ("test_cart.py::test_total", "test_shop.py", False),
        ("test_cart.py::Carts::test_inherited[a > b]", "test_cart.py", True),
        ("src/cart.test.ts > adds 1", "src/cart.test.ts", True),
    ],
)
def test_the_file_of_an_undeclared_test_is_known_by_its_id(test, path, is_there):
    assert names_file(test, path) == is_there


@pytest.mark.parametrize("comment", ["/*!\n```\n{}\n```\n*/", "/**\n * ```\n * {}\n * ```\n */"])
def test_an_example_in_a_block_comment_is_compared(comment):
    before, after = (f"{comment.format(f'assert_eq!(f(), {n});')}\npub fn f() {{}}" for n in (1, 2))
    [finding] = findings({"src/lib.rs": before}, {"src/lib.rs": after})
    assert "doc_of_f" in finding


def test_an_example_may_go_with_its_function(empty):
    settings = "[pytest]\naddopts = --doctest-modules\n"
    empty.commit({"counts.py": ONE + TWO, "pytest.ini": settings, ".gitignore": "__pycache__\n"})
    rig = Rig(empty, GOAL, test=PYTEST, plan=False, flaky_reruns=0, test_changes="judge")
    rig.play(
        Turn("round", ("head -6 counts.py > ../kept && cp ../kept counts.py",)),
        Turn("judge", answer={"approved": True, "criterion": GOAL, "reason": "It is gone"}),
    )
    assert rig.mission.ended.outcome == "passed"
