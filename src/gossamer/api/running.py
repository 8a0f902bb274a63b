"""Runs a crawl to its end: here or on a cluster, in this thread or on the running event loop."""

import asyncio
import logging
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from gossamer.api.places import place_of
from gossamer.crawler.callback import CallbackError
from gossamer.crawler.process import run_loop
from gossamer.crawler.run.coordinator import Coordinator, Watcher
from gossamer.crawler.run.planning import Location, Seeds, prepared
from gossamer.crawler.run.runners import run_locally
from gossamer.crawler.run.session import run_session
from gossamer.errors import GossamerError, require_extra
from gossamer.store.folder import CrawlFolder

if TYPE_CHECKING:
    from gossamer.fetch.transport import OpenTransport

_log = logging.getLogger("gossamer")
Runner = Callable[[Coordinator], Awaitable[None]]


def run_crawl(
    seeds: Seeds, folder: Location | None, options: dict[str, Any], transport: "OpenTransport | None" = None
) -> Location:
    """Takes every keyword of `gossamer.crawl`, and returns where the crawl is."""
    watcher = _watcher(options)
    with _planned(seeds, folder, dict(options), watcher, transport) as (coordinator, runner):
        with _stopping_on_signals(coordinator):
            _run_to_the_end(coordinator, runner)
        if coordinator.interrupted:
            raise KeyboardInterrupt
    return _concluded(folder or coordinator.folder.path, options, watcher)


async def arun_crawl(seeds: Seeds, folder: Location | None, options: dict[str, Any]) -> Location:
    watcher = _watcher(options)
    with _planned(seeds, folder, dict(options), watcher) as (coordinator, runner):
        await _run(coordinator, runner)
    return await asyncio.to_thread(_concluded, folder or coordinator.folder.path, options, watcher)


@contextmanager
def _planned(
    seeds: Seeds,
    folder: Location | None,
    options: dict[str, Any],
    watcher: Watcher,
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
            seeds, folder, spec, options, watcher, has_callback=on_page is not None, mend=_mend
        ) as coordinator:
            yield coordinator, partial(run_locally, on_page=on_page, transport=transport)


def _mend(folder: CrawlFolder, notice: Callable[[str], None]) -> None:
    from gossamer.archive.verify import mend_torn_ends

    mend_torn_ends(folder, notice)


def _concluded(location: Location, options: dict[str, Any], watcher: Watcher) -> Location:
    """Run the spec's analyses, of which code only if this very call named it; then check that it is complete."""
    if names := (place := place_of(location)).spec_folder().spec().offline_analysis_config.analyses:
        from gossamer.reports.analyses import after_crawl

        after_crawl(place.folder, names, options.get("analysis") or (), watcher.notice)
    if options.get("require_complete"):
        place.status().require_complete()
    return location


def _watcher(options: dict[str, Any]) -> Watcher:
    on_progress, on_notice = options.pop("on_progress", None), options.pop("on_notice", None)
    return Watcher(on_progress or (lambda status: None), on_notice or partial(_log.info, "%s"))


async def _run(coordinator: Coordinator, runner: Runner) -> None:
    try:
        status = await run_session(coordinator, runner)
    except CallbackError as error:
        raise error.__cause__ or error from None
    if status.stop_reason == "seeds_failed":  # a result, which the folder explains, rather than a fault
        _log.warning("Every seed failed; `gossamer pages --all %s` says why.", coordinator.folder.path)
    elif status.error:
        raise GossamerError(status.error)


def _run_to_the_end(coordinator: Coordinator, runner: Runner) -> None:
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
