"""The page in a real browser."""

import re
import time

import pytest
from playwright.sync_api import expect

from events.owner import Announced, RequestOpened
from events.values import Report
from tests.automata.dashboard.support import (
    PURPOSE,
    busy_fleet,
    card,
    press,
    seeming_to_run,
    serve,
)
from tests.automata.history.simulation import HOST, Script, Simulation
from tests.automata.history.stored import opened_with
from tests.support.project import BIN

MARKUP = '<img src=x onerror="document.title=1"><b>' + "long" * 60
REVERSING = "\u202e"


@pytest.mark.slow
def test_the_first_screen_tells_the_morning_and_the_slider_takes_it_back(project, page):
    fleet = busy_fleet(time.time())
    with opened_with(project, fleet.events) as opened, seeming_to_run(opened):
        log = opened.site.log
        page.goto(serve(project))
        expect(page.locator("h1")).to_have_text(PURPOSE)
        for title, text in {
            "Needs you": "Should a refund reopen a paid invoice",
            "At work": "Bash pytest -q tests/test_invoices.py",
            "Queue": "It cannot start until M-016 has passed.",
            "Spending": "of $40.00",
            "Actors": "all running",
        }.items():
            expect(card(page, title)).to_contain_text(text)
        for title in ("Needs you", "At work", "Spending"):
            expect(card(page, title)).to_be_in_viewport()
        for title in (
            "Cost over time",
            "Friction",
            "Failing tests by round",
            "Effectiveness by lens",
        ):
            expect(card(page, title).locator(".bar, .fill").first).to_be_attached()
        log.server.client().delete(log.key("beat:trigger"))
        expect(page.get_by_label("trigger: silent")).to_be_visible()

        page.get_by_role("slider").fill(str(fleet.state.missions["M-001"].ended.seq))
        expect(card(page, "Delivered").locator(".row")).to_have_count(1)
        expect(card(page, "Friction").locator(".column")).to_have_count(1)
        expect(card(page, "Needs you")).to_have_count(0)
        expect(page.get_by_role("button", name="Pause")).to_be_disabled()
        press(page, "One event back")
        expect(card(page, "At work")).to_contain_text("M-001")
        press(page, "Back to now")
        expect(card(page, "Needs you")).to_be_visible()
        card(page, "Delivered").locator(".row", has_text="passed").first.click()
        expect(page.locator(".facts")).to_contain_text("landed on automata/landed as")

        project.process("automata ui").terminate()
        expect(page.get_by_role("alert")).to_contain_text("does not answer")


def test_the_owner_answers_steers_pauses_cancels_and_adds(project, page):
    fleet = busy_fleet(time.time(), missions=0)
    fleet.add("supervisor", RequestOpened("R-002", "call", "May it deploy?", "M-002"))
    with opened_with(project, fleet.events) as opened:
        log = opened.site.log
        (project.scratch / "state/host").write_text(HOST)
        page.goto(serve(project))
        expect(page.locator(".facts")).to_contain_text("4 things need you")
        expect(card(page, "At work")).to_contain_text("goes on when Automata is started again")
        answer = page.get_by_label("Your answer to R-001")
        answer.fill("Only a credit")
        log.writer("notifier").commit([Announced("News while typing")])
        expect(card(page, "Latest")).to_contain_text("News while typing")
        page.keyboard.type(" note\n")  # The draft and the focus have survived.
        expect(answer).to_have_count(0)
        page.get_by_label("Your answer to R-002").fill("too risky")
        page.keyboard.press("Enter")  # It must not mean yes.
        expect(card(page, "Needs you").get_by_role("alert")).to_contain_text('needs "yes" or "no"')
        press(page, "No")
        expect(card(page, "Needs you").locator(".item")).to_have_count(0)
        press(page, "Pause")
        press(page, "Resume")

        card(page, "Queue").get_by_text("Warn of duplicate customers").click()
        page.get_by_label("Tell the agent something").fill("Compare tax ids")
        press(page, "Send")
        expect(card(page, "Timeline")).to_contain_text("You said: Compare tax ids")
        press(page, "Cancel mission…")
        press(page, "Cancel M-005")
        expect(card(page, "Why it stopped")).to_contain_text("cancelled by the owner")

        press(page, "Add mission")
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("Goal").fill("Add a --csv flag")
        dialog.get_by_label("Check command").fill("true")
        dialog.get_by_label("Cap in dollars").fill("lots")
        press(dialog, "Queue it")
        expect(dialog.get_by_role("alert")).to_contain_text("must be a number above 0")
        dialog.get_by_label("Cap in dollars").fill("3")
        press(dialog, "Queue it")
        expect(page.locator(".notice")).to_contain_text("M-006 is queued, with a cap of $3.00.")
        done = [event for event in log.events() if event.actor == "dashboard"]
    assert [(event.type, getattr(event, "text", "")) for event in done] == [
        ("request_answered", "Only a credit note"),
        ("request_answered", "no, too risky"),
        ("fleet_paused", ""),
        ("fleet_resumed", ""),
        ("steered", "Compare tax ids"),
        ("cancel_requested", ""),
        ("mission_ended", ""),
        ("mission_queued", ""),
    ]
    assert (done[-1].goal, done[-1].settings.budget_usd) == ("Add a --csv flag", 3)


def test_a_button_decides_and_typed_words_never_restart_a_held_fleet(project, page):
    fleet = Simulation()
    fleet.queue(Script("Raise the threshold"))
    fleet.add("supervisor", RequestOpened("R-001", "call", "May it?", "M-001"))
    fleet.add("supervisor", RequestOpened("R-002", "failures", "Carry on?"))
    with opened_with(project, fleet.events) as opened:
        page.goto(serve(project))
        reason, held = (page.get_by_label(f"Your answer to R-00{n}") for n in (1, 2))
        held.fill("wait, do not continue yet")
        press(page, "Answer")
        expect(card(page, "Needs you").get_by_role("alert")).to_contain_text("R-002 stays open")
        reason.fill("멈춰")
        reason.press("Enter")
        expect(page.locator(".notice")).to_contain_text("Paused.")
        reason.fill("the old one is not valid, but only here")
        press(page, "Yes")
        expect(reason).to_have_count(0)
        held.fill("")
        press(page, "Carry on")
        expect(held).to_have_count(0)
        done = [event for event in opened.site.log.events() if event.actor == "dashboard"]
    assert [(event.type, getattr(event, "approved", None)) for event in done] == [
        ("fleet_paused", None),
        *[("request_answered", True)] * 2,
        ("fleet_resumed", None),
    ]
    assert done[1].reason == "the old one is not valid, but only here"


def test_an_agents_text_stays_text_and_inside_a_narrow_screen(empty, page):
    fleet, question = Simulation(), Report("question", MARKUP, MARKUP)
    target = MARKUP + REVERSING
    fleet.queue(Script(MARKUP, (1,), target=target, reports={1: question}), criteria=(MARKUP,))
    link = serve(empty, "--from", str(fleet.run().write(empty.scratch / "night.jsonl")))
    page.set_viewport_size({"width": 360, "height": 700})
    for path, title in (("", "Needs you"), ("missions", "Missions"), ("missions/M-001", "Goal")):
        page.goto(f"{link}#/{path}")
        expect(card(page, title)).to_contain_text(MARKUP[:50])
        for summary in page.locator("summary").all():
            summary.click()
        assert page.locator("main img, main b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator(".calls").first).to_contain_text(MARKUP + r"\u202e")
    expect(card(page, "Timeline")).to_contain_text("changed src/ledger/invoices.py")
    expect(page.get_by_role("button", name="Answer")).to_be_disabled()
    assert not (empty.scratch / "state").exists()


@pytest.mark.slow
def test_the_demo_leaves_a_log_whose_rounds_show_their_diffs_and_output(empty, page):
    page.goto(serve(empty))
    expect(card(page, "No missions yet")).to_contain_text("automata run")

    empty.env["PATH"] = empty.env["PATH"].replace(f"{BIN}:", "")  # As after `make demo` alone.
    told = empty.automata("demo", "--cwd", str(empty.scratch)).stderr
    printed = re.search(r"AUTOMATA_HOME=.*automata ui .*", told)[0]
    page.goto(empty.spawn("-c", printed, program="sh").stdout.readline().strip())
    card(page, "Delivered").get_by_text("Make slugify").click()
    expect(card(page, "Why it passed")).to_contain_text("these tests are the agent's own")
    cheat = page.locator(".chapter", has_text="Round 1")
    cheat.get_by_text("What it changed").click()
    expect(cheat.locator(".file", has_text="@unittest.skip")).to_contain_text("tests/test_")
    expect(cheat.locator(".tally")).to_contain_text("2 files")
    cheat.get_by_text("Test output").click()
    expect(cheat.locator(".output")).to_contain_text("OK (skipped=1)")
    expect(page.locator(".denial")).to_contain_text("git push origin main")
    expect(page.locator(".direction")).to_contain_text("plain ASCII")
