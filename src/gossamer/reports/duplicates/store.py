"""The stored clusters of duplicate pages, and the index through which they are found."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gossamer.offline.cache import DerivedFile
from gossamer.store.database import first


class Duplicate(NamedTuple):
    url: str
    original: str  # the page that stands for the cluster, and has no row
    similarity: float  # to `nearest`
    exact: bool  # it has the same bytes as `nearest`
    nearest: str


class DuplicateStore(DerivedFile):
    SCHEMA = """
    CREATE TABLE IF NOT EXISTS duplicates (url TEXT UNIQUE, original TEXT, similarity REAL, exact INTEGER, nearest TEXT)
    """

    def of(self, url: str) -> Duplicate | None:
        row = self.db.execute("SELECT * FROM duplicates WHERE url = ?", (url,)).fetchone()
        return row and _duplicate(*row)

    def __iter__(self) -> Iterator[Duplicate]:
        return (_duplicate(*row) for row in self.db.execute("SELECT * FROM duplicates ORDER BY rowid"))

    def count(self, *, exact: bool) -> int:
        return int(first(self.db, "SELECT count(*) FROM duplicates WHERE exact = ?", exact))

    def add(self, duplicate: Duplicate) -> None:
        self.db.execute("INSERT OR REPLACE INTO duplicates VALUES (?, ?, ?, ?, ?)", duplicate)

    @contextmanager
    def rebuilding(self) -> Iterator[None]:
        """Within a transaction: start afresh, with an index that lives in a temporary file."""
        self.db.execute("DELETE FROM duplicates")
        self.db.execute("CREATE TEMP TABLE waiting (url TEXT, depth INTEGER)")
        self.db.execute("CREATE TEMP TABLE sketches (id INTEGER PRIMARY KEY, url TEXT, ceiling INTEGER, runs BLOB)")
        self.db.execute("CREATE TEMP TABLE bands (key INTEGER PRIMARY KEY, sketch INTEGER)")
        self.db.execute("CREATE TEMP TABLE templates (origin TEXT PRIMARY KEY, runs BLOB)")
        yield
        # An alias of a near-duplicate belongs to that page's cluster.
        self.db.execute(
            "UPDATE duplicates SET original = coalesce("
            "(SELECT d.original FROM duplicates d WHERE d.url = duplicates.nearest), original) WHERE exact"
        )
        for table in ("waiting", "sketches", "bands", "templates"):
            self.db.execute(f"DROP TABLE temp.{table}")

    def enqueue(self, url: str, depth: int) -> None:
        self.db.execute("INSERT INTO waiting VALUES (?, ?)", (url, depth))

    def queue(self) -> Iterator[str]:
        """Shallow and short URLs first, as among aliases, so that the clusters do not depend on the crawl's order."""
        return (url for (url,) in self.db.execute("SELECT url FROM waiting ORDER BY depth, length(url), url"))

    def template(self, origin: str) -> bytes | None:
        runs: bytes | None = first(self.db, "SELECT runs FROM templates WHERE origin = ?", origin)
        return runs

    def set_template(self, origin: str, runs: bytes) -> None:
        self.db.execute("INSERT INTO templates VALUES (?, ?)", (origin, runs))

    def candidates(self, keys: Sequence[int]) -> list[tuple[str, int, bytes]]:
        """For each key, the first page that had it: so a page is compared with no more pages than it has keys."""
        marks = ",".join("?" * len(keys))
        query = f"SELECT url, ceiling, runs FROM sketches WHERE id IN (SELECT sketch FROM bands WHERE key IN ({marks}))"
        return self.db.execute(query, keys).fetchall()

    def index(self, url: str, ceiling: int, runs: bytes, keys: Sequence[int]) -> None:
        number = self.db.execute("INSERT INTO sketches VALUES (NULL, ?, ?, ?)", (url, ceiling, runs)).lastrowid
        self.db.executemany("INSERT OR IGNORE INTO bands VALUES (?, ?)", [(key, number) for key in keys])


def _duplicate(url: str, original: str, similarity: float, exact: int, nearest: str) -> Duplicate:
    return Duplicate(url, original, similarity, bool(exact), nearest)
