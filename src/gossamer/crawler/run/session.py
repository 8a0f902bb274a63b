"""One run of a crawl, from the first request to the final status."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress

from gossamer.crawler.process import allow_many_sockets
from gossamer.crawler.run.coordinator import Coordinator
from gossamer.crawler.run.seeds import failed_seeds
from gossamer.crawler.status import Status
from gossamer.errors import GossamerError
from gossamer.output.wording import first_few
from gossamer.spec.moments import in_words
from gossamer.store.database import storage_errors
from gossamer.store.folder import STATUS_FILE
from gossamer.store.reader import CrawlReader
from gossamer.web.urls import host_of

_TICK = 0.1
_SEEDS_SHOWN = 10


async def run_session(coordinator: Coordinator, runner: Callable[[Coordinator], Awaitable[None]]) -> Status:
    """Cancelling this stops the crawl gracefully."""
    allow_many_sockets()
    folder = coordinator.folder
    for text in _opening_notices(coordinator):
        coordinator.notice(text)
    _tick(coordinator)
    shards = asyncio.ensure_future(runner(coordinator))
    try:
        while not shards.done():
            await asyncio.wait([shards], timeout=_TICK)
            _tick(coordinator)
    finally:
        coordinator.stop("interrupted", "interrupted")
        await asyncio.wait([shards])
        if not shards.cancelled() and not shards.exception():
            _report_failed_seeds(coordinator)
        status = coordinator.finish()
        with suppress(OSError):  # a full disk, which the status already names
            folder.write_json(STATUS_FILE, status.to_dict())
            coordinator.timeline.record(folder, status, last=True)
    shards.result()
    return status


def _opening_notices(coordinator: Coordinator) -> Iterator[str]:
    spec = coordinator.folder.spec()
    settings, hosts = spec.crawl_settings, len({host_of(seed) for seed in spec.get_seed_urls()})
    if hosts and settings.delay:
        rate = 1 / settings.delay
        in_all = f", {rate * hosts:,.4g} over the {hosts:,} seed hosts" if hosts > 1 else ""
        yield (
            f"Politeness allows {rate:,.3g} pages/s for each host{in_all}. "
            "On a site of your own, --delay 0 --per-host 8 is much faster."
        )
    elif hosts:
        yield f"No delay: each host is asked as fast as it answers, {settings.per_host} at a time (--per-host)."
    if coordinator.before_start:
        start = in_words(spec.crawl_start_date, zone="")
        yield f"Waiting for the start date, {start} (UTC). --ignore-dates would start now."


def _tick(coordinator: Coordinator) -> None:
    try:
        with storage_errors(coordinator.folder.path):
            coordinator.tick()
    except GossamerError as error:
        coordinator.stop("error", "failed", str(error))


def _report_failed_seeds(coordinator: Coordinator) -> None:
    if coordinator.failed:
        return
    failures, spec = failed_seeds(coordinator.folder), coordinator.folder.spec()
    lines = [f"Seed {url} failed: {reason}" for url, reason in failures.items()]
    for line in first_few(lines, _SEEDS_SHOWN, "{} more seeds failed; `gossamer pages --all` lists them.".format):
        coordinator.notice(line)
    if len(failures) == len(spec.get_seed_urls()) and not coordinator.pages:
        if spec.api_crawl_spec.keywords and spec.crawl_settings.api_sources:
            from gossamer.sources.search import every_search_failed

            with CrawlReader(coordinator.folder) as reader:
                if every_search_failed(reader):
                    coordinator.stop("sources_failed", "failed", "Every source failed; see info.log.")
        elif failures:
            coordinator.stop("seeds_failed", "failed", "Every seed failed.")
