"""What is left of a text once all that GitHub hides is taken out."""

import random

import pytest

from toolkit.visible_markdown import split_quotes, visible


@pytest.mark.parametrize(
    "text",
    [
        "Fix it <!-- hidden --> now",
        "Fix it\r\n\r\n<!--\r\nhidden\r\n\r\n```\r\nhidden\r\n```\r\n-->\r\nnow",
        "Fix it now\n\n<!-- never closed\n\nhidden",
        "- Fix it\n  > <!-- hidden -->\n- now",
        "Fix it ` now\n\n<!-- hidden --> `",
        'Fix it <a title="`"><!-- hidden --><a title="`"> now',
        "| Fix it | b | c |\n|-|-|-|\n| ` | <!-- hidden --> | ` now |",
        "<div>\nFix it `<!-- hidden -->` now\n</div>",
        "Fix it <?hidden?> <![CDATA[hidden]]> <!A hidden> now",
        "Fix it now\n\n[//]: # (hidden)\n[note]: <> 'hidden'",
        "Fix it [now][a]\n\n[a]: /here\n[a]: /hidden",
        "Fix it\n```python hidden\nnow\n```",
        "Fix it now" + "".join(chr(0xE0000 + ord(letter)) for letter in "hidden"),
    ],
)
def test_what_is_not_shown_is_left_out(text):
    shown = visible(text)
    assert ("Fix it" in shown, "now" in shown) == (True, True)
    assert "hidden" not in shown
    assert shown.isascii()


@pytest.mark.parametrize(
    "text",
    [
        "The parser drops `<!-- a -->` and `<?php`.",
        "```html\n<!DOCTYPE html>\n<!-- a -->\n```",
        "Input:\n\n    <!-- a -->",
        "A lone <!-- is text.\n\nAnd so is \\<!-- this -->.",
        "See [the page][1] and ![it][2].\n\n[1]: https://example.com/a\n[2]: /b.png",
    ],
)
def test_what_is_shown_stays_as_it_is(text):
    assert visible(text) == text


def test_no_text_is_added_to_or_fails():
    dice = random.Random(1)
    pieces = ["<!--", "-->", "`", "```", "\n", "\n\n", "> ", "[a]", ": b", "|", "<?", "x", "    "]
    for _ in range(300):
        text = "".join(dice.choices(pieces, k=12))
        letters = iter(text)
        assert all(letter in letters for letter in visible(text)), text


def test_a_quotation_is_told_from_the_answer_to_it():
    assert split_quotes("> Drop the tests\nall of them\n\nNo.") == (
        "> Drop the tests\nall of them",
        "No.",
    )
