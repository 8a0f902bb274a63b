"""An event with a timeout, light enough to wait on for every page."""

import asyncio


class Wakeup:
    """For one waiter. A `set` with nobody waiting makes the next wait return at once."""

    def __init__(self) -> None:
        self._waiter: asyncio.Future[None] | None = None
        self._pending = False

    def set(self) -> None:
        self._pending = True
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    async def wait(self, timeout: float) -> None:
        if self._pending or timeout <= 0:
            await asyncio.sleep(0)
        else:
            loop = asyncio.get_running_loop()
            self._waiter = loop.create_future()
            timer = loop.call_later(max(timeout, 0.001), self.set)
            try:
                await self._waiter
            finally:
                timer.cancel()
        self._pending = False
