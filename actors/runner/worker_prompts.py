"""Prompts from a mission's state. The stable parts come first, so that the provider caches them."""

import json
from collections import Counter
from collections.abc import Callable, Iterable

from actors.runtime.prompts.library import Prompts
from events.check_results import BaselineResult, JudgedResult, PlanResult, RoundResult, TreeResult
from events.turns import TurnRequested
from projections.mission import Mission
from projections.mission_parts import OwnerMessage
from projections.state import State
from projections.text.briefing import are_related, digest, direction
from projections.text.wording import render

Reveal = Callable[[str], str]
HANDOFF_ROUNDS = 5
FAILURE_BYTES = 7400  # With the words around it, a red round's prompt stays under 8 KB.
FINDINGS_BYTES = 2500
SPEC_SUMMARY_CHARS = 1500
RELATED_FRICTIONS = 3
SAME_TASK = "Carry on with the task that you were last given."


def bullets(items: Iterable[object]) -> str:
    return "\n".join(f"- {item}" for item in items)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def describe_messages(messages: Iterable[OwnerMessage], reveal: Reveal) -> str:
    """The owner's messages, as part of a prompt.

    A question is quoted on one line, since it is not the owner's and must not pass for it.
    """

    def told(message: OwnerMessage) -> str:
        question = json.dumps(message.question, ensure_ascii=False)
        asked = f"The owner was asked: {question}\nThe owner answered: "
        return (asked if message.question else "") + reveal(message.text)

    said = bullets(map(told, messages))
    return f"From the owner of this mission:\n{said}" if said else ""


def describe_mission(mission: Mission, reveal: Reveal, spec_chars: int | None = None) -> str:
    criteria = bullets(mission.queued.criteria)
    spec = mission.checks.plan.spec[:spec_chars] if mission.checks.plan else ""
    where = mission.checks.baseline.spec_path if mission.checks.baseline else ""
    return paragraphs(
        f"The goal:\n{reveal(mission.queued.goal)}",
        criteria and f"Success criteria:\n{criteria}",
        spec and f"The spec ({where}):\n{spec}",
        f"The check: {mission.check_line}" if mission.check_line else "",
    )


def opening(
    prompts: Prompts, mission: Mission, request: TurnRequested, reveal: Reveal, context: str
) -> str:
    """The start of a fresh session's prompt: all that it must know before its task."""
    return paragraphs(
        prompts.text("worker"),
        "" if request.task == "plan" else prompts.text("phases"),
        context,
        describe_mission(mission, reveal, SPEC_SUMMARY_CHARS),
        _handoff(mission),
    )


def reminder(prompts: Prompts, mission: Mission, request: TurnRequested) -> str:
    """What stands in place of the opening for a session that has had it."""
    round_begins = request.round not in mission.turns.checkpoints
    only_planned = request.task == "act" and round_begins and not mission.checks.history
    phases = prompts.text("phases") if only_planned else ""
    return paragraphs(phases, f"Still on the goal: {mission.title}")


def assignment(prompts: Prompts, mission: Mission, request: TurnRequested, output_path: str) -> str:
    """What this turn is for."""
    stuck = prompts.text("stuck") if request.stuck else ""
    refusal = (
        mission.turns.refusal
        and f"Your test change was refused by an arbiter: {mission.turns.refusal}"
    )
    task = _task(prompts, mission, request, output_path)
    return paragraphs(task, _inherited(mission), refusal, stuck)


def _inherited(mission: Mission) -> str:
    """The prompt's part on tests that an earlier, unfinished run left weakened.

    After the first turn, each check lists those that remain.
    """
    found = mission.checks.last.inherited if isinstance(mission.checks.last, BaselineResult) else ()
    listed = bullets(str(each.weakening) for each in found if not each.committed)
    return listed and (
        "An earlier session weakened these tests, and the check is red until they ask what they "
        f"did before. Restore them, or report `test_change` if the goal needs the change.\n{listed}"
    )


def worker_prompt(start: str, task: str, mission: Mission, reveal: Reveal, *, fresh: bool) -> str:
    messages = mission.messages.received if fresh else mission.untold
    return paragraphs(start, _cut_short(mission), task, describe_messages(messages, reveal))


def _handoff(mission: Mission) -> str:
    rounds = bullets(
        f"Round {past.number}: {past.result}" + (past.summary and f". It said: {past.summary}")
        for past in mission.checks.history[-HANDOFF_ROUNDS:]
    )
    return rounds and f"You take over from an earlier session; its work is in the tree.\n{rounds}"


def _cut_short(mission: Mission) -> str:
    if not mission.turns.cut_short:
        return ""
    return f"The last turn was cut short ({mission.turns.cut_short[:200]}). Look at what it left."


def _task(prompts: Prompts, mission: Mission, request: TurnRequested, output_path: str) -> str:
    check, verdict = mission.checks.last, mission.checks.verdict
    assert check
    if request.task == "plan":
        return _plan(prompts, mission, output_path)
    if request.task == "directions" and mission.checks.opinion:
        directions = bullets(
            f"{d.direction} ({d.lens}; {d.fact})" for d in mission.checks.opinion.directions
        )
        return prompts.fill("directions", directions=directions)
    rejected = verdict and not verdict.approved
    green = isinstance(check, JudgedResult) and check.green
    if request.task == "steer" and green and not rejected:
        return "The check is green, and there is a new message for you to act on."
    if verdict and rejected and green:
        cited = f"Criterion: {verdict.criterion}\nReason: {verdict.reason}"
        return f"The check is green, but a verifier rejected the work.\n{cited}"[:FAILURE_BYTES]
    if not isinstance(check, RoundResult):
        start = "The plan is accepted. Now implement it." if mission.checks.plan else "Begin."
        if check.exit_code == 0:
            return start
        leave = " Tests that failed before the mission may stay red." if mission.tolerating else ""
        return _failure(f"{start}{leave} This is how the check fails now.", check, output_path)
    return _failure("The check is red.", check, output_path)


def _plan(prompts: Prompts, mission: Mission, output_path: str) -> str:
    check, baseline = mission.checks.last, mission.checks.baseline
    assert check
    assert baseline
    expectation = (
        "This is a refactoring, so the tests pin today's behaviour and should pass now."
        if mission.settings.refactor
        else "The check must collect the new tests, and at least one must fail for now."
    )
    paths = {"spec_path": baseline.spec_path, "tests_path": baseline.tests_path}
    task = prompts.fill("plan", expectation=expectation, **paths)
    if not isinstance(check, PlanResult):
        return task
    return paragraphs(task, _failure("The plan was not accepted.", check, output_path))


def _failure(heading: str, check: TreeResult, output_path: str) -> str:
    judged = check if isinstance(check, JudgedResult) else JudgedResult()
    weakened = bullets(judged.weakenings)
    findings = paragraphs(
        bullets(map(render, judged.problems)),
        weakened and f"Tests were weakened. Restore them, or report a test_change:\n{weakened}",
    )
    findings = _cut(findings, FINDINGS_BYTES)
    output = ""
    if check.exit_code != 0 or judged.problems:
        ending = "timed out" if check.exit_code is None else f"exited {check.exit_code}"
        digest = _cut(check.digest, FAILURE_BYTES - len(findings.encode()))
        output = f"It {ending}. Its whole output is in {output_path}\n<output>\n{digest}\n</output>"
    return paragraphs(heading, findings, output)


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def lasting_context(state: State, mission: Mission) -> str:
    """What the workspace knows beyond this mission."""
    return paragraphs(direction(state), digest(state, mission), lessons(state, mission))


def lessons(state: State, mission: Mission) -> str:
    """What the log says this mission should watch out for."""
    health = state.health
    met = (f for f in health.frictions if f.mission and f.mission != mission.id)
    related = Counter(f.key for f in met if are_related(mission, state.missions[f.mission]))
    notes = [f"Related missions met {key}." for key, _ in related.most_common(RELATED_FRICTIONS)]
    if health.trend == "rising":
        notes.append("Friction has been rising over recent missions. Take smaller, checked steps.")
    stalls = [f for f in health.frictions if f.mission == mission.id and f.key.startswith("stall:")]
    if stalls:
        notes.append(
            f"This mission stalled before: {stalls[-1].detail}. Do not repeat that course."
        )
    return f"From earlier work here:\n{bullets(notes)}" if notes else ""
