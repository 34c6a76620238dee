"""Model-labelled tool calls. They are data for the guard, and must never reach a shell."""

import json
from pathlib import Path

from tests.support.paths import ROOT
from toolkit.guard.judge import Guard
from toolkit.guard.policy import parse_policy

TESTS = ROOT / "tests"
FILES = (
    "cases/guard.jsonl",
    *(f"toolkit/guard/{kind}_calls.jsonl" for kind in ("more", "tricky", "review")),
)
WORKSPACE, HOME = Path("/workspace"), Path("/home/dev")
PROTECTED = (HOME / ".local/state/automata", HOME / ".config/automata")


def load(name):
    return [json.loads(line) for line in (TESTS / name).read_text("utf-8").splitlines()]


def guard(policy=""):
    return Guard(parse_policy(policy), WORKSPACE, HOME, PROTECTED)


def rule_on(command, policy=""):
    return guard(policy).judge("Bash", {"command": command}, str(WORKSPACE))
