"""Nothing outlives its owner, and nothing else is touched."""

import shutil
import subprocess
import sys
import uuid

import psutil
import pytest

from tests.support.project import wait_for
from toolkit.processes import child_reaper
from toolkit.processes.children import WAITING

OWNER = """
import os, sys, time
from pathlib import Path
from toolkit.processes.children import Children

child = Children(sys.argv[1], "owner").start(["/bin/sh", "-c", sys.argv[2]], Path("/"), os.environ)
print(child.process.stdout.readline().decode(), end="", flush=True)
time.sleep(60)
"""
SLEEPER = "sleep 60 & echo $$ $!; wait"


@pytest.mark.parametrize("command", [SLEEPER, f"exec env -i PATH=$PATH sh -c '{SLEEPER}'"])
def test_a_child_and_its_own_end_with_their_killed_owner_even_without_the_marker(command):
    argv = [sys.executable, "-c", OWNER, uuid.uuid4().hex[:12], command]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as owner:
        pids = [int(pid) for pid in owner.stdout.readline().split()]
        alive = [bool(child_reaper.identity(pid)) for pid in pids]
        owner.kill()
    assert alive == [True, True]
    wait_for(lambda: not any(map(child_reaper.identity, pids)), 20)


def test_a_stranger_that_was_given_a_child_s_old_id_is_left_alone():
    with subprocess.Popen(["sleep", "60"]) as stranger:
        earlier = f"{stranger.pid}@{psutil.Process(stranger.pid).create_time() - 1}"
        ended = child_reaper.end_marked("AUTOMATA_CHILD_none", "none/", known=[earlier])
        stranger.kill()
    assert ended == 0


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash, which is `sh` on many systems")
def test_the_reaper_waits_for_its_owner_even_where_idle_shells_are_timed_out():
    argv, pipe = [shutil.which("bash"), "--posix", "-c", WAITING, "reaper", "echo"], subprocess.PIPE
    with subprocess.Popen(argv, env={"TMOUT": "1"}, stdin=pipe, stdout=pipe) as waiting:
        with pytest.raises(subprocess.TimeoutExpired):
            waiting.wait(1.5)
        assert waiting.communicate(b"first\nlast\n")[0] == b"last\n"
