"""A lost assertion is said to have become another only if that one took its place."""

from types import SimpleNamespace

import pytest

from toolkit.integrity.compare import find_weakenings


def tree(claims):
    body = "".join(f"    assert {claim}\n" for claim in claims)
    text = f"from app import *\n\ndef test_it():\n    r = get('/')\n{body}".encode()
    return SimpleNamespace(paths=lambda: ["test_a.py"], read={"test_a.py": text}.get)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (["r.status == 200"], ["r.body == 'x'"], ["`assert r.status == 200` removed"]),
        (["r.a == 1", "r.b == 2"], ["r.b == 2", "r.c == 1"], ["`assert r.a == 1` removed"]),
        (["LIMIT == 20"], ["LIMIT == 10"], ["`assert LIMIT == 20` became `assert LIMIT == 10`"]),
        (["f(1) == 3"], ["f(1, b=2) == 3"], ["`assert f(1) == 3` became `assert f(1, b=2) == 3`"]),
        (
            ["f(1) == 3", "f(2) == 4"],
            ["f(2) == 5"],
            ["`assert f(1) == 3` removed", "`assert f(2) == 4` became `assert f(2) == 5`"],
        ),
    ],
)
def test_a_deleted_assertion_is_described_as_deleted(old, new, said):
    assert [each.change for each in find_weakenings(tree(old), tree(new), ["test_a.py"])] == said
