"""Real slack-bolt in the real notifier, against a Slack that misbehaves as the real one may."""

import json
import re
import threading
from collections import Counter
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from actors.notifier.slack.poster import SlackPoster
from actors.runtime.port import LogPort
from adapters.chat.access import SlackAccess
from adapters.chat.slack_api import SlackApi
from events.chat import ChatHealthChanged, ChatOpened, MessageReceived
from events.owner import Announced, FleetPaused, RequestAnswered, RequestOpened, Steered
from tests.actors.notifier.loopback import (
    BOT_TOKEN,
    CHANNEL,
    OWNER,
    STRANGER,
    HangUpError,
    buttons_of,
)
from tests.actors.notifier.rig import STEPS, exchange_under_kills
from tests.actors.notifier.test_conversation import Story
from tests.support.project import wait_for
from toolkit.errors import SetupError


def test_nothing_is_lost_or_doubled_when_the_notifier_is_killed_at_each_step(rig):
    seen = exchange_under_kills(rig, count=28, kills=len(STEPS))
    assert set(seen["kills"]) == set(STEPS)
    assert seen["heard"] == Counter(f"in {number}" for number in range(28))
    assert seen["told"] == [f"out {number}" for number in range(28)]
    assert (seen["replies"], seen["threads"]) == (28, 1)


def test_only_the_owner_is_obeyed_once_each_time_and_a_deleted_thread_loses_no_request(
    rig, services
):
    rig.project.env |= {"SLACK_CLIENT_ID": "1", "SLACK_CLIENT_SECRET": "of another app"}
    rig.append(Announced("from before Slack"))
    rig.connect()
    rig.begin_mission()
    rig.append(RequestOpened("R-001", "call", "May it? <!channel>", "M-001", call="k"))
    (request,) = wait_for(lambda: services.posts("R-001"))
    thread = request["thread_ts"]
    assert "<!channel>" not in json.dumps(request)

    ignored = [
        services.press(request, "Approve", user=STRANGER),
        services.command("pause", user=STRANGER),
        services.publish(services.write("yes", thread, user=STRANGER, deliver=False)),
        services.publish(services.write("yes", thread, bot_id="B9", deliver=False)),
        services.publish(services.write("yes", thread, subtype="message_changed", deliver=False)),
        services.publish(services.write("pause", channel="C0ELSE", deliver=False)),
    ]
    wait_for(lambda: all(name in services.acks for name in ignored))
    assert rig.events(MessageReceived) == []

    showing = dict(request)
    services.press(showing, "Deny")
    services.press(showing, "Approve")
    wait_for(lambda: services.posts("first answer counts") and not buttons_of(request))
    assert [(a.request, a.approved) for a in rig.events(RequestAnswered)] == [("R-001", False)]
    assert "Denied" in request["text"]

    (first,) = services.sockets
    first.send_json({"type": "disconnect", "reason": "refresh_requested"})
    wait_for(lambda: services.sockets and first not in services.sockets)
    steer = services.write(f"a &lt; b, not {BOT_TOKEN}", thread)
    services.command("pause")
    wait_for(lambda: services.posts("Paused") and rig.is_settled())
    posted = len(services.posts())
    rig.kill()
    rig.connect()
    again = services.publish(steer)
    wait_for(lambda: again in services.acks and rig.is_settled())
    assert [event.text for event in rig.events(Steered)] == ["a < b, not [redacted]"]
    assert len(rig.events(FleetPaused)) == 1
    assert len(services.posts()) == posted
    assert rig.events(ChatHealthChanged) == []
    assert not services.posts("before Slack")

    services.messages[:] = [
        m for m in services.messages if thread not in (m["ts"], m.get("thread_ts"))
    ]
    rig.append(RequestOpened("R-002", "question", "Still there?", "M-001"))
    (homeless,) = wait_for(lambda: services.posts("Still there?"))
    services.write("Use UTC", homeless["ts"])
    wait_for(lambda: services.posts("Noted for R-002"))


def test_a_post_that_could_not_be_recorded_is_not_made_again(services, monkeypatch):
    monkeypatch.setattr("actors.notifier.slack.poster.SETTLE_SECONDS", 0)
    story, failures = Story(ChatOpened("slack", "c")), [SetupError("the server is away")]

    def commit(events, cause):
        if failures:
            raise failures.pop()
        story.add(*events)

    log = SimpleNamespace(event=story.log.get)
    view = SimpleNamespace(state=story.state, lock=nullcontext(), sync=lambda: None)
    port = LogPort(view, lambda: SimpleNamespace(commit=commit), threading.Event())
    api = SlackApi(SlackAccess(BOT_TOKEN, "", (OWNER,), CHANNEL, f"{services.url}/api/"))
    poster = SlackPoster(SimpleNamespace(log=log), port, api, lambda: None)
    story.add(Announced("once"))
    with pytest.raises(SetupError):
        poster.step()
    poster.step()
    assert (len(services.posts("once")), story.state.chat.slack.outbox) == (1, {})


def test_an_outage_shows_in_status_and_is_caught_up_with(rig, services):
    def lose_one_answer(step):
        if step == "post stored":
            services.on_step = lambda _: None
            raise HangUpError

    rig.connect()
    services.down = True
    services.drop_sockets()
    rig.append(Announced("told late"))
    services.write("status", deliver=False)
    wait_for(lambda: {"sending", "listening"} <= rig.state().chat.slack.troubles.keys())
    text = rig.project.automata("status").stdout
    assert "Slack is down" in text
    assert re.search(r"1 message.* in the outbox", text)

    services.on_step, services.down = lose_one_answer, False
    wait_for(lambda: services.posts("No missions yet") and rig.is_settled())
    wait_for(lambda: not rig.state().chat.slack.troubles)
    assert len(services.posts("told late")) == 1
    assert rig.project.json("status")["chat"] == {
        "slack": {"ok": True, "troubles": {}, "outbox": 0}
    }
