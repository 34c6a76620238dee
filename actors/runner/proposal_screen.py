"""A planner's answer, tried against what only the runner knows: the guard and the prompt files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from actors.runtime.mission_guard import guard_for
from actors.runtime.prompts.library import (
    NAMES,
    SIZE_MAX,
    Prompts,
    built_in,
    lenses_in,
    lost_placeholders,
)
from actors.runtime.site import Site
from adapters.agents.answers import REPORT_FENCE
from events.log.free_text import redacted
from events.proposals import Change
from events.purpose import AnswerScreened
from projections.mission import Mission
from projections.rules.proposals import ANSWERS, proposals_in, read_answer
from toolkit.conventions.first_check import why_no_check
from toolkit.errors import SetupError
from toolkit.guard.policy import parse_policy

COMMAND_CHARS = 1000


def screen(
    site: Site, mission: Mission, said: dict[str, Any] | None, copy: Path
) -> list[AnswerScreened]:
    task = mission.queued.planner_task
    if not task or task.kind not in ANSWERS:
        return []
    # As the log will hold it, since that is what would be run.
    if not (answer := read_answer(task.kind, redacted(said, site.log.scrub))):
        return []
    # The copy holds the scripts that a command would run; a worktree has the real neighbours.
    guards = {tree: guard_for(site, mission, tree) for tree in (copy, site.tree(mission))}

    def objection_to(command: str) -> str:
        if len(command) > COMMAND_CHARS or "\0" in command:
            return f"a check is at most {COMMAND_CHARS} characters of text"
        rulings = (g.judge("Bash", {"command": command}, str(tree)) for tree, g in guards.items())
        return next((ruling.message for ruling in rulings if ruling.action != "allow"), "")

    objections = {p.check: objection_to(p.check) for p in proposals_in(answer) if p.check.strip()}
    if not mission.settings.test.strip():  # Any of them may become the workspace's check.
        environment = site.environment_for(mission)
        for check in [check for check, objection in objections.items() if not objection]:
            objections[check] = why_no_check(check, copy, environment) or ""
    if isinstance(answer, Change):
        command = answer.kind == "setting" and answer.name.strip() in ("test", "quick_test")
        objections[answer.kind] = objection_to(answer.text) if command else _fault_in(answer)
    raised = {what: why for what, why in objections.items() if why}
    replaces = _replaced_by(answer, site, copy) if isinstance(answer, Change) else ""
    return [AnswerScreened(mission.id, raised, replaces)]


def _replaced_by(change: Change, site: Site, copy: Path) -> str:
    """The text of the file that the change is to. The log holds every other value."""
    if change.kind == "prompt" and change.name.strip() in NAMES:
        return Prompts(site.root).text(change.name.strip())
    guide = copy / "CLAUDE.md"
    if change.kind == "claude_md" and guide.is_file() and not guide.is_symlink():
        return guide.read_text("utf-8", errors="replace")[:SIZE_MAX]
    return ""


def _fault_in(change: Change) -> str:
    if change.kind == "policy":
        try:
            parse_policy(change.text)
        except SetupError as error:
            return str(error)
    name = change.name.strip()
    lost = list(_lost(name, change.text)) if change.kind == "prompt" and name in NAMES else []
    return f"the prompt needs {', '.join(lost)}" if lost else ""


def _lost(name: str, text: str) -> Iterator[str]:
    """The parts of a prompt that Automata relies on, and that this wording lacks."""
    yield from (f"${each}" for each in lost_placeholders(name, text))
    if REPORT_FENCE in built_in(name) and REPORT_FENCE not in text:
        yield "its automata-report block"
    if name == "lenses" and not lenses_in(text):
        yield "a `- name: question` line"
