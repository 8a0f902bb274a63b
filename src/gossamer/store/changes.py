"""A shard's changes since a commit, read out of one database and applied to another."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct


class TableChanges(Struct, array_like=True):
    table: str
    rows: list[tuple[Any, ...]]


def _tables(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]


def count_since(db: sqlite3.Connection, commit: int) -> int:
    query = "SELECT count(*) FROM {} WHERE changed > ?"
    return sum(db.execute(query.format(table), (commit,)).fetchone()[0] for table in _tables(db))


def changes_since(db: sqlite3.Connection, commit: int, without: str = "") -> Iterator[TableChanges]:
    """The rows written after a commit, as they stand now, in batches. `without` names a table to leave out."""
    for table in (name for name in _tables(db) if name != without):
        cursor = db.execute(f"SELECT * FROM {table} WHERE changed > ?", (commit,))
        while rows := cursor.fetchmany(5000):
            yield TableChanges(table, rows)


def apply_changes(db: sqlite3.Connection, changes: Iterable[TableChanges]) -> None:
    """Bring a copy up to date, in one transaction. Applying the same changes twice does no harm."""
    known = _tables(db)
    with db:
        db.execute("BEGIN IMMEDIATE")
        for change in changes:
            if change.table not in known:
                raise ValueError(f"changes to an unknown table, {change.table!r}")
            marks = ", ".join("?" * len(change.rows[0]))
            db.executemany(f"INSERT OR REPLACE INTO {change.table} VALUES ({marks})", change.rows)
