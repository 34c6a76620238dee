"""What the planner is told of the missions and the fleet. Every part has a greatest size."""

from projections.health import Friction, Result
from projections.mission import Mission
from projections.rules.queue import awaited, rank
from projections.rules.splits import is_open
from projections.state import State
from projections.text.briefing import ACCOUNT_CHARS, account, afterwards, direction, line, listing
from projections.text.descriptions.pulls import closing
from projections.text.frictions import in_words
from projections.text.json_reports import health_report
from projections.text.plurals import counted
from projections.text.pull_reports import merged_line
from projections.text.wording import render

RESULTS_MIN, RESULTS_MAX = 10, 50
OPEN_MAX = 30
FRICTIONS_MAX = 10
INCIDENTS_MAX = 8
GOAL_CHARS, WHOLE_GOAL_CHARS = 600, 12_000
SOURCES = {"owner": "the owner's", "review": "a review's", "improvement": "an improvement's"}


def for_planner(state: State) -> dict[str, str]:
    """The values of the planner's prompts."""
    purpose = state.purpose
    told = min(max(state.settings.review_every, RESULTS_MIN), RESULTS_MAX)
    ended = [r for r in state.health.results if not is_open(state, state.missions[r.mission])]
    return {
        "words": purpose.revisions[-1].words if purpose.revisions else "",
        "direction": direction(state) or "The owner has stated no purpose.",
        "check": state.settings.test or _asking_for_check(state),
        "results": "\n".join(_result(state, result) for result in ended[-told:]) or "None.",
        "open": _open_missions(state),
        "friction": listing(
            f"In {counted(len(met), 'mission')} {in_words(key)}. "
            f"The latest, {met[-1].mission}: {met[-1].detail}"
            for key, met in list(state.health.open_frictions().items())[:FRICTIONS_MAX]
        ),
        "lessons": listing(purpose.lessons),
        "health": _health(state),
    }


def _whose(mission: Mission) -> str:
    whose = SOURCES.get((mission.whole or mission.queued).source, "the planner's")
    return f"part of {whose} {mission.whole.mission}" if mission.whole else whose


def _result(state: State, result: Result) -> str:
    mission = state.missions[result.mission]
    figures = [_whose(mission), counted(result.rounds, "round"), f"${result.cost_usd:.2f}"]
    if result.tests_added is not None:
        figures.append(f"{counted(result.tests_added, 'test')} added")
    return f"- {mission.id} [{', '.join(figures)}] {line(account(state, result), ACCOUNT_CHARS)}"


def _open_missions(state: State) -> str:
    names = dict.fromkeys([*state.live, *(r.mission for r in state.requests.values() if r.mission)])
    missions = (state.missions[name] for name in names)
    found = sorted((each for each in missions if each.kind != "planner_task"), key=rank)
    entries = [
        f"- {mission.id} [{_whose(mission)}] {line(mission.title)}\n"
        f"  State: {line(_standing(state, mission))}\n"
        f"  Goal: {_shortened(mission.queued.goal, GOAL_CHARS)}"
        for mission in found[:OPEN_MAX]
    ]
    if rest := len(found[OPEN_MAX:]):
        entries.append(f"- and {rest} more, which come after these.")
    return "\n".join(entries) or "None."


def _shortened(text: str, length: int) -> str:
    return line(text, length) + (" [cut]" if len(text) > length else "")


def _standing(state: State, mission: Mission) -> str:
    if mission.cancelling:
        return "being cancelled"
    if requests := state.requests_of(mission.id):
        return f"parked until the owner answers: {render(requests[0].text)}"
    if mission.ended:
        return f"parked: {render(mission.ended.reason)}"
    if mission.kind == "run" and not state.is_active(mission):
        return "interrupted, until the owner runs it again"
    if needed := awaited(state, mission):
        outcomes = ((name, state.missions[name].outcome) for name in needed)
        names = (f"{name} ({outcome})" if outcome else name for name, outcome in outcomes)
        return f"queued, and waits for {', '.join(names)}"
    if mission.lease.slot is None:
        return "queued"
    if mission.wait:
        return f"started, and on hold: {render(mission.wait.reason)}"
    return "being worked on"


def _health(state: State) -> str:
    figures = health_report(state)
    if not figures["missions"]:
        return "No mission has finished yet."
    said = [
        f"{figures['pass_rate']:.0%} of the last {counted(figures['missions'], 'mission')} passed."
    ]
    if figures["pass_rate"]:
        said.append(
            f"Counting the failures too, a pass took {figures['rounds_per_pass']:.1f} rounds "
            f"and ${figures['cost_usd_per_pass']:.2f}."
        )
    said.append(f"Friction per mission is {figures['friction_trend']}.")
    if merged := merged_line(state):
        said.append(f"{merged}.")
    closed = (
        f"\n- {line(state.missions[each.mission].title)} ({each.mission}) was {closing(each)}"
        for each in state.pulls.latest_closed
    )
    return " ".join(said) + "".join(closed)


def incidents(state: State, key: str) -> str:
    """What a key means, and the latest cases behind it with how each ended."""
    met = [each for each in state.health.frictions if each.key == key and each.mission]
    cases = "\n".join(_incident(state, friction) for friction in met[-INCIDENTS_MAX:])
    return f"That means: {in_words(key)}. The incidents:\n{cases}"


def _incident(state: State, friction: Friction) -> str:
    mission = state.missions[friction.mission]
    if is_open(state, mission) or not mission.ended:
        ending = f"The mission is {_standing(state, mission)}"
    else:
        why = "" if mission.outcome == "passed" else f": {render(mission.ended.reason)}"
        rounds = counted(mission.turns.rounds, "round")
        ending = f"The mission ended as {mission.outcome} after {rounds}{afterwards(mission)}{why}"
    parts = [
        f"- {mission.id} [{_whose(mission)}] {line(mission.title)}",
        f"  What happened: {line(friction.detail)}",
        f"  Then: {line(friction.sequel)}" if friction.sequel else "",
        f"  How it ended: {line(ending)}",
    ]
    return "\n".join(filter(None, parts))


def to_be_sized(mission: Mission) -> str:
    """A mission's whole order, and what it may use."""
    settings, queued = mission.settings, mission.queued
    cap = f"${settings.budget_usd:.2f}" if settings.budget_usd else "no dollar limit"
    parts = [
        f'<mission id="{mission.id}">',
        f"It is {_whose(mission)}, and has {counted(settings.max_loops, 'round')} and {cap}.",
        "The planner that proposed it marked it as too large." if queued.too_large else "",
        queued.goal[:WHOLE_GOAL_CHARS] + (" [cut]" if queued.goal[WHOLE_GOAL_CHARS:] else ""),
        f"Success criteria:\n{listing(queued.criteria)}" if queued.criteria else "",
        "</mission>",
    ]
    return "\n".join(filter(None, parts))


def _asking_for_check(state: State) -> str:
    fault = state.purpose.last_fault
    return (
        "none yet, so propose one as the `check` of your first mission. It becomes every mission's "
        "check, so give the command that runs all the project's tests with a program that is "
        "installed here, such as `python3 -m unittest`. It must fail when a test does. It may need "
        "files that the first mission writes, and the others wait for that one."
        + (fault and f" The last answer was refused: {fault}")
    )
