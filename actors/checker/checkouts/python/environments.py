"""Choosing a checkout's Python environments, and what to install into each."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from actors.checker.checkouts.python.interpreters import (
    Interpreter,
    is_environment,
    probe,
    python_of,
)
from actors.checker.checkouts.python.locked import LOCKS, Lock, relative
from actors.checker.checkouts.python.requirements import Requirements, names_of, project_folders
from actors.checker.checkouts.survey import Install, Survey, nearest, words_of
from actors.relocation import PRIVATE_FOLDER
from projections.proposals import parts_of

PROGRAMS = (
    r"(?:python|pypy)[\d.]*|py\.?test|tox|nox|nose2|coverage|django-admin|manage\.py"
    r"|uv|poetry|pdm|pipenv|hatch|mypy|ruff"
)
USUAL_NAMES = (".venv", "venv", "env")
_MAKES_A_VENV = ("venv", "virtualenv")


class Venv(NamedTuple):
    """One of the checkout's own."""

    place: Path  # From the root.
    origin: Interpreter  # The owner's environment that it stands in for.
    borrows: bool = True  # Whether it imports the origin's packages.


@dataclass
class PythonPlan:
    venvs: dict[Path, Venv] = field(default_factory=dict)
    installs: list[Install] = field(default_factory=list)
    moves: dict[Path, Path] = field(default_factory=dict)  # From the owner's to a place.
    active: Path | None = None  # The place of the venv that comes first on PATH.


class Environments:
    """Every environment that the check can reach gets a stand-in."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._plan = survey, PythonPlan()
        self._projects = project_folders(survey)
        self._probed: dict[Path, Interpreter | None] = {}

    def plan(self) -> PythonPlan:
        survey, plan = self._survey, self._plan
        reached = survey.reached(self._projects) if survey.runs(PROGRAMS) else []
        projects = list(dict.fromkeys(map(self._top, reached)))
        for place in self._in_checkout:
            if origin := self._probe(survey.owners / place / "bin/python"):
                self._stand_in(origin, place)
        for origin in filter(None, map(self._probe, self._named_programs())):
            if origin.leads_into(survey.owners) or (origin.is_venv and self._installs_packages):
                self._stand_in(origin)
        usual = self._usual
        if usual and (self._is_activated or self._projects or usual.leads_into(survey.owners)):
            plan.active = self._stand_in(usual)
        if not survey.settings.prepare:
            for folder in projects:
                self._install(folder, activate=folder == projects[0])
        elif any(word in _MAKES_A_VENV for word in words_of(survey.settings.prepare)):
            plan.venvs = {p: v for p, v in plan.venvs.items() if p.parts[0] == PRIVATE_FOLDER}
        return plan

    @cached_property
    def _in_checkout(self) -> list[Path]:
        """The owner's venvs beside the projects, and those that the check names."""
        survey = self._survey
        folders = [survey.owners / each for each in {Path(), survey.folder, *self._projects}]
        found = [path for folder in folders if folder.is_dir() for path in folder.iterdir()]
        found += [survey.owners / place for place in self._named_places(survey.folder)]
        places = {path.relative_to(survey.owners) for path in found if is_environment(path)}
        return sorted(place for place in places if place.parts[:1] not in ((), (PRIVATE_FOLDER,)))

    @cached_property
    def _usual(self) -> Interpreter | None:
        """The Python that a bare `pytest` or `python` is."""
        survey = self._survey
        if not (self._projects or self._is_activated or survey.runs(PROGRAMS)):
            return None
        on_path = survey.which("python" if survey.runs("python") else "python3")
        program = on_path or survey.which("python3") or survey.which("python")
        return self._probe(Path(program)) if program else None

    @property
    def _is_activated(self) -> bool:
        given = self._survey.environment
        in_conda = given.get("CONDA_PREFIX") and given.get("CONDA_DEFAULT_ENV") != "base"
        return bool(given.get("VIRTUAL_ENV") or in_conda)

    @property
    def _installs_packages(self) -> bool:
        settings = self._survey.settings
        return "install" in words_of(f"{settings.prepare} {settings.test}")

    def _named_programs(self) -> Iterator[Path]:
        """The Pythons behind what the owner's commands name by a full path, or find on PATH."""
        survey, settings = self._survey, self._survey.settings
        owners = (parts_of(settings.test)[0], settings.quick_test, settings.prepare)
        home = survey.environment.get("HOME", "")
        words = [word for command in owners for word in words_of(command)]
        for spelling in ("~/", "$HOME/", "${HOME}/"):
            words = [
                f"{home}/{w.removeprefix(spelling)}" if w.startswith(spelling) else w for w in words
            ]
        words += [survey.which(name) or "" for name in ("pytest",) if survey.runs(name)]
        for variable in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"):
            words.append(f"{survey.environment.get(variable) or '.'}/bin/python")
        paths = {Path(word) for word in words if word.startswith("/") and "/bin/" in word}
        yield from sorted(filter(None, map(python_of, paths)))

    def _named_places(self, folder: Path) -> list[Path]:
        """Where a word such as `.venv/bin/pytest` has its venv, if it is run in `folder`."""
        words = (word.removeprefix("$").rpartition("/bin/")[0] for word in self._survey.words)
        places = (Path(os.path.normpath(folder / word)) for word in words if word)
        return [p for p in places if not p.is_absolute() and ".." not in p.parts and p.parts]

    def _probe(self, program: Path) -> Interpreter | None:
        survey = self._survey
        cwd = survey.owners / survey.folder
        if program not in self._probed:
            cwd = cwd if cwd.is_dir() else survey.owners
            self._probed[program] = probe(program, cwd, survey.environment)
        return self._probed[program]

    def _stand_in(self, origin: Interpreter, place: Path | None = None) -> Path:
        """Its place is the origin's own, if that lies in the checkout."""
        plan, owners = self._plan, self._survey.owners
        if not place and origin.prefix in plan.moves:
            return plan.moves[origin.prefix]
        if not place and origin.prefix.is_relative_to(owners) and origin.prefix != owners:
            place = origin.prefix.relative_to(owners)
        if not place:
            place = Path(PRIVATE_FOLDER, "-".join(origin.prefix.parts[1:])[-40:] or "python")
        plan.venvs[place] = Venv(place, origin)
        plan.moves.setdefault(origin.prefix, place)
        return place

    def _top(self, folder: Path) -> Path:
        """A uv workspace is installed from its top."""
        survey = self._survey
        if folder in survey.folders_with(*LOCKS):
            return folder
        top = nearest(survey.folders_with("uv.lock"), folder)
        listed = top and f'= "{relative(folder, top)}" }}' in survey.read(top / "uv.lock")
        return top if top and listed else folder

    def _install(self, folder: Path, *, activate: bool) -> None:
        plan, lock = self._plan, Lock.of(self._survey, folder)
        if not (venv := self._venv_of(folder, lock)):
            return
        installed = set(venv.origin.distributions)
        if lock:
            venv = venv._replace(borrows=self._has_unlocked_tools(installed - lock.packages))
            command = lock.command(venv.place, installed)
            plan.installs.append(Install(folder, command, lock.tool, venv.place))
        elif command := self._pip(folder, venv):
            plan.installs.append(Install(folder, command, makes=venv.place))
        plan.venvs[venv.place] = venv
        if activate:
            plan.active = venv.place

    def _venv_of(self, folder: Path, lock: Lock | None) -> Venv | None:
        """The one that the check will use for this project."""
        survey, plan = self._survey, self._plan
        named = [*self._named_places(folder), *self._named_places(survey.folder)]
        for place in named:
            if place in plan.venvs:
                return plan.venvs[place]
        for origin in filter(None, map(self._probe, self._named_programs())):
            is_named = f"{origin.prefix}/bin/" in survey.settings.test
            if is_named and origin.prefix in plan.moves:
                return plan.venvs[plan.moves[origin.prefix]]
        usual = plan.venvs.get(plan.active) if plan.active else None
        own = [plan.venvs[p] for name in USUAL_NAMES if (p := folder / name) in plan.venvs]
        if not usual and not own:
            return None
        if not self._is_activated or (lock and survey.runs(lock.tool)):
            # One that lacks the runner is not what the owner tests with.
            own = [
                v
                for v in own
                if lock or "pytest" in v.origin.distributions or not survey.runs("pytest")
            ]
            usual = own[0] if own else usual
        if not usual:
            return None
        unmade = next((place for place in named if place.name in USUAL_NAMES), None)
        if unmade:
            return usual._replace(place=unmade)
        if lock and (usual.place.parts[0] == PRIVATE_FOLDER or survey.runs(lock.tool)):
            return self._moved(usual, folder / ".venv")
        return usual

    def _moved(self, venv: Venv, place: Path) -> Venv:
        """To where a lock file's tool looks for it."""
        plan = self._plan
        if venv.place.parts[0] == PRIVATE_FOLDER and venv.origin.is_venv:
            del plan.venvs[venv.place]
            plan.moves[venv.origin.prefix] = plan.active = place
        return venv._replace(place=place)

    def _has_unlocked_tools(self, unlocked: set[str]) -> bool:
        """Whether the owner installed the runner, or one of its plugins, by hand."""
        survey = self._survey
        plugins = survey.runs(r"py\.?test") and any(name.startswith("pytest") for name in unlocked)
        tools = unlocked - {"pip", "setuptools", "wheel", *LOCKS.values()}
        return bool(plugins) or any(survey.runs(name) for name in tools)

    def _pip(self, folder: Path, venv: Venv) -> str:
        """Nothing, if the owner's environment already has all that these manifests ask for."""
        survey, origin = self._survey, venv.origin
        needs = Requirements(survey, folder, set(origin.distributions))
        changed = survey.differs(needs.manifests)
        if folder in origin.installed_from(survey.owners).values():
            build = changed or needs.generates_files
        else:
            unimportable = needs.has_source_folder and not survey.mentions(folder, "pythonpath")
            build = needs.is_package and (unimportable or origin.leads_into(survey.owners))
        if not (build or changed or needs.lacking):
            return ""
        words = [word for file in needs.files for word in ("-r", file)]
        if build or (
            needs.is_package and (needs.generates_files or needs.name in names_of(needs.own))
        ):
            words += ["-e", f".[{','.join(needs.extras)}]" if needs.extras else "."]
        else:
            words += needs.own
        words += [need for need in needs.groups if names_of([need]) != {needs.name}]
        if not words:
            return ""
        if survey.runs(r"py\.?test") and "pytest" not in needs.installed | needs.lacking:
            words.append("pytest")
        python = shlex.quote(f"{relative(venv.place, folder)}/bin/python")
        if "pip" in needs.installed:
            return f"{python} -m pip install --quiet {shlex.join(words)}"
        if survey.which("uv"):
            return f"uv pip install --quiet --python {python} {shlex.join(words)}"
        return f"{python} -m ensurepip && {python} -m pip install --quiet {shlex.join(words)}"
