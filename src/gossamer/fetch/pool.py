"""Connections between requests: those kept idle, and the cap on those busy with one address."""

import asyncio
import sys
from collections import deque
from time import monotonic
from typing import Protocol

MAX_IDLE_CONNECTIONS = 1024
IDLE_SECONDS = 45.0  # a turn of a thousand hosts on a busy core; most servers wait a minute or close first
RECENT_SECONDS = 1.0


class Reusable(Protocol):
    open: bool

    def close(self) -> None: ...


class IdlePool:
    """Holds a bounded number of connections for a bounded time."""

    def __init__(self) -> None:
        self._by_origin: dict[str, list[Reusable]] = {}
        self._by_age: dict[Reusable, tuple[str, float]] = {}
        self._capacity = _capacity()
        self._sweeper: asyncio.TimerHandle | None = None

    def take(self, origin: str) -> Reusable | None:
        while connections := self._by_origin.get(origin):
            connection = connections[-1]
            self._remove(connection)
            if connection.open:
                return connection
        return None

    def put(self, origin: str, connection: Reusable) -> None:
        self._by_origin.setdefault(origin, []).append(connection)
        self._by_age[connection] = origin, monotonic()
        if len(self._by_age) > self._capacity:
            self._drop(self._needed_last())
        if self._sweeper is None:
            self._sweeper = asyncio.get_running_loop().call_later(1, self._sweep)

    def _needed_last(self) -> Reusable:
        """Hosts take turns, so the longest idle is due next. But one that was just used may belong to a busy host."""
        recent = monotonic() - RECENT_SECONDS
        waiting = (connection for connection, (_, since) in reversed(self._by_age.items()) if since <= recent)
        return next(waiting, None) or next(iter(self._by_age))

    def close(self) -> None:
        for connection in list(self._by_age):
            self._drop(connection)
        if self._sweeper is not None:
            self._sweeper.cancel()
            self._sweeper = None

    def _sweep(self) -> None:
        oldest = monotonic() - IDLE_SECONDS
        for connection, (_, since) in list(self._by_age.items()):
            if since < oldest or not connection.open:
                self._drop(connection)
        self._sweeper = asyncio.get_running_loop().call_later(1, self._sweep) if self._by_age else None

    def _drop(self, connection: Reusable) -> None:
        self._remove(connection)
        connection.close()

    def _remove(self, connection: Reusable) -> None:
        origin, _ = self._by_age.pop(connection)
        self._by_origin[origin].remove(connection)
        if not self._by_origin[origin]:
            del self._by_origin[origin]


def _capacity() -> int:
    """Leave most file descriptors to busy connections and the store."""
    if sys.platform == "win32":
        return MAX_IDLE_CONNECTIONS
    import resource

    allowed, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return min(MAX_IDLE_CONNECTIONS, allowed // 4) if allowed > 0 else MAX_IDLE_CONNECTIONS


class AddressSlots:
    """At most `cap` requests at a time to one address, first come first served."""

    def __init__(self, cap: int) -> None:
        self.cap = cap
        self.waiting = 0
        self._busy: dict[str, int] = {}
        self._queues: dict[str, deque[asyncio.Future[None]]] = {}

    def try_acquire(self, address: str) -> bool:
        busy = self._busy.get(address, 0)
        if busy < self.cap:
            self._busy[address] = busy + 1
        return busy < self.cap

    async def wait(self, address: str) -> None:
        """After `try_acquire` has failed: return holding a slot that another request hands over."""
        turn = asyncio.get_running_loop().create_future()
        self._queues.setdefault(address, deque()).append(turn)
        self.waiting += 1
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.release(address)
            raise
        finally:
            self.waiting -= 1

    def release(self, address: str) -> None:
        while queue := self._queues.get(address):
            turn = queue.popleft()
            if not queue:
                del self._queues[address]
            if not turn.done():
                turn.set_result(None)
                return
        self._busy[address] -= 1
        if not self._busy[address]:
            del self._busy[address]
