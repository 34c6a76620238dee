"""Which of an event's strings are free text, and so may be redacted.

The others are words of the log's own format, or names by which code finds something again.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Literal, get_args, get_origin

from msgspec import Struct, structs

from toolkit.integrity.weakening import Weakening

# Fields that hold an id, a hash, a ref or a name that Automata looks up. Any other is free text.
EXACT = frozenset(
    """
    actor workspace host mission depends_on running queued improvement request source
    session_id call key tool category task topic prompts shadows lens lenses windows
    tree tested checkpoint commit onto base undo delivered tips RolledBack.target
    base_commit base_branch origin tip batch DeliveredBranch.remote
    branch land_branch ChatOpened.command MessageReceived.command TaskFacts.command
    output results transcript fingerprint folder spec_path tests_path runner last_mission kept
    BacklogEntry.file BacklogEntry.keys IssueOrigin.repository IssueOrigin.label issue_label
    goal_file answered missions passed_to conversation user ts thread subject note about
    model review_model verify_model planner_model prices time_zone zone
    """.split()  # noqa: SIM905 - a list of strings would take a line for each
)


def redacted(value: Any, scrub: Callable[[str], str]) -> Any:
    """The value, with its free text passed through `scrub`, and all of its text made Unicode."""
    if isinstance(value, str):
        text = as_unicode(value)
        changed = scrub(text)
        return text if changed == text or text in _vocabulary() else changed
    if isinstance(value, Struct):
        changes = {}
        for name in value.__struct_fields__:
            if (field := getattr(value, name)) and not isinstance(field, int | float):
                exact = name in EXACT or f"{type(value).__name__}.{name}" in EXACT
                changes[name] = redacted(field, str if exact and _is_plain(field) else scrub)
        return structs.replace(value, **changes)
    if isinstance(value, dict):
        return {redacted(key, scrub): redacted(item, scrub) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(redacted(item, scrub) for item in value)
    return value


def as_unicode(text: str) -> str:
    """File names and output can hold what is not Unicode. JSON cannot."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _is_plain(field: object) -> bool:
    """Whether a type holds no struct.

    A struct decides for its own fields, whatever the field that holds it is called.
    """
    return not isinstance(field[0] if isinstance(field, tuple) else field, Struct)


@cache
def _vocabulary() -> frozenset[str]:
    """Every field's name and every value of an enum, which a role's answer uses too."""
    fields = [field for kind in _structs(Struct) for field in structs.fields(kind)]
    return frozenset(word for field in fields for word in (field.name, *_literals(field.type)))


def _structs(base: type[Struct]) -> Iterator[type[Struct]]:
    for kind in base.__subclasses__():
        if kind.__module__.startswith(("events.", Weakening.__module__)):
            yield kind
            yield from _structs(kind)


def _literals(hint: Any) -> Iterator[str]:
    for argument in get_args(hint):
        yield from [argument] if get_origin(hint) is Literal else _literals(argument)
