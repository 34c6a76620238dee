"""Self-improvement: one change at a time, from the list, on trial until it has proved itself."""

import msgspec
from msgspec.structs import replace

from actors.runtime.prompts.library import version_of
from actors.supervisor.purpose import planning, trials
from actors.supervisor.purpose.enqueuing import enqueue, plain_proposal
from actors.supervisor.purpose.rulings import changed_words
from events.base import Event
from events.causes.news import ChangeRefused, TrialEnded
from events.causes.requests import ApprovalAsked, ApprovalExpired
from events.owner import Announced, RequestAnswered, RequestOpened, TaskFacts
from events.proposals import Change
from events.purpose import ChangeProposed, TrialJudged
from projections.health import Result
from projections.improvements import Improvement, target_of
from projections.mission import Mission
from projections.purpose import IMPROVE
from projections.rules import allowed_changes
from projections.state import State
from projections.text.briefing import line

FRICTIONS_MIN = 3
IN_A_ROW_MAX = 3
IN_VAIN_MAX = 3  # Attempts on one friction, after which it is left alone.
APPROVAL_SECONDS = 3 * 86400  # Nothing else can be tried meanwhile, so silence becomes a no.


def consider(state: State) -> list[Event]:
    """Ask for a change, if a friction is common enough or a review has a finding."""
    improvements = state.improvements
    if improvements.current or improvements.in_a_row >= IN_A_ROW_MAX:
        return []
    for key, frictions in state.health.open_frictions().items():
        met = [f for f in frictions if f.mission and _counts(state.missions[f.mission])]
        if len(met) >= FRICTIONS_MIN and not _is_given_up(state, key):
            return planning.ask(state, IMPROVE, f"{len(met)} missions met {key}", TaskFacts(key))
    if findings := state.purpose.findings:
        return planning.ask(state, IMPROVE, f"a review found: {findings[0]}")
    return []


def _counts(mission: Mission) -> bool:
    """Whether a mission counts in a trial: one of the queue's that has ended."""
    return bool(mission.ended) and mission.kind == "worktree"


def _is_given_up(state: State, key: str) -> bool:
    tried = [each for each in state.improvements.latest.values() if each.key == key]
    vain = [each for each in tried[-IN_VAIN_MAX:] if each.status != "kept"]
    return len(vain) >= IN_VAIN_MAX


def take_change(state: State, name: str, change: Change, now: float) -> list[Event]:
    change = replace(change, name=line(change.name, 100), reason=line(change.reason))
    target = target_of(change)
    if refusal := allowed_changes.refusal(state, change):
        told = Announced(ChangeRefused(name, target, refusal, change.reason))
        return [ChangeProposed(name, replace(change, text=""), refusal), told]
    if change.kind == "code":
        mission = plain_proposal(change.name, change.text)
        return [ChangeProposed(name, change), *enqueue(state, [mission], "improvement")]
    words = changed_words(_in_force(state, change), change.text)
    if not allowed_changes.needs_approval(change):
        return [ChangeProposed(name, change, for_judge=True, words=words)]
    question = ApprovalAsked(name, target, change.text, change.reason, words)
    asking = RequestOpened(
        state.next_id("R"), "improvement", question, expires=now + APPROVAL_SECONDS
    )
    return [ChangeProposed(name, change, request=asking.request, words=words), asking]


def _in_force(state: State, change: Change) -> str:
    """The text that the change would replace."""
    in_file, value_of = state.purpose.replaces, state.improvements.value_of
    match change.kind:
        case "strategy":
            return state.strategy
        case "policy":
            return str(value_of("policy", state.policy))
        case "setting":
            value = getattr(state.settings, change.name)
            return value if isinstance(value, str) else msgspec.json.encode(value).decode()
        case "prompt":
            improved = value_of(target_of(change), version := version_of(in_file))
            return in_file if improved == version else str(improved)
    return in_file


def follow_up(state: State, now: float) -> list[Event]:
    """End the current improvement's wait for the owner, or its trial, when the time has come."""
    improvement = state.improvements.current
    if not improvement:
        return _look_back(state)
    request = state.requests.get(improvement.request)
    if request and now >= (request.expires or 0):
        return [RequestAnswered(request.request, ApprovalExpired(), by="default")]
    if improvement.status != "trial":
        return []
    watchful = improvement.target in trials.WATCHERS
    verdict = trials.verdict(improvement.key, *_sides(state, improvement), watchful=watchful)
    return _end_trial(improvement, verdict) if verdict else []


def _look_back(state: State) -> list[Event]:
    """Revert the last change that was kept, if the owner has since undone what it led to."""
    changes = reversed(state.improvements.latest.values())
    if not (kept := next((each for each in changes if each.status == "kept"), None)):
        return []
    verdict = trials.second_verdict(*_sides(state, kept))
    return _end_trial(kept, verdict) if verdict else []


def _sides(state: State, improvement: Improvement) -> tuple[list[Result], list[Result]]:
    """The results before and after a change. One that was under way then is on neither side."""
    results = [result for result in state.health.finished if result.started]
    before = [result for result in results if result.seq < improvement.since]
    return before, [result for result in results if result.started > improvement.since]


def _end_trial(improvement: Improvement, verdict: trials.TrialVerdict) -> list[Event]:
    told = TrialEnded(improvement.id, improvement.target, *verdict, improvement.words)
    return [TrialJudged(improvement.id, *verdict), Announced(told)]
