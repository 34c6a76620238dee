"""Reading a backlog file of either kind."""

import re
from typing import TextIO

from toolkit.backlog.checklist import checklist_items
from toolkit.backlog.items import Item
from toolkit.backlog.stories import story_items
from toolkit.errors import SetupError

CHARS_MAX = 5_000_000
ITEMS_MAX = 5000
JSON_START = re.compile(r"\s*(\{|\[\s*(\{|\]\s*$))")


def read_backlog(file: TextIO) -> list[Item]:
    """All of its items, finished ones too. Raises SetupError if it has none."""
    try:
        return _items_in(file.read(CHARS_MAX + 1), is_json=file.name.lower().endswith(".json"))
    except UnicodeDecodeError as error:
        raise SetupError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from error
    except SetupError as error:
        raise SetupError(f"Nothing was queued from {file.name}: {error}.") from error


def is_backlog(text: str) -> bool:
    """Whether a goal looks like several."""
    try:
        return sum(not item.done for item in _items_in(text, is_json=False)) > 1
    except SetupError:
        return False


def _items_in(text: str, *, is_json: bool) -> list[Item]:
    if len(text) > CHARS_MAX:
        raise SetupError(f"it is over {CHARS_MAX:,} characters")
    if not text.strip():
        raise SetupError("it is empty")
    if is_json or JSON_START.match(text):
        items, expected = story_items(text), 'stories in a list such as "userStories"'
    else:
        items, expected = (
            checklist_items(text),
            "checklist items, which look like `- [ ] Add a flag`",
        )
    if not items:
        raise SetupError(f"it has no {expected}")
    if len(items) > ITEMS_MAX:
        raise SetupError(f"it has over {ITEMS_MAX:,} items")
    return items
