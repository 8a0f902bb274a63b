"""`verify` notices each kind of damage, and after `--repair` and `resume` the crawl is as it was."""

import gzip
import shutil
import sqlite3
import subprocess
from contextlib import closing
from types import SimpleNamespace

import pytest
from archive_sites import (
    PIXEL,
    article,
    crawl,
    files_of,
    flip,
    record_of,
    records,
    reworded,
    splice,
    state,
    typed,
    warcs,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from support import GOSSAMER, eventually, rows, run

import gossamer
from gossamer.testing import Response, Server, SyntheticWeb


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    routes = {
        "/robots.txt": typed("text/plain", "User-agent: *\nDisallow: /private"),
        "/": article("home", "/a", "/old", "/gone", "/private", "/twin", "/zipped") + '<img src="/i.gif">',
        "/a": article("apples", "/b"),
        "/twin": article("apples", "/b"),
        "/old": Response(301, {"Location": "/b"}),
        "/zipped": Response(200, {"Content-Encoding": "gzip"}, gzip.compress(article("zips").encode())),
        "/b": article("bees", "/c"),
        "/c": article("cats", "/"),
        "/i.gif": typed("image/gif", PIXEL),
    }
    with Server(routes) as site:
        done = crawl(site.url(), tmp_path_factory.mktemp("verify") / "crawl", assets=True, warc_size=2500)
        assert len(warcs(done.path)) > 2
        yield SimpleNamespace(site=site, folder=done.path, state=state(done))


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original.folder, tmp_path / "crawl")


def heals(original, folder):
    """Repair and resume; return the paths that were fetched again."""
    assert gossamer.open(folder).verify(repair=True).ok
    records(folder)
    asked = len(original.site.targets)
    done = gossamer.crawl(folder=folder)
    assert state(done) == original.state
    assert done.verify().ok
    assert all(b"Notes" in done.body(page["url"]) for page in done.pages())
    return set(original.site.targets[asked:]) - {"/robots.txt"}


def test_a_sound_crawl_is_proved_and_left_alone(folder):
    before = files_of(folder)
    said = run("verify", folder)
    assert f"Sound: {len(records(folder))} records" in said.stderr
    assert "The crawl finished" in said.stderr
    assert not gossamer.open(folder).verify(repair=True).repaired
    assert files_of(folder) == before


def test_a_torn_record_is_cut_off_and_fetched_again(original, folder):
    """W03."""
    last = records(folder)[-1]
    last.path.write_bytes(last.path.read_bytes()[:-20])
    said = run("verify", folder, code=3)
    assert '"truncated"' in said.stdout
    assert last.url in said.stdout
    assert "--repair" in said.stderr
    assert "gossamer resume" in run("verify", folder, "--repair").stderr
    assert rows("verify", folder) == []
    assert not gossamer.open(folder).verify().finished
    assert heals(original, folder) == {last.url.removeprefix(original.site.origin)}


@pytest.mark.parametrize(
    "change", [flip, reworded, lambda member: b"", lambda member: bytes(len(member)), lambda member: member[:-9]]
)
def test_damage_to_one_record_costs_one_request(original, folder, change):
    url = original.site.url("/b")
    splice(record_of(folder, url), change)
    assert url in {finding.url for finding in gossamer.open(folder).verify().findings}
    assert heals(original, folder) == {"/b"}


def test_a_revisit_falls_with_its_original(original, folder):
    splice(record_of(folder, original.site.url("/a")), flip)
    assert heals(original, folder) == {"/a", "/twin"}


@pytest.mark.parametrize("change", [lambda member: b"junk" + member, lambda member: member * 2])
def test_inserted_bytes_cost_nothing(original, folder, change):
    splice(record_of(folder, original.site.url()), change)
    assert "moved" in {finding.kind for finding in gossamer.open(folder).verify().findings}
    assert heals(original, folder) == set()


@pytest.mark.parametrize("which", [0, -1])
def test_a_missing_file(original, folder, which):
    warcs(folder)[which].unlink()
    assert gossamer.open(folder).verify().findings[0].kind == "missing"
    assert heals(original, folder)


@settings(max_examples=12)
@given(st.integers(0, 2), st.floats(0, 0.99), st.integers(1, 900), st.binary(max_size=20))
def test_any_damage_heals(original, tmp_path_factory, which, where, removed, inserted):
    folder = shutil.copytree(original.folder, tmp_path_factory.mktemp("any") / "crawl")
    path = warcs(folder)[which]
    data = path.read_bytes()
    start = int(where * len(data))
    path.write_bytes(data[:start] + inserted + data[start + len(inserted) + removed :])
    assert not gossamer.open(folder).verify().ok
    heals(original, folder)


def _edit(statement):
    def edit(path):
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(statement)

    return edit


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.write_bytes(b"not a database" * 1000),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:20_000]),
        lambda path: path.unlink(),
        _edit("DELETE FROM captures WHERE id = 3"),
        _edit("DELETE FROM urls WHERE id = 2"),
    ],
)
def test_a_damaged_database_is_rebuilt_without_a_request(original, folder, harm):
    archive = [path.read_bytes() for path in warcs(folder)]
    harm(folder / "shards/000/state.sqlite")
    assert {finding.kind for finding in gossamer.open(folder).verify().findings} == {"database"}
    assert heals(original, folder) == set()
    assert [path.read_bytes() for path in warcs(folder)] == archive


def test_a_wrong_offset_or_digest_in_the_database(original, folder):
    _edit("UPDATE captures SET offset = offset + 1 WHERE url LIKE '%/c'")(folder / "shards/000/state.sqlite")
    _edit("UPDATE captures SET sha1 = x'00' WHERE url LIKE '%/b'")(folder / "shards/000/state.sqlite")
    assert {"moved", "lost"} <= {finding.kind for finding in gossamer.open(folder).verify().findings}
    assert heals(original, folder) == {"/b"}


def test_database_and_archive_damaged_together(original, folder):
    splice(record_of(folder, original.site.url("/a")), flip)
    (folder / "shards/000/state.sqlite").unlink()
    assert heals(original, folder) == {"/a", "/twin"}


def test_a_lost_spec_is_named(folder):
    (folder / "specs/0001.json").write_text("{")
    assert gossamer.open(folder).verify().findings[0].file == "specs/0001.json"
    with pytest.raises(gossamer.GossamerError, match="gossamer import"):
        gossamer.open(folder).verify(repair=True)


@pytest.mark.parametrize("lost", [[1], [0, 2]])
def test_rebuilt_shards_go_on_with_the_others(tmp_path, lost):
    with SyntheticWeb(hosts=3, pages=12, addressing="names") as web:
        network = {"resolve": "*.test:127.0.0.1", "allow_private": True}
        crawl(web.seeds, tmp_path, shards=3, max_pages=20, **network)
        for shard in lost:
            (tmp_path / f"shards/{shard:03}/state.sqlite").write_bytes(b"gone")
        assert gossamer.open(tmp_path).verify(repair=True).ok
        done = crawl((), tmp_path, max_pages=1000)
        assert set(done.graph()) == set(web.edges())
    fetched = [record.url for record in records(tmp_path) if record.kind == "request" and "robots" not in record.url]
    assert sorted(fetched) == sorted(web.page_urls())


def test_api_replies_are_verified_and_searched_again_after_a_rebuild(tmp_path):
    with Server({"/linked": article("tea")}) as site:
        item = f"<item><title>About tea</title><link>{site.url('/linked')}</link></item>"
        site.routes["/feed?q=tea"] = typed("application/rss+xml", f'<rss version="2.0"><channel>{item}</channel></rss>')
        done = crawl((), tmp_path, keyword="tea", source=f"feed={site.url('/feed')}?q={{keyword}}")
        before = state(done), [post["url"] for post in done.posts()]
        assert done.verify().ok
        (tmp_path / "shards/000/state.sqlite").unlink()
        assert "posts" in done.verify(repair=True).notes[0]
        crawl((), tmp_path)
    assert (state(done), [post["url"] for post in done.posts()]) == before
    assert site.targets.count("/linked") == 1


def test_a_running_and_then_killed_crawl(tmp_path):
    with SyntheticWeb(pages=10_000) as web:
        command = [*GOSSAMER, "crawl", *web.seeds, "-o", tmp_path / "crawl", "--delay", "0.02", "--quiet"]
        with subprocess.Popen(command) as process:
            try:
                eventually((tmp_path / "crawl/status.json").exists)
                running = gossamer.open(tmp_path / "crawl")
                eventually(lambda: running.status().pages > 3)
                result = running.verify()
                assert (result.ok, result.finished, result.state) == (True, False, "running")
                with pytest.raises(gossamer.GossamerError, match="in use"):
                    running.verify(repair=True)
            finally:
                process.kill()
    with warcs(running.path)[-1].open("ab") as file:
        file.write(b"\x1f\x8b\x08 half a record")
    result = running.verify()
    assert (result.ok, result.stop_reason) == (True, "killed")
    assert "never committed" in result.notes[0]
    assert running.verify(repair=True).notes == []
    assert len(records(running.path)) == result.records


def test_resuming_mends_a_torn_end_by_itself(original, folder):
    last, notices = records(folder)[-1], []
    last.path.write_bytes(last.path.read_bytes()[:-20])
    done = gossamer.crawl(folder=folder, on_notice=notices.append)
    assert any("1 URL(s) are queued again" in text for text in notices)
    assert (state(done), done.verify().records) == (original.state, len(records(folder)))


def test_a_repair_killed_between_the_file_and_the_database_can_be_finished(original, folder):
    splice(record_of(folder, original.site.url("/a")), flip)
    database = folder / "shards/000/state.sqlite"
    unrepaired = database.read_bytes()
    gossamer.open(folder).verify(repair=True)
    database.write_bytes(unrepaired)
    assert heals(original, folder) == {"/a", "/twin"}
