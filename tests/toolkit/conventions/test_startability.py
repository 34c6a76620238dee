import json
import os
import subprocess
import sys

import pytest

from tests.toolkit.conventions.test_conventions import project
from toolkit.conventions.startability import (
    could_not_start,
    what_checkout_lacks,
    why_command_cannot_start,
)
from toolkit.conventions.watch_mode import without_watching

# GNU programs follow LANGUAGE where their translations are installed.
GERMAN = {"PATH": os.environ["PATH"], "LC_ALL": "en_US.UTF-8", "LANGUAGE": "de"}
COMPLAINTS = """sh: 1: pytest: not found
npm error Missing script: "test"
make: *** No rule to make target 'test'.  Stop.
error: could not find `Cargo.toml`
python: No module named pytest
"""
FILES = {
    "Makefile": "lacks-runner:\n\tno-such-runner\nlacks-source: shop.c\n\ttrue\n"
    "by-variable:\n\t$(RUNNER) -q\nRUNNER = no-such-runner\ntest:\n\tsh complains.sh\n",
    "inner/Makefile": "include ../Makefile\n",
    "unexecutable.sh": "",
    "moved-venv": "#!/gone/python\n",
    "calls-runner.sh": "./venv/bin/pytest",
    "calls-project.sh": "./shop --help",
    "complaints": COMPLAINTS,
    "complains.sh": "cat complaints; cat complaints >&2; exit 127",
}


@pytest.fixture
def root(tmp_path):
    (project(tmp_path, FILES) / "moved-venv").chmod(0o755)
    return tmp_path


@pytest.mark.parametrize("command", [" ", "# later", "pytest -k 'a", "pytest &&", "a\0b"])
def test_a_command_that_no_shell_could_run_is_refused(tmp_path, command):
    assert why_command_cannot_start(command, tmp_path, os.environ)


def test_a_valid_command_is_accepted_without_being_run(tmp_path):
    assert why_command_cannot_start("touch ran", tmp_path, os.environ) is None
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("command", "refused", "foreseen"),
    [
        ("no-such-runner -q", True, True),
        ("no-such-runner -q 2>/dev/null", True, True),
        ("bash -c 'echo testing && no-such-runner'", True, True),
        ("./unexecutable.sh", True, True),
        ("./moved-venv", True, True),
        ("cd nowhere && pytest", True, True),
        ("make absent", True, True),
        ("make lacks-runner", True, True),
        (f"{sys.executable} -S -m pytest", True, True),
        ("make -C inner absent", True, False),
        ("make by-variable", True, False),
        ("touch ready && env A=1 no-such-runner", True, False),
        ("sh calls-runner.sh", True, False),
        ("sh calls-project.sh", False, False),
        ("sh complains.sh", False, False),
        ("make test", False, False),
        ("make lacks-source", False, False),
        ("no-such-runner || false", False, False),
        ("deactivate; false", False, False),
        ("check() { false; }; check", False, False),
        ("cp /usr/bin/false made && ./made", False, False),
        ("(cd inner && true) && cd inner && exit 1", False, False),
        (f"{sys.executable} -S -m shop", False, False),
        (f"{sys.executable} -S -c 'import shop'", False, False),
        ("false", False, False),
    ],
)
def test_a_missing_tool_is_told_from_missing_work(root, command, refused, foreseen):
    assert bool(what_checkout_lacks(command, root, GERMAN)) == foreseen
    done = subprocess.run(command, shell=True, cwd=root, env=GERMAN, capture_output=True, text=True)
    output = done.stdout + done.stderr
    why = could_not_start(command, root, GERMAN, done.returncode, output, tests_ran=False)
    assert done.returncode
    assert bool(why) == refused, output


@pytest.mark.parametrize(
    ("command", "code", "said"),
    [
        ("touch a && lint", 127, "bash: ligne 1: lint : commande introuvable"),
        ("touch a && lint", 127, "zsh:1: command not found: lint"),
        ("touch a && lint", 127, "bash: 行 1: lint：未找到命令"),
        ("make by-variable", 2, "make: *** [Makefile:6: by-variable] エラー 127"),
        ("make -C inner absent", 2, "make: *** Keine Regel, um „absent“ zu erstellen.  Schluss."),
    ],
)
def test_the_language_of_the_error_makes_no_difference(root, command, code, said):
    assert could_not_start(command, root, {"PATH": os.defpath}, code, said, tests_ran=False)


@pytest.mark.parametrize(
    ("said", "refused"),
    [
        ("error: rustup could not choose a version of cargo to run, because one wasn't", True),
        ("error: toolchain '1.20-x86_64-unknown-linux-gnu' is not installed", True),
        ("error: could not compile `calc` (lib) due to 1 previous error", False),
    ],
)
def test_a_missing_rust_toolchain_is_not_the_agents_to_mend(tmp_path, said, refused):
    (tmp_path / "Cargo.toml").touch()
    (tmp_path / "cargo").touch(0o755)
    why = could_not_start("cargo test", tmp_path, {"PATH": str(tmp_path)}, 1, said, tests_ran=False)
    assert (said in (why or "")) == refused


@pytest.mark.parametrize(("plugin", "refused"), [("flake8", True), ("/shop/conftest.py", False)])
def test_an_installed_plugin_that_pytest_rejects_is_no_work_for_an_agent(root, plugin, refused):
    said = f"pluggy._manager.PluginValidationError: Plugin '{plugin}' for hook 'pytest_configure'"
    why = could_not_start(f"{sys.executable} -m pytest", root, GERMAN, 3, said, tests_ran=False)
    assert bool(why) == refused


@pytest.mark.parametrize(
    ("scripts", "lack"),
    [
        ({}, 'package.json has no "test" script.'),
        ({"test": "npm run unit", "unit": "jest"}, "jest was not found. Install the dependencies."),
        ({"test": "installed"}, None),
        ({"pretest": "npm ci", "test": "jest"}, None),
    ],
)
def test_a_package_script_is_followed(tmp_path, scripts, lack):
    programs = {"bin/npm": "", "node_modules/.bin/installed": ""}
    project(tmp_path, {"package.json": json.dumps({"scripts": scripts}), **programs})
    for name in programs:
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": str(tmp_path / "bin")}
    assert what_checkout_lacks("npm test", tmp_path, environment) == lack
    why = could_not_start("npm test", tmp_path, environment, 1, COMPLAINTS, tests_ran=False)
    assert why == (lack and f"The test command `npm test` cannot start: {lack}")


@pytest.mark.parametrize(
    ("command", "script", "added"),
    [
        ("npm test", "jest --watchAll", " -- --watchAll=false"),
        ("npm test -- src", "tsc && cross-env A=1 jest --watch", " --watch=false"),
        ("pnpm test", "vitest watch", " --run"),
        ("yarn test", "mocha -w", " --no-watch"),
        ("npx jest --watchAll", "", " --watchAll=false"),
        ("npm test -- --watchAll=false", "jest --watchAll", ""),
        ("npm test", "jest -w 2", ""),
        ("npm test", "jest --watchAll && eslint .", ""),
        ("npm test # all", "jest --watchAll", ""),
    ],
)
def test_a_watch_mode_is_turned_off_where_an_option_can_do_it(tmp_path, command, script, added):
    project(tmp_path, {"package.json": json.dumps({"scripts": {"test": script}})})
    assert without_watching(command, tmp_path) == command + added
