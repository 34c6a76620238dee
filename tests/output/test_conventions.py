import os
import subprocess
import sys

import pytest

from actors.checker.conventions.plan_paths import plan_paths
from actors.checker.conventions.starting import could_not_start, why_command_cannot_start
from actors.checker.conventions.usual_command import usual_test_command

JEST = '{"scripts": {"test": "jest"}}'
UNITTEST = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"


def project(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode())
    return root


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, None),
        ({"notes.py": ""}, None),
        ({"pyproject.toml": ""}, "python3 -m pytest"),
        ({"test_a.py": "", ".venv/bin/python": ""}, ".venv/bin/python -m pytest"),
        ({"pyproject.toml": "", "uv.lock": ""}, "uv run python -m pytest"),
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
def test_the_usual_command_is_found(tmp_path, monkeypatch, files, expected):
    tools = project(tmp_path / "bin", {"uv": ""})
    (tools / "uv").chmod(0o755)
    monkeypatch.setenv("PATH", str(tools))
    assert usual_test_command(project(tmp_path / "project", files)) == expected


@pytest.mark.parametrize("command", [" ", "# later", "pytest -k 'a", "pytest &&", "a\0b"])
def test_a_command_that_no_shell_could_run_is_refused(tmp_path, command):
    assert why_command_cannot_start(command, tmp_path, os.environ)


def test_a_valid_command_is_accepted_without_being_run(tmp_path):
    assert why_command_cannot_start("touch ran", tmp_path, os.environ) is None
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("command", "refused"),
    [
        ("no-such-runner -q", True),
        ("./unexecutable.sh", True),
        ("cd nowhere && pytest", True),
        ("make absent", True),
        ("make lacks-runner", True),
        (f"{sys.executable} -S -m pytest", True),
        ("sh calls-runner.sh", True),
        ("sh calls-project.sh", False),
        ("make lacks-source", False),
        (f"{sys.executable} -S -m shop", False),
        (f"{sys.executable} -S -c 'import shop'", False),
        ("false", False),
    ],
)
def test_a_missing_tool_is_told_from_missing_work(tmp_path, command, refused):
    files = {
        "Makefile": "lacks-runner:\n\tno-such-runner\nlacks-source: shop.c\n\ttrue\n",
        "unexecutable.sh": "",
        "calls-runner.sh": "./venv/bin/pytest",
        "calls-project.sh": "./shop --help",
    }
    done = subprocess.run(
        command,
        shell=True,
        cwd=project(tmp_path, files),
        env={"PATH": os.environ["PATH"]},
        capture_output=True,
        text=True,
    )
    assert bool(could_not_start(command, done.returncode, done.stdout, done.stderr)) == refused


def test_a_missing_runner_comes_with_what_to_do():
    said = could_not_start("pytest -q", 127, "", "/bin/sh: 1: pytest: not found")
    assert "pytest: not found. Install it or activate its environment" in said


def test_npms_missing_script_is_named():
    assert "Missing script" in could_not_start(
        "npm test", 1, "", 'npm error Missing script: "test"'
    )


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
