import pytest
from support import missing

from gossamer import UsageError
from gossamer.crawler.render.browser import find_chromium


@pytest.fixture(scope="session")
def chromium():
    try:
        return find_chromium() or missing("Chromium is not on the PATH")
    except UsageError as error:
        return missing(str(error))
