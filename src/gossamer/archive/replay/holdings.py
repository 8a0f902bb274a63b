"""What a crawl's archive answers for each URL: its current capture, or else what a rendered page loaded."""

import re
import sqlite3
from collections.abc import Iterator
from itertools import chain, starmap
from typing import NamedTuple

from gossamer.reasons import Why
from gossamer.store.reader import MAX_REDIRECTS, CrawlReader, Entry, ShardReader
from gossamer.store.rows import Capture, Found
from gossamer.store.tables import Closing
from gossamer.web.keys import request_key
from gossamer.web.urls import InvalidUrl, clean_url, location_url

_REDIRECTS = (301, 302, 303, 307, 308)
_CACHE_BUSTER = re.compile(r"[?&]_=\d{10,}(?=#|$)")  # the time, which jQuery and others add to defeat caches
_SCHEMA = "CREATE TABLE loaded (key TEXT PRIMARY KEY, shard, capture, fetched_at, sha1, varies) WITHOUT ROWID"
_KEEP_LATEST = """
    INSERT INTO loaded VALUES (?, ?, ?, ?, ?, 0) ON CONFLICT DO UPDATE
    SET shard = excluded.shard, capture = excluded.capture, fetched_at = excluded.fetched_at,
        varies = varies OR sha1 IS NOT excluded.sha1
    WHERE excluded.fetched_at >= fetched_at"""


class Held(NamedTuple):
    shard: ShardReader
    capture: Capture

    @property
    def is_rendering(self) -> bool:
        return self.capture.kind == "conversion"

    def as_served(self) -> "Held":
        """What the server sent, before any script ran."""
        return self._replace(capture=self.shard.rendered_from(self.capture)) if self.is_rendering else self

    def response(self) -> tuple[dict[str, str], bytes]:
        return self.shard.response(self.capture)

    def redirect(self) -> str | None:
        if self.capture.redirect_to or self.capture.status not in _REDIRECTS:
            return self.capture.redirect_to
        try:
            return location_url(self.response()[0]["location"].encode("latin-1"), self.capture.url)
        except (KeyError, InvalidUrl):
            return None


class Holdings(Closing):
    def __init__(self, reader: CrawlReader) -> None:
        self.reader = reader
        self._stripped = reader.folder.spec().crawl_settings.strip_param
        self._db = sqlite3.connect("", check_same_thread=False)  # on disk, and gone with the connection
        self._db.execute(_SCHEMA)
        for shard in reader.shards:
            self._db.executemany(_KEEP_LATEST, _outside_the_graph(shard))

    def close(self) -> None:
        self._db.close()

    def entry(self, url: str) -> Entry | None:
        """What the crawl knows of a normalised URL, in whichever spelling it keeps it."""
        entry = self.reader.find(url) or self.reader.find(clean_url(url, self._stripped))
        return entry and self.reader.original(entry)

    def get(self, url: str) -> Held | None:
        entry = self.entry(url)
        if entry and (entry.row.found == Found.PROBE or (entry.row.reason and entry.row.reason.kind is Why.WALL)):
            return None  # what was stored is not the site's content
        if entry and entry.capture and (entry.capture.warc is not None or entry.capture.redirect_to):
            return Held(self.reader.shards[entry.shard], entry.capture)
        return self._loaded(url)

    def answer_to(self, method: str, url: str, body: bytes) -> Held | None:
        """With a login no request's body is stored, so such an answer counts only if it is the URL's only one."""
        return self._loaded(request_key(method, url, body)) or self._loaded(request_key(method, url, b""), "NOT varies")

    def _loaded(self, key: str, condition: str = "1") -> Held | None:
        query = f"SELECT shard, capture FROM loaded WHERE key = ? AND {condition}"
        found = self._db.execute(query, (_CACHE_BUSTER.sub("", key),)).fetchone()
        return self._held(*found) if found else None

    def final(self, url: str) -> Held | None:
        """The successful answer at the end of a URL's redirects."""
        for _ in range(MAX_REDIRECTS + 1):
            if not (held := self.get(url)) or not (target := held.redirect()):
                return held if held and _succeeded(held.capture) else None
            url = target
        return None

    def successes(self) -> Iterator[Held]:
        """All that `final` can give, each once."""
        current = (Held(self.reader.shards[shard], capture) for shard, _, capture in self.reader.entries() if capture)
        loaded = starmap(self._held, self._db.execute("SELECT shard, capture FROM loaded WHERE NOT instr(key, '#')"))
        for held in chain(current, loaded):
            if _succeeded(held.capture) and self.get(held.capture.url) == held:
                yield held

    def _held(self, shard: int, capture: int) -> Held:
        return Held(self.reader.shards[shard], self.reader.shards[shard].capture(capture))


def _outside_the_graph(shard: ShardReader) -> Iterator[tuple[str, int, int, float, bytes | None]]:
    query = "SELECT url, id, fetched_at, sha1 FROM captures WHERE url_id IS NULL AND warc NOT NULL ORDER BY id"
    for url, capture, fetched_at, sha1 in shard.db.execute(query):
        yield _CACHE_BUSTER.sub("", url), shard.number, capture, fetched_at, sha1


def _succeeded(capture: Capture) -> bool:
    return capture.warc is not None and 200 <= capture.status < 300
