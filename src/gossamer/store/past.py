"""What earlier rounds saw. From the second round on, triggers keep each row as it was before the round changed it.

The tables themselves always hold the latest state, so a plain crawl and its readers pay nothing for this.
"""

import sqlite3
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from gossamer.store.rows import Capture
from gossamer.store.tables import ShardTables

# Each table's key, and the columns that reports read. The others are the crawler's own, and change all the time.
_KEPT = {
    "urls": "id found depth outcome reason purpose parent hops capture spec",
    "captures": "id page title score score_parts changed",
    "links": "source targets assets",
    "declared": "source targets",
    "hosts": "id pages errors note",
    "robots": "origin status body outcome reason",
    "posts": "key source",
    "state": "key value",
}
_FIRST_CHANGE = "SELECT row FROM past WHERE name = ? AND key = ? AND round > ? ORDER BY round LIMIT 1"


def keep_past(db: sqlite3.Connection, round_: int, commit: Callable[[], int]) -> None:
    """For as long as this connection lasts. A row that ends a round as it began leaves nothing.

    A cluster's replicas hear of no deletion, and may keep such an entry. It still says how the round began.
    """
    db.create_function("pack", -1, lambda *values: msgspec.msgpack.encode(values))
    db.create_function("commit_number", 0, commit)
    for table, names in _KEPT.items():
        key, *kept = names.split()
        entry = f"name = '{table}' AND key = +NEW.{key} AND round = {round_:d}"  # + lets the index serve
        now = f"(SELECT pack({', '.join(kept)}) FROM main.{table} WHERE {key} = NEW.{key})"
        # A statement's OR REPLACE would override an OR IGNORE here.
        save = f"INSERT INTO past SELECT '{table}', NEW.{key}, {round_:d}, {now}, commit_number()"
        steps = {
            "BEFORE": f"{save} WHERE NOT EXISTS (SELECT 1 FROM past WHERE {entry})",
            "AFTER": f"DELETE FROM past WHERE {entry} AND row = {now}",
        }
        for event in ("INSERT", "UPDATE"):
            for time, step in steps.items():
                name = f"{time}_{event}_{table}"
                db.execute(f"DROP TRIGGER IF EXISTS {name}")
                db.execute(f"CREATE TEMP TRIGGER {name} {time} {event} ON main.{table} BEGIN {step}; END")


def row_after(db: sqlite3.Connection, table: str, key: int, round_: int) -> dict[str, Any] | None:
    """A row's kept columns at the end of a round; None if it was not there yet."""
    key_name, *kept = _KEPT[table].split()
    if change := db.execute(_FIRST_CHANGE, (table, key, round_)).fetchone():
        values = change[0] and msgspec.msgpack.decode(change[0])
    else:
        values = db.execute(f"SELECT {', '.join(kept)} FROM {table} WHERE {key_name} = ?", (key,)).fetchone()
    return dict(zip(kept, values, strict=True)) if values else None


def capture_after(shard: ShardTables, capture_id: int, round_: int) -> Capture:
    """A capture loses its marks as a page or document when another takes its place."""
    marks = row_after(shard.db, "captures", capture_id, round_) or {}
    marks.pop("changed", None)
    return replace(shard.capture(capture_id), **marks)


def rounds_that_changed(db: sqlite3.Connection, table: str, key: int) -> list[int]:
    return [number for (number,) in db.execute("SELECT round FROM past WHERE name = ? AND key = ?", (table, key))]


def roll_back(copy: sqlite3.Connection, round_: int) -> None:
    """Take a copy of a database back to the end of a round."""
    later = "SELECT key FROM past WHERE name = 'captures' AND round > ?1 AND row IS NULL"
    first_later = f"SELECT warc, min(offset) FROM captures WHERE warc NOT NULL AND id IN ({later}) GROUP BY warc"
    with copy:
        copy.execute("BEGIN")
        for warc, size in copy.execute(f"{first_later} ORDER BY warc LIMIT 1", (round_,)).fetchall():
            copy.execute("UPDATE warcs SET size = ? WHERE id = ?", (size, warc))
            copy.execute("DELETE FROM warcs WHERE id > ?", (warc,))
        for table, names in _KEPT.items():
            key, *kept = names.split()
            changes = "SELECT key, row, min(round) FROM past WHERE name = ? AND round > ? GROUP BY key"
            for value, row, _ in copy.execute(changes, (table, round_)):
                if row is None:
                    copy.execute(f"DELETE FROM {table} WHERE {key} = ?", (value,))
                else:
                    update = f"UPDATE {table} SET {' = ?, '.join(kept)} = ? WHERE {key} = ?"
                    copy.execute(update, (*msgspec.msgpack.decode(row), value))
        copy.execute("DELETE FROM past WHERE round > ?", (round_,))
        copy.execute("DELETE FROM visits WHERE round > ?", (round_,))
