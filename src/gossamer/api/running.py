"""Runs a crawl to its end: here or on a cluster, in this thread or on the running event loop."""

import asyncio
import logging
import signal
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from gossamer.api.places import place_of
from gossamer.api.refreshing import Refresh
from gossamer.crawler.callback import CallbackError
from gossamer.crawler.process import run_loop
from gossamer.crawler.run.coordinator import Coordinator, Watcher
from gossamer.crawler.run.planning import Location, Seeds, given_spec, prepared
from gossamer.crawler.run.runners import run_locally
from gossamer.crawler.run.session import run_session
from gossamer.crawler.run.settings import RunSettings
from gossamer.crawler.status import Status, read_status
from gossamer.errors import GossamerError, require_extra
from gossamer.store.database import storage_errors
from gossamer.store.folder import CrawlFolder

if TYPE_CHECKING:
    from gossamer.fetch.transport import OpenTransport
    from gossamer.rounds.waiting import Wait

_log = logging.getLogger("gossamer")
Runner = Callable[[Coordinator], Awaitable[None]]


def run_crawl(
    seeds: Seeds,
    folder: Location | None,
    options: dict[str, Any],
    transport: "OpenTransport | None" = None,
    refresh: Refresh | None = None,
) -> Location:
    """Takes every keyword of `gossamer.crawl`, and returns where the crawl is."""
    watcher, refresh = _watcher(options), refresh or Refresh()
    seeds, options = taught(seeds, folder, options, watcher.notice)
    asked = options
    while True:
        with _planned(seeds, folder, dict(options), watcher, refresh, transport) as (coordinator, runner):
            with _stopping_on_signals(coordinator):
                status = _run_to_the_end(coordinator, runner)
            if coordinator.interrupted:
                raise KeyboardInterrupt
            _close_round(coordinator.folder, status, refresh, watcher)
        _analyse(folder := folder or coordinator.folder.path, asked, watcher)
        wait = _wait_after(coordinator, status, refresh, options, watcher)
        for seconds in wait.steps(watcher.notice) if wait else ():
            time.sleep(seconds)
        if not (wait and wait.is_over):
            return _concluded(folder, asked)
        seeds, options, refresh = (), _of_the_run(options), replace(refresh, begins=True)


async def arun_crawl(seeds: Seeds, folder: Location | None, options: dict[str, Any]) -> Location:
    watcher, refresh = _watcher(options), Refresh()
    seeds, options = await asyncio.to_thread(taught, seeds, folder, options, watcher.notice)
    asked = options
    while True:
        with _planned(seeds, folder, dict(options), watcher, refresh) as (coordinator, runner):
            status = await _run(coordinator, runner)
            await asyncio.to_thread(_close_round, coordinator.folder, status, refresh, watcher)
        await asyncio.to_thread(_analyse, folder := folder or coordinator.folder.path, asked, watcher)
        wait = _wait_after(coordinator, status, refresh, options, watcher)
        for seconds in wait.steps(watcher.notice) if wait else ():
            await asyncio.sleep(seconds)
        if not (wait and wait.is_over):
            return await asyncio.to_thread(_concluded, folder, asked)
        seeds, options, refresh = (), _of_the_run(options), replace(refresh, begins=True)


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
    if options.get("cluster"):
        require_extra("cluster", "--cluster", "distributed", "fsspec")
        from gossamer.cluster.planning import on_cluster

        with on_cluster(seeds, folder, spec, options, watcher, has_callback=on_page is not None) as planned:
            yield planned
    else:
        with prepared(
            seeds, folder, spec, options, watcher, has_callback=on_page is not None, take_up=partial(_take_up, refresh)
        ) as coordinator:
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


def _wait_after(
    coordinator: Coordinator, status: Status, refresh: Refresh, options: dict[str, Any], watcher: Watcher
) -> "Wait | None":
    if status.state == "interrupted" or not (refresh.every or coordinator.folder.spec().crawl_settings.refresh_every):
        return None
    if options.get("cluster"):
        watcher.notice("The spec asks for refreshes, which a cluster does not make. Merge it, and resume that folder.")
        return None
    from gossamer.rounds.waiting import Wait

    return Wait(coordinator.folder, refresh.every, ignore_dates=coordinator.job.ignore_dates)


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


async def _run(coordinator: Coordinator, runner: Runner) -> Status:
    try:
        status = await run_session(coordinator, runner)
    except CallbackError as error:
        raise error.__cause__ or error from None
    if status.stop_reason == "seeds_failed":  # a result, which the folder explains, rather than a fault
        _log.warning("Every seed failed; `gossamer pages --all %s` says why.", coordinator.folder.path)
    elif status.error:
        raise GossamerError(status.error)
    return status


def _run_to_the_end(coordinator: Coordinator, runner: Runner) -> Status:
    if _no_loop_is_running():
        return run_loop(_run(coordinator, runner))
    with ThreadPoolExecutor(1) as thread:  # as in Jupyter, whose own loop occupies this thread
        result = thread.submit(run_loop, _run(coordinator, runner))
        while not wait([result], timeout=0.2).done:  # an endless wait would put off Ctrl-C on Windows
            pass
        return result.result()


def _no_loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return True
    return False


@contextmanager
def _stopping_on_signals(coordinator: Coordinator) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        if coordinator.interrupted:
            raise KeyboardInterrupt
        coordinator.interrupted = True

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    former = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in former.items():
            signal.signal(number, handler)
