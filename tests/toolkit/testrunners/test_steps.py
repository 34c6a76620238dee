"""Real shells, make and npm, around a stand-in for pytest that reports one failure."""

import json
import os
import shutil
import subprocess

import pytest

from toolkit.testrunners.results import read_results

REPORT = "= short test summary info =\nFAILED t.py::test_a\n1 failed, 1 passed in 0.1s\n"
TOOLS = {"pytest": f"printf '{REPORT}'; exit 1", "lint": "true"}


def make(text, name="Makefile"):
    return {name: text.replace("|", "\n\t")}


def npm(name="package.json", **scripts):
    return {name: json.dumps({"scripts": scripts})}


WHOLE = [
    ("lint && pytest -k 'a; b' && echo fine", {}),
    ("pytest a; pytest b", {}),
    ("pytest || exit 1", {}),
    ("make test", make("test:|lint|@pytest\n")),
    ("make test -j 2 V=1", make("test: unit\nunit:|pytest\n")),
    ("make", make(".PHONY: all\nall: style unit # both\nstyle:|lint\nunit: ; pytest\n")),
    ("make test", make("RUN = pytest\ntest: export A=1\ntest:|cd . && $(RUN)\n")),
    ("make test", make("test:|$(MAKE) -C lib test\n") | make("test:|pytest\n", "lib/Makefile")),
    ("cd lib && make test", make("test:|pytest\n", "lib/Makefile")),
    ("sh ci.sh", {"ci.sh": "set -e\nlint\npytest\necho fine\n"}),
    ("npm test", npm(pretest="lint", test="pytest")),
]
CUT_SHORT = [
    ("pytest && lint", {}),
    ("sh -ec 'pytest a; pytest b'", {}),
    ("pytest a || exit 1; pytest b", {}),
    ("run=pytest; $run && lint", {}),
    ("make test", make("test:|@pytest|@lint\n")),
    ("make test", make("test:|@pytest \\|&& lint\n")),
    ("make test", make("test:|@pytest\nifndef QUICK|@lint\nendif\n")),
    ("make test", make("RUN = pytest\ntest:|@$(RUN) && lint\n")),
    ("make test", make("test: unit|lint\nunit:|pytest\n")),
    ("make test", make("test: unit\ntest: style\nstyle:|lint\nunit:|pytest\n")),
    ("make test", make("test: style unit\nstyle: unit|lint\nunit:|pytest\n")),
    ("make -k test", make("test: style unit\nstyle:|false\nunit:|pytest\n")),
    ("make unit style", make("style:|lint\nunit:|pytest\n")),
    ("make ci", make("ci:|@pytest|@lint\n")),
    ("make test", make("test:|@$(MAKE) unit\nunit:|@pytest|@lint\n")),
    ("sh ci.sh", {"ci.sh": "set -eu\npytest a\npytest b\n"}),
    ("npm test", npm(test="pytest", posttest="lint")),
    ("npm --prefix web -s t", npm("web/package.json", test="npm run unit", unit="pytest && lint")),
]


@pytest.mark.parametrize(
    ("command", "files", "whole"),
    [(*case, True) for case in WHOLE] + [(*case, False) for case in CUT_SHORT],
)
def test_a_failure_is_the_whole_story_only_if_it_kept_nothing_from_running(
    tmp_path, command, files, whole
):
    if "npm" in command and not shutil.which("npm"):
        pytest.skip("npm is not installed")
    tools = {f"bin/{name}": f"#!/bin/sh\n{script}\n" for name, script in TOOLS.items()}
    for name, content in (files | tools).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
        (tmp_path / name).chmod(0o755)
    environment = {
        "PATH": f"{tmp_path}/bin:{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "npm_config_update_notifier": "false",
    }
    run = subprocess.run(
        command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    results = read_results(command, run.returncode, run.stdout, run.stderr, tmp_path, tmp_path)
    assert (bool(run.returncode), results.failed_names) == (True, ("t.py::test_a",))
    assert results.failures_complete == whole
