"""Reading YAML that a person or a model wrote, within limits, and naming what is wrong with it."""

import re
import reprlib
from collections.abc import Collection, Hashable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, BinaryIO

import yaml

BYTES_MAX = 1_000_000
DEPTH_MAX = 32

_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,18}")
_brief = reprlib.Repr()
_brief.maxstring, _brief.maxlevel = 160, 1
shown = _brief.repr  # A value for a message: quoted, escaped and cut short.


class DocumentError(Exception):
    """The document cannot be read. The message says why."""


class _Loader(yaml.CSafeLoader):
    """Keeps `no`, `1.10` and `2027-01-02` as text, and refuses a key that is given twice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key {shown(key.value)} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _as_written(loader: _Loader, node: Any) -> str | int:
    text = str(loader.construct_scalar(node))
    return int(text) if _WHOLE_NUMBER.fullmatch(text) else text


for _tag in ("bool", "float", "int", "timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _as_written)


def read_stream(stream: BinaryIO) -> str:
    data = stream.read(BYTES_MAX + 1)
    if len(data) > BYTES_MAX:
        raise DocumentError(f"larger than the limit of {BYTES_MAX:,} bytes")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DocumentError(f"not UTF-8 (byte {error.start}); save it as UTF-8") from error


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return read_stream(stream)
    except OSError as error:
        raise DocumentError(f"cannot be read: {error.strerror}") from error


def load_yaml(text: str) -> object:
    try:
        _refuse_past_limits(text)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        index = error.problem_mark.line if error.problem_mark else 0
        cause = ", ".join(part for part in (error.context, error.problem) if part)
        # Quoting the line shows a tab or a no-break space, which the parser does not name.
        quoted = "".join(f", in {shown(line)}" for line in text.splitlines()[index : index + 1])
        raise DocumentError(f"not valid YAML at line {index + 1}: {cause}{quoted}") from error
    except (yaml.YAMLError, UnicodeError, RecursionError) as error:
        raise DocumentError(f"not valid YAML: {' '.join(str(error).split())}") from error


def _refuse_past_limits(text: str) -> None:
    """Measure the document with its aliases expanded, before anything recursive sees it."""
    size = 0
    anchored: dict[str | None, int] = {}  # The size of what each anchor names.
    opened: list[tuple[str | None, int]] = []  # Each open collection's anchor, and the size before.
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            anchored[anchor] = size - start
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = len(event.value) + 1
            size += len(event.value) + 1
        elif isinstance(event, yaml.AliasEvent):
            size += anchored.get(event.anchor, 1)
        if len(opened) > DEPTH_MAX:
            raise DocumentError(f"nested deeper than the limit of {DEPTH_MAX} levels")
        if size > BYTES_MAX:
            raise DocumentError(f"expands past the limit of {BYTES_MAX:,} characters")


def is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def described(value: object) -> str:
    return "nothing" if value is None else shown(value)


def wrong_field(fields: Mapping[Any, object], place: str, expected: str) -> str:
    """What to say of the field at a dotted place: missing, misspelt or of the wrong form."""
    key = place.rpartition(".")[2]
    if key in fields:
        return f"{place}: must be {expected}; found {described(fields[key])}"
    stranger = misspellings(fields, [key]).get(key)
    hint = f" (is {shown(stranger)} a misspelling of it?)" if stranger else ""
    return f"{place}: is missing{hint}; it must be {expected}"


def misspellings(mapping: Mapping[Any, object], known: Collection[str]) -> dict[str, str]:
    """For each known key that is absent, the key that seems to have been meant as it."""
    absent = [key for key in known if key not in mapping]
    strangers = [key for key in mapping if isinstance(key, str) and key not in known]
    return {
        meant: key
        for key in strangers
        for meant in get_close_matches(key.lower(), absent, n=1, cutoff=0.75)
    }
