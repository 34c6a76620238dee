import os
import subprocess

import pytest
from click.testing import CliRunner

from automata.cli import cli


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps the developer's own subagents, state and Claude Code session out of the tests."""
    for name in ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "AUTOMATA_GUARDED"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("AUTOMATA_HOME", str(tmp_path / "state"))
    return tmp_path / "home"


@pytest.fixture
def project(tmp_path):
    folder = tmp_path.resolve() / "it's a $project"
    folder.mkdir()
    (folder / "spec.md").write_text("The spec.\n")
    return folder


@pytest.fixture
def automata(project, monkeypatch):
    monkeypatch.chdir(project)
    return lambda *args, stdin=None: CliRunner().invoke(cli, args, stdin, catch_exceptions=False)


@pytest.fixture
def shell(project, home):
    """Runs a hook's command as Claude Code does, with a PATH that does not hold Automata."""

    def run(command, stdin="", **variables):
        env = {"HOME": str(home), "PATH": os.devnull, "CLAUDE_PROJECT_DIR": str(project)}
        return subprocess.run(
            command, shell=True, input=stdin, env=env | variables, capture_output=True, text=True
        )

    return run
