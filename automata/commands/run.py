import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from automata.commands.options import cwd_option, goal_from, json_option, mission_options, place_of
from projections.text.wording import render
from toolkit.errors import SetupError


@click.command()
@mission_options
@cwd_option
@json_option
def run(cwd: Path, as_json: bool, until: str | None, **flags: Any) -> None:
    """Take one goal to passing tests, in this tree. The same goal or goal file resumes.

    \b
    Example:
      automata run --goal "Make slugify drop punctuation" --test "pytest -q"
    """
    from automata.fleet.roster import import_in_background
    from automata.preflight.mission import check_mission, deadline_from
    from automata.workspace import Workspace

    goal, workspace = goal_from(flags), Workspace.at(cwd)
    deadline = None if until is None else deadline_from(until, time.time())
    imports = import_in_background()  # While the agent is asked who pays.
    click.get_current_context().call_on_close(imports.join)
    order = check_mission(workspace, goal, flags, in_place=True)

    from adapters.chat.terminal import say
    from automata.foreground.run import Foreground
    from automata.reporting import mission_text, print_json, print_text
    from projections.text.json_reports import mission_report

    order = replace(order, goal_file=place_of(flags["goal_file"], workspace.root))
    for note in order.notes:
        say(note)
    with workspace.open() as opened:
        foreground = Foreground(opened, order, deadline)
        state, mission = foreground.run()
    if mission.ended and mission.ended.setup:
        raise SetupError(render(mission.ended.reason))
    if as_json:
        print_json(mission_report(state, mission))
    else:
        print_text(mission_text(state, mission))
    interrupted = foreground.interrupted or not mission.ended
    raise SystemExit(130 if interrupted else int(mission.outcome != "passed"))
