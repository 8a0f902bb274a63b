"""The two ways to wait for a crawl's steps: in this thread, or on the running event loop."""

import asyncio
import logging
import signal
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from gossamer.crawler.callback import CallbackError
from gossamer.crawler.process import run_loop
from gossamer.crawler.run.coordinator import Coordinator
from gossamer.crawler.run.session import run_session
from gossamer.crawler.status import Status
from gossamer.errors import GossamerError

T = TypeVar("T")
Runner = Callable[[Coordinator], Awaitable[None]]

_log = logging.getLogger("gossamer")


class OnTheLoop:
    async def session(self, coordinator: Coordinator, runner: Runner) -> Status:
        return await _run(coordinator, runner)

    async def call(self, work: Callable[[], T]) -> T:
        return await asyncio.to_thread(work)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


class InThisThread:
    """Each step blocks and none suspends, so its caller needs no event loop."""

    async def session(self, coordinator: Coordinator, runner: Runner) -> Status:
        with _stopping_on_signals(coordinator):
            status = _run_to_the_end(coordinator, runner)
        if coordinator.interrupted:
            raise KeyboardInterrupt
        return status

    async def call(self, work: Callable[[], T]) -> T:
        return work()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


async def _run(coordinator: Coordinator, runner: Runner) -> Status:
    try:
        status = await run_session(coordinator, runner)
    except CallbackError as error:
        raise error.__cause__ or error from None
    if status.stop_reason == "seeds_failed":  # a result, which the folder explains, rather than a fault
        _log.warning("Every seed failed; `gossamer pages --all %s` says why.", coordinator.folder.location)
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
