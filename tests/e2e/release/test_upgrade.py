"""A workspace that commit 2488673 left, and its export, under today's code.

`record.py` tells how they were made. `output.json` is what that commit printed of them.
"""

import gzip
import json
import shutil
import tarfile

import pytest

from tests.automata.export.test_recorded import cut_to
from tests.e2e.release.record import RECORDED, SCRATCH, for_goal
from tests.support.planner_answers import refill
from tests.support.project import BARE, wait_for
from tests.support.script import bash, reviewer, when

OUTPUT = json.loads((RECORDED / "output.json").read_text())
EXPORT = gzip.decompress((RECORDED / "export.jsonl.gz").read_bytes())
LANDED = "automata/landed"


@pytest.fixture
def state_folder(empty):
    """The project and its state, with the notes of where they lie made to name this place."""
    with tarfile.open(RECORDED / "workspace.tar.xz") as archive:
        archive.extractall(empty.scratch, filter="data")
    for notes in ("project/.git/worktrees/*/gitdir", "state/*/*/place", "state/*/*/*/*/.git"):
        for path in empty.scratch.glob(notes):
            path.write_text(path.read_text().replace(str(SCRATCH), str(empty.scratch)))
    return empty


@pytest.fixture
def export(state_folder):
    """A fresh clone on another machine, which has imported the export."""
    project, old = state_folder, state_folder.scratch / "old"
    shutil.rmtree(project.scratch / "state")
    project.root.rename(old)
    project.root.mkdir()
    project.git("clone", "--quiet", "--no-local", "--single-branch", str(old), ".")
    (project.scratch / "export.jsonl").write_bytes(EXPORT)
    project.automata("import", "../export.jsonl")
    return project


@pytest.fixture
def upgraded(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("upgraded", ["state_folder", "export"], indirect=True)
def test_it_shows_the_outcomes_costs_evidence_and_gaps_that_the_release_showed(upgraded):
    for command, shown in OUTPUT.items():
        assert cut_to(shown, upgraded.json(*command.split())) == shown, command


def test_its_decisions_are_reported_as_made_under_other_rules(state_folder):
    verdict = state_folder.automata("replay", "--verify").stdout
    assert f"Verified {len(EXPORT.splitlines())} events" in verdict
    assert "Made under another version's rules" in verdict


def test_its_new_export_is_of_format_2_and_holds_the_same_history(state_folder):
    path = state_folder.scratch / "export.jsonl"
    path.write_bytes(EXPORT)
    state_folder.automata("export", str(path))  # It would refuse to replace another history.
    assert json.loads(path.read_bytes().splitlines()[0])["format"] == 2
    exported = state_folder.automata("log", "--json", "--from", str(path)).stdout
    assert exported == state_folder.automata("log", "--json").stdout


@pytest.mark.parametrize(
    "upgraded", ["state_folder", pytest.param("export", marks=pytest.mark.slow)], indirect=True
)
def test_the_queue_and_the_planner_carry_on_with_the_work_that_was_done(upgraded):
    upgraded.model(
        reviewer({"structured": {"directions": []}}),
        when("choosing the next missions", {"structured": refill(reason="All is written")}),
        when("Teal", bash("touch colour")),
        for_goal("Half done", bash("touch whole")),
        when("Write the file tags", bash("touch tags")),
    )
    upgraded.automata("answer", "R-001", "Teal")
    upgraded.spawn("start", "--workers", "4")

    def outcomes():
        missions = upgraded.missions()
        return [missions[name]["outcome"] for name in ("M-003", "M-006", "M-008")]

    wait_for(lambda: outcomes() == ["passed"] * 3 and upgraded.json("purpose")["idle"], 120)
    upgraded.automata("stop")
    files = upgraded.git("ls-tree", "--name-only", LANDED).split()
    assert {"colour", "half", "whole", "index", "draft", "tags"} <= set(files)
    ends = {event["mission"]: event["outcome"] for event in upgraded.events("mission_ended")}
    assert ends["P-002"] == "passed"
    assert "test -f tags" in upgraded.missions()["M-008"]["evidence"][0]
    assert " and 0 decisions" not in upgraded.automata("replay", "--verify").stdout


def test_the_unfinished_run_resumes(state_folder):
    state_folder.model(for_goal("In my tree", bash("touch finished")))
    result = state_folder.run(*BARE, goal="In my tree", test="test -f mine -a -f finished")
    assert result["mission"] == "M-009"
    assert result["cost_usd"] > OUTPUT["mission show M-009"]["cost_usd"]
