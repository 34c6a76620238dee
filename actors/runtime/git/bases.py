"""The base of a mission's own branch, and the commit that its work starts from."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import NamedTuple

from actors.runtime.git.base_branch import current_tip
from actors.runtime.site import Site
from events.settings import Settings
from projections.mission import Mission
from toolkit.errors import SetupError
from toolkit.git import drafts, remotes
from toolkit.git.branches import merge
from toolkit.git.repository import Repository

Lock = AbstractContextManager[object]  # Held to make or move a branch.


class Base(NamedTuple):
    name: str  # "origin/main", or a local branch, tag or commit.
    ref: str
    remote: str = ""
    branch: str = ""  # Its name on the remote.


def find_base(repository: Repository, settings: Settings) -> Base:
    """What `base` names, without asking any remote. A request's base is always a remote's."""
    current = repository.run("branch", "--show-current")
    name = settings.base.removeprefix("refs/remotes/").removeprefix("refs/heads/") or current
    known = repository.run("remote").split()
    for remote in sorted(known, key=len, reverse=True):
        if name in (remote, f"{remote}/HEAD") and (branch := _default_of(repository, remote)):
            return _on(remote, branch)
        if name.startswith(f"{remote}/"):
            return _on(remote, name.removeprefix(f"{remote}/"))
    if settings.deliver != "pr":
        return _local(repository, name)
    if (remote := repository.setting(f"branch.{name}.remote")) in known:
        upstream = repository.setting(f"branch.{name}.merge").removeprefix("refs/heads/")
        return _on(remote, upstream or name)
    if "origin" not in known and len(known) != 1:
        lack = "several remotes. Give --base REMOTE/BRANCH" if known else "no remote. Add one"
        raise SetupError(f"A pull request needs a remote, and {repository.root} has {lack}.")
    remote = "origin" if "origin" in known else known[0]
    branch = name if settings.base else _default_of(repository, remote) or name
    if not branch:
        raise SetupError(f"No branch is checked out. Give --base, such as {remote}/main.")
    return _on(remote, branch)


def _on(remote: str, branch: str) -> Base:
    return Base(f"{remote}/{branch}", f"refs/remotes/{remote}/{branch}", remote, branch)


def _default_of(repository: Repository, remote: str) -> str:
    head = repository.run("symbolic-ref", "--quiet", f"refs/remotes/{remote}/HEAD", tolerate=1)
    return head.removeprefix(f"refs/remotes/{remote}/")


def _local(repository: Repository, name: str) -> Base:
    if name in ("", "HEAD"):
        name = repository.run("branch", "--show-current") or repository.tip_of("HEAD")
    for ref in (f"refs/heads/{name}", name):
        if not ref.startswith("-") and repository.tip_of(ref):
            return Base(name, ref)
    raise SetupError(f"base: {name!r} names no branch, tag or commit in {repository.root}.")


def push_remote(repository: Repository, base: Base) -> str:
    return repository.setting("remote.pushDefault") or base.remote


def latest_of(repository: Repository, base: Base, lock: Lock) -> str:
    """The base's commit, fetched first. A remote that does not answer holds no lock."""
    if not base.remote:
        return repository.tip_of(base.ref)
    if not (tip := remotes.heads(repository, base.remote, base.branch).get(base.branch)):
        raise SetupError(f"base: {base.remote} has no branch called {base.branch}.")
    with lock:
        is_current = tip == repository.tip_of(base.ref)
        return tip if is_current else remotes.fetch(repository, base.remote, base.branch)


def check_base(repository: Repository, settings: Settings) -> Base:
    """The base, once it is known to exist. Only one that was never fetched needs the remote."""
    base = find_base(repository, settings)
    if not repository.tip_of(base.ref):
        latest_of(repository, base, nullcontext())
    return base


def shared_commit(repository: Repository, settings: Settings) -> str:
    """What the next mission would start from, as last seen here. Empty if that is not known."""
    if settings.deliver == "land":
        return repository.tip_of(f"refs/heads/{settings.lands_on}")
    with suppress(SetupError):
        return repository.tip_of(find_base(repository, settings).ref)
    return ""


def trailer_of(site: Site, mission: Mission) -> str:
    """Names Automata in a mission's commits, and finds them again."""
    return f"Automata-Mission: {site.log.history}/{mission.id};"


def starting_commit(
    site: Site, main: Repository, mission: Mission, missions: Mapping[str, Mission], lock: Lock
) -> str:
    """The land branch's tip, or else the base with the work that the mission depends on.

    What conflicts with the rest is left for the delivery, which has the agent settle it.
    """
    if mission.settings.deliver == "land":
        with lock:
            return current_tip(main, mission.settings.lands_on)
    base = find_base(main, mission.settings)
    start = tip = latest_of(main, base, lock)
    for needed in dependencies(mission, missions):
        if not (commit := work_to_add(site, main, start, needed)):
            continue
        if not merge(main, start, commit)[1]:
            start = with_dependency(main, start, needed, commit)
        elif start == tip:
            start = with_dependency(main, main.run("merge-base", tip, commit), needed, commit)
    return start


def dependencies(mission: Mission, missions: Mapping[str, Mission]) -> list[Mission]:
    """Those that it depends on, directly or not, each after its own."""

    def walk(each: Mission) -> Iterator[str]:
        for name in each.queued.depends_on:
            if name not in seen:
                seen.add(name)
                yield from walk(missions[name])
                yield name

    seen: set[str] = set()
    return [missions[name] for name in walk(mission)]


def work_to_add(site: Site, main: Repository, start: str, needed: Mission) -> str:
    """A commit whose merge brings in that mission's work. Empty if `start` has it already."""
    since, commit = _commits_of(needed)
    if not commit:
        return ""
    grep = ("rev-list", "-1", "-F", f"--grep={trailer_of(site, needed)}")
    if main.holds(start, commit) or main.run(*grep, f"{since}..{start}"):
        return ""  # The trailer is found after a squash or a rebase too.
    if _stands_on_more(main, start, needed):
        tree, _ = merge(main, start, commit, since=since)
        commit = main.run("commit-tree", tree, "-p", start, "-m", needed.id)
    return "" if merge(main, start, commit) == (main.tree_of(start), []) else commit


def _commits_of(mission: Mission) -> tuple[str, str]:
    """The commit before its work, and the one that has it all. Empty for a `run`."""
    if delivered := mission.delivery.delivered:
        return delivered.base_commit, delivered.commit
    landed = mission.delivery.landed
    return (f"{landed.commit}^", landed.commit) if landed else ("", "")


def _stands_on_more(main: Repository, start: str, needed: Mission) -> bool:
    """Whether only its change is to be taken, and not the commits below it.

    The land branch holds other missions' work, and a local base the owner's unpushed commits.
    """
    delivered = needed.delivery.delivered
    return not (delivered and (delivered.pushed or main.holds(start, delivered.base_commit)))


def with_dependency(main: Repository, start: str, needed: Mission, commit: str) -> str:
    delivered = needed.delivery.delivered
    if delivered and commit == delivered.commit:
        return drafts.joined(main, start, commit, f"Merge branch '{delivered.branch}'")
    since, landed = _commits_of(needed)
    message = main.message_of(landed)
    tree, conflicts = merge(main, start, landed, since=since)
    tree = drafts.with_their_side(main, tree, conflicts, landed)
    return drafts.draft(main, tree, (start,), message, clashed=False)
