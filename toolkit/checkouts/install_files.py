"""The files that decide what an install fetches and runs."""

import json
import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from toolkit.shell.makefile import rules_in

NAMES = (
    *("*.lock", "*.lockb", "*-lock.*", "*.lock.*", "*.lockfile", "npm-shrinkwrap.json"),
    *("package.json", "pnpm-workspace.yaml", ".npmrc", ".yarnrc*", ".pnpmfile.*", "bunfig.toml"),
    *("binding.gyp", "*.patch", "pyproject.toml", "setup.py", "setup.cfg", "uv.toml", "Pipfile"),
    *("*requirements*.txt", "constraints*.txt", "pylock*.toml", "*_build.py", "build.py"),
    *("Cargo.toml", "build.rs", "go.mod", "go.sum", "go.work", "pom.xml", "*.gradle", "*.kts"),
    *("gradle*.properties", "Gemfile", "*.gemspec", "composer.json", "mix.exs", "*.csproj"),
    *("Makefile", "GNUmakefile", "makefile", "*.mk", "justfile", "environment.y*ml"),
)
FOLDERS = {".yarn", ".mvn", ".cargo", ".bundle", "gradle", "buildSrc", "requirements"}
LIFECYCLE = ("install", "prepare", "prepublish", "dependencies")
SUFFIXES = ("", ".js", ".cjs", ".mjs", ".ts", ".py", "/index.js")
BYTES_MAX = 1 << 20
_WORD = re.compile(r"[\w@.:/-]+")
_MAKE = re.compile(r"\bg?make\b")


def decides_install(command: str, root: Path, paths: Collection[str]) -> list[str]:
    """Those of the paths that are manifests, lock files, or scripts that the install runs."""
    scripts = _scripts(command, root) if paths else set()
    return sorted(path for path in paths if path in scripts or _is_manifest(path))


def _is_manifest(path: str) -> bool:
    *folders, name = path.split("/")
    return any(fnmatchcase(name, pattern) for pattern in NAMES) or not FOLDERS.isdisjoint(folders)


def _scripts(command: str, root: Path) -> set[str]:
    """What the command and the packages' install scripts name, and what those files name."""
    pending = [("", command), *_package_scripts(command, root)]
    pending += [("", "Makefile")] if _MAKE.search(command) else []
    found = set()
    for folder, text in pending:  # It grows as it is walked.
        for word in set(_WORD.findall(text)):
            for base in {"", folder}:
                for suffix in SUFFIXES:
                    path = posixpath.normpath(posixpath.join(base, word + suffix))
                    if path not in found and (content := _text(root, path)) is not None:
                        found.add(path)
                        # A manifest names the whole project, and a Makefile every target's files.
                        follow = not _is_manifest(path) or path == "Makefile"
                        content = _recipes(content, command) if path == "Makefile" else content
                        pending += [(posixpath.dirname(path), content)] if follow else []
    return found


def _recipes(makefile: str, command: str) -> str:
    """The rules of the targets that the command names, or else the first, and all they name."""
    bodies = {
        target: " ".join([*rule.prerequisites, *rule.overridden, *rule.recipe.values()])
        for target, rule in rules_in(makefile).items()
    }
    first = [target for target in bodies if not target.startswith((".", "%"))][:1]
    wanted = [target for target in bodies if target in command.split()] or first
    for target in wanted:  # It grows as it is walked.
        wanted += set(bodies[target].split()).intersection(bodies).difference(wanted)
    return "\n".join(bodies[target] for target in wanted)


def _package_scripts(command: str, root: Path) -> Iterator[tuple[str, str]]:
    for pattern in ("package.json", "*/package.json", "*/*/package.json"):
        for manifest in root.glob(pattern):
            folder = manifest.parent.relative_to(root)
            if "node_modules" in folder.parts:
                continue
            with suppress(OSError, ValueError, AttributeError):
                scripts = json.loads(manifest.read_bytes()).get("scripts", {})
                wanted = [*LIFECYCLE, *command.split()]
                for name in wanted:  # It grows as it is walked.
                    for script in filter(
                        None, map(scripts.get, (f"pre{name}", name, f"post{name}"))
                    ):
                        yield folder.as_posix(), str(script)
                        wanted += set(str(script).split()).intersection(scripts).difference(wanted)


def _text(root: Path, path: str) -> str | None:
    with suppress(OSError):
        if not path.startswith(("/", "..")) and (root / path).is_file():
            with (root / path).open("rb") as file:
                return file.read(BYTES_MAX).decode(errors="replace")
    return None
