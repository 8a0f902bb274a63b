import pytest
from archive_sites import crawl, routed_app
from support import missing

from gossamer import UsageError
from gossamer.crawler.render.browser import find_chromium
from gossamer.testing import Server


@pytest.fixture(scope="session")
def chromium():
    try:
        return find_chromium() or missing("Chromium is not on the PATH")
    except UsageError as error:
        return missing(str(error))


@pytest.fixture(scope="session")
def app(tmp_path_factory, chromium):
    """The crawl of a routed application, and the URL that it had."""
    with Server(routed_app()) as site:
        return crawl(site.url(), tmp_path_factory.mktemp("app") / "crawl", render="auto", assets=True), site.url()


@pytest.fixture(scope="session")
def refreshed(tmp_path_factory):
    """Two rounds. /twin is archived as a revisit of the home page, which then changes."""
    with Server({"/": "<p>first<a href=/twin></a>", "/twin": "<p>first<a href=/twin></a>"}) as site:
        done = crawl(site.url(), tmp_path_factory.mktemp("rounds") / "crawl")
        site.routes["/"] = "<p>second<a href=/twin></a>"
        return done.refresh(), site.url()
