"""What would be lost if an export replaced a file."""

from itertools import zip_longest
from pathlib import Path

from actors.runtime.git.trees import open_root
from actors.runtime.site import Site
from automata.export.lines import Attachments, Pack
from automata.export.reading import read_entries
from toolkit.errors import SetupError
from toolkit.git.command import GitError


def require_nothing_lost(site: Site, path: Path, new: Path) -> None:
    """Raises unless `path` is absent, empty, or an export that holds no more than `new`."""
    if not path.exists() or not path.stat().st_size:
        return
    try:
        lost = _lost(site, path, new)
    except SetupError:
        lost = "is not a whole export"
    if lost:
        raise SetupError(
            f"{path} {lost}, so it was left alone. Name another file, or give --force."
        )


def _lost(site: Site, old: Path, new: Path) -> str:
    held, coming, files = Attachments(), Attachments(), set[str]()
    for before, after in zip_longest(read_entries(old), read_entries(new)):
        if before and (not after or before.event != after.event):
            return "holds events that this log does not"
        if before:
            held = before.attachments
            files |= held.files.keys()
        coming = after.attachments
        files -= coming.files.keys()
    if files:
        return "holds transcripts or outputs that this export would not"
    if _refs(held.checkpoints).keys() - _refs(coming.checkpoints).keys():
        return "holds checkpoints that this export would not"
    if not all(_is_kept(site, commit, coming) for commit in _refs(held.branches).values()):
        return "holds landed commits that this export would not"
    return ""


def _refs(pack: Pack | None) -> dict[str, str]:
    return pack.refs if pack else {}


def _is_kept(site: Site, commit: str, coming: Attachments) -> bool:
    """Whether the repository still has a commit that an export left out.

    An export leaves out the commits that the owner's own branch has.
    """
    keeping = ("HEAD", *_refs(coming.branches).values())
    try:
        return not open_root(site).run("rev-list", "-1", commit, "--not", *keeping, "--")
    except GitError:
        return False
