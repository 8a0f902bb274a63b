"""Recrawls download only what changed, and `diff` says what that was."""

import shutil
import subprocess
import threading

import pytest
from archive_sites import PIXEL, article, crawl, files_of, flip, record_of, records, splice, state, tagged, typed
from support import GOSSAMER, eventually, rows, run

import gossamer
from gossamer.testing import Response, Server

PATHS = [f"/{number}" for number in range(8)]


@pytest.fixture
def site():
    routes = {path: tagged(article(path) + "<!-- padding -->" * 2000) for path in PATHS}
    routes["/"] = tagged(article("home", *PATHS, "/twin") + '<img src="/i.gif">')
    with Server(routes | {"/twin": routes["/0"], "/i.gif": tagged(PIXEL, "image/gif")}) as server:
        yield server


def changes(site, old, new):
    return {row["url"].removeprefix(site.origin): row["change"] for row in old.diff(new)}


def downloaded(site, since):
    """What was asked for without a condition."""
    asked = site.requests[since:]
    return {each.target for each in asked if "if-none-match" not in each.headers} - {"/robots.txt"}


def test_an_unchanged_site_costs_no_bodies_and_the_folder_stands_alone(site, tmp_path):
    first = crawl(site.url(), tmp_path / "first", assets=True)
    expected, before, asked = state(first), files_of(first.path), len(site.requests)
    bodies = {url: first.body(url) for url in expected[0]}
    second = first.recrawl(tmp_path / "second")
    assert second.status().bytes < 0.02 * first.status().bytes
    assert files_of(first.path) == before
    assert changes(site, first, second) == {}
    shutil.rmtree(first.path)
    third = second.recrawl(tmp_path / "third")
    shutil.rmtree(second.path)
    assert downloaded(site, asked) == set()
    for rebuilt in (False, True):
        assert state(third) == expected
        assert {url: third.body(url) for url in bodies} == bodies
        assert third.verify().ok
        if not rebuilt:
            (third.path / "shards/000/state.sqlite").unlink()
            third.verify(repair=True)
    revisit, copy = (record_of(third.path, site.url("/1"), kind) for kind in ("revisit", "response"))
    assert revisit.fields["WARC-Profile"].endswith("/revisit/server-not-modified")
    assert revisit.fields["WARC-Refers-To-Date"] == copy.fields["WARC-Date"] < revisit.fields["WARC-Date"]


def test_three_edited_one_added_and_one_deleted(site, tmp_path):
    crawl(site.url(), tmp_path / "old")
    site.routes |= {path: tagged(article("something else" + path, "/new")) for path in ("/1", "/2", "/3")}
    site.routes["/new"] = article("news")
    del site.routes["/4"]
    assert "gossamer diff" in run("recrawl", tmp_path / "old", "-o", tmp_path / "new").stderr
    listed = {row["url"].removeprefix(site.origin): row for row in rows("diff", tmp_path / "old", tmp_path / "new")}
    expected = {"/1": "changed", "/2": "changed", "/3": "changed", "/new": "added", "/4": "removed"}
    assert {path: row["change"] for path, row in listed.items()} == expected
    assert (listed["/4"]["detail"], listed["/4"]["broken_from"]) == ("HTTP 404", [site.url()])
    assert "something else" in listed["/1"]["detail"]


def test_clocks_and_furniture_are_no_change_but_a_new_time_is(tmp_path):
    def pages(day, clock, visitors, meeting):
        return {
            "/": article("home", "/clock", "/bare", "/meeting", footer=f"{visitors} visitors"),
            "/clock": article(f"the state as of 2026-03-{day}T{clock}Z"),
            "/bare": f"<p>Hello. Generated on {day} March 2026 at {clock[:5]}. Served in 0.{day} s",
            "/meeting": article(f"the meeting at {meeting}"),
        }

    with Server(pages(11, "09:00:01", 5, "14:00")) as site:
        old = crawl(site.url(), tmp_path / "old")
        site.routes |= pages(12, "17:30:59", 6, "14:30")
        assert changes(site, old, old.recrawl(tmp_path / "new")) == {"/meeting": "changed"}


def test_links_newly_broken_and_pages_that_cannot_be_judged(tmp_path):
    routes = {"/": article("home", "/always-404", "/file", "/busy", "/unlinked", "/moved")}
    routes |= {path: article(path) for path in ("/busy", "/unlinked", "/moved")}
    with Server(routes | {"/file": typed("application/pdf", "%PDF")}) as site:
        old = crawl(site.url(), tmp_path / "old", retries=0)
        site.routes["/"] = article("home", "/always-404", "/file", "/typo", "/moved", "/busy")
        site.routes |= {"/file": Response(410), "/busy": Response(504), "/moved": Response(301, {"Location": "/"})}
        new = old.recrawl(tmp_path / "new")
        short = old.recrawl(tmp_path / "short", max_pages=1)
    expected = {"/file": "broken", "/typo": "broken", "/unlinked": "removed", "/moved": "changed", "/": "changed"}
    assert changes(site, old, new) == expected
    unfinished = old.diff(short)
    assert [(row["url"], row["what"]) for row in unfinished] == [(site.url(), ["side"])]
    assert unfinished.left_out == ["3 page(s) were not compared: the newer crawl has not reached them."]


def test_last_modified_and_sitemap_dates(tmp_path):
    date = "Wed, 01 Jan 2020 00:00:00 GMT"

    def dated(request):
        if request.headers.get("if-modified-since") == date:
            return Response(304, {"Content-Length": None})
        return Response(200, {"Last-Modified": date}, article("dated"))

    def sitemap(**dates):
        urls = (f"<url><loc>{site.url('/' + path)}</loc><lastmod>{day}</lastmod></url>" for path, day in dates.items())
        return typed("application/xml", f"<urlset>{''.join(urls)}</urlset>")

    routes = {path: article(path) for path in ("/still", "/edited", "/unlisted", "/fresh")}
    with Server(routes | {"/": article("home", "/still", "/edited", "/unlisted", "/dated"), "/dated": dated}) as site:
        site.routes["/sitemap.xml"] = sitemap(still="2020-01-01", edited="2020-01-01")
        old, asked = crawl(site.url(), tmp_path / "old", sitemaps=True), len(site.requests)
        site.routes["/edited"] = article("an edit")
        site.routes["/sitemap.xml"] = sitemap(still="2020-01-01", edited="2999-01-01T10:00:00Z", fresh="2020-01-01")
        new = old.recrawl(tmp_path / "new")
    assert {"/still", "/edited", "/unlisted"} & set(site.targets[asked:]) == {"/edited", "/unlisted"}
    assert changes(site, old, new) == {"/edited": "changed", "/fresh": "added"}
    assert record_of(new.path, site.url("/dated"), "revisit")
    assert new.body(site.url("/still")) == old.body(site.url("/still"))
    assert new.verify().ok


def test_what_the_old_archive_has_lost_is_downloaded(site, tmp_path):
    old, notices = crawl(site.url(), tmp_path / "old"), []
    splice(record_of(old.path, site.url("/5")), flip)
    asked = len(site.requests)
    assert state(old.recrawl(tmp_path / "new", on_notice=notices.append)) == state(old)
    assert downloaded(site, asked) == {"/5"}
    assert any("downloaded again" in text for text in notices)


def test_a_killed_recrawl_resumes_after_both_folders_have_moved(site, tmp_path):
    old = crawl(site.url(), tmp_path / "here/old")
    expected, asked, killed, answer = state(old), len(site.requests), threading.Event(), site.routes["/5"]
    site.routes["/5"] = lambda request: killed.wait(60) and answer(request)
    with subprocess.Popen([*GOSSAMER, "recrawl", old.path, "-o", tmp_path / "here/new", "--quiet"]) as process:
        try:
            eventually(lambda: "/5" in site.targets[asked:] and gossamer.open(tmp_path / "here/new").status().pages)
        finally:
            process.kill()
            killed.set()
    moved = (tmp_path / "here").rename(tmp_path / "there")
    new = gossamer.crawl(folder=moved / "new")
    assert state(new) == expected
    assert downloaded(site, asked) == set()
    assert new.verify().records == len(records(new.path))
    assert gossamer.open(moved / "old").recrawl(new.path).status().pages == new.status().pages


def test_mistakes_leave_nothing_behind(site, tmp_path):
    old, other = crawl(site.url(), tmp_path / "old", max_pages=1), crawl(site.url(), tmp_path / "other", max_pages=1)
    for folder, options in [(old.path, {}), (old.path / "in", {}), (other.path, {}), (tmp_path / "new", {"delay": -1})]:
        with pytest.raises(gossamer.UsageError):
            old.recrawl(folder, **options)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old", "other"]


def test_a_recrawl_with_a_delay_still_asks_several_at_a_time(site, tmp_path):
    first = crawl(site.url(), tmp_path / "first")
    together = threading.Barrier(4, timeout=20)

    def once_four_are_in_flight(request):
        together.wait()
        return Response(304)

    site.routes.update(dict.fromkeys(PATHS, once_four_are_in_flight))
    second = first.recrawl(tmp_path / "second", delay=0.02, per_host=4, retries=0)
    assert not together.broken and second.status().pages == first.status().pages
