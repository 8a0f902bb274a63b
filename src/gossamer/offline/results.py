"""One analysis's stored results."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gossamer.offline.cache import DerivedFile
from gossamer.store.database import first

_BATCH = 200
_OF_ORIGIN = "FROM results WHERE url >= ?1 || '/' AND url < ?1 || '0'"  # "0" is the character after "/"


class StoredResult(NamedTuple):
    url: str
    fetched_at: float  # tells one capture of the URL from another
    value: bytes | None
    error: str | None


class ResultStore(DerivedFile):
    """A result for each page. An error is no result: it is noted to be told, and the next update tries again."""

    SCHEMA = """
    CREATE TABLE IF NOT EXISTS results (
      number INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL UNIQUE, fetched_at REAL, error TEXT, value BLOB);
    CREATE INDEX IF NOT EXISTS failed ON results (number) WHERE error IS NOT NULL
    """

    def use_version(self, version: str) -> None:
        if self.note("version") != version:
            with self.transaction():
                if self.note("version") != version:
                    self.db.execute("DELETE FROM results")
                    self.forget_notes()
                    self.set_note("version", version)

    def state(self) -> str:
        """Text that changes with every result stored."""
        return f"{self.identity}:{self.last_number()}"

    def last_number(self) -> int | None:
        number: int | None = first(self.db, "SELECT max(number) FROM results WHERE error IS NULL")
        return number

    def done_up_to(self, shard: int) -> int:
        """The shard's last commit up to which every page has a result."""
        return int(self.note(f"commit {shard}") or -1)

    def finish(self, commits: Mapping[int, int]) -> None:
        """Note how far an update got. After a failure the next one goes over the same commits."""
        with self.transaction():
            if not first(self.db, "SELECT 1 FROM results WHERE error IS NOT NULL"):
                for shard, commit in commits.items():
                    self.set_note(f"commit {shard}", str(commit))

    def has(self, url: str, fetched_at: float) -> bool:
        query = "SELECT fetched_at = ? FROM results WHERE url = ? AND error IS NULL"
        return bool(first(self.db, query, fetched_at, url))

    def put(self, results: Iterable[StoredResult]) -> None:
        """A result that another process has stored meanwhile keeps its number, or a reader would meet it twice.

        One that follows a failure takes the failure's number, so that the order is as if nothing had happened.
        """
        retried = "UPDATE results SET value = ?3, error = ?4 WHERE url = ?1 AND fetched_at = ?2"
        with self.transaction():
            for result in results:
                if self.has(result.url, result.fetched_at):
                    continue
                if not self.db.execute(retried, result).rowcount:
                    self.db.execute("REPLACE INTO results (url, fetched_at, value, error) VALUES (?, ?, ?, ?)", result)
                elif result.error is None:
                    self.renew_identity()  # what was built on the results has read past this one

    def knows(self, url: str) -> bool:
        return bool(first(self.db, "SELECT 1 FROM results WHERE url = ?", url))

    def drop(self, url: str) -> None:
        self.db.execute("DELETE FROM results WHERE url = ?", (url,))

    def value(self, url: str) -> bytes | None:
        value: bytes | None = first(self.db, "SELECT value FROM results WHERE url = ?", url)
        return value

    def values(self, after: int, origin: str | None) -> Iterator[tuple[int, str, bytes]]:
        if origin is not None:
            for (number,) in self.db.execute(f"SELECT number {_OF_ORIGIN} AND number > ?2 ORDER BY 1", (origin, after)):
                query = "SELECT number, url, value FROM results WHERE number = ? AND error IS NULL"
                yield from self.db.execute(query, (number,)).fetchall()
            return
        query = f"SELECT number, url, value FROM results WHERE number > ? AND error IS NULL ORDER BY 1 LIMIT {_BATCH}"
        while rows := self.db.execute(query, (after,)).fetchall():
            yield from rows
            after = rows[-1][0]

    def urls(self) -> Iterator[str]:
        return (url for (url,) in self.db.execute("SELECT url FROM results WHERE error IS NULL"))

    def count(self) -> int:
        return int(first(self.db, "SELECT count(*) FROM results"))

    def sample(self, origin: str, size: int) -> Iterator[bytes]:
        """At most `size` results, evenly spread over the origin's URLs in alphabetical order."""
        total = first(self.db, f"SELECT count(*) {_OF_ORIGIN}", origin)
        urls = self.db.execute(f"SELECT url {_OF_ORIGIN} ORDER BY url", (origin,))
        chosen = [url for place, (url,) in enumerate(urls) if place * size % max(total, 1) < size]
        return (value for url in chosen if (value := self.value(url)) is not None)

    def has_only_failures(self) -> bool:
        query = "SELECT EXISTS (SELECT 1 FROM results) AND NOT EXISTS (SELECT 1 FROM results WHERE error IS NULL)"
        return bool(first(self.db, query))

    def failures(self) -> list[tuple[str, str]]:
        return self.db.execute("SELECT url, error FROM results WHERE error IS NOT NULL ORDER BY number").fetchall()
