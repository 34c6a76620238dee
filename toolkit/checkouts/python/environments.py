"""Choosing a checkout's Python environments, and what to install into each."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from toolkit.checkouts.python.interpreters import Interpreter, is_environment
from toolkit.checkouts.python.lock_files import LOCKS, LockFile
from toolkit.checkouts.python.origins import Origins
from toolkit.checkouts.python.pip_install import pip_command
from toolkit.checkouts.python.requirements import Requirements
from toolkit.checkouts.relocation import PRIVATE_FOLDER
from toolkit.checkouts.survey import Install, Survey, nearest, words_of

USUAL_NAMES = (".venv", "venv", "env")
_PYTEST = r"py\.?test"


class Venv(NamedTuple):
    """A virtual environment that belongs to the checkout."""

    place: Path  # From the root.
    origin: Interpreter  # The owner's environment that it stands in for.
    borrows: bool = True  # Whether it imports the origin's packages.


@dataclass
class PythonPlan:
    venvs: dict[Path, Venv] = field(default_factory=dict)
    installs: list[Install] = field(default_factory=list)
    moves: dict[Path, Path] = field(default_factory=dict)  # From an origin's prefix to a place.
    used: list[Path] = field(default_factory=list)  # The places of the check's projects' venvs.
    active: Path | None = None  # The place of the venv that comes first on PATH.
    programs: list[Path] = field(default_factory=list)  # From other venvs, to be on PATH too.
    made_by_prepare: list[Path] = field(default_factory=list)  # By an earlier run of it.


class Environments:
    """Chooses a stand-in for every Python environment that the check can reach."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._origins, self._plan = survey, Origins(survey), PythonPlan()

    def plan(self) -> PythonPlan:
        survey, origins, plan = self._survey, self._origins, self._plan
        for place, origin in origins.in_checkout.items():
            self._stand_in(origin, place)
        prepare = words_of(survey.needs.prepare)
        may_change = bool(origins.projects) or "install" in (*prepare, *survey.words)
        usual = origins.usual
        if usual and (may_change or origins.is_activated or usual.leads_into(survey.owners)):
            plan.active = self._stand_in(usual)
        for origin in (*origins.of_check, *origins.others):
            if may_change or origin.leads_into(survey.owners):
                self._stand_in(origin)
        if (runner := origins.of_runner) and runner.leads_into(survey.owners):
            plan.programs.append(self._stand_in(runner) / "bin/pytest")
        if "venv" in prepare or "virtualenv" in prepare:  # It would trip over one that is there.
            plan.venvs = {p: venv for p, venv in plan.venvs.items() if _is_private(p)}
            named = (Path(word) for word in (*prepare, ".venv") if re.fullmatch(r"[\w.-]+", word))
            plan.made_by_prepare = [p for p in named if is_environment(survey.root / p)]
        elif not prepare and origins.are_used:
            reached = survey.reached(origins.projects) or [survey.folder]
            for folder in dict.fromkeys(map(self._top, reached)):
                self._install(folder)
        return plan

    def _stand_in(self, origin: Interpreter, place: Path | None = None) -> Path:
        """The stand-in's place, which is the origin's own if that lies in the checkout."""
        plan, owners = self._plan, self._survey.owners
        if not place and origin.prefix in plan.moves:
            return plan.moves[origin.prefix]
        if not place and owners in origin.prefix.parents:
            place = origin.prefix.relative_to(owners)
        if not place:
            others = sum(map(_is_private, plan.venvs))
            place = Path(PRIVATE_FOLDER, f"python-{others + 1}" if others else "python")
        plan.venvs[place] = Venv(place, origin)
        plan.moves.setdefault(origin.prefix, place)
        return place

    def _top(self, folder: Path) -> Path:
        """The top of the folder's uv workspace, from which it is installed."""
        survey = self._survey
        top = nearest(survey.folders_with("uv.lock"), folder)
        if not top or folder in survey.folders_with(*LOCKS):
            return folder
        is_member = f'= "{os.path.relpath(folder, top)}" }}' in survey.read(top / "uv.lock")
        return top if is_member else folder

    def _install(self, folder: Path) -> None:
        survey, plan, lock = self._survey, self._plan, LockFile.of(self._survey, folder)
        if not (venv := self._named_venv(folder) or self._found_venv(folder, lock)):
            if lock and lock.tool == "uv":  # It brings a Python of its own.
                plan.active = place = folder / ".venv"
                plan.installs.append(Install(folder, lock.command(place, set()), "uv", place))
            return
        installed = set(venv.origin.distributions)
        if lock:
            venv = venv._replace(borrows=self._has_unlocked_tools(venv.origin, lock))
            command = lock.command(venv.place, installed)
            plan.installs.append(Install(folder, command, lock.tool, venv.place))
        elif command := pip_command(survey, folder, venv.place, venv.origin):
            plan.installs.append(Install(folder, command, makes=venv.place))
        plan.venvs[venv.place] = venv
        plan.used.append(venv.place)
        plan.active = plan.used[0]

    def _named_venv(self, folder: Path) -> Venv | None:
        """The one that the check names by its path. The owner may not have it, on this host."""
        plan, origins = self._plan, self._origins
        places = [*origins.named_places(folder), *origins.named_places(self._survey.folder)]
        moved = (plan.moves.get(origin.prefix) for origin in origins.of_check)
        if known := [plan.venvs[place] for place in (*places, *moved) if place in plan.venvs]:
            return known[0]
        unmade = [place for place in places if place.name in USUAL_NAMES]
        return Venv(unmade[0], origins.usual) if unmade and origins.usual else None

    def _found_venv(self, folder: Path, lock: LockFile | None) -> Venv | None:
        """The one that a lock file's tool, or else a bare `python`, should find."""
        survey, origins, plan = self._survey, self._origins, self._plan
        beside = (top / name for top in (folder, survey.folder, Path()) for name in USUAL_NAMES)
        own = [plan.venvs[place] for place in beside if place in plan.venvs]
        if lock:
            origin = origins.of_tool(lock.tool, folder) or (own[0].origin if own else origins.usual)
            if origins.is_activated and not survey.runs(lock.tool):
                origin = origins.usual
            return self._for_lock(origin, folder) if origin else None
        candidates = [] if origins.is_activated else [venv.origin for venv in own]
        usual = [origins.usual] if origins.usual else []
        best = min(usual + candidates, key=lambda each: self._lacks(each, folder), default=None)
        return plan.venvs.get(plan.moves.get(best.prefix, Path())) if best else None

    def _lacks(self, origin: Interpreter, folder: Path) -> int:
        """How much of the project it has not installed. A venv that is not active may do better."""
        survey, installed = self._survey, set(origin.distributions)
        lacks_runner = survey.runs(_PYTEST) and "pytest" not in installed
        lacks_project = folder not in origin.installed_from(survey.owners).values()
        return len(Requirements(survey, folder, installed).lacking) + lacks_runner + lacks_project

    def _for_lock(self, origin: Interpreter, folder: Path) -> Venv:
        """The venv for a lock file: `.venv`, unless the owner has it elsewhere in the checkout."""
        plan, place = self._plan, self._plan.moves.get(origin.prefix)
        if (self._survey.root / folder / ".venv").is_file():  # It says where the owner's is.
            return Venv(self._stand_in(origin), origin)
        if place and not _is_private(place) and not self._survey.runs("|".join(LOCKS.values())):
            return Venv(place, origin)
        if place and _is_private(place) and place not in plan.used:
            del plan.venvs[place]
            plan.moves[origin.prefix] = folder / ".venv"
        return Venv(folder / ".venv", origin)

    def _has_unlocked_tools(self, origin: Interpreter, lock: LockFile) -> bool:
        """Whether the owner installed the runner, or one of its plugins, by hand."""
        survey, unlocked = self._survey, origin.distributions.keys() - lock.packages
        # A system's plugins are for other projects too, and the tool's own venv would lack them.
        is_tested_with = origin.is_venv or not survey.runs(lock.tool)
        has_plugins = is_tested_with and any(name.startswith("pytest") for name in unlocked)
        plugins = has_plugins and survey.runs(_PYTEST)
        tools = unlocked - {"pip", "setuptools", "wheel", *LOCKS.values()}
        return plugins or any(survey.runs(re.escape(name)) for name in tools)


def _is_private(place: Path) -> bool:
    return place.is_relative_to(PRIVATE_FOLDER)
