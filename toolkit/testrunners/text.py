"""Terminal output as plain lines, and where in it failures are reported."""

import json
import re
from itertools import islice

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])")
_CONTROLS = bytes([*range(9), *range(11, 32), 127])
_WIDE_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")
_GO_EVENT = re.compile(r'^\{"(?:Time|ImportPath|Action)":.*\n?', re.MULTILINE)
_PNPM_START = re.compile(r"^(\S+ [\w:.-]+)\$ ", re.MULTILINE)


def plain(output: str) -> str:
    """The output without colours or control codes, and safe to encode."""
    if '"Action":"output"' in output:
        output = _GO_EVENT.sub(_go_output, output)
    lines = _ESCAPE.sub("", output).replace("\r\n", "\n").replace("\r", "\n")
    data = lines.encode(errors="replace").translate(None, _CONTROLS)
    text = _WIDE_CONTROL.sub(b"", data).decode()
    return _by_package(text) if "\nScope: " in text or text.startswith("Scope: ") else text


def _by_package(text: str) -> str:
    """pnpm interleaves the lines of a workspace's packages, and labels each. This undoes both."""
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
