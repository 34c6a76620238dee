"""Where a project keeps its tests, and so where its runner will collect a new one."""

import json
import os
import re
from collections import Counter
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path, PurePosixPath

from toolkit.shell.commands import Invocation, invocations_in, runners_in
from toolkit.shell.makefile import MakeRule, rules_in
from toolkit.shell.runners import LANGUAGE_OF_RUNNER, PACKAGE_MANAGERS

PYTHON_SETTINGS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
PYTHON_TEST = re.compile(r"(?:.*/)?(?:test_[^/]*|tests?|[^/]*_test)\.py")
SCRIPT_TEST = re.compile(
    r".*[._-](?:test|spec)\.[cm]?[jt]sx?|(?:.*/)?(?:tests?|__tests__)/[^/]+\.[cm]?[jt]s"
)

_FILES_MAX = 20_000  # Looked at to learn a layout.
_VERB_WORDS_MAX = 20
_NOT_THE_PROJECTS = frozenset(
    {"node_modules", "venv", "target", "build", "dist", "vendor", "__pycache__", "site-packages"}
)
_NOT_UNIT_TESTS = re.compile(r"(?:^|/)(?:fixtures|testdata|e2e|cypress|examples)/")
_NOT_A_SCOPE = ("--cov", "--ignore", "--source", "--deselect", "--exclude", "-k", "-m", "-p", "-t")
_LANGUAGE_OF_RUNNER = {
    **LANGUAGE_OF_RUNNER,
    **dict.fromkeys(("node:test", *PACKAGE_MANAGERS), "node"),
    **dict.fromkeys(("maven", "gradle"), "java"),
    "nextest": "rust",
}
_LANGUAGE_OF_SUFFIX = {
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"), "node"),
    **dict.fromkeys((".java", ".kt"), "java"),
    ".py": "python",
    ".rs": "rust",
    ".go": "go",
    ".rb": "ruby",
    ".sh": "shell",
}


class ProjectLayout:
    """The files below one folder, and what they show of the project's habits."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def files(self) -> list[str]:
        files: list[str] = []
        for folder, folders, names in os.walk(self.root):
            folders[:] = sorted(f for f in folders if f[0] != "." and f not in _NOT_THE_PROJECTS)
            inside = Path(folder).relative_to(self.root)
            files += ((inside / name).as_posix() for name in sorted(names))
            if len(files) > _FILES_MAX:
                break
        return files

    def read(self, *names: str) -> str:
        """The text of those of the files that can be read."""
        texts = []
        for file in (self.root / name for name in names):
            with suppress(OSError):
                if file.is_file():
                    texts.append(file.read_text("utf-8-sig", errors="replace"))
        return "\n".join(texts)

    def makefile(self) -> str:
        return self.read("GNUmakefile") or self.read("makefile") or self.read("Makefile")

    def make_rules(self) -> dict[str, MakeRule]:
        return rules_in(self.makefile())

    def package_field(self, *keys: str) -> str:
        try:
            value = json.loads(self.read("package.json"))
            for key in keys:
                value = value[key]
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""
        return value if isinstance(value, str) else ""

    def new_test_template(self, command: str) -> str:
        """A path in which `<snake>`, `<kebab>`, `<flat>` or `<Camel>` stands for the name."""
        runners = runners_in(command)
        languages = (_LANGUAGE_OF_RUNNER.get(runner, "") for runner in sorted(runners))
        named = [language for language in languages if language in _LANGUAGE_OF_SUFFIX.values()]
        suffixes = (PurePosixPath(name).suffix for name in self.files)
        present = Counter(_LANGUAGE_OF_SUFFIX[s] for s in suffixes if s in _LANGUAGE_OF_SUFFIX)
        match max(named or list(present) or ["python"], key=present.__getitem__):
            case "node":
                return self._node_template(f"{command}\n{self.package_field('scripts', 'test')}")
            case "go":
                scopes = self._scopes(command)
                folder, siblings = self._home(r".*_test\.go", ".", scopes)
                folder = folder if siblings else self._home(r".*\.go", ".", scopes)[0]
                # Go would read the end of `fix_windows_test.go` as a build constraint.
                return str(folder / "<flat>_test.go")
            case "rust":
                crates = (name for name in self.files if name.endswith("Cargo.toml"))
                crate = next((name for name in crates if "[package]" in self.read(name)), "")
                return str(PurePosixPath(crate).parent / "tests/<snake>.rs")
            case "java":
                return self._java_template()
            case "ruby":
                is_rspec = named or ".rspec" in self.files
                return "spec/<snake>_spec.rb" if is_rspec else "test/<snake>_test.rb"
            case "shell":
                return "tests/test_<snake>.sh"
        return self._python_template(command, "unittest" in runners)

    def _python_template(self, command: str, is_unittest: bool) -> str:
        scopes = self._scopes(command)
        if not scopes and not is_unittest:
            listed = re.search(r"\ntestpaths *=[\s\[\"']*([\w./-]+)", self.read(*PYTHON_SETTINGS))
            scopes = [listed[1]] if listed and _is_inside(listed[1]) else []
        # unittest looks only in packages, so a new tests folder would go unseen.
        folder, siblings = self._home(PYTHON_TEST, "." if is_unittest else "tests", scopes)
        suffixed = siblings and all(name.endswith("_test.py") for name in siblings)
        return str(folder / ("<snake>_test.py" if suffixed else "test_<snake>.py"))

    def _node_template(self, commands: str) -> str:
        folder, siblings = self._home(SCRIPT_TEST, "test", self._scopes(commands))
        endings = Counter(re.findall(r"(?:[._-](?:test|spec))?\.\w+$", n)[0] for n in siblings)
        typed = "tsconfig.json" in self.files and "node --test" not in commands
        usual = ".test.ts" if typed else ".test.js"
        return str(folder / f"<kebab>{max(endings, key=endings.__getitem__, default=usual)}")

    def _java_template(self) -> str:
        folder, siblings = self._home(r"(?:.*/)?src/test/.*\.(?:java|kt)", "src/test/java", [])
        if not siblings:
            main, siblings = self._home(r"(?:.*/)?src/main/.*\.(?:java|kt)", "src/main/java", [])
            folder = PurePosixPath(str(main).replace("src/main", "src/test"))
        suffix = PurePosixPath(siblings[0]).suffix if siblings else ".java"
        return str(folder / f"<Camel>Test{suffix}")

    def _scopes(self, command: str) -> list[str]:
        """The folders that the command names, which are then the only ones that it collects."""
        folders = (re.split(r"/\.\.\.|/[^/]*\*", word)[0] for word in runner_operands(command))
        return [name for name in folders if name.strip("./") and os.path.isdir(self.root / name)]  # noqa: PTH112

    def _home(
        self, pattern: str | re.Pattern[str], default: str, scopes: list[str]
    ) -> tuple[PurePosixPath, list[str]]:
        """The folder that holds most files like this, and their names."""
        within = tuple(f"{PurePosixPath(scope)}/" for scope in scopes if scope.strip("./"))
        folders: dict[PurePosixPath, list[str]] = {}
        for name in self.files:
            suits = name.startswith(within) if within else not _NOT_UNIT_TESTS.search(name)
            if suits and re.fullmatch(pattern, name):
                folders.setdefault(PurePosixPath(name).parent, []).append(name)
        if not folders:
            fallback = within[0] if within else default
            return PurePosixPath("." if fallback in self.files else fallback), []
        folder = min(folders, key=lambda each: (str(each) != default, -len(folders[each])))
        return folder, folders[folder]


def runner_operands(command: str) -> list[str]:
    """The words given to test runners that could be paths inside the project."""
    return [
        word
        for invocation in invocations_in(command)
        if invocation.runner
        for before, word in pairwise(["", *_after_verb(invocation)])
        if before not in _NOT_A_SCOPE and _is_inside(word)
    ]


def _after_verb(invocation: Invocation) -> list[str]:
    """The `test` of `go test` or `npm run test` makes it a runner, and names no folder."""
    path, arguments = invocation
    lengths = range(min(len(arguments), _VERB_WORDS_MAX) + 1)
    return next((arguments[n:] for n in lengths if Invocation(path, arguments[:n]).runner), [])


def working_folder(root: Path, command: str) -> PurePosixPath:
    """Where a command such as `cd server && pytest` runs its tests."""
    moved = re.search(r"(?:\bcd|\s-C|--prefix|--dir(?:ectory)?|--cwd)[ =]['\"]?([\w./-]+)", command)
    is_folder = moved and _is_inside(moved[1]) and os.path.isdir(root / moved[1])  # noqa: PTH112
    return PurePosixPath(moved[1] if moved and is_folder else ".")


def _is_inside(word: str) -> bool:
    return not word.startswith(("/", "-", "~", "$")) and ".." not in word.split("/")
