"""Automata as users install it: from its wheel, beside another project's `events`."""

import json
import subprocess
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from automata.child import PROGRAMS
from tests.e2e.hosts.cluster import add_mission, use_stand_in
from tests.support.project import FIX

SOURCE = Path(__file__).parents[2]
PRIVATE = ("actors", "adapters", "events", "projections", "toolkit")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (built,) = WheelBuilder(str(SOURCE)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(built) as archive:
        yield archive


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    """An environment that borrows the dependencies, and cannot see this checkout."""
    prefix = tmp_path_factory.mktemp("environment")
    venv.create(prefix, symlinks=True)
    (libraries,) = prefix.glob("lib/*/site-packages")
    wheel.extractall(libraries)
    (libraries / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    (libraries / "events").mkdir()
    (libraries / "events/__init__.py").write_text("Events = 'theirs'")
    return str(prefix / "bin/python")


def test_the_wheel_installs_only_automata(wheel):
    tops = {name.partition("/")[0] for name in wheel.namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"automata"}
    assert "automata/_lib/adapters/agents/claude/mod/.claude-plugin/plugin.json" in wheel.namelist()


def test_importing_automata_leaves_another_projects_events_alone(python):
    code = "import automata, events; print(events.Events)"
    assert subprocess.check_output([python, "-I", "-c", code], text=True) == "theirs\n"


def test_a_fleet_lands_work_in_a_repository_with_folders_named_like_ours(python, project):
    project.commit({f"{name}/__init__.py": "raise SystemExit(9)" for name in PRIVATE})
    use_stand_in(project, project.scratch / "scripts")
    project.env["PYTHONPATH"] = "."
    add_mission(project, FIX, "grep -F 'a + b' calc.py")

    fleet = project.spawn("-m", "automata", "start", "--drain", program=python)

    assert fleet.wait() == 0, fleet.log.read_text()
    assert project.missions()["M-001"]["outcome"] == "passed"


def test_the_guard_hook_answers(python, project):
    call = {"tool_name": "Bash", "tool_input": {"command": "git push"}}
    done = subprocess.run(
        [python, "-m", "automata", "hook", "pre-tool-use"],
        input=json.dumps(call | {"cwd": str(project.root)}),
        cwd=project.root,
        env=project.env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert "rule git-push" in done.stderr


def test_every_helper_program_is_in_the_wheel(wheel):
    modules = {name.removeprefix("automata/_lib/") for name in wheel.namelist()}
    assert {f"{name.replace('.', '/')}.py" for name in PROGRAMS} <= modules
