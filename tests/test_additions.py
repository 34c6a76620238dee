"""A slip in adding an event, an actor or an agent is named at once."""

import subprocess
import sys
import tomllib
from typing import get_args

import pytest

from automata.dashboard.pages import PER_HOST
from automata.fleet.roster import NAMES, load
from events.owner import FleetPaused, FleetResumed
from events.settings import AgentKind
from projections.folds.fold import Fold
from projections.rules.roles import AGENTS
from tests.support.paths import ROOT

TWIN = """
import events.base
class Twin(events.base.Event, frozen=True, tag="fleet_paused"): ...
import events.log.codec
"""


def test_two_events_cannot_share_a_tag():
    tried = subprocess.run([sys.executable, "-c", TWIN], cwd=ROOT, capture_output=True, text=True)
    assert "unique `tag`" in tried.stderr


def test_a_fold_refuses_a_handler_that_would_hide_another_or_never_be_called():
    def on_pause(state, event: FleetPaused): ...
    def on_either(state, event: FleetPaused | FleetResumed): ...

    part = Fold()
    part.on(on_pause)
    for handler in (on_pause, on_either):
        with pytest.raises(TypeError, match="FleetPaused"):
            Fold(part).on(handler)


def test_every_actor_is_in_the_roster_the_procfile_and_the_rule_about_imports():
    written = {path.parent.name for path in ROOT.glob("actors/*/actor.py")} - {"runtime"}
    started = {line.partition(":")[0] for line in (ROOT / "Procfile").read_text().splitlines()}
    rules = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"][
        "contracts"
    ]
    [apart] = [rule["modules"] for rule in rules if rule["type"] == "independence"]
    assert written == set(NAMES) == started == {name.removeprefix("actors.") for name in apart}


def test_the_dashboard_knows_which_actors_run_on_every_host():
    assert set(PER_HOST) == {name for name in NAMES if load(name).per_host}


def test_every_agent_has_a_driver_a_row_a_name_and_a_mention_in_the_help(project):
    written = {path.parent.name for path in ROOT.glob("adapters/agents/*/driver.py")}
    assert written == set(AGENTS) == set(get_args(AgentKind))
    said = project.automata("run", "--help").stdout.partition("--agent KIND")[2].partition("[")[0]
    assert [kind for kind in written if kind not in said] == []
