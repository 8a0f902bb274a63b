"""What shards and their coordinator say to each other.

A shard sends a `Report` and waits for `Orders`, one exchange at a time. Both state totals rather than
differences, so a restarted shard simply starts reporting again.
"""

import math
from collections import Counter
from typing import Protocol

from msgspec import Struct
from msgspec.structs import asdict

from gossamer.crawler.causes import Hold
from gossamer.fetch.settings import FormLogin
from gossamer.store.rows import Message, Tally


class ScrapeJob(Struct, frozen=True):
    generation: int
    code: str  # a digest of the handlers
    offline: bool
    handlers: bytes = b""  # pickled, if shards run in other processes


class Job(Struct, frozen=True, kw_only=True):
    """The settings of one run. They are not part of the spec, and the secrets among them are never stored."""

    folder: str
    run: str
    concurrency: int = 256  # for each shard
    shards_per_worker: int = 1
    retry_failed: bool = False
    ignore_dates: bool = False
    public_only: bool = False  # no private address, whatever the spec names or allows
    cluster: str | None = None
    proxy: str | None = None
    ca_file: str | None = None
    resolve: dict[str, str] = {}
    headers: tuple[tuple[str, str], ...] = ()
    auth: str | None = None
    cookies_file: str | None = None
    scrape: ScrapeJob | None = None
    login: FormLogin | None = None
    tokens: dict[str, str] = {}  # of the API sources, by variable, on a cluster


class Event(Struct, array_like=True):
    """A line for the logs. `notice` is also shown to the user, and `critical` counts toward the error breaker."""

    # info, notice, critical, or advice: a notice of which a run shows only the first.
    # Of a scraper also handler, for one failure, and broken, which stops it.
    level: str
    text: str
    at: float
    pages: int  # the shard's count when it happened


class Times(Struct):
    """Seconds spent in this run. The three network phases are summed over concurrent requests."""

    dns: float = 0.0
    connecting: float = 0.0
    download: float = 0.0
    parsing: float = 0.0
    rendering: float = 0.0  # with any page in the browser or waiting for it
    documents: float = 0.0  # with any document being converted
    storage: float = 0.0
    disk: float = 0.0  # the part of storage spent waiting for the disk
    politeness: float = 0.0  # with room for a request, but every host resting
    waits: dict[str, float] = {}  # the same, by the reason for the rest
    saturated: float = 0.0  # with --concurrency requests in flight
    cpu: float = 0.0  # that the shard's process ran, or waited for a core
    active: float = 0.0  # with any work to do

    def __add__(self, other: "Times") -> "Times":
        sums = {name: value + getattr(other, name) for name, value in asdict(self).items() if name != "waits"}
        return Times(**sums, waits=dict(Counter(self.waits) + Counter(other.waits)))


class Report(Struct, kw_only=True):
    shard: int
    spec: int = 0
    adoptions: int = 0  # how many of the coordinator's adopted seeds it knows
    adopted: list[str] = []  # its own, committed, that the coordinator has not named yet
    tally: Tally
    permits_held: int = 0  # its pages, requests that may become pages, and spare permits
    permits_wanted: int = 0
    idle: bool = False  # all is committed, and only a permit or a message could give it more to do
    has_queue: bool = False
    expects_more: bool = False  # the API crawler has rounds left
    quiet_for: float = 0.0  # seconds until its next request
    sent: dict[int, int] = {}  # the last durable batch of mail to each shard
    received: dict[int, int] = {}
    best: float = 0.0  # the best priority in its queues
    bests: list[float] = []  # the best promise for each of several interests
    harvest: float | None = None  # the share of its latest pages that were on target
    harvests: dict[str, float] = {}  # the same for each of several topics and entities
    holds: list[Hold] = []
    times: Times
    latest: str = ""
    events: list[Event] = []


class Orders(Struct, kw_only=True):
    spec: int
    spec_json: str | None = None  # if the shard is behind
    adopted: list[str] = []  # those it does not know yet
    permits: int = 0
    mail: dict[int, int] = {}  # the last durable batch from each shard
    best: float = 0.0  # the best priority in any queue
    bests: list[float] = []
    paused: bool = False
    stop: bool = False
    expires: float = math.inf  # on a cluster, the end of the shard's lease, by its own monotonic clock
    clock: float | None = None  # on a cluster, the coordinator's time, by which every worker keeps a host's pauses


class Link(Protocol):
    """A shard's view of the rest of the crawl."""

    async def exchange(self, report: Report) -> Orders: ...

    async def mail(self, source: int, target: int, sequence: int) -> list[Message]: ...
