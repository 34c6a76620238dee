"""`init`, `configure` and `service install`."""

import codecs
import os
import plistlib
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from automata.config.project_file import with_keys
from automata.config.settings import given_settings
from automata.fleet.services import Launchd, Systemd
from automata.workspace import Workspace
from events.settings import Settings
from tests.support.paths import ROOT
from tests.support.project import BARE, BIN, FIX, UNITTEST, wait_for
from tests.support.script import always, bash

CONFIG = '''# Mine
Max-Loops = 4  # enough
prepare = """
test = "inside a string"
"""
copy_files = [
  ".env",  # needed
]
'''


def test_a_folder_becomes_a_workspace_without_its_secrets_and_configure_asks(empty):
    empty.write({"notes.txt": "mine", ".env": "KEY=1", "tests/test_it.py": "import unittest\n"})
    empty.automata("init")
    empty.automata("configure", input="Keep my notes\n\nplenty\n2.5\n\n")
    assert ".env" not in empty.git("ls-files").split()
    assert (empty.git("status", "--porcelain"), empty.git("show", "main:notes.txt")) == ("", "mine")
    config = tomllib.loads(empty.read(".automata/config.toml"))
    assert config.pop("test").endswith("-m unittest discover -s tests")
    assert config == {"land_branch": "main", "budget_usd": 2.5}
    assert "Keep my notes" in empty.automata("purpose", "Keep them short").stdout


def test_an_adopted_repository_is_undisturbed_and_honcho_is_found_after_a_tool_install(project):
    project.commit({"Procfile": "web: serve\n", ".gitignore": ".venv\n", ".venv/bin/python": ""})
    head, shims = project.git("rev-parse", "HEAD"), project.scratch / "bin"
    shims.mkdir()
    (shims / "automata").symlink_to(BIN / "automata")
    others = (f for f in project.env["PATH"].split(":") if not Path(f, "honcho").exists())
    project.env["PATH"] = ":".join([str(shims), *others])
    assert "`honcho -f .automata/Procfile start`" in project.automata("init").stdout
    assert (project.read("Procfile"), project.git("rev-parse", "HEAD")) == ("web: serve\n", head)
    assert project.git("status", "--porcelain") == "?? .automata/"
    ours = (ROOT / "Procfile").read_text()
    assert project.read(".automata/Procfile") == ours
    check = ["honcho", "-f", ".automata/Procfile", "check"]
    subprocess.run(check, cwd=project.root, env=project.env, check=True)
    project.automata("configure", "--purpose", "Anything")
    config = tomllib.loads(project.read(".automata/config.toml"))
    assert config["test"].startswith(".venv/bin/python")
    assert "prepare" not in config


def test_setting_a_key_keeps_comments_and_whatever_only_looks_like_it():
    changed = with_keys(CONFIG, {"max_loops": 6, "test": "make", "copy_files": []})
    expected = CONFIG.replace("= 4", "= 6").replace('[\n  ".env",  # needed\n]', "[]")
    assert changed == f'{expected}test = "make"\n'


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(), st.sampled_from(["prepare", "test"]))
def test_any_text_is_read_back_as_it_was_set(text, name):
    assert tomllib.loads(with_keys(CONFIG, {name: text})) == tomllib.loads(CONFIG) | {name: text}


def test_the_example_configuration_is_valid_with_every_line_switched_on(tmp_path):
    example = (ROOT / "examples/config.toml").read_text()
    (tmp_path / ".automata").mkdir()
    (tmp_path / ".automata/config.toml").write_text(re.sub(r"(?m)^# (\w+ = )", r"\1", example))
    found = given_settings(Workspace(tmp_path, None, tmp_path), {})
    assert Settings(**found).copy_files == (".env",)


def unit_values(unit, key):
    """As systemd.syntax(7) reads quoted words."""
    lines = re.findall(rf"(?m)^{key}=(.*)$", unit)
    words = (word for line in lines for word in re.findall(r'"((?:[^"\\]|\\.)*)"', line))
    return [codecs.escape_decode(word.encode())[0].decode().replace("%%", "%") for word in words]


def test_both_kinds_of_service_hold_awkward_names_and_values_whole(tmp_path):
    root, values = tmp_path / "my 100% $pace", {"KEY": 'a "b" \\ %h $HOME\né'}
    root.mkdir()
    agent = plistlib.loads(Launchd(root, tmp_path).definition((), values))
    assert (agent["EnvironmentVariables"], agent["ProgramArguments"][-1]) == (values, str(root))
    assert (agent["RunAtLoad"], agent["KeepAlive"]) == (True, {"SuccessfulExit": False})
    unit = Systemd(root, tmp_path).definition((), values).decode()
    assert unit_values(unit, "Environment") == [f"KEY={values['KEY']}"]
    assert unit_values(unit, "ExecStart")[-1] == str(root).replace("$", "$$")
    assert "\nRestart=on-failure\n" in unit


def test_systemd_finds_nothing_wrong_with_the_unit(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    unit = tmp_path / "automata-test.service"
    unit.write_bytes(Systemd(tmp_path / "a b%", tmp_path).definition((), {"KEY": 'a "b" %z\n'}))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert unit.name not in done.stderr


@pytest.mark.slow
def test_the_fleet_works_with_exactly_the_environment_that_the_service_gives_it(project):
    tools, calls = project.scratch / "tools", project.scratch / "calls"
    tools.mkdir()
    for name in ("systemctl", "launchctl"):  # Stand-ins, so that nothing is really installed.
        (tools / name).write_text(f'#!/bin/sh\necho "$@" >> {calls}\n')
        (tools / name).chmod(0o755)
    (tools / "claude").symlink_to(project.env.pop("AUTOMATA_AGENT_CMD"))
    project.env |= {"PATH": f"{tools}:.:{project.env['PATH']}", "UNRELATED": "1"}
    project.model(always(bash(FIX)))
    project.automata("mission", "add", "--goal", "Fix add", "--test", UNITTEST, *BARE)
    paths = [
        Path(project.automata("service", "install", "--manager", manager).stdout.strip())
        for manager in ("systemd", "launchd")
    ]
    assert all(p.is_relative_to(project.home) and p.stat().st_mode & 0o077 == 0 for p in paths)
    assert calls.read_text().splitlines()[1:] == [
        f"--user start {paths[0].name}",
        f"bootstrap gui/{os.getuid()} {paths[1]}",
    ]
    unit, agent = paths[0].read_text(), plistlib.loads(paths[1].read_bytes())
    environment = dict(pair.split("=", 1) for pair in unit_values(unit, "Environment"))
    program, *arguments = unit_values(unit, "ExecStart")
    assert agent["EnvironmentVariables"] == environment
    assert agent["ProgramArguments"] == [program, *arguments]
    assert {"USER", "HOME"} <= environment.keys()
    assert "UNRELATED" not in environment

    project.env = environment
    fleet = project.spawn(*arguments, program=program)
    wait_for(lambda: "M-001 passed" in fleet.log.read_text())
    fleet.terminate()
    assert fleet.wait() == 0
    project.automata("service", "uninstall", "--manager", "systemd")
    assert not list(project.home.glob(".config/systemd/**/*.service"))
