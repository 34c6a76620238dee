"""A line of output without the parts that differ from one run to the next."""

import re

_LINE_MAX = 2000

_COMPARISON = re.compile(
    r"\bassert |[Ee]xpected|Received|actual|\bwant|\bgot\b|[=!]=|^(?:E +)?(?:[-+]|left:|right:)"
)
_DATE = r"\d{4}[-/]\d\d[-/]\d\d[T ]"
_SOURCE = r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|c|cc|cpp|h|sh|swift|exs?|vue)"


def _rule(signs: str, *patterns: str) -> tuple[tuple[str, ...], re.Pattern[str]]:
    """Patterns to erase, tried only on lines that hold one of the signs, which is far quicker."""
    return tuple(signs.split("|")), re.compile("|".join(patterns))


_ALWAYS = (
    # Temporary paths. A plain file name straight under /tmp was chosen, not generated.
    _rule(
        "tmp|/var/folders|pytest-",
        r"(?:/var/folders/[^/\s]+/[^/\s]+/T|/tmp)/(?!(?!tmp)[a-z_-]+\.[a-z]{1,4}\b)"
        r"(?:pytest-of-[^/\s]+/pytest-\d+(?:/popen-gw\d+)?|[\w.+-]+)"
        r"(?:/[a-z]++[-_][a-z\d_]{8}(?=/))?",
        r"\btmp[a-z\d_]{8}\b|\bpytest-\d+",
    ),
    # What mkdtemp appends to a prefix in any folder: eight characters in Python, six elsewhere.
    _rule(
        "/",
        r"(?<=[a-z][-_.])(?:(?=[a-z_]{0,7}\d[\d_]{0,6}[a-z])[a-z\d_]{8}"
        r"|(?=[A-Za-z\d]{0,4}[a-z\d][A-Z]|[A-Z]{2,5}[a-z]|[A-Za-z]{0,4}\d[a-z])"
        r"[A-Za-z\d]{6})(?=/)",
    ),
    # Addresses and ids, also as pytest and Java shorten them.
    _rule(
        "0x|...|@| id='",
        r"(?<=at )0x[\da-f]+|(?<![\w'\"])0x(?:0000)?[\da-f]{9,12}\b|(?<=\.\.\.)[\dxa-f]+>",
        r"\b[\da-f-]{3,12}\.\.\.[\da-f-]{3,}+\b",
        r"(?<=\w)@[\da-f]{5,8}\b|(?<= id=')\d+",
    ),
    _rule("-", r"\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|(?<=\w)-[\da-f]{16}\b"),
    _rule(  # A UUID that unittest cut short.
        " chars]",
        r"\b[\da-f]{8}-[\da-f-]{0,27}+\[\d+ chars\]",
        r"(?<= chars\])[\da-f-]{0,23}-[\da-f]{12}\b",
    ),
    # Processes, threads and ports.
    _rule(
        "pid|PID|rocess|hread|ort|orker|gw|node:|goroutine",
        r"\b(?:pid|PID|[Pp]rocess|[Tt]hread|goroutine|[Ww]orker|gw|node:)[ =:#-]{0,2}\d+",
        r"\b[Pp]ort[ =:]{1,2}\d{5}\b|(?<=' )\(\d+\) (?=pan)",
    ),
    _rule(":3|:4|:5|:6|', ", r"(?:(?<=[\w:\]]):|(?<=\.\d)', )[3-6]\d{4}\b"),
    _rule("139|140|281", r"\b(?:139|140|281)\d{12}\b"),  # An address in decimal, as from id().
    # Readings of a clock. A round time was written by someone.
    _rule(
        ":",
        rf"(?:{_DATE})?(?<!\d)\d\d:\d\d:\d\d[.,](?!0+(?!\d))\d+|{_DATE}\d\d:\d\d:(?!00)\d\d",
        r"\bm=\+[\d.]+|tv_n?sec: \d+",
    ),
    _rule("16|17|18|19", r"\b1[6-9](?!0000)\d{8}(?:\d{3}){0,3}(?:\.\d+)?\b"),
    _rule("datetime(", r"datetime\((?:\d+, ){6}\d+"),
    # Places in the source.
    _rule(
        ":|line|(",
        rf"{_SOURCE}(?::\[?\d+(?:[:,]\d+)?|\(\d+,\d+\)|\"?[,:]? \(?line \d+)",
        r"\(\d+:\d+\)|(?:detected at|statement on|definition on) line \d+|Makefile:\d+",
    ),
    _rule("[ERROR]  ", r"(?<=\w):\d+(?= |->)"),
    # The runner's own timing and numbering.
    _rule(
        "s",
        r" \([\d.]+ ?m?s\)$|\t[\d.]+s$|\[ *[\d.]+s\]",
        r"\b(?:in|after|took|elapsed:?|waited) [\d.]+ ?(?:[mµn]?s|seconds?)\b",
    ),
    _rule(
        ")|not ok|]|FAIL",
        r"^(?:not ok \d+|\d+\)) |\[\d+/\d+\]⎯|\( *\d+/\d+\) |\[ *\d+%\]|(?<=^FAIL) +",
    ),
)
# In a comparison, something that looks like a duration, a time or an id may be the very point.
_IN_PROSE = re.compile(
    r"(?<![\w.])\d++(?:\.\d++)? ?(?:[mµn]?s|secs?|seconds?)\b"
    r"|\b(?=[a-f]*+\d)(?=\d*+[a-f])[\da-f]{8,}+\b"
    rf"|(?:{_DATE})?(?<!\d)\d\d:\d\d:\d\d\b"
    r"|\b(?i:(?:request|req|trace|session|run|job|correlation)[ _-]?id)[ =:'\"]{1,4}[\w-]+"
)
_VITEST_DURATION = re.compile(r" \d+ms$")
_SET = re.compile(r"\{([^{}]*+)\}")


def compares(content: str) -> bool:
    return bool(_COMPARISON.search(content))


def steady(content: str) -> str:
    if len(content) > _LINE_MAX:
        content = content[: _LINE_MAX // 2] + content[-_LINE_MAX // 2 :]
    for signs, pattern in _ALWAYS:
        if any(map(content.__contains__, signs)):
            content = pattern.sub("", content)
    if content.startswith("×"):
        content = _VITEST_DURATION.sub("", content)
    if not compares(content):
        content = _IN_PROSE.sub("", content)
    # Sets and maps print in an order that changes with each process.
    content = _SET.sub(lambda match: str(sorted(match[1].split(", "))), content)
    return content.strip("_=⎯ ")
