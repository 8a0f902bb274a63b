"""Tells a dead host from a dead local network."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from gossamer.bounded import BoundedDict

_WITNESSES = 3
_PATIENCE = 60.0


class OutageWatch:
    """Hosts that answered lately are witnesses: if none of them can be reached either, the fault is local."""

    def __init__(self, reachable: Callable[[str], Awaitable[bool]], notify: Callable[[str], None]) -> None:
        self._reachable, self._notify = reachable, notify
        self._witnesses: BoundedDict[str, None] = BoundedDict(_WITNESSES)
        self._up_at = self._down_at = float("-inf")
        self._asking = asyncio.Lock()

    def answered(self, origin: str) -> None:
        self._up_at = time.monotonic()
        if origin not in self._witnesses:
            self._witnesses[origin] = None

    async def was_down(self, origin: str, *, no_route: bool) -> bool:
        """Whether a failure to reach `origin` just now was the network's. Waits a while for the network's return."""
        failed_at = time.monotonic()
        async with self._asking:
            witnesses = [witness for witness in self._witnesses if witness != origin]
            if not witnesses:
                return no_route
            if self._down_at >= failed_at:
                return True
            if self._up_at >= failed_at or await self._any_answers(witnesses):
                return False
            if self._up_at > self._down_at:  # wait once for each outage
                self._notify("No host answers any more; waiting for the network to return.")
                while time.monotonic() < failed_at + _PATIENCE and not await self._any_answers(witnesses):
                    await asyncio.sleep(1)
            self._down_at = time.monotonic()
            return True

    async def _any_answers(self, witnesses: list[str]) -> bool:
        for witness in reversed(witnesses):
            if await self._reachable(f"{witness}/"):
                self._up_at = time.monotonic()
                return True
        return False
