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
from events.settings import OWN_BRANCH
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
    branch = mission.settings.land_branch or OWN_BRANCH
    finished = partial(LandingFinished, request.mission, request.step, request.epoch, branch=branch)
    trailer = trailer_of(site, mission)
    tip = current_tip(main, branch)
    if done := main.run(
        "rev-list", "-F", f"--grep={trailer}", f"{mission.delivery.onto}..{tip}"
    ).split():
        return finished("landed", commit=done[-1], unsigned=committer.left_unsigned(done[-1]))
    if not wanted():
        return finished("withdrawn")
    # The tree is committed whole, so no commit of the agent's can be dropped on the way.
    check = mission.checks.last
    if tip == mission.delivery.onto and isinstance(check, FullResult) and check.delivered:
        work = committer(check.delivered, [tip], checked_message(site, main, mission, check))
        try:
            fast_forward(main, branch, work)
        except InTheWayError as error:
            return finished("obstructed", detail=BranchBlocked(branch, str(error)))
        except GitError:
            if main.tip_of(f"refs/heads/{branch}") in (tip, work):
                raise  # The next try finds the commit, or lands it.
            tip = main.tip_of(f"refs/heads/{branch}")
        else:
            return finished("landed", commit=work, unsigned=committer.left_unsigned(work))
    merged, conflicts = _rebased(main, request.tree, mission.delivery.onto, tip)
    base, clashing = _rebased(main, mission.checks.base, mission.delivery.onto, tip)
    base = main.tree_of(tip) if clashing else base
    main.keep(base, site.ref(mission.id, f"{request.step}-base"))
    main.run("update-ref", site.ref(mission.id, f"{request.step}{ONTO}"), tip)
    kept = main.keep(merged, site.ref(mission.id, f"{request.step}-merged"))
    return finished("merged", commit=tip, base=base, conflicts=tuple(conflicts), checkpoint=kept)


def _rebased(main: Repository, tree: str, old: str, new: str) -> tuple[str, list[str]]:
    """The change from `old` to `tree`, made on `new`, even if history was rewritten between."""
    return merge(main, tree, new, since=old)
