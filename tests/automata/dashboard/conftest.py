"""One browser and one night's dashboard, shared by the tests. Firefox is for `make test-all`."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.automata.dashboard.night import served_night
from tests.automata.dashboard.support import BROWSERS, PROGRAMS, launched
from tests.support.project import Project

expect.set_options(timeout=30_000)


@pytest.fixture(
    scope="package", params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)]
)
def browser(request):
    if not BROWSERS[request.param]:
        pytest.skip(f"needs {' or '.join(PROGRAMS[request.param])} on PATH")
    with launched(request.param) as started:
        yield started


@pytest.fixture(scope="package")
def tab(browser):
    """The one page that all tests use, since opening one takes longer than most tests."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    return page, faults


@pytest.fixture
def page(tab):
    """Fails the test if a script throws, or anything is asked of another host."""
    page, faults = tab
    faults.clear()
    page.set_viewport_size({"width": 1280, "height": 860})
    yield page
    page.goto("about:blank")
    page.unroute_all(behavior="ignoreErrors")
    assert not faults


@pytest.fixture(scope="package")
def night(browser, tmp_path_factory):
    """Each browser has its own. A test that changes a mission is the only one to look at it."""
    scratch = tmp_path_factory.mktemp("night").resolve()
    with closing(Project(scratch, "ledger")) as project, served_night(project) as served:
        yield served
