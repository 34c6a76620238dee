"""Sending a finished mission back, with the owner's words."""

from contextlib import closing

from actors.runtime.git.trees import open_root
from actors.runtime.owner import Owner, find_mission
from automata.operations.retry import flags_over
from automata.operations.steer import if_idle
from automata.preflight.beside_fleet import check_for_fleet
from automata.preflight.mission import require_repository
from automata.workspace import Opened, Workspace
from events.causes.pulls import Comment
from events.pulls import FeedbackReceived
from projections.mission import Mission
from projections.rules.owner_messages import checked_text
from projections.rules.standing import is_standing
from projections.text.formatting import one_line
from toolkit.errors import SetupError

CHANGES = """\
{words}

That is the owner's review of earlier work ({name}), which is in the tree already. Keep the rest \
of that work. Its goal was this, and holds wherever the review does not change it:

{goal}"""
AGAIN = """\
{goal}

An earlier attempt ({name}) is not in the tree. The owner says of it:

{words}"""
PATHS_NAMED = 3


def revise_mission(opened: Opened, owner: Owner, name: str, words: str) -> str:
    """Returns what to tell the owner. Work that was cancelled or undone is begun afresh."""
    state = owner.view.sync()
    mission = find_mission(state, name)
    if mission.kind == "planner_task":
        raise SetupError(f"{mission.id} is a planner's session, which delivers no work.")
    if not mission.final:
        raise SetupError(f"{mission.id} is not finished. Steer it, or retry it with a hint.")
    if mission.may_be_revised:
        return _reopen(opened, owner, mission, checked_text(words))
    require_repository(opened.workspace)
    goal = opened.site.reveal(mission.queued.goal)
    if is_standing(state, mission):
        words = checked_text(words)
        _require_committed(opened, mission)
        goal = CHANGES.format(words=words, name=mission.id, goal=goal + _listed(mission))
        queued = _follow(opened, owner, mission, goal, title=one_line(words, 80))
        return f"{queued} is queued, to change the work of {mission.id}.{if_idle(opened, owner)}"
    if words.strip():
        goal = AGAIN.format(words=checked_text(words), name=mission.id, goal=goal)
    details = {"title": mission.title, "criteria": mission.queued.criteria}
    queued = _follow(opened, owner, mission, goal, **details)
    return f"{queued} is queued, with the goal of {mission.id}.{if_idle(opened, owner)}"


def _reopen(opened: Opened, owner: Owner, mission: Mission, words: str) -> str:
    """Work on a branch of its own is changed there, so that its pull request follows."""
    assert mission.delivery.delivered
    opened.site.conceal(words)
    owner.act(lambda _: [FeedbackReceived(mission.id, (Comment("", "The owner", words),))])
    branch = mission.delivery.delivered.branch
    return f"{mission.id} is reopened, and its new work goes onto {branch}.{if_idle(opened, owner)}"


def _listed(mission: Mission) -> str:
    """Its criteria are part of the old goal, since the review may overrule one."""
    return "".join(f"\n- {criterion}" for criterion in mission.queued.criteria)


def _follow(opened: Opened, owner: Owner, mission: Mission, goal: str, **details: object) -> str:
    workspace = Workspace.at(opened.site.root / mission.queued.folder)
    flags = flags_over(opened, mission, {})
    order = check_for_fleet(opened, owner.view.state, workspace, goal, flags)
    where = {"folder": order.folder, "policy": order.policy}
    return owner.queue(order.goal, order.settings, follows=mission.id, **where, **details)


def _require_committed(opened: Opened, mission: Mission) -> None:
    """A `run` leaves its work in the owner's tree, and a queued mission starts from a commit."""
    if mission.kind != "run":
        return
    with closing(open_root(opened.site)) as main:
        if not main.tip_of(mission.checks.checkpoint):  # `gc` has cleared it away.
            return
        own = main.top_changes(mission.checks.origin, mission.checks.checkpoint)
        loose = sorted(own.keys() & main.top_changes("HEAD", main.snapshot()))
    if loose:
        raise SetupError(
            f"The work of {mission.id} is not committed ({', '.join(loose[:PATHS_NAMED])}), and a "
            "queued mission starts from a commit. Commit it, and ask again."
        )
