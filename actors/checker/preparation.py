"""The steps that turn a fresh checkout into one where the check can run."""

import dataclasses
import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from actors.checker.verification.shell import Shell
from actors.runtime.git.trees import open_root
from actors.runtime.host_settings import needs_of
from actors.runtime.site import Site
from events.causes.doubts import InstallSkipped
from events.causes.problems import InstallerMissing, InstallFailed, InstallProblem
from events.check_results import BaselineResult, WorkResult
from projections.mission import Mission
from projections.text.wording import render
from toolkit.checkouts.copied import copy_ignored
from toolkit.checkouts.plan import Plan, is_own_folder, shown
from toolkit.checkouts.python.interpreters import is_environment
from toolkit.checkouts.relocation import PRIVATE_FOLDER, relocator
from toolkit.checkouts.submodules import fill_from_owner, submodule_installs
from toolkit.checkouts.survey import Install, Survey, manifests_in
from toolkit.errors import SetupError
from toolkit.files import write_export, write_whole
from toolkit.git.repository import Repository
from toolkit.testrunners.digest import digest

PREPARE_DIGEST_BYTES = 1500
NOTE = "run/prepared.json"
_COMMANDS = ("test", "quick_test", "prepare")


class PrepareError(SetupError):
    """The command that installs a checkout's dependencies failed."""

    def __init__(self, failure: InstallProblem) -> None:
        super().__init__(render(failure))
        self.failure = failure


class Prepared(Struct, frozen=True):
    """What was last done in a checkout."""

    inputs: str = ""  # A hash of its manifests and settings.
    sources: str = ""  # The tree that it was built from, if anything was built.
    rebuilt: tuple[str, ...] = ()  # The files that a later build changed.
    venvs: dict[str, str] = {}  # What each was made from.
    folders: tuple[str, ...] = ()  # Those that it made.
    commands: tuple[str, ...] = ()
    failures: dict[str, InstallProblem] = {}  # By command.
    replaced: tuple[str, ...] = ()  # The failed ones for which the owner's packages stand in.


def add_local_files(main: Repository, tree: Repository, mission: Mission) -> None:
    """Copies in the files that the owner's checkout has, and no commit does."""
    # A copy of a venv would still lead to the original. `prepare` makes a stand-in for it.
    patterns = (
        each for each in mission.settings.copy_files if not is_environment(main.root / each)
    )
    copy_ignored(main, tree, tuple(patterns))


def prepare(site: Site, tree: Repository, mission: Mission, shell: Shell, timeout: float) -> None:
    """Installs what the checkout needs.

    Raises if the owner's `prepare` fails, or a chosen command that did not at the baseline.
    """
    prepared = refresh(site, tree, mission, shell, timeout)
    if failures := _new_failures(prepared, mission):
        raise PrepareError(failures[0])


def refresh(
    site: Site, tree: Repository, mission: Mission, shell: Shell, timeout: float
) -> Prepared:
    """Prepares the checkout, unless it has been, with the manifests and sources that it has now."""
    if mission.kind == "run":
        return Prepared()
    root, last = tree.root, _last_prepared(tree.root)
    if (root / ".gitmodules").exists():
        fill_from_owner(open_root(site), tree)
    manifests = manifests_in(tree)
    is_whole = all(is_own_folder(root, Path(folder)) for folder in last.folders)
    is_installed = last.inputs == _inputs(root, manifests, mission) and is_whole
    before = last.sources and tree.snapshot()
    if is_installed and before == last.sources:
        return last
    commands = {name: site.whole(getattr(mission.settings, name)) for name in _COMMANDS}
    settings, folder = replace(mission.settings, **commands), Path(mission.queued.folder)
    plan = Plan.of(
        Survey(
            site.root,
            root,
            folder,
            manifests,
            needs_of(settings, mission.added_check),
            shell.environment,
        )
    )
    if (root / PRIVATE_FOLDER).is_symlink():
        (root / PRIVATE_FOLDER).unlink()
    venvs, relocation = plan.make_venvs(last.venvs), plan.relocation()
    relocation.save(root)
    if any(PRIVATE_FOLDER in text for text in (*venvs, repr(relocation))):
        write_whole(root / PRIVATE_FOLDER / ".gitignore", b"*\n")
    installs = [*([] if settings.prepare else submodule_installs(tree)), *plan.installs]
    due = [install for install in installs if install.builds or not is_installed]
    standing = {site.log.scrub(shown(install)) for install in installs if install not in due}
    failures = {name: text for name, text in last.failures.items() if name in standing}
    replaced = [name for name in last.replaced if name in standing]
    for install in due:
        if failure := _run(install, plan.survey, shell, timeout):
            failures[name := site.log.scrub(shown(install))] = failure
            # Only for what never worked, so that a failure that the agent caused shows.
            if (
                not mission.checks.baseline or name in mission.checks.baseline.unprepared
            ) and plan.fall_back(install):
                replaced.append(name)
    made = {*venvs, *(str(install.makes) for install in installs if install.makes)}
    after = tree.snapshot() if any(install.builds for install in installs) else ""
    prepared = Prepared(
        _inputs(root, manifests_in(tree), mission),  # An install may write a lock file.
        after,
        tuple({*last.rebuilt, *(tree.top_changes(before, after) if before and after else ())}),
        venvs,
        tuple(sorted(folder for folder in made if is_own_folder(root, Path(folder)))),
        tuple(site.log.scrub(shown(install)) for install in installs),
        failures,
        tuple(replaced),
    )
    write_export(root, NOTE, msgspec.json.encode(prepared))
    return prepared


def rebuilt_in(root: Path) -> set[str]:
    return set(_last_prepared(root).rebuilt)


def failed_installs_in(root: Path) -> list[str]:
    return sorted(_last_prepared(root).failures)


def venvs_in(root: Path) -> list[Path]:
    """The virtual environments that the checkout's set-up made."""
    return [root / place for place in _last_prepared(root).venvs]


def baseline_with_preparation(result: BaselineResult, prepared: Prepared) -> BaselineResult:
    """The baseline, with the installs that were run.

    A failed install matters where the check shows a lack. The tests may not need it.
    """
    result = replace(result, prepared=prepared.commands, unprepared=tuple(prepared.failures))
    counted = result.counts.passed + result.counts.failed
    ran = result.exit_code == 0 or (counted and not result.broke)
    lacking = [why for name, why in prepared.failures.items() if name not in prepared.replaced]
    if lacking and (result.error or not ran):
        advice = "The check ran no tests without it. Mend that, or set `prepare`."
        return replace(result, error=f"{render(lacking[0])}\n{advice}")
    if result.error and prepared.commands:
        installed = "; ".join(prepared.commands)
        advice = f"Its worktree was set up with `{installed}`. If that is why, set `prepare`."
        return replace(result, error=f"{result.error}\n{advice}")
    return result


def with_preparation(result: WorkResult, prepared: Prepared, mission: Mission) -> WorkResult:
    """The result, with the installs that failed as doubts if it is green, or else as problems."""
    if result.green:
        # Any other failure is for the clean checkout to show.
        known = mission.checks.baseline.unprepared if mission.checks.baseline else ()
        doubts = (
            InstallSkipped(n, n in prepared.replaced) for n in prepared.failures if n in known
        )
        return replace(result, doubts=(*result.doubts, *doubts))
    return replace(result, problems=(*result.problems, *_new_failures(prepared, mission)))


def _new_failures(prepared: Prepared, mission: Mission) -> list[InstallProblem]:
    if mission.settings.prepare:
        return list(prepared.failures.values())
    known = mission.checks.baseline.unprepared if mission.checks.baseline else prepared.failures
    return [failure for command, failure in prepared.failures.items() if command not in known]


def _run(install: Install, survey: Survey, shell: Shell, timeout: float) -> InstallProblem | None:
    """Runs one install. None unless it failed, and that matters."""
    if install.tool and not survey.which(install.tool):
        return InstallerMissing(shown(install), install.tool) if install.counts else None
    if install.makes and (survey.root / install.makes).is_symlink():
        (survey.root / install.makes).unlink()
    shell = dataclasses.replace(shell, relocate=relocator(survey.owners, survey.root, copies=True))
    run = shell.run(install.command, survey.root / install.folder, timeout, "prepare")
    if run.exit_code == 0 or not install.counts:
        return None
    command = "" if survey.needs.prepare else shown(install)
    return InstallFailed(
        command, run.exit_code, timeout, digest(run.stdout, run.stderr, PREPARE_DIGEST_BYTES)
    )


def _inputs(root: Path, manifests: list[Path], mission: Mission) -> str:
    total = hashlib.sha256(repr([getattr(mission.settings, name) for name in _COMMANDS]).encode())
    for path in manifests:
        total.update(bytes(path) + b"\0" + hashlib.sha256((root / path).read_bytes()).digest())
    return total.hexdigest()


def _last_prepared(root: Path) -> Prepared:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((root / ".automata" / NOTE).read_bytes(), type=Prepared)
    return Prepared()
