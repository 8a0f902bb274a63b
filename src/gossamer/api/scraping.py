"""Running a scraper."""

import inspect
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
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

_log = logging.getLogger("gossamer")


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


@dataclass
class Command:
    """What `gossamer scrape` was given, which overrides its file's own arguments."""

    seeds: list[str]
    folder: str | None
    options: dict[str, Any]
    display: Callable[[Callable[..., Crawl], str, dict[str, Any]], None]  # runs a function of the last two
    default_folder: str = ""
    refusal: str = ""  # why the file may not scrape by itself
    done: list[Scraped] = field(default_factory=list)

    def override(self, seeds: Seeds, folder: Location | None, options: dict[str, Any]) -> tuple[Seeds, str, Any]:
        if self.refusal:
            raise UsageError(self.refusal)
        return self.seeds or seeds, os.fspath(self.folder or folder or self.default_folder), options | self.options


through_command: ContextVar[Command | None] = ContextVar("through_command", default=None)


def scrape(
    seeds: Seeds, handler: Handler, folder: Location | None = None, *, offline: bool = False, **options: Any
) -> Scraped:
    """Give the seeds' pages to `handler`, which yields items and further requests; or continue doing so.

    `offline` makes all items anew from the archive, with no request. `options` are those of `gossamer.crawl`.
    """
    options["offline"] = offline
    if not (command := through_command.get()):
        return _concluded(run_crawl(seeds, folder, _options(handler, options)))
    seeds, folder, options = command.override(seeds, folder, options)

    def start(folder: str, **more: Any) -> Scraped:
        command.done.append(Scraped(run_crawl(seeds, folder, _options(handler, more))))
        return command.done[-1]

    command.display(start, folder, options)
    return command.done[-1]


async def ascrape(
    seeds: Seeds, handler: Handler, folder: Location | None = None, *, offline: bool = False, **options: Any
) -> Scraped:
    """As `scrape`, on the running event loop, which async handlers then share."""
    options["offline"] = offline
    if command := through_command.get():
        seeds, folder, options = command.override(seeds, folder, options)
        options.pop("quiet", None)
    done = _concluded(await arun_crawl(seeds, folder, _options(handler, options)))
    if command:
        command.done.append(done)
    return done


def _options(handler: Handler, options: dict[str, Any]) -> dict[str, Any]:
    if not callable(handler):
        raise UsageError(f"The handler must be a function that takes a page, not {handler!r:.80}.")
    if options.get("on_page"):
        raise UsageError("A scraper's handlers choose what is fetched, so leave out on_page.")
    try:
        with suppress(ValueError):  # raised for a function that does not tell its signature
            inspect.signature(handler).bind(None)
    except TypeError as error:
        raise UsageError(f"{plain_name(handler)} must take one argument, the page: {error}.") from error
    handlers, offline = Handlers.reached_from(handler), options.pop("offline")
    # Handlers may share variables, which they could not do across processes.
    workers = options.get("workers") or (None if options.get("cluster") else 1)
    scraping = Scraping(handlers, offline, options.get("on_notice") or partial(_log.warning, "%s"))
    return options | {"scraping": scraping, "workers": workers}


def _concluded(location: Location) -> Scraped:
    done = Scraped(location)
    for gap in done.status().gaps:
        if gap.kind != "unrequested":
            example = f", such as {gap.example}" if gap.example else ""
            _log.warning("The scrape has %s%s: %s.", gap.description, example, gap.remedy)
    return done
