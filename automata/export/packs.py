"""The git objects that travel with a log: its checkpoints, and what has landed but not merged."""

import contextlib
from collections.abc import Sequence

from actors.runtime.git.base_branch import follow_head
from actors.runtime.git.trees import ONTO
from actors.runtime.git.unchecked_work import keep_unchecked_work
from actors.runtime.site import Site
from automata.export.lines import FILE_BYTES_MAX, Pack, too_large
from events.settings import OWN_BRANCH
from projections.state import State
from toolkit.git.branches import fast_forward
from toolkit.git.command import GitError
from toolkit.git.repository import Repository

# The same objects give the same bytes, however the repository happens to store them.
PACKING = ("pack-objects", "--stdout", "--quiet", "--threads=1", "--no-reuse-object")


def pack_checkpoints(site: Site, main: Repository, state: State) -> Pack | None:
    """The missions' checkpoints as a git pack.

    Checkpoints have no parents, so they bring none of the project's history. The commits of a
    mission's own branch have, and bring only what the owner's branch lacks.
    """
    for mission in state.listed_missions():
        keep_unchecked_work(site, state, mission)
    refs = {name: to for name, to in main.refs(site.refs).items() if not name.endswith(ONTO)}
    return _pack(main, refs, main.tip_of("HEAD"))


def pack_branches(main: Repository, state: State) -> Pack | None:
    """The delivered branches as a git pack, with only the commits that the owner's lacks."""
    begun = [mission for mission in state.missions.read_all() if mission.delivery.onto]
    names = {m.settings.lands_on for m in begun if m.settings.deliver == "land"}
    names.update(m.delivery.delivered.branch for m in begun if m.delivery.delivered)
    tips = {name: tip for name in sorted(names) if (tip := main.tip_of(f"refs/heads/{name}"))}
    return _pack(main, tips, main.tip_of("HEAD"))


def _pack(main: Repository, refs: dict[str, str], known: str = "") -> Pack | None:
    if not refs:
        return None
    tips = sorted(set(refs.values()))
    later = _listed(main, ("--no-walk", "--min-parents=1"), tips).decode().split()
    objects = _listed(main, ("--objects",), [tip for tip in tips if tip not in later])
    objects += _listed(main, ("--objects",), [*later, *([f"^{known}"] if known else [])])
    data = main.pipe(*PACKING, data=objects)
    if len(data) > FILE_BYTES_MAX:
        raise too_large("The pack of checkpoints", FILE_BYTES_MAX)
    return Pack(refs, data)


def _listed(main: Repository, options: Sequence[str], commits: Sequence[str]) -> bytes:
    given = "".join(f"{commit}\n" for commit in commits).encode()
    return main.pipe("rev-list", *options, "--stdin", data=given) if commits else b""


def _is_whole(main: Repository, *commits: str) -> bool:
    """Whether all that the commits build on is here."""
    try:
        _listed(main, ("--objects", "--quiet", "--not", "--all", "--not"), commits)
    except GitError:
        return False
    return True


def unpack_objects(main: Repository, pack: Pack) -> None:
    """Add a pack's objects to the repository.

    Nothing refers to them yet, so git would clear them away again.
    """
    main.pipe("index-pack", "--stdin", data=pack.data)


def restore_checkpoints(site: Site, main: Repository, pack: Pack, *, replace: bool) -> None:
    """Make the refs of a pack's checkpoints, under this workspace's id.

    An older file only fills gaps.
    """
    kept = {} if replace else main.refs(site.refs)
    refs = {site.refs + name: to for name, to in pack.refs.items() if name not in kept}
    if not _is_whole(main, *refs.values()):  # `restore_branches` tells of it.
        refs = {name: to for name, to in refs.items() if _is_whole(main, to)}
    main.set_refs(refs)


def restore_branches(main: Repository, pack: Pack) -> list[str]:
    """A branch of the owner's that exists is never moved. Returns what was left undone."""
    notes = (_restore_branch(main, name, commit) for name, commit in pack.refs.items())
    return list(filter(None, notes))


def _restore_branch(main: Repository, name: str, commit: str) -> str | None:
    if not _is_whole(main, commit):
        return f"{name} builds on commits that are not here. Pull, and import again."
    tip = main.tip_of(f"refs/heads/{name}")
    if tip and main.holds(tip, commit):
        return None  # It holds that work already.
    with contextlib.suppress(GitError):
        if not tip:
            main.run("branch", "--no-track", "--end-of-options", name, commit)
            follow_head(main, name)
            return None
        if name == OWN_BRANCH:
            fast_forward(main, name, commit)
            return None
    return f"{name} lacks work that had landed. On it, run `git merge {commit}`."
