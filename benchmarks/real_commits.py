"""A real repository's commits, and scratch clones of it that are set up as a developer would.

Installing and judging use none of Automata's code, so that they cannot share its mistakes.
"""

import argparse
import hashlib
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.support.project import Project
from toolkit.integrity.paths import is_test_path

COMMAND_SECONDS = 3600
_PIP = '"$VIRTUAL_ENV/bin/pip" install --quiet'
# By the file that calls for it. Go and Cargo fetch what they need as they test.
NODE_INSTALLS = {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install --frozen-lockfile",
    "bun.lock": "bun install --frozen-lockfile",
    "package-lock.json": "npm ci",
}
PYTHON_INSTALLS = {
    "uv.lock": "uv sync --frozen",
    "poetry.lock": "poetry install",
    "requirements-dev.txt": f"{_PIP} pytest -r requirements-dev.txt",
    "requirements/tests.txt": f"{_PIP} pytest -r requirements/tests.txt -e .",
    "requirements/test.txt": f"{_PIP} pytest -r requirements/test.txt -e .",
    "requirements.txt": f"{_PIP} pytest -r requirements.txt",
    "setup.py": f"{_PIP} pytest -e '.[test,tests,testing]'",
    "pyproject.toml": f"{_PIP} pytest -e '.[test,tests,testing]'",
}
# What an install reads. One is reused while these files stay the same.
MANIFEST = re.compile(r"requirements|lock|package\.json$|pyproject\.toml$|setup\.(py|cfg)$")
SUITES = {
    "go.mod": "go test ./...",
    "Cargo.toml": "cargo test",
    "package.json": "npm test",
    "uv.lock": "uv run python -m pytest",
}
CODE_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".go", ".rs", ".java")
# The caller's variables that toolchains need. No other reaches a clone, and so no model's key does.
TOOLCHAIN_VARIABLES = (
    *("PIP_", "UV_", "npm_config_", "NODE_EXTRA_CA_CERTS", "SSL_CERT_", "REQUESTS_CA_BUNDLE"),
    *("GOROOT", "GOPROXY", "GOFLAGS", "GOTOOLCHAIN", "CARGO_", "RUSTUP_", "JAVA_HOME"),
)


class InstallError(Exception):
    """The project's dependencies could not be installed at this commit."""


def git(repository: Path, *arguments: str) -> bytes:
    argv = ["git", "--literal-pathspecs", "-C", str(repository), *arguments]
    return subprocess.run(argv, capture_output=True, check=True).stdout


@dataclass(frozen=True)
class Commit:
    repository: Path
    id: str
    parent: str
    message: str
    tests: tuple[str, ...]  # The changed paths, in two parts.
    rest: tuple[str, ...]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def changes_code(self) -> bool:
        """Or tests."""
        return bool(self.tests) or any(path.endswith(CODE_SUFFIXES) for path in self.rest)

    def patch(self, paths: Sequence[str]) -> bytes:
        """With whole files for context, so that it cannot apply twice."""
        options = ("diff-tree", "-r", "--patch", "--binary", "--unified=1000000")
        return git(self.repository, *options, self.parent, self.id, "--", *paths) if paths else b""


def read_commit(repository: Path, name: str) -> Commit:
    """Compared with its first parent, so that a merge stands for its whole branch."""
    name, parent = git(repository, "rev-parse", name, f"{name}~").decode().split()
    message = git(repository, "show", "--no-patch", "--format=%B", name)
    listed = git(repository, "diff-tree", "-r", "-z", "--name-only", parent, name)
    paths = os.fsdecode(listed).split("\0")[:-1]
    tests = tuple(filter(is_test_path, paths))
    rest = tuple(path for path in paths if not is_test_path(path))
    goal = message.decode(errors="replace").strip() or name
    return Commit(repository, name, parent, goal, tests, rest)


def latest_commits(repository: Path) -> Iterator[Commit]:
    """Newest first, along first parents."""
    listed = git(repository, "rev-list", "--first-parent", "--min-parents=1", "HEAD")
    return (read_commit(repository, name) for name in listed.decode().split())


def _link(folder: Path, paths: Sequence[str], destination: Path) -> None:
    """Copies the paths as hard links."""
    destination.mkdir(parents=True, exist_ok=True)
    if paths:
        argv = ["cp", "--archive", "--link", "--force", "--parents", "--", *paths, destination]
        subprocess.run(argv, cwd=folder, check=True)


class Clone(Project):
    """A checkout of one commit, with a home, a state folder and any Python environment its own."""

    def __init__(self, scratch: Path, source: Path, commit: str, options: argparse.Namespace):
        super().__init__(scratch)
        del self.env["AUTOMATA_SANDBOX"]
        self.env |= {
            "XDG_CACHE_HOME": str(options.caches / "cache"),
            "XDG_DATA_HOME": str(options.caches / "data"),
            **{k: v for k, v in os.environ.items() if k.startswith(TOOLCHAIN_VARIABLES)},
        }
        self.git(
            "clone", "--quiet", "--no-checkout", "--no-hardlinks", "--no-tags", str(source), "."
        )
        self.git("checkout", "--quiet", "-B", "main", commit)
        self.git("remote", "remove", "origin")
        self._options = options
        self.installs = [options.install] if options.install else self._usual_installs()

    def _usual_installs(self) -> list[str]:
        return [
            command
            for table in (NODE_INSTALLS, PYTHON_INSTALLS)
            for command in [table[name] for name in table if (self.root / name).exists()][:1]
        ]

    def install(self) -> None:
        """A command that names $VIRTUAL_ENV gets a new one, which stays active.

        What it makes is kept for the next clone with the same path and manifests.
        """
        commands, made = list(self.installs), []
        if any("$VIRTUAL_ENV" in command for command in commands):
            venv = self.scratch / "venv"
            self.env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{self.env['PATH']}"}
            commands.insert(0, f'{shlex.quote(sys.executable)} -m venv "$VIRTUAL_ENV"')
            made.append(venv.name)
        manifests = filter(MANIFEST.search, self.git("ls-files", "--stage").split("\n"))
        key = hashlib.sha256(repr([self.root, *commands, *manifests]).encode()).hexdigest()
        kept = self._options.caches / "installs" / key
        if kept.exists():
            _link(kept, [path.name for path in kept.iterdir()], self.scratch)
            return
        for command in commands:
            done = self.execute(["/bin/sh", "-c", command])
            if done.returncode:
                raise InstallError(f"{command}: {(done.stdout + done.stderr)[-250:]}")
        others = self.git("ls-files", "-z", "--others", "--directory").split("\0")[:-1]
        _link(self.scratch, [*made, *(f"{self.root.name}/{path}" for path in others)], kept)

    def execute(self, argv: list[str]) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                argv,
                cwd=self.root,
                env=self.env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=COMMAND_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            return subprocess.CompletedProcess(argv, -1, "", str(error))

    def failure(self) -> str:
        """The end of the output, if the project does not install or its own suite fails."""
        self.env["CI"] = "true"
        try:
            self.install()
        except InstallError as error:
            return str(error)
        usual = (SUITES[name] for name in SUITES if (self.root / name).exists())
        suite = self._options.suite or next(usual, "python -m pytest")
        done = self.execute(["/bin/sh", "-c", suite])
        return f"{suite}: {(done.stdout + done.stderr)[-250:]}" if done.returncode else ""

    def judge(self, real: Commit) -> str:
        """By the suite's exit code, and by whether the real commit's changes are all here."""
        if self.failure():
            return "fails"
        files = ("ls-tree", "-r", "-z")
        paths = ("--", *real.tests, *real.rest)
        wanted = git(real.repository, *files, real.id, *paths)
        return "passes" if git(self.root, *files, "HEAD", *paths) == wanted else "lacks work"
