import shutil

import pytest
from playwright.sync_api import sync_playwright
from report_runs import grid_runs, page_of
from report_tab import Tab


def pytest_itemcollected(item):
    if {"tab", "lab"} & set(item.fixturenames):
        item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="module")  # Playwright runs an event loop in this thread, which other tests must not meet
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("needs Chromium on PATH: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program).new_page()


@pytest.fixture
def tab(chromium):
    """The page must raise no error, log nothing (as when its policy blocks something), and load no other file."""
    complaints = []
    listeners = {
        "pageerror": lambda error: complaints.append(error),
        "console": lambda message: complaints.append(message.text),
        "request": lambda request: "/report.html?" in request.url or complaints.append(request.url),
    }
    for event, listener in listeners.items():
        chromium.on(event, listener)
    chromium.emulate_media(media="null", color_scheme="light")
    yield Tab(chromium)
    for event, listener in listeners.items():
        chromium.remove_listener(event, listener)
    assert complaints == []


@pytest.fixture(scope="session")
def grid_root(tmp_path_factory):
    return tmp_path_factory.mktemp("grid")


@pytest.fixture(scope="session")
def runs(grid_root):
    return grid_runs(grid_root)


@pytest.fixture(scope="session")
def grid_page(grid_root, runs):
    return page_of(grid_root)
