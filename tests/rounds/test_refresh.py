"""`refresh`: what it asks for, what it keeps, and how it ends."""

import shutil
import subprocess
import threading

import pytest
from archive_sites import PIXEL, article, crawl, files_of, records, tagged, typed
from support import GOSSAMER, eventually, rows, run

import gossamer
from gossamer.testing import Response, Server

PATHS = [f"/{number}" for number in range(12)]
MAINTENANCE = "<title>Back soon</title><p>We are rearranging the furniture, and will open the doors again by noon."


@pytest.fixture
def site():
    routes = {path: tagged(article(path, "/")) for path in PATHS}
    routes["/"] = tagged(article("home", *PATHS, "/gone", "/moved") + '<img src="/i.gif">')
    routes |= {"/i.gif": tagged(PIXEL, "image/gif"), "/moved": Response(301, {"Location": "/0"})}
    with Server(routes) as server:
        yield server


def changes(site, watched, **options):
    return {row["url"].removeprefix(site.origin): row["change"] for row in watched.diff(**options)}


def answers(watched):
    audit = [(row["kind"], row["url"], row["page"]) for row in watched.audit("broken")]
    return list(watched.pages(all=True)), sorted(watched.graph()), list(watched.corpus()), audit


def gaps(watched):
    return {gap.kind: gap.count for gap in watched.status().gaps if gap.missing}


def test_what_is_unchanged_is_neither_downloaded_nor_stored_nor_analysed(site, tmp_path):
    site.routes["/1"] = article("a page without validators")
    watched, analysed = crawl(site.url(), tmp_path, assets=True), tmp_path.parent / f"{tmp_path.name}.txt"

    def note(page):
        with analysed.open("a") as file:
            print(page.url, file=file)

    watched.analyse(note, workers=1)
    before, stored, asked = answers(watched), len(records(tmp_path)), len(site.requests)
    analysed.write_text("")
    watched.refresh().refresh()
    unasked = {each.target for each in site.requests[asked:] if "if-none-match" not in each.headers}
    assert unasked == {"/robots.txt", "/1", "/gone", "/moved"}
    assert {
        each.fields["WARC-Target-URI"] for each in records(tmp_path)[stored:] if "WARC-Target-URI" in each.fields
    } == {site.url("/robots.txt")}
    assert (answers(watched), changes(site, watched), watched.status().revisits) == (before, {}, {"same": 16})
    site.routes["/2"] = tagged(article("something else"))
    watched.refresh().analyse(note, workers=1)
    assert analysed.read_text().split() == [site.url("/2")]


def test_new_validators_for_the_same_body_are_learnt(site, tmp_path):
    watched = crawl(site.url(), tmp_path)
    site.routes["/1"] = lambda request: Response(
        304 if request.headers.get("if-none-match") == '"b"' else 200,
        {"ETag": '"b"', "Content-Type": "text/html"},
        article("/1", "/"),
    )
    assert [row["status"] for row in watched.refresh().refresh().history("/1")] == [200, 200, 304]
    assert sum(each.fields.get("WARC-Target-URI") == site.url("/1") for each in records(tmp_path)) == 2


def test_an_edit_in_the_second_of_the_last_visit_is_seen(tmp_path):
    stamp, text = "Mon, 06 May 2024 08:00:00 GMT", ["one"]

    def answer(request):
        status = 304 if request.headers.get("if-modified-since") == stamp else 200
        return Response(status, {"Date": stamp, "Last-Modified": stamp}, article(text[0]))

    with Server({"/": answer}) as site:
        watched, text[0] = crawl(site.url(), tmp_path), "two"
        assert changes(site, watched.refresh()) == {"/": "changed"}


def test_earlier_rounds_and_a_history(site, tmp_path):
    watched = crawl(site.url(), tmp_path, retries=0)
    states = [answers(watched)]
    for route in (article("kilns"), Response(503), article("kilns"), Response(410), article("wheels")):
        site.routes["/3"] = route
        states.append(answers(watched.refresh()))
    assert [answers(gossamer.open(tmp_path, round=number)) for number in range(1, 7)] == states
    told = [(row["round"], row["status"], row["change"]) for row in rows("history", tmp_path, site.url("/3"))]
    assert told == [
        *((1, 200, "added"), (2, 200, "changed"), (3, 503, "not compared")),
        *((4, 200, "unchanged"), (5, 410, "removed"), (6, 200, "added")),
    ]
    assert "kilns" in run("show", tmp_path, "/3", "--round", 3).stdout
    assert [row["url"] for row in rows("search", tmp_path, "kilns", "--round", 2)] == [site.url("/3")]
    assert rows("search", tmp_path, "kilns") == []
    assert [row["change"] for row in rows("diff", tmp_path, "--round", 5)] == ["removed"]
    assert [row["change"] for row in rows("diff", tmp_path, "--since", 1)] == ["changed"]
    assert "Incomplete" in run("status", tmp_path, "--round", 3).stdout
    assert "It has rounds 1 to 6" in run("pages", tmp_path, "--round", 7, code=2).stderr
    with pytest.raises(gossamer.UsageError, match="is over"):
        gossamer.open(tmp_path, round=2).refresh()


OUTAGES = {
    "errors": Response(500),
    "blank pages": Response(200),
    "refusals": Response(403),
    "not found": Response(404),
    "a notice without a sign": MAINTENANCE,
    "a redirect to a login": lambda request: Response(302, {"Location": f"/login?next={request.target}"}),
    "a bot check": Response(403, {"cf-mitigated": "challenge"}),
}


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_takes_nothing_away(site, tmp_path, outage):
    watched, routes = crawl(site.url(), tmp_path, retries=0), dict(site.routes)
    before = answers(watched)
    site.routes, site.fallback, usual = {"/robots.txt": Response(404)}, OUTAGES[outage], site.fallback
    changed = watched.refresh(max_time=4).diff()
    assert (list(changed), changed.not_compared, answers(watched)[1:]) == ([], 13, before[1:])
    assert list(watched.pages()) == before[0][:13]
    assert not watched.status().complete
    site.routes, site.fallback = routes | {"/4": article("an edit")}, usual
    assert changes(site, watched.refresh(max_time=None)) == {"/4": "changed"}
    assert watched.status().complete
    assert watched.verify().ok


WRECKS = {
    "a crash": "<b>Fatal error</b>: Uncaught PDOException in index.php",
    "JSON": typed("application/json", '{"error": "upstream timeout"}'),
    "a start": b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<!doctype html><title>Notes</title><nav>",
    "a loop": Response(302, {"Location": "/"}),
    "a detour": Response(302, {"Location": "/busy"}),
}


@pytest.mark.parametrize("wreck", WRECKS)
def test_a_page_that_seems_to_answer_and_does_not_takes_nothing_away(site, tmp_path, wreck):
    watched = crawl(site.url(), tmp_path, retries=0)
    before = list(watched.pages())
    site.routes |= {"/": WRECKS[wreck], "/busy": Response(500)}
    assert (changes(site, watched.refresh()), list(watched.pages()), gaps(watched)["stale"]) == ({}, before, 1)
    assert watched.verify().ok


def test_a_page_that_is_renamed_is_told_as_a_redirect(site, tmp_path):
    watched = crawl(site.url(), tmp_path)
    site.routes |= {"/": article("home", *PATHS[:-1], "/new"), "/new": site.routes["/11"]}
    site.routes["/11"] = Response(301, {"Location": "/new"})
    assert changes(site, watched.refresh()) == {"/": "changed", "/11": "changed", "/new": "added"}


def test_a_site_that_hands_out_its_cookie_by_a_redirect(tmp_path):
    def home(subject):
        return lambda request: article(subject) if "cookie" in request.headers else Response(302, {"Location": "/set"})

    with Server({"/": home("one"), "/set": Response(302, {"Location": "/", "Set-Cookie": "a=b"})}) as site:
        watched = crawl(site.url(), tmp_path)
        assert (changes(site, watched.refresh()), gaps(watched)) == ({}, {})
        site.routes["/"] = home("two")
        assert [row["what"] for row in watched.refresh().diff()] == [["text"]]


def test_resume_asks_again_for_what_failed_in_the_round(site, tmp_path):
    watched = crawl(site.url(), tmp_path, retries=0)
    site.routes["/5"] = Response(502)
    assert gaps(watched.refresh()) == {"stale": 1}
    site.routes["/5"], asked = article("an edit"), len(site.requests)
    gossamer.crawl(folder=tmp_path)
    assert (set(site.targets[asked:]), gaps(watched), watched.status().round) == ({"/5"}, {}, 2)
    assert changes(site, watched) == {"/5": "changed"}


def test_robots_txt_and_filters_keep_a_page_from_us_but_do_not_remove_it(site, tmp_path):
    site.routes["/robots.txt"] = typed("text/plain", "User-agent: *\nDisallow: /7")
    watched, asked = crawl(site.url(), tmp_path), len(site.requests)
    site.routes["/robots.txt"] = typed("text/plain", "User-agent: *\nDisallow: /8")
    changed = watched.refresh(exclude="*/9").diff()
    assert {"/7", "/8", "/9"} & set(site.targets[asked:]) == {"/7"}
    assert (list(changed), changed.not_compared, watched.status().pages) == ([], 3, 13)
    assert "Disallow: /8" in list(watched.history("/8"))[-1]["detail"]


def test_a_killed_refresh_continues(site, tmp_path):
    watched = crawl(site.url(), tmp_path, per_host=1)
    before, killed = answers(watched), threading.Event()
    site.routes |= {
        "/1": article("an early edit"),
        "/11": article("a late edit"),
        "/6": lambda _: killed.wait(60) and article("/6", "/"),
    }
    with subprocess.Popen([*GOSSAMER, "refresh", tmp_path, "--quiet"]) as process:
        try:
            eventually(lambda: watched.status().revisits.get("same", 0) > 5)
        finally:
            process.kill()
            killed.set()
    assert (watched.status().state, watched.status().pages, list(gaps(watched))) == ("interrupted", 13, ["due"])
    assert changes(site, watched) == {"/1": "changed"}
    asked = len(site.requests)
    assert "Round 2 had not ended" in run("refresh", tmp_path).stderr
    assert "/1" not in site.targets[asked:]
    assert (changes(site, watched), watched.status().round) == ({"/1": "changed", "/11": "changed"}, 2)
    assert answers(gossamer.open(tmp_path, round=1)) == before


def test_a_page_limit_counts_only_new_pages(site, tmp_path):
    watched = crawl(site.url(), tmp_path, max_pages=3, per_host=1)
    site.routes["/0"] = article("an edit")
    assert changes(site, watched.refresh()) == {"/0": "changed"}
    assert (watched.status().pages, watched.status().stop_reason) == (3, "max_pages")
    assert changes(site, watched.refresh(max_pages=None)) == {}  # what a limit had kept from us is not added


def test_pages_that_only_a_sitemap_or_feed_names(tmp_path):
    def sitemap(*paths):
        return typed(
            "application/xml", f"<urlset>{''.join(f'<url><loc>{site.url(p)}</loc></url>' for p in paths)}</urlset>"
        )

    def feed(*paths):
        items = "".join(f"<item><link>{site.url(path)}</link></item>" for path in paths)
        return typed("application/rss+xml", f"<rss><channel>{items}</channel></rss>")

    with Server({path: article(path) for path in ("/", "/kept", "/dropped", "/new", "/old-post", "/new-post")}) as site:
        site.routes |= {"/sitemap.xml": sitemap("/kept", "/dropped"), "/feed.xml": feed("/old-post")}
        watched = crawl(site.url(), tmp_path, sitemaps=True)
        site.routes |= {"/sitemap.xml": sitemap("/kept", "/new"), "/feed.xml": feed("/new-post")}
        assert changes(site, watched.refresh()) == {"/new": "added", "/new-post": "added", "/dropped": "removed"}


def test_links_between_shards(tmp_path):
    with Server() as one, Server(address="127.0.0.2") as two:
        one.routes |= {"/": article("one", two.url("/a"), "/far"), "/far": article("far"), "/back": article("back")}
        two.routes |= {"/": article("two"), "/a": article("a", one.url("/back")), "/b": article("b", one.url("/far"))}
        seeds = [one.url(), two.url()]
        watched = crawl(seeds, tmp_path / "watched", shards=2, workers=2)
        for number, links in enumerate([[two.url("/b")], [two.url("/a")]]):
            one.routes["/"] = article("one", *links)
            fresh = crawl(seeds, tmp_path / str(number))
            watched.refresh(workers=2)
            assert {row["url"]: row["depth"] for row in watched.pages()} == {
                row["url"]: row["depth"] for row in fresh.pages()
            }
            assert all(watched.why(row["url"])["path"] == fresh.why(row["url"])["path"] for row in fresh.pages())
    assert watched.verify().ok


def test_a_link_to_another_site_that_has_died_is_broken(tmp_path):
    with Server() as site:
        with Server({"/x": "x"}, address="127.0.0.2") as other:
            site.routes["/"] = article("home", other.url("/x"))
            watched = crawl(site.url(), tmp_path, check_external=True, allow_private=True, retries=0)
        assert changes(site, watched.refresh()) == {other.url("/x"): "broken"}
        assert watched.status().complete


def test_a_rebuilt_database_keeps_the_latest_state_and_says_what_it_lost(site, tmp_path):
    watched = crawl(site.url(), tmp_path)
    site.routes["/1"] = article("an edit")
    pages = {row["url"]: row["sha1"] for row in watched.refresh().pages()}
    (tmp_path / "shards/000/state.sqlite").unlink()
    watched.verify(repair=True)
    assert {row["url"]: row["sha1"] for row in watched.pages()} == pages
    assert "Round 1 of" in run("diff", tmp_path, code=2).stderr
    site.routes["/2"] = article("another edit")
    assert changes(site, watched.refresh()) == {"/2": "changed"}


def test_an_earlier_round_is_read_and_exported_from_a_copy_of_the_folder(site, tmp_path):
    watched = crawl(site.url(), tmp_path / "first")
    watched.export(tmp_path / "then.warc.gz")
    site.routes["/1"] = article("an edit")
    moved = shutil.copytree(watched.refresh().path, tmp_path / "moved")
    before = files_of(moved)
    run("export", moved, tmp_path / "again.warc.gz", "--round", 1)
    imported = gossamer.import_warc([tmp_path / "again.warc.gz"], tmp_path / "imported")
    assert imported.body(site.url("/1")) == gossamer.open(moved, round=1).body("/1") != watched.body("/1")
    assert files_of(moved) == before


@pytest.mark.parametrize(
    "flag", ["--budget=0", "--budget=many", "--every=0s", "--every=daily", "--webhook=hook", "--delay=-1"]
)
def test_a_mistake_begins_no_round(site, tmp_path, flag):
    watched = crawl(site.url(), tmp_path, max_pages=1)
    assert flag.partition("=")[0] in run("refresh", tmp_path, flag, code=2).stderr
    assert watched.status().round == 1
