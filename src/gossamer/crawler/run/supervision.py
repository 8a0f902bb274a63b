"""Starts again whatever runs some shards, be it this process, a worker or a cluster's task, each time it dies."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from gossamer.crawler.protocol import Event
from gossamer.crawler.run.coordinator import Coordinator
from gossamer.crawler.run.pipes import WorkerFailure


async def supervise(
    coordinator: Coordinator,
    shards: list[int],
    run: Callable[[], Awaitable[WorkerFailure | None]],
    most_deaths: int = 10,
    pause: float = 0.0,
) -> None:
    """The crawl fails after `most_deaths` in a row with no page between. Each waits `pause` longer than the last."""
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
