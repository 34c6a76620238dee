"""Finding the report in a subagent's last message: as YAML there, or in a file that it names."""

import re
from collections.abc import Iterator
from textwrap import dedent

from toolkit.subagent_reports.contract import SECTIONS
from toolkit.subagent_reports.documents import DocumentError, read_text
from toolkit.subagent_reports.sources import Sources

_SECTION = re.compile(rf"""(?<![\w-])({"|".join(SECTIONS)})["']?:""")
_FENCE = re.compile(r" *+(`{3,}+|~{3,}+)")
# A line that can go on with YAML: indented, blank, an item, a comment or a key.
_CONTINUATION = re.compile(r"\s|$|- |#|[a-z][\w-]*+:( |$)")
# A file's name: set off from the prose, in which case it may hold spaces, or a bare word.
_DELIMITED = re.compile(r"""`([^`\n]++)`|"([^"\n]++)"|(?i:report): ++([^\n]++)""")
_BARE = re.compile(r"""[^\s`"'()<>\[\]*,;:]++""")


def inline_report(message: str) -> str | None:
    """The last one, since a message may quote the template or an earlier try first."""
    lines = message.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    for blocks in (_fenced(lines), _unfenced(lines)):
        if reports := [block for block in blocks if _resembles_a_report(block)]:
            return reports[-1]
    return message if message.lstrip().startswith("{") and _resembles_a_report(message) else None


def named_files(message: str) -> list[str]:
    """The YAML files that the message mentions, each once."""
    delimited = ["".join(groups) for groups in _DELIMITED.findall(message)]
    words = dict.fromkeys(word.rstrip(".!? \r") for word in delimited + _BARE.findall(message))
    return [word for word in words if word.endswith((".yaml", ".yml"))]


def read_report(name: str, sources: Sources) -> str:
    path = sources.find(name)
    if not path:
        raise DocumentError("not a file in the workspace")
    text = read_text(path)
    if not _resembles_a_report(text):
        raise DocumentError("it has no report-header")
    return text


def _resembles_a_report(text: str) -> bool:
    sections = set(_SECTION.findall(text))
    return "report-header" in sections or len(sections) >= 2


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _fenced(lines: list[str]) -> Iterator[str]:
    remaining = iter(lines)
    for opener in remaining:
        if fence := _FENCE.match(opener):
            block, mark, margin = [], fence[1], _indent(opener)
            for line in remaining:
                # A fence that is indented further is text inside one of the report's values.
                if line.lstrip().startswith(mark) and _indent(line) <= margin:
                    break
                block.append(line)
            yield dedent("\n".join(block))


def _unfenced(lines: list[str]) -> Iterator[str]:
    """Each run of lines from a section's key up to the first line of prose."""
    block: list[str] = []
    margin = 0
    for line in lines:
        inside = not line.strip() or _indent(line) >= margin
        if block and inside and _CONTINUATION.match(line[margin:]):
            block.append(line[margin:])
            continue
        yield "\n".join(block)
        margin = _indent(line)
        block = [line[margin:]] if _SECTION.match(line, margin) else []
    yield "\n".join(block)
