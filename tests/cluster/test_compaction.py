"""A shard's files are merged as it publishes. Nothing may be lost by that, whoever is reading or has gone stale."""

import sqlite3
from contextlib import closing

import msgspec
import pytest
from cluster_checks import archived
from shard_history import holding, new_log, objects, rebuilt

from gossamer.cluster.lease import Superseded
from gossamer.cluster.storage import publishing
from gossamer.cluster.storage.contents import Merging
from gossamer.cluster.storage.segments import SharedArchive, read_mail


@pytest.fixture(autouse=True)
def small_sizes(monkeypatch):
    """So that a hundred pages reach every size at which merging changes."""
    sizes = {"STATE": (3, 20, 150), "STATE_AT_REST": (3, 20, 1e9), "ARCHIVE": (1, 0, 30_000), "MAIL": (1, 0, 3000)}
    for name, merging in sizes.items():
        monkeypatch.setattr(publishing, name, Merging(*merging))


def published_rows(folder):
    with closing(sqlite3.connect(folder.database_path(0))) as db:
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")} - {"outbox"}
        return {table: set(db.execute(f"SELECT * FROM {table} WHERE changed")) for table in tables}


def test_a_long_history_leaves_few_files_that_hold_it_all(tmp_path):
    place, records, most = str(tmp_path / "shared"), {}, 0
    for number in range(3):
        with holding(place, tmp_path / f"worker-{number % 2}") as held:
            for _ in range(20):
                held.fetch(2)
                held.publish()
                most = max(most, len(objects(place)))
            for capture in held.store.captures(after=len(records)):
                records[capture.warc, capture.offset, capture.length] = held.store.record_bytes(capture)
        rebuilt(place, tmp_path / "follower")
    assert len(objects(place)) < 20 and most < 20 + 4 * 16
    rows, log = published_rows(held.folder), new_log(place)
    assert rows == published_rows(rebuilt(place, tmp_path / "new")[0])
    assert rows == published_rows(rebuilt(place, tmp_path / "follower")[0])
    assert sum(layer.size for layer in log.last().contents.state) < 1.5 * sum(map(len, rows.values()))
    assert {where: SharedArchive(log).record_bytes(*where) for where in list(records)[::7]}.items() <= records.items()
    assert list(archived(place).values()) == [1] * 120
    for sequence in range(1, 61, 5):
        batch = msgspec.msgpack.decode(read_mail(log, 2, sequence)[sequence])
        assert [message[0] for message in batch] == [f"http://2.test/{2 * sequence - n}" for n in (1, 0)]


def test_an_upload_is_in_proportion_to_the_new_work(tmp_path):
    uploads, seen = [], set()
    for pages in (150, 5):
        with holding(str(tmp_path / "shared"), tmp_path / "worker") as held:
            held.fetch(pages)
        files = set(tmp_path.glob("shared/shards/000/segments/*"))
        uploads.append(sum(file.stat().st_size for file in files - seen))
        seen = files
    assert 0 < uploads[1] < uploads[0] / 10


def test_a_reader_whose_files_are_merged_away_finds_them_again(tmp_path):
    place = str(tmp_path / "shared")
    with holding(place, tmp_path / "worker") as held:
        held.fetch(1)
        held.publish()
        (log := new_log(place)).last()
        (other := new_log(place)).last()
        first, before = held.store.capture(1), set(objects(place))
        record = held.store.record_bytes(first)
        held.fetch(5)
    assert not before & set(objects(place))
    assert SharedArchive(log).record_bytes(first.warc, first.offset, first.length) == record
    assert 1 in read_mail(other, 1, 1)


def test_a_stale_holder_cannot_publish_under_a_name_that_was_swept_away(place, tmp_path):
    with pytest.raises(Superseded), holding(place, tmp_path / "stale") as stale:
        with holding(place, tmp_path / "fresh") as fresh:
            fresh.fetch(3)
        kept = objects(place)
        assert f"{stale.lease.manifest.number + 1:08}.json" not in kept
        with pytest.raises(Superseded):
            stale.lease.renew()
        stale.fetch(1)
    assert objects(place) == kept


def test_what_a_dead_holder_left_unpublished_is_swept_away(tmp_path):
    place = str(tmp_path / "shared")
    with pytest.raises(SystemExit), holding(place, tmp_path / "dead") as dying:
        dying.fetch(2)
        publishing.seal(dying.folder, 0, dying.lease.manifest).upload(new_log(place))
        (tmp_path / "shared/shards/000/segments/.00000002-mail.bin.draft-00").touch()
        raise SystemExit
    assert archived(place)
    with holding(place, tmp_path / "next"):
        pass
    assert not [name for name in objects(place) if "00000002" in name]
