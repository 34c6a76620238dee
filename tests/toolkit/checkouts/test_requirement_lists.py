from pathlib import Path
from types import SimpleNamespace

import pytest

from toolkit.checkouts.python.requirements import Requirements


@pytest.mark.parametrize(
    ("for_tests", "installed"), [("pytest==8.0", ["tests"]), ("freezegun", ["dev", "tests"])]
)
def test_a_developers_list_is_left_out_where_that_for_tests_has_the_runner(for_tests, installed):
    lists = {Path("requirements/dev.txt"): "pytest\ntox", Path("requirements/tests.txt"): for_tests}
    survey = SimpleNamespace(manifests=list(lists), read=lists.get)
    assert [Path(name).stem for name in Requirements(survey, Path(), set()).files] == installed
