"""A log that has lost events is refused, and each way back works."""

import shutil

import pytest

from tests.support.project import BARE, CALC, FIX, UNITTEST, Project

AGENT = {"AUTOMATA_AGENT": "command", "AUTOMATA_BUDGET_USD": "none"}


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    """A workspace with one passed mission and one queued, and an export from after each."""
    project = Project(tmp_path_factory.mktemp("worked").resolve())
    project.commit(CALC)
    (project.scratch / "agent.sh").write_text(FIX)
    project.env |= AGENT | {"AUTOMATA_AGENT_CMD": f"sh {project.scratch}/agent.sh"}
    project.env["AUTOMATA_DAILY_BUDGET_USD"] = "none"
    project.run(*BARE)
    project.automata("export", "../older.jsonl")
    add_mission(project)
    project.automata("export", "../whole.jsonl")
    (project.state,) = (project.scratch / "state/workspaces").iterdir()
    project.backup = shutil.copytree(project.scratch, tmp_path_factory.mktemp("backup") / "all")
    yield project
    project.close()


@pytest.fixture
def used(worked):
    yield worked
    for name in ("state", "project/.git"):
        shutil.rmtree(worked.scratch / name, ignore_errors=True)
        shutil.copytree(worked.backup / name, worked.scratch / name)


def add_mission(project):
    return project.json("mission", "add", "--goal", "More", "--test", UNITTEST, *BARE)["mission"]


def checkpoints(project, prefix="refs/automata/"):
    return project.git("for-each-ref", "--format=%(objectname)", prefix).split()


def increment(state):
    return state / "server/appendonlydir/appendonly.aof.1.incr.aof"


def manifest(state):
    return increment(state).with_name("appendonly.aof.manifest")


def halve(state):
    whole = increment(state).read_bytes()
    increment(state).write_bytes(whole[: whole.index(b'"turn_started"')])


def zero_the_middle(state):
    whole = increment(state).read_bytes()
    increment(state).write_bytes(whole[:3000] + bytes(500) + whole[3500:])


DAMAGE = {
    "emptied": lambda state: increment(state).write_bytes(b""),
    "halved": halve,
    "zeroed": zero_the_middle,
    "deleted file": lambda state: increment(state).unlink(),
    "deleted server": lambda state: shutil.rmtree(state / "server"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_short_log_is_refused_until_recovered_and_then_no_id_is_reused(used, damage):
    kept = checkpoints(used)
    DAMAGE[damage](used.state)
    for _ in range(2):
        assert "`automata recover`" in used.automata("status", code=2).stderr
    assert "The next mission is M-003" in used.automata("recover").stdout
    assert add_mission(used) == "M-003"
    assert kept == checkpoints(used) == checkpoints(used, "refs/automata-recovered/") != []


@pytest.mark.parametrize("damage", ["halved", "deleted file"])
def test_an_export_brings_it_all_back(used, damage):
    before = used.events()
    DAMAGE[damage](used.state)
    assert "lost" not in used.automata("import", "../whole.jsonl").stdout
    assert used.events() == before
    assert checkpoints(used, "refs/automata-recovered/") == []


@pytest.mark.parametrize("recovered_first", [False, True])
def test_an_older_export_says_what_is_lost_and_keeps_later_ids_taken(used, recovered_first):
    DAMAGE["emptied"](used.state)
    if recovered_first:
        used.automata("recover")
    assert "The next mission is M-003" in used.automata("import", "../older.jsonl").stdout
    assert list(used.missions()) == ["M-001"]


@pytest.mark.parametrize("lines", [None, 0, 1])
def test_without_a_whole_manifest_no_file_is_touched_and_recover_loses_nothing(used, lines):
    before, listing = used.events(), manifest(used.state).read_text().splitlines(keepends=True)
    whole = increment(used.state).read_bytes()
    manifest(used.state).unlink()
    if lines is not None:
        manifest(used.state).write_text("".join(listing[:lines]))
    assert "appendonly.aof.manifest" in used.automata("status", code=2).stderr
    assert increment(used.state).read_bytes() == whole
    assert used.automata("recover").stdout == "The log is whole again.\n"
    assert used.events() == before


@pytest.mark.parametrize("damage", [halve, DAMAGE["deleted server"], shutil.rmtree])
def test_with_no_mark_as_after_an_upgrade_the_checkpoints_show_the_loss(used, damage):
    (used.state / "high-water").unlink()
    damage(used.state)
    assert "lacks work of M-001" in used.automata("status", code=2).stderr
    used.automata("recover")
    assert add_mission(used) == "M-002"


def test_files_that_are_put_back_open_again(used):
    DAMAGE["emptied"](used.state)
    used.automata("status", code=2)
    saved = used.backup / increment(used.state).relative_to(used.scratch)
    shutil.copy(saved, increment(used.state))
    assert list(used.missions()) == ["M-001", "M-002"]
