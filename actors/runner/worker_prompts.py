"""Prompts from a mission's state. The stable parts come first, so that the provider caches them."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from actors.runner import recap
from actors.runner.issue_prompts import discussion
from actors.runner.revision_prompts import amendments, revision_task
from actors.runtime.prompts.library import Prompts
from events.causes.problems import ConflictsLeft
from events.check_results import BaselineResult, JudgedResult, PlanResult, QuickResult, RoundResult
from events.turns import TurnRequested
from projections.mission import Mission
from projections.mission_parts import OwnerMessage
from projections.rules.judging import awaits_ruling, who_rules
from projections.state import State
from projections.text.briefing import about_split, are_related, digest, direction, line
from projections.text.formatting import paragraphs
from projections.text.frictions import in_words
from projections.text.wording import render
from toolkit.testrunners.digest import digest as output_digest

Reveal = Callable[[str], str]
FAILURE_BYTES = 7350  # With the words around it, a red round's prompt stays under 8 KB.
FINDINGS_BYTES = 2500
SPEC_SUMMARY_CHARS = 1500
FACT_CHARS = 200
RELATED_FRICTIONS = 3
NOT_THE_WORKERS = (  # Frictions that it can do nothing about.
    *("error:check-not-made", "error:agent-crashed", "error:request-rejected"),
    *("context:turn-lost", "owner:environment"),
)
SPEC_MOVES = "Automata takes the file out of the project after this turn; do not write it again."
CONFLICTED = (
    "The check is red. Other work has reached the branch meanwhile, and Automata merged it with "
    "yours. Edit the conflict markers away so that both changes hold. No git command is needed."
)
SAME_TASK = "Carry on with the task that you were last given."


def bullets(items: Iterable[object]) -> str:
    return "\n".join(f"- {item}" for item in items)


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
    spec = mission.checks.plan.spec.strip() if mission.checks.plan else ""
    baseline = mission.checks.baseline
    where = f" ({baseline.spec_path})" if baseline and mission.settings.spec_dir else ""
    if where and spec_chars and len(spec) > spec_chars:
        spec = f"{spec[:spec_chars]}\n[The file has the rest.]"
    return paragraphs(
        f"The goal:\n{reveal(mission.queued.goal)}",
        criteria and f"Success criteria:\n{criteria}",
        about_split(mission, reveal),
        discussion(mission),
        spec and f"The spec{where}:\n{spec}",
        amendments(mission),
        f"The check: {mission.check_line}" if mission.check_line else "",
    )


def opening(
    prompts: Prompts,
    mission: Mission,
    request: TurnRequested,
    reveal: Reveal,
    context: str,
    *,
    fresh: bool,
) -> str:
    """All that a session must know before its task. One that may have lost it is told again."""
    return paragraphs(
        prompts.text("worker"),
        "" if request.task == "plan" else prompts.text("phases"),
        context,
        describe_mission(mission, reveal, SPEC_SUMMARY_CHARS),
        recap.handoff(mission, fresh=fresh),
    )


def reminder(prompts: Prompts, mission: Mission, request: TurnRequested) -> str:
    """What stands in place of the opening for a session that has had it."""
    round_begins = request.round not in mission.turns.checkpoints
    only_planned = request.task != "plan" and round_begins and mission.turns.planned_only
    phases = prompts.text("phases") if only_planned else ""
    return paragraphs(phases, f"Still on the goal: {mission.title}")


def assignment(prompts: Prompts, mission: Mission, request: TurnRequested, output_path: str) -> str:
    """What this turn is for."""
    stuck = prompts.text("stuck") if request.stuck else ""
    task = _task(prompts, mission, request, output_path)
    return paragraphs(task, _inherited(mission), _refusal(mission), stuck)


def _refusal(mission: Mission) -> str:
    """The judge's last word on the changes to the tests, if they still stand."""
    standing = set(mission.checks.judged.weakenings if mission.checks.judged else ())
    rulings = (each for each in mission.checks.rulings if standing.intersection(each.weakenings))
    last = next(reversed([*rulings]), None)
    if not last or last.outcome != "rejected":
        return ""
    cited = last.criterion and f"\nCriterion: {line(last.criterion)}"
    return (
        f"Your test change was refused by an arbiter: {line(last.reason, FINDINGS_BYTES)}{cited}\n"
        "If you report `test_change` for it again, the work stops until the owner answers."
    )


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


def worker_prompt(start: str, task: str, messages: str, mission: Mission) -> str:
    return paragraphs(start, recap.cut_short(mission), task, recap.caveats(mission), messages)


def _task(prompts: Prompts, mission: Mission, request: TurnRequested, output_path: str) -> str:
    check, verdict = mission.checks.last, mission.checks.verdict
    assert check
    if request.task == "plan":
        return _plan(prompts, mission, output_path)
    if request.task == "directions" and mission.checks.opinion:
        directions = bullets(
            f"{d.direction} ({d.lens}; from the record: {line(d.fact, FACT_CHARS)})"
            for d in mission.checks.opinion.directions
        )
        return prompts.fill("directions", directions=directions)
    rejected = verdict and not verdict.approved
    green = isinstance(check, JudgedResult) and check.green
    if request.task == "revise":
        red = "" if green else _failure("The check is red too.", mission, output_path)
        return paragraphs(revision_task(mission), red)
    if request.task == "steer" and green and not rejected:
        return "The check is green, and there is a new message for you to act on."
    if verdict and verdict.outcome == "declined" and green:
        return "The check is green, but the owner did not accept the work."
    if verdict and rejected and (green or (awaits_ruling(check) and not _refusal(mission))):
        cited = f"Criterion: {verdict.criterion}\nReason: {verdict.reason}"
        return _cut(
            f"The check is green, but a verifier rejected the work.\n{cited}", FAILURE_BYTES
        )
    leave = _about_old_failures(mission)
    if isinstance(check, RoundResult) and any(type(p) is ConflictsLeft for p in check.problems):
        return _failure(CONFLICTED, mission, output_path)
    if isinstance(check, RoundResult) and not mission.turns.planned_only:
        return _failure(f"The check is red.{leave}", mission, output_path)
    if check.exit_code == 0 and not (isinstance(check, RoundResult) and check.weakenings):
        return _start(mission)  # That nothing has changed yet is no news.
    heading = f"{_start(mission)}{leave} This is how the check fails now."
    return _failure(heading, mission, output_path)


def _about_old_failures(mission: Mission) -> str:
    checks = mission.checks
    if mission.tolerating:
        return " Tests that failed before the mission may stay red."
    if checks.of_round and checks.of_round.old_failures and mission.settings.plan:
        return " What still fails did so before the mission, but it may not stay red."
    if checks.may_stay_red:
        return f" These may stay red: {line(', '.join(checks.may_stay_red))}."
    if checks.plan and checks.baseline and checks.baseline.failing and not checks.history:
        return " Of the tests that failed before the mission, fix only those that the goal covers."
    return ""


def _start(mission: Mission) -> str:
    if mission.checks.plan and mission.turns.no_test:
        return "The plan is accepted. Now implement it, as far as you have not already."
    if mission.checks.plan:
        return "The plan is accepted. Now implement it."
    if mission.turns.planned_only:
        return "Planning is switched off, so you may now change the code. Begin to implement."
    return "Begin."


def _plan(prompts: Prompts, mission: Mission, output_path: str) -> str:
    check, baseline = mission.checks.last, mission.checks.baseline
    assert check
    assert baseline
    expectation = (
        "This is a refactoring, so the tests pin today's behaviour and should pass now."
        if mission.settings.refactor
        else "The check must collect the new tests, and at least one must fail for now."
    )
    if baseline.failing and not mission.tolerating:
        expectation += (
            f" These fail already: {line(', '.join(baseline.failing))}."
            " If they hold the whole goal, add no test."
        )
    task = prompts.fill(
        "plan",
        expectation=expectation,
        spec_path=baseline.spec_path,
        spec_fate="" if mission.settings.spec_dir else SPEC_MOVES,
        tests_folder=f"{PurePosixPath(baseline.tests_path).parent}/",
        tests_path=baseline.tests_path,  # An override may still name the file.
    )
    if not isinstance(check, PlanResult):
        return task
    return paragraphs(task, _failure("The plan was not accepted.", mission, output_path))


def _about_changes(mission: Mission, check: JudgedResult) -> str:
    if _refusal(mission):
        return "Tests were weakened. Of these changes, undo what the refusal below is about:"
    is_open = mission.settings.test_changes and not check.otherwise_green
    if is_open and who_rules(mission, check) == "judge":
        return "These tests changed. Keep only what the goal needs, since a judge will rule on it:"
    return "Tests were weakened. Restore them, or report a test_change:"


def _failure(heading: str, mission: Mission, output_path: str) -> str:
    check = mission.checks.last
    assert check
    judged = check if isinstance(check, JudgedResult) else JudgedResult()
    weakened = bullets(judged.weakenings)
    findings = paragraphs(
        bullets(map(render, judged.problems)),
        weakened and f"{_about_changes(mission, judged)}\n{weakened}",
    )
    findings = _cut(findings, FINDINGS_BYTES)
    output = ""
    if check.exit_code != 0 or judged.problems:
        quick = isinstance(check, QuickResult)
        command = f"The quick check, `{mission.settings.quick_test}`," if quick else "The command"
        if not check.runs:
            command = "The command, on only the new, changed and failing tests,"
        ending = "timed out" if check.exit_code is None else f"exited {check.exit_code}"
        if not check.runs and not isinstance(check, PlanResult):
            ending += ". If they pass among all the tests, change nothing, and all will be run"
        if check.exit_code == 0:
            ending += ", so what must change is the above"
        room = FAILURE_BYTES - len(f"{command}{findings}{recap.caveats(mission)}".encode())
        shown = output_digest(check.digest, "", max(room, FINDINGS_BYTES))
        whole = f"Its whole output is in {output_path}\n<output>\n{shown}\n</output>"
        output = f"{command} {ending}. {whole if shown else 'It printed nothing.'}"
    return paragraphs(heading, findings, output)


def _cut(text: str, size: int) -> str:
    kept = text.encode()[:size].decode(errors="ignore")
    return text if kept == text else f"{kept} [...]"


def lasting_context(state: State, mission: Mission) -> str:
    """What the workspace knows beyond this mission."""
    return paragraphs(direction(state), digest(state, mission), lessons(state, mission))


def lessons(state: State, mission: Mission) -> str:
    """What the log says this mission should watch out for."""
    health = state.health
    met = (f for f in health.frictions if f.mission and f.mission != mission.id)
    met = (f for f in met if f.key not in NOT_THE_WORKERS)
    related = Counter(f.key for f in met if are_related(mission, state.missions[f.mission]))
    notes = [
        f"In related missions, {in_words(key)}."
        for key, _ in related.most_common(RELATED_FRICTIONS)
    ]
    if health.trend == "rising":
        notes.append("Friction has been rising over recent missions. Take smaller, checked steps.")
    stalls = [f for f in health.frictions if f.mission == mission.id and f.key.startswith("stall:")]
    if stalls:
        notes.append(
            f"This mission stalled before: {stalls[-1].detail}. Do not repeat that course."
        )
    return f"From earlier work here:\n{bullets(notes)}" if notes else ""
