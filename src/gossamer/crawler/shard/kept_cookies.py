"""Keeps the jar in the shard's database, so that cookies outlive a kill or a slice. A round starts without any."""

from collections.abc import Container

import msgspec

from gossamer.fetch.cookie_budget import Held
from gossamer.fetch.cookies import MAX_JAR_BYTES, CookieJar
from gossamer.store.writer import ShardWriter

_LATEST = "SELECT site, cookies FROM cookies WHERE round = ? ORDER BY changed DESC"
_DECODER = msgspec.msgpack.Decoder(list[Held])


class KeptCookies:
    """`secret` has the sites whose cookies are neither written nor read back."""

    def __init__(self, jar: CookieJar, store: ShardWriter, secret: Container[str]) -> None:
        self._jar, self._store, self._secret = jar, store, secret
        for site, packed in store.db.execute(_LATEST, (store.round,)):
            if site not in secret and jar.restore(site, _DECODER.decode(packed)) > MAX_JAR_BYTES * 0.9:
                break

    def save(self) -> None:
        store = self._store
        rows = [
            (site, store.round, msgspec.msgpack.encode(self._jar.held(site)), store.commit_number)
            for site in self._jar.take_changed()
            if site not in self._secret
        ]
        store.db.executemany("INSERT OR REPLACE INTO cookies VALUES (?, ?, ?, ?)", rows)
