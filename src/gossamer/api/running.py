"""Runs a crawl to its end: here or on a cluster, in this thread or on the running event loop."""

import logging
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from gossamer.api.drivers import InThisThread, OnTheLoop, Runner
from gossamer.api.places import place_of
from gossamer.api.refreshing import Refresh
from gossamer.crawler.process import at_once
from gossamer.crawler.protocol import Job
from gossamer.crawler.run.coordinator import Coordinator, Watcher
from gossamer.crawler.run.planning import Location, Seeds, given_spec, prepared
from gossamer.crawler.run.runners import run_locally
from gossamer.crawler.run.settings import RunSettings
from gossamer.crawler.status import Status, read_status
from gossamer.errors import require_extra
from gossamer.store.database import storage_errors
from gossamer.store.folder import CrawlFolder

if TYPE_CHECKING:
    from gossamer.fetch.transport import OpenTransport

_log = logging.getLogger("gossamer")


def run_crawl(
    seeds: Seeds,
    folder: Location | None,
    options: dict[str, Any],
    transport: "OpenTransport | None" = None,
    refresh: Refresh | None = None,
) -> Location:
    """Takes every keyword of `gossamer.crawl`, and returns where the crawl is."""
    return at_once(_rounds(InThisThread(), seeds, folder, options, refresh or Refresh(), transport))


async def arun_crawl(seeds: Seeds, folder: Location | None, options: dict[str, Any]) -> Location:
    return await _rounds(OnTheLoop(), seeds, folder, options, Refresh())


async def _rounds(
    driver: InThisThread | OnTheLoop,
    seeds: Seeds,
    folder: Location | None,
    options: dict[str, Any],
    refresh: Refresh,
    transport: "OpenTransport | None" = None,
) -> Location:
    watcher = _watcher(options)
    seeds, options = await driver.call(partial(taught, seeds, folder, options, watcher.notice))
    asked = options
    while True:
        with _planned(seeds, folder, dict(options), watcher, refresh, transport) as (coordinator, runner):
            status = await driver.session(coordinator, runner)
            await driver.call(partial(_close_round, coordinator.folder, status, refresh, watcher))
            repeats = status.state != "interrupted" and refresh.interval(coordinator.folder.spec())
        await driver.call(partial(_analyse, folder := folder or coordinator.folder.path, asked, watcher))
        if not (repeats and (following := await _next_run(driver, folder, refresh, coordinator.job, watcher))):
            return await driver.call(partial(_concluded, folder, asked))
        seeds, options, refresh = (), _of_the_run(options), following


def taught(
    seeds: Seeds, folder: Location | None, options: dict[str, Any], notify: Callable[[str], None]
) -> tuple[list[str], dict[str, Any]]:
    """The seeds and options, with the examples learnt. Each input is read once, since it may be standard input."""
    seeds, given = [seeds] if isinstance(seeds, str) else list(seeds), given_spec(options.get("spec"))
    options = options | {"spec": given}
    if options.get("like") or options.get("unlike") or (given and given.online_analysis_config.unread_examples):
        from gossamer.api.examples import with_examples_learnt

        options = with_examples_learnt(folder, seeds, options, run_crawl, notify)
    return seeds, options


@contextmanager
def _planned(
    seeds: Seeds,
    folder: Location | None,
    options: dict[str, Any],
    watcher: Watcher,
    refresh: Refresh,
    transport: "OpenTransport | None" = None,
) -> Iterator[tuple[Coordinator, Runner]]:
    spec, on_page = options.pop("spec", None), options.pop("on_page", None)
    scraping = options.get("scraping")
    take_up = partial(_take_up, refresh)
    if options.get("cluster"):
        require_extra("cluster", "--cluster", "distributed", "fsspec")
        from gossamer.cluster.planning import on_cluster

        with on_cluster(
            seeds, folder, spec, options, watcher, has_callback=on_page is not None, take_up=take_up
        ) as planned:
            yield planned
    else:
        with prepared(
            seeds, folder, spec, options, watcher, has_callback=on_page is not None, take_up=take_up
        ) as coordinator:
            on_page = scraping.handlers if scraping else on_page
            yield coordinator, partial(run_locally, on_page=on_page, transport=transport)


def _take_up(refresh: Refresh, folder: CrawlFolder, earlier_spec: int, notice: Callable[[str], None]) -> None:
    from gossamer.archive.verify import mend_torn_ends

    mend_torn_ends(folder, notice)
    refresh.open(folder, earlier_spec, notice)


def _close_round(folder: CrawlFolder, status: Status, refresh: Refresh, watcher: Watcher) -> None:
    if status.round > 1 and status.state != "interrupted":
        with storage_errors(folder.path):
            try:
                refresh.close(folder, watcher.notice)
            finally:
                watcher.progress(read_status(folder))  # pages may have been let go


async def _next_run(
    driver: InThisThread | OnTheLoop, location: Location, refresh: Refresh, job: Job, watcher: Watcher
) -> Refresh | None:
    """Wait for it. None if there is to be none."""
    from gossamer.rounds.waiting import Wait

    with place_of(location).held() as folder:
        wait = Wait(folder, refresh.interval, ignore_dates=job.ignore_dates)
        with closing(wait.steps(watcher.notice)) as steps:
            for seconds in steps:
                await driver.sleep(seconds)
    return replace(refresh, begins=wait.begins_round) if wait.is_over else None


def _of_the_run(options: dict[str, Any]) -> dict[str, Any]:
    """Those of the spec are in force by now, and to give them again would undo a steer."""
    return {name: value for name, value in options.items() if name in (*RunSettings.__struct_fields__, "on_page")}


def _analyse(location: Location, options: dict[str, Any], watcher: Watcher) -> None:
    """Run the spec's analyses, of which code only if this very call named it."""
    if names := (place := place_of(location)).spec_folder().spec().offline_analysis_config.analyses:
        from gossamer.reports.analyses import after_crawl

        after_crawl(place.folder, names, options.get("analysis") or (), watcher.notice)


def _concluded(location: Location, options: dict[str, Any]) -> Location:
    if options.get("require_complete"):
        place_of(location).status().require_complete()
    return location


def _watcher(options: dict[str, Any]) -> Watcher:
    on_progress, on_notice = options.pop("on_progress", None), options.pop("on_notice", None)
    return Watcher(on_progress or (lambda status: None), on_notice or partial(_log.info, "%s"))
