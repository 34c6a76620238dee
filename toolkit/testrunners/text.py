"""Terminal output as plain lines, and where in it failures are reported."""

import json
import re
from itertools import islice

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])")
_QUOTED = re.compile(r"\"[^\"]*+\"|'[^']*+'")
_CONTROLS = bytes([*range(9), *range(11, 32), 127])
_WIDE_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")
_GO_EVENT = re.compile(r'^\{"(?:Time|ImportPath|Action)":.*\n?', re.MULTILINE)
_PNPM_START = re.compile(r"^(\S+ [\w:.-]+)\$ ", re.MULTILINE)


def plain(output: str) -> str:
    """The output without colours or control codes, and safe to encode."""
    lines = _ESCAPE.sub("", _without_go_events(output)).replace("\r\n", "\n").replace("\r", "\n")
    data = lines.encode(errors="replace").translate(None, _CONTROLS)
    return _by_package(_WIDE_CONTROL.sub(b"", data).decode())


def readable(output: str) -> str:
    """The output without the runner's colours, and safe to encode.

    Any other control code stays, since it may be all that tells two values apart.
    """
    text = _without_go_events(output)
    if text.count("\r\n") == text.count("\n"):
        text = text.replace("\r\n", "\n")
    if "\x1b" in text:
        text = "\n".join(map(_uncoloured, text.split("\n")))
    return _by_package(text.encode(errors="backslashreplace").decode())


def _uncoloured(printed: str) -> str:
    """Colours that stand only between quotes are part of a value."""
    before, escape, _ = printed.partition("\x1b")
    is_quoted = escape and ("'" in before or '"' in before)
    if is_quoted and "\x1b" not in _QUOTED.sub("", printed):
        return printed
    return _ESCAPE.sub("", printed)


def _without_go_events(output: str) -> str:
    return _GO_EVENT.sub(_go_output, output) if '"Action":"output"' in output else output


def _by_package(text: str) -> str:
    """pnpm interleaves the lines of a workspace's packages, and labels each. This undoes both."""
    if "\nScope: " not in text and not text.startswith("Scope: "):
        return text
    blocks: dict[str, list[str]] = {}
    in_order: list[list[str]] = []
    for printed in text.split("\n"):
        label, _, rest = printed.partition(": ")
        if label in blocks:
            blocks[label].append(rest)
            continue
        in_order.append([printed])
        if start := _PNPM_START.match(printed):
            blocks[start[1]] = in_order[-1]
    return "\n".join(printed for block in in_order for printed in block)


def _go_output(event: re.Match[str]) -> str:
    """What `go test` would have printed without -json."""
    try:
        return str(json.loads(event[0]).get("Output", ""))
    except (ValueError, RecursionError):
        return event[0]


def framed(stdout: str, stderr: str) -> str:
    """Both streams as plain text in which every line has a newline before and after it."""
    return f"\n{plain(stdout)}\n{plain(stderr)}\n"


def line(pattern: str) -> re.Pattern[str]:
    """A pattern for the start of a line of framed text.

    Searching for a literal newline is several times faster than trying `^` at every character.
    """
    return re.compile(f"\n(?:{pattern})", re.MULTILINE)


# The line with which a runner or compiler opens its report of one failure.
_FAILURE_HEADING = line(
    r"_+ (?!_ ).* _+$|(?:FAILED|ERROR|SUBFAILED\S*) [^\s:]+(?:::|\.py)|(?:FAIL|ERROR): \S+ \("
    r"|---- .* stdout ----|thread '.*panicked|error\[E\d+\]: |panic: "
    r"|\[ERROR\] (?:  \w|.*(?:<<< |\.java:\[))|\S+\.go:\d+:\d+: |\S+ > .* FAILED$|Failure:$|Error:$"
    r"|[ \t]*+(?:--- FAIL: |not ok \d|[✕✖×✘] |● (?!Console)|FAIL\s|\d+\) \S)"
)
# These may only be something that a test logged, so they count when there is nothing better.
_ERROR_HEADING = line(r"error: |Traceback \(most")


def failure_starts(text: str, limit: int) -> list[int]:
    """Where, in framed text, the reports of the first failures begin."""
    for heading in (_FAILURE_HEADING, _ERROR_HEADING):
        if starts := [match.start() for match in islice(heading.finditer(text), limit)]:
            break
    return starts
