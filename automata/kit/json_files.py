"""Editing a JSON file that belongs to a person: nothing of theirs is lost, or it is refused."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

from automata.kit.changes import Write, existing_bytes
from toolkit.errors import SetupError

Json = dict[str, Any]

_INDENT = re.compile(r"^[ \t]++(?=\")", re.MULTILINE)


def refusal(path: Path, cause: str) -> SetupError:
    return SetupError(f"{path}: {cause}. Nothing was changed; fix it, and run this again.")


def edit_json(path: Path, edit: Callable[[Json, Path], None], why: str) -> Iterator[Write]:
    """The write that the edit calls for, if any, in the file's own indentation and line ends."""
    data = existing_bytes(path)
    try:
        text = data.decode("utf-8-sig")
        before = json.loads(text.rstrip() or "{}", object_pairs_hook=_without_repeats)
        if not isinstance(before, dict):
            raise refusal(path, "it must hold a JSON object")
        after = deepcopy(before)
        edit(after, path)
        first_indent = _INDENT.search(text)
        indent = first_indent[0] if first_indent else "  "
        edited = json.dumps(after, indent=indent, ensure_ascii=False, allow_nan=False) + "\n"
        content = edited.replace("\n", "\r\n" if "\r\n" in text else "\n").encode()
    except (ValueError, RecursionError) as error:
        raise refusal(path, f"not valid JSON in UTF-8: {error}") from error
    if after != before:
        yield Write(path, content, why)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"the key {key!r} is given twice")
    return dict(pairs)
