"""One page or document, from a file or from a crawl of just its URL."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gossamer.crawler.run.seeds import failed_seeds, seed_entry
from gossamer.errors import GossamerError, UsageError
from gossamer.offline.batches import StoredPage, load_page
from gossamer.page.documents.kinds import PLAIN, named_type, source_in
from gossamer.page.documents.markup import UnreadableDocument
from gossamer.page.documents.pages import as_page
from gossamer.page.page import Page
from gossamer.reasons import Why
from gossamer.store.documents import has_text
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader
from gossamer.store.rows import Outcome
from gossamer.web.parsing import is_html
from gossamer.web.routes import typed_page_url

MAX_BYTES = 100_000_000
ONLY_SEEDS: dict[str, Any] = {"max_depth": 0, "workers": 1, "documents": True}
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")


def seed_page(folder: CrawlFolder, url: str, notify: Callable[[str], None]) -> Page:
    if failure := failed_seeds(folder).get(wanted := typed_page_url(url.strip())):
        raise GossamerError(f"Cannot read {url}: {failure.cause}.")
    with CrawlReader(folder) as reader:
        seed = seed_entry(reader, wanted, folder.spec().crawl_settings)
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


def file_page(name: str, notify: Callable[[str], None]) -> Page:
    try:
        with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as file:
            body = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}. Name a file, or a URL with its https://.") from error
    if len(body) > MAX_BYTES:
        raise UsageError(f"{name} is larger than our limit of {MAX_BYTES // 1_000_000} MB.")
    url = Path(name).absolute().as_uri()
    if name.lower().endswith(_PAGE_SUFFIXES) or (not named_type(url, "") and is_html("", body)):
        return Page(url, body)
    if not (document := source_in(url, PLAIN, body)):
        raise UsageError(f"{name} is not HTML, PDF or DOCX, and has NUL bytes, which no text has.")
    try:
        page, fault = as_page(url, document, {})
    except UnreadableDocument as error:
        raise GossamerError(f"Cannot read {name}: {error}.") from error
    if fault:
        notify(f"{name}: {fault}.")
    return page
