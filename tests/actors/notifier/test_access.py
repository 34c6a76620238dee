import pytest

from automata.chat import access as chat_access
from toolkit.errors import SetupError

VALUES = {"bot_token": "xoxb-secret", "app_token": "xapp-1-A1-secret", "owners": "U1, U2"}


@pytest.fixture(autouse=True)
def _own_config(tmp_path, monkeypatch):
    monkeypatch.setattr(chat_access, "user_config_dir", lambda: tmp_path / "config")


def test_the_tokens_of_the_users_own_bot_do_not_switch_slack_on():
    assert chat_access.slack_access("w", {"SLACK_BOT_TOKEN": "x", "SLACK_APP_TOKEN": "y"}) is None


def test_the_tokens_of_the_users_own_bot_do_not_displace_the_stored_ones():
    chat_access.store_slack("w", VALUES)
    own = {"SLACK_BOT_TOKEN": "xoxb-own", "SLACK_APP_TOKEN": "malformed"}
    assert chat_access.slack_access("w", own) == chat_access.access_from(VALUES)


def test_the_environment_goes_before_the_stored_file_however_that_was_saved():
    chat_access.store_slack("w", VALUES)
    path = chat_access.slack_file("w")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    access = chat_access.slack_access("w", {"AUTOMATA_SLACK_BOT_TOKEN": "xoxb-newer\n"})
    assert (access.bot_token, access.owners, access.channel) == ("xoxb-newer", ("U1", "U2"), "")
    assert "secret" not in repr(access)


def test_the_owners_may_be_written_as_a_list():
    chat_access.store_slack("w", VALUES | {"owners": ["U1", "U2"]})
    assert chat_access.slack_access("w", {}).owners == ("U1", "U2")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"chanel": "C1"}, "Did you mean channel"),
        ({"owners": "@alice"}, "member ids"),
        ({"bot_token": "xapp-1-A1-secret"}, "begins xoxb-"),
    ],
)
def test_a_mistake_is_named_without_quoting_a_token(change, named):
    chat_access.store_slack("w", VALUES | change)
    with pytest.raises(SetupError, match=named) as refusal:
        chat_access.slack_access("w", {})
    assert "secret" not in str(refusal.value).replace(str(chat_access.slack_file("w")), "")


def test_an_app_serves_one_workspace_until_that_lets_go_or_is_gone(tmp_path):
    access = chat_access.access_from(VALUES)
    second_token = chat_access.access_from(VALUES | {"app_token": "xapp-1-A1-other"})
    chat_access.claim_app(access, "one", tmp_path)
    with pytest.raises(SetupError, match="already serves"):
        chat_access.claim_app(second_token, "two", tmp_path / "gone")
    chat_access.forget_slack("one")
    chat_access.claim_app(access, "two", tmp_path / "gone")
    chat_access.claim_app(access, "three", tmp_path)
