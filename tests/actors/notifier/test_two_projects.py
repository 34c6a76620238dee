"""Two projects' apps in one Slack: nothing that is meant for one acts on the other."""

import re
from pathlib import Path

from automata.chat.manifest import app_name
from events.chat import ChatOpened, MessageReceived
from events.owner import CancelRequested, FleetPaused, MissionQueued, RequestOpened, Steered
from tests.actors.notifier.test_conversation import Story
from tests.support.project import wait_for

NOTE = {"bot_id": "B9", "user": "U9BOT", "metadata": {"event_type": "automata_note"}}


def test_each_project_has_a_command_of_its_own_that_slack_would_take():
    roots = ["/a/api", "/b/api", "/a/한글", "/a/A very_long name. For a: project"]
    commands = {f"/{app_name(Path(root))}" for root in roots}
    assert len(commands) == len(roots)
    assert all(re.fullmatch(r"/automata(-[a-z0-9]+)+", c) and len(c) <= 32 for c in commands)


def test_an_app_from_before_keeps_its_command_until_it_is_given_another():
    story = Story(ChatOpened("slack", "c"), ChatOpened("slack", "c", command="/automata-new"))
    story.say("pause")
    assert "`/automata resume`" in story.reply
    story.add(MessageReceived("k", "command", "U1", "pause", command="/shop"))
    story.react()
    assert "`/shop resume`" in story.reply
    assert story.say("/automata-other resume") == []


def test_a_command_or_a_message_that_may_be_another_projects_does_nothing(rig, services):
    def refusal(envelope):
        wait_for(lambda: envelope in services.acks)
        return (services.acks[envelope] or {}).get("text", "")

    printed = rig.project.automata("configure", "--slack-manifest").stdout
    ours = re.search(r"command: (\S+)", printed)[1]
    rig.connect()
    rig.begin_mission()
    rig.append(RequestOpened("R-001", "call", "May it?", "M-001"))
    (request,) = wait_for(lambda: services.posts("R-001"))
    assert rig.state().chat.talk.command == ours
    assert "Nothing was done" in refusal(services.command("cancel M-001", channel="C0THEIRS"))
    assert refusal(services.command("status")) == ""

    theirs = services.write("M-001 started", deliver=False, **NOTE)
    rig.kill()
    rig.connect()
    assert "Nothing was done" in refusal(services.command("cancel M-001"))
    for text in ("R-001 yes", "stop", "Add a flag"):
        services.write(text, theirs["ts"])
    services.write("<@U9BOT> R-001 yes")
    services.write("R-001 yes")
    services.write("Keep the name", request["thread_ts"])
    wait_for(lambda: rig.events(Steered) and rig.is_settled())
    assert len(services.posts("Several projects use this channel")) == 1
    assert (len(rig.events(MissionQueued)), rig.events(FleetPaused)) == (1, [])
    assert "R-001" in rig.state().requests

    services.write("<@U0BOT> R-001 no")
    services.write("Stop!")
    services.command("cancel M-001", name=ours, channel="C0THEIRS")
    wait_for(lambda: rig.events(CancelRequested) and rig.events(FleetPaused))
    assert rig.state().requests == {}
