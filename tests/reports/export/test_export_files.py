import gzip
import io
import json
import os
import shutil
import subprocess
from xml.etree import ElementTree
from zipfile import ZIP_STORED, ZipFile

import duckdb
import pandas
import pytest
from fastwarc.warc import ArchiveIterator as FastIterator
from graph_site import AWKWARD_PATH
from support import missing
from warcio import ArchiveIterator

import gossamer
from gossamer.errors import GossamerError, UsageError
from gossamer.reports.export.cdxj import index_key
from gossamer.reports.export.formats import sitemap as export_sitemap

SITEMAP = "{http://www.sitemaps.org/schemas/sitemap/0.9}"


def locations(data):
    return [element.text for element in ElementTree.fromstring(data).iter(f"{SITEMAP}loc")]


def test_parquet_tables_open_in_duckdb_and_pandas(small, run_gossamer, tmp_path):
    small.crawl.export(tmp_path / "tables")
    run_gossamer("export", small.folder, tmp_path / "tables")
    pages = pandas.read_parquet(tmp_path / "tables/pages.parquet")
    assert list(pages.url) == [page["url"] for page in small.crawl.pages()]
    assert list(pages.columns) == list(next(iter(small.crawl.pages())))
    assert pages.fetched_at.dt.year.min() > 2020
    assert sorted(duckdb.read_parquet(f"{tmp_path}/tables/links.parquet").fetchall()) == sorted(small.crawl.graph())
    broken = duckdb.read_parquet(f"{tmp_path}/tables/findings.parquet").filter("kind = 'broken_link'")
    assert broken.select("url, page, line").fetchall() == [(small.origin + "/gone", small.origin + "/", 1)]


def test_turtle_goes_to_the_rdf_writer(small, tmp_path):
    import rdflib

    small.crawl.export(tmp_path / "crawl.ttl")
    assert rdflib.URIRef(small.origin + "/a") in set(rdflib.Graph().parse(tmp_path / "crawl.ttl").subjects())


def test_a_sitemap_lists_the_indexable_pages(small, tmp_path):
    [note] = small.crawl.export(path := tmp_path / "sitemap.xml").notes
    assert locations(path.read_bytes()) == [small.origin + page for page in ("/", "/a", AWKWARD_PATH, "/twin")]
    assert path.read_text().count("<lastmod>") == path.read_text().count("2015-10-21T07:28:00+00:00") == 1
    assert all(why in note for why in ("noindex", "canonical", "same bytes", "too long"))


def test_sitemaps_split_by_host_and_size(wide, tmp_path, monkeypatch):
    monkeypatch.setattr(export_sitemap, "MAX_URLS", 200)
    wide.crawl.export(tmp_path / "map.xml.gz")
    listed = []
    for sitemap in locations(gzip.decompress((tmp_path / "map.xml.gz").read_bytes())):
        origin, _, name = sitemap.rpartition("/")
        urls = locations(gzip.decompress((tmp_path / name).read_bytes()))
        assert len(urls) <= 200
        assert all(url.startswith(origin + "/") for url in urls)
        listed += urls
    assert sorted(listed) == sorted(wide.pages)


@pytest.mark.parametrize("name", ["all.warc.gz", "all.warc"])
def test_one_warc_holds_every_shard(wide, tmp_path, name):
    count = wide.crawl.export(path := tmp_path / name).counts["records"]
    pages = []
    with path.open("rb") as file:
        for record in ArchiveIterator(file, check_digests="raise"):
            record.content_stream().read()
            if record.rec_type == "warcinfo":
                assert record.rec_headers["WARC-Filename"] == name
            elif record.rec_type == "response":
                pages.append(record.rec_headers["WARC-Target-URI"])
    assert sorted(url for url in pages if not url.endswith("/robots.txt")) == sorted(wide.pages)
    with path.open("rb") as file:
        assert [record.verify_block_digest() for record in FastIterator(file, parse_http=False)] == [True] * count


@pytest.mark.parametrize("name", ["x.warc.gz", "x.wacz"])
def test_uncommitted_bytes_are_ignored_and_damage_is_not(small, tmp_path, name):
    crawl = gossamer.open(shutil.copytree(small.folder, tmp_path / "crawl"))
    [warc] = (tmp_path / "crawl").rglob("*.warc.gz")
    whole, target = warc.read_bytes(), tmp_path / name
    warc.write_bytes(whole + whole[:50])
    assert crawl.export(target).counts == small.crawl.export(target).counts
    exported = target.read_bytes()
    for damaged in (whole[:-20], whole[:900] + b"altered" + whole[907:]):
        warc.write_bytes(damaged)
        with pytest.raises(GossamerError, match="verify --repair"):
            crawl.export(target)
    assert target.read_bytes() == exported
    assert {path.name for path in tmp_path.iterdir()} == {"crawl", name}


@pytest.mark.parametrize("name", ["small", "wide"])
def test_the_wacz_index_leads_to_every_page(request, name, tmp_path):
    crawl = request.getfixturevalue(name).crawl
    crawl.export(tmp_path / "x.wacz")
    with ZipFile(tmp_path / "x.wacz") as package:
        assert {info.compress_type for info in package.infolist() if info.filename.endswith(".gz")} == {ZIP_STORED}
        files = {name.rpartition("/")[2]: package.read(name) for name in package.namelist()}
    lines = []
    for summary in files["index.idx"].splitlines()[1:]:
        key, _, place = summary.split(b" ", 2)
        place = json.loads(place)
        block = gzip.decompress(files["index.cdx.gz"][place["offset"] :][: place["length"]]).splitlines()
        assert block[0].startswith(key + b" ")
        lines += block
    assert lines == sorted(gzip.decompress(files["index.cdx.gz"]).splitlines())
    entries = {entry["url"]: entry for entry in (json.loads(line.split(b" ", 2)[2]) for line in lines)}
    header, *pages = map(json.loads, files["pages.jsonl"].splitlines())
    assert header["format"] == "json-pages-1.0"
    assert [page["url"] for page in pages] == [page["url"] for page in crawl.pages()]
    for page in pages:
        entry = entries[page["url"]]
        start = int(entry["offset"])
        member = gzip.decompress(files[entry["filename"]][start : start + int(entry["length"])])
        record = next(ArchiveIterator(io.BytesIO(member)))
        assert record.rec_headers["WARC-Target-URI"] == page["url"]
        assert (record.rec_headers["WARC-Payload-Digest"], "200") == (entry["digest"], entry["status"])
        assert entry["mime"] == ("warc/revisit" if record.rec_type == "revisit" else "text/html")


def test_the_wacz_passes_its_validator(small, run_gossamer, tmp_path):
    validator = os.environ.get("GOSSAMER_WACZ") or shutil.which("wacz") or missing("py-wacz is not installed")
    run_gossamer("export", small.folder, tmp_path / "x.wacz")
    done = subprocess.run([validator, "validate", "-f", tmp_path / "x.wacz"], capture_output=True, text=True)
    assert "the passed WACZ is valid" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://www.Example.org/", "org,example)/"),
        ("http://a.example.org:8080/Docs/?b=2&a=1", "org,example,a:8080)/docs?a=1&b=2"),
        ("http://example.org/a%20b/%C3%A9%7E", "org,example)/a%20b/%c3%a9~"),
    ],
)
def test_index_keys(url, key):
    assert index_key(url) == key


def test_bad_targets_are_refused(small, tmp_path):
    (tmp_path / "file").touch()
    for target in ("x.xlsx", "file", "file/x.wacz", small.folder / "shards/000/x.warc.gz"):
        with pytest.raises(UsageError):
            small.crawl.export(tmp_path / target)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
