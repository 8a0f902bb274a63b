"""The API crawler, run to the end against mocks of each service."""

import gzip
import json
import time

import pytest
from campaign_runs import listed, running
from service_mocks import HackerNews, Mastodon, as_json, query_of
from support import eventually, rows, run

import gossamer
from gossamer.errors import GossamerError, UsageError
from gossamer.sources.base import Reply
from gossamer.sources.search_feed import SearchFeed
from gossamer.spec.settings import ApiSource
from gossamer.store.folder import CrawlFolder
from gossamer.testing import Response, Server


def search(folder, *sources, keyword="tea", **options):
    notices = []
    options = {"delay": 0, "workers": 1, "on_notice": notices.append} | options
    crawl = gossamer.crawl([], folder, keyword=keyword, source=sources, **options)
    return list(crawl.posts()), "\n".join(notices)


def archive(folder):
    return b"".join(gzip.decompress(path.read_bytes()) for path in folder.glob("shards/*/*.warc.gz"))


def rss(*links):
    items = "".join(f"<item><title>About tea</title><link>{link}</link></item>" for link in links)
    return Response(
        200, {"Content-Type": "application/rss+xml"}, f'<rss version="2.0"><channel>{items}</channel></rss>'
    )


def test_mastodon_is_paged_and_its_replies_are_archived(tmp_path):
    with Mastodon() as server:
        server.publish("GreenTea", 95)
        search(tmp_path, f"mastodon={server.origin}", keyword=["#green tea", "greentea", "unknown"])
    posts = rows("posts", tmp_path)
    assert sorted(post["url"] for post in posts) == sorted(status["url"] for status in server.statuses)
    expected = {
        "source": "mastodon",
        "keyword": "#green tea",
        "text": f"Status {server.statuses[-1]['id']} & more #GreenTea",
        "links": [],
    }
    assert posts[0].items() >= (expected | {"created_at": "2031-03-14T10:00:00.000Z"}).items()
    assert json.dumps(server.statuses[0]).encode() in archive(tmp_path)
    assert not run("posts", tmp_path).stderr


@pytest.mark.parametrize("kind", ["mastodon", "mastodon-search", "hackernews"])
def test_later_rounds_leave_no_gap_even_when_each_is_cut_short(tmp_path, monkeypatch, kind):
    def publish(count):
        for _ in range(count):
            server.publish("tea", 10**9 + 5000 * len(server.items)) if kind == "hackernews" else server.publish("tea")

    def watch(status):
        found = len(listed(tmp_path, "posts"))
        if found == 3 and not bursts:
            bursts.append(publish(25))
        if found == 28:
            CrawlFolder(tmp_path).leave_command({"command": "stop"})

    bursts = []
    monkeypatch.setenv("TOKEN", "sesame")
    with HackerNews() if kind == "hackernews" else Mastodon(token="sesame") as server:
        publish(3)
        source = {"type": kind, "url": server.origin, "tokenVariable": "TOKEN", "maxPosts": 10}
        posts, notices = search(tmp_path, source, period="0.3s", max_time=30, on_progress=watch)
    assert len({post["url"] for post in posts}) == len(posts) == 28
    assert "Raise the source's maxPosts" in notices


def test_a_first_round_is_capped_and_a_higher_cap_takes_more(tmp_path):
    with Mastodon() as server:
        server.publish("tea", 50)
        source = {"type": "mastodon", "url": server.origin}
        assert len(search(tmp_path, source | {"maxPosts": 10})[0]) == 10
        assert "stopped at 10 new posts" in run("posts", tmp_path).stderr
        assert len(search(tmp_path, source | {"maxPosts": 10})[0]) == 10
        assert len(search(tmp_path, source | {"maxPosts": 100})[0]) == 50


def test_mastodons_rate_headers_are_obeyed_before_it_refuses(tmp_path):
    with Mastodon(allowance=2, window=0.5) as server:
        server.publish("tea", 130)
        posts, _ = search(tmp_path, f"mastodon={server.origin}")
    assert (len(posts), server.refusals) == (130, 0)


def test_a_429_is_waited_out_until_the_reset(tmp_path):
    with Mastodon(allowance=5) as server:
        server.publish("tea")
        server.used, server.reset = 5, time.time() + 3
        posts, _ = search(tmp_path, f"mastodon={server.origin}")
    assert len(posts) == 1
    assert server.refusals <= 1


def test_a_token_is_sent_to_its_server_alone_and_never_kept(tmp_path, monkeypatch):
    with Server(fallback="<title>Linked</title>") as site, Mastodon(token="sesame") as server:
        server.publish("tea", link=site.url())
        source = {"type": "mastodon", "url": server.origin, "tokenVariable": "TOKEN"}
        with pytest.raises(UsageError, match="environment variable TOKEN"):
            search(tmp_path, source)
        monkeypatch.setenv("TOKEN", "wrong")
        with pytest.raises(GossamerError, match="Every source failed"):
            search(tmp_path, source, allow_private=True)
        assert "refused (HTTP 401)" in run("posts", tmp_path).stderr
        monkeypatch.setenv("TOKEN", "sesame")
        assert len(search(tmp_path, source)[0]) == 1
    assert "/" in site.targets
    assert not any("authorization" in request.headers for request in site.requests)
    assert b"sesame" not in archive(tmp_path) + b"".join(p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())


def test_a_redirect_is_followed_without_the_token(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "sesame")
    with Server(fallback=rss("mailto:x")) as new, Server(fallback=Response(302, {"Location": new.url()})) as old:
        source = {"type": "feed", "url": old.url("/?q={keyword}"), "tokenVariable": "TOKEN"}
        assert len(search(tmp_path, source, allow_private=True)[0]) == 1
    assert ["authorization" in server.requests[0].headers for server in (old, new)] == [True, False]


def test_hacker_news_is_read_past_its_thousand_hits_and_through_a_crowded_second(tmp_path):
    with HackerNews() as server:
        for number in range(1300):
            server.publish("tea", 10**9 + (500 if 500 <= number < 750 else number), story_text="<p>One<p>two")
        posts, _ = search(tmp_path, {"type": "hackernews", "url": server.origin, "maxPosts": 5000})
    assert len({post["url"] for post in posts}) == len(posts) == 1300
    assert posts[0]["text"] == "tea One two"


def test_feeds_in_three_formats_with_paging(tmp_path):
    atom = """<feed xmlns="http://www.w3.org/2005/Atom"><link rel="next" href="/more"/><entry><id>tag:1</id>
        <title>1 &lt; 2</title><link href="/one"/><updated>2031-03-14T12:00:00+02:00</updated>
        <content type="html">&lt;a href="/cited"&gt;see&lt;/a&gt;</content></entry></feed>"""
    items = [{"id": 7, "url": "/three", "content_text": "half a pair \ud800"}]
    with Server(fallback="<title>Page</title>") as server:
        server.routes["/atom?q=th%C3%A9%20%26%20co&n="] = Response(200, {"Content-Type": "application/atom+xml"}, atom)
        server.routes["/more"] = rss(server.url("/two"))
        server.routes["/json/th%C3%A9%20%26%20co"] = as_json({"items": items})
        sources = [server.url("/atom?q={searchTerms}&n={count?}"), server.url("/json/{keyword}")]
        posts, _ = search(tmp_path, *sources, keyword="thé & co")
    by_url = {post["url"]: post for post in posts}
    assert by_url.keys() == {server.url(path) for path in ("/one", "/two", "/three")}
    first = by_url[server.url("/one")]
    assert (first["text"], first["created_at"]) == ("1 < 2 see", "2031-03-14T10:00:00.000Z")
    assert {page["url"] for page in listed(tmp_path, "pages")} == {*by_url, server.url("/cited")}


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (
            "<item><title>Tea &amp;amp; cake</title><guid>7</guid><link>/a</link><dc:creator>Lu Yu</dc:creator>"
            "<description>short</description><content:encoded><![CDATA[<a href='b'>long</a>]]></content:encoded>"
            "<pubDate>Fri, 14 Mar 2031 10:00:00 GMT</pubDate></item>",
            {
                "text": "Tea & cake long",
                "author": "Lu Yu",
                "created_at": 1931248800,
                "id": "http://a.test http://a.test/7",
            },
        ),
        (
            "<entry xml:base='/d/'><link href='a'/><author><name>Lu</name><email>l@a.test</email></author>"
            "<content type='xhtml'><div><p>1 &lt; 2</p><a href='b'>see</a></div></content></entry>",
            {"text": "1 < 2 see", "author": "Lu (l@a.test)", "links": ["http://a.test/d/a", "http://a.test/d/b"]},
        ),
        (
            "<entry><id>/a</id><media:group><media:title>no</media:title>"
            "<media:description>A film</media:description></media:group></entry>",
            {"text": "A film", "url": "http://a.test/a"},
        ),
        ("<entry><summary type='text/html' mode='base64'>PGI+dGjDqTwvYj4=</summary></entry>", {"text": "thé"}),
    ],
)
def test_what_is_read_of_a_feeds_entry(entry, expected):
    root = "rss" if entry.startswith("<item") else "feed"
    reply = Reply("http://a.test/search", 200, {}, f"<{root}>{entry}</{root}>".encode("utf-16"), 0)
    (post,) = SearchFeed(ApiSource(type="feed")).read(reply, {}).posts
    assert {name: getattr(post, name) for name in expected} == expected


@pytest.mark.parametrize("shards", [1, 3])
def test_a_posted_link_is_fetched_whatever_the_scope_and_its_own_links_obey_it(tmp_path, shards):
    with Server(fallback="<title>Home</title>") as home, Server() as outside:
        outside.routes["/short"] = Response(301, {"Location": "/posted"})
        outside.routes["/posted"] = f'<a href="/further">x</a><a href="{home.url("/inside")}">y</a>'
        with Server(fallback=rss(outside.url("/short"))) as feed:
            options = {"keyword": "tea", "source": feed.url("/?q={keyword}"), "allow_private": True, "delay": 0}
            crawl = gossamer.crawl(home.url(), tmp_path, shards=shards, workers=1, **options)
    assert {page["url"] for page in crawl.pages()} == {home.url(), home.url("/inside"), outside.url("/posted")}
    assert crawl.why(outside.url("/further"))["outcome"] == "out_of_scope"


def test_the_address_guard_holds_for_a_posted_link(tmp_path):
    with Server() as private, Server(fallback=rss(private.url())) as feed:
        search(tmp_path, feed.url("/?q={keyword}"))
    assert gossamer.open(tmp_path).why(private.url())["outcome"] == "refused"
    assert not private.requests


def test_a_failing_source_stops_nothing_else(tmp_path):
    with Server() as broken, Mastodon() as working:
        working.publish("tea")
        answers = {
            "down": Response(503),
            "html": "<title>Sign in</title>",
            "shape": as_json({"hits": [1]}),
            "reset": lambda request: request.reset(),
            "later": Response(429, {"Retry-After": "7200"}),
            "loop": Response(302, {"Location": "/loop/"}),
        }
        broken.fallback = lambda request: a(request) if callable(a := answers[request.target.split("/")[1]]) else a
        sources = [{"type": "hackernews", "name": name, "url": broken.url(f"/{name}")} for name in answers]
        posts, notices = search(tmp_path, *sources, f"mastodon={working.origin}", retries=0)
    assert len(posts) == 1
    assert all(f"{name}, searching for 'tea'" in notices for name in answers)
    assert "a pause of 120 minutes" in notices


def test_a_lagging_wiki_is_asked_again_and_a_sorted_one_only_back_to_the_last_round(tmp_path):
    def wiki(request):
        query = query_of(request)
        assert (query["maxlag"], query["gsrsort"]) == ("5", "last_edit_desc")
        asked.append((int(query.get("gsroffset", 0)), request.time))
        if len(asked) == 1:
            return as_json({"error": {"code": "maxlag", "info": "Waiting"}}, Retry_After="2")
        day = 20 - asked[-1][0]
        page = {
            "pageid": day,
            "title": "T",
            "fullurl": "mailto:x",
            "revisions": [{"timestamp": f"2031-03-{day}T00:00Z"}],
        }
        more = {"continue": {"gsroffset": asked[-1][0] + 1, "continue": "gsroffset||"}} if day > 17 else {}
        assert query.get("continue", "gsroffset||") == "gsroffset||"
        return as_json({"batchcomplete": True, "query": {"pages": [page]}, **more})

    asked = []
    with (
        Server(fallback=wiki) as server,
        running(
            "crawl", "-o", tmp_path, "--keyword=tea", f"--source=mediawiki={server.origin}", "--period=1s", "--delay=0"
        ),
    ):
        eventually(lambda: len(asked) >= 9)
    assert [offset for offset, _ in asked[:9]] == [0, 0, 1, 2, 3, 0, 1, 0, 1]
    assert asked[1][1] - asked[0][1] >= 2


def test_a_kill_in_the_middle_of_a_round_keeps_the_cursor(tmp_path):
    with Mastodon() as server:
        server.publish("tea", 200)
        answer = server.fallback
        server.fallback = lambda request: request.stall() if len(server.requests) == 3 else answer(request)
        with running("crawl", "-o", tmp_path, "--keyword=tea", f"--source=mastodon={server.origin}", "--delay=0"):
            eventually(lambda: len(listed(tmp_path, "posts")) == 80 and len(server.requests) == 3)
        posts = list(gossamer.crawl([], tmp_path, workers=1).posts())
    assert server.targets[3] == server.targets[2]
    assert len({post["url"] for post in posts}) == len(posts) == 200


def test_a_source_plugs_in_by_entry_point(tmp_path, monkeypatch):
    (tmp_path / "lines-1.dist-info").mkdir()
    (tmp_path / "lines-1.dist-info/METADATA").write_text("Name: lines\nVersion: 1\n")
    (tmp_path / "lines-1.dist-info/entry_points.txt").write_text("[gossamer.sources]\nlines = lines_source:Lines\n")
    (tmp_path / "lines_source.py").write_text(
        "from gossamer.sources.base import Batch, Post, Source\n"
        "class Lines(Source):\n"
        "    def request(self, keyword, cursor): return f'{self.url}/{keyword}'\n"
        "    def read(self, reply, cursor): return Batch([Post(w, None, w) for w in reply.body.decode().split()], {})\n"
    )
    with Server({"/tea": "green black"}) as server:
        with pytest.raises(UsageError, match="'lines' is not known"):
            search(tmp_path / "out", f"lines={server.origin}")
        monkeypatch.syspath_prepend(tmp_path)
        posts, _ = search(tmp_path / "out", f"lines={server.origin}")
    assert [post["text"] for post in posts] == ["green", "black"]


def test_keywords_without_a_source_get_a_message(tmp_path):
    assert "names no source" in search(tmp_path)[1]


def test_steering_adds_a_keyword_to_a_campaign_that_waits_for_its_next_round(tmp_path):
    with Mastodon() as server:
        server.publish("tea")
        server.publish("coffee")
        with running("crawl", "-o", tmp_path, "--keyword=tea", f"--source=mastodon={server.origin}", "--period=6"):
            eventually(lambda: listed(tmp_path, "posts"))
            gossamer.open(tmp_path).steer(keyword=["tea", "coffee"])
            posts = eventually(lambda: len(found := listed(tmp_path, "posts")) == 2 and found)
    first, second = gossamer.open(tmp_path).specs
    assert [(post["keyword"], post["spec"]) for post in posts] == [("tea", first.id), ("coffee", second.id)]
