"""Running a scraper."""

import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from gossamer.api.results import Crawl
from gossamer.api.running import arun_crawl, run_crawl
from gossamer.crawler.run.planning import Location, Seeds
from gossamer.crawler.scraping.handlers import Handlers, plain_name
from gossamer.crawler.scraping.planning import Scraping
from gossamer.errors import UsageError
from gossamer.output.rows import Row
from gossamer.page.requests import Handler
from gossamer.store.calls import lacking_requests

# Set by `gossamer scrape` while it runs a file, whose own calls then get the command's options and display.
through_command: ContextVar[Callable[..., "Scraped"] | None] = ContextVar("through_command", default=None)


class Scraped(Crawl):
    """A scraper's folder. Iterate it for all its items, as dicts."""

    def __iter__(self) -> Iterator[Row]:
        return self.items()

    def __len__(self) -> int:
        return self.status().items or 0

    def lacking(self) -> Iterator[Row]:
        """The `method` and `url` of each request that has not been made yet."""
        with self._reading() as reader:
            for shard in reader.shards:
                yield from (key._asdict() for key in lacking_requests(shard))


def scrape(
    seeds: Seeds, handler: Handler, folder: Location | None = None, *, offline: bool = False, **options: Any
) -> Scraped:
    """Give the seeds' pages to `handler`, which yields items and further requests; or continue doing so.

    `offline` makes all items anew from the archive, with no request. `options` are those of `gossamer.crawl`.
    """
    if command := through_command.get():
        return command(seeds, handler, folder, offline=offline, **options)
    return _concluded(run_crawl(seeds, folder, _options(handler, offline, options)))


async def ascrape(
    seeds: Seeds, handler: Handler, folder: Location | None = None, *, offline: bool = False, **options: Any
) -> Scraped:
    """As `scrape`, on the running event loop, which async handlers then share."""
    return _concluded(await arun_crawl(seeds, folder, _options(handler, offline, options)))


def _options(handler: Handler, offline: bool, options: dict[str, Any]) -> dict[str, Any]:
    if not callable(handler):
        raise UsageError(f"The handler must be a function that takes a page, not {handler!r:.80}.")
    if options.get("on_page"):
        raise UsageError("A scraper's handlers choose what is fetched, so leave out on_page.")
    try:
        with suppress(ValueError):  # raised for a function that does not tell its signature
            inspect.signature(handler).bind(None)
    except TypeError as error:
        raise UsageError(f"{plain_name(handler)} must take one argument, the page: {error}.") from error
    handlers = Handlers.reached_from(handler)
    # Handlers may share variables, which they could not do across processes.
    workers = options.get("workers") or (None if options.get("cluster") else 1)
    return options | {"scraping": Scraping(handlers, offline), "workers": workers}


def _concluded(location: Location) -> Scraped:
    done = Scraped(location)
    for gap in done.status().gaps:
        if gap.kind != "unrequested":
            example = f", such as {gap.example}" if gap.example else ""
            logging.getLogger("gossamer").warning("The scrape has %s%s: %s.", gap.description, example, gap.remedy)
    return done
