"""The rows of a corpus that differ from those of an earlier round."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from msgspec import json

from gossamer.output.rows import Row
from gossamer.page.text.template import text_key

ADDED, CHANGED, DELETED = "added", "changed", "deleted"
_EMPTIED = {"text": "", "comments": "", "words": 0}


def changed_rows(
    earlier: Iterable[Row], later: Iterable[Row], key: str, is_known: Callable[[str], bool], counts: Counter[str]
) -> Iterator[Row]:
    """Rows are the same one if their `key` is. A URL whose later state is not known has not been deleted."""
    with closing(sqlite3.connect("", check_same_thread=False)) as db:
        db.execute("CREATE TABLE earlier (key TEXT UNIQUE, digest INTEGER, remains BLOB)")
        kept = ((row[key], _digest(row), json.encode(_emptied(row))) for row in earlier)
        db.executemany("INSERT INTO earlier VALUES (?, ?, ?)", kept)
        for row in later:
            was = db.execute("DELETE FROM earlier WHERE key = ? RETURNING digest", (row[key],)).fetchall()
            if was != [(_digest(row),)]:
                counts[change := CHANGED if was else ADDED] += 1
                yield {"change": change, **row}
        for (remains,) in db.execute("SELECT remains FROM earlier ORDER BY rowid"):
            if is_known((row := json.decode(remains))["url"]):
                counts[DELETED] += 1
                yield {"change": DELETED, **row}


def _emptied(row: Row) -> Row:
    return {name: _EMPTIED.get(name, value) for name, value in row.items()}


def _digest(row: Row) -> int:
    return text_key(repr(row))
