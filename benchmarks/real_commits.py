"""A real repository's commits, and scratch clones of it that are set up as a developer would.

Installing and judging use none of Automata's code, so that they cannot share its mistakes.
"""

import argparse
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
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

    def patch(self, paths: Sequence[str]) -> bytes:
        """With whole files for context, so that it cannot apply twice."""
        options = ("diff-tree", "-r", "--patch", "--binary", "--unified=1000000")
        return git(self.repository, *options, self.parent, self.id, "--", *paths) if paths else b""


def latest_commits(repository: Path, count: int, with_tests: bool) -> list[Commit]:
    """Newest first, along first parents, so that a merge stands for its whole branch."""

    def read(name: str, parent: str, *_: str) -> Commit:
        message = git(repository, "show", "--no-patch", "--format=%B", name)
        listed = git(repository, "diff-tree", "-r", "-z", "--name-only", parent, name)
        paths = os.fsdecode(listed).split("\0")[:-1]
        tests = tuple(filter(is_test_path, paths))
        rest = tuple(path for path in paths if not is_test_path(path))
        goal = message.decode(errors="replace").strip() or name
        return Commit(repository, name, parent, goal, tests, rest)

    listed = git(repository, "rev-list", "--first-parent", "--parents", "--min-parents=1", "HEAD")
    commits = (read(*line.split()) for line in listed.decode().splitlines())
    return list(islice((c for c in commits if not with_tests or (c.tests and c.rest)), count))


class Clone(Project):
    """A checkout of one commit, with a home, a state folder and any Python environment its own."""

    def __init__(self, scratch: Path, source: Path, commit: str, options: argparse.Namespace):
        super().__init__(scratch)
        del self.env["AUTOMATA_SANDBOX"]
        self.env |= {
            "XDG_CACHE_HOME": str(options.caches / "cache"),
            "XDG_DATA_HOME": str(options.caches / "data"),
            "RUSTUP_HOME": str(Path.home() / ".rustup"),
            **{k: v for k, v in os.environ.items() if k.startswith(TOOLCHAIN_VARIABLES)},
        }
        self.git("clone", "--quiet", "--no-checkout", "--no-hardlinks", str(source), ".")
        self.git("checkout", "--quiet", "-B", "main", commit)
        self.git("remote", "remove", "origin")
        self._installs = [options.install] if options.install else self._usual_installs()

    def _usual_installs(self) -> list[str]:
        return [
            command
            for table in (NODE_INSTALLS, PYTHON_INSTALLS)
            for command in [table[name] for name in table if (self.root / name).exists()][:1]
        ]

    def install(self) -> None:
        """A command that names $VIRTUAL_ENV gets a new one, which stays active."""
        for command in self._installs:
            making = ""
            if "$VIRTUAL_ENV" in command:
                venv = self.scratch / "venv"
                self.env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{self.env['PATH']}"}
                making = f'{shlex.quote(sys.executable)} -m venv "$VIRTUAL_ENV" && '
            done = self.execute(["/bin/sh", "-c", making + command])
            if done.returncode:
                raise InstallError(f"{command}: {(done.stdout + done.stderr)[-250:]}")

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

    def judge(self, check: str, real: Commit) -> str:
        """By the check's exit code, and by whether the real commit's changes are all here."""
        self.env["CI"] = "true"
        try:
            self.install()
        except InstallError:
            return "fails"
        done = self.execute(["/bin/sh", "-c", check])
        (self.scratch / "check.log").write_text(done.stdout + done.stderr)
        if done.returncode:
            return "fails"
        files = ("ls-tree", "-r", "-z")
        paths = ("--", *real.tests, *real.rest)
        wanted = git(real.repository, *files, real.id, *paths)
        return "passes" if git(self.root, *files, "HEAD", *paths) == wanted else "lacks work"
