"""Finds a URL as a person would type it."""

from gossamer.errors import UsageError
from gossamer.store.reader import CrawlReader, Entry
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
    if entry is None:
        raise UsageError(f"The crawl has not met {text}: it is no seed, and no fetched page links to it.")
    return entry
