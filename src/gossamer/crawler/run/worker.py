"""A worker process: runs some shards, and talks to the coordinator over its standard streams."""

import asyncio
import os
import signal
import sys
import threading
import traceback
from typing import Any, BinaryIO

from gossamer.crawler.memory import tune_memory
from gossamer.crawler.process import run_loop
from gossamer.crawler.protocol import Orders, Report
from gossamer.crawler.run.pipes import PREFIX, Assignment, LocalLink, Ordering, Reporting, WorkerFailure, pack, unpack
from gossamer.crawler.shard.loop import run_shard
from gossamer.errors import GossamerError
from gossamer.store.folder import CrawlFolder


def _receive(source: BinaryIO) -> Any:
    size = int.from_bytes(source.read(PREFIX))
    body = source.read(size)
    if not size or len(body) < size:
        os._exit(1)  # the coordinator is gone, and a worker never outlives it
    return unpack(body)


def _send(sink: BinaryIO, frame: Reporting | WorkerFailure) -> None:
    try:
        sink.write(pack(frame))
        sink.flush()
    except OSError:
        os._exit(1)


async def _work(assignment: Assignment, source: BinaryIO, sink: BinaryIO) -> None:
    loop = asyncio.get_running_loop()
    replies: dict[int, asyncio.Queue[Orders]] = {shard: asyncio.Queue() for shard in assignment.shards}

    def listen() -> None:
        while True:
            reply: Ordering = _receive(source)
            loop.call_soon_threadsafe(replies[reply.shard].put_nowait, reply.orders)

    async def exchange(report: Report) -> Orders:
        _send(sink, Reporting(report))
        return await replies[report.shard].get()

    threading.Thread(target=listen, daemon=True).start()
    folder = CrawlFolder(assignment.job.folder)
    link = LocalLink(folder, exchange)
    await asyncio.gather(*(run_shard(assignment.job, folder, shard, link) for shard in assignment.shards))


def main() -> None:
    # Ctrl-C reaches the whole process group; the coordinator decides how the workers stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    source, sink = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land among the frames
    tune_memory()
    try:
        run_loop(_work(_receive(source), source, sink))
    except GossamerError as error:
        _send(sink, WorkerFailure(str(error), expected=True))
    except Exception:
        _send(sink, WorkerFailure(traceback.format_exc(), expected=False))
    else:
        os._exit(0)
    os._exit(1)


if __name__ == "__main__":
    main()
