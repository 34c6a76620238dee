"""Making missions of a planner's proposals, less those that repeat other work."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from events.base import Event
from events.causes import format1
from events.causes.endings import PurposeChanged
from events.causes.news import AddedCheckRefused
from events.owner import Announced, MissionQueued
from events.proposals import Proposal
from projections.recent import recent_missions
from projections.rules.splits import is_open
from projections.state import State
from projections.text.briefing import line

COMPARED_WITH = 200  # The latest missions. Older work may well need doing again.
TITLE_CHARS, DESCRIPTION_CHARS, CRITERIA_MAX = 100, 4000, 10
REALIGNING_PRIORITY = 1000
FILLER = frozenset({"a", "an", "the", "for", "of", "to", "and", "new", "also", "some"})


def plain_proposal(title: str, description: str) -> Proposal:
    return Proposal(title, description, criteria=(), check="", after=())


def enqueue(state: State, proposals: Sequence[Proposal], source: str) -> list[Event]:
    assert state.supervisor
    known = _known_gists(state, only_open=source != "planner")
    names: dict[int, str] = {}  # A proposal's number -> its mission, or the one that it repeats.
    queued = 0
    events: list[Event] = []
    for number, proposal in enumerate(proposals, 1):
        title = line(proposal.title, TITLE_CHARS)
        goal = proposal.description.strip()[:DESCRIPTION_CHARS] or title
        gists = {gist(title), gist(goal)} - {""}
        if not gists:
            continue
        if repeated := sorted(gists & known.keys()):
            names[number] = known[repeated[0]]
            continue
        awaited = [state.missions.get(name.strip().upper()) for name in proposal.waits_for]
        named = [each.id for each in awaited if each and each.kind != "planner_task"]
        earlier = [names[n] for n in sorted(set(proposal.after)) if n in names]
        needs = tuple(dict.fromkeys([*named, *earlier]))
        if hopeless := [name for name in needs if has_failed(state, name)]:
            names[number] = hopeless[0]  # So what needs this one is left out as well.
            continue
        name, added = state.next_id("M", skip=queued), proposal.check
        known |= dict.fromkeys(gists, name)
        if objection := (state.purpose.objections or {}).get(added):
            events.append(Announced(AddedCheckRefused(name, line(added), objection)))
            added = ""
        test = state.settings.test
        events.append(
            MissionQueued(
                name,
                goal,
                replace(state.supervisor.settings, test=test),
                policy=state.policy,
                title=title,
                criteria=tuple(filter(None, map(line, proposal.criteria[:CRITERIA_MAX]))),
                priority=REALIGNING_PRIORITY if source == "review" else 0,
                depends_on=needs,
                too_large=proposal.too_large,
                source=source,
                added_check="" if added.strip() == test.strip() else added.strip(),
            )
        )
        names[number], queued = name, queued + 1
    return events


def has_failed(state: State, name: str) -> bool:
    """Whether the mission has stopped short, and no answer of the owner's would reopen it."""
    mission = state.missions.get(name)
    return bool(mission and mission.outcome != "passed" and not is_open(state, mission))


def _known_gists(state: State, *, only_open: bool) -> dict[str, str]:
    earlier = [] if only_open else recent_missions(state, COMPARED_WITH)[0]
    return {
        gist(text): mission.id
        for mission in (*earlier, *state.live_missions())
        if mission.kind != "planner_task"
        and not (mission.ended and format1.end_reason(mission.ended.reason) == PurposeChanged())
        for text in (mission.title, mission.queued.goal)
    }


def gist(text: str) -> str:
    """Equal for wordings that differ only in case, punctuation, plurals and filler."""
    words = re.findall(r"\w[\w+#]*", text[:DESCRIPTION_CHARS].casefold())
    last = len(words) - 1  # "Add plan A" keeps its A.
    kept = (word for place, word in enumerate(words) if word not in FILLER or place == last)
    return " ".join(word.removesuffix("s") for word in kept)
