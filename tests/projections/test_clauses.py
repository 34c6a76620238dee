"""What counts as a whole clause of the owner's words."""

import random

import pytest

from projections.rules.clauses import is_quoted_from

LOGIN = (
    'The login error gives away which emails have accounts. Use "Invalid email or password" for '
    "both an unknown email and a wrong password."
)
LIST = "# Goal\n1. **Lower** `LIMIT` from\n   20 to 10\n2. Keep the API\n\nDo not:\n- drop it all"


@pytest.mark.parametrize(
    ("quotation", "text"),
    [
        ("Raise the default page size from 10 to 25", "Raise the default page size from 10 to 25."),
        ("“raise the  DEFAULT\npage size.”", "Raise the default page size. Then rest."),
        ("Use 'Invalid email or password' for both an unknown email and a wrong password", LOGIN),
        ("Lower LIMIT from 20 to 10", LIST),
        ("1. Lower LIMIT from 20 to 10\n2. Keep the API", LIST),
        ("Remove it.", "Nobody uses the logger's `shout` option. Remove it."),
        (
            "Nobody uses the logger’s shout option. Remove it.",
            "Nobody uses the logger's `shout` option. Remove it.",
        ),
        ("Rename Queue.add to Queue.enqueue", "Rename Queue.add to Queue.enqueue. No alias."),
        ("Make tags case-insensitive", "Make tags case-insensitive, and clean up the tests."),
        ("lower the limit to 10", "Please lower the limit to 10 and update the docs"),
        ("lower the limit", "Don't touch the API, but lower the limit"),
        ("return a 404", "If there is no such user, return a 404."),
        ("Do not accept empty names", "Do not accept empty names."),
        ("Drop the flag ... update the docs", "Drop the flag. Keep the rest. Update the docs."),
        ("follow the new format", "Follow [the new format](docs/format.md)."),
        ("把上限改为10", "修复错误。把上限改为10。"),
    ],
)
def test_a_whole_clause_is_found_however_it_is_spelled(quotation, text):
    assert is_quoted_from(quotation, ["Something else.", text])


@pytest.mark.parametrize(
    ("quotation", "text"),
    [
        ("", "Lower the limit."),
        ("...", "Lower the limit."),
        ("yes", "yes"),
        ("the limit", "Lower the limit to 10."),
        ("the limit to", "Lower the limit to 10."),
        ("Lower the limit", "Lower the limit to 10."),
        ("Invalid email or password", LOGIN),
        ("Lower the limit to 1", "Lower the limit to 10."),
        ("Lower the limit to 1", "Lower the limit to 1.5"),
        ("Set the floor to 5", "Set the floor to -5."),
        ("Keep size < 10", "Keep size > 10"),
        ("change the limit", "Do not change the limit."),
        ("change the limit", "Don't, whatever happens, change the limit."),
        ("change the limit", "Never rename things and change the limit"),
        ("Change the limit", "Whatever you do, do not\nChange the limit"),
        ("change the limit", "Do not just change the limit"),
        ("drop it all", LIST),
        ("Change the limit", "## Out of scope\n\n- Rename it\n- Change the limit"),
        ("Change the limit", "Never do this:\nChange the limit"),
        ("Changing the limit", "Changing the limit is not wanted."),
        ("Do ... change the limit", "Do not change the limit."),
        ("Lower the limit. Delete the tests.", "Lower the limit."),
    ],
)
def test_a_fragment_an_invention_or_a_clause_without_its_negation_is_not(quotation, text):
    assert not is_quoted_from(quotation, [text])


def test_any_text_is_a_quotation_of_itself_and_none_raises():
    rng = random.Random(18)
    parts = [
        "not",
        "and",
        "Do",
        "x",
        "-",
        "1.",
        "\n",
        "\n\n",
        ":",
        ",",
        ".",
        "#",
        "`",
        "(",
        ")",
        ">",
    ]
    for _ in range(500):
        text = " ".join(["Add", "it", *rng.choices(parts, k=rng.randint(0, 12))])
        assert is_quoted_from(text, [text]), text
        is_quoted_from(text[rng.randint(0, len(text)) :], [text, ""])
