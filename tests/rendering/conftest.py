import pytest
from support import missing
from visiting import Visited

from gossamer.errors import UsageError
from gossamer.fetch.browser import find_chromium


@pytest.fixture
def render(tmp_path):
    try:
        if find_chromium() is None:
            missing("Chromium is not on the PATH")
    except UsageError as error:
        missing(str(error))
    return lambda *seeds, **options: Visited(tmp_path / "crawl", seeds, {"render": "auto"} | options)
