"""Moving a workspace to another machine, and clearing up, through the real commands."""

from pathlib import Path

import pytest

from automata.locks import Lock
from tests.e2e.hosts.cluster import add_mission, use_stand_in
from tests.support.project import BARE, FIX, Project, wait_for

LANDED = "automata/landed"


@pytest.fixture
def old(project):
    use_stand_in(project, project.scratch / "scripts")
    return project


@pytest.fixture
def new(old):
    """A clone on another machine."""
    project = Project(old.scratch / "new")
    use_stand_in(project, old.scratch / "scripts")
    project.git("clone", "--quiet", "--no-local", "--single-branch", str(old.root), ".")
    yield project
    project.close()


def state_dir(project):
    return next(Path(project.env["AUTOMATA_HOME"]).glob("workspaces/*"))


def blobs(project):
    return {path.name: path.read_bytes() for path in state_dir(project).glob("blobs/*")}


@pytest.mark.slow
def test_a_fleet_stopped_in_the_middle_of_a_turn_carries_on_after_the_move(old, new):
    file, again = old.scratch / "all.jsonl", old.scratch / "again.jsonl"
    add_mission(old, "touch aa", "test -f aa")
    hang = f"echo 1 > half; touch {old.scratch}/hanging; sleep 600"
    add_mission(old, f"if [ -f half ]; then touch bb; else {hang}; fi", "test -f aa -a -f bb")
    fleet = old.spawn("start")
    wait_for((old.scratch / "hanging").exists)
    old.automata("export", file)
    assert "at work" in old.automata("import", file, code=2).stderr
    fleet.terminate()
    fleet.wait()
    old.automata("export", file)

    new.automata("doctor", code=None)  # It has been looked at, so it has a log of its own.
    file.with_name("cut").write_bytes(b"".join(file.read_bytes().splitlines(True)[:-1]))
    assert "cut short" in new.automata("import", file.with_name("cut"), code=2).stderr
    assert (len(new.events()), blobs(new)) == (1, {})
    assert new.json("import", file)["added"] == len(old.events())
    assert new.json("import", file)["added"] == 0
    assert "Next: `automata start` carries on" in new.automata("status").stdout
    new.automata("export", again)
    assert (again.read_bytes(), blobs(new)) == (file.read_bytes(), blobs(old))

    new.automata("start", "--drain")
    assert {"aa", "bb", "half"} < set(new.git("ls-tree", "--name-only", LANDED).split())
    new.automata("export", again)
    assert ["config.toml" in note for note in old.json("import", again)["notes"]] == [True]
    assert old.git("rev-parse", LANDED) == new.git("rev-parse", LANDED)
    old.automata("pause")
    new.automata("budget", "5")
    new.automata("export", again)
    parting = len(old.events())
    assert f"line {parting}: from here on" in old.automata("import", again, code=2).stderr


@pytest.mark.slow
def test_a_run_resumes_in_a_plain_folder_and_the_plain_log_imports_too(old, new):
    scripts = old.scratch / "scripts"
    (scripts / "M-001").write_text(f"if [ -f notes ]; then {FIX}; else echo 1 > notes; fi")
    old.run(*BARE, "--max-loops", "1", expect="exhausted")
    old.automata("export", old.scratch / "all")
    (old.scratch / "plain").write_text(old.automata("log", "--json").stdout)
    new.automata("import", old.scratch / "plain")
    assert new.json("status") == old.json("status")

    folder = old.scratch / "folder"  # With the same home, where the first is still known.
    folder.mkdir()
    with Lock(state_dir(old) / "fleet.lock") as running:
        running.take()
        (note,) = old.json("import", old.scratch / "all", cwd=folder)["notes"]
    command = note.partition("brings them back: ")[2]
    assert old.spawn("-c", command, program="sh", cwd=folder).wait() == 0
    result = old.json(*old.run_arguments(*BARE), cwd=folder)
    assert (result["mission"], result["rounds"], result["cost_usd"]) == ("M-001", 2, 0.2)
    assert old.missions()["M-001"]["outcome"] == "exhausted"


@pytest.mark.slow
def test_gc_removes_what_landed_missions_left_and_nothing_else(old):
    add_mission(old, "touch aa", "echo one; test -f aa")
    add_mission(old, "touch resumable", "echo two; false", "--max-loops", "1")
    add_mission(old, "touch cancelled", "echo three; false", "--max-loops", "1")
    old.automata("start", "--drain", code=1)
    old.automata("mission", "cancel", "M-003")
    before = (old.events(), blobs(old), old.git("for-each-ref"))
    trees = state_dir(old) / "worktrees"
    old.git("worktree", "add", "--quiet", "--detach", str(trees / "M-001"), LANDED)

    nothing = {"worktrees": [], "checkpoints": 0, "files": 0, "bytes": 0, "kept": []}
    assert old.json("gc") == nothing
    foretold = old.json("gc", "--days", "0", "--dry-run")
    assert (old.events(), blobs(old), old.git("for-each-ref")) == before
    assert old.json("gc", "--days", "0") == foretold
    assert foretold["worktrees"] == [str(trees / "M-001")]
    assert foretold["kept"] == [str(trees / "M-003")]

    assert old.events() == before[0]
    unlanded = [line for line in before[2].splitlines() if "/M-001/" not in line]
    assert old.git("for-each-ref").splitlines() == unlanded
    assert sorted(path.parent.name for path in trees.glob("*/calc.py")) == ["M-002", "M-003"]
    resumable = [event for event in before[0] if event.get("mission") == "M-002"]
    needed = {event.get(key) for event in resumable for key in ("output", "results", "transcript")}
    assert blobs(old).keys() == needed - {None}
    old.git("gc", "--quiet", "--prune=now")
    assert "b/aa" in old.automata("mission", "diff", "M-001").stdout
