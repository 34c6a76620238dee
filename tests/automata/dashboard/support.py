"""A fleet's history to look at, its dashboard, and a browser."""

import random
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from actors.runtime.actor import beat
from automata.dashboard.pages import PER_HOST
from automata.fleet.roster import NAMES
from events.purpose import PurposeStated
from events.values import Report
from projections.purpose import Purpose
from tests.automata.history.simulation import HOST, Script, Simulation, random_script

PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
BROWSERS = {name: next(filter(None, map(shutil.which, on)), None) for name, on in PROGRAMS.items()}
PHONE = {"width": 360, "height": 700}
PURPOSE = "Make the invoicing library correct, fast and pleasant to build on."
GOALS = (
    "Round line totals half to even",
    "Reject invoices that mix currencies",
    "Keep tax rates as decimals",
    "Number credit notes without gaps",
    "Parse ISO 8601 payment terms",
    "Cache exchange rates for a day",
    "Stream large statements",
    "Validate IBAN check digits",
    "Apply discounts before tax",
    "Make imports idempotent",
    "Name the line of a bad CSV row",
    "Support zero-decimal currencies",
    "Prorate mid-month upgrades",
    "Send one reminder per overdue invoice",
)


def busy_fleet(now, missions=14):
    """Ends at about `now` with two at work, one waiting for the owner, and two queued."""
    rng, fleet = random.Random(11), Simulation(workers=2, daily_budget_usd=40.0)
    fleet.add("cli", PurposeStated(PURPOSE))
    fleet.state.purpose = Purpose()  # Kept from the supervisor, since no planner is scripted.
    for number in range(missions):
        script = random_script(rng, GOALS[number % len(GOALS)], calls=12)
        fleet.queue(script, source=rng.choice(("owner", "planner")))
        fleet.run().now += rng.randint(2, 12) * 3600
    question = Report(
        "question",
        "I need a decision.",
        "Should a refund reopen a paid invoice, or only add a credit note?",
    )
    fleet.queue(
        Script("Handle partial refunds", (4, 2, 0), 6, 0.06, reports={2: question}, denied_in=1)
    )
    fleet.run()
    last = fleet.queue(Script("Export invoices as UBL 2.1", (9, 4, 2, 0), 8, 0.09, weakened_in=1))
    fleet.queue(Script("Speed up monthly statements", (3, 1, 0), 11, 0.04))
    fleet.queue(Script("Sign exported invoices"), depends_on=(last,))
    fleet.queue(Script("Warn of duplicate customers"))
    analysis = fleet.state.analyses[last]
    fleet.run(lambda: analysis.call_count == 28)
    return fleet.shifted(now - fleet.now)


@contextmanager
def seeming_to_run(opened):
    """The lock and the heartbeats of a fleet, so that the page shows a simulated one as up."""
    with opened.lock("fleet") as lock:
        lock.take()
        keep_beating(opened.site.log)
        yield


def keep_beating(log):
    for name in NAMES:
        title = f"{name}@{HOST}" if name in PER_HOST else name
        beat(log, title, HOST)
        log.server.client().persist(log.key(f"beat:{title}"))


def serve(project, *arguments):
    """The link that `automata ui` prints."""
    return project.spawn("ui", *arguments).stdout.readline().strip()


@contextmanager
def launched(name):
    """The browser on PATH. Playwright drives an ordinary Firefox over WebDriver BiDi."""
    channel = "moz-firefox" if name == "firefox" else None
    with sync_playwright() as playwright:
        browser = playwright[name].launch(executable_path=BROWSERS[name], channel=channel)
        yield browser
        browser.close()


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()
