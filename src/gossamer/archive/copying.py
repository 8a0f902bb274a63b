"""Copies a shard from one crawl folder into another, under a new number."""

import shutil
from collections.abc import Mapping
from contextlib import closing

import msgspec

from gossamer.errors import GossamerError
from gossamer.store import database
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader
from gossamer.store.tables import ShardTables


def copy_shard(source: ShardReader, folder: CrawlFolder, first: int, specs: Mapping[int, int]) -> None:
    """Its crawl's shards are renumbered from `first`, and its specs as the mapping says."""
    number = first + source.number
    for warc, size in source.warc_sizes().items():
        original, copy = source.folder.warc_path(source.number, warc), folder.warc_path(number, warc)
        if not original.exists() or original.stat().st_size < size:
            raise GossamerError(f"{original} has lost its end. `gossamer verify --repair` queues its pages again.")
        shutil.copyfile(original, copy)
        with copy.open("r+b") as file:
            file.truncate(size)
    with closing(database.open_for_writing(folder.database_path(number))) as db:
        source.db.backup(db)
        tables = ShardTables(folder, number, db)
        state = {
            key: {first + shard: last for shard, last in tables.get(key, dict[int, int], {}).items()}
            for key in ("sent", "received")
        }
        applied = specs.get(tables.get("spec", int, 0), 0)
        renumbered = " ".join(f"WHEN {old:d} THEN {new:d}" for old, new in specs.items() if old != new)
        with db:
            db.execute("BEGIN IMMEDIATE")
            # In two steps, so that no new number meets an old one on the way.
            db.execute("UPDATE outbox SET target = -1 - target")
            db.execute("UPDATE outbox SET target = ? - 1 - target", (first,))
            for key, value in {**state, "spec": applied}.items():
                db.execute("INSERT OR REPLACE INTO state VALUES (?, ?, 0)", (key, msgspec.json.encode(value)))
            for table in ("urls", "captures", "posts") if renumbered else ():
                db.execute(f"UPDATE {table} SET spec = CASE spec {renumbered} ELSE spec END")
