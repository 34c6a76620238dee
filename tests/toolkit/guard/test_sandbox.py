import os
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from adapters.agents.claude.sandbox.grants import missing_grant
from adapters.agents.claude.sandbox.mount_points import remove_mount_points
from adapters.agents.claude.sandbox.settings import prepare_sandbox, sandbox_settings
from tests.toolkit.guard.sandboxed import run_commands
from toolkit.guard.policy import parse_policy
from toolkit.sandbox.probe import sandbox_unavailable

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="describes the Linux sandbox")
DATABASE_PORTS = "adapters.agents.claude.sandbox.settings.DATABASE_PORTS"
CONNECT = """import socket, sys
address = sys.argv[1]
client = socket.socket(socket.AF_INET if address.isdigit() else socket.AF_UNIX)
client.connect(("127.0.0.1", int(address)) if address.isdigit() else address)
print(client.recv(9).decode())
"""


def greet(server):
    with suppress(OSError):
        while True:
            with server.accept()[0] as client:
                client.sendall(b"hello")


def serve(stack, address=("127.0.0.1", 0), family=socket.AF_INET):
    server = stack.enter_context(socket.create_server(address, family=family))
    threading.Thread(target=greet, args=(server,), daemon=True).start()
    return server.getsockname()


@pytest.fixture(scope="module")
def session():
    """One sandboxed session in a mission's worktree, which lies inside the state folder."""
    if reason := sandbox_unavailable():
        pytest.skip(reason)
    with ExitStack() as stack:
        # Not under /tmp, all of which the sandbox leaves writable.
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/var/tmp")))
        repository, state = home / "repository", home / "state"
        tree = state / "worktree"
        files = {".aws/credentials": "hidden", ".aws/config": "granted", "state/log": "hidden"}
        files |= {".gitconfig": "[user]\nname = T\nemail = t@example.com", "connect.py": CONNECT}
        files |= {".config/git/ignore": ".env", "repository/a": ""}
        files |= {".npmrc": "fund=false"}
        for name, content in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(content)
        setup = f"git init && git add a && git commit -m a && git worktree add {tree} && cd {tree}"
        setup += " && echo A=1 > .env && mkdir .automata && touch .automata/config.toml"
        environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
        subprocess.run(setup, shell=True, cwd=repository, env=environment, check=True)

        usual, granted, closed = (serve(stack)[1] for _ in range(3))
        stack.enter_context(pytest.MonkeyPatch.context()).setattr(DATABASE_PORTS, (usual,))
        for path in (home / "db.sock", state / "server.sock"):
            serve(stack, str(path), socket.AF_UNIX)
        connect = f"{sys.executable} ~/connect.py"
        commands = {
            "commit": "touch b && git add -A && git commit -qm b && git show --name-only --format=",
            "stash": "touch c && git stash -uq && git stash pop -q && rm c && echo restored",
            "allowed": "cat .env ~/.aws/config ~/.npmrc && mkdir ~/.cache/tool",
            "hidden": "cat ~/.aws/credentials ~/state/log",
            "outside": "touch ~/repository/b",
            "policy": "touch .automata/policy.toml",
            "open": f"{connect} {usual} && {connect} {granted} && {connect} ~/db.sock",
            "closed": f"{connect} {closed} # localhost:{closed}",
            "server": f"{connect} ~/state/server.sock",
        }
        policy = parse_policy(f'[sandbox]\nports = [{granted}]\nread = ["~/.aws/config"]')
        variables = prepare_sandbox(policy, tree, home, state / "preamble.sh")
        settings = sandbox_settings(policy, tree, home, [state], [repository / ".git"])
        outputs = run_commands(commands.values(), tree, home, settings, variables)
        output = dict(zip(commands, outputs, strict=True))
        grant = {name: missing_grant(commands[name], output[name]) for name in commands}
        yield SimpleNamespace(output=output, grant=grant, home=home, tree=tree, closed=closed)


def test_a_commit_of_everything_holds_only_the_agents_own_file(session):
    assert session.output["commit"] == "b"


def test_untracked_work_can_be_stashed_and_restored(session):
    assert session.output["stash"].endswith("restored")


def test_dotenv_package_settings_caches_and_a_granted_file_are_open(session):
    assert session.output["allowed"] == "A=1\ngrantedfund=false"
    assert session.grant["allowed"] is None


def test_credentials_and_automatas_state_are_hidden(session):
    assert "hidden" not in session.output["hidden"]
    assert f'read = ["{session.home}/.aws/credentials"]' in session.grant["hidden"]


@on_linux
def test_a_write_outside_fails_and_the_grant_is_named(session):
    assert not (session.home / "repository/b").exists()
    assert f'write = ["{session.home}/repository"]' in session.grant["outside"]


def test_the_policy_cannot_be_written_and_no_grant_is_offered_for_it(session):
    assert not (session.tree / ".automata/policy.toml").exists()
    assert session.grant["policy"] is None


@on_linux
def test_local_databases_answer_by_their_usual_port_a_granted_port_or_a_socket(session):
    assert session.output["open"].split() == ["hello"] * 3


@on_linux
def test_another_port_is_closed_and_the_grant_is_named(session):
    assert f"ports = [{session.closed}]" in session.grant["closed"]


def test_automatas_server_cannot_be_reached(session):
    assert session.output["server"].startswith("Exit code 1")


def test_no_stray_file_is_left_in_the_tree(session):
    files = {path.name for path in session.tree.rglob("*") if path.is_file()}
    assert files == {".git", ".env", "config.toml", "a", "b"}


def test_only_empty_read_only_files_of_the_sandboxs_names_are_its_mount_points(tmp_path):
    for name, content, mode in [
        (".bashrc", "", 0o444),
        (".zshrc", "", 0o644),
        (".profile", "x", 0o444),
        ("a", "", 0o444),
    ]:
        (tmp_path / name).write_text(content)
        (tmp_path / name).chmod(mode)
    remove_mount_points(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {".zshrc", ".profile", "a"}


@on_linux
def test_a_sandbox_that_is_missing_or_does_not_work_says_why(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "automata").mkdir()
    asked = []
    monkeypatch.setattr("toolkit.conda.install", lambda *what: asked.append(what[1]) or "offline")
    for _ in range(2):
        reason = "bubblewrap and socat must be installed, and conda-forge failed (offline)"
        assert sandbox_unavailable() == reason
    assert asked == [["bubblewrap", "socat"]]
    for name in ("bwrap", "socat"):
        (tmp_path / name).write_text("#!/bin/sh\necho 'No permission for a namespace' >&2; exit 1")
        (tmp_path / name).chmod(0o755)
    assert sandbox_unavailable() == "bwrap does not work here (No permission for a namespace)"


@on_linux
def test_the_port_of_automatas_own_server_is_not_opened_by_default(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port, preamble = server.getsockname()[1], tmp_path / "preamble"
        monkeypatch.setattr(DATABASE_PORTS, (port,))
        prepare_sandbox(parse_policy(""), tmp_path, tmp_path, preamble, ("localhost", port))
    assert f" {port} " not in preamble.read_text()


def test_a_registry_setting_is_hidden_once_it_holds_a_login(tmp_path):
    (tmp_path / ".npmrc").write_text("//packages.example.com/:_authToken=x")
    settings = sandbox_settings(parse_policy(""), tmp_path / "repo", tmp_path, [])
    assert str(tmp_path / ".npmrc") in settings["filesystem"]["denyRead"]


@pytest.mark.parametrize(
    ("output", "line"),
    [
        (
            "deny network-outbound cdn.example.com:443 (user denied)",
            'domains = ["cdn.example.com"]',
        ),
        ("OSError: [Errno 30] Read-only file system: '/srv/data/a.txt'", 'write = ["/srv/data"]'),
        ("mkdir: cannot create directory '/data': Read-only file system", 'write = ["/data"]'),
        ("Cannot connect to the Docker daemon at unix:///var/run/docker.sock", "sockets = "),
        ("getaddrinfo EAI_AGAIN db.example.com", 'unsandboxed = ["npm test *"]'),
    ],
)
def test_the_missing_grant_is_a_line_that_the_policy_accepts(output, line):
    sentence = missing_grant("cd web && npm test | tail", output)
    assert line in sentence
    parse_policy(f"[sandbox]\n{sentence.split('`')[1]}")


@pytest.mark.parametrize(
    ("command", "pattern"), [("npm test;", "npm test *"), ('node "a\\b.js"', 'node "a\\b.js" *')]
)
def test_the_command_to_let_out_is_named_however_it_was_typed(command, pattern):
    line = missing_grant(command, "EAI_AGAIN").split("`")[1]
    assert parse_policy(f"[sandbox]\n{line}").sandbox.unsandboxed == [pattern]


def test_an_empty_list_of_domains_opens_none(tmp_path):
    settings = sandbox_settings(parse_policy("[sandbox]\ndomains = []"), tmp_path, tmp_path, [])
    assert all(each.startswith("127.0.0.1:") for each in settings["network"]["allowedDomains"])


def test_a_tilde_alone_is_the_home_folder(tmp_path):
    policy = parse_policy('[sandbox]\nwrite = ["~"]')
    settings = sandbox_settings(policy, tmp_path / "repo", tmp_path, [])
    assert str(tmp_path) in settings["filesystem"]["allowWrite"]


@on_linux
def test_a_cache_that_cannot_be_made_does_not_stop_the_session(tmp_path):
    (tmp_path / ".cache").symlink_to("unmounted/disk")
    assert "CLAUDE_ENV_FILE" in prepare_sandbox(
        parse_policy(""), tmp_path, tmp_path, tmp_path / "p"
    )


@pytest.mark.parametrize(
    "output", ["1 failed", "cat: /srv/a: No such file or directory", "localhost:0001 refused"]
)
def test_a_failure_of_another_kind_is_not_blamed_on_the_sandbox(output):
    assert missing_grant("npm test", output) is None


@on_linux
@pytest.mark.parametrize("folder", [".", "web"])
def test_git_ignores_the_placeholders_and_what_the_user_does_at_any_depth(folder):
    if reason := sandbox_unavailable():
        pytest.skip(reason)
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        home, policy = Path(name), parse_policy("")
        (tree := home / "repository" / folder).mkdir(parents=True)
        subprocess.run(["git", "init", "-q", home / "repository"], check=True)
        (home / ".gitconfig").write_text("[core]\nexcludesFile = ~/my ignores")
        (home / "my ignores").write_text("*.log")
        variables = prepare_sandbox(policy, tree, home, home / "preamble.sh")
        settings = sandbox_settings(policy, tree, home, [])
        command = "touch a a.log && git ls-files --others --exclude-standard"
        assert run_commands([command], tree, home, settings, variables) == ["a"]
