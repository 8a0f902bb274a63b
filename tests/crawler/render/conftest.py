import pytest
from support import missing
from visiting import Visited

from gossamer.crawler.render.browser import find_chromium
from gossamer.errors import UsageError


@pytest.fixture
def render(tmp_path):
    try:
        if find_chromium() is None:
            missing("Chromium is not on the PATH")
    except UsageError as error:
        missing(str(error))
    return lambda *seeds, **options: Visited(tmp_path / "crawl", seeds, {"render": "auto"} | options)
