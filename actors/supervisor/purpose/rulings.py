"""The judge's ruling on the fleet's own words, none of which goes live without one.

That covers an improvement that the owner is not asked about, a new strategy and new lessons.
"""

import re
from difflib import SequenceMatcher

from actors.supervisor.purpose import planning
from events.base import Event
from events.causes.edits import ChangedWords
from events.causes.news import ChangeAccepted, ChangeRefused
from events.causes.planning import LowersStandard, NotJudged, Refusal
from events.owner import Announced, TaskFacts
from events.proposals import ChangeRuling
from events.purpose import ChangeRuled, GuidanceProposed
from projections.purpose import JUDGE_CHANGE
from projections.state import State
from projections.text.briefing import STRATEGY_CHARS, line

ATTEMPTS = 2


def changed_words(old: str, new: str) -> ChangedWords:
    """By sentences, since a line of a prompt is a whole paragraph."""
    before, after = _sentences(old), _sentences(new)
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    edits = [edit for edit in edits if edit[0] != "equal"]
    return ChangedWords(
        tuple(each for _, start, end, _, _ in edits for each in before[start:end]),
        tuple(each for _, _, _, start, end in edits for each in after[start:end]),
    )


def _sentences(text: str) -> list[str]:
    parts = re.split(r"\n|(?<=[^\d\s][.!?]) +", text)
    return [part.strip().removeprefix("- ") for part in parts if part.strip()]


def propose_guidance(state: State, strategy: str, lessons: tuple[str, ...] = ()) -> list[Event]:
    """Empty if nothing would change. A strategy that is on trial stays until its verdict."""
    strategy, current = strategy.strip()[:STRATEGY_CHARS], state.improvements.current
    if strategy == state.strategy.strip() or (current and current.target == "strategy"):
        strategy = ""
    lessons = () if lessons == state.purpose.lessons else lessons
    if not (strategy or lessons):
        return []
    old = "\n".join((state.strategy, *state.purpose.lessons))
    new = "\n".join((strategy or state.strategy, *(lessons or state.purpose.lessons)))
    return [GuidanceProposed(state.purpose.task, changed_words(old, new), strategy, lessons)]


def ask_judge(state: State) -> list[Event]:
    if not (proposer := _awaiting(state)):
        return []
    if state.purpose.unruled >= ATTEMPTS:
        return _conclude(state, NotJudged())
    goal = f"judging whether the change of {proposer} keeps the standard"
    return planning.ask(state, JUDGE_CHANGE, goal, TaskFacts(topic=proposer))


def take_ruling(state: State, proposer: str, ruling: ChangeRuling) -> list[Event]:
    if proposer != _awaiting(state):
        return []
    refusal = LowersStandard(line(ruling.criterion), line(ruling.reason))
    return _conclude(state, None if ruling.approved else refusal)


def _awaiting(state: State) -> str:
    """The task whose proposal the judge is to rule on. Empty if there is none."""
    improvement, guidance = state.improvements.current, state.purpose.guidance
    if improvement and improvement.status == "judging":
        return improvement.id
    return guidance.task if guidance else ""


def _conclude(state: State, refusal: Refusal | None) -> list[Event]:
    name, guidance = _awaiting(state), state.purpose.guidance
    improvement = state.improvements.latest.get(name)
    if improvement and improvement.change:
        target, words, reason = improvement.target, improvement.words, improvement.change.reason
    else:
        assert guidance
        changed = ["strategy"] * bool(guidance.strategy) + ["lessons"] * bool(guidance.lessons)
        target, words, reason = " and ".join(changed), guidance.words, ""
    assert words
    if refusal:
        return [
            ChangeRuled(name, refusal),
            Announced(ChangeRefused(name, target, refusal, reason, words)),
        ]
    return [
        ChangeRuled(name),
        Announced(ChangeAccepted(name, target, reason, words, bool(improvement))),
    ]
