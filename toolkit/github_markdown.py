"""Text that stays text in GitHub's Markdown, and sections within a pull request's template."""

import re
from collections.abc import Mapping

BREAK = "\u200b"  # It has no width. A backslash would stop neither a mention nor a keyword.
# Each place that needs one: a mention, a reference, HTML or an entity, a link, a fence, a task.
ACTIVE = re.compile(
    r"(?<=@)(?=\w)|(?<=#)(?=\d)|(?<=GH-)(?=\d)|(?<=/issues/)(?=\d)|(?<=/pull/)(?=\d)"
    r"|(?<=<)(?=[a-z/!?])|(?<=&)(?=#|\w+;)|(?<=\])(?=[(:])|(?<=``)(?=`)|(?<=~~)(?=~)"
    r"|(?<=\[)(?=[ x]\])",
    re.IGNORECASE,
)
HEADING = re.compile(r" {0,3}#{1,6}\s+(.*)|\*\*([^*]+)\*\*:?\s*$")
OPAQUE = re.compile(r"<!--.*?-->|^ {0,3}(```|~~~).*?^ {0,3}\1", re.DOTALL | re.MULTILINE)


def inert(text: str) -> str:
    """It reads the same, and notifies nobody, closes nothing, and hides or embeds nothing."""
    return ACTIVE.sub(BREAK, text)


def quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in inert(text).strip().splitlines())


def item(text: str) -> str:
    return "- " + re.sub(r"^(?=[#>])", BREAK, inert(" ".join(text.split())))


def within(template: str, sections: Mapping[str, str], headings: Mapping[str, str]) -> str:
    """The whole template, with each section under the first heading that its pattern finds.

    Without one, the first section goes before the template and any other after it.
    """
    lines = template.splitlines()
    blanked = OPAQUE.sub(lambda found: "\n" * found[0].count("\n"), "\n".join(lines)).split("\n")
    titles = {
        at: m[1] or m[2] or "" for at, line in enumerate(blanked) if (m := HEADING.match(line))
    }
    before: dict[int, list[str]] = {}  # By the line that they precede.
    for order, (name, text) in enumerate(sections.items()):
        fitting = (at for at, title in titles.items() if re.search(headings[name], title.lower()))
        under = next(fitting, None)
        following = (at for at in titles if under is not None and at > under)
        place = 0 if under is None and not order else next(following, len(lines))
        before.setdefault(place, []).extend(("", _marked(name, text), ""))
    merged = (part for at, line in enumerate([*lines, ""]) for part in (*before.get(at, ()), line))
    return "\n".join(merged).strip()


def with_sections(body: str, sections: Mapping[str, str]) -> str:
    """With the sections that `within` made brought up to date. People's edits around them stay."""
    for name, text in sections.items():
        start, _, end = _marked(name, "\0").partition("\n\0\n\n")
        head, found, rest = body.partition(start)
        if found and end in rest:
            body = head + _marked(name, text) + rest.partition(end)[2]
    return body


def _marked(name: str, text: str) -> str:
    return f"<!-- automata:{name} -->\n{text}\n\n<!-- /automata:{name} -->"
