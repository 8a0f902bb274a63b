import pytest
from serving import serving
from support import missing

import gossamer
from gossamer.crawler.render.browser import find_chromium
from gossamer.errors import UsageError
from gossamer.testing import SyntheticWeb, demo_site

pytest.register_assert_rewrite("cockpit_browser")


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("root")) as running:
        yield running


@pytest.fixture(scope="session")
def tea(service):
    """The demo site, with a finished crawl called tea that the server did not start."""
    with demo_site() as site:
        gossamer.crawl(site.url(), service.root / "tea", delay=0, preset="audit", entity="Assam", topic="oolong")
        yield site


@pytest.fixture
def large_site():
    """More pages than a test waits for."""
    with SyntheticWeb(pages=5000) as web:
        yield web


@pytest.fixture(scope="module")
def chromium():
    """For one module only: while Playwright runs, its event loop occupies this thread."""
    try:
        program = find_chromium() or missing("Chromium is not on the PATH")
    except UsageError as error:
        missing(str(error))
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(chromium, service):
    """A tab that followed the printed link. Whatever reaches its console fails the test."""
    with chromium.new_context(base_url=service.origin) as context:
        context.set_default_timeout(90_000)
        page = context.new_page()
        page.complaints = []
        page.on("console", lambda message: page.complaints.append(message.text))
        page.on("pageerror", lambda error: page.complaints.append(str(error)))
        page.goto(service.link)
        yield page
        assert page.complaints == []
