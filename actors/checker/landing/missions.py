"""Landing a mission. The branch moves only to work that has passed as it is."""

from functools import partial

from actors.checker.cancellation import Wanted
from actors.checker.landing.commits import Committer, checked_message
from actors.runtime.git.base_branch import current_tip
from actors.runtime.git.bases import trailer_of
from actors.runtime.git.trees import ONTO
from actors.runtime.site import Site
from events.causes.obstacles import BranchBlocked
from events.check_results import FullResult
from events.checks import LandingFinished, LandingRequested
from projections.mission import Mission
from toolkit.git.branch_move import InTheWayError
from toolkit.git.branches import fast_forward, merge
from toolkit.git.command import GitError
from toolkit.git.repository import Repository


def land(
    site: Site,
    main: Repository,
    mission: Mission,
    request: LandingRequested,
    wanted: Wanted,
    committer: Committer,
) -> LandingFinished:
    """Moves the land branch to the checked work, or merges if the branch has moved.

    Safe to repeat: it starts from the request's tree, and finds its own commit by a trailer.
    """
    branch = mission.settings.lands_on
    finished = partial(LandingFinished, request.mission, request.step, request.epoch, branch=branch)
    tip = current_tip(main, branch)
    if landed := find_landed(site, main, mission, request, tip, committer):
        return landed
    if not wanted():
        return finished("withdrawn")
    # The tree is committed whole, so no commit of the agent's can be dropped on the way.
    check = mission.checks.last
    if tip == mission.delivery.onto and isinstance(check, FullResult) and check.delivered:
        work = committer(check.delivered, [tip], checked_message(site, main, mission, check))
        try:
            if advance(main, branch, tip, work):
                return finished("landed", commit=work, unsigned=committer.left_unsigned(work))
        except InTheWayError as error:
            return finished("obstructed", detail=BranchBlocked(branch, str(error)))
        tip = main.tip_of(f"refs/heads/{branch}")
    merged, conflicts = rebased(main, request.tree, mission.delivery.onto, tip)
    base = base_on(main, mission, tip)
    main.keep(base, site.ref(mission.id, f"{request.step}-base"))
    main.run("update-ref", site.ref(mission.id, f"{request.step}{ONTO}"), tip)
    kept = main.keep(merged, site.ref(mission.id, f"{request.step}-merged"))
    return finished("merged", commit=tip, base=base, conflicts=tuple(conflicts), checkpoint=kept)


def find_landed(
    site: Site,
    main: Repository,
    mission: Mission,
    request: LandingRequested,
    tip: str,
    committer: Committer,
) -> LandingFinished | None:
    """The end of its landing, if the branch at `tip` holds the mission's commit."""
    search = ("rev-list", "-F", f"--grep={trailer_of(site, mission)}")
    if not (found := main.run(*search, f"{mission.delivery.onto}..{tip}").split()):
        return None
    commit = found[-1]
    checked = main.tip_of(tip_ref(site, mission, commit))
    return LandingFinished(
        *(
            request.mission,
            request.step,
            request.epoch,
            "landed",
            mission.settings.lands_on,
            commit,
        ),
        unsigned=committer.left_unsigned(commit),
        origin=checked and main.tip_of(f"{commit}^"),
        tip=checked,
    )


def tip_ref(site: Site, mission: Mission, commit: str) -> str:
    """Points at the tip of the batch that holds this commit. It is set before the branch moves."""
    return site.ref(mission.id, f"batch-of-{commit[:12]}")


def advance(main: Repository, branch: str, tip: str, commit: str) -> bool:
    """Moves the branch from `tip` to the commit. False if it has moved elsewhere meanwhile."""
    try:
        fast_forward(main, branch, commit)
    except InTheWayError:
        raise
    except GitError:
        if main.tip_of(f"refs/heads/{branch}") in (tip, commit):
            raise  # The next try finds the commit, or lands it.
        return False
    return True


def base_on(main: Repository, mission: Mission, commit: str) -> str:
    """The tree whose tests the mission may not weaken, once its work is merged with the commit."""
    base, clashing = rebased(main, mission.checks.base, mission.delivery.onto, commit)
    return main.tree_of(commit) if clashing else base


def rebased(main: Repository, tree: str, old: str, new: str) -> tuple[str, list[str]]:
    """The change from `old` to `tree`, made on `new`, even if history was rewritten between."""
    return merge(main, tree, new, since=old)
