"""Installing a Python project from its lock file."""

import json
import os
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from toolkit.checkouts.python.interpreters import normalized
from toolkit.checkouts.python.requirements import is_wanted, names_of, project_folders
from toolkit.checkouts.survey import Survey, table

LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}


@dataclass(frozen=True)
class LockFile:
    survey: Survey
    path: Path

    @classmethod
    def of(cls, survey: Survey, folder: Path) -> "LockFile | None":
        """The project's, if its tool is at hand. Among several, the one that the check runs."""
        found = [cls(survey, folder / name) for name in LOCKS if folder / name in survey.manifests]
        if not found and folder in survey.folders_with("pyproject.toml", "Pipfile"):
            # The project does not commit it, and the tool will make one.
            run = (name for name, tool in LOCKS.items() if f"{tool} run " in survey.command)
            found = [cls(survey, folder / name) for name in run if name != "uv.lock"]
        usable = [lock for lock in found if survey.which(lock.tool)]
        return max(usable, key=lambda lock: survey.runs(lock.tool), default=None)

    @property
    def tool(self) -> str:
        return LOCKS[self.path.name]

    @cached_property
    def packages(self) -> set[str]:
        if self.tool == "pipenv":
            with suppress(ValueError):
                lock = json.loads(self.survey.read(self.path))
                return set(map(normalized, {**table(lock, "default"), **table(lock, "develop")}))
        return set(map(normalized, re.findall(r'(?m)^name = "(.*)"', self.survey.read(self.path))))

    def command(self, venv: Path, installed: set[str]) -> str:
        """The install command, with the extras and groups that are for tests or the owner has."""
        folder = self.path.parent
        if self.tool == "uv":
            words, variable = (
                ["uv", "sync", "--frozen", *self._uv(installed)],
                "UV_PROJECT_ENVIRONMENT",
            )
        elif self.tool == "poetry":
            words, variable = ["poetry", "install", "-n", *self._poetry(installed)], "VIRTUAL_ENV"
        else:
            verb = "sync" if self.path in self.survey.manifests else "install"
            words = ["pdm", verb] if self.tool == "pdm" else ["pipenv", verb, "--dev"]
            variable = "VIRTUAL_ENV"
        command = shlex.join(words)
        if venv == folder / ".venv" and (self.tool == "uv" or self._is_only_project):
            return command
        return f'{variable}="$PWD"/{shlex.quote(os.path.relpath(venv, folder))} {command}'

    @property
    def _is_only_project(self) -> bool:
        """Whether this is the only Python project, whose venv is then the active one."""
        return project_folders(self.survey) == [self.path.parent]

    def _uv(self, installed: set[str]) -> list[str]:
        lock = self.survey.toml(self.path)
        members = table(lock, "manifest").get("members", [])
        installed = set() if "conflicts" in lock else installed
        options = ["--all-packages"] if members else []
        for package in lock.get("package", []):
            if package.get("name") in members or "." in table(package, "source").values():
                for key, option in (
                    ("optional-dependencies", "extra"),
                    ("dev-dependencies", "group"),
                ):
                    options += [
                        f"--{option}={name}"
                        for name, needs in table(package, key).items()
                        if is_wanted(name, _unconditional(needs), installed)
                        and (option, name) != ("group", "dev")
                    ]
        return list(dict.fromkeys(options))

    def _poetry(self, installed: set[str]) -> list[str]:
        manifest = self.survey.toml(self.path.with_name("pyproject.toml"))
        poetry = table(manifest, "tool", "poetry")
        extras = table(poetry, "extras") | table(manifest, "project", "optional-dependencies")
        options = [
            f"--extras={name}"
            for name, needs in extras.items()
            if is_wanted(name, names_of(needs), installed)
        ]
        for name, group in table(poetry, "group").items():
            needs = names_of(table(group, "dependencies"))
            if table(group).get("optional") and is_wanted(name, needs, installed):
                options.append(f"--with={name}")
        return options


def _unconditional(needs: list[dict[str, Any]]) -> set[str]:
    return {need["name"] for need in needs if "marker" not in need}
