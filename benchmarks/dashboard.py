"""How quickly the dashboard and the replay read a long log. Needs chromium on PATH.

python -m benchmarks.dashboard [EVENTS]
python -m benchmarks.dashboard --screenshot docs/dashboard.png
"""

import random
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from tests.automata.dashboard.support import busy_fleet, launched, seeming_to_run, serve
from tests.automata.history.simulation import Simulation, random_script
from tests.automata.history.stored import opened_with
from tests.support.project import CALC, Project

RUNS = 5
seconds: defaultdict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(what: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    seconds[what].append(time.perf_counter() - began)


def long_history(events: int) -> Simulation:
    rng, fleet = random.Random(0), Simulation()
    while len(fleet.events) < events:
        fleet.queue(random_script(rng, calls=20))
        fleet.run().now += 3600
    return fleet


def shown(page: Page, text: str) -> None:
    """Playwright's own waiting backs off, which would add to the time."""
    page.wait_for_function("text => document.body.textContent.includes(text)", arg=text)


def visit(project: Project, page: Page, head: int) -> None:
    with timed("from the command to the first screen"):
        with timed("from the command to its link"):
            link = serve(project)
        with timed("from the link to the first screen"):
            page.goto(link, wait_until="commit")
            shown(page, "In the last day")
    with timed("then the plots, which read the whole log"):
        shown(page, "Cost over time")
    with timed("a mission's page"):
        page.evaluate("location.hash = '#/missions/M-100'")
        shown(page, "Timeline")
    page.evaluate("location.hash = '#/'")
    shown(page, "In the last day")
    with timed("a move of the slider"):
        page.evaluate(f"location.hash = '#/@{head * 9 // 10}'")
        page.wait_for_function("() => !document.body.textContent.includes('Drag to go')")
    server = project.process("automata ui")
    megabytes = server.memory_info().rss >> 20
    print(f"the server holds {megabytes} MB", file=sys.stderr)
    server.terminate()


def measure(project: Project, events: int) -> None:
    fleet = long_history(events)
    print(f"{len(fleet.events):,} events, {len(fleet.state.missions):,} missions")
    with launched("chromium") as browser, opened_with(project, fleet.events):
        project.automata("status")  # Leaves the snapshot that a fleet keeps.
        for _ in range(RUNS):
            with closing(browser.new_page()) as page:
                visit(project, page, len(fleet.events))
            for command in ("log", "replay --verify", "replay --set stagnation=2", "why M-100"):
                with timed(f"automata {command}"):
                    project.automata(*command.split())
    for what, times in seconds.items():
        print(f"{median(times):6.2f} s  ({min(times):.2f} to {max(times):.2f})  {what}")


def screenshot(project: Project, path: str) -> None:
    events = busy_fleet(time.time()).events
    with (
        launched("chromium") as browser,
        opened_with(project, events) as opened,
        seeming_to_run(opened),
    ):
        page = browser.new_page(viewport={"width": 1240, "height": 1164})
        page.goto(serve(project))
        shown(page, "Cost over time")
        page.screenshot(path=path)


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Project(Path(scratch).resolve(), "ledger")) as project,
    ):
        project.commit(CALC)
        if sys.argv[1:2] == ["--screenshot"]:
            screenshot(project, sys.argv[2])
        else:
            measure(project, int(sys.argv[1]) if sys.argv[1:] else 100_000)


if __name__ == "__main__":
    main()
