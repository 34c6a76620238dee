"""The definition file of one family's subagent."""

import sys

import yaml

from automata.kit.families import TOOLS, Family
from toolkit.subagent_reports.contract import GRADES, TEMPLATE
from toolkit.subagent_reports.definitions import sealed

_SIGN_OFF = (
    "Do nothing before your plan is signed off. Unless your task quotes a plan and says who "
    "signed it off, only read: change no file and run no command. Return a plan (the steps, what "
    "each touches, how to undo it), ask for sign-off in `decision-needed`, and stop. With a "
    "signed-off plan, go on, and stop again before departing from it."
)
_ORIENT = (
    "Read the task and the files that it names. If it is excluded below, report that and stop."
)
_REPORT = "End with your report."
_LIMITS = {
    "engineering": "Change only what the task needs. Never weaken a test, push, publish or deploy.",
    "audit": "Change no file of the project, not through Bash either. Report; do not fix.",
    "executive": "Write documents only, where the project keeps them. You cannot run commands.",
    "orchestrator": (
        "You cannot run commands or start subagents: tell your caller which to start, with what."
    ),
}
_IN_A_FILE = (
    " If the task asks for a file, write the same YAML to a .yaml file in the workspace, "
    "and end with `Report: PATH` instead."
)
_WITH_COMMANDS = (
    "Give a command exactly as you ran it, with its real exit code, which may be held against a "
    "log. Run it without `| tail` or `; echo`, since those hide its exit code."
)
_WITHOUT_COMMANDS = "You run no commands, so leave the `command` entry out."


def definition(family: Family) -> str:
    frontmatter = {
        "name": family.id,
        "description": _description(family),
        "model": "inherit",
        "tools": ", ".join(TOOLS[family.type]),
    }
    header = yaml.safe_dump(frontmatter, sort_keys=False, allow_unicode=True, width=sys.maxsize)
    steps = [*([_SIGN_OFF] if family.tier == "heavy" else []), _ORIENT, *family.steps, _REPORT]
    sections = [
        f"---\n{header}---",
        f"You are the {family.id} subagent. Your capability: {_phrase(family.capability)}.",
        _LIMITS[family.type],
        "## When invoked",
        "\n".join(f"{number}. {_line(step)}" for number, step in enumerate(steps, 1)),
        "## Report contract",
        _contract(TOOLS[family.type]),
        "## Exclusions",
        "These are not your job. Leave them, and tell your caller:",
        "\n".join(f"- {_phrase(exclusion)}" for exclusion in family.exclusions),
    ]
    return sealed("\n\n".join(sections) + "\n")


def _line(text: str) -> str:
    return " ".join(text.split())


def _phrase(text: str) -> str:
    return _line(text).removesuffix(".")


def _description(family: Family) -> str:
    sign_off = " It plans first, and acts only on a plan that was signed off."
    return (
        f"{_phrase(family.capability)}.{sign_off if family.tier == 'heavy' else ''} "
        f"Use PROACTIVELY when {_phrase(family.use_when)}. "
        f"Do NOT use for {'; '.join(map(_phrase, family.exclusions))}."
    )


def _contract(tools: tuple[str, ...]) -> str:
    rules = [
        "All five fields are required. The bottom line and the evidence are not empty.",
        "A `source-uri` is a file that exists in the workspace. It may end in `:LINE`.",
        _WITH_COMMANDS if "Bash" in tools else _WITHOUT_COMMANDS,
        "High confidence needs evidence of grade E3 or above, or a command that succeeded.",
        'With nothing to cite, give `{claim: "...", grade: E0}`. Never invent evidence.',
    ]
    return "\n\n".join(
        [
            "Your caller sees only your last message. Give your findings there, and end it with "
            "this YAML. A missing or invalid report is sent back."
            + (_IN_A_FILE if "Write" in tools else ""),
            f"```yaml\n{TEMPLATE}```",
            "\n".join(f"- {rule}" for rule in rules),
            "Grades:",
            "\n".join(f"- {grade}: {meaning}" for grade, meaning in GRADES.items()),
        ]
    )
