"""Getting a night going again in a real browser."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from events.causes.evidence import BehaviourChanged
from events.causes.requests import CallAsked
from events.owner import BudgetChanged, FleetPaused, FleetResumed, RequestAnswered, RequestOpened
from events.pulls import PullOpened
from tests.automata.dashboard.support import PHONE, card, keep_beating, press, serve
from tests.automata.history.simulation import Script, Simulation
from toolkit.integrity.weakening import Weakening


def status(page):
    return page.locator("header .status")


def types(events):
    return [event.type for event in events]


def test_a_stopped_mission_is_retried_with_a_hint_more_rounds_and_a_higher_cap(night, page):
    page.set_viewport_size(PHONE)
    page.goto(night.address("retried"))
    before = night.head()
    press(page, "Retry…")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_label("Most rounds")).to_have_value("4")
    dialog.get_by_label("Hint for the agent").fill("Read it in pages")
    dialog.get_by_label("Cap in dollars").fill("lots")
    press(dialog, "Retry")
    expect(dialog.get_by_role("alert")).to_contain_text("“Cap in dollars” must be a number")
    dialog.get_by_label("Cap in dollars").fill("$15")
    press(dialog, "Retry")
    expect(page.locator(".eyebrow .badge")).to_have_text("queued")
    hint, resumed = night.since(before)
    assert hint.text == "Read it in pages"
    assert (resumed.settings.max_loops, resumed.settings.budget_usd) == (4, 15)


@pytest.mark.slow
def test_a_mission_whose_dependency_was_cancelled_is_retried_without_it(night, page):
    page.goto(night.address("orphan"))
    press(page, "Retry…")
    expect(page.get_by_role("dialog")).to_contain_text(f"without {night.ids['cancelled']}")
    press(page, "Retry")
    expect(page.locator(".eyebrow .badge")).to_have_text("queued")
    assert not night.opened.site.view().sync().missions[night.ids["orphan"]].queued.depends_on


@pytest.mark.slow
def test_asking_for_changes_queues_the_owners_words_with_the_goal(night, page):
    page.goto(night.address("revised"))
    press(page, "Ask for changes…")
    page.get_by_label("What should change").fill("Accept spaces in the number")
    press(page, "Send it back")
    page.locator(".facts > span", has_text="followed by").get_by_role("link").click()
    expect(page.locator("h1")).to_have_text("Accept spaces in the number")
    expect(card(page, "Goal")).to_contain_text("Validate IBAN check digits")


def test_a_double_click_is_one_action(night, page):
    call = CallAsked("network", "Bash", "echo `date`")
    night.add(*(RequestOpened(f"R-10{n}", "call", call, night.ids["denial"]) for n in (1, 2)))
    page.goto(night.address("denial"))
    expect(page.locator("pre.call").first).to_have_text("echo `date`")
    before = night.head()
    for name, done in (
        ("Yes", page.get_by_label("R-101")),
        ("Pause", page.get_by_text("Running", exact=True)),
    ):
        button = page.get_by_role("button", name=name, exact=True).first
        button.click()
        expect(done).to_have_count(0)
        page.mouse.down(click_count=2)  # The second half, once the page has changed under it.
        page.mouse.up(click_count=2)
    press(page, "No")
    press(page, "Resume")
    expect(status(page)).to_have_text("Running")
    assert [(event.type, getattr(event, "approved", None)) for event in night.since(before)] == [
        ("request_answered", True),
        ("fleet_paused", None),
        ("request_answered", False),
        ("fleet_resumed", None),
    ]


def test_the_header_says_that_the_days_cap_is_spent_and_it_can_be_raised(night, page):
    night.add(BudgetChanged(0.01))
    page.goto(f"{night.link}#/missions")
    expect(status(page)).to_have_text("Daily cap spent")
    press(page, "Raise the cap…")
    page.get_by_label("Cap for the day").fill("$60")
    press(page, "Set the cap")
    expect(status(page)).to_have_text("Running")
    expect(page.locator(".notice")).to_contain_text("The day's cap is $60.00.")


@pytest.mark.slow
def test_the_header_says_that_the_fleet_is_held_or_stopped(night, page):
    log = night.opened.site.log
    night.add(
        RequestOpened("R-201", "account", "Invalid key"), RequestOpened("R-202", "failures", "?")
    )
    page.goto(f"{night.link}#/missions")
    expect(status(page)).to_have_text("Account trouble")
    expect(page.locator(".banner").first).to_contain_text("Invalid key")
    night.add(RequestAnswered("R-201", "yes", True))
    expect(status(page)).to_have_text("Held after failures")
    night.add(RequestAnswered("R-202", "yes", True), FleetPaused())
    log.server.client().delete(*log.server.client().keys(log.key("beat:*")))
    try:
        expect(status(page)).to_have_text("Not running, and paused")
    finally:
        keep_beating(log)
        night.add(FleetResumed())


@pytest.mark.slow
def test_a_suspended_server_reads_as_disconnected_until_it_is_back(night, page):
    page.goto(night.link)
    expect(status(page)).to_have_text("Running")
    server = night.project.process("automata ui")
    server.suspend()
    try:
        expect(status(page)).to_have_text("Disconnected")
    finally:
        server.resume()
    expect(status(page)).to_have_text("Running")


@pytest.mark.slow
def test_pressing_again_after_a_lost_reply_queues_one_mission(night, page):
    night.add(BudgetChanged(55.0))
    page.goto(night.link)
    page.evaluate("""() => {
        const real = fetch;
        window.fetch = async (address, options) => {
            const reply = await real(address, options);
            if (!address.endsWith("/act")) return reply;
            window.fetch = real;
            throw new TypeError("The reply is lost");
        };
    }""")
    before = night.head()
    press(page, "Add mission")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Goal").fill("Add a --csv flag")
    dialog.get_by_label("Check command").fill("true")
    dialog.get_by_label("Cap in dollars").fill("$5")
    press(dialog, "Queue it")
    expect(dialog.get_by_role("alert")).to_contain_text("No reply came")
    press(dialog, "Queue it")
    notice = page.locator(".notice")
    expect(notice).to_contain_text(
        "a cap of $5.00. The fleet's API account pays, up to $55.00 a day"
    )
    assert types(night.since(before)) == ["mission_queued"]
    box = notice.bounding_box()
    assert box["y"] + box["height"] <= page.locator(".slider").bounding_box()["y"] + 1


def test_a_test_change_request_has_its_whole_diff_on_the_card(night, page):
    page.goto(night.link)
    request = page.locator(".item", has_text="A change to the tests")
    expect(request.locator(".d2h-del").last).to_contain_text("assert total([]) == 0")
    expect(request.locator(".name")).to_have_text(["tests/test_invoices.py"])
    expect(request).not_to_contain_text("`")
    scrolling = """item => [...item.querySelectorAll(".said, .file, .d2h-code-wrapper")]
        .filter(part => part.scrollHeight > part.clientHeight + 1).length"""
    assert request.evaluate(scrolling) == 0


def test_a_question_of_money_names_the_amount_and_cancelling_names_the_dependents(night, page):
    page.goto(night.address("budget"))
    expect(card(page, "Needs you")).to_contain_text("$3.00 more, up to $6.20")
    page.goto(night.address("stuck"))
    press(page, "Cancel mission…")
    expect(page.get_by_role("dialog")).to_contain_text("Print the rate on each statement")


@pytest.mark.slow
def test_the_export_of_a_killed_fleet_does_not_look_healthy(empty, page):
    fleet = Simulation()
    fleet.queue(Script("Cut off"))
    fleet.run(lambda: fleet.state.missions["M-001"].effect.turn_live)
    page.goto(serve(empty, "--from", str(fleet.write(empty.scratch / "killed.jsonl"))))
    expect(status(page)).to_have_text("Exported log, ends mid-work")
    expect(card(page, "At work").locator(".badge")).to_have_text("interrupted")


@pytest.mark.slow
def test_a_pull_request_is_linked_and_changed_behaviour_comes_first(empty, page):
    fleet = Simulation(plan=False, trigger=False)
    name = fleet.queue(Script("Round half to even"))
    ended = fleet.run().state.missions[name].ended
    weakening = Weakening("tests/test_totals.py", "test_half", "0.13 became 0.12")
    changed = BehaviourChanged(weakening, "Round half to even", "The goal asks for it.")
    fleet.events[ended.seq - 1] = replace(ended, evidence=(changed, *ended.evidence))
    fleet.add("notifier", PullOpened(name, 7, "https://example.com/ledger/pull/7", ended.seq))
    link = serve(empty, "--from", str(fleet.write(empty.scratch / "night.jsonl")))
    page.goto(f"{link}#/missions/{name}")
    expect(page.locator(".findings").first).to_contain_text("0.13 became 0.12")
    request = page.get_by_role("link", name="pull request #7, open")
    expect(request).to_have_attribute("href", "https://example.com/ledger/pull/7")
