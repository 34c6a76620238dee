"""Finding the owner's Python environments that a check can reach."""

import os
import re
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from toolkit.checkouts.python.interpreters import (
    PROBE_SECONDS,
    Interpreter,
    is_environment,
    is_script,
    probe,
    python_of,
)
from toolkit.checkouts.python.requirements import project_folders
from toolkit.checkouts.relocation import PRIVATE_FOLDER
from toolkit.checkouts.survey import Survey, words_of

PROGRAMS = (
    r"(?:python|pypy)[\d.]*|py\.?test|tox|nox|nose2|coverage|django-admin|.*\.py"
    r"|uv|poetry|pdm|pipenv|hatch|mypy|ruff"
)
# These keep a project's venv in a folder of their own, and say where.
_ASK_FOR_PYTHON = {"poetry": ("env", "info", "--executable"), "pipenv": ("--py",)}


class Origins:
    """Finds the owner's Python environments.

    It runs only Pythons that the owner has named, since no sandbox is around them.
    """

    def __init__(self, survey: Survey) -> None:
        self._survey, self.projects = survey, project_folders(survey)
        self._probed: dict[Path, Interpreter | None] = {}

    @cached_property
    def in_checkout(self) -> dict[Path, Interpreter]:
        """The venvs beside the projects, and those that the check names, by their places."""
        survey, owners = self._survey, self._survey.owners
        folders = [owners / each for each in {Path(), survey.folder, *self.projects}]
        paths = [path for folder in folders if folder.is_dir() for path in folder.iterdir()]
        paths += [owners / place for place in self.named_places(survey.folder)]
        found = {
            path.relative_to(owners): self._probe(path / "bin/python")
            for path in sorted(set(filter(is_environment, paths)))
            if path.name != PRIVATE_FOLDER
        }
        return {place: origin for place, origin in found.items() if origin}

    @cached_property
    def usual(self) -> Interpreter | None:
        """The one that a bare `python` is."""
        survey = self._survey
        if not (self.projects or self.is_activated or self.are_used):
            return None
        names = ("python", "python3") if survey.runs("python") else ("python3", "python")
        return next(iter(self._behind(map(survey.which, names), most=1)), None)

    @cached_property
    def are_used(self) -> bool:
        """Whether the check runs Python, or a program that was installed for it."""
        survey = self._survey
        programs = filter(None, map(survey.which, words_of(survey.command)))
        return survey.runs(PROGRAMS) or any(map(is_script, map(Path, programs)))

    @property
    def is_activated(self) -> bool:
        given = self._survey.environment
        in_conda = given.get("CONDA_PREFIX") and given.get("CONDA_DEFAULT_ENV") != "base"
        return bool(given.get("VIRTUAL_ENV") or in_conda)

    @cached_property
    def of_check(self) -> list[Interpreter]:
        """The interpreters behind the programs that the owner's check names by a full path."""
        needs = self._survey.needs
        return self._named_in(f"{needs.test}\n{needs.quick_test}")

    @cached_property
    def others(self) -> list[Interpreter]:
        """The interpreters that `prepare` or a variable names."""
        named = self._survey.environment.get("VIRTUAL_ENV")
        active = self._behind([f"{named}/bin/python"]) if named else []
        return [*active, *self._named_in(self._survey.needs.prepare)]

    @cached_property
    def of_runner(self) -> Interpreter | None:
        """The interpreter of a `pytest` on PATH, if it is not the usual one's, as from pipx."""
        program = self._survey.which("pytest") if "pytest" in self._survey.words else None
        usual = self.usual.prefix if self.usual else None
        return next((each for each in self._behind([program]) if each.prefix != usual), None)

    def of_tool(self, tool: str, folder: Path) -> Interpreter | None:
        """The venv that a lock file's tool uses for the owner's project, if it has been told."""
        survey, project = self._survey, self._survey.owners / folder
        if tool == "uv" and (named := survey.environment.get("UV_PROJECT_ENVIRONMENT")):
            return self._probe(project / named / "bin/python")
        if tool in _ASK_FOR_PYTHON and folder / ".venv" not in self.in_checkout:
            with suppress(OSError, subprocess.SubprocessError):
                said = subprocess.check_output(
                    [tool, *_ASK_FOR_PYTHON[tool]],
                    cwd=project,
                    env=survey.environment,
                    input=b"",
                    stderr=subprocess.DEVNULL,
                    timeout=PROBE_SECONDS,
                )
                return self._probe(Path(os.fsdecode(said.strip())))
        return None

    def named_places(self, folder: Path) -> list[Path]:
        """Where a word such as `.venv/bin/pytest` has its venv, if it is run in `folder`."""
        words = (word.rpartition("/bin/")[0] for word in self._survey.words)
        places = (Path(os.path.normpath(folder / word)) for word in words if word)
        inside = (place for place in places if not place.is_absolute() and ".." not in place.parts)
        return [place for place in inside if place.parts and not re.search("[$~]", str(place))]

    def _named_in(self, command: str) -> list[Interpreter]:
        home = self._survey.environment.get("HOME", "")
        words = (
            re.sub(r"^(?:~|\$HOME|\$\{HOME\})/", lambda _: f"{home}/", w) for w in words_of(command)
        )
        return self._behind(word for word in words if word.startswith("/") and "/bin/" in word)

    def _behind(self, programs: Iterable[str | None], most: int | None = None) -> list[Interpreter]:
        pythons = [python_of(Path(program)) for program in filter(None, programs)][:most]
        return list(filter(None, map(self._probe, filter(None, pythons))))

    def _probe(self, program: Path) -> Interpreter | None:
        if program not in self._probed:
            survey, folder = self._survey, self._survey.owners / self._survey.folder
            cwd = folder if folder.is_dir() else survey.owners
            self._probed[program] = probe(program, cwd, survey.environment)
        return self._probed[program]
