"""What the client and a shard's task say to each other, and the Dask queues that carry it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Generic, Self, TypeVar

import dask.config
import msgspec
from dask.utils import parse_timedelta
from distributed import Client, Queue
from msgspec import Struct

from gossamer.crawler.protocol import Job, Orders, Report
from gossamer.errors import UsageError

T = TypeVar("T")


class Timing(Struct, frozen=True):
    """The cluster's intervals. They are read from Dask's configuration, on the client."""

    publish: float = 5.0  # the most work that a shard can lose
    lease: float = 20.0  # how long a shard may fetch without making sure that it has not been replaced
    slice: float = 120.0  # how long a shard keeps a worker's thread
    outage: float = 300.0  # how long a crawl waits for the storage to come back

    @classmethod
    def configured(cls) -> "Timing":
        return cls(**{name: _seconds(name, getattr(cls(), name)) for name in cls.__struct_fields__})

    @property
    def patience(self) -> float:
        """How long a shard and its coordinator wait for each other."""
        return max(30.0, 2 * self.lease)

    @property
    def sign_of_life(self) -> float:
        """How long a coordinator that has not signed off is watched before another takes its place."""
        return max(5.0, self.lease / 2)


def _seconds(name: str, default: float) -> float:
    value = dask.config.get(f"gossamer.{name}", default)
    try:
        seconds = float(parse_timedelta(value))
    except (ValueError, KeyError, TypeError, IndexError):
        seconds = 0.0
    if not 0 < seconds < float("inf"):
        raise UsageError(f"DASK_GOSSAMER__{name.upper()} must be a time above zero, such as 30s, not {value!r}.")
    return seconds


class Slice(Struct, frozen=True, kw_only=True):
    """One turn of one shard."""

    url: str
    shard: int
    turn: tuple[int, int]
    timing: Timing
    job: Job
    files: dict[str, bytes] = {}  # the content of those fields of the job that name a file on the client


class Envelope(Struct):
    turn: tuple[int, int]
    epoch: int
    worker: str
    report: Report
    published: int  # the commit
    clock: float  # the worker's


class Reply(Struct):
    orders: Orders
    make_way: bool = False  # another shard is waiting for a thread


class Ending(Struct):
    """A task's result. With no field, the shard was claimed by a later task."""

    last: Envelope | None = None
    error: str | None = None  # one that another try would only repeat
    cut_off: tuple[str, str] | None = None  # a worker that cannot use the storage, and why


def reports_name(job: Job) -> str:
    return f"gossamer-{job.run}-reports"


def replies_name(job: Job, shard: int, epoch: int) -> str:
    return f"gossamer-{job.run}-replies-{shard}-{epoch}"


async def through(client: Client, call: Callable[[], Awaitable[T]]) -> T:
    """Await a call on the event loop of a Dask client, from another loop."""

    async def run() -> T:
        return await call()

    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(run(), client.loop.asyncio_loop))


class Channel(Generic[T]):
    def __init__(self, queue: Any, kind: type[T]) -> None:
        self._queue, self._kind = queue, kind

    @classmethod
    async def open(cls, client: Client, name: str, kind: type[T]) -> Self:
        return cls(await asyncio.to_thread(Queue, name, client), kind)

    async def put(self, message: T) -> None:
        data = msgspec.msgpack.encode(message)
        await through(self._queue.client, lambda: self._queue.put(data))

    async def get(self) -> T:
        return msgspec.msgpack.decode(await through(self._queue.client, self._queue.get), type=self._kind)

    async def get_all(self) -> list[T]:
        """Whatever is waiting, which may be nothing."""
        batch = await through(self._queue.client, lambda: self._queue.get(batch=True))
        return [msgspec.msgpack.decode(data, type=self._kind) for data in batch]

    def close(self) -> None:
        self._queue.close()
