"""Sorts more lines than memory holds."""

import sqlite3
from collections.abc import Iterator


class SortedLines:
    """Collects lines in a temporary database and gives them back in byte order."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE lines (line BLOB)")

    def add(self, line: bytes) -> None:
        self._db.execute("INSERT INTO lines VALUES (?)", (line,))

    def __iter__(self) -> Iterator[bytes]:
        return (line for (line,) in self._db.execute("SELECT line FROM lines ORDER BY line"))

    def close(self) -> None:
        self._db.close()
