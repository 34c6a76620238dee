"""Processes end with their command even where psutil cannot read them, or not yet."""

import os
import subprocess
import uuid
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from adapters.agents.claude.sandbox.ports import listening_ports
from automata.mcp.lineage import require_owner
from tests.support.project import wait_for
from toolkit.processes import child_reaper
from toolkit.processes.children import Children


@pytest.fixture
def children():
    children = Children(uuid.uuid4().hex[:12], "checker")
    yield children
    children.close()


def fail(*_):
    raise SystemError("<built-in function proc_environ> returned a result with an exception set")


@pytest.mark.parametrize(
    ("broken", "has_waitid", "start"),
    [
        (["environ"], True, "sleep 60 &"),
        (["environ"], False, "sleep 60 &"),
        (["environ"], True, "set -m; sleep 60 &"),  # In a process group of its own.
        (["environ", "ppid", "suspend"], True, "sleep 60 &"),
        (["__init__"], True, "sleep 60 &"),
    ],
)
def test_a_background_child_ends_once_its_shell_has_exited(children, broken, has_waitid, start):
    with pytest.MonkeyPatch.context() as patch:
        for name in broken:
            patch.setattr(psutil.Process, name, fail)
        if not has_waitid:
            patch.delattr(os, "waitid", raising=False)
        child = children.start(["bash", "-c", f"{start} echo $!; exit 3"], Path("/"), os.environ)
        with child.process as process:
            background = int(process.stdout.readline())
            assert wait_for(process.poll) == 3
            child.end()
    wait_for(lambda: not child_reaper.identity(background), 10)


def test_a_group_is_signalled_only_while_its_leader_holds_the_id(children, monkeypatch):
    held = []
    monkeypatch.setattr(os, "killpg", lambda group, _: held.append(psutil.pid_exists(group)))
    child = children.start(["sh", "-c", "exit 1"], Path("/"), os.environ)
    with child.process as process:
        wait_for(process.poll)
        child.end()
    assert held == [True]


def test_one_unreadable_process_does_not_hide_the_others(monkeypatch):
    opened, mark = psutil.Process.__init__, uuid.uuid4().hex
    with subprocess.Popen(["sleep", "60"], env={**os.environ, "MARK": mark}) as marked:
        calls = {marked.pid: opened}
        monkeypatch.setattr(psutil.Process, "__init__", lambda p, pid: calls.get(pid, fail)(p, pid))
        wait_for(lambda: child_reaper.end_marked("MARK", mark), 10)
    assert marked.returncode == -9


@pytest.fixture
def marked():
    mark = uuid.uuid4().hex
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["/bin/sh", "-c", "echo; read _"], env={"MARK": mark}, **pipes) as shell:
        shell.stdout.readline()
        yield SimpleNamespace(pid=shell.pid, end=lambda: child_reaper.end_marked("MARK", mark))


def test_a_process_that_is_loading_a_program_is_not_missed(marked, monkeypatch):
    def blank_at_first(name, *blanks):
        real, left = getattr(psutil.Process, name), list(blanks)
        monkeypatch.setattr(
            psutil.Process, name, lambda p: left.pop() if p.pid == marked.pid and left else real(p)
        )

    blank_at_first("environ", {}, {})
    blank_at_first("cmdline", [])
    assert marked.end() == 1


def test_a_process_that_is_born_after_the_listing_is_not_missed(marked, monkeypatch):
    real, listings = psutil.pids, [[os.getpid()]]
    monkeypatch.setattr(psutil, "pids", lambda: listings.pop() if listings else real())
    assert marked.end() == 1


@pytest.mark.parametrize(
    ("words", "memory"), [(["sleep"], 4096), ([], 0)], ids=["env -i", "kernel"]
)
def test_a_process_that_really_has_no_variables_is_not_waited_for(words, memory, monkeypatch):
    monkeypatch.setattr(child_reaper, "time", SimpleNamespace(monotonic=lambda: 0, sleep=fail))
    process = SimpleNamespace(
        environ=dict, cmdline=lambda: words, memory_info=lambda: SimpleNamespace(vms=memory)
    )
    assert child_reaper.environment_of(process) == {}


def test_other_looks_at_the_system_survive_its_errors(monkeypatch, tmp_path):
    monkeypatch.setattr(psutil.Process, "environ", fail)
    monkeypatch.setattr(psutil, "net_connections", fail)
    monkeypatch.delenv("AUTOMATA_MISSION", raising=False)
    require_owner(SimpleNamespace(root=tmp_path, known_id=lambda: "0" * 12))
    assert listening_ports() == set()
