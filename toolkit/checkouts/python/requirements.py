"""What pip would install for a Python project that has no lock file."""

import configparser
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from toolkit.checkouts.python.interpreters import normalized
from toolkit.checkouts.survey import Survey, table

_FOR_TESTS = re.compile(r"tests?|testing|dev|develop|development")
_NAME = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(<>=!~@#\\]|--)")
_INCLUDE = re.compile(r"(?m)^\s*(?:-r|--requirement)[ =]*([\w./-]+)")
_TEST_FILE = re.compile(r"(?:.*[-_./])?(?:tests?|testing|dev|development|local)(?:[-_.].*)?\.txt")
# A build that writes files which no commit holds: a version module, or compiled code.
_GENERATES = re.compile(
    r"setuptools[-_]scm|hatch-vcs|hatch\.build[\w.]*\.hooks|versioningit|maturin|meson|scikit"
    r"|[Cc]ython|ext[-_]modules|cffi_modules|setuptools[-_]rust|write_to|cmdclass"
)


def names_of(requirements: Iterable[Any]) -> set[str]:
    """The package names of the requirements that hold on every platform."""
    plain = (each for each in requirements if isinstance(each, str) and ";" not in each)
    return {normalized(found[1]) for found in map(_NAME.match, plain) if found}


def is_wanted(group: str, needs: set[str], installed: set[str]) -> bool:
    """Whether an extra or a group is for tests, or is one that the owner has installed."""
    return (
        bool(_FOR_TESTS.fullmatch(group))
        or "pytest" in needs
        or (bool(needs) and needs <= installed)
    )


def project_folders(survey: Survey) -> list[Path]:
    lists = (path.parent for path in survey.manifests if path.suffix == ".txt")
    folders = {folder.parent if folder.name == "requirements" else folder for folder in lists}
    others = survey.folders_with("pyproject.toml", "setup.py", "Pipfile")
    # A list among the tests belongs to the project above.
    return sorted({*others, *(f.parent if f.name in ("test", "tests") else f for f in folders)})


@dataclass(frozen=True)
class Requirements:
    survey: Survey
    folder: Path
    installed: set[str]  # In the owner's environment.

    @cached_property
    def files(self) -> list[str]:
        """The main list and those for tests, from the project's folder."""
        inside = (path for path in self.survey.manifests if path.is_relative_to(self.folder))
        names = [str(path.relative_to(self.folder)) for path in inside if path.suffix == ".txt"]
        near = [n for n in names if str(Path(n).parent) in (".", "requirements", "test", "tests")]
        for_tests = [
            name for name in near if _TEST_FILE.fullmatch(name) and "constraints" not in name
        ]
        for_tests += [n for n in near if n in ("test/requirements.txt", "tests/requirements.txt")]
        # A developer's list adds tools that the tests do not need, and that may not install.
        only_tests = [name for name in for_tests if "test" in name]
        listed = "\n".join(self.survey.read(self.folder / name) for name in only_tests)
        if "pytest" in names_of(listed.splitlines()):
            for_tests = only_tests
        main = ("requirements.txt", "requirements/base.txt", "requirements/common.txt")
        return [*(name for name in main if name in near), *for_tests]

    @property
    def manifests(self) -> list[Path]:
        return [
            path
            for path in self.survey.manifests
            if path.suffix in (".txt", ".toml", ".py", ".cfg")
            and path.name != "Cargo.toml"
            and path.parent in (self.folder / n for n in (".", "requirements", "test", "tests"))
        ]

    @cached_property
    def lines(self) -> list[str]:
        """The lines of the requirements files, and of the files that they include."""
        files, lines = [self.folder / name for name in self.files], []
        for file in files:
            lines += (text := self.survey.read(file)).splitlines()
            included = (os.path.normpath(file.parent / name) for name in _INCLUDE.findall(text))
            files += sorted(set(map(Path, included)) - set(files))
        return lines

    @cached_property
    def extras(self) -> dict[str, list[str]]:
        found = dict(table(self._pyproject, "project", "optional-dependencies"))
        found |= {name: text.splitlines() for name, text in self._config("extras_require").items()}
        in_script = self._script.partition("extras_require")[2]
        for name, items in re.findall(r"""['"](\w+)['"]\s*:\s*(\[[^\]]*\]|\w+)""", in_script):
            found[name] = _strings(items)
        return {
            name: needs
            for name, needs in found.items()
            if isinstance(needs, list) and _is_for_tests(name, needs)
        }

    @cached_property
    def own(self) -> list[str]:
        """The package's, with those of its extras for tests."""
        needs = [*table(self._pyproject, "project").get("dependencies", [])]
        needs += self._config("").get("install_requires", "").splitlines()
        for items in re.findall(
            r"install_requires\s*=\s*(\[.*?\])\s*[,)]", self._script, re.DOTALL
        ):
            needs += _strings(items)
        needs += [name for name in table(self._poetry, "dependencies") if name != "python"]
        needs += [need for extra in self.extras.values() for need in extra]
        return [need.strip() for need in needs if isinstance(need, str) and need.strip()]

    @cached_property
    def groups(self) -> list[str]:
        """The requirements of the dependency groups for tests, written out for any pip."""
        groups = table(self._pyproject, "dependency-groups")
        wanted = (name for name, needs in groups.items() if _is_for_tests(name, needs))
        needs = [need for name in wanted for need in _group(groups, name, ())]
        needs += table(self._pyproject, "tool", "uv").get("dev-dependencies", [])
        needs += table(self._poetry, "dev-dependencies")
        for name, group in table(self._poetry, "group").items():
            needs += table(group, "dependencies") if _FOR_TESTS.fullmatch(name) else []
        return list(dict.fromkeys(need for need in needs if isinstance(need, str)))

    @property
    def name(self) -> str:
        return normalized(str(table(self._pyproject, "project").get("name", "")))

    @property
    def is_package(self) -> bool:
        return (
            "build-system" in self._pyproject
            or "setup(" in self._script
            or ("project" in self._pyproject and self.has_source_folder)
        )

    @property
    def has_source_folder(self) -> bool:
        """Whether its code is under `src/`, and so cannot be imported from its top."""
        return any((self.survey.root / self.folder / "src").glob("**/*.py"))

    @property
    def is_unimportable(self) -> bool:
        """Whether its tests find its code only once it is installed."""
        names = ("pyproject.toml", "setup.cfg", "pytest.ini", "conftest.py", "tests/conftest.py")
        texts = [self.survey.command, *(self.survey.read(self.folder / name) for name in names)]
        on_path = re.search(r"(?i)pythonpath|sys\.path", "\n".join(texts))
        return (
            self.has_source_folder and not on_path and "PYTHONPATH" not in self.survey.environment
        )

    @property
    def generates_files(self) -> bool:
        texts = (self.survey.read(self.folder / name) for name in ("pyproject.toml", "setup.py"))
        return any(map(_GENERATES.search, texts))

    @property
    def lacking(self) -> set[str]:
        return names_of([*self.lines, *self.own, *self.groups]) - self.installed - {self.name}

    @cached_property
    def _pyproject(self) -> dict[str, Any]:
        return self.survey.toml(self.folder / "pyproject.toml")

    @property
    def _poetry(self) -> dict[str, Any]:
        return table(self._pyproject, "tool", "poetry")

    @cached_property
    def _script(self) -> str:
        return self.survey.read(self.folder / "setup.py")

    def _config(self, section: str) -> dict[str, str]:
        parser = configparser.RawConfigParser()
        with suppress(configparser.Error):
            parser.read_string(self.survey.read(self.folder / "setup.cfg"))
            return dict(parser.items(f"options.{section}".rstrip(".")))
        return {}


def _is_for_tests(name: str, needs: Any) -> bool:
    return isinstance(needs, list) and is_wanted(name, names_of(needs), set())


def _group(groups: dict[str, Any], name: str, including: tuple[str, ...]) -> Iterator[str]:
    for need in groups.get(name, []) if name not in including else []:
        if isinstance(need, str):
            yield need
        else:
            yield from _group(groups, str(table(need).get("include-group")), (*including, name))


def _strings(source: str) -> list[str]:
    return [text for _, text in re.findall(r"""(['"])(.+?)\1""", source)]
