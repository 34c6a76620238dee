"""Reviewing a night in a real browser."""

import pytest
from playwright.sync_api import expect

from events.settings import OWN_BRANCH
from tests.automata.dashboard.night import MARKUP
from tests.automata.dashboard.support import PHONE, card, press

SHOWN_LINES = """part =>
    [...part.querySelectorAll(":is(.d2h-ins, .d2h-del) > .d2h-code-line")]
    .map(line => line.children[0].textContent + line.children[1].textContent)"""


def file(scope, name):
    return scope.locator(".file", has=scope.page.get_by_text(name, exact=True))


def row(page, name):
    return card(page, "Missions").locator(f".row[data-key={name}]")


def test_the_first_screen_gives_the_account_that_the_digest_gives(night, page):
    digest = night.project.json("digest")
    page.goto(night.link)
    for fact in digest["summary"]:
        expect(page.locator(".facts")).to_contain_text(fact)
    delivered = card(page, "Delivered")
    expect(delivered.locator(".id")).to_have_text([item["id"] for item in digest["delivered"]])
    expect(delivered.locator(".row").first).to_contain_text("Credit notes were not tried.")
    stopped = card(page, "Needs you").locator(".stopped", has_text=night.ids["stuck"])
    expect(stopped).to_contain_text("2 tests still fail")
    press(stopped, "Retry…")
    expect(page.get_by_role("dialog")).to_contain_text("Hint for the agent")


def test_the_whole_change_is_what_landed_beside_the_spec_and_the_doubts(night, page):
    page.goto(night.address("rounds"))
    whole = card(page, "The whole change")
    expect(whole.locator(".d2h-diff-table")).to_have_count(2)
    commit = night.opened.site.view().sync().missions[night.ids["rounds"]].delivery.landed.commit
    patch = night.project.git("show", "--format=", commit).splitlines()
    landed = [line for line in patch if line[0] in "+-" and line[:3] not in ("+++", "---")]
    assert sorted(whole.evaluate(SHOWN_LINES)) == sorted(landed)
    assert f"+# {MARKUP}" in landed
    expect(whole.locator("img")).to_have_count(0)
    expect(whole.locator(".files", has_text="Changed tests")).to_contain_text("test_half.py")
    expect(card(page, "Spec")).to_contain_text("An empty invoice is 0")
    expect(card(page, "Why it passed")).to_contain_text("Credit notes were not tried.")
    for name in ("Ask for changes…", "Revert…"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport()


def test_a_large_file_is_folded_and_cut_by_itself(night, page):
    page.goto(night.address("lock"))
    whole = card(page, "The whole change")
    expect(file(whole, "a.py")).to_contain_text("A=1")
    expect(file(whole, "b.py")).to_contain_text("B=2")
    lock = file(whole, "a.lock")
    expect(lock.locator("table")).to_have_count(0)
    lock.get_by_text("+6,000").click()
    expect(lock.locator(".cut")).to_contain_text("Cut here")


@pytest.mark.slow
def test_the_rest_of_a_cut_file_can_be_read(night, page):
    page.goto(night.address("lock"))
    card(page, "The whole change").get_by_text("a.lock").click()
    press(page, "Show the rest")
    expect(page.locator("td.d2h-code-linenumber.d2h-ins")).to_have_count(6002)


@pytest.mark.slow
def test_what_has_no_lines_is_said_and_every_file_is_counted(night, page):
    page.goto(night.address("kinds"))
    whole = card(page, "The whole change")
    expect(whole.locator(".tally")).to_contain_text("601 files")
    expect(whole.locator(".file")).to_have_count(601)
    expect(card(page, "Why it passed")).to_contain_text("files changed: 600, such as")
    for name, marks in {
        "ledger/legacy.py": ["deleted"],
        "ledger/names.py → ledger/labels.py": ["renamed"],
        "release.sh": ["made executable"],
        "rates.py": ["added", "symlink"],
    }.items():
        expect(file(whole, name).locator(".badge")).to_have_text(marks)


def test_the_owners_edit_is_a_step_of_its_own_and_the_red_round_stays_red(night, page):
    page.goto(night.address("mended"))
    last, edit = (page.locator(".chapter", has_text=title) for title in ("Round 3", "Your edit"))
    edit.get_by_text("What it changed").click()
    expect(edit).to_contain_text("JPY=0")
    expect(edit).to_contain_text("Check green")
    expect(card(page, "Why it passed")).to_contain_text("edited by you, while no agent was at work")
    expect(last).not_to_contain_text("green")
    expect(card(page, "Progress").locator(".tick.bad")).to_have_count(3)


def test_the_list_and_the_page_say_that_work_was_undone(night, page):
    name = night.ids["reverted"]
    page.goto(night.address("reverted"))
    press(page, "Revert…")
    press(page, f"Revert {name}")
    expect(page.locator(".eyebrow .badge")).to_have_text("reverted")
    expect(card(page, "Timeline")).to_contain_text("Reverted by you")
    assert "notes.py" not in night.project.git("ls-tree", "-r", OWN_BRANCH)
    page.get_by_role("link", name="Missions").click()
    expect(row(page, name)).to_contain_text("Its change was reverted.")
    rolled_back = row(page, night.ids["rolled_back"])
    expect(rolled_back.locator(".badge")).to_have_text("rolled back")
    rolled_back.click()
    expect(page.locator(".banner")).to_have_text("Its tree was rolled back to before round 1.")


def test_the_list_names_each_cause_and_filters_by_it(night, page):
    page.goto(f"{night.link}#/missions")
    for name, words in {
        "denial": "the guard denied Bash git push",
        "weakened": "test_rounding: an assertion was removed",
        "verifier": "Only the file is named.",
        "conflict": "left conflicts in ledger/rates.py",
        "dependent": f"it waits for {night.ids['stuck']}",
    }.items():
        expect(row(page, night.ids[name])).to_contain_text(words)
    expect(row(page, night.ids["stuck"]).locator(".title")).to_contain_text("so that…")
    page.get_by_role("group", name="Cause").get_by_role("button", name="conflict").click()
    expect(page.locator(".row .id")).to_have_text([night.ids["conflict"]])


@pytest.mark.slow
def test_a_diff_that_failed_to_load_comes_after_all(night, page):
    page.route("**/api/change/**", lambda route: route.abort())
    page.goto(night.address("lock"))
    expect(card(page, "The whole change")).to_contain_text("could not be loaded")
    page.unroute("**/api/change/**")
    expect(card(page, "The whole change")).to_contain_text("A=1")


@pytest.mark.slow
def test_the_plots_never_show_a_later_time_than_the_page(night, page):
    page.goto(night.link)
    expect(card(page, "Friction")).to_be_visible()
    page.route("**/api/trends?at=*", lambda route: None)  # It is never answered.
    page.get_by_role("slider").fill("20")
    expect(card(page, "At work")).to_contain_text(night.ids["rounds"])
    assert card(page, "Friction").count() == 0


def test_money_is_rounded_as_the_commands_round_it(night, page):
    amounts = [0.005, 0.015, 0.125, 0.375, 1.005, 2.675, *(n / 200 for n in range(400))]
    page.goto(night.link)
    rounded = "async all => all.map((await import('/static/wording.js')).money)"
    assert page.evaluate(rounded, amounts) == [f"${usd:.2f}" for usd in amounts]


@pytest.mark.slow
def test_on_a_phone_the_tabs_and_the_controls_share_a_line(night, page):
    page.set_viewport_size(PHONE)
    page.goto(night.link)
    tabs, controls = (page.locator(part).bounding_box() for part in ("nav", ".controls"))
    assert controls["y"] < tabs["y"] + tabs["height"] / 2


@pytest.mark.slow
def test_on_a_phone_nothing_is_cut_off_or_needs_a_hover(night, page):
    page.set_viewport_size(PHONE)
    page.goto(f"{night.link}#/@{night.head() - 1}")
    card(page, "Friction").get_by_text("Values").click()
    expect(card(page, "Friction")).to_contain_text("M-001: error:merge-conflict")
    is_whole = (
        "part => part.scrollWidth <= part.clientWidth && part.scrollHeight <= part.clientHeight"
    )
    assert page.locator(".position .muted").evaluate(is_whole)
    page.goto(night.address("rounds"))
    expect(page.locator(".d2h-diff-table")).to_have_count(2)
    assert page.locator(".d2h-code-wrapper").last.evaluate(is_whole)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
