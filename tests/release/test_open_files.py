"""Windows refuses to replace or delete a file that is open. Here the same rule is laid on this process."""

import errno
import json
import logging.handlers
import os
import threading
from contextlib import ExitStack

import psutil
import pytest

import gossamer
from gossamer.crawler.run.logs import Logs
from gossamer.testing import SyntheticWeb


@pytest.fixture(autouse=True)
def refusals(monkeypatch):
    def as_on_windows(call):
        def guarded(*paths, **options):
            held = {file.path for file in psutil.Process().open_files()}
            if blocked := held & {os.path.abspath(path) for path in paths}:
                refused.extend(map(os.path.basename, blocked))
                raise PermissionError(errno.EACCES, "Access is denied", os.fspath(paths[-1]))
            return call(*paths, **options)

        return guarded

    refused = []
    for name in ("replace", "rename", "unlink", "remove"):
        monkeypatch.setattr(os, name, as_on_windows(getattr(os, name)))
    return refused


def crawl(web, folder, **options):
    return gossamer.crawl(web.seeds, folder, delay=0, workers=1, **options)


def test_a_crawl_outlasts_a_reader_that_never_lets_go_of_its_status(tmp_path, refusals):
    with SyntheticWeb(hosts=1, pages=20) as web, ExitStack() as held:
        crawl(web, tmp_path, max_pages=5)
        for name in ("status.json", "timeline.json"):
            held.enter_context((tmp_path / name).open())
        status = crawl(web, tmp_path, max_pages=100).status()
    assert (status.state, status.stop_reason, status.pages) == ("finished", "complete", 20)
    assert set(refusals) == {"status.json", "timeline.json"}


def test_a_brief_reader_is_waited_for_and_a_lasting_one_is_named(tmp_path, refusals):
    with SyntheticWeb(hosts=1, pages=5) as web:
        done = crawl(web, tmp_path / "crawl")
    (target := tmp_path / "site.wacz").write_text("earlier")
    with target.open() as reader:
        with pytest.raises(gossamer.GossamerError, match="another program has the file open"):
            done.export(target)
        assert target.read_text() == "earlier"
        threading.Timer(1, reader.close).start()
        done.export(target)
    assert target.read_bytes().startswith(b"PK")


def test_no_command_replaces_a_file_that_it_holds_open_itself(tmp_path, refusals):
    with SyntheticWeb(hosts=2, pages=5) as web:
        done = crawl(web, tmp_path, shards=2)
        done.refresh(workers=1)
        assert list(done.words(workers=1))
        for damaged in (next(tmp_path.glob("shards/*/*.warc.gz")), tmp_path / "shards/001/state.sqlite"):
            damaged.write_bytes(damaged.read_bytes()[:-2000].replace(b"SQLite", b"broken"))
        assert done.verify(repair=True).ok
    assert not refusals
    assert json.loads((tmp_path / "crawl.json").read_text())["shards"] == 2


def test_a_log_that_is_being_followed_still_rotates(tmp_path, monkeypatch):
    monkeypatch.setattr(
        logging.handlers.RotatingFileHandler, "shouldRollover", lambda self, record: "new" in record.msg
    )
    logs = Logs(tmp_path)
    with (tmp_path / "info.log").open():
        logs.write("info", "old")
        logs.write("info", "new")
    logs.close()
    assert [(tmp_path / name).read_text().split()[2:] for name in ("info.log.1", "info.log")] == [["old"], ["new"]]
