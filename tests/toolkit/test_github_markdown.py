import random
import re

from toolkit.github_markdown import BREAK, inert, with_sections, within

PIECES = [*"@#1a <>!-[]():`~&;\n", "GH-", "/issues/", "closes ", "<!--", "```", "[x]"]
ACTIVE = re.compile(r"@\w|#\d|GH-\d|/issues/\d|<[a-z!/]|&#|\]\(|```|~~~|\[x\]")
HEADINGS = {"one": "summary", "two": "test"}


def test_any_text_reads_the_same_and_does_nothing():
    dice = random.Random(1)
    for _ in range(2000):
        text = "".join(dice.choices(PIECES, k=12))
        assert inert(text).replace(BREAK, "") == text
        assert not ACTIVE.search(inert(text))


def test_sections_go_under_real_headings_and_the_template_stays_whole():
    template = "<!--\n# Summary\n-->\n```\n# test\n```\n# Summary\nHint\n# Tests\n# Other"
    body = within(template, {"one": "ONE", "two": "TWO"}, HEADINGS)
    lines = [line for line in body.splitlines() if line and "automata:" not in line]
    assert lines[6:] == ["# Summary", "Hint", "ONE", "# Tests", "TWO", "# Other"]
    assert lines[:6] == template.splitlines()[:6]


def test_an_update_keeps_what_people_wrote_even_in_a_browser():
    body = within("- [ ] Agreed", {"one": "ONE", "two": "TWO"}, HEADINGS)
    edited = body.replace("[ ]", "[x]").replace("\n", "\r\n")
    updated = with_sections(edited, {"one": "NEW", "two": "TWO"})
    assert updated.split() == body.replace("[ ]", "[x]").replace("ONE", "NEW").split()
