"""Making a workspace, or adopting a repository without changing anything that it holds."""

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from automata.config.project_file import CONFIG, set_keys
from automata.config.settings import given_settings
from automata.failures import explain
from automata.fleet.roster import NAMES
from automata.preflight.mission import require_repository
from automata.registry import home
from automata.workspace import Workspace
from events.settings import OWN_BRANCH
from toolkit.errors import SetupError
from toolkit.git import authorship
from toolkit.git.command import GitError
from toolkit.git.ignore_rules import NEVER_WORK
from toolkit.git.locate import locate
from toolkit.git.repository import Repository

SCRIPTS = Path(sysconfig.get_path("scripts"))
SECRETS = ".env\n.env.*\n!.env.example\n"
BESIDE_THEIRS = ".automata/Procfile"


def init_workspace(folder: Path) -> list[str]:
    """Make the folder a workspace, and return what the owner should know. Safe to repeat."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not any(folder.iterdir()) or not locate(folder)[1]:
            _make_repository(folder)
        workspace = Workspace.at(folder)
        repository = Repository.open(workspace.root)
        fresh = not repository.run("rev-list", "-1", "--all")
        given_settings(workspace, {})  # A faulty config is refused before anything is written.
        procfile = _write_procfile(workspace.root)
        if fresh:
            _begin_history(repository)
        elif not (workspace.root / CONFIG).exists():
            set_keys(workspace.root, {})
    except OSError as error:
        raise SetupError(f"{folder} cannot be made a workspace. {explain(error)}") from error
    require_repository(workspace)
    workspace.register()
    return list(_welcome(workspace, procfile, fresh=fresh))


def _welcome(workspace: Workspace, procfile: str, *, fresh: bool) -> Iterator[str]:
    yield f"{'Made a workspace in' if fresh else 'Adopted'} {workspace.root}."
    given = given_settings(workspace, {})
    branch = given.get("land_branch") or OWN_BRANCH
    review = ", for you to review and merge" if branch == OWN_BRANCH else ""
    if given.get("deliver", "land") == "land":
        yield f"Missions will land on {branch}{review}."
    else:
        yield "Each mission will end on a branch of its own."
    honcho = [_reachable_honcho(), "start"]
    if procfile == BESIDE_THEIRS:
        yield "Your Procfile is as it was."
        honcho[1:1] = ["-f", procfile]
    yield f"Next, there: `automata configure`, then `automata start` or `{shlex.join(honcho)}`."


def _make_repository(folder: Path) -> None:
    if Path.home().resolve().is_relative_to(folder) or home().is_relative_to(folder):
        raise SetupError(f"{folder} holds your home or Automata's state. Name a folder of its own.")
    locate(folder)  # For its message if git is missing.
    Repository(folder, folder / ".git").run("init", "--quiet", "--initial-branch=main")


def _begin_history(repository: Repository) -> None:
    ignore = repository.root / ".gitignore"
    if not ignore.exists():
        ignore.write_text("".join(dict.fromkeys((SECRETS + NEVER_WORK).splitlines(keepends=True))))
    else:  # The owner's may never have been used, and must not let a secret into the first commit.
        private = repository.git_dir / "info" / "exclude"
        private.parent.mkdir(exist_ok=True)
        with private.open("a") as file:
            file.write(f"\n{SECRETS}")
    set_keys(repository.root, {"land_branch": repository.run("branch", "--show-current")})
    whole = Repository(repository.root, repository.git_dir, bounded=False)
    repository.run("read-tree", tree := whole.snapshot())
    first = authorship.commit_signed_if_possible(repository, tree, (), "Begin the workspace")
    repository.run("update-ref", "HEAD", first)


def require_branch_names(workspace: Workspace, land_branch: str) -> None:
    repository, ref = Repository.open(workspace.root), f"refs/heads/{land_branch or OWN_BRANCH}"
    if repository.run("check-ref-format", "--normalize", ref, tolerate=1) != ref:
        raise SetupError(f"land_branch: {land_branch!r} is not a name that a git branch can have.")
    if repository.tip_of("refs/heads/automata"):
        raise SetupError(
            "Git cannot make the fleet's branches, automata/..., beside your branch `automata`. "
            "Rename it: git branch -m automata NEW-NAME"
        )


def commit_config(workspace: Workspace) -> None:
    """Commit the config file, if the checked-out branch is one that Automata lands on anyway."""
    repository = Repository.open(workspace.root)
    ours = given_settings(workspace, {}).get("land_branch")
    changed = repository.run("diff", "--name-only", "HEAD", "--", CONFIG)
    if changed and ours == repository.run("branch", "--show-current"):
        message = ("-m", "Configure Automata", "-m", authorship.HOUSEKEEPING)
        with suppress(GitError):  # Then the change stays for the owner to commit.
            repository.as_user(
                *("-c", "core.hooksPath=/dev/null", "commit", "--quiet", *message, "--", CONFIG),
                variables=authorship.user_identity(repository),
                timeout=authorship.SIGNING_SECONDS,
            )


def _write_procfile(root: Path) -> str:
    """Write the Procfile that starts the actors, and return its name."""
    on_path = shutil.which("automata")
    program = "automata" if on_path else shlex.join([sys.executable, "-P", "-m", "automata"])
    content = "".join(f"{name}: {program} actor {name}\n" for name in NAMES)
    theirs = root / "Procfile"
    if theirs.is_file() and b" actor supervisor" in theirs.read_bytes():
        return theirs.name
    name = BESIDE_THEIRS if os.path.lexists(theirs) else theirs.name
    if not (root / name).exists():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(content)
    return name


def _reachable_honcho() -> str:
    """uv and pipx put only `automata` on PATH, as a link. honcho gets a link beside it."""
    ours, automata = SCRIPTS / "honcho", shutil.which("automata")
    if shutil.which("honcho"):
        return "honcho"
    if not (automata and ours.exists() and Path(automata).resolve().parent == SCRIPTS.resolve()):
        return str(ours)
    link = Path(automata).with_name("honcho")
    try:
        if link.is_symlink() and not link.exists():  # Left by an earlier installation.
            link.unlink()
        link.symlink_to(ours)
    except OSError:
        return str(ours)
    print(f"Linked {link} to the honcho that came with Automata.", file=sys.stderr)
    return "honcho"
