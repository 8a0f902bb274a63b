"""The commands, options, defaults, fields and routes that version 1 promises. Unlike the pin, never regenerated."""

import json
from urllib.parse import quote

import pytest
from command_tree import parse
from serving import serving
from support import eventually, rows, run

import gossamer
from gossamer.spec import CrawlSpec
from gossamer.testing import demo_site

CRAWL_OPTIONS = """
    --spec x, -i x, --input-file x, -o x, --scope host, --allow x, --whitelist x, --include x, --exclude x,
    --strip-param x, --max-pages 1, --max-pages-per-host 1, --max-depth 1, --max-time 1, --max-known-urls 1,
    --max-total-bytes 1, --max-bytes 1, --timeout 1, --retries 1, --delay 1, --per-host 1, --concurrency 1, --workers 1,
    --shards 1, --user-agent x, --proxy x, --ca-file x, --resolve x, --header x, --auth x, --cookies x, --ignore-robots,
    --allow-private, --insecure, --sitemaps, --assets, --check-external, --preset audit, --ignore-dates, --topic x,
    --entity x, --language x, --pattern x, --application x, --min-score 1, --render auto, --cluster x, --part 1/2
"""
COMMAND_LINES = """
    resume d, status d --json, pages d --all, why d u, hosts d, show d u, rank d --top 1, words d --top 1, search d q,
    graph d --hosts --external --merge-aliases --content-links, audit d --kind trap --fail-on trap,
    corpus d --language en, extract d --css a=b --xpath c=d --json-ld e=f, report d -o x.html, analyse d, export d x,
    verify d, demo, discover --crawl u, discover --explore u, discover --sitemap -i x --list, discover --feed u,
    discover --cdx u, pcrawl d s 1, spec new, spec check x, spec put x, spec get x, spec list, spec diff x y,
    spec convert x --to json, spec convert x --to turtle, spec convert x --to jsonld, spec convert x --to rdfxml,
    steer d --topic x, import a b -o d, merge a b -o d, recrawl d -o n, diff a b, serve, serve . --port 1
"""
LISTINGS = "pages d, hosts d, rank d, audit d, corpus d, extract d, words d, posts d, search d q, diff a b"
FORMATS = {
    "graph": "edges pcrawler graphml dot parquet svg",
    "audit": "html junit",
    "corpus": "txt markdown parquet",
}
FIELDS = {
    "pages": "url outcome reason status depth size sha1 content_type title fetched_at alias_of redirect_to truncated"
    " score spec",
    "rank": "url pagerank in_links out_links",
    "audit": "kind url page line detail",
    "corpus": "url title text language words date author comments",
    "words": "word count pages",
    "posts": "source keyword url text links created_at",
    "search tea": "url title snippet",
    "diff .": "url change",
}
STATUS_FIELDS = "state stop_reason pages queued outcomes bytes pages_per_second spec bottleneck"
OUTCOMES = "queued fetched redirect http_error network_error blocked refused out_of_scope skipped trap invalid"
AUDIT_KINDS = """
    broken_link broken_asset missing_anchor invalid_url unverified redirect_chain redirect_loop soft_404 invalid_html
    alias near_duplicate trap honeypot suspected_spam orphan metadata
"""
DEFAULTS = {"scope": "host", "max_bytes": 10_000_000, "timeout": 30, "retries": 2, "delay": 0.5, "per_host": 1}
DEFAULTS |= {"render": "never", "max_pages": None, "max_depth": None, "max_time": None}
DEFAULTS |= dict.fromkeys(["ignore_robots", "allow_private", "insecure", "sitemaps", "assets", "check_external"], False)


@pytest.fixture(scope="module")
def site():
    with demo_site() as server:
        yield server


@pytest.fixture(scope="module")
def crawl(site, tmp_path_factory):
    return gossamer.crawl([site.url()], tmp_path_factory.mktemp("contract") / "out", delay=0, max_pages=10)


def test_the_command_lines_are_accepted():
    lines = [f"crawl u {option}" for option in CRAWL_OPTIONS.split(",")] + COMMAND_LINES.split(",")
    lines += [f"{line} -o x --format {name}" for line in LISTINGS.split(",") for name in ("table", "jsonl", "csv")]
    lines += [f"{command} d --format {name}" for command, names in FORMATS.items() for name in names.split()]
    for line in lines:
        parse(line.split())


def test_the_defaults_and_choices():
    settings = CrawlSpec.from_dict({"htmlCrawlSpec": {"seedURLs": ["example.org"]}}).crawl_settings
    assert {name: getattr(settings, name) for name in DEFAULTS} == DEFAULTS
    for scope in ("host", "path", "domain", "web"):
        spec = {"htmlCrawlSpec": {"seedURLs": ["example.org"]}, "crawlSettings": {"scope": scope}}
        assert CrawlSpec.from_dict(spec).crawl_settings.scope == scope
    run("spec", "new", "example.org", "--preset", "audit", "--preset", "archive", "--preset", "corpus")


@pytest.mark.parametrize("listing", FIELDS)
def test_the_fields_of_listings(listing, crawl):
    command, *more = listing.split()
    header = run(command, crawl.path, *more, "--format", "csv", cwd=crawl.path).stdout.splitlines()[0]
    assert set(FIELDS[listing].split()) <= set(header.split(","))


def test_the_status_outcomes_and_audit_kinds(crawl):
    from gossamer.store.rows import Outcome

    assert set(STATUS_FIELDS.split()) <= json.loads(run("status", crawl.path, "--json").stdout).keys()
    assert set(OUTCOMES.split()) <= {outcome.value for outcome in Outcome}
    assert rows("audit", crawl.path, *(word for kind in AUDIT_KINDS.split() for word in ("--kind", kind)))


def test_the_python_calls(crawl):
    from gossamer.compat import focused_crawler, modular_crawler, thread_pool
    from gossamer.spec import load_crawl_specification

    assert all(
        map(callable, (gossamer.acrawl, focused_crawler, modular_crawler, thread_pool, load_crawl_specification))
    )
    opened = gossamer.open(crawl.path)
    for result in opened.pages(), opened.graph(), opened.audit(), opened.corpus(), opened.words(), opened.search("tea"):
        assert list(result)


def test_the_routes(site, tmp_path):
    name = "https://archive.example/specs/1"
    spec = {"crawlSpecificationIdentifier": name, "htmlCrawlSpec": {"seedURLs": [site.url()]}}
    spec["crawlSettings"] = {"delay": 0, "maxPages": 10}
    stored = f"/api/specs/{quote(name, safe='')}"
    with serving(tmp_path) as service:

        def code(*request, **headers):
            return service.ask(*request, **headers).status

        assert code("GET", "/api/specs", Authorization="Bearer wrong") == 401
        posted = [spec, spec, spec | {"crawlSettings": {}}, {"htmlCrawlSpec": 7}]
        assert [code("POST", "/api/specs", each) for each in posted] == [201, 200, 409, 422]
        assert [code(method, stored) for method in ("GET", "PUT", "DELETE")] == [200, 405, 405]
        assert b"gs:CrawlSpecification" in service.ask("GET", stored, Accept="text/turtle").body
        assert code("POST", "/api/crawls", {"name": "tea", "spec": name}) == 201
        eventually(lambda: service.get("/api/crawls/tea")["state"] == "finished")
        assert set(STATUS_FIELDS.split()) <= service.get("/api/crawls/tea").keys()
        for path in ("/api/specs", "/api/crawls", "/metrics", "/openapi.json"):
            assert code("GET", path) == 200
        for listing in ("pages", "audit", "search?q=tea"):
            eventually(lambda listing=listing: code("GET", f"/api/crawls/tea/{listing}") == 200)
        paths = service.get("/openapi.json")["paths"]
        assert all("post" in paths[f"/api/crawls/{{name}}/{order}"] for order in ("pause", "resume", "steer"))
