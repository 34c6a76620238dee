"""Where a repository's Python projects are, and the command that runs the tests of one."""

import os
import re
import shutil
import tomllib
from pathlib import Path, PurePosixPath

from toolkit.conventions.layout import PYTHON_SETTINGS, PYTHON_TEST, ProjectLayout

_MANAGERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
_REQUIREMENTS = re.compile(r"requirements.*txt")
_MARKERS = frozenset({*PYTHON_SETTINGS, *_MANAGERS, "manage.py", "requirements.txt"})
_NOT_A_SUITE = re.compile(
    r"(?:^|/)(?:fixtures|testdata|examples?|docs?|scripts|tools|third_party)/"
)
_PYTEST = re.compile(r"pytest\b", re.IGNORECASE)
_DJANGO_TEST_SETTINGS = re.compile(r"(?:\w+/)?test\w*[/_](?:test_)?settings\.py")
_UV_DEFAULT_GROUPS = ("dev",)


def is_python_project(project: ProjectLayout) -> bool:
    """Whether the folder is a Python project, even one with no test yet."""
    return bool(_settings(project) or _tests(project)) or "manage.py" in project.files


def python_homes(project: ProjectLayout) -> list[str]:
    """The folders from which its Python tests are run: for each, the nearest with settings."""
    marked = {path.parent for path in map(PurePosixPath, project.files) if path.name in _MARKERS}
    marked = {folder for folder in marked if folder.name not in ("test", "tests")}
    tests = (PurePosixPath(name) for name in _tests(project) if not _NOT_A_SUITE.search(name))
    homes = {str(next(filter(marked.__contains__, test.parents), ".")) for test in tests}
    configured = "pytest.ini" in project.files or re.search(
        r"(?m)^\[(?:tool[.:])?pytest", project.read(*PYTHON_SETTINGS)
    )
    return ["."] if "." in homes or (homes and configured) else sorted(homes)


def python_command(project: ProjectLayout, root: Path) -> str:
    """The command that runs a Python project's tests, from its own folder.

    For the project's own folder. Its lock file or environment may be as far up as `root`.
    """
    python = _python(project.root, root)
    if arguments := _unittest_arguments(project):
        return f"{python} {arguments}"
    if python == "uv run python":
        return " ".join(["uv run", *_uv_options_for_pytest(project), "python -m pytest"])
    if python in ("python", "python3") and (pytest := shutil.which("pytest")):
        # A pytest from pipx or uv is on PATH, yet is no module of the Python on PATH.
        beside = Path(pytest).parent == Path(shutil.which(python) or "").parent
        return f"{python} -m pytest" if beside else "pytest"
    return f"{python} -m pytest"


def _tests(project: ProjectLayout) -> list[str]:
    return [name for name in project.files if PYTHON_TEST.fullmatch(name)]


def _settings(project: ProjectLayout) -> list[str]:
    return [n for n in project.files if n in PYTHON_SETTINGS or _REQUIREMENTS.fullmatch(n)]


def _unittest_arguments(project: ProjectLayout) -> str | None:
    """The arguments that run the tests with unittest. None if it takes pytest to run the tests."""
    files, tests = project.files, _tests(project)
    has_pytest_file = any(name.endswith(("conftest.py", "pytest.ini")) for name in files)
    settings = project.read(*_settings(project))
    if django := _django_arguments(project):
        # Without its plugin or a conftest, pytest cannot set Django up.
        has_plugin = re.search(r"pytest[-_]django|\[\S*pytest[^[]*DJANGO_SETTINGS_MODULE", settings)
        return None if has_pytest_file or has_plugin else django
    if has_pytest_file or "pytest" in settings:
        return None
    if tests and all(_is_plain_unittest(project.read(name)) for name in tests[:20]):
        folder = PurePosixPath(tests[0]).parent
        below_root = [folder, *folder.parents][:-1]
        if all(f"{package}/__init__.py" in files for package in below_root):
            return "-m unittest"
        if str(folder) in ("test", "tests"):
            return f"-m unittest discover -s {folder}"
    return None


def _django_arguments(project: ProjectLayout) -> str | None:
    """The arguments that run a Django project's tests.

    A site has a manage.py. A reusable app has settings or a script just for its tests.
    """
    if "manage.py" in project.files:
        return "manage.py test"
    if "django" in project.read("runtests.py"):
        return "runtests.py"
    for name in filter(_DJANGO_TEST_SETTINGS.fullmatch, project.files):
        if "INSTALLED_APPS" in project.read(name):
            return f"-m django test --settings={name.removesuffix('.py').replace('/', '.')}"
    return None


def _is_plain_unittest(source: str) -> bool:
    """Whether unittest would run all of it. It silently leaves out test functions."""
    return "unittest" in source and not re.search(r"pytest|\n(?:async )?def test", source)


def _python(folder: Path, root: Path) -> str:
    for above in (each for each in (folder, *folder.parents) if each.is_relative_to(root)):
        for lock, tool in _MANAGERS.items():
            if (above / lock).exists() and shutil.which(tool):
                return f"{tool} run python"
        for name in (".venv", "venv", "env"):
            if (above / name / "bin/python").exists():
                return os.path.relpath(above / name / "bin/python", folder)
    return "python" if shutil.which("python") else "python3"


def _uv_options_for_pytest(project: ProjectLayout) -> list[str]:
    """The options that make `uv run` provide pytest.

    `uv run` installs no extra, and only the default groups.
    """
    try:
        manifest = tomllib.loads(project.read("pyproject.toml"))
        package, uv = manifest.get("project", {}), manifest.get("tool", {}).get("uv", {})
        groups, extras = manifest.get("dependency-groups", {}), package.get("optional-dependencies")

        def has_pytest(needs: list[str | dict[str, str]]) -> bool:
            return any(
                _PYTEST.match(n) if isinstance(n, str) else has_pytest(groups[n["include-group"]])
                for n in needs
            )

        defaults = uv.get("default-groups", _UV_DEFAULT_GROUPS)
        installed = [package.get("dependencies", []), uv.get("dev-dependencies", [])]
        installed += [groups[name] for name in groups if defaults == "all" or name in defaults]
        if any(map(has_pytest, installed)):
            return []
        offers = [("--group", name) for name in groups if has_pytest(groups[name])]
        offers += [("--extra", name) for name in extras or () if has_pytest(extras[name])]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []  # uv will say what is wrong with the file.
    return list(min(offers, key=lambda offer: "test" not in offer[1], default=("--with", "pytest")))
