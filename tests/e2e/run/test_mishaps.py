"""A damaged file, a frozen server, an emptied log, and a test that prints without end."""

import contextlib
import json
import subprocess

import psutil
import pytest

from automata.server.binary import server_binary
from tests.support.project import BARE, FIX, wait_for
from tests.support.script import always, bash, report, when

GO = "while [ ! -f {} ]; do sleep 0.1; done"


def server_file(project):
    project.model(always(bash(FIX)))
    project.run(*BARE)
    (path,) = (project.scratch / "state").rglob("*.incr.aof")
    return path


@pytest.mark.parametrize("tail", [b"", b"\0" * 4096])
def test_a_torn_or_zero_filled_end_is_copied_repaired_and_reported(project, tail):
    path = server_file(project)
    before, whole = project.events(), path.read_bytes()
    damaged = whole[: whole.rindex(b'"mission_suspended"') + 30] + tail
    path.write_bytes(damaged)
    done = project.automata("status")
    assert f"part of mission_suspended ({len(before)})" in done.stderr
    assert [copy.read_bytes() for copy in path.parent.parent.glob("*.damaged-*")] == [damaged]
    assert project.events() == before[:-1]


def test_damage_in_the_middle_is_refused_and_nothing_is_changed(project):
    path = server_file(project)
    whole = path.read_bytes()
    damaged = whole[:2000] + b"\0" * 3000 + whole[5000:]
    path.write_bytes(damaged)
    assert "is damaged at byte" in project.automata("status", code=2).stderr
    assert path.read_bytes() == damaged


@pytest.mark.slow
def test_nothing_is_spent_while_the_server_is_frozen_and_it_is_replaced(project):
    go = project.scratch / "go"
    project.model(always(bash(GO.format(go)), bash(FIX)))
    process = project.spawn(*project.run_arguments(*BARE))
    wait_for(project.requests)
    frozen = project.process("-server")
    frozen.suspend()
    go.touch()

    def replaced():
        spent = len(project.requests())
        with contextlib.suppress(psutil.NoSuchProcess):
            if frozen.status() == psutil.STATUS_STOPPED:
                assert spent == 1
                return False
        return True

    wait_for(replaced)
    assert json.loads(process.communicate()[0])["outcome"] == "passed"
    project.assert_nothing_left()


def test_a_test_that_prints_without_end_is_cut_off_in_bounded_space(project):
    project.model(always(bash("touch loud")))
    test = "test -f loud && yes 'a line of endless output'"
    project.run(*BARE, "--max-loops", "1", "--test-timeout", "1", test=test, expect="exhausted")
    assert max(p.stat().st_size for p in (project.scratch / "state").rglob("blobs/*")) < 17 << 20
    project.assert_nothing_left()


def test_a_password_in_an_answer_reaches_the_agent_and_stays_out_of_the_log(project):
    project.model(when("postgres:", bash(FIX)), always(report("question", "Which database?")))
    project.run(*BARE, expect="blocked")
    project.automata("answer", "R-001", "postgres://app:Zx81kkqPw07@db/app")
    project.run(*BARE)
    assert "The owner answered: postgres://app:Zx81kkqPw07@db/app" in project.prompts()[-1]
    assert "Zx81kkqPw07" not in project.automata("log", "--json").stdout


@pytest.mark.slow
def test_the_agent_is_ended_at_once_when_the_log_is_emptied_under_it(project):
    go = project.scratch / "go"
    project.model(always(bash(GO.format(go)), bash(FIX)))
    process = project.spawn(*project.run_arguments(*BARE))
    wait_for(lambda: project.process(str(go)))
    (socket,) = (project.scratch / "state").rglob("server.sock")
    cli = server_binary().with_name(server_binary().name.replace("-server", "-cli"))
    subprocess.run([cli, "-s", socket.name, "flushall"], cwd=socket.parent, check=True)
    go.touch()
    assert process.wait(60) == 2
    assert "`automata recover`" in process.log.read_text()
    assert "Traceback" not in process.log.read_text()
    assert len(project.requests()) == 1
