import pytest
from corpus_prose import routes

import gossamer
from gossamer.testing import Server


@pytest.fixture(scope="session")
def text_crawl(tmp_path_factory):
    with Server(routes()) as site:
        return gossamer.crawl([site.url()], tmp_path_factory.mktemp("text") / "crawl", delay=0)
