"""Go, Rust and JVM projects: fetching their dependencies, and keeping their builds apart."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from toolkit.checkouts.relocation import PRIVATE_FOLDER, Relocation
from toolkit.checkouts.survey import Install, Survey, nearest, table

_GRADLE = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
_CARGO_FOLDERS = (
    ("CARGO_TARGET_DIR", "target-dir"),
    ("CARGO_BUILD_TARGET_DIR", ""),
    ("CARGO_BUILD_BUILD_DIR", "build-dir"),
)
_TARGET_IN_COMMAND = re.compile(r"(?:CARGO_TARGET_DIR=|--target-dir[= ])['\"]?(/[^\s'\";&|]+)")


def compiled_installs(survey: Survey) -> Iterator[Install]:
    if survey.runs("go|gotestsum|ginkgo"):
        for folder in survey.reached(survey.folders_with("go.mod")):
            vendored = (survey.root / folder / "vendor/modules.txt").exists()
            if survey.read(folder / "go.sum").strip() and not vendored:
                yield Install(folder, "go mod download", "go")
    if survey.runs("cargo"):
        crates = survey.reached(survey.folders_with("Cargo.toml"))
        locked = (nearest(survey.folders_with("Cargo.lock"), crate) for crate in crates)
        for folder in dict.fromkeys(filter(None, locked)):
            if "\nsource = " in survey.read(folder / "Cargo.lock"):
                yield Install(folder, "cargo fetch", "cargo")
    yield from _jvm(survey, ("pom.xml",), "mvn", "--batch-mode --quiet dependency:go-offline")
    yield from _jvm(survey, _GRADLE, "gradle", "--no-daemon --quiet dependencies")


def _jvm(survey: Survey, manifests: tuple[str, ...], tool: str, task: str) -> Iterator[Install]:
    if not survey.runs(f"{tool}w?"):
        return
    builds = survey.folders_with(*manifests)
    tops = (min(b for b in builds if each.is_relative_to(b)) for each in survey.reached(builds))
    for folder in dict.fromkeys(tops):
        if survey.runs(f"{tool}w") and (survey.root / folder / f"{tool}w").exists():
            yield Install(folder, f"./{tool}w {task}", counts=False)
        else:
            yield Install(folder, f"{tool} {task}", tool, counts=False)


def own_build_folders(survey: Survey) -> Relocation:
    """Cargo tells sources apart by their dates, so in a shared folder it tests another's code."""
    variables: dict[str, str | None] = {}
    moves, target = {}, str(survey.root / PRIVATE_FOLDER / "target")
    if survey.folders_with("Cargo.toml"):
        configured = list(_cargo_settings(survey))
        for variable, key in _CARGO_FOLDERS:
            given = survey.environment.get(variable, "")
            places = [survey.root / survey.folder / given] if given else []
            places += [base / str(build[key]) for base, build in configured if key in build]
            if places and not _is_inside(places[0], survey):
                variables[variable] = target
        for named in _TARGET_IN_COMMAND.findall(survey.command):
            moves[str(Path(named).resolve())] = target
    # A Go workspace that this checkout lacks lists the owner's modules, and not its own.
    if (workspace := survey.environment.get("GOWORK", "")).startswith("/"):
        real = Path(workspace).resolve()
        inside = real.is_relative_to(survey.owners)
        if not inside or not (survey.root / real.relative_to(survey.owners)).exists():
            variables["GOWORK"] = "off"
    return Relocation(moves, variables)


def _is_inside(place: Path, survey: Survey) -> bool:
    return "{" not in str(place) and place.resolve().is_relative_to(survey.root.resolve())


def _cargo_settings(survey: Survey) -> Iterator[tuple[Path, dict[str, object]]]:
    """Each `[build]` table that applies, strongest first, with the folder that it starts from."""
    home = Path(survey.environment.get("HOME", "/"))
    crates = [survey.root / crate for crate in survey.reached(survey.folders_with("Cargo.toml"))]
    folders = [above / ".cargo" for crate in crates for above in (crate, *crate.parents)]
    for folder in (*folders, Path(survey.environment.get("CARGO_HOME") or home / ".cargo")):
        for name in ("config", "config.toml"):
            with suppress(OSError, ValueError):
                yield folder.parent, table(tomllib.loads((folder / name).read_text()), "build")
