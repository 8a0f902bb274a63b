"""A folder of an earlier format is read as it is, and migrated when it is first written to."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support import ROOT

import gossamer
from gossamer.store import database, migrations
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader

KILLED_IN_THE_UPGRADE = """
import os, sys, gossamer, gossamer.reasons
gossamer.reasons.dump = lambda reason: os._exit(9)
gossamer.crawl((), sys.argv[1], workers=1)
"""


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(ROOT / "tests/release/fixtures/crawl-v1.zip", tmp_path / "old")
    return tmp_path / "old"


def answers(folder):
    crawl = gossamer.open(folder)
    return list(crawl.pages(all=True)), list(crawl.hosts()), set(crawl.graph())


def formats(folder):
    found = [json.loads((folder / "crawl.json").read_text())["gossamerFormat"]]
    for path in sorted(folder.glob("shards/*/state.sqlite")):
        with closing(sqlite3.connect(path)) as db:
            found += db.execute("PRAGMA user_version").fetchone()
    return found


def stored_reasons(folder):
    found = set()
    for path in folder.glob("shards/*/state.sqlite"):
        with closing(sqlite3.connect(path)) as db:
            found |= {reason for (reason,) in db.execute("SELECT reason FROM urls WHERE reason NOT NULL")}
    return found


def test_reading_changes_nothing_and_a_run_changes_no_answer(old):
    files = {path: path.read_bytes() for path in old.rglob("*") if path.is_file()}
    before = answers(old)
    assert {path: path.read_bytes() for path in files} == files
    assert stored_reasons(old) == {"HTTP 301", "HTTP 404"}
    gossamer.crawl((), old, workers=1)  # it is at its page limit, so nothing is fetched
    assert formats(old) == [2, 2, 2]
    assert stored_reasons(old) == {'["http_status",301]', '["http_status",404]'}
    assert answers(old) == before and gossamer.open(old).verify().ok


def test_a_kill_in_the_middle_loses_nothing(old):
    before = answers(old)
    assert subprocess.run([sys.executable, "-c", KILLED_IN_THE_UPGRADE, old]).returncode == 9
    assert formats(old)[0] == 2 and 0 in formats(old)
    assert answers(old) == before
    gossamer.crawl((), old, workers=1)
    assert formats(old) == [2, 2, 2] and answers(old) == before


def test_a_step_that_adds_a_table_shows_it_to_readers_too(old, monkeypatch):
    step = migrations.Step("CREATE TABLE notes AS SELECT 'stored' AS x", "CREATE TEMP VIEW notes AS SELECT 'seen' AS x")
    monkeypatch.setitem(migrations.STEPS, 3, step)
    folder = CrawlFolder(old)
    with closing(ShardReader(folder, 0)) as reader:
        assert database.first(reader.db, "SELECT x FROM notes") == "seen"
        reader.detach()
        assert database.first(reader.db, "SELECT x FROM notes") == "seen"
    database.open_for_writing(folder.database_path(0), 100).close()
    with closing(ShardReader(folder, 0)) as reader:
        assert database.first(reader.db, "SELECT x FROM notes") == "stored"
