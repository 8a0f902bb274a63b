"""The views that read a crawl's results, in Chromium."""

import pytest
from cockpit_browser import assert_accessible, shown_rows

expect = pytest.importorskip("playwright.sync_api").expect


def test_pages_are_downloaded_as_filtered(tab, tea):
    tab.goto("/crawls/tea/pages?q=oolong")
    assert [row["title"] for row in shown_rows(tab)] == tab.locator("tbody a").all_inner_texts() != []
    assert_accessible(tab)
