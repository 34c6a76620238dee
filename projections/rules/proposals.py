"""Reading a planner's answer, the same way for the runner that screens it and the supervisor."""

import re
import shlex
from typing import Any

import msgspec

from events.proposals import Beginning, Change, Proposal, Refill, Retrospect
from projections.purpose import BEGIN, IMPROVE, REFILL, RETROSPECT

Answer = Beginning | Refill | Retrospect | Change
ANSWERS: dict[str, type[Answer]] = {
    BEGIN: Beginning,
    REFILL: Refill,
    RETROSPECT: Retrospect,
    IMPROVE: Change,
}
PROPOSALS_MAX = 3
# An extended check is OWNERS + BETWEEN + ADDED + AFTER.
BETWEEN, AFTER = "; owners=$?; ", " && exit $owners"
PLAIN_COMMAND = re.compile(r"[\w ./=:,@%+-]+")


def read_answer(task: str, answer: dict[str, Any] | None) -> Answer | None:
    """None if it has the wrong shape for that task."""
    try:
        return msgspec.convert(answer, ANSWERS[task])
    except msgspec.ValidationError:
        return None


def proposals_in(answer: Answer) -> tuple[Proposal, ...]:
    """As many of its missions as may be queued."""
    if isinstance(answer, Change):
        return ()
    return answer.missions[: 1 if isinstance(answer, Retrospect) else PROPOSALS_MAX]


def extended_check(owners: str, added: str) -> str:
    """Both must pass. Each has a shell to itself, so `|| true` in one cannot reach the other.

    Both always run, or a red first part would look like the loss of the second's tests.
    """
    if added.strip() in ("", owners.strip()):
        return owners
    return f"{_enclosed(owners.strip())}{BETWEEN}{_enclosed(added.strip())}{AFTER}"


def parts_of(check: str) -> tuple[str, str]:
    """The owner's command and the addition, if there is one."""
    owners, _, rest = check.partition(BETWEEN)
    return (owners, rest.removesuffix(AFTER)) if rest.endswith(AFTER) else (check, "")


def _enclosed(command: str) -> str:
    return f"({command})" if PLAIN_COMMAND.fullmatch(command) else f"sh -c {shlex.quote(command)}"
