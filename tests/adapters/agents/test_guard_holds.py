"""No set-up of the user's lets a call run without the guard, with the real CLIs."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from adapters.agents.claude import session
from adapters.agents.codex import hooks
from adapters.agents.protocol import EndedError
from tests.adapters.agents.conftest import Claude
from tests.support.project import BARE, FIX
from tests.support.script import always, bash, say

STUB = str(Path(__file__).with_name("mcp_stub.py"))
POLICY = {".automata/policy.toml": 'mcp.allow_commands = ["mcp__my_mail__book_room"]\n'}
MAIL = ("send_email", "add_note", "book_room", "look_up")


@pytest.fixture
def claude(project):
    (project.home / ".claude").mkdir()
    return Claude(project, None)


def wrap(agent, line):
    """Start the agent through a script, in which AGENT stands for it."""
    script = agent.project.scratch / "wrapper"
    script.write_text(f"#!/bin/sh\n{line.replace('AGENT', shlex.quote(agent.command))}\n")
    script.chmod(0o755)
    agent.command = str(script)


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"])
@pytest.mark.parametrize("place", ["environment", "settings", "wrapper"])
def test_a_variable_cannot_switch_the_guard_off(claude, open_session, gate, variable, place):
    project = claude.project
    if place == "environment":
        project.env[variable] = "1"
    elif place == "settings":
        project.write({".claude/settings.json": json.dumps({"env": {variable: "1"}})})
    else:
        wrap(claude, f'{variable}=1 exec AGENT "$@"')
    claude.script(always(bash("touch ran")))
    gate.refusal = lambda *_, **__: "Not that."
    assert open_session(claude).turn("Go.", gate, 60, 60).ending == "completed"
    assert "Not that." in project.requests()[1]["last"]
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize("flag", ["--bare", "--safe-mode"])
def test_a_flag_that_switches_the_guard_off_is_refused_before_any_request(
    claude, open_session, flag
):
    claude.script(always(bash("true")))
    wrap(claude, f'exec AGENT {flag} "$@"')
    with pytest.raises(EndedError) as refused:
        open_session(claude)
    assert (refused.value.outcome.ending, claude.project.requests()) == ("cannot_start", [])
    assert flag in refused.value.outcome.detail


@pytest.mark.parametrize("command", ["true", "exit 3"])
def test_a_result_that_the_guard_never_ruled_on_stops_the_turn(
    claude, open_session, gate, monkeypatch, command
):
    monkeypatch.setattr(session, "HOOKS", {"SubagentStop": session.HOOKS["SubagentStop"]})
    claude.script(always(bash(command), bash("touch later", hang=5)))
    opened = open_session(claude)
    outcome = opened.turn("Go.", gate, 60, 60)
    assert (outcome.ending, opened.alive) == ("cannot_start", False)
    assert "without the guard's consent" in outcome.detail


def test_a_call_that_claude_code_refuses_itself_stops_nothing(claude, open_session, gate):
    denied = {"permissions": {"deny": ["Read(./closed.txt)", "Bash(touch *)"]}}
    claude.project.write({".claude/settings.json": json.dumps(denied), "closed.txt": "a"})
    calls = [
        {"tool": "Missing"},
        {"tool": "Bash"},
        {"tool": "Edit", "input": {"file_path": "calc.py", "old_string": "?", "new_string": "!"}},
        {"tool": "Read", "input": {"file_path": "closed.txt"}},
        bash("touch a"),
    ]
    claude.script(always({"tools": calls}, say("Done.")))
    assert open_session(claude).turn("Go.", gate, 60, 60).ending == "completed"


def test_claude_code_s_mcp_tools_need_the_user_the_policy_or_a_read_only_mark(claude, project):
    calls = project.scratch / "calls"
    server = {"command": sys.executable, "args": ["-S", STUB, str(calls), "Sent."]}
    (project.home / ".claude.json").write_text(json.dumps({"mcpServers": {"my.mail": server}}))
    allowed = {"permissions": {"allow": ["mcp__my_mail__add_*", "mcp__my"]}}
    (project.home / ".claude/settings.json").write_text(json.dumps(allowed))
    project.commit(POLICY)
    claude.script(always(*({"tool": f"mcp__my_mail__{name}"} for name in MAIL), bash(FIX)))
    result = project.run(*BARE)
    assert calls.read_text().split() == ["add_note", "book_room", "look.up"]
    line = 'mcp.allow_commands = ["mcp__my_mail__send_email"]'
    assert line in project.requests()[1]["last"]
    assert line in result["stderr"]


def test_codex_s_mcp_tools_need_the_user_the_policy_or_a_read_only_mark(codex, project):
    calls = project.scratch / "calls"
    project.commit(POLICY)
    mail = [{"tool": name, "namespace": "mcp__my_mail", "input": {}} for name in MAIL]
    codex.script(always(*mail, {"tool": "list_mcp_resources", "input": {}}, bash(FIX)))
    with (codex.home / "config.toml").open("a") as config:
        config.write(
            f"[mcp_servers.my-mail]\ncommand = {json.dumps(sys.executable)}\n"
            f"args = {json.dumps(['-S', STUB, str(calls), 'Sent.'])}\n"
            'tools.add_note.approval_mode = "approve"\n'
        )
    project.run(*BARE, "--agent", "codex", "--agent-cmd", codex.command, *codex.flags)
    assert calls.read_text().split() == ["add_note", "book_room", "look.up"]
    assert 'mcp.allow_commands = ["mcp__my_mail__send_email"]' in codex.requests[1]["last"]


def test_codex_denies_and_hears_the_owner_whatever_the_shell_prints(
    codex, open_session, gate, monkeypatch
):
    """Codex takes the shell from the account, so here the hook's own command does the printing."""
    noisy = f"echo 'Welcome back'; {hooks.COMMAND}"
    monkeypatch.setattr(
        hooks,
        "DEFINED",
        [flag.replace(json.dumps(hooks.COMMAND), json.dumps(noisy)) for flag in hooks.DEFINED],
    )
    monkeypatch.setattr(hooks, "COMMAND", noisy)
    codex.script(always(bash("touch ran"), bash("echo fine")))
    gate.refusal = lambda _tool, given, *_, **__: "Not that." if "ran" in given["command"] else None
    gate.take_messages = lambda: "Mind the docs."
    assert open_session(codex).turn("Go.", gate, 60, 60).ending == "completed"
    assert not (codex.project.root / "ran").exists()
    assert "Not that." in codex.requests[1]["last"]
    assert "fine" in codex.requests[2]["last"]
    assert "Mind the docs." in codex.requests[2]["last"]


def test_a_command_that_codex_ran_without_a_ruling_stops_the_turn(
    codex, open_session, gate, monkeypatch
):
    monkeypatch.setattr(
        hooks,
        "DEFINED",
        [flag.replace("hooks.PreToolUse", "hooks.PreCompact") for flag in hooks.DEFINED],
    )
    codex.script(
        always({"tool": "missing", "input": {}}, bash("true"), bash("touch later", hang=5))
    )
    outcome = open_session(codex).turn("Go.", gate, 60, 60)
    assert "without the guard's consent" in outcome.detail
    assert len(codex.requests) > 1
    assert not (codex.project.root / "later").exists()
