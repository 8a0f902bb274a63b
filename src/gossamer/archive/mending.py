"""Surgery on a shard at rest. A kill at any step leaves something that the next repair can finish."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from gossamer.archive.inspection import Inspection, is_warcinfo, pair_up, warc_files
from gossamer.moving import move, remove
from gossamer.store import database
from gossamer.store.folder import CrawlFolder, replacing, sync_directory
from gossamer.store.rows import Message
from gossamer.store.tables import ShardTables
from gossamer.store.warc.scan import SoundRecord
from gossamer.store.warc.writer import warcinfo

_SQLITE_FILES = ("-wal", "-shm", "")


def rewrite_files(inspection: Inspection) -> None:
    """Leave in each damaged file only the sound records that the database knows, and note their new places."""
    folder, number = inspection.folder, inspection.shard
    with closing(database.open_for_writing(folder.database_path(number))) as db:
        shard = ShardTables(folder, number, db)
        for warc, extent in inspection.to_rewrite.items():
            if warc not in shard.warc_sizes():
                remove(folder.warc_path(number, warc))
                continue
            size, places = _rewrite(shard, warc, extent, inspection.lost)
            commit = shard.last_commit + 1
            with db:
                db.execute("BEGIN IMMEDIATE")
                db.executemany(f"UPDATE captures SET offset = ?, length = ?, changed = {commit:d} WHERE id = ?", places)
                db.execute("UPDATE warcs SET size = ?, changed = ? WHERE id = ?", (size, commit, warc))
                db.execute("INSERT OR REPLACE INTO state VALUES ('commit', ?, ?)", (b"%d" % commit, commit))


def _rewrite(shard: ShardTables, warc: int, extent: int, lost: Collection[int]) -> tuple[int, list[tuple[int, ...]]]:
    path, places = shard.folder.warc_path(shard.number, warc), list[tuple[int, ...]]()
    heading = warcinfo(path.name, shard.folder.spec().id)
    path.touch()
    with replacing(path) as target, path.open("rb") as source:
        for piece, capture in pair_up(shard, warc, extent):
            if isinstance(piece, SoundRecord) and (capture.id not in lost if capture else is_warcinfo(piece)):
                if capture:
                    target.write(b"" if target.tell() else heading)
                    places.append((target.tell(), piece.length, capture.id))
                source.seek(piece.offset)
                target.write(source.read(piece.end - piece.offset))
        target.write(b"" if target.tell() else heading)
    return path.stat().st_size, places


class _WithDraft(CrawlFolder):
    def __init__(self, path: Path, shard: int) -> None:
        super().__init__(path)
        self._shard = shard

    def database_path(self, shard: int) -> Path:
        path = super().database_path(shard)
        return path.with_name("state.draft") if shard == self._shard else path


@contextmanager
def new_database(folder: CrawlFolder, shard: int) -> Iterator[CrawlFolder]:
    """The folder with a blank database for one shard. Once filled, it takes the place of the damaged one."""
    view = _WithDraft(folder.path, shard)
    draft, place = view.database_path(shard), folder.database_path(shard)
    for suffix in _SQLITE_FILES:
        remove(Path(f"{draft}{suffix}"))
    database.create(draft)
    with closing(database.open_for_writing(draft)) as db:  # or the writer would cut the archive off
        sizes = [(number, path.stat().st_size) for number, path in warc_files(folder, shard).items()]
        db.executemany("INSERT INTO warcs VALUES (?, ?, 1)", sizes)
    yield view
    for suffix in reversed(_SQLITE_FILES):
        if (damaged := Path(f"{place}{suffix}")).exists():
            move(damaged, place.with_name(f"state.damaged{suffix}"))
    move(draft, place)
    sync_directory(place.parent)


def all_mail(sender: ShardTables, target: int) -> Iterator[Message]:
    """Everything that one shard has ever sent to another."""
    for (batch,) in sender.db.execute("SELECT messages FROM outbox WHERE target = ? ORDER BY sequence", (target,)):
        yield from msgspec.msgpack.decode(batch, type=list[Message])
