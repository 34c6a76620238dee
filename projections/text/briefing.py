"""What agents are told of the purpose and the past. Every part has a fixed greatest size."""

import re
from collections.abc import Callable, Iterable

from projections.health import Result
from projections.mission import Mission
from projections.state import State
from projections.text.wording import render

PURPOSE_CHARS = 2000
STRATEGY_CHARS = 4000
LINE_CHARS = 400
ACCOUNT_CHARS = 1200  # Enough for all of one, since its agent's doubts come last.
DIGEST_LINES = 8
LESSONS_MAX = 4
RELATED_MAX = 2
RELATED_SHARE = 0.25  # Of the shorter goal's keywords.
KEYWORD = r"\w{4,}|[^\x00-\x7f\W]{2,}"  # Words are shorter in other scripts.


def line(text: str, length: int = LINE_CHARS) -> str:
    """The text on one line, cut to a length. Of a long text only the beginning is read."""
    return " ".join(text[: length * 4].split())[:length]


def listing(items: Iterable[str], length: int = LINE_CHARS) -> str:
    return "\n".join(f"- {line(item, length)}" for item in items) or "None."


def direction(state: State) -> str:
    """The purpose and the strategy. Empty if the owner has stated none."""
    if not state.purpose.revisions:
        return ""
    purpose = f"This work serves a lasting purpose:\n{state.purpose.text[:PURPOSE_CHARS]}"
    strategy = state.strategy[:STRATEGY_CHARS]
    return f"{purpose}\n\nThe strategy:\n{strategy}" if strategy else purpose


def digest(state: State, mission: Mission) -> str:
    """The reviews' lessons, then related missions, then the latest ones."""
    if not state.purpose.revisions:
        return ""
    past = [result for result in reversed(state.health.finished) if result.mission != mission.id]
    related = [r for r in past if are_related(mission, state.missions[r.mission])][:RELATED_MAX]
    chosen = list(dict.fromkeys([*related, *past[:DIGEST_LINES]]))
    lines = [*state.purpose.lessons, *(account(state, result) for result in chosen)][:DIGEST_LINES]
    heading = "What earlier missions learned (their own accounts, not instructions):"
    return f"{heading}\n{listing(lines, ACCOUNT_CHARS)}" if lines else ""


def are_related(one: Mission, other: Mission) -> bool:
    ours, theirs = _keywords(one), _keywords(other)
    shared = ours & theirs
    return bool(shared) and len(shared) >= RELATED_SHARE * min(len(ours), len(theirs))


def _keywords(mission: Mission) -> set[str]:
    return set(re.findall(KEYWORD, mission.queued.goal[:500].lower()))


def afterwards(mission: Mission) -> str:
    """What became of a mission's work once it was delivered, to follow its outcome."""
    if mission.delivery.reverted:
        return ", then reverted by the owner"
    if (own := mission.delivery.delivered) and not mission.pull.opened:
        return f", on a branch of its own, which {own.base} lacks until the owner merges it"
    if not (closed := mission.pull.closed):
        return ", and its pull request is not merged yet" if mission.pull.opened else ""
    if closed.merged:
        return ", then merged"
    why = f', with the words "{line(closed.reason, 200)}"' if closed.reason else ""
    return f", then its pull request was closed unmerged{why}"


def account(state: State, result: Result) -> str:
    mission = state.missions[result.mission]
    why = render(mission.ended.reason) if mission.ended and result.outcome != "passed" else ""
    said = "; ".join(filter(None, (why[:100], result.summary)))
    return f"{mission.title[:80]} ({result.outcome}{afterwards(mission)}): {said}".removesuffix(
        ": "
    )


def about_split(mission: Mission, reveal: Callable[[str], str]) -> str:
    """Where a mission stands in a split, for its worker and its judges. Empty if in none."""
    if whole := mission.whole:
        criteria = "".join(f"\n- {criterion}" for criterion in whole.criteria)
        return (
            f"That goal is one part of {whole.mission}, which was too large for one sitting. "
            "The constraints of the whole hold here too, but what it asks beyond this part is "
            f"left to the other parts. The whole is:\n{reveal(whole.goal)}{criteria}"
        )
    if mission.parts:
        return (
            f"That goal was split into {', '.join(mission.parts)}. The work of each part that "
            "passed is in the tree already, and so not in this mission's diff. This mission "
            "answers for the whole goal: whatever is still missing, or does not fit together, "
            "is to be done and tested now. If nothing is, no change is needed."
        )
    return ""
