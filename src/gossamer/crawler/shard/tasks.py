"""A shard's tasks, which stand or fall together."""

import asyncio
from collections.abc import Awaitable, Callable

Tasks = set[asyncio.Task[None]]


class ShardTasks:
    def __init__(self, wake: Callable[[], None]) -> None:
        self.visits: Tasks = set()
        self.services: Tasks = set()  # work beside the frontier, which may bring more URLs
        self.others: Tasks = set()
        self._wake = wake
        self._failure: Exception | None = None

    def start(self, work: Callable[[], Awaitable[None]], group: Tasks) -> None:
        async def guarded() -> None:
            try:
                await work()
            except Exception as error:
                self._failure = error
                self._cancel_all()  # at once, so that nothing more is written after what may be half a page
            finally:
                group.discard(task)
                self._wake()

        task = asyncio.create_task(guarded())
        group.add(task)

    def stop_services(self) -> None:
        for service in self.services:
            service.cancel()
            service.add_done_callback(self.services.discard)  # one that never started cannot remove itself

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    async def cancel(self) -> None:
        await asyncio.gather(*self._cancel_all(), return_exceptions=True)

    def _cancel_all(self) -> Tasks:
        tasks = self.visits | self.services | self.others
        for task in tasks:
            task.cancel()
        return tasks
