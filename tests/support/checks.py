"""Events of a check, for tests that play the checker."""

from typing import get_args

from events.check_results import CheckResult
from events.checks import CheckFinished

RESULTS = {result.__struct_config__.tag: result for result in get_args(CheckResult)}


def checked(mission, step, epoch, kind, green=False, **found):
    """A check of any kind, with those of the findings that its kind of result has."""
    result, found = RESULTS[kind], {"green": green, **found}
    known = {name for each in RESULTS.values() for name in each.__struct_fields__}
    assert found.keys() <= known
    own = {name: value for name, value in found.items() if name in result.__struct_fields__}
    return CheckFinished(mission, step, epoch, kind, result(**own))
