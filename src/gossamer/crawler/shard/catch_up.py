"""Bringing a shard's stored state in line with a new spec or a wider scope.

Every step is harmless to repeat, and the work is marked done only at its end, so a kill just restarts it.
"""

import time
from collections.abc import Iterator
from functools import cache

from gossamer.crawler.fetch_settings import fetch_settings
from gossamer.crawler.protocol import Job
from gossamer.crawler.shard.state import ShardState
from gossamer.crawler.visit.crash_marker import CrashMarker
from gossamer.crawler.visit.readers import Body, read_body
from gossamer.frontier.frontier import Frontier
from gossamer.frontier.hosts import Host
from gossamer.frontier.retries import may_pass
from gossamer.reasons import Why
from gossamer.spec.redo import Redo, redo_after
from gossamer.store.rows import FAILURES, UNLINKED, Found, Outcome, Purpose, UrlRow
from gossamer.store.tables import ShardTables
from gossamer.store.writer import ShardWriter
from gossamer.web.html import read_page
from gossamer.web.urls import host_of

_BATCH = 500
_SLICE = 0.02
_HEAD_START = 1.0
_JUDGED_BY_SPEC = (
    Outcome.QUEUED,
    Outcome.OUT_OF_SCOPE,
    Outcome.SKIPPED,
    Outcome.TRAP,
    Outcome.BLOCKED,
    Outcome.REFUSED,
    Outcome.FETCHED,
)


def _queued_links(shard: ShardTables, after: int, count: int) -> list[tuple[int, str, int, bytes | None, int | None]]:
    """Id, URL, depth, evidence and host of queued URLs after an id. The host is None unless it is an ordinary link."""
    ordinary = f"attempts = 0 AND purpose & {Purpose.PAGE} AND NOT found & {Found.SEED | Found.POSTED}"
    ordinary += f" AND found & ~{Found.CITED} != {Found.DECLARED}"
    query = f"SELECT id, url, depth % {UNLINKED}, evidence, CASE WHEN {ordinary} THEN host END FROM urls NOT INDEXED"
    return shard.db.execute(
        f"{query} WHERE id > ? AND outcome = 'queued' ORDER BY id LIMIT ?", (after, count)
    ).fetchall()


def _rescore(store: ShardWriter, frontier: Frontier) -> Iterator[None]:
    """The quick way to a spec that changes only what is preferred: the queue gets a new order, a batch at a step."""
    url_table, hosts = frontier.url_table, frontier.hosts
    after = 0
    while rows := _queued_links(store, after, _BATCH):
        after, priorities, unusual = rows[-1][0], [], []
        loaded: dict[int, Host] = {}
        for url_id, url, depth, evidence, host_id in rows:
            priority = None if host_id is None else url_table.ranker.priority(url, depth, evidence)
            if host_id is None or priority is None:
                unusual.append(url_id)
                continue
            host = loaded.get(host_id) or loaded.setdefault(host_id, hosts.get(host_of(url)))
            if host.traps.is_stale(url):
                unusual.append(url_id)
            else:
                priorities.append((priority, url_id))
                hosts.offer(host, priority)
        store.set_priorities(url_table.spec, priorities)
        for row in map(store.url, unusual):
            url_table.requeue(row, row.reason)
        if hosts.crowded:
            hosts.save()
        yield
    yield from url_table.rejudge((Outcome.SKIPPED, Outcome.BLOCKED, Outcome.REFUSED))


class SpecCatchUp:
    """It works a slice at a time, so that the event loop keeps turning."""

    def __init__(self, state: ShardState, job: Job, marker: CrashMarker) -> None:
        self._state, self._job, self._marker = state, job, marker
        self._store, self._frontier, self._urls = state.store, state.frontier, state.frontier.url_table
        self._steps: Iterator[None] | None = None
        self._spec, self._adoptions = 0, 0  # what the latest catch-up was for
        self._not_before = 0.0

    @property
    def under_way(self) -> bool:
        """While it is, the queue is under mixed rules and no request starts."""
        return self._steps is not None

    @property
    def behind(self) -> bool:
        return self.under_way or (self._spec, self._adoptions) != (self._state.spec_number, len(self._state.adopted))

    @property
    def replaying(self) -> bool:
        focus = self._state.focus
        return bool(focus and focus.replaying and self._frontier.hosts.has_work)

    def work(self, now: float) -> None:
        state = self._state
        if self._spec != state.spec_number or (not self._steps and now >= self._not_before and self.behind):
            self._spec, self._adoptions, self._not_before = state.spec_number, len(state.adopted), now
            self._steps = self._catch_up()
        if self._steps:
            if not any(time.monotonic() > now + _SLICE for _ in self._steps):
                self._steps = None
                self._frontier.hosts.refill(now)
            # Many seeds may redirect: judging again for them takes at most a tenth of the time.
            self._not_before += 10 * (time.monotonic() - now)
        elif state.focus and self.replaying:
            state.focus.replay(self._urls.add_evidence, _SLICE)

    def _catch_up(self) -> Iterator[None]:
        store, job = self._store, self._job
        applied, same_scope = store.get("spec", int, 0), store.get("adoptions", int, 0) == self._adoptions
        if applied != self._spec:
            yield from self._take_up_spec(applied, same_scope)
            store.put("spec", self._spec)
        elif not same_scope:
            may_narrow = [Outcome.QUEUED] if self._frontier.settings.scope == "path" else []
            yield from self._urls.rejudge((Outcome.OUT_OF_SCOPE, Outcome.FETCHED, *may_narrow))
        store.put("adoptions", self._adoptions)
        if store.get("retried", str, "") != job.run:
            yield from self._retry()
            if calls := self._frontier.calls:
                calls.retry_failed()
                yield from self._state.queue_seeds()  # for a new generation
                yield from calls.drop_unwanted()
            store.put("retried", job.run)
        yield from self._recall()

    def _retry(self) -> Iterator[None]:
        """Every run tries again what an outage, a cut or a wall kept from the runs before."""
        self._frontier.origins.expire(failed_only=not self._job.retry_failed)
        if self._job.retry_failed:
            self._marker.pardon()
            yield from self._urls.retry_failed()
        self._frontier.revisits.retry_failed()
        has_login = fetch_settings(self._state.spec, self._job).credentials.has_login
        yield from self._urls.retry(lambda fate: may_pass(fate) or (has_login and fate.why is Why.NEEDS_LOGIN))
        # What keeps every seed from us may be a wall that has no sign. New seeds get their turn first.
        if not (self._store.tally.pages or self._store.tally.outcomes.get(Outcome.QUEUED)):
            yield from self._urls.retry(lambda fate: fate.role == "own" and fate.outcome == Outcome.HTTP_ERROR)

    def _take_up_spec(self, applied: int, same_scope: bool) -> Iterator[None]:
        spec, folder = self._state.spec, self._store.folder
        self._frontier.origins.expire(failed_only=True)
        # A catch-up that was cut short may have left some URLs under the rules of a spec in between.
        redos = [redo_after(folder.spec(number), spec) for number in range(applied, self._spec)] if applied else []
        if redos and same_scope and not any(Redo.JUDGE in redo for redo in redos):
            yield from _rescore(self._store, self._frontier)
        else:
            yield from self._urls.rejudge(_JUDGED_BY_SPEC)
        yield from self._state.queue_seeds()
        earlier = {
            seed for number in range(applied or self._spec, self._spec) for seed in folder.spec(number).get_seed_urls()
        }
        for seed in earlier.difference(spec.get_seed_urls()):
            self._forget_if_failed(seed)
            yield
        if redos and Redo.READ in redos[0]:
            yield from self._reread()
        if redos and Redo.RENDER in redos[0]:
            yield from self._requeue_unrendered()

    def _forget_if_failed(self, seed: str) -> None:
        """A mistyped seed that has been taken out of the spec is no failure of the crawl."""
        chain: list[UrlRow] = []
        url: str | None = self._urls.rules.clean(seed)
        while url and (row := self._store.find(url)) and row.found == Found.SEED and row not in chain:
            if chain and url in self._state.spec.get_seed_urls():
                return
            chain.append(row)
            url = self._store.capture(row.capture).redirect_to if row.capture else None
        for row in chain if chain and chain[-1].outcome in FAILURES else ():
            self._urls.drop_capture(row)
            self._urls.forget_sighting(row, Why.UNLINKED)

    def _recall(self) -> Iterator[None]:
        """Some link evidence is rebuilt from the archive before any request goes out, and the rest during the crawl."""
        focus, deadline = self._state.focus, time.monotonic() + _HEAD_START
        while (
            focus and self.replaying and time.monotonic() < deadline and focus.replay(self._urls.add_evidence, _SLICE)
        ):
            yield

    def _reread(self) -> Iterator[None]:
        """Take from the archive what the earlier spec passed over, with no second visit to the site."""
        store = self._store
        for capture in store.captures():
            row = store.url(capture.url_id) if capture.url_id else None
            if row and row.capture == capture.id and row.outcome == Outcome.FETCHED and capture.warc:
                contents = read_body(Body(row, capture, *store.response(capture)), self._frontier.settings)
                self._state.writer.queue(row, contents, links_known=True)
            yield

    def _requeue_unrendered(self) -> Iterator[None]:
        """Queue again the pages of which the spec now wants a rendering, or another one."""
        from gossamer.crawler.render.choice import is_outdated, sign_of_missing_content

        store, settings = self._store, self._frontier.settings
        earlier = cache(lambda number: store.folder.spec(number).crawl_settings)
        store.tally.empty_shells = 0
        for capture in store.captures():
            row = store.url(capture.url_id) if capture.page and capture.url_id else None
            if row and row.outcome == Outcome.FETCHED:
                if capture.kind == "conversion":
                    is_wanted = is_outdated(row.reason, earlier(capture.spec), settings)
                else:
                    is_wanted = settings.rendering == "always" or bool(
                        sign_of_missing_content(read_page(store.body(capture), row.url, capture.content_type), settings)
                    )
                if is_wanted:
                    self._urls.requeue(row)
            yield
