import pytest

from toolkit.checkouts.relocation import Relocation


@pytest.mark.parametrize(
    "expected",
    [
        "cp OWNERS/.env .",
        "npm ci && cp -r 'OWNERS/data' TREE/data && cd TREE",
        "cat OWNERS/.env > TREE/.env",
        "ln -sf OWNERS/.env .env",
        "ln -s TREE/data data",
        "cp a TREE/b 2>/dev/null; pytest TREE/tests -q",
    ],
)
def test_what_a_command_copies_from_the_owners_checkout_is_still_taken_from_there(
    tmp_path, expected
):
    (tmp_path / "data").mkdir()
    (tmp_path / ".env").touch()
    command = expected.replace("OWNERS", str(tmp_path)).replace("TREE", str(tmp_path))
    moved = Relocation({str(tmp_path): "TREE"}, copies=True).command(command, {})
    assert moved.replace(str(tmp_path), "OWNERS") == expected
