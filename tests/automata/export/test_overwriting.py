"""An export has a cancelled mission's work, and replaces no file that holds more than it does."""

import pytest

from tests.e2e.fleet.test_queue import add
from tests.support.project import Project, wait_for
from tests.support.script import always, bash


@pytest.mark.slow
def test_a_cancelled_turns_work_travels_and_no_export_loses_anything(project):
    project.model(always(bash("echo half done > draft; sleep 444")))
    add(project, "draft")
    early, file, notes = (project.scratch / name for name in ("early", "log.jsonl", "notes.txt"))
    file.touch()
    project.automata("export", file)
    early.write_bytes(file.read_bytes())
    project.spawn("start")
    wait_for(lambda: list(project.scratch.glob("state/workspaces/*/worktrees/M-001/draft")))
    project.automata("mission", "cancel", "M-001")
    project.automata("stop")
    assert "+half done" in project.automata("mission", "diff", "M-001").stdout
    project.automata("export", file)
    whole = file.read_bytes()

    notes.write_text("mine")
    assert "--force" in project.automata("export", notes, code=2).stderr
    project.automata("export", "--no-files", file, code=2)
    assert (notes.read_text(), file.read_bytes()) == ("mine", whole)
    project.automata("export", "--force", notes)
    assert notes.read_bytes() == whole

    other = Project(project.scratch / "other")
    try:
        other.git("clone", "--quiet", project.root, ".")
        other.automata("import", early)
        assert "events that this log does not" in other.automata("export", file, code=2).stderr
        other.automata("import", file)
        assert "+half done" in other.automata("mission", "diff", "M-001").stdout
    finally:
        other.close()
