"""Which commands prepare a worktree, given a project's files and its check."""

import sys
import venv
from pathlib import Path

import pytest

from automata.preflight.worktree import worktree_notes
from automata.workspace import Workspace
from events.settings import Settings
from toolkit.checkouts.plan import Plan, shown
from toolkit.checkouts.survey import Needs, Survey, manifests_in
from toolkit.errors import SetupError
from toolkit.git.repository import Repository

PACKAGE = '{"devDependencies": {"jest": "29"}}'
PIP = ".automata-env/python/bin/python -m pip install --quiet"
UV_LOCK = """
[[package]]
name = "app"
source = { editable = "." }
[package.optional-dependencies]
gpu = [{ name = "torch" }]
tests = [{ name = "pytest" }]
"""
WEB = {"web/package.json": PACKAGE, "web/pnpm-lock.yaml": ""}
API = {"api/pyproject.toml": "", "api/uv.lock": UV_LOCK}
GROUPS = """
[project]
dependencies = ["left>=2"]
[dependency-groups]
docs = ["sphinx"]
base = ["right"]
dev = [{ include-group = "base" }]
"""
SETUP = "setup(install_requires=['left'], extras_require={'test': ['right'], 'gpu': ['torch']})"
CASES = [
    ({"calc.py": ""}, "python3 -m unittest", []),
    ({"package.json": "{}"}, "npm test", []),
    ({"package.json": PACKAGE}, "npm test", ["npm install --no-package-lock"]),
    ({"package.json": PACKAGE, "package-lock.json": ""}, "npx jest", ["npm ci"]),
    ({"package.json": PACKAGE, "package-lock.json": ""}, "python3 -m unittest", []),
    ({"package.json": PACKAGE, "yarn.lock": ""}, "npm test", ["yarn install --frozen-lockfile"]),
    (
        {"package.json": PACKAGE, "yarn.lock": "\n__metadata:"},
        "yarn t",
        ["yarn install --immutable"],
    ),
    ({"package.json": PACKAGE, "bun.lockb": ""}, "bun test", ["bun install --frozen-lockfile"]),
    (
        {
            "package.json": '{"workspaces": ["*"]}',
            "package-lock.json": "",
            "a/package.json": PACKAGE,
        },
        "cd a && npm test",
        ["npm ci"],
    ),
    (WEB | API, "cd api && uv run pytest", ["cd api && uv sync --frozen --extra=tests"]),
    (
        WEB | API | {"Makefile": "test:\n\tcd api && uv run pytest\n\tpnpm -C web test"},
        "make test",
        ["cd api && uv sync --frozen --extra=tests", "cd web && pnpm install --frozen-lockfile"],
    ),
    ({"pyproject.toml": "", "poetry.lock": ""}, "poetry run pytest", ["poetry install -n"]),
    ({"pyproject.toml": "[project]\nname = 'app'"}, "python3 -m unittest", []),
    ({"pyproject.toml": GROUPS}, "python3 -m unittest", [f"{PIP} 'left>=2' right"]),
    ({"setup.py": SETUP, "src/app.py": ""}, "python3 -m unittest", [f"{PIP} -e '.[test]'"]),
    (
        {"requirements.txt": "left", "requirements-dev.txt": "", "docs/requirements.txt": "sphinx"},
        "python3 manage.py test",
        [f"{PIP} -r requirements.txt -r requirements-dev.txt"],
    ),
    (
        {"requirements.txt": "-r deps/all.txt", "deps/all.txt": "left"},
        "./runtests.py",
        [f"{PIP} -r requirements.txt"],
    ),
    (
        {"pyproject.toml": "", "poetry.lock": "", ".venv": "/elsewhere"},
        "poetry run pytest",
        ['VIRTUAL_ENV="$PWD"/.automata-env/python poetry install -n'],
    ),
    ({"requirements.txt": "pip"}, "python3 -m unittest", []),
    ({"go.mod": "", "go.sum": "a v1 h1:x"}, "go test ./...", ["go mod download"]),
    ({"go.mod": "", "go.sum": "a v1 h1:x", "vendor/modules.txt": ""}, "go test ./...", []),
    ({"Cargo.toml": "", "Cargo.lock": '\nsource = "x"'}, "cargo test", ["cargo fetch"]),
    (
        {"pom.xml": "", "mvnw": "", "core/pom.xml": ""},
        "./mvnw -pl core test",
        ["./mvnw --batch-mode --quiet dependency:go-offline"],
    ),
    ({"build.gradle": ""}, "gradle test", ["gradle --no-daemon --quiet dependencies"]),
]


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    """A Python that has only pip, and programs that need only be found."""
    folder = tmp_path_factory.mktemp("tools")
    venv.create(folder, symlinks=True)
    (folder / f"lib/python3.{sys.version_info.minor}/site-packages/pip-25.dist-info").mkdir()
    for name in ("uv", "poetry", "npm", "pnpm", "yarn", "bun"):
        (folder / "bin" / name).touch(0o755)
    return {"PATH": str(folder / "bin")}


def plan_of(project, files, test, environment, folder=""):
    project.git("init", "--quiet")
    project.write(files)
    root, manifests = project.root, manifests_in(Repository.open(project.root))
    return Plan.of(Survey(root, root, Path(folder), manifests, Needs(test), environment))


@pytest.mark.parametrize(("files", "test", "expected"), CASES)
def test_the_installs_follow_the_manifests_that_the_check_reaches(
    project, tools, files, test, expected
):
    assert list(map(shown, plan_of(project, files, test, tools).installs)) == expected


def test_a_mission_in_a_workspaces_package_is_installed_from_the_top(project, tools):
    files = {"pnpm-workspace.yaml": "", "pnpm-lock.yaml": "", "apps/a/package.json": PACKAGE}
    (install,) = plan_of(project, files, "npm test", tools, "apps/a").installs
    assert shown(install) == "pnpm install --frozen-lockfile"


@pytest.mark.parametrize("where", ["variable", "file"])
def test_a_build_folder_that_checkouts_would_share_becomes_the_checkouts_own(project, where):
    environment = {"HOME": str(project.home), "GOWORK": str(project.scratch / "go.work")}
    if where == "file":
        project.write({"../home/.cargo/config.toml": '[build]\ntarget-dir = "shared"'})
    else:
        environment["CARGO_TARGET_DIR"] = str(project.home / "shared")
    relocation = plan_of(project, {"Cargo.toml": ""}, "cargo test", environment).relocation()
    moved = relocation.environment(environment)
    assert Path(moved["CARGO_TARGET_DIR"]).is_relative_to(project.root)
    assert moved["GOWORK"] == "off"


def notes(project, test):
    return worktree_notes(
        Workspace(project.root, project.root / ".git", project.root), Settings(test=test)
    )


def test_a_missing_tool_refuses_only_a_check_that_needs_it(project, monkeypatch):
    project.commit({".gitignore": "node_modules", **WEB})
    project.write({"web/node_modules/jest": ""})
    monkeypatch.setattr(Survey, "which", lambda *_: None)
    with pytest.raises(SetupError, match="pnpm is not on PATH"):
        notes(project, "npm --prefix web test")
    assert notes(project, "python3 -m unittest") == []


def test_a_script_that_goes_back_to_the_owners_checkout_is_refused(project):
    project.commit({"Makefile": f"test:\n\tcd {project.root} && pytest\nunit:\n\tpytest\n"})
    with pytest.raises(SetupError, match="would test your checkout"):
        notes(project, "make test")
    assert notes(project, f"cd {project.root} && make unit") == []
