"""A login in git's settings reaches neither an agent's commands nor the check."""

import base64
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from adapters.agents.claude.sandbox.settings import sandbox_settings
from tests.adapters.agents.conftest import Claude, Codex
from tests.support.project import BARE, FIX, UNITTEST
from tests.support.script import always, bash
from toolkit.guard.policy import parse_policy

TOKEN = "0ld5tyle0123456789abcdef0123456789abcdef"
BASIC = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
SHOW = "git config --list; cat $(git rev-parse --git-common-dir)/config ~/.gitconfig"


@pytest.fixture
def logged_in(sandboxed):
    included = str(sandboxed.scratch / "git-credentials.config")
    sandboxed.git("remote", "add", "mirror", f"https://{TOKEN}:x-oauth-basic@forge.example/a.git")
    sandboxed.git("config", "include.path", included)
    sandboxed.git("config", "--file", included, "http.extraHeader", f"AUTHORIZATION: basic {BASIC}")
    rewrite = (f"url.https://me:{TOKEN}@forge.example/.insteadOf", "https://forge.example/")
    sandboxed.git("config", "--file", str(sandboxed.home / ".gitconfig"), *rewrite)
    return sandboxed


def logins_seen(project, file):
    seen = project.read(file)
    assert "remote.mirror.url=https://" in seen
    return [line for line in seen.splitlines() if TOKEN in line or BASIC in line]


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Claude, Codex])
def test_git_works_for_the_agent_and_the_check_and_neither_finds_a_login(logged_in, kind):
    with ExitStack() as stack:
        agent = kind(logged_in, stack)
        # Codex keeps its sandbox's helper nowhere under /tmp.
        agent.home = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/var/tmp")))
        commit = "git -c user.name=A -c user.email=a@example.com commit -qam Fix"
        agent.script(always(bash(f"({SHOW}) > agent.txt; {FIX}; {commit}")))
        flags = ("--agent", agent.kind, "--agent-cmd", agent.command, *agent.flags)
        logged_in.run(*BARE, *flags, test=f"({SHOW}) > check.txt; {UNITTEST}")
    assert logged_in.git("log", "-1", "--format=%s") == "Fix"
    assert (logins_seen(logged_in, "agent.txt"), logins_seen(logged_in, "check.txt")) == ([], [])
    assert TOKEN in logged_in.read(".git/config")


@pytest.mark.slow
def test_nor_does_the_agent_of_a_queued_mission_in_its_worktree(logged_in):
    logged_in.model(always(bash(f"({SHOW}) | grep -v worktrees > agent.txt; {FIX}")))
    logged_in.automata("mission", "add", "--goal", "Fix add", "--test", UNITTEST, *BARE)
    logged_in.automata("start", "--drain")
    logged_in.git("merge", "--quiet", "automata/landed")
    assert logins_seen(logged_in, "agent.txt") == []


@pytest.mark.slow
def test_a_baseline_that_needs_the_login_earns_it_for_the_check_alone(logged_in):
    logged_in.model(always(bash(f"({SHOW}) > agent.txt; {FIX}")))
    result = logged_in.run(*BARE, test=f"grep -q 0ld5tyle .git/config && {UNITTEST}")
    assert any(".git/config" in gap for gap in result["gaps"])
    assert logins_seen(logged_in, "agent.txt") == []


def test_the_policy_can_show_them_to_the_agent(logged_in, monkeypatch):
    monkeypatch.setenv("HOME", str(logged_in.home))

    def masked(policy):
        given = sandbox_settings(parse_policy(policy), logged_in.root, logged_in.home, [])
        return {Path(each["path"]).name for each in given["credentials"]["files"]}

    assert masked("") >= {"config", "git-credentials.config", ".gitconfig"}
    assert masked('[sandbox]\nread = [".git/config"]') == set()


def test_without_a_sandbox_the_owner_is_told_before_any_spending(logged_in):
    arguments = ("mission", "add", "--goal", "Fix add", "--test", UNITTEST, "--dry-run")
    told = logged_in.automata(*arguments, "--sandbox", "off").stderr
    assert f"{logged_in.root}/.git/config holds a login" in told
