"""Fetches one page or document. It takes a crawl to do it, so that all of a crawl's rules and guards hold."""

from collections.abc import Callable
from typing import Any

from gossamer.api.crawling import crawl, only_advice
from gossamer.api.page_sources import ONLY_SEEDS, seed_page
from gossamer.api.places import temporary_folder
from gossamer.page.page import Page


def fetch_page(url: str, notify: Callable[[str], None], options: dict[str, Any]) -> Page:
    with temporary_folder() as folder:
        # As in a browser, the page follows robots.txt at once, unless that asks for a delay.
        options = {"delay": 0} | options | ONLY_SEEDS
        done = crawl(url, folder, on_notice=only_advice(notify), **options)
        return seed_page(done._folder, url, notify)
