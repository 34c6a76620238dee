"""What a service will never take holds up nothing else. What it may take later is not lost."""

import threading
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from actors.notifier.slack.poster import SlackPoster
from actors.notifier.telegram import TelegramPoster
from actors.runtime.port import LogPort
from adapters.chat.access import ServiceError, SlackAccess, TelegramAccess
from adapters.chat.slack_api import SlackApi
from events.chat import ChatOpened
from events.owner import Announced, MissionQueued, RequestAnswered, RequestOpened
from events.settings import Settings
from tests.actors.notifier.loopback import BOT_TOKEN, CHANNEL, OWNER, TELEGRAM_TOKEN, buttons_of
from tests.actors.notifier.test_conversation import STARTED, Story


def site_and_port(story):
    log, stopping = SimpleNamespace(event=story.log.get), threading.Event()
    stopping.set()  # So that edits are not spaced out.
    view = SimpleNamespace(state=story.state, lock=nullcontext(), sync=lambda: None)
    writer = SimpleNamespace(commit=lambda events, cause: story.add(*events))
    return SimpleNamespace(log=log), LogPort(view, lambda: writer, stopping)


@pytest.fixture
def tell(services, monkeypatch):
    """Adds events, and runs the real poster until it has nothing left to do."""
    monkeypatch.setattr("actors.notifier.slack.poster.SETTLE_SECONDS", 0)
    story = Story(ChatOpened("slack", "c"))
    api = SlackApi(SlackAccess(BOT_TOKEN, "", (OWNER,), CHANNEL, f"{services.url}/api/"))
    poster = SlackPoster(*site_and_port(story), api, lambda: None)

    def tell(*events):
        story.add(*events)
        assert not all(poster.step() for _ in range(20))

    return tell


@pytest.mark.parametrize("piece", ["한", "😀", "é&", "a"])
def test_a_long_request_in_any_script_is_posted_and_edited(tell, services, piece):
    tell(RequestOpened("R-001", "overage", piece * 3900))
    tell(RequestAnswered("R-001", "yes", True))
    (request,) = services.posts()
    assert request["blocks"][-1]["text"]["text"] == "Approved (owner): yes"
    assert services.violations == []


@pytest.mark.parametrize("code", ["msg_too_long", "block_mismatch", "new_in_2030"])
def test_an_edit_that_is_always_refused_jams_no_later_one(tell, services, code):
    tell(RequestOpened("R-001", "overage", "One?"), RequestOpened("R-002", "overage", "Two?"))
    first, second = services.posts()
    services.refusal = lambda asked: asked.get("ts") == first["ts"] and code
    tell(RequestAnswered("R-001", "no"), RequestAnswered("R-002", "no"))
    assert "Denied" in second["text"]
    assert not buttons_of(second)


def test_a_post_that_is_always_refused_gives_way_to_a_line_that_says_so(tell, services):
    services.refusal = lambda asked: "poison" in asked["text"] and "new_in_2030"
    poisoned = MissionQueued("M-001", "poison", Settings())
    tell(
        poisoned, STARTED[1], RequestOpened("R-001", "call", "poison?", "M-001"), Announced("Next")
    )
    root, request, later = services.posts()
    assert request["text"].startswith(f"<@{OWNER}> A message about R-001 was refused (new_in_2030)")
    assert (request["thread_ts"], later["text"]) == (root["ts"], "Next")


@pytest.mark.parametrize("code", ["internal_error", "token_revoked", "restricted_action"])
def test_a_post_waits_whole_while_slack_takes_none(tell, services, code):
    services.refusal = lambda _: code
    with pytest.raises(ServiceError, match=code):
        tell(Announced("Kept"))
    services.refusal = lambda _: None
    tell()
    assert [post["text"] for post in services.posts()] == ["Kept"]


def test_an_alert_that_telegram_always_refuses_jams_no_later_one(services):
    story = Story(ChatOpened("telegram", "t"))
    poster = TelegramPoster(
        *site_and_port(story), TelegramAccess(TELEGRAM_TOKEN, "1", services.url)
    )
    services.refusal = lambda asked: "poison" in asked["text"] and "text is invalid"
    story.add(RequestOpened("R-001", "overage", "poison"), RequestOpened("R-002", "overage", "Ok?"))
    assert [poster.step() for _ in range(3)] == [True, True, False]
    assert [alert["text"][:21] for alert in services.alerts] == [
        "A message about R-001",
        "R-002 needs you:\nOk?\n",
    ]
