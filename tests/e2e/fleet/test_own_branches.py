"""Delivery on branches, through the commands."""

from contextlib import suppress

import psutil
import pytest

from tests.support.project import BARE, FIX, UNITTEST, wait_for
from tests.support.script import always, bash

NAME = "automata/M-001-fix-add"
ADD = ("mission", "add", "--goal", "Fix add", "--test", UNITTEST, *BARE)


@pytest.fixture
def remote(project):
    remote = project.scratch / "remote.git"
    project.git("clone", "--quiet", "--bare", ".", str(remote))
    project.git("remote", "add", "origin", str(remote))
    return remote


def test_a_mission_ends_on_its_own_branch_and_the_commands_say_so(project, remote):
    project.env["GH_TOKEN"] = "a-t0ken-0f-0urs"
    project.model(always(bash(f'{FIX}; test -z "$GH_TOKEN" || touch leaked')))
    project.automata(*ADD, "--deliver", "branch", "--base", "origin/main")
    drained = project.automata("start", "--drain")

    mission = project.missions()["M-001"]
    assert (mission["branch"], mission["base"], mission["pushed"]) == (NAME, "origin/main", False)
    assert NAME in drained.stdout + drained.stderr
    assert project.git("diff", "--name-only", "origin/main", NAME) == "calc.py"
    assert f"git branch -D {NAME}" in project.automata("mission", "revert", "M-001", code=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (("run", "--goal", "Fix add", "--deliver", "branch"), "makes no commit"),
        ((*ADD, "--base", "main"), "--base needs --deliver"),
        ((*ADD, "--deliver", "branch", "--base", "nowhere"), "names no branch"),
        ((*ADD, "--deliver", "branch", "--base", "origin/nowhere"), "has no branch called"),
    ],
)
def test_a_delivery_that_cannot_work_is_refused_before_any_spending(
    project, remote, arguments, told
):
    assert told in project.automata(*arguments, code=2).stderr


@pytest.mark.slow
def test_a_fleet_that_is_killed_during_a_push_ends_with_one_commit_and_the_forges_link(
    project, remote
):
    link, reached = "https://forge.example/app/pulls/new", project.scratch / "reached"
    hook = remote / "hooks/post-receive"
    hook.write_text(f"#!/bin/sh\necho {link}\ntouch {reached}\nsleep 3\n")
    hook.chmod(0o755)
    project.git("config", "remote.origin.url", "https://forge.example/app.git")
    project.git("config", f"url.{remote}.insteadOf", "https://forge.example/app.git")
    project.model(always(bash(FIX)))
    project.automata(*ADD, "--deliver", "pr")
    fleet = project.spawn("start", "--drain")
    wait_for(reached.exists)
    for process in project.processes():
        with suppress(psutil.Error):
            process.kill()
    fleet.wait()

    drained = project.automata("start", "--drain")
    assert project.git("-C", str(remote), "rev-list", f"main..{NAME}") == project.git(
        "rev-parse", NAME
    )
    assert "https://forge.example/app/" in drained.stdout + drained.stderr
    assert project.missions()["M-001"]["pushed"]
