"""When the tests that a second opinion led to are tried on the code from before it."""

from events.check_results import JudgedResult
from projections.mission_checks import SecondOpinion
from toolkit.integrity.paths import is_test_path


def has_new_tests(opinion: SecondOpinion, check: JudgedResult) -> bool:
    """A named test, or any other change among the tests: an assertion, a row, a file of types."""
    before = opinion.green.changes if opinion.green else {}
    changed = {*check.touched, *check.changes.keys() - before.keys()}
    return bool(opinion.tests_added(check)) or any(map(is_test_path, changed))
