"""A crawl with an archive in place of the network. It makes the state for `import` and for `verify --repair`."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from gossamer.crawler.process import at_once
from gossamer.crawler.shard.state import ShardState
from gossamer.crawler.visit.readers import Effects
from gossamer.crawler.visit.recording import describe
from gossamer.crawler.visit.side_requests import RobotsFile, fetch_robots
from gossamer.crawler.visit.stored import Stored, parts_of, stored_response
from gossamer.fetch.results import Failure, FailureKind, Response
from gossamer.fetch.transport import Request, Transport
from gossamer.page.walls import wall_at
from gossamer.reasons import Why
from gossamer.store.database import first
from gossamer.store.folder import CrawlFolder
from gossamer.store.rows import Capture, Found, Outcome, Purpose, RobotsRow
from gossamer.store.tables import ShardTables
from gossamer.store.writer import ShardWriter
from gossamer.web.urls import host_of, origin_of

_SCHEMA = (
    "CREATE TEMP TABLE latest (url TEXT PRIMARY KEY, capture INTEGER, fetched_at REAL, earlier INTEGER) WITHOUT ROWID",
    "CREATE TEMP TABLE names (name TEXT PRIMARY KEY, capture INTEGER) WITHOUT ROWID",
    "CREATE TEMP TABLE postponed (item BLOB)",
)
_NOTE_LATEST = """
    INSERT INTO latest VALUES (?, ?, ?, NULL) ON CONFLICT DO UPDATE
    SET capture = excluded.capture, fetched_at = excluded.fetched_at, earlier = capture
    WHERE excluded.fetched_at >= fetched_at"""
_COMMIT_EVERY = 5.0


class Catalogue:
    """Temporary look-ups over a shard's captures, on disk."""

    def __init__(self, shard: ShardTables) -> None:
        self._shard, self._db = shard, shard.db
        for statement in _SCHEMA:
            self._db.execute(statement)

    def add(self, capture: Capture, names: Iterable[str] = ()) -> None:
        """`names` are whatever a revisit record may call it by."""
        self._db.execute(_NOTE_LATEST, (capture.url, capture.id, capture.fetched_at))
        self._db.executemany("INSERT OR IGNORE INTO names VALUES (?, ?)", [(name, capture.id) for name in names])

    def step_back(self, url: str) -> None:
        """The URL's latest capture was made for one of its routes, and must not displace its own rendering."""
        self._db.execute("UPDATE latest SET capture = coalesce(earlier, capture) WHERE url = ?", (url,))

    def latest(self, url: str) -> Capture | None:
        found = first(self._db, "SELECT capture FROM latest WHERE url = ?", url)
        return self._shard.capture(found) if found else None

    def is_latest(self, capture: Capture) -> bool:
        return bool(first(self._db, "SELECT capture = ? FROM latest WHERE url = ?", capture.id, capture.url))

    def named(self, names: Iterable[str]) -> Capture | None:
        for name in names:
            if found := first(self._db, "SELECT capture FROM names WHERE name = ?", name):
                return self._shard.capture(found)
        return None

    def postpone(self, item: bytes) -> None:
        self._db.execute("INSERT INTO postponed VALUES (?)", (item,))

    def postponed(self) -> Iterator[bytes]:
        for number in range(first(self._db, "SELECT count(*) FROM postponed")):
            yield first(self._db, "SELECT item FROM postponed WHERE rowid = ?", number + 1)


@contextmanager
def shard_at_rest(folder: CrawlFolder, shard: int, *, focused: bool = True) -> Iterator[ShardState]:
    """A shard's state, for work that fetches nothing. It is committed at the end.

    Work that reads no page goes unfocused, which spares it loading a topic's model.
    """
    with ShardWriter(folder, shard) as store:
        state = ShardState(store, "offline", notice=lambda text: None)
        state.configure(folder.spec_count, folder.spec(), focused=focused)
        yield state
        while state.frontier.url_table.has_gains:
            state.frontier.url_table.pass_on_a_gain()
        state.commit()


class ArchiveTransport(Transport):
    """Answers with each URL's latest capture."""

    def __init__(self, shard: ShardTables, catalogue: Catalogue) -> None:
        self._shard, self._catalogue = shard, catalogue

    async def send(self, request: Request) -> Response | Failure:
        if request.method == "GET" and (capture := self._catalogue.latest(request.url)):
            return Stored(**parts_of(stored_response(self._shard, capture)), capture=capture)
        return Failure(FailureKind.REFUSED, Why.OTHER("it is not in the archive"))


class Rebuild:
    """Gives each URL its latest capture, from the seeds outwards. What the archive lacks stays queued."""

    def __init__(self, state: ShardState, catalogue: Catalogue) -> None:
        self._state, self._store, self._frontier, self._catalogue = state, state.store, state.frontier, catalogue
        self._send = ArchiveTransport(state.store, catalogue).send
        self._committed_at = time.monotonic()

    def run(self, reach: Callable[[Capture], int]) -> None:
        """`reach` says how a capture that no link leads to was found, or 0 to leave it outside the link graph."""
        store, urls = self._store, self._frontier.url_table
        for _ in self._state.queue_seeds():
            self.commit_if_due()
        self._follow_links()
        for stale in store.captures():
            if stale.url_id is None and self._catalogue.is_latest(stale):
                row = store.find(stale.url)
                if (row is None or not row.capture) and (found := reach(stale)):
                    if row is None or row.outcome != Outcome.QUEUED:
                        row = urls.discover(stale.url, found, row.depth if row else int(found != Found.SEED))
                    if not row.capture and store.folder.layout.shard_of(row.url) == store.number:
                        self._visit(row.id, stale.url)
        self._follow_links()
        self._apply_robots()
        store.put("spec", self._state.spec_number)

    def commit_if_due(self) -> None:
        if time.monotonic() > self._committed_at + _COMMIT_EVERY:
            self._state.commit()
            self._committed_at = time.monotonic()

    def _follow_links(self) -> None:
        # A URL that was passed may be queued by a page after it.
        while sum(self._visit(stale.id, stale.url) for stale in self._store.urls((Outcome.QUEUED,))):
            pass

    def _visit(self, url_id: int, url: str) -> bool:
        """Says whether the archive had an answer."""
        response = at_once(self._send(Request(url)))
        if not isinstance(response, Stored):
            return False
        row = self._store.url(url_id)
        if row.outcome != Outcome.QUEUED:  # the spec in force would not fetch it, but it was fetched
            row.purpose = Purpose.STORE | (Purpose.PAGE if row.found & ~Found.EMBEDDED else 0)
        self._learn_robots(row.url)
        wall = wall_at(url, response.status, response.headers, response.body) if row.purpose & Purpose.PAGE else None
        if wall and not self._frontier.url_table.rules.is_no_wall(url):
            self._frontier.url_table.settle(row, Outcome.BLOCKED, Why.WALL(wall.value))
            return True
        try:
            effects = self._state.reader.read(row, response)
        except Exception as error:
            reason = Why.UNEXPECTED(f"({type(error).__name__})")
            effects = Effects(response, describe(response, row.id, 0), Outcome.SKIPPED, reason)
            row.attempts += 1
        self._state.writer.apply(row, effects)
        self.commit_if_due()
        return True

    def _learn_robots(self, url: str) -> None:
        host, origin = self._frontier.hosts.get(host_of(url)).row, origin_of(url)
        host.answered = True
        if not self._frontier.origins.known(origin):
            file = at_once(fetch_robots(self._send, origin))
            if isinstance(file, RobotsFile):
                self._frontier.origins.save(RobotsRow(origin, host.id, file.fetched_at, file.status, file.body))

    def _apply_robots(self) -> None:
        frontier = self._frontier
        for row in () if frontier.settings.ignore_robots else self._store.urls((Outcome.QUEUED,)):
            origin = frontier.origins.known(origin_of(row.url))
            if origin and (verdict := origin.verdict(row.url)):
                frontier.url_table.settle(row, *verdict)
