import shlex

import pytest

from toolkit.conventions.plan_paths import plan_paths
from toolkit.conventions.usual_command import usual_test_command
from toolkit.errors import SetupError

JEST = '{"scripts": {"test": "jest"}}'
DEV_PYTEST = '[dependency-groups]\ntests = ["pytest"]\ndev = [{include-group = "tests"}]'
UNITTEST = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"


def project(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode())
    return root


@pytest.fixture
def only_uv(tmp_path, monkeypatch):
    tools = project(tmp_path / "bin", {"uv": ""})
    (tools / "uv").chmod(0o755)
    monkeypatch.setenv("PATH", str(tools))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, None),
        ({"notes.py": ""}, None),
        ({"pyproject.toml": ""}, "python3 -m pytest"),
        ({"test_a.py": "", ".venv/bin/python": ""}, ".venv/bin/python -m pytest"),
        ({"pyproject.toml": DEV_PYTEST, "uv.lock": ""}, "uv run python -m pytest"),
        ({"pyproject.toml": "", "uv.lock": ""}, "uv run --with pytest python -m pytest"),
        (
            {"pyproject.toml": '[project.optional-dependencies]\nci = ["pytest>8"]', "uv.lock": ""},
            "uv run --extra ci python -m pytest",
        ),
        (
            {
                "src/manage.py": "",
                "src/a/tests.py": "",
                "requirements.txt": "",
                "env/bin/python": "",
            },
            "cd src && ../env/bin/python manage.py test",
        ),
        (
            {"tests/settings.py": "INSTALLED_APPS = []", "tests/test_a.py": ""},
            "python3 -m django test --settings=tests.settings",
        ),
        ({"runtests.py": "import django", "tests/test_a.py": ""}, "python3 runtests.py"),
        ({"manage.py": "", "requirements.txt": "pytest"}, "python3 manage.py test"),
        ({"pnpm-workspace.yaml": "", "pnpm-lock.yaml": "", "a/package.json": JEST}, "pnpm -r test"),
        ({"package.json": JEST, "packages/a/package.json": JEST, "setup.cfg": ""}, "npm test"),
        ({"package.json": '{"scripts": {"test": "pytest"}}', "test_a.py": ""}, "npm test"),
        ({"go.mod": "", "docs/package.json": JEST, "scripts/test_a.py": ""}, "go test ./..."),
        ({"Cargo.toml": "[package]\n[workspace]"}, "cargo test --no-fail-fast --workspace"),
        ({"manage.py": ""}, "python3 manage.py test"),
        ({"manage.py": "", "requirements.txt": "pytest-django"}, "python3 -m pytest"),
        ({"test_a.py": UNITTEST}, "python3 -m unittest"),
        ({"tests/test_a.py": UNITTEST}, "python3 -m unittest discover -s tests"),
        ({"test_a.py": UNITTEST + "def test_b(): pass\n"}, "python3 -m pytest"),
        ({"package.json": JEST}, "npm test"),
        ({"package.json": f"\ufeff{JEST}\r\n", "pnpm-lock.yaml": ""}, "pnpm test"),
        ({"package.json": JEST, "bun.lock": ""}, "bun run test"),
        ({"package.json": '{"scripts": {"test": "echo Error: no test specified"}}'}, None),
        ({"package.json": "[", "a.test.js": "require('node:test')"}, "node --test"),
        ({"go.mod": ""}, "go test ./..."),
        ({"Cargo.toml": ""}, "cargo test --no-fail-fast"),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw test"),
        ({"build.gradle.kts": ""}, "gradle test"),
        ({"Makefile": "\ufefftest lint: all\r\n\tx\r\n", "go.mod": ""}, "make test"),
        ({"Makefile": ".PHONY: test\ntest := 1\ntest-data:\n", "go.mod": ""}, "go test ./..."),
    ],
)
def test_the_usual_command_is_found(tmp_path, only_uv, files, expected):
    assert usual_test_command(project(tmp_path / "project", files)) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"package.json": JEST, "bun.lock": "", "uv.lock": "", "pyproject.toml": ""}
            | {"backend/pyproject.toml": DEV_PYTEST, "backend/tests/test_a.py": ""},
            ["bun run test", "cd backend && uv run python -m pytest"],
        ),
        (
            {"manage.py": "", "shop/tests.py": "", "web/package.json": JEST, "web/yarn.lock": ""},
            ["cd web && yarn test", "python3 manage.py test"],
        ),
        ({"package.json": JEST, "tests/test_a.py": ""}, ["npm test", "python3 -m pytest"]),
        ({"package.json": JEST, "go.mod": ""}, ["npm test", "go test ./..."]),
        ({"a/go.mod": "", "b/go.mod": ""}, ["cd a && go test ./...", "cd b && go test ./..."]),
    ],
)
def test_several_suites_are_listed_and_none_is_chosen(tmp_path, only_uv, files, expected):
    with pytest.raises(SetupError, match="ambiguous") as refusal:
        usual_test_command(project(tmp_path / "project", files))
    offered = [shlex.split(line) for line in str(refusal.value).splitlines()[1:]]
    assert offered == [["--test", command] for command in expected]


@pytest.mark.parametrize(
    ("files", "command", "expected"),
    [
        ([], "pytest", "tests/test_fix_windows.py"),
        (["app.py"], "python -m unittest", "test_fix_windows.py"),
        (["test/a_test.py"], "make test", "test/fix_windows_test.py"),
        (
            ["tests/test_a.py", "tests/unit/test_b.py"],
            "pytest tests/unit",
            "tests/unit/test_fix_windows.py",
        ),
        (
            ["src/a.py", "tests/test_a.py"],
            "ruff check src && pytest --cov src",
            "tests/test_fix_windows.py",
        ),
        (["server/tests/test_a.py"], "cd server && pytest", "server/tests/test_fix_windows.py"),
        ([], "pytest tests/test_new.py", "tests/test_new.py"),
        (["shop/tests.py"], "python manage.py test", "shop/test_fix_windows.py"),
        (
            ["src/a.spec.ts", "e2e/a.spec.ts", "e2e/b.spec.ts"],
            "npm test",
            "src/fix-windows.spec.ts",
        ),
        (["test/a.js"], "npx mocha", "test/fix-windows.js"),
        (["a.js"], "node --test", "test/fix-windows.test.js"),
        (["pkg/a.go", "test/data.txt"], "go test ./...", "pkg/fixwindows_test.go"),
        (["Cargo.toml", "src/lib.rs"], "cargo test", "tests/fix_windows.rs"),
        (["src/main/java/a/App.java"], "mvn test", "src/test/java/a/FixWindowsTest.java"),
    ],
)
def test_a_plans_tests_go_where_the_runner_collects_them(tmp_path, files, command, expected):
    root = project(tmp_path, dict.fromkeys(files, ""))
    assert plan_paths(root, "Fix the Windows", command).tests == expected


def test_pytests_testpaths_are_respected(tmp_path):
    root = project(
        tmp_path, {"pytest.ini": "[pytest]\ntestpaths = checks\n", "tests/test_a.py": ""}
    )
    assert plan_paths(root, "parse", "pytest").tests == "checks/test_parse.py"


@pytest.mark.parametrize(
    "goal", ["add a parser", "파서 추가", "🎉", "../../x\ud800", "y" * 10**6], ids=range(5)
)
def test_a_plan_never_gets_an_existing_file_whatever_the_goal(tmp_path, goal):
    for _ in range(3):
        paths = plan_paths(tmp_path, goal, "pytest")
        for path in (paths.spec, paths.tests):
            assert path.isascii()
            assert len(path) < 100
            assert ".." not in path
            assert not (tmp_path / path).exists()
        project(tmp_path, {paths.spec: "", paths.tests: ""})
