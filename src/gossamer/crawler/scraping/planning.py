"""What a run that scrapes is checked for, and what its shards are told."""

from collections.abc import Callable
from typing import NamedTuple

from gossamer.crawler.protocol import ScrapeJob
from gossamer.crawler.scraping.handlers import Handlers
from gossamer.errors import UsageError
from gossamer.spec.model import CrawlSpec
from gossamer.spec.options import build_spec
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader

# These would have the crawl choose or read URLs by itself.
_NOT_FOR_SCRAPERS = (
    *("sitemaps", "only_listed", "assets", "check_assets", "check_external", "probe_not_found"),
    *("documents", "api_sources", "refresh_every"),
)


def check_scraper_spec(spec: CrawlSpec, part: str | None = None) -> None:
    refused = [f"--{name.replace('_', '-')}" for name in _NOT_FOR_SCRAPERS if getattr(spec.crawl_settings, name)]
    refused += ["--part"] * bool(part) + ["a topic or other preference"] * spec.has_preferences
    if refused:
        raise UsageError(f"A scraper fetches just what its handlers request, so leave out {', '.join(refused)}.")


class Scraping(NamedTuple):
    handlers: Handlers
    offline: bool
    warn: Callable[[str], None]  # that the items are not just those of the scraper as it stands

    def check(self, folder: CrawlFolder, spec: CrawlSpec, part: str | None) -> None:
        check_scraper_spec(spec, part)
        if folder.exists and not folder.manifest.scraper:
            raise UsageError(f"{folder.path} holds a crawl. Scrape into a new folder, or use `gossamer extract` on it.")
        if self.offline and not folder.exists:
            raise UsageError(f"{folder.path} holds no archive for --offline. Scrape into it without that first.")

    def job(self, folder: CrawlFolder, seeds: list[str], *, travels: bool) -> ScrapeJob:
        code, handlers, earlier = self.handlers.digest(), self.handlers.packed() if travels else b"", None
        if folder.exists:
            with CrawlReader(folder) as reader:
                earlier = reader.tally().scraped
            given = build_spec(None, seeds, {}) if seeds else folder.spec()
            if kept := set(folder.spec().get_seed_urls()) - set(given.get_seed_urls()):
                self.warn(f"The folder keeps its earlier seeds, such as {min(kept)}, and their items.")
        # Without items there is nothing to keep, as when the first selector matched nothing.
        if earlier is None or self.offline or (earlier.code != code and not earlier.items):
            return ScrapeJob(earlier.generation + 1 if earlier else 1, code, self.offline, handlers)
        if earlier.code != code:
            self.warn("The scraper's code has changed. The items so far stay as they are; --offline makes them anew.")
        return ScrapeJob(earlier.generation, earlier.code, False, handlers)
