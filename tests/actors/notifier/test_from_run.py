"""The whole conversation, with the real command line, server and Claude Code."""

import json
import os
import signal
import stat

import pytest

from tests.actors.notifier.loopback import (
    APP_TOKEN,
    BOT_TOKEN,
    CHANNEL,
    DM,
    OWNER,
    TELEGRAM_TOKEN,
    Services,
)
from tests.support.project import BARE, FIX, UNITTEST, Project, wait_for
from tests.support.script import always, bash, report, say, when


def reading(words, kind, reply=""):
    answer = {"structured": {"kind": kind, "reply": reply}}
    return {"match": {"prompt": ["wrote a chat message", words]}, "turns": [answer]}


@pytest.mark.slow
def test_run_asks_in_slack_waits_for_the_answer_and_tells_the_pass(project):
    project.model(
        reading("combien", "question", "Presque rien."),
        reading("the README", "unclear", "A mission, or a question?"),
        when("Use plus", bash(FIX), say("Fixed.")),
        always(report("question", "Plus or minus, <!channel>?")),
    )
    agent = project.scratch / "agent"
    agent.write_text(
        f'#!/bin/sh\nenv >> "{agent}.env"\nexec "{project.env["AUTOMATA_AGENT_CMD"]}" "$@"\n'
    )
    agent.chmod(0o700)
    project.env["AUTOMATA_AGENT_CMD"] = str(agent)
    with Services(posts_a_second=1, burst=3) as services:
        project.env |= services.slack_environment() | services.telegram_environment()
        services.telegram_throttles = 1
        test = f"env > ../test.env; {UNITTEST}"
        run = project.spawn(*project.run_arguments(*BARE, test=test))
        (request,) = wait_for(lambda: services.posts("R-001"))
        question, vague = services.write("Ça coûte combien ?"), services.write("the README")
        (answer,) = wait_for(lambda: services.posts("Presque rien."))
        (which,) = wait_for(lambda: services.posts("A mission, or a question?"))
        assert (answer["thread_ts"], which["thread_ts"]) == (question["ts"], vague["ts"])
        services.press(which, "New mission")
        wait_for(lambda: services.posts("Queued M-002"))
        assert run.poll() is None
        services.write("Use plus", request["thread_ts"])
        assert run.wait(60) == 0, run.log.read_text()

    (root,) = [message for message in services.posts() if "thread_ts" not in message]
    (passed,) = services.posts("M-001 passed")
    assert "Passed" in root["text"]
    assert passed["thread_ts"] == root["ts"]
    assert all(word in passed["text"] for word in ("Evidence", "Gaps", "calc.py", "$0."))
    assert not services.posts(f"<@{OWNER}>")  # Only the request did, until it was settled.
    assert services.violations == []
    alerts = [alert["text"].split()[:2] for alert in services.alerts]
    assert alerts == [["M-001", "started:"], ["R-001", "(M-001)"], ["M-001", "passed:"]]
    assert project.missions()["M-002"]["goal"] == "the README"
    exposed = [
        *((project.scratch / name).read_text() for name in ("agent.env", "test.env")),
        project.automata("log", "--json").stdout,
        json.dumps(project.requests()),
        run.log.read_text(),
    ]
    assert not [t for t in (BOT_TOKEN, APP_TOKEN, TELEGRAM_TOKEN) if t in "".join(exposed)]


@pytest.mark.slow
def test_run_works_while_slack_is_down_and_an_interrupt_keeps_the_outbox(project, services):
    project.model(always(report("question", "Which one?")))
    project.env |= services.slack_environment()
    services.down = True
    run = project.spawn(*project.run_arguments(*BARE))
    wait_for(lambda: "Waiting for your answer in Slack" in run.log.read_text())
    run.send_signal(signal.SIGTERM)
    assert run.wait(30) == 130
    assert "Traceback" not in run.log.read_text()
    assert "wait in the outbox for Slack" in run.log.read_text()
    project.assert_nothing_left()


@pytest.mark.slow
def test_configure_tries_the_tokens_keeps_them_private_and_refuses_a_second_workspace(
    project, services
):
    def configure(where, *flags, code, token=BOT_TOKEN):
        where.env["AUTOMATA_SLACK_API_URL"] = f"{services.url}/api"
        tokens = ("--slack-bot-token", token, "--slack-app-token", APP_TOKEN)
        return where.automata("configure", *tokens, "--slack-owner", OWNER, *flags, code=code)

    stored = project.home.rglob
    assert "invalid_auth" in configure(project, code=2, token="xoxb-wrong").stderr
    assert "/invite" in configure(project, "--slack-channel", "C0ELSE", code=2).stderr
    assert not list(stored("slack/*.toml"))

    keyboard, terminal = os.openpty()
    asking = project.spawn("configure", "--slack", stdin=terminal, start_new_session=True)
    typing = {"(xapp-...)": APP_TOKEN, "(xoxb-...)": BOT_TOKEN, "member ID)": OWNER, "[dm]": ""}
    for question, typed in typing.items():
        wait_for(lambda question=question: question in asking.log.read_text())
        os.write(keyboard, f"{typed}\n".encode())
    assert asking.wait(60) == 0, asking.log.read_text()
    os.close(keyboard)
    os.close(terminal)
    (path,) = stored("slack/*.toml")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert [message["channel"] for message in services.posts()] == [DM]

    other = Project(project.scratch, "other")
    other.commit({"README": ""})
    assert str(project.root) in configure(other, "--slack-channel", CHANNEL, code=2).stderr

    services.keeps_metadata = False
    found = {check["name"]: check for check in project.json("doctor", code=1)["checks"]}
    assert "metadata did not come back" in found["slack"]["text"]
