"""The HTTP service, as a program uses it."""

import io
import json
import re
import shutil
import zipfile
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from urllib.parse import quote

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families
from serving import serving
from support import ROOT, eventually, run

import gossamer
from gossamer.errors import has_extra
from gossamer.spec import CrawlSpec, dump_spec, parse_spec
from gossamer.testing import Server, SyntheticWeb
from gossamer.workspace.downloads import downloads


def every_row(service, path, limit):
    rows, offset = [], 0
    while offset is not None:
        listing = service.get(f"{path}{'&' if '?' in path else '?'}limit={limit}&offset={offset}")
        assert len(listing["items"]) <= limit
        rows, offset = rows + listing["items"], listing["next_offset"]
    return rows


def test_a_spec_is_stored_once_and_never_changes(service):
    document = {"crawlSpecificationIdentifier": "http://a.test/x?y#z", "htmlCrawlSpec": {"seedURLs": ["http://a.test"]}}
    spec, path = CrawlSpec.from_dict(document), "/api/specs/" + quote("http://a.test/x?y#z", safe="")
    created = service.ask("POST", "/api/specs", dump_spec(spec, "turtle"), Content_Type="text/turtle")
    assert (created.status, created.headers["Location"]) == (201, path)
    service.post("/api/specs", document, 200)
    service.post("/api/specs", document | {"crawlSettings": {"delay": 9}}, 409)
    invalid = service.post("/api/specs", document | {"crawlSettings": {"delay": "soon"}}, 422)
    assert [problem["field"] for problem in invalid["error"]["problems"]] == ["crawlSettings.delay"]
    for media_type in ("application/json", "text/turtle", "application/ld+json", "application/rdf+xml"):
        reply = service.ask("GET", path, Accept=f"text/html, {media_type};q=0.9, */*;q=0.1")
        assert (reply.headers.get_content_type(), parse_spec(reply.body)) == (media_type, spec)
    assert spec.to_dict() in every_row(service, "/api/specs", 2)
    assert [service.ask(method, path).status for method in ("PUT", "DELETE")] == [405, 405]


def test_a_crawl_is_started_paused_steered_and_resumed(service, large_site):
    document = {"htmlCrawlSpec": {"seedURLs": large_site.seeds}, "crawlSettings": {"delay": 0.1}}
    first = service.post("/api/specs", document, 201)["crawlSpecificationIdentifier"]
    assert service.post("/api/crawls", {"name": "life", "spec": first}, 201)["spec"] == first
    service.post("/api/crawls", {"name": "life", "spec": first}, 409)
    eventually(lambda: service.get("/api/crawls/life")["pages"])
    assert service.post("/api/crawls/life/pause")["state"] == "paused"
    assert service.get("/api/crawls/life/queue?limit=1")["items"][0]["reason"].endswith("from a seed")
    limit = service.get("/api/crawls/life")["pages"] + 40
    second = service.post("/api/crawls/life/steer", {"max_pages": limit, "delay": 0})["spec"]
    service.post("/api/crawls/life/resume")
    status = service.ended("life")
    assert (status["pages"], status["stop_reason"]) == (limit, "max_pages")
    assert json.loads(run("status", service.root / "life", "--json").stdout).items() <= status.items()
    versions = service.get("/api/crawls/life/versions")["items"]
    assert [version["spec"] for version in versions] == [first, second]
    assert service.get("/api/crawls/life/pages?version=2&limit=1")["total"] == versions[1]["pages"] > 0
    service.post("/api/crawls/life/pause", status=409)

    service.post("/api/crawls/life/steer", {"max_pages": limit + 5})
    service.post("/api/crawls/life/resume")
    assert service.ended("life")["pages"] == limit + 5


def test_an_analysis_starved_by_the_crawl_is_replaced_once_that_pauses(tmp_path, large_site):
    with serving(tmp_path) as service:
        service.post("/api/crawls", {"name": "busy", "seeds": large_site.seeds, "delay": 0.1}, 201)
        eventually(lambda: service.get("/api/crawls/busy")["pages"])
        server = psutil.Process(service.process.pid)
        crawlers = set(server.children())
        assert re.search(
            "pause it.*<progress [^>]*value=", service.ask("GET", "/crawls/busy/words").body.decode(), re.S
        )
        for analysis in set(server.children()) - crawlers:
            with suppress(psutil.NoSuchProcess):
                analysis.suspend()
        service.post("/api/crawls/busy/pause")
        words = service.get("/api/crawls/busy/words?wait=120")
        assert words["current"] and words["items"]


@pytest.mark.parametrize("bottleneck", ["cpu", "disk", "network", "politeness", "rendering"])
def test_the_overview_names_every_bottleneck(service, tea, bottleneck):
    status = gossamer.crawl(tea.url(), service.root / bottleneck, max_pages=1, delay=0).path / "status.json"
    status.write_text(json.dumps(json.loads(status.read_text()) | {"bottleneck": bottleneck}))
    overview = service.ask("GET", f"/crawls/{bottleneck}").body.decode()
    assert re.search(r"limited by</dt>\s*<dd>\w", overview)


def test_results_are_those_of_the_python_api(service, tea):
    crawl, base = gossamer.open(service.root / "tea"), "/api/crawls/tea"
    assert every_row(service, f"{base}/pages", 4) == list(crawl.pages())
    assert every_row(service, f"{base}/pages?sort=score", 4) == list(crawl.pages(sort="score"))
    assert every_row(service, f"{base}/audit?wait=200", 3) == list(crawl.audit())
    assert every_row(service, f"{base}/rank?wait=200", 5) == crawl.rank()
    found = every_row(service, f"{base}/search?q=tea&wait=200", 3)
    assert [row["url"] for row in found] == [row["url"] for row in crawl.search("tea", None)] != []
    assert service.get(f"{base}/words?limit=5")["items"] == list(crawl.words(5))
    assert service.get(f"{base}/languages")["items"][0]["language"] == "en"
    (entity,) = service.get(f"{base}/entities")["items"]
    assert set(entity["top_pages"]) == {row["url"] for row in crawl.search("Assam")} != set()
    assert service.get(f"{base}/hosts")["items"] == list(crawl.hosts())
    blocked = service.get(f"{base}/pages?outcome=blocked")["items"]
    assert [row["url"] for row in blocked] == [tea.url("/members/cellar")]
    assert service.get(f"{base}/pages?q=%25")["total"] == 0
    page = service.get(f"{base}/page?url={quote(tea.url('/brewing'))}")
    assert crawl.why(tea.url("/brewing")).items() <= page.items()
    assert service.ask("GET", f"{base}/body?url={quote(tea.url())}").body == crawl.body(tea.url())


def test_listings_span_shards(service):
    with SyntheticWeb(hosts=3, pages=12, addressing="names") as web:
        run("crawl", *web.seeds, *web.crawl_arguments, "-o", service.root / "deep/er", "--shards", 3, "--delay", 0)
    crawl, base = gossamer.open(service.root / "deep/er"), "/api/crawls/deep:er"
    assert "deep:er" in [row["name"] for row in service.get("/api/crawls")["items"]]
    assert every_row(service, f"{base}/pages", 7) == list(crawl.pages())
    known = sorted(row["url"] for row in crawl.pages(all=True))
    assert sorted(row["url"] for row in every_row(service, f"{base}/pages?outcome=all", 7)) == known
    for order, field in {"depth": "depth", "size": "size", "newest": "fetched_at"}.items():
        for outcome in ("", "fetched"):
            values = [row[field] for row in every_row(service, f"{base}/pages?sort={order}&outcome={outcome}", 7)]
            assert values == sorted(values, reverse=True) and len(values) >= 36
    assert service.get(f"{base}/pages?host={quote(web.seeds[1])}&limit=5")["total"] == 12


def test_downloads(service, tea):
    def fetched(file):
        reply = service.ask("GET", f"/api/crawls/tea/downloads/{file}")
        assert reply.status == 200, reply.body
        assert reply.headers.get_filename() == f"tea-{file}"
        return reply.body

    starts = {"html": b"<!doctype", "wacz": b"PK", "gz": b"\x1f\x8b", "parquet": b"PAR1", "sqlite": b"SQLite"}
    starts |= {"xml": b"<?xml", "graphml": b"<?xml", "svg": b"<svg", "dot": b"digraph", "md": b"---", "tsv": b"http"}
    available = [file for file, (_, each) in downloads().items() if not each.extra or has_extra(each.extra)]
    for file in (file for file in available if not file.endswith((".jsonl", "items.csv"))):
        body = fetched(file)
        assert body and body.startswith(starts.get(file.rpartition(".")[2], b"")), file
        if file == "tables.zip":
            assert "pages.parquet" in zipfile.ZipFile(io.BytesIO(body)).namelist()
    assert list(map(json.loads, fetched("pages.jsonl").splitlines())) == list(
        gossamer.open(service.root / "tea").pages()
    )


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/api/nothing", None, 404),
        ("GET", "/api/crawls/absent", None, 404),
        ("GET", "/api/crawls/tea/downloads/graph.png", None, 404),
        ("GET", "/api/crawls/tea/page?url=http://elsewhere.test/", None, 404),
        ("GET", "/api/crawls/tea/pages?limit=0", None, 422),
        ("GET", "/api/crawls/tea/pages?outcome=lost", None, 422),
        ("GET", "/api/crawls/tea/audit?kind=odd&wait=0", None, 422),
        ("PUT", "/api/crawls/tea", None, 405),
        ("PATCH", "/api/crawls/tea", {"name": "a/b"}, 422),
        ("DELETE", "/api/bin/..", None, 404),
        ("POST", "/api/specs", "{", 422),
        ("POST", "/api/crawls", "[", 422),
        ("POST", "/api/crawls", {}, 422),
        ("POST", "/api/crawls", {"spec": "urn:no:such"}, 404),
        ("POST", "/api/crawls", {"seeds": ["http://a.test/"], "end_date": "2001-01-01"}, 409),
        ("POST", "/api/crawls/tea/steer", {"\ud800": 1}, 422),
    ],
)
def test_errors_have_one_shape(service, tea, method, path, body, status):
    reply = service.ask(method, path, body)
    assert (reply.status, reply.json["error"]["status"]) == (status, status)
    assert reply.json["error"].keys() == {"status", "code", "message", "problems"}


def test_metrics_and_the_schema(service, tea):
    families = text_string_to_metric_families(service.ask("GET", "/metrics").body.decode())
    samples = {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}
    assert samples["gossamer_pages_total", "tea"] == gossamer.open(service.root / "tea").status().pages
    assert samples["gossamer_crawl_state", "finished", "tea"] == samples["gossamer_urls", "blocked", "tea"] == 1

    schema = service.ask("GET", "/openapi.json", Authorization=None)
    assert set(re.findall(r'schemas/(\w+)"', schema.body.decode())) <= schema.json["components"]["schemas"].keys()
    manual = (ROOT / "docs/http.md").read_text() + (ROOT / "docs/reports.md").read_text()
    assert [path for path in schema.json["paths"] if path.removeprefix("/api/crawls/{name}") not in manual] == []


def test_a_crawl_outlives_the_server(tmp_path, large_site):
    with serving(tmp_path, stop_crawls=False) as first:
        first.post("/api/crawls", {"name": "on", "seeds": large_site.seeds, "delay": 0.05}, 201)
    first.process.wait()
    crawl = gossamer.open(tmp_path / "on")
    with serving(tmp_path) as second:
        pages = crawl.status().pages
        eventually(lambda: second.get("/api/crawls/on")["pages"] > pages)
        assert second.post("/api/crawls/on/stop")["state"] == "interrupted"


def test_a_scheduled_campaign_waits_also_after_the_machine_went_down(tmp_path):
    later = (datetime.now(UTC) + timedelta(days=2)).date().isoformat()
    with Server({"/": "<p>Polling day"}) as site:
        with serving(tmp_path, stop_crawls=False) as first:
            first.post("/api/crawls", {"name": "vote", "seeds": [site.url()], "start_date": later}, 201)
            eventually(lambda: first.get("/api/crawls/vote")["state"] == "waiting")
            for crawler in psutil.Process(first.process.pid).children():
                crawler.kill()
            assert first.ended("vote")["stop_reason"] == "killed"
        with serving(tmp_path) as second:
            eventually(lambda: second.get("/api/crawls/vote")["state"] == "waiting")
            assert site.requests == []
            second.post("/api/crawls/vote/steer", {"start_date": datetime.now(UTC).date().isoformat()})
            assert second.ended("vote")["pages"] == 1


def test_failures_are_shown_with_their_cause(service, tea):
    with Server() as empty:
        service.post("/api/crawls", {"name": "void", "seeds": [empty.url()], "delay": 0}, 201)
        assert service.ended("void")["stop_reason"] == "seeds_failed"
        overview = service.ask("GET", "/crawls/void").body.decode()
        assert f"<li>{empty.url()}: HTTP 404</li>" in overview and "Change the addresses" in overview
        gossamer.crawl(empty.url(), service.root / "login", auth="a:b", delay=0)
    service.post("/api/crawls/login/resume")
    assert "Give --auth again" in service.ended("login")["error"]
    shutil.copytree(service.root / "void", service.root / "torn")
    (service.root / "torn/crawl.json").write_text("{")
    listed = {row["name"]: row for row in service.get("/api/crawls")["items"]}
    assert "damaged" in listed["torn"]["error"]
    assert service.ask("GET", "/").status == 200
    shutil.rmtree(service.root / "torn")


def test_one_crawl_can_be_the_root(service, tea):
    with serving(service.root / "tea") as single:
        assert single.ask("GET", "/").headers["Location"] == "/crawls/tea"
        assert single.get("/api/crawls/tea/pages")["total"] == service.get("/api/crawls/tea")["pages"]
        single.post("/api/crawls", {"seeds": [tea.url()]}, 409)
    assert "--port" in run("serve", service.root, "--port", service.port, code=2).stderr


def test_a_download_leaves_no_folder_whether_it_is_sent_refused_or_abandoned(service, tea, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    shutil.copytree(service.root / "tea", tmp_path / "root/tea")
    with serving(tmp_path / "root") as own:
        assert own.ask("GET", "/api/crawls/tea/downloads/pages.csv").body.startswith(b"url,")
        assert own.ask("GET", "/api/crawls/tea/downloads/nothing").status == 404
        eventually(lambda: not any(scratch.iterdir()))
        with closing(HTTPConnection("127.0.0.1", own.port)) as leaving:
            leaving.request(
                "GET", "/api/crawls/tea/downloads/report.html", None, {"Authorization": f"Bearer {own.token}"}
            )
            eventually(lambda: any(scratch.iterdir()))
        eventually(lambda: not any(scratch.iterdir()))
