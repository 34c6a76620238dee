"""Importing: the file is checked and copied beside the log, which one step then replaces."""

import contextlib
import shlex
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from actors.runtime.git.trees import open_root
from actors.runtime.site import Site
from automata.config.project_file import CONFIG
from automata.export import packs
from automata.export.lines import Attachments
from automata.export.reading import read_entries, unpacked
from automata.export.staging import Staged
from automata.failures import explain
from automata.workspace import Opened
from events.log.codec import decode
from events.log.stream import BATCH, Log, OvertakenError
from events.system import NO_HISTORY, HistoryLost
from projections.state import State
from toolkit.errors import SetupError
from toolkit.files import write_whole
from toolkit.git.command import GitError
from toolkit.git.repository import Repository


@dataclass
class Imported:
    events: int = 0  # In the file.
    added: int = 0
    files: int = 0
    checkpoints: int = 0
    notes: list[str] = field(default_factory=list)


def import_file(opened: Opened, path: Path) -> Imported:
    site = opened.site
    with opened.alone():
        before = site.view().sync()
        result, last = _examine(site.log, before.seq, path)
        main = open_root(site)
        try:
            for pack in filter(None, (last.checkpoints, last.branches)):
                packs.unpack_objects(main, pack)
            _copy(site, main, path, result, before.seq)
        except (GitError, OSError) as error:
            raise SetupError(f"{path} was not imported. {explain(error)}") from error
        if last.branches and opened.workspace.git_dir:
            result.notes += packs.restore_branches(main, last.branches)
        view = site.view()
        result.notes += _tree_left_behind(main, view.sync())
        if view.state.configured and not (site.root / CONFIG).exists():
            result.notes.append(f"If the old folder has a {CONFIG}, copy it: it holds the caps.")
        view.save_if_due()
    return result


def _examine(log: Log, head: int, path: Path) -> tuple[Imported, Attachments]:
    """Reads all of the file, and changes nothing. The last line's attachments hold the packs."""
    ours, last = islice(log.events(), head), Attachments()
    events = shared = 0  # `shared` is how many of them the log begins with.
    for entry in read_entries(path):
        events, last = entry.event.seq, entry.attachments
        if shared == events - 1 and next(ours, None) == decode(entry.stored, events):
            shared = events
    parted = shared < min(head, events)
    replaceable = (*NO_HISTORY, HistoryLost)
    if parted and not all(isinstance(event, replaceable) for event in log.events(shared)):
        raise SetupError(
            f"{path}, line {shared + 1}: from here on this workspace has another history, and two "
            "are never mixed. Import into a fresh clone or folder."
        )
    return Imported(events, events - shared), last


def _copy(site: Site, main: Repository, path: Path, result: Imported, head: int) -> None:
    """What the events name is put in place first, so the log never lacks it."""
    with contextlib.closing(Staged(site.log)) as staged:
        batch: list[bytes] = []
        for _, stored, attachments in read_entries(path):
            for name, deflated in attachments.files.items():
                result.files += 1
                if not site.blob(name).exists():
                    write_whole(site.blob(name), unpacked(deflated))
            if attachments.checkpoints:
                result.checkpoints = len(attachments.checkpoints.refs)
                packs.restore_checkpoints(
                    site, main, attachments.checkpoints, replace=result.added > 0
                )
            if result.added:
                batch.append(stored)
            if len(batch) == BATCH:
                staged.add(batch)
                batch = []
        if not result.added:
            return
        staged.add(batch)
        if staged.count != result.events:
            raise SetupError(f"{path} changed while it was being read. Import it again.")
        try:
            staged.replace_log(head)
        except OvertakenError as error:
            raise SetupError(
                "The log grew meanwhile, so nothing was imported. Try again."
            ) from error


def _tree_left_behind(main: Repository, state: State) -> list[str]:
    """`run` works in the owner's own files, which an import never touches."""
    mission = state.missions.get(state.last_in_place)
    if (
        not mission
        or mission.final
        or not mission.checks.checkpoint
        or not main.tip_of(mission.checks.checkpoint)
    ):
        return []
    if main.tree_of(mission.checks.checkpoint) == main.snapshot():
        return []
    git = "git"
    if not (main.root / ".git").exists():
        git = shlex.join([git, f"--git-dir={main.git_dir}", f"--work-tree={main.root}"])
    return [
        f"The files here are not those that {mission.id} last checked. "
        f"This brings them back: {git} restore --source={mission.checks.checkpoint[:12]} -- :/"
    ]
