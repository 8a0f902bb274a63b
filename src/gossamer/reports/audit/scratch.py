"""Room for what a check must remember about every URL, outside memory."""

from collections.abc import Iterator
from contextlib import contextmanager

from gossamer.offline.cache import DerivedFile
from gossamer.store.database import first


class Scratch:
    """Named maps in a temporary table."""

    def __init__(self, file: DerivedFile) -> None:
        self._db = file.db

    def add(self, name: str, key: str, value: str = "") -> bool:
        """Keep the first value for a key, and say whether this was it."""
        return self._db.execute("INSERT OR IGNORE INTO scratch VALUES (?, ?, ?)", (name, key, value)).rowcount > 0

    def get(self, name: str, key: str) -> str | None:
        value: str | None = first(self._db, "SELECT value FROM scratch WHERE name = ? AND key = ?", name, key)
        return value

    def items(self, name: str) -> Iterator[tuple[str, str]]:
        return iter(self._db.execute("SELECT key, value FROM scratch WHERE name = ?", (name,)))

    def count_values(self, name: str) -> dict[str, int]:
        return dict(
            self._db.execute("SELECT value, count(*) FROM scratch WHERE name = ? GROUP BY 1 ORDER BY 2 DESC", (name,))
        )


@contextmanager
def scratch_in(file: DerivedFile) -> Iterator[Scratch]:
    file.db.execute("CREATE TEMP TABLE scratch (name TEXT, key TEXT, value, PRIMARY KEY (name, key)) WITHOUT ROWID")
    yield Scratch(file)
    file.db.execute("DROP TABLE temp.scratch")
