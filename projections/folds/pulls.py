"""How a pull request's events, and the revisions that they lead to, change the state."""

from msgspec.structs import replace

from events.causes.pulls import CiFailed, Comment
from events.missions import MissionEnded
from events.owner import RequestAnswered
from events.pulls import (
    FeedbackReceived,
    GitHubTroubleChanged,
    PullClosed,
    PullOpened,
    PullSkipped,
    PullsLookedAt,
    PullUpdated,
    RevisionStarted,
)
from events.turns import TurnEnded
from projections.folds.fold import Fold
from projections.folds.missions import forget_work
from projections.folds.workspace import bring_forward
from projections.mission import Mission
from projections.pulls import REVISIONS_UNASKED, FeedbackAnswer, Revision, is_from_owner
from projections.state import State

fold: Fold[State] = Fold()
CLOSED_KEPT = 5


@fold.on
def record_mission_ended(state: State, event: MissionEnded) -> None:
    mission = state.missions[event.mission]
    pull, landed = mission.pull, mission.delivery.landed
    if not mission.final:
        return
    pushed = landed and landed.delivered and landed.delivered.pushed
    if (revision := pull.revision) and event.outcome == "passed":
        mission.delivery.landed = landed or revision.landed
        if landed and not pull.closed:
            commit = "" if landed.commit == revision.landed.commit else landed.commit
            pull.superseded += (revision.landed.commit,) * bool(commit)
            public = (each for each in revision.feedback if pushed and not is_from_owner(each))
            pull.unanswered += tuple(
                FeedbackAnswer(each, commit, revision.reply) for each in public
            )
    pull.revision = None
    if event.outcome == "cancelled":
        _drop_feedback(state, mission)
        if not pull.opened:
            _unfollow(state, mission.id)
    if pushed and not (pull.closed or pull.skipped):
        state.pulls.followed[mission.id] = None


@fold.on
def record_pull_opened(state: State, event: PullOpened) -> None:
    pull = state.missions[event.mission].pull
    pull.opened, pull.described = event, event.ending


@fold.on
def record_pull_skipped(state: State, event: PullSkipped) -> None:
    state.missions[event.mission].pull.skipped = event
    _unfollow(state, event.mission)


@fold.on
def record_pull_updated(state: State, event: PullUpdated) -> None:
    pull = state.missions[event.mission].pull
    pull.described = event.ending
    pull.unanswered = tuple(a for a in pull.unanswered if a.feedback.key not in event.answered)


@fold.on
def record_pulls_looked_at(state: State, event: PullsLookedAt) -> None:
    for name in event.missions:
        state.missions[name].pull.looked = event.seq


@fold.on
def record_github_trouble_changed(state: State, event: GitHubTroubleChanged) -> None:
    state.pulls.troubles.pop(event.mission, None)
    if event.trouble:
        state.pulls.troubles[event.mission] = event


@fold.on
def record_pull_closed(state: State, event: PullClosed) -> None:
    mission = state.missions[event.mission]
    pull = mission.pull
    if pull.closed:
        return
    pull.closed, pull.seen, pull.superseded, pull.unanswered = event, (), (), ()
    state.pulls.merged += event.merged
    state.pulls.closed += not event.merged
    if not event.merged:
        state.pulls.latest_closed = [*state.pulls.latest_closed, event][-CLOSED_KEPT:]
        state.purpose.news = True
    _unfollow(state, mission.id)
    _drop_feedback(state, mission)
    if mission.final:
        forget_work(mission)
    else:  # Its revision has nowhere to go.
        mission.cancelling, state.live[mission.id] = True, None


@fold.on
def record_feedback_received(state: State, event: FeedbackReceived) -> None:
    mission = state.missions[event.mission]
    pull = mission.pull
    new = tuple(each for each in event.feedback if each.key not in pull.seen)
    if pull.closed:
        return
    pull.seen += tuple(each.key for each in new if each.key)
    if mission.outcome != "cancelled" and mission.settings.deliver != "land":
        pull.waiting += tuple(each for each in new if is_from_owner(each) or not pull.declined)
    if pull.waiting:
        state.pulls.waiting[mission.id] = None


@fold.on
def record_revision_started(state: State, event: RevisionStarted) -> None:
    mission = state.missions[event.mission]
    pull, passed, landed = mission.pull, mission.ended, mission.delivery.landed
    if not (passed and landed and pull.waiting):
        return  # Its request was closed in the same moment.
    pull.revision, pull.revisions = Revision(pull.waiting, passed, landed), pull.revisions + 1
    pull.allowed += any(map(is_from_owner, pull.waiting))  # The owner has just allowed this one.
    pull.asked_for += tuple(each for each in pull.waiting if isinstance(each, Comment))
    for each in pull.waiting:
        if isinstance(each, CiFailed):
            state.health.note(event, "rejection:ci", each.name)
        elif isinstance(each, Comment):
            state.health.note(event, "owner:asked-for-changes", each.text)
    _drop_feedback(state, mission)
    mission.ended = mission.delivery.landed = None
    mission.checks.stall_from, mission.turns.setbacks = mission.turns.round, 0
    mission.turns.session_id, mission.turns.outdated = "", event.seq  # Days may have passed.
    bring_forward(state, mission)


@fold.on
def record_turn_ended(state: State, event: TurnEnded) -> None:
    mission = state.missions[event.mission]
    revision, request = mission.pull.revision, mission.turns.last_request
    if not revision or revision.heard or event.ending != "completed":
        return
    if request and request.role == "worker":
        said = (event.report.summary, event.report.detail) if event.report else ()
        reply = "\n\n".join(dict.fromkeys(filter(None, said)))
        mission.pull.revision = replace(revision, heard=True, reply=reply)


@fold.on
def record_request_answered(state: State, event: RequestAnswered) -> None:
    request = state.requests.get(event.request)
    if not request or request.kind != "revision":
        return
    pull = state.missions[request.mission].pull
    if event.approved:
        pull.allowed = pull.revisions + REVISIONS_UNASKED
    else:
        pull.waiting, pull.declined = (), True
        state.pulls.waiting.pop(request.mission, None)


def _drop_feedback(state: State, mission: Mission) -> None:
    mission.pull.waiting = ()
    state.pulls.waiting.pop(mission.id, None)
    for request in state.requests_of(mission.id):
        if request.kind == "revision":
            del state.requests[request.request]


def _unfollow(state: State, name: str) -> None:
    state.pulls.followed.pop(name, None)
    state.pulls.troubles.pop(name, None)
