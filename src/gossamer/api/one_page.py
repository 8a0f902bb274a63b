"""Fetches one page or document. It takes a crawl to do it, so that all of a crawl's rules and guards hold."""

from collections.abc import Callable
from typing import Any

from gossamer.api.crawling import crawl, only_advice, seed_failures
from gossamer.api.places import temporary_folder
from gossamer.crawler.run.seeds import seed_entry
from gossamer.errors import GossamerError
from gossamer.offline.batches import StoredPage, load_page
from gossamer.page.page import Page
from gossamer.reasons import Why
from gossamer.store.documents import has_text
from gossamer.store.rows import Outcome

_ONE_PAGE: dict[str, Any] = {"max_depth": 0, "workers": 1, "documents": True}


def fetch_page(url: str, notify: Callable[[str], None], options: dict[str, Any]) -> Page:
    with temporary_folder() as folder:
        # As in a browser, the page follows robots.txt at once, unless that asks for a delay.
        options = {"delay": 0} | options | _ONE_PAGE
        done = crawl(url, folder, on_notice=only_advice(notify), **options)
        for failure in seed_failures(done).values():
            raise GossamerError(f"Cannot read {url}: {failure.cause}.")
        with done._reading() as reader:
            wanted = done.spec.get_seed_urls()[0]
            seed = seed_entry(reader, wanted, done.spec.crawl_settings)
            assert seed
            if "#" in wanted and "#" not in seed.row.url:
                notify(f"{url}: {Why.ROUTE()}. This is the page without it.")
            shard, row, capture = entry = reader.redirect_chain(seed)[-1]
            if capture and capture.truncated:
                remedy = " Raise --max-bytes." if capture.truncated == "length" else ""
                raise GossamerError(f"Cannot read all of {url}: {row.reason}.{remedy}")
            if not (capture and has_text(entry)):
                is_other = row.outcome == Outcome.FETCHED and (not row.reason or row.reason.kind is Why.ONLY_CHECKED)
                cause = f"it is {capture.content_type or 'of no known type'}" if capture and is_other else row.reason
                raise GossamerError(f"Cannot read {url}: {cause or 'it was not fetched'}.")
            if row.reason and row.reason.kind is not Why.DOCUMENT:
                notify(f"{url}: {row.reason}.")
            return load_page(reader.shards[shard], StoredPage(capture, seed.row.url, 0))
