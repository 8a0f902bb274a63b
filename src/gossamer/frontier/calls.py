"""Ties a scraper's calls to the queue: a URL is fetched once, for all the calls that wait for it."""

from collections.abc import Iterator

from msgspec.structs import replace

from gossamer.frontier.url_table import UrlTable
from gossamer.reasons import Why
from gossamer.store.calls import READY, WAITING, Call, CallTable, decode_call, encode_call
from gossamer.store.rows import Found, Message, Outcome, UrlRow
from gossamer.store.writer import ShardWriter
from gossamer.web.keys import parse_key
from gossamer.web.urls import origin_of

_FOUND = Found.LINK | Found.REQUESTED
_ANSWERED = (Outcome.FETCHED, Outcome.REDIRECT)


class CallQueue:
    def __init__(self, store: ShardWriter, urls: UrlTable) -> None:
        self._store, self._urls, self._shard_of = store, urls, store.folder.layout.shard_of
        self.table = CallTable(store)
        self.may_have_ready = True

    def request(self, source: UrlRow, requests: list[tuple[str, Call]]) -> list[int]:
        """Queue what a page's handler has yielded, by key. Returns the ids of the URLs."""
        urls = self._urls
        ids = urls.discover_links([key for key, _ in requests], _FOUND, source)
        fresh = set(urls.fresh)
        for url_id, (key, call) in zip(ids, requests, strict=True):
            if key in fresh and self._shard_of(key) == self._store.number:
                fresh.remove(key)
                self.table.add(url_id, call, WAITING)
            else:
                self._route(self._store.url(url_id), call)
        return ids

    def seed(self, row: UrlRow) -> None:
        self._route(row, Call(self.table.generation))

    def forward(self, source: UrlRow, target: str, call: Call) -> None:
        """Along a redirect. As in a browser, a body goes only with a POST, and headers stay with their origin."""
        is_post, is_near = parse_key(target).method == "POST", origin_of(target) == origin_of(source.url)
        headers = {
            name: value
            for name, value in call.headers.items()
            if (is_post if name.lower() == "content-type" else is_near)
        }
        first = call.requested_url or parse_key(source.url).url
        if row := self._store.find(target):
            self._route(row, replace(call, body=call.body if is_post else b"", headers=headers, requested_url=first))

    def _route(self, row: UrlRow, call: Call) -> None:
        if (owner := self._shard_of(row.url)) == self._store.number:
            self._add(row, call)
        else:
            self._store.send(owner, Message(row.url, None, row.depth, row.found, row.hops, None, encode_call(call)))

    def receive(self, url: str, packed: bytes) -> None:
        if (call := decode_call(packed)).generation == self.table.generation and (row := self._store.find(url)):
            self._add(row, call)

    def _add(self, row: UrlRow, call: Call) -> None:
        is_answered = row.outcome in _ANSWERED
        if not self.table.add(row.id, call, READY if is_answered else WAITING):
            self.table.note_other_data(row.id, row.url, call)
        elif is_answered:
            self.may_have_ready = True
        elif row.reason == Why.NOT_REQUESTED():
            self._urls.requeue(row)

    def answered(self, url_id: int) -> None:
        """Calls that came while it was in flight get the stored answer."""
        self.may_have_ready |= self.table.make_ready(url_id)

    def retry_failed(self) -> None:
        self.table.retry_failed()
        self.may_have_ready = True

    def drop_unwanted(self) -> Iterator[None]:
        """Leave what only an earlier generation asked for, a step for each."""
        for row in map(self._store.url, self.table.unwanted()):
            if row.outcome == Outcome.FETCHED:
                self._urls.settle(row, row.outcome)
            elif not self.table.of(row.id):
                self._urls.settle(row, Outcome.SKIPPED, Why.NOT_REQUESTED())
            yield
