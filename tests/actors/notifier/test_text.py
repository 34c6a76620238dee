import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.notifier.telegram import text_of
from adapters.chat.slack_markup import content_of, typed
from projections.text.chat_messages import Message
from tests.actors.notifier.loopback import why_too_big

PIECES = [
    "<!channel>",
    "<@U1>",
    "<https://a.example|b>",
    "@here",
    "&",
    "&lt;",
    "😀",
    "멈",
    "\x1b",
    "x\n",
]
RUNS = st.tuples(st.sampled_from(PIECES), st.sampled_from([1, 7, 599, 3000, 50_000]))
TEXTS = st.lists(RUNS, max_size=4).map(lambda runs: "".join(piece * n for piece, n in runs))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(TEXTS, min_size=1, max_size=3))
def test_any_text_stays_text_and_within_each_services_limits(parts):
    message = Message(tuple(parts), buttons=("Approve",), subject="R-001")
    content = content_of(message, ["U1"], "c")
    assert why_too_big(content) is None
    sections = [block["text"] for block in content["blocks"] if block["type"] == "section"]
    assert all(section["verbatim"] for section in sections)
    for text in (content["text"], *(section["text"] for section in sections)):
        assert not re.search(r"[<>\x1b]|&(?!amp;|lt;|gt;)", text)
    alert = text_of(message)
    assert len(alert.encode("utf-16-le")) <= 2 * 4096
    assert "@here" not in alert
    assert alert.endswith("`automata answer R-001 ...`")


def test_long_evidence_is_marked_as_cut_and_does_not_hide_the_gaps():
    message = Message(("passed", "e" * 9000, "Gaps"))
    assert text_of(message).endswith("(cut)\n\nGaps")
    assert content_of(message, [], "c")["blocks"][-1]["text"]["text"] == "Gaps"


@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        ("<@UBOT> fix a &lt; b &amp;&amp; c", "fix a < b && c"),
        ("edit <http://setup.py|setup.py>", "edit setup.py"),
        ("see <https://a.example/?x=1&amp;y=2>", "see https://a.example/?x=1&y=2"),
        ("see <https://a.example/1|this>", "see this (https://a.example/1)"),
        ("ask <@U2> in <#C1|dev>", "ask @U2 in #dev"),
        ("&amp;lt;", "&lt;"),
    ],
)
def test_the_owners_words_arrive_as_they_were_typed(sent, meant):
    assert typed(sent, "UBOT") == meant
