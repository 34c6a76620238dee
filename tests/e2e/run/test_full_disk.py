"""A full disk is measured. It fails no mission, and words about one change nothing."""

import contextlib
import json
import subprocess

import pytest

from tests.support.played import played
from tests.support.project import BARE, FIX, UNITTEST, wait_for
from tests.support.script import always, bash

GO = "while [ ! -f {} ]; do sleep 0.1; done"


@pytest.fixture
def filler(project):
    """A file's path on a small disk that holds Automata's state."""
    disk = project.scratch / "state"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a small disk can be mounted only by root on Linux")
    yield disk / "filler"
    subprocess.run(["umount", "--lazy", disk], check=True)


def queue(project, prepare):
    project.env["AUTOMATA_PREPARE"] = prepare
    project.automata("mission", "add", "--goal", "Fix add", "--test", UNITTEST, *BARE)


@pytest.mark.slow
def test_a_drain_waits_for_room_while_its_server_cannot_even_start(project, filler):
    go = project.scratch / "go"
    wait = bash(GO.format(go))
    project.model(always(wait, *[bash(f"echo {n}") for n in range(12)], bash(FIX)))
    queue(project, "true")
    fleet = project.spawn("start", "--drain")
    wait_for(project.requests)
    with contextlib.suppress(OSError):
        filler.write_bytes(b"x" * (40 << 20))
    go.touch()
    wait_for(lambda: "The log cannot be used (the disk" in fleet.log.read_text())
    filler.unlink()
    assert fleet.wait(60) == 0


@pytest.mark.slow
def test_a_prepare_that_fails_silently_on_a_full_disk_is_run_again_with_room(project, filler):
    project.model(always(bash(FIX)))
    once = project.scratch / "once"
    # Only in the mission's own worktree, and only the first time.
    fill = f"touch {once}; head -c 30000000 /dev/zero > {filler}; exit 1"
    queue(project, f'test -z "$AUTOMATA_MISSION" || test -f {once} || {{ {fill}; }}')
    fleet = project.spawn("start", "--drain")
    wait_for(lambda: any(e.get("fault") == "disk_full" for e in project.checks()))
    filler.unlink()
    assert fleet.wait(60) == 0
    assert len([e for e in project.checks() if e.get("error")]) == 1


def test_a_prepare_that_only_speaks_of_a_full_disk_fails_like_any_other(project):
    prepare = "echo No space left on device; exit 1"
    result = played(project, prepare=prepare, in_place=False, expect="failed")
    assert "No space left" in result["reason"]


def test_a_full_disk_stops_the_spending_says_why_and_carries_on_later(project, filler):
    go = project.scratch / "go"
    project.model(always(bash(GO.format(go)), *[bash(f"echo {n}") for n in range(30)], bash(FIX)))
    process = project.spawn(*project.run_arguments(*BARE))
    wait_for(project.requests)
    with contextlib.suppress(OSError):
        filler.write_bytes(b"x" * (40 << 20))
    go.touch()
    wait_for(lambda: "is full" in process.log.read_text())
    assert len(project.requests()) < 10
    filler.unlink()
    result = json.loads(process.communicate()[0])
    assert (result["outcome"], result["rounds"]) == ("passed", 1)


@pytest.mark.slow
def test_an_agent_that_crashes_on_a_full_disk_uses_no_round(project, filler):
    agent, once = project.scratch / "agent.sh", project.scratch / "once"
    crash = f"touch {once}; head -c 30000000 /dev/zero > {filler}; kill -BUS $$"
    agent.write_text(f"test -f {once} || {{ {crash}; }}\n{FIX}")
    project.env |= {"AUTOMATA_AGENT": "command", "AUTOMATA_AGENT_CMD": f"sh {agent}"}
    process = project.spawn(*project.run_arguments(*BARE, "--budget-usd", "none"))
    wait_for(lambda: "turn lost: the disk" in process.log.read_text(), 30)
    filler.unlink()
    result = json.loads(process.communicate()[0])
    assert (result["outcome"], result["rounds"]) == ("passed", 1)
