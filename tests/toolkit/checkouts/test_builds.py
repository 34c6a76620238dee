import json
import os
import subprocess
from pathlib import Path

import pytest

from toolkit.checkouts.plan import Plan
from toolkit.checkouts.survey import Needs, Survey, manifests_in
from toolkit.git.repository import Repository

SCRIPTS = {"build": "tsc", "test": "vitest"}
LIBRARY = json.dumps({"name": "@a/core", "main": "./dist/index.js", "scripts": SCRIPTS})
USER = json.dumps({"dependencies": {"@a/core": "workspace:*"}})
WORKSPACE = {"pnpm-workspace.yaml": "", "package.json": "{}", "core/package.json": LIBRARY}
BUILT_FIRST = json.dumps({"scripts": SCRIPTS | {"pretest": "npm run build"}})


def builds(root, files, **needs):
    subprocess.run(["git", "init", "--quiet", str(root)], check=True)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    manifests, given = manifests_in(Repository.open(root)), Needs("npm test", **needs)
    survey = Survey(root, root, Path(), manifests, given, {"PATH": os.devnull})
    return [install.command for install in Plan.of(survey).installs if install.builds]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.test.js": "require('./dist/a')"}, ["npm run build"]),
        ({"test/a.ts": "import a from '..'"}, ["npm run build"]),
        ({"test/a.ts": "import a from '@a/core/x'"}, ["npm run build"]),
        (WORKSPACE | {"app/package.json": USER}, ["pnpm --recursive run build"]),
        (WORKSPACE, []),
        ({"test/a.ts": "import a from '../src/a'"}, []),
        ({"a.test.js": "require('./lib/a')", "lib/a.js": ""}, []),
        ({"a.test.js": "require('./dist/a')", "package.json": BUILT_FIRST}, []),
    ],
)
def test_a_project_is_built_only_if_its_tests_load_what_no_commit_holds(tmp_path, files, expected):
    assert builds(tmp_path, {"package.json": LIBRARY} | files) == expected


@pytest.mark.parametrize(
    ("prepare", "is_build"),
    [
        ("npm ci && npm run build:lib", True),
        ("pip install -q '.[test]'", True),
        ("make proto", True),
        ("pip install -e .", False),
        ("pip install --no-build-isolation -r requirements.txt", False),
    ],
)
def test_a_prepare_that_builds_is_told_from_one_that_installs(tmp_path, prepare, is_build):
    assert builds(tmp_path, {}, prepare=prepare) == [prepare] * is_build
