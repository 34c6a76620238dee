"""The page's actions, carried out by a real fleet with the real agent."""

import pytest
from playwright.sync_api import expect

from events.settings import OWN_BRANCH
from tests.automata.dashboard.support import card, press, serve
from tests.support.project import BARE, FIX, UNITTEST
from tests.support.script import always, bash, say, when

pytestmark = pytest.mark.slow
DOCUMENT = when("Say what it does", bash("echo '# It adds.' >> calc.py"), say("I said so."))


def queue(project, *flags):
    project.automata("mission", "add", "--goal", "Fix add", "--test", UNITTEST, *BARE, *flags)


def ask_for_changes(page):
    press(page, "Ask for changes…")
    page.get_by_label("What should change").fill("Say what it does")
    press(page, "Send it back")


def test_a_denied_mission_is_mended_by_hand_retried_and_sent_back(project, page):
    project.model(DOCUMENT, always(bash("git push origin main")))
    queue(project, "--stagnation", "2")
    project.automata("start", "--drain", code=1)
    assert "git push origin main" in project.automata("mission", "list", "--cause", "denial").stdout
    assert project.json("mission", "list", "--cause", "conflict")["missions"] == []
    (calc,) = (project.scratch / "state").rglob("M-001/calc.py")
    calc.write_text("def add(a, b):\n    return a + b\n")

    page.goto(serve(project))
    expect(card(page, "Needs you")).to_contain_text("the guard denied Bash git push")
    press(page, "Retry…")
    press(page, "Retry")
    expect(page.locator(".notice")).to_contain_text("M-001 is back in the queue.")
    press(page.locator(".notice"), "Start…")
    expect(page.get_by_role("dialog")).to_contain_text("takes up M-001")
    press(page, "Start")
    expect(card(page, "Delivered")).to_be_visible(timeout=120_000)
    expect(page.locator("header .status")).to_have_text("Not running")
    card(page, "Delivered").get_by_text("Fix add").click()
    expect(card(page, "Why it passed")).to_contain_text("edited by you")
    expect(page.locator(".chapter", has_text="Your edit")).to_contain_text("Check green")
    expect(card(page, "The whole change")).to_contain_text("return a + b")
    shown = project.git("show", "--format=", OWN_BRANCH)
    assert project.automata("mission", "diff", "M-001").stdout.strip() == shown

    ask_for_changes(page)
    expect(page.locator(".notice")).to_contain_text("M-002 is queued")
    project.automata("start", "--drain")
    assert project.git("show", f"{OWN_BRANCH}:calc.py").endswith("a + b\n# It adds.")


def test_a_start_that_is_refused_says_why(project, page):
    project.model(always(bash(FIX)))
    queue(project)
    page.goto(serve(project))
    expect(page.locator(".banner")).to_contain_text("not running, and 1 mission waits")
    project.write({".automata/config.toml": "max_lops = 3\n"})
    press(page, "Start…")
    press(page, "Start")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("max_lops")


def test_a_stopped_run_is_resumed_with_a_hint(project, page):
    project.model(when("Use a plus", bash(FIX), say("Done.")), always(say("No idea.")))
    project.run(*BARE, "--max-loops", "1", expect="exhausted")
    page.goto(serve(project))
    press(page, "Retry…")
    page.get_by_label("Hint for the agent").fill("Use a plus")
    press(page, "Retry")
    expect(card(page, "Delivered")).to_contain_text("M-001", timeout=120_000)
    assert "a + b" in project.read("calc.py")


def test_work_on_a_branch_is_reopened_and_then_shown_whole(project, page):
    project.model(DOCUMENT, always(bash(FIX)))
    queue(project, "--deliver", "branch")
    project.automata("start", "--drain")
    page.goto(f"{serve(project)}#/missions/M-001")
    expect(page.locator(".facts")).to_contain_text("on the branch automata/M-001-fix-add")
    ask_for_changes(page)
    expect(page.locator(".notice")).to_contain_text("M-001 is reopened")
    project.automata("start", "--drain")
    commit = project.git("rev-parse", "automata/M-001-fix-add")
    whole = card(page, "The whole change")
    expect(whole).to_contain_text(f"as delivered in {commit[:8]}")
    expect(whole.locator(".tally")).to_have_text("1 file+2−1")
    expect(card(page, "Timeline")).not_to_contain_text("Your edit")


def test_a_run_is_rolled_back_and_restored_and_sent_back_once_committed(project, page):
    project.model(always(bash(FIX)))
    project.run(*BARE)
    page.goto(f"{serve(project)}#/missions/M-001")
    expect(card(page, "The whole change")).to_contain_text("return a + b")
    press(page, "Roll back…")
    press(page, "Roll back")
    expect(page.locator(".eyebrow .badge")).to_have_text("rolled back")
    assert "a - b" in project.read("calc.py")
    press(page, "Undo the rollback…")
    press(page, "Undo the rollback")
    expect(page.locator(".eyebrow .badge")).to_have_text("passed")
    ask_for_changes(page)
    expect(page.get_by_role("dialog")).to_contain_text("is not committed (calc.py)")
    project.commit({}, "Fix add")
    press(page, "Send it back")
    expect(page.locator(".notice")).to_contain_text("M-002 is queued")


def test_a_raised_cap_holds_for_the_start_from_the_page(project, page):
    project.model(always(bash(FIX)))
    project.env["AUTOMATA_DAILY_BUDGET_USD"] = "5"
    project.automata("start", "--drain")
    queue(project)
    project.automata("budget", "40")
    page.goto(serve(project))
    press(page, "Start…")
    press(page, "Start")
    expect(card(page, "Delivered")).to_be_visible(timeout=120_000)
    expect(card(page, "Spending")).to_contain_text("of $40.00")
