"""A checkout's set-up: what is chosen for it, and the environment that it gets."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from toolkit.checkouts.compiled import compiled_installs, own_build_folders
from toolkit.checkouts.node import copy_modules, node_installs
from toolkit.checkouts.python.environments import Environments, PythonPlan
from toolkit.checkouts.python.overlays import INSTALLERS, borrow, forward, make_venv, remove
from toolkit.checkouts.relocation import PRIVATE_FOLDER, Relocation
from toolkit.checkouts.survey import Install, Survey
from toolkit.shell.runners import NODE_LOCKS

# They would send an installer to an environment other than the checkout's own.
_OTHER_TARGETS = (
    *("PIP_USER", "PIP_TARGET", "PIP_PREFIX", "PYTHONHOME", "UV_SYSTEM_PYTHON"),
    "CONDA_PREFIX",
)
# A command that compiles, generates code, or installs a copy of the project.
_BUILDS = re.compile(
    r"(?<![\w-])(?:c?make|build\w*|compile\w*|generate|codegen|tsc|protoc|maturin)(?![\w-])"
    r"""|--build|--no-editable|\binstall(?:(?! -e| --editable)[^;&|])* ['"]?\.(?![\w.])"""
)
_IN_PROJECT = {
    "UV_PROJECT_ENVIRONMENT": None,
    "POETRY_VIRTUALENVS_CREATE": "true",
    "POETRY_VIRTUALENVS_IN_PROJECT": "true",
    "PIPENV_VENV_IN_PROJECT": "1",
}


@dataclass(frozen=True)
class Plan:
    """The installs and environments chosen for one checkout."""

    survey: Survey
    python: PythonPlan
    installs: list[Install]

    @classmethod
    def of(cls, survey: Survey) -> "Plan":
        python = Environments(survey).plan()
        if given := survey.needs.prepare:
            return cls(survey, python, [Install(Path(), given, builds=bool(_BUILDS.search(given)))])
        others = [*node_installs(survey), *compiled_installs(survey)]
        return cls(survey, python, [*python.installs, *others])

    def make_venvs(self, kept: dict[str, str]) -> dict[str, str]:
        """Returns what each is made from. One that is `kept` keeps what the agent put in it."""
        survey, made = self.survey, {}
        for place, venv in self.python.venvs.items():
            folder = survey.root / place
            is_committed = place / "pyvenv.cfg" in survey.manifests
            if is_committed or not folder.parent.resolve().is_relative_to(survey.root.resolve()):
                continue
            made[str(place)] = f"{venv.origin.prefix} {venv.borrows}"
            if kept.get(str(place)) != made[str(place)] or not is_own_folder(survey.root, place):
                make_venv(venv.origin, folder)
                if venv.borrows:
                    borrow(venv.origin, folder, survey.owners, survey.root)
        for place in self.python.made_by_prepare:  # `uv venv` wants none there.
            if is_own_folder(survey.root, place) and place / "pyvenv.cfg" not in survey.manifests:
                remove(survey.root / place)
        for program in self._programs():
            forward(program, survey.root / PRIVATE_FOLDER / "bin")
        return made

    def fall_back(self, install: Install) -> bool:
        """After a failed install, takes what the owner has installed. False if that is nothing."""
        survey, place = self.survey, install.makes
        if not place or not (venv := self.python.venvs.get(place)):
            return install.tool in NODE_LOCKS.values() and copy_modules(survey, install.folder)
        if venv.borrows or not venv.origin.is_venv:
            return False
        make_venv(venv.origin, survey.root / place)
        borrow(venv.origin, survey.root / place, survey.owners, survey.root)
        return True

    def relocation(self) -> Relocation:
        survey, python, root = self.survey, self.python, self.survey.root
        builds = own_build_folders(survey)
        moves, variables, first = dict(builds.moves), dict(builds.variables), []
        for prefix, place in python.moves.items():
            venv = python.venvs.get(place)
            if not venv or venv.origin.is_venv:
                moves[str(prefix)] = str(root / place)
                continue
            # A system's folders hold much else, so only its Python programs move.
            for program in (root / place).glob("bin/*"):
                moves |= {
                    str(folder / program.name): str(program) for folder in venv.origin.scripts
                }
        if python.active:
            first.append(str(root / python.active / "bin"))
            variables |= dict.fromkeys(_OTHER_TARGETS) | {"VIRTUAL_ENV": str(root / python.active)}
        if survey.folders_with("pyproject.toml", "Pipfile"):
            variables |= _IN_PROJECT
        if self._programs():
            first.append(str(root / PRIVATE_FOLDER / "bin"))
        return Relocation(moves, variables, tuple(first))

    def _programs(self) -> list[Path]:
        """The programs to provide, with installers from the owner's venv, which leaves PATH."""
        found = map(Path, filter(None, map(self.survey.which, INSTALLERS)))
        installers = [path for path in found if path.parent.parent.resolve() in self.python.moves]
        return [*installers, *(self.survey.root / path for path in self.python.programs)]


def shown(install: Install) -> str:
    """The install's command, as it would be typed at the top of the checkout."""
    where = f"cd {shlex.quote(str(install.folder))} && " if install.folder.parts else ""
    return where + install.command


def missing_tool(install: Install) -> str:
    return f"A worktree is prepared with `{shown(install)}`, but {install.tool} is not on PATH."


def is_own_folder(root: Path, place: Path) -> bool:
    """Whether the place is a real folder: a link might lead to the owner's."""
    return (root / place).is_dir() and (root / place).resolve() == root.resolve() / place
