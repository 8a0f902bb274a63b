"""A failure to read is told, is never taken for an answer, and does not outlast its cause."""

import errno
import json
import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import pytest
from corpus_prose import page, paragraph
from support import GOSSAMER, run

import gossamer
from gossamer.errors import GossamerError
from gossamer.offline import batches
from gossamer.testing import Server
from gossamer.workspace import cached_reports
from gossamer.workspace.campaign import Campaign

ANSWERS = {
    "audit": lambda crawl: list(crawl.audit()),
    "corpus": lambda crawl: list(crawl.corpus()),
    "words": lambda crawl: list(crawl.words()),
    "search": lambda crawl: crawl.search("kumquat"),
    "extract": lambda crawl: list(crawl.extract(css={"title": "title"})),
    "facts": lambda crawl: list(crawl.pages(facts=True)),
    "anchors": lambda crawl: list(crawl.graph(content_links=True).edges()),
}
COMMANDS = [
    ("audit",), ("corpus",), ("words",), ("search", "kumquat"), ("extract", "--css", "t=title"), ("report",),
    ("pages", "--facts"), ("graph", "--anchors", "--format", "jsonl"),
]  # fmt: skip


def site_with(word):
    pages = {f"/{n}": page(f"Page {n}", paragraph(n), f"{word} {n} <a href=/gone{n}>more</a>") for n in range(6)}
    pages["/twin"] = pages["/3"].replace("</body>", "<!-- a copy --></body>") + " "
    return pages | {"/": page("Home", paragraph(9), *(f"<a href={path}>{path}</a>" for path in pages))}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder, routes = tmp_path_factory.mktemp("unreadable"), site_with("kumquat")
    with Server(routes) as site:
        gossamer.crawl(site.url(), folder / "old", delay=0)
        site.routes.update(site_with("quince"))
        gossamer.crawl(site.url(), folder / "new", delay=0)
    return folder


@pytest.fixture
def crawl(made, tmp_path):
    return gossamer.open(shutil.copytree(made / "old", tmp_path / "copy"))


@pytest.fixture(scope="module")
def right(made, tmp_path_factory):
    return answers(gossamer.open(shutil.copytree(made / "old", tmp_path_factory.mktemp("right") / "copy")))


def answers(crawl):
    found = {name: sorted(map(str, ask(crawl))) for name, ask in ANSWERS.items()}
    assert all(found.values())
    return found


@contextmanager
def archive_away(crawl):
    warc = next(crawl.path.rglob("*.warc.gz"))
    away = warc.rename(crawl.path.parent / "away")
    yield
    away.rename(warc)


@contextmanager
def damaged(crawl, path):
    with closing(sqlite3.connect(next(crawl.path.glob("shards/*/*.sqlite")))) as db:
        (offset,) = db.execute("SELECT offset + length / 2 FROM captures WHERE url LIKE ?", [f"%{path}"]).fetchone()
    warc = next(crawl.path.rglob("*.warc.gz"))
    good = warc.read_bytes()
    warc.write_bytes(good[:offset] + b"rubbish" + good[offset + 7 :])
    yield
    warc.write_bytes(good)


def test_without_the_archive_every_report_fails_and_with_it_all_are_right(crawl, right):
    with archive_away(crawl):
        for name, *options in COMMANDS:
            assert "is absent" in run(name, crawl.path, *options, code=1).stderr
        for ask in ANSWERS.values():
            with pytest.raises(gossamer.GossamerError, match="8 pages could not be read"):
                ask(crawl)
    assert answers(crawl) == right


def test_every_report_names_a_page_that_it_could_not_read(crawl, right):
    with damaged(crawl, "/3"):
        for name, *options in COMMANDS:
            done = run(name, crawl.path, *options)
            assert done.stdout
            assert "could not be read, such as http" in done.stderr, name
        assert "could not be read" in run("audit", crawl.path, "--fail-on", "redirect_loop", code=1).stderr
        assert "could not be read" in run("audit", crawl.path, "--fail-on", "broken", code=1).stderr
        assert "could not be read" in run("search", crawl.path, "medlar", code=1).stderr
    assert answers(crawl) == right
    run("audit", crawl.path, "--fail-on", "redirect_loop")


def test_a_link_audit_that_missed_a_page_is_not_kept_as_whole(crawl):
    with damaged(crawl, "/2"):
        for _ in range(2):
            assert "could not be read, such as http" in run("audit", crawl.path, "--kind", "broken").stderr
    assert any(row["url"].endswith("/gone2") for row in crawl.audit("broken"))


@pytest.mark.parametrize("fault", [MemoryError(), OSError(5, "Input/output error")])
def test_a_fault_that_passes_leaves_no_trace(crawl, right, monkeypatch, caplog, fault):
    def load(shard, stored, real=batches.load_page):
        if stored.capture.url.endswith(("/1", "/twin")):
            raise fault
        return real(shard, stored)

    with monkeypatch.context() as patch:
        patch.setattr(batches, "load_page", load)
        assert answers(crawl) != right
    assert "2 pages could not be read" in caplog.text
    assert answers(crawl) == right


def unmappable_index():
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorname = "SQLITE_IOERR_SHMMAP"
    return error


@pytest.mark.parametrize("fault", [MemoryError(), OSError(errno.ENOMEM, "No memory"), unmappable_index()])
def test_want_of_memory_is_not_blamed_on_the_disk(crawl, monkeypatch, fault):
    def load(shard, stored):
        raise fault

    monkeypatch.setattr(batches, "load_page", load)
    with pytest.raises(GossamerError, match="out of memory"):
        list(crawl.corpus())


def test_a_diff_goes_on_past_a_page_that_cannot_be_read(crawl, made):
    with damaged(crawl, "/2"):
        done = run("diff", crawl.path, made / "new")
    changed = {json.loads(line)["url"].rpartition("/")[2] for line in done.stdout.splitlines()}
    assert changed == {"0", "1", "3", "4", "5", "twin"}
    assert "Not compared: 1 page could not be read" in done.stderr


def test_a_baseline_that_cannot_be_read_is_refused(crawl, made):
    with damaged(crawl, "/2"):
        assert "cannot be the baseline" in run("audit", made / "new", "--baseline", crawl.path, code=1).stderr


@pytest.mark.parametrize("seed", range(4))
def test_a_derived_file_is_rebuilt_wherever_it_is_damaged(crawl, right, seed):
    answers(crawl)
    chance = random.Random(seed)
    for file in sorted((crawl.path / "derived").glob("*.sqlite")):
        data = bytearray(file.read_bytes())
        if chance.random() < 0.3:
            continue
        if seed == 0:  # a database that is still sound, and wrong
            data = data.replace(b"gone", b"lost").replace(b"kumquat", b"parsnip")
        elif seed == 1:
            del data[len(data) // 2 :]
        else:
            for place in chance.sample([place for place, byte in enumerate(data) if byte], 20):
                data[place] ^= 0x55
        file.write_bytes(data)
    assert answers(crawl) == right


def test_damage_to_a_file_without_a_checksum_is_found_in_use(crawl, right):
    answers(crawl)
    file = crawl.path / "derived" / "findings.sqlite"
    data = file.read_bytes()
    file.write_bytes(data[:50_000] + b"\xff" * (len(data) - 50_000))
    file.with_name("findings.sqlite-sum").unlink()
    with pytest.raises(gossamer.GossamerError, match=r"findings\.sqlite was damaged"):
        list(crawl.audit())
    assert answers(crawl) == right


def test_the_service_does_not_keep_a_partial_answer(crawl, monkeypatch):
    campaign = Campaign("copy", str(crawl.path), crawl.path.parent / "jobs", public_only=False)
    with damaged(crawl, "/2"):
        partial = cached_reports.cached_report(campaign, "index", wait=60)
    assert (partial.ready, partial.current, "1 page could not be read" in partial.error) == (True, False, True)
    monkeypatch.setattr(cached_reports, "_REST_AFTER_FAILURE", 0)
    assert cached_reports.cached_report(campaign, "index", wait=60).current
    (crawl.path / "derived" / "text-index.sqlite").write_bytes(b"")
    assert not cached_reports.cached_report(campaign, "index").current
    assert cached_reports.cached_report(campaign, "index", wait=60).current


@pytest.mark.parametrize("format_", ["table", "jsonl", "html"])
@pytest.mark.parametrize("both", [False, True])
def test_a_gate_keeps_its_exit_code_when_nobody_reads_on(crawl, format_, both):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*GOSSAMER, "audit", crawl.path, "--fail-on", "broken", "--format", format_]
    done = subprocess.run(command, stdout=writing, stderr=writing if both else subprocess.PIPE, text=True)
    os.close(writing)
    assert done.returncode == 3
    assert both or done.stderr.endswith("Failed: 7 places of broken_link.\n")
