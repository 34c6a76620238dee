"""What the owner typed into a form, and errors that name its fields."""

import re
from collections.abc import Mapping

from automata.config.settings import parse_setting

# By the name of the setting, as the page labels them.
LABELS = {
    "test": "Check command",
    "budget_usd": "Cap in dollars",
    "budget_tokens": "Cap in tokens",
    "max_loops": "Most rounds",
}
FLAG = re.compile(r"--(test|budget-usd|budget-tokens|max-loops)(?![\w-])")


def as_flags(fields: Mapping[str, str]) -> dict[str, str]:
    """The fields that were filled in, each known to be valid."""
    flags = {name: value.strip() for name, value in fields.items() if value.strip()}
    for name, value in flags.items():
        parse_setting(name, value, f"“{LABELS[name]}”")
    return flags


def naming_fields(message: str) -> str:
    """A message of the command line's, for a form. A command between backticks stays as it is."""
    parts = message.split("`")
    parts[::2] = [FLAG.sub(_label, part) for part in parts[::2]]
    return "`".join(parts)


def _label(flag: re.Match[str]) -> str:
    return f"“{LABELS[flag[1].replace('-', '_')]}”"
