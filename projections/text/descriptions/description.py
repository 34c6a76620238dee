"""An event in words, for each of the three places where it is read."""

from typing import NamedTuple

from projections.text.formatting import one_line

QUOTE_CHARS = 200


class Description(NamedTuple):
    log: str = ""  # For `log` and the dashboard. If empty, the event's fields are shown.
    progress: str = ""  # For someone who watches a run. Empty for bookkeeping.
    why: str = ""  # As a link in a chain of causes. If empty, as in the log.


def watched(text: str, why: str = "") -> Description:
    """For an event that reads the same in a run's progress as in the log."""
    return Description(text, text, why)


def quoted(text: str) -> str:
    return f'"{one_line(text, QUOTE_CHARS)}"'
