"""A whole mission in this process, for tests of what a check finds. No program is the agent."""

from projections.rules.settings import DEFAULTS
from projections.text.json_reports import mission_report
from tests.prompts.rig import Rig, Turn
from tests.support.project import UNITTEST

# As `Project` runs the commands.
SETTINGS = DEFAULTS | {"verify_spec": False, "test": UNITTEST, "max_loops": 1}


def played(project, *turns, expect="passed", goal="Fix add", in_place=True, **settings):
    """The mission's JSON once it has ended, with each turn's prompt under "prompts".

    A turn is a `Turn`, or just the worker's shell command. All of them must be asked for.
    """
    rig = Rig(project, goal, in_place=in_place, **SETTINGS | settings)
    named = (Turn(f"turn {n}", (t,)) if isinstance(t, str) else t for n, t in enumerate(turns))
    report = mission_report(rig.play(*named).fleet.state, rig.mission)
    assert report["outcome"] == expect, (report, rig.mission.turn)
    return report | {"prompts": list(rig.prompts.values())}


def ruling(approved, criterion="", reason="I read it"):
    """A judge's turn."""
    return Turn("judge", answer={"approved": approved, "criterion": criterion, "reason": reason})
