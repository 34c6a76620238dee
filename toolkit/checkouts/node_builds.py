"""The builds whose output a JavaScript project's tests load, and that its check does not run."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from toolkit.checkouts.survey import Install, Survey, table
from toolkit.git.repository import Repository

_USUAL_OUTPUTS = ("dist", "build", "lib", "out")
_ENTRIES = ("main", "module", "exports", "bin")
_NEEDS = ("dependencies", "devDependencies", "peerDependencies")
_TEST_FILE = re.compile(r"(?:.*[/._-])?(?:tests?|spec|__tests__)(?:[/._-].*)?\.[cm]?[jt]sx?")
_IMPORT = re.compile(r"""(?:require|import|from)[\s(]*['"]([^'"\n]+)""")
_EVERY_PACKAGE = {
    "npm": "npm run build --workspaces --if-present",
    "pnpm": "pnpm --recursive run build",
    "bun": "bun run --filter '*' build",
}

Package = dict[str, Any]


def node_builds(
    survey: Survey, top: Path, tool: str, packages: Mapping[Path, Package]
) -> Iterator[Install]:
    """The builds for the project at `top`, whose packages are given by their folders."""
    buildable = [folder for folder, each in packages.items() if "build" in table(each, "scripts")]
    command = f"{tool} run build" if top in buildable else _EVERY_PACKAGE.get(tool)
    if not (buildable and command) or survey.runs(r"build(?::.*)?|turbo|nx"):
        return
    listing = Repository.open(survey.root).run("ls-files", "-zco", "--exclude-standard")
    files = [Path(name) for name in listing.split("\0")[:-1]]
    committed = {*files, *(folder for file in files for folder in file.parents)}
    names, paths = _loaded(survey, [file for file in files if file.is_relative_to(top)])
    names |= {name for each in packages.values() for key in _NEEDS for name in table(each, key)}
    for folder, package in packages.items():
        text = json.dumps([package.get(key) for key in _ENTRIES])
        entries = {folder / name for name in re.findall(r'"(?:\./)?(\w[\w-]*)/', text)} - committed
        outputs = entries | {folder / name for name in _USUAL_OUTPUTS} - committed
        by_entry = entries and (package.get("name") in names or folder in paths)
        if by_entry or any(path.is_relative_to(each) for path in paths for each in outputs):
            # A failure may be the fault that the work is to mend, and the check shows it.
            yield Install(top, command, counts=False, builds=True)
            return


def _loaded(survey: Survey, files: list[Path]) -> tuple[set[str], set[Path]]:
    """The packages that the tests import, and the paths that they import or the check names."""
    names, paths = set[str](), [survey.path_of(word) for word in survey.words if "/" in word]
    for file in (each for each in files if _TEST_FILE.fullmatch(str(each))):
        for name in _IMPORT.findall(survey.read(file)):
            if name.startswith("."):
                paths.append(_from_root(survey, file.parent / name))
            else:
                names.add("/".join(name.split("/")[: 1 + name.startswith("@")]))
    return names, set(filter(None, paths))


def _from_root(survey: Survey, path: Path) -> Path | None:
    whole, root = (survey.root / path).resolve(), survey.root.resolve()
    return whole.relative_to(root) if whole.is_relative_to(root) else None
