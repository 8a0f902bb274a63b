"""Finds a URL as a person would type it."""

from gossamer.errors import UsageError
from gossamer.store.database import first
from gossamer.store.reader import CrawlReader, Entry
from gossamer.web.keys import parse_key
from gossamer.web.routes import typed_page_url
from gossamer.web.urls import InvalidUrl, clean_url, origin_of


def look_up(reader: CrawlReader, text: str) -> Entry:
    """A bare /path is on the first seed's site."""
    if text.startswith("/") and (seeds := reader.folder.spec().get_seed_urls()):
        text = origin_of(seeds[0]) + text
    entry = reader.find(text) if text.count("/") > 2 else None
    if entry is None:
        try:
            url = clean_url(typed_page_url(text), reader.folder.spec().crawl_settings.strip_param)
        except InvalidUrl as error:
            entry = next((shard.entry(row) for shard in reader.shards if (row := shard.find(text))), None)
            if entry is None:
                raise UsageError(f"{text!r} is not a URL: {error}") from error
        else:
            entry = reader.find(url) or ("://" not in text and reader.find(url.replace("https", "http", 1))) or None
            entry = entry or _first_request(reader, url)
    if entry is None and reader.folder.manifest.scraper:
        raise UsageError(f"The scraper has not met {text}: it is no seed, and no handler requested it.")
    if entry is None:
        raise UsageError(f"The crawl has not met {text}: it is no seed, and no fetched page links to it.")
    return entry


def _first_request(reader: CrawlReader, url: str) -> Entry | None:
    """A scraper's POST, or its GET with headers, is kept under a key that begins with its URL."""
    shard = reader.shards[reader.folder.layout.shard_of(url)]
    key = first(shard.db, "SELECT url FROM urls WHERE url > ? AND url < ? ORDER BY id", f"{url}#", f"{url}$")
    return reader.find(key) if key and parse_key(key).url == url else None
