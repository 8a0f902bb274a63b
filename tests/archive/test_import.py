"""Other tools' archives become crawls."""

import gzip
import io
import random
import re
import shutil
import subprocess
import zipfile

import pytest
from archive_sites import article, crawl, flip, record_of, records, state
from hypothesis import given, settings
from hypothesis import strategies as st
from support import missing, rows, run, shared

import gossamer
from gossamer.testing import Server, SyntheticWeb

SITE = "http://site.test"
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def warc(path, block, kind="response", second=0, **fields):
    uri = path if ":" in path else SITE + path
    named = {"Type": kind, "Target_URI": uri, "Date": f"2020-01-01T00:00:{second:02}Z"} | fields
    lines = "".join(f"WARC-{name.replace('_', '-')}: {value}\r\n" for name, value in named.items())
    return f"WARC/1.0\r\n{lines}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def page(path, *hrefs, subject=None, **fields):
    return warc(path, OK + b"\r\n" + article(subject or path, *hrefs).encode(), **fields)


def imported(tmp_path, *files, name="in.warc.gz", **options):
    paths, notices = [tmp_path / f"{number}-{name}" for number in range(len(files))], []
    for path, content in zip(paths, files, strict=True):
        path.write_bytes(content if isinstance(content, bytes) else b"".join(map(gzip.compress, content)))
    done = gossamer.import_warc(paths, tmp_path / "crawl", on_notice=notices.append, **options)
    assert done.verify().ok
    records(done.path)
    return done, "\n".join(notices)


def depths(done):
    return {row["url"].removeprefix(SITE): row["depth"] for row in done.pages()}


def test_wget_s_archive_gives_the_graph_of_our_own_crawl(tmp_path):
    if not shutil.which("wget"):
        missing("wget is not on the PATH")
    with SyntheticWeb(pages=25) as web:
        ours = crawl(web.seeds, tmp_path / "ours")
        subprocess.run(["wget", "-q", "-r", "-l", "inf", "--warc-file=site", *web.seeds], cwd=tmp_path, check=False)
    assert "Imported" in run("import", tmp_path / "site.warc.gz", "-o", tmp_path / "theirs").stderr
    theirs = gossamer.open(tmp_path / "theirs")
    assert state(theirs) == state(ours)
    assert set(theirs.graph()) == set(web.edges())
    assert rows("diff", ours.path, theirs.path) == []
    assert list(theirs.audit(workers=1)) == list(ours.audit(workers=1))
    assert len(list(theirs.corpus(fast=True, workers=1))) == 25
    assert "<svg" in theirs.report(workers=1)


def test_framing_and_codings(tmp_path):
    body = article("codings").encode()
    zipped, chunked, coded = gzip.compress(body), b"Transfer-Encoding: chunked\r\n", b"Content-Encoding: gzip\r\n"

    def chunks(data):
        return b"5;x=y\r\n%s\r\n%x\r\n%s\r\n0\r\nTrailer: 1\r\n\r\n" % (data[:5], len(data) - 5, data[5:])

    blocks = {
        "/chunked": OK + chunked + b"\r\n" + chunks(body),
        "/both": OK + chunked + coded + b"\r\n" + chunks(zipped),
        "/gzip": OK + coded + b"\r\n" + zipped,
        "/already-dechunked": OK + chunked + b"\r\n" + body,
        "/already-decoded": OK + coded + b"Content-Length: %d\r\n\r\n" % len(zipped) + body,
        "/interim": b"HTTP/1.1 100 Continue\r\n\r\n" + OK + b"\r\n" + body,
        "/bare-lf": b"HTTP/1.0 200 OK\nContent-Type: text/html\n\n" + body,
    }
    done, notices = imported(tmp_path, [warc(f"<{SITE}{path}>", block) for path, block in blocks.items()])
    assert {path: done.body(SITE + path) for path in blocks} == dict.fromkeys(blocks, body)
    assert {row["reason"] for row in done.pages(all=True)} == {None}
    assert not notices


def test_cut_bodies_stay_marked(tmp_path):
    start = b'<a href="/next">n</a><p>and th'
    done, _ = imported(
        tmp_path,
        [
            warc("/said", OK + b"\r\n" + start, Truncated="time"),
            warc("/short", OK + b"Content-Length: 999\r\n\r\n" + start + b"e"),
            warc("/chunks", OK + b"Transfer-Encoding: chunked\r\n\r\nff\r\n" + start + b"is"),
        ],
    )
    cuts = [record_of(done.path, SITE + path).fields["WARC-Truncated"] for path in ("/said", "/short", "/chunks")]
    assert cuts == ["time", "unspecified", "unspecified"]
    assert done.why(SITE + "/next")["outcome"] == "queued"


@pytest.mark.parametrize("seed", range(3))
def test_order_does_not_matter(tmp_path, seed):
    revisit = {"kind": "revisit", "second": 9}
    parts = [
        page("/", "/a", "/moved", "/by-digest", "/by-id", "/by-date", "/private", "/absent"),
        page("/a", "/stale", second=1),
        page("/a", "/b", second=2, Payload_Digest="sha256:aa"),
        page("/b", second=3, Record_ID="<urn:b>"),
        page("/orphan", "/child", second=4),
        warc("/robots.txt", b"HTTP/1.1 200 OK\r\n\r\nUser-agent: *\nDisallow: /private"),
        warc("/moved", b"HTTP/1.1 301 Moved\r\nLocation: /b\r\n\r\n", second=5),
        warc("/by-digest", OK + b"\r\n", Payload_Digest="sha256:AA", **revisit),
        warc("/by-id", b"", Refers_To="<urn:b>", **revisit),
        warc("/by-date", b"", Refers_To_Target_URI=f"<{SITE}/b>", Refers_To_Date="2020-01-01T00:00:03Z", **revisit),
        warc("/b", b"HTTP/1.1 304 Not Modified\r\n\r\n", Profile="revisit/server-not-modified", **revisit),
        warc("/dangling", OK + b"\r\n", Payload_Digest="sha1:NONE", **revisit),
        warc("dns:site.test", b"site.test. 60 IN A 192.0.2.1"),
        warc("/a", b"outlink: x", kind="metadata"),
    ]
    random.Random(seed).shuffle(parts)
    done, notices = imported(tmp_path, parts[:7], parts[7:])
    assert depths(done) == {"/": 0, "/a": 1, "/b": 1, "/by-digest": 1, "/by-id": 1, "/by-date": 1, "/orphan": 0}
    assert done.body(SITE + "/by-digest") == done.body(SITE + "/a")
    assert done.body(SITE + "/by-id") == done.body(SITE + "/by-date") == done.body(SITE + "/moved")
    outcomes = {row["url"].removeprefix(SITE): row["outcome"] for row in done.pages(all=True)}
    assert (outcomes["/private"], outcomes["/absent"], "/stale" in outcomes) == ("blocked", "queued", False)
    assert all(text in notices for text in ("1 revisit(s)", "1 metadata", "1 record(s) of something other"))
    before = state(done)
    (done.path / "shards/000/state.sqlite").unlink()
    assert done.verify(repair=True).ok
    assert state(done) == before


def test_an_answer_to_a_post_is_not_the_page(tmp_path):
    post = warc("/", b"POST / HTTP/1.1\r\n\r\n", kind="request", second=1)
    done, notices = imported(tmp_path, [page("/"), page("/", subject="thanks", second=1), post])
    assert b"thanks" not in done.body(SITE + "/")
    assert notices == ""


PAGES = [page("/", "/1", "/2", "/3"), page("/1"), page("/2"), page("/3")]


@pytest.mark.parametrize(
    ("name", "content"), [("plain.warc", b"".join(PAGES)), ("one-member.warc.gz", gzip.compress(b"".join(PAGES)))]
)
def test_other_packings(tmp_path, name, content):
    done, notices = imported(tmp_path, content, name=name)
    assert (len(depths(done)), notices) == (4, "")


def test_an_arc_file(tmp_path):
    version = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"
    block = OK + b"\r\n" + article("old times").encode()
    entries = [
        b"filedesc://x.arc 0.0.0.0 20050101000000 text/plain %d\n%s\n" % (len(version), version),
        b"http://site.test/ 192.0.2.1 20050101000000 text/html %d\n%s\n" % (len(block), block),
    ]
    done, notices = imported(tmp_path, entries, name="x.arc.gz")
    assert (depths(done), notices) == ({"/": 0}, "")


def test_damage_is_reported_and_stepped_over(tmp_path):
    members = [gzip.compress(part) for part in PAGES]
    done, notices = imported(tmp_path, members[0] + flip(members[1]) + members[2] + members[3][:-20])
    assert set(depths(done)) == {"/", "/2"}
    assert f"damaged at byte {len(members[0])}" in notices
    assert "ends inside a record" in notices


def test_a_wrong_length_in_a_plain_file(tmp_path):
    done, notices = imported(tmp_path, PAGES[0] + PAGES[1][:-60] + PAGES[2] + PAGES[3][:-30], name="x.warc")
    assert (set(depths(done)), notices.count("damaged")) == ({"/", "/2"}, 2)


@settings(max_examples=25)
@given(st.integers(0, len(PAGES[1])), st.integers(0, 40), st.binary(max_size=8))
def test_no_damage_to_one_record_loses_another(tmp_path_factory, start, removed, inserted):
    harmed = PAGES[1][:start] + inserted + PAGES[1][start + removed :]
    done, _ = imported(tmp_path_factory.mktemp("any"), [PAGES[0], harmed, *PAGES[2:]])
    assert {"/", "/2", "/3"} <= set(depths(done))


@pytest.mark.parametrize(
    "content", [b"", b"plain words", gzip.compress(b"<html>", mtime=0), [warc("/", b"text", "conversion")]]
)
def test_what_is_no_archive_is_refused(tmp_path, content):
    with pytest.raises(gossamer.UsageError, match=r"holds? no"):
        imported(tmp_path, content)
    assert len(list(tmp_path.iterdir())) == 1


def test_an_existing_crawl_is_not_overwritten(tmp_path):
    imported(tmp_path, PAGES)
    with pytest.raises(gossamer.UsageError, match="new or empty"):
        imported(tmp_path, PAGES)


def test_an_export_imports_and_resumes(tmp_path):
    with Server({"/": article("home", "/a"), "/a": article("a", "/b"), "/b": article("b")}) as site:
        crawl(site.url(), tmp_path / "part", max_pages=2).export(tmp_path / "part.warc.gz")
        gossamer.import_warc(tmp_path / "part.warc.gz", tmp_path / "rest")
        assert len(list(crawl((), tmp_path / "rest").pages())) == 3
    assert site.targets == ["/robots.txt", "/", "/a", "/b"]


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as package:
        for name, content in members.items():
            package.writestr(name, content)
    return data.getvalue()


def test_our_own_wacz_imports(tmp_path):
    with SyntheticWeb(pages=10) as web:
        ours = crawl(web.seeds, tmp_path / "ours")
    ours.export(tmp_path / "site.wacz")
    run("import", tmp_path / "site.wacz", "-o", tmp_path / "again")
    assert state(gossamer.open(tmp_path / "again")) == state(ours)
    assert {path.name for path in tmp_path.iterdir()} == {"ours", "site.wacz", "again"}


def test_a_wacz_of_waczs_with_deflated_and_oddly_named_members(tmp_path):
    first = zipped({"archive/a.warc": PAGES[0], "../../b.WARC.gz": gzip.compress(PAGES[1])}, zipfile.ZIP_DEFLATED)
    second = zipped({"archive/a.warc": PAGES[2] + PAGES[3], "__MACOSX/archive/._a.warc": b"junk"})
    done, notices = imported(tmp_path, zipped({"1.wacz": first, "2.wacz": second}), name="all.wacz")
    assert (len(depths(done)), notices) == (4, "")


def test_damage_in_a_wacz_costs_only_its_record(tmp_path):
    members = [gzip.compress(part) for part in PAGES]
    package = zipped({"archive/a.warc.gz": b"".join(members)}).replace(members[1], flip(members[1]))
    done, notices = imported(tmp_path, package, name="x.wacz")
    assert set(depths(done)) == {"/", "/2", "/3"}
    assert re.search(r"archive/a.warc.gz in \S+x.wacz is damaged at byte", notices)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a.warc": PAGES[0]})[:-30], "cut short"),
        (zipped({"notes.txt": b"words"}), "no WARC file in it"),
        (zipped({"a.warc": bytes(1_000_000)}, zipfile.ZIP_DEFLATED), "200 times its size"),
    ],
    ids=["cut", "other", "bomb"],
)
def test_a_wacz_that_cannot_be_read_is_refused(tmp_path, content, cause):
    with pytest.raises(gossamer.UsageError, match=cause):
        imported(tmp_path, content, name="x.wacz")
    assert len(list(tmp_path.iterdir())) == 1


def test_other_tools_real_archives_import_and_export(tmp_path):
    samples = shared("conformance/archives")
    for path in [*samples.glob("*.*arc*"), *samples.glob("*.wacz")]:
        files = {path, samples / path.name.replace("revisit", "orig")}
        done = gossamer.import_warc(files, tmp_path / path.name, on_notice=lambda text: None)
        done.export(package := tmp_path / "again.wacz")
        again = gossamer.import_warc(package, tmp_path / f"again-{path.name}")
        assert done.status().pages, path
        assert state(again) == state(done), path
