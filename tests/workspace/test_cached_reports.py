import sqlite3
from contextlib import closing

import pytest

import gossamer
from gossamer.store.folder import CrawlFolder
from gossamer.testing import demo_site
from gossamer.workspace import cached_reports


@pytest.mark.parametrize("kind", ["index", "audit"])
def test_an_analysis_beside_a_crawl_lets_its_log_be_emptied(tmp_path, kind):
    with demo_site() as tea:
        location = gossamer.crawl(tea.url(), tmp_path / "tea", delay=0).path
    blocked = []
    with closing(sqlite3.connect(CrawlFolder(location).database_path(0), isolation_level=None, timeout=0)) as crawler:

        def commit_and_checkpoint(*_):
            crawler.execute("REINDEX")
            blocked.append(crawler.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])

        cached_reports.make(str(location), None, kind, kind, beside_a_crawl=True, progress=commit_and_checkpoint)
    assert set(blocked) == {0}
