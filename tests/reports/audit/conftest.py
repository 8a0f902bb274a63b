from contextlib import ExitStack

import pytest

import gossamer
from gossamer.testing import Server


@pytest.fixture
def serve():
    """Starts a site from its routes."""
    with ExitStack() as stack:
        yield lambda routes, **options: stack.enter_context(Server(routes, **options))


@pytest.fixture
def crawled(tmp_path):
    """Crawls a site from its home page; calling it again continues that crawl."""

    def crawl(site, folder="crawl", **options):
        return gossamer.crawl([site.url("/")], tmp_path / folder, **{"delay": 0, "retries": 0} | options)

    return crawl
