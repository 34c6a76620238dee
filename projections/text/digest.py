"""One account of a stretch of time, for `digest`, the dashboard and the chat alike."""

from collections.abc import Iterator

from msgspec import Struct

from events.causes.evidence import ApprovedChange, Landed
from events.causes.gaps import AgentDoubts
from events.causes.pulls import GitHubAwaited
from events.owner import RequestOpened
from projections.mission import Mission
from projections.rules.attention import left_to_fleet, left_to_owner
from projections.rules.standing import is_standing
from projections.state import State
from projections.text.fleet_condition import holds
from projections.text.formatting import clock_time, money, one_line
from projections.text.outlook import activity_now, answer_command, next_step
from projections.text.plurals import counted
from projections.text.pull_reports import pull_line
from projections.text.stop_causes import stop_cause, undoing_text
from projections.text.wording import render

DEFAULT_SECONDS = 24 * 3600
LINE_CHARS = 400
NOTHING_NEEDED = "Nothing needs you"


class DigestItem(Struct, frozen=True):
    """A request, a mission, or something that holds the whole fleet."""

    id: str
    mission: str
    title: str
    state: str
    lines: tuple[str, ...] = ()
    next_step: str = ""


class Digest(Struct, frozen=True):
    since: float
    summary: tuple[str, ...]  # A few words on each part. The first is about `needs_you`.
    needs_you: list[DigestItem]  # Of any age.
    delivered: list[DigestItem]  # Those with changed behaviour or doubts first.
    stopped: list[DigestItem]
    cost_usd: float
    total_usd: float


def digest_of(state: State, since: float, *, now: float, running: bool) -> Digest:
    since, usd = state.cost.spent_since(since)
    ended = list(map(state.missions.read, state.ended_missions(since)))
    passed = [mission for mission in ended if mission.outcome == "passed"]
    passed.sort(key=lambda mission: not any(_worth_reading(mission)))
    needs = needing_owner(state, now, running=running)
    stopped = [_stopped(state, m, running) for m in ended if m.outcome != "passed"]
    unfinished = sum(m.kind != "planner_task" and not m.ended for m in state.live_missions())
    standing = sum(is_standing(state, mission) for mission in passed)
    counts = {
        "delivered": standing,
        "undone": len(passed) - standing,
        "stopped": len(stopped),
        f"still to do{_in_the_way(state, now, running)}": unfinished,
    }
    summary = (
        counted(len(needs), "thing needs", "things need") + " you" if needs else NOTHING_NEEDED,
        *(f"{count:,} {what}" for what, count in counts.items() if count),
        f"${usd:,.2f} spent",
    )
    delivered = [_delivered(state, mission, running) for mission in passed]
    return Digest(since, summary, needs, delivered, stopped, usd, state.cost.total_usd)


def _in_the_way(state: State, now: float, running: bool) -> str:
    if not running and left_to_fleet(state):
        return " (Automata is not running)"
    waits = (hold for hold in holds(state, now) if hold.kind in ("daily_cap", "provider"))
    return next((f" ({hold.label})" for hold in waits), "")


def needing_owner(state: State, now: float, *, running: bool) -> list[DigestItem]:
    """All that will not move until the owner does something."""
    cut_off = [
        mission
        for mission in state.live_missions()
        if mission.kind != "planner_task" and activity_now(state, mission, running) == "interrupted"
    ]
    pauses = [hold for hold in holds(state, now) if hold.kind == "paused"]
    resume = "Next: `automata resume` carries on."
    return [
        *(_request(state, request) for request in state.requests.values()),
        *(_stopped(state, mission, running) for mission in (*left_to_owner(state), *cut_off)),
        *(DigestItem("", "", "The fleet", "paused", (hold.text,), resume) for hold in pauses),
        *(
            DigestItem(
                "",
                name if name in state.missions else "",
                "GitHub",
                "waits",
                (render(GitHubAwaited(told.trouble, name)),),
            )
            for name, told in state.pulls.troubles.items()
            if told.needs_owner
        ),
    ]


def _request(state: State, request: RequestOpened) -> DigestItem:
    mission = state.missions.get(request.mission)
    title = f"{mission.id} {mission.title}" if mission else "The fleet"
    advice = f"Next: `{answer_command(request)}`"
    lines = (render(request.text),)
    return DigestItem(request.request, request.mission, title, "asks", lines, advice)


def _stopped(state: State, mission: Mission, running: bool) -> DigestItem:
    cause = stop_cause(state, mission)
    why = cause.text if cause else render(mission.ended.reason) if mission.ended else ""
    lines = tuple(filter(None, (why and f"Why: {why}", _effort(mission))))
    doing, advice = activity_now(state, mission, running), next_step(state, mission, running)
    return DigestItem(mission.id, mission.id, mission.title, doing, lines, advice)


def _delivered(state: State, mission: Mission, running: bool) -> DigestItem:
    assert mission.ended
    places = [render(each) for each in mission.ended.evidence if isinstance(each, Landed)]
    lines = (
        undoing_text(state, mission),
        *_worth_reading(mission),
        *places,
        pull_line(state, mission),
        _effort(mission),
    )
    doing = activity_now(state, mission, running)
    return DigestItem(mission.id, mission.id, mission.title, doing, tuple(filter(None, lines)))


def _worth_reading(mission: Mission) -> Iterator[str]:
    assert mission.ended
    for each in (*mission.ended.evidence, *mission.ended.gaps):
        if isinstance(each, ApprovedChange | AgentDoubts):
            yield render(each)


def _effort(mission: Mission) -> str:
    return f"{counted(mission.turns.rounds, 'round')}, {money(mission)}"


def digest_sections(digest: Digest, most: int | None = None) -> list[str]:
    """As text: the summary, each part with at `most` so many items, and the cost."""
    told = {item.id for item in digest.needs_you}
    parts = {
        "Needs you": [item_text(item) for item in digest.needs_you],
        "Delivered": [item_text(item) for item in digest.delivered],
        "Stopped": [
            f"{_headline(item)} (see above)" if item.id in told else item_text(item)
            for item in digest.stopped
        ],
    }
    sections = [f"Since {clock_time(digest.since)}: {', '.join(digest.summary)}."]
    for heading, texts in parts.items():
        if most is not None and len(texts) > most:
            texts[most:] = [f"and {len(texts) - most:,} more: see `automata digest`"]
        sections += ["\n".join([heading, *texts])] if texts else []
    return [*sections, f"Cost: ${digest.cost_usd:,.2f}; in all ${digest.total_usd:,.2f}."]


def item_text(item: DigestItem) -> str:
    lines = (f"  {one_line(line, LINE_CHARS)}" for line in (*item.lines, item.next_step) if line)
    return "\n".join([_headline(item), *lines])


def _headline(item: DigestItem) -> str:
    return f"{item.id} {item.state.replace('_', ' ')}: {one_line(item.title)}".lstrip()
