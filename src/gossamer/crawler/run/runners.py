"""Hosts a crawl's shards on this machine, in this process or in workers, and restarts what dies."""

import asyncio
import os
import sys
import time
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from gossamer.crawler.callback import CallbackError, OnPage
from gossamer.crawler.protocol import Event, Orders, Report
from gossamer.crawler.run.coordinator import Coordinator
from gossamer.crawler.run.pipes import PREFIX, Assignment, LocalLink, Ordering, WorkerFailure, pack, unpack
from gossamer.errors import GossamerError

if TYPE_CHECKING:
    from gossamer.fetch.transport import OpenTransport


async def supervise(
    coordinator: Coordinator,
    shards: list[int],
    run: Callable[[], Awaitable[WorkerFailure | None]],
    most_deaths: int = 10,
    pause: float = 0.0,
) -> None:
    """Run again after each death. The crawl fails after `most_deaths` in a row with no page between."""
    deaths, pages, name = 0, -1, f"The worker of shard {', '.join(map(str, shards))}"
    while death := await run():
        for shard in shards:
            coordinator.forget(shard)
        if death.expected:
            return coordinator.stop("error", "failed", death.text)
        deaths, pages = (deaths + 1 if pages == coordinator.pages else 1), coordinator.pages
        coordinator.log(Event("critical", f"{name} died: {death.text}", time.time(), 0), -1)
        if deaths >= most_deaths:
            last_line, log = death.text.strip().rpartition("\n")[2], coordinator.folder.path / "critical.log"
            coordinator.stop("errors", "failed", f"{name} keeps dying ({last_line}); see {log}.")
        if coordinator.stopping:
            break
        coordinator.notice(f"{name} died (see critical.log). A new one continues from its last commit.")
        await asyncio.sleep(pause * deaths)
    return None


async def run_locally(
    coordinator: Coordinator, on_page: OnPage | None, transport: "OpenTransport | None" = None
) -> None:
    """A callback, or a transport other than the network, can be given only to a run of one worker."""
    shards, workers = range(coordinator.folder.shards), coordinator.workers
    if workers == 1:
        hosted = [([shard], partial(_in_process, coordinator, shard, on_page, transport)) for shard in shards]
    else:
        shares = [list(shards[worker::workers]) for worker in range(workers)]
        hosted = [(share, partial(_in_worker, coordinator, share)) for share in shares]
    results = await asyncio.gather(*(supervise(coordinator, *worker) for worker in hosted), return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result


async def _in_process(
    coordinator: Coordinator, shard: int, on_page: OnPage | None, transport: "OpenTransport | None"
) -> WorkerFailure | None:
    from gossamer.crawler.shard.loop import run_shard
    from gossamer.fetch.client import Fetcher

    async def exchange(report: Report) -> Orders:
        # A copy, as a pipe would make: the shard goes on changing its tally.
        return coordinator.exchange(msgspec.msgpack.decode(msgspec.msgpack.encode(report), type=Report))

    try:
        await run_shard(
            coordinator.job,
            coordinator.folder,
            shard,
            LocalLink(coordinator.folder, exchange),
            on_page,
            transport or Fetcher,
        )
    except CallbackError:
        coordinator.stop("error", "failed", "The on_page callback raised an exception.")
        raise
    except GossamerError as error:
        return WorkerFailure(str(error), expected=True)
    except Exception:
        return WorkerFailure(traceback.format_exc(), expected=False)
    return None


async def _in_worker(coordinator: Coordinator, shards: list[int]) -> WorkerFailure | None:
    # A fresh interpreter, not multiprocessing: that would run the user's script again in every worker.
    worker = await asyncio.create_subprocess_exec(
        sys.executable,
        *("-P", "-m", "gossamer.crawler.run.worker"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    assert worker.stdin and worker.stdout
    failure = None
    try:
        worker.stdin.write(pack(Assignment(coordinator.job, shards)))
        with suppress(asyncio.IncompleteReadError):
            while True:
                frame = unpack(await worker.stdout.readexactly(int.from_bytes(await worker.stdout.readexactly(PREFIX))))
                if isinstance(frame, WorkerFailure):
                    failure = frame
                elif not worker.stdin.is_closing():
                    worker.stdin.write(pack(Ordering(frame.report.shard, coordinator.exchange(frame.report))))
    finally:
        worker.stdin.close()  # which ends a worker that is still running
        code = await worker.wait()
    return failure or (WorkerFailure(f"exit code {code}", expected=False) if code else None)
