"""What handlers are given, and what they may yield."""

import asyncio
import datetime
import json
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from urllib.parse import parse_qsl

import msgspec
import pytest
from core_sites import archived_pages, page, redirect
from shops import as_json, by_price, listing, products, shop

import gossamer
from gossamer.testing import Response, Server


@pytest.fixture
def scrape(tmp_path):
    return lambda seeds, handler, **options: gossamer.scrape(seeds, handler, tmp_path / "out", delay=0, **options)


def gaps(done):
    return {gap.kind: gap.count for gap in done.status().gaps}


def echo(request):
    return as_json(json.dumps({"method": request.method, "body": request.body.decode(), "headers": request.headers}))


def whole(page):
    return page.json | {"url": page.url, **page.data}


def test_only_what_handlers_request_is_fetched_and_running_again_gives_all_items(scrape):
    with Server(shop()) as site:
        done = scrape(site.url(), listing)
        assert list(done) == products() and len(done) == 12
        assert sorted(site.targets) == sorted(["/robots.txt", *shop()])
        site.requests.clear()
        assert list(scrape(site.url(), listing)) == products() and not site.requests
    assert done.status().complete and not gaps(done) and done.verify().ok
    assert len(archived_pages(done.path)) == 15 and done.graph().edge_count == 14
    assert next(done.pages())["title"] == "List 0"


@dataclass
class Tea:
    name: str
    picked: datetime.date
    price: Decimal | None = None


class Cup(msgspec.Struct, kw_only=True):
    size: tuple[int, int]


def test_items_and_data_may_be_dataclasses_and_structs(scrape):
    when = datetime.datetime(2026, 1, 2, tzinfo=datetime.UTC)

    def first(page):
        yield page.follow("/b", second, tea=Tea("é", when.date()), cup=Cup(size=(1, 2)), more={"at": when, 1: {2}})

    def second(page):
        assert page.data["more"] == {"at": when, 1: {2}} and page.data["cup"] == Cup(size=(1, 2))
        page.data["tea"].price = Decimal("1.50")
        return [page.data["tea"], None, page.data["cup"], {"half": "\ud83d", "nan": 1.5}]

    with Server({"/": page(), "/b": page("b")}) as site:
        tea, cup, odd = scrape(site.url(), first)
    assert (tea, cup, odd["half"]) == ({"name": "é", "picked": "2026-01-02", "price": 1.5}, {"size": [1, 2]}, "�")


def test_what_is_yielded_counts_as_it_was_then(scrape):
    def counting(page):
        item = {}
        for item["n"] in range(3):
            yield item

    with Server({"/": page()}) as site:
        assert list(scrape(site.url(), counting)) == [{"n": 0}, {"n": 1}, {"n": 2}]


def test_handlers_may_be_methods_partials_and_coroutines(scrape):
    def tagged(tag, page):
        return {"tag": tag}

    async def waited(page):
        await asyncio.sleep(0)
        return [{"tag": "waited"}]

    class Spider:
        def __init__(self):
            self.routes = {"/a": partial(tagged, "a"), "/b": partial(tagged, "b"), "/c": waited}

        def parse(self, page):
            yield from (page.follow(path, handler) for path, handler in self.routes.items())
            yield page.follow("/a", self.title)

        def title(self, page):
            yield {"tag": page.title}

    with Server({path: page(path) for path in ("/", "/a", "/b", "/c")}) as site:
        assert [item["tag"] for item in scrape(site.url(), Spider().parse)] == ["a", "b", "waited", "t"]
    assert site.targets.count("/a") == 1


def test_a_handler_that_asks_later_gets_the_stored_answer(scrape):
    def first(page):
        yield page.follow("/old", second)

    def second(page):
        yield from (page.follow(path, third) for path in ("/", "/old"))

    def third(page):
        yield {"asked": page.requested_url[len(site.origin) :], "got": page.url[len(site.origin) :]}

    with Server({"/": page(), "/old": redirect("/new"), "/new": page("new")}) as site:
        assert list(scrape(site.url(), first)) == [{"asked": "/", "got": "/"}, {"asked": "/old", "got": "/new"}]
    assert site.targets == ["/robots.txt", "/", "/old", "/new"]


@pytest.mark.parametrize("again", [False, True])
def test_other_data_is_kept_or_else_counted(scrape, again):
    def first(page):
        yield from (page.follow("/tea", whole, again=again, shelf=shelf) for shelf in ("green", "sale", "green"))

    with Server({"/": page(), "/tea": as_json("{}")}) as site:
        done = scrape(site.url(), first)
    assert [item["shelf"] for item in done] == ["green", "sale"][: 1 + again]
    assert gaps(done) == ({} if again else {"other_data": 1}) and site.targets.count("/tea") == 1


def test_posts_differ_by_their_bodies_and_gets_by_their_headers(scrape):
    def first(page):
        for number in (1, 2, 1):
            yield page.post("/api", whole, form={"n": number, "tags": ["é", "b"], "none": None})
        yield page.post("/api", whole, json={"n": 1})
        yield page.follow("/api", whole)
        yield page.follow("/api", whole, headers={"Accept": "application/json"})
        yield page.follow("/api", whole, headers={"Referer": page.url})

    with Server({"/": page(), "/api": echo}) as site:
        done = scrape(site.url(), first)
        items = list(done)
        assert done.verify().ok and list(scrape(site.url(), first, offline=True)) == items
    assert [item["body"] for item in items] == ["n=1&tags=%C3%A9&tags=b", "n=2&tags=%C3%A9&tags=b", '{"n":1}', "", ""]
    assert [item["headers"].get("content-type") for item in items[1:4]] == [
        "application/x-www-form-urlencoded", "application/json", None
    ]  # fmt: skip
    assert items[4]["headers"]["accept"] == "application/json" and {item["url"] for item in items} == {site.url("/api")}
    assert len(site.requests) == 7


def test_a_form_is_sent_as_a_browser_would(scrape):
    form = """<base href=/sub/><form action=send method=POST><input type=hidden name=token value=x>
        <input name=q value=old><input type=checkbox name=off><button name=go value=1>Go</button></form>
        <form action="find?old=1"><input name=q></form>"""

    def first(page):
        yield page.submit("form", whole, form={"q": "é"})
        yield page.submit("form[action^=find] input", whole, form={"q": "é"})

    latin = Response(200, {"Content-Type": "text/html; charset=latin1"}, form)
    with Server({"/": latin, "/sub/send": echo, "/sub/find?q=%E9": echo}) as site:
        sent, found = scrape(site.url(), first)
    assert parse_qsl(sent["body"], encoding="latin-1") == [("token", "x"), ("go", "1"), ("q", "é")]
    assert found["method"] == "GET"


@pytest.mark.parametrize(("status", "method", "body"), [(303, "GET", ""), (302, "GET", ""), (307, "POST", "q={}")])
def test_each_post_gets_what_it_redirects_to(scrape, status, method, body):
    def first(page):
        yield from (page.post("/search", whole, form={"q": q}, q=q) for q in "ab")

    with Server({"/": page(), "/search": redirect("/results", status), "/results": echo}) as site:
        items = list(scrape(site.url(), first))
    assert [(item["q"], item["method"], item["body"]) for item in items] == [(q, method, body.format(q)) for q in "ab"]
    assert site.targets[2:] == ["/search", "/results"] * 2


def test_a_json_api_is_paged_by_its_link_header(scrape):
    def rows(page):
        yield from page.json
        if page.next_url:
            yield page.follow(page.next_url)

    routes = {
        f"/?p={n}": as_json(f'[{{"n": {n}}}]', Link=f"</?p={n + 1}>; rel=next" if n < 140 else None)
        for n in range(100, 141)
    }
    with Server(routes) as site:
        assert len(scrape(site.url("/?p=100"), rows, max_pages=5)) == 5
        assert [item["n"] for item in scrape(site.url("/?p=100"), rows, max_pages=None)] == [*range(100, 141)]
    assert site.targets[1:] == [*routes]


def test_a_file_is_given_whole_and_is_no_page(scrape):
    def first(page):
        yield page.follow(page.document.select_one("img"), weighed)

    def weighed(page):
        yield {"size": len(page.body)}

    with Server({"/": "<img src=a.png>", "/a.png": Response(200, {"Content-Type": "image/png"}, bytes(5000))}) as site:
        done = scrape(site.url(), first)
    assert list(done) == [{"size": 5000}] and done.status().pages == 1


def test_scope_robots_and_limits_hold_and_are_named(scrape, caplog):
    def first(page):
        yield {"depth": page.depth}
        yield from map(
            page.follow, ("/no", "/gone", "/skip", other.url(), "mailto:a@b.c", "http://[", f"/{page.depth + 1}")
        )

    routes = {"/robots.txt": "User-agent: *\nDisallow: /no", **{path: page(path) for path in ("/", "/1", "/2")}}
    with Server(routes) as site, Server({}, address="127.0.0.2") as other:
        done = scrape(site.url(), first, max_depth=1, exclude=["/skip"])
    assert list(done) == [{"depth": 0}, {"depth": 1}] and not other.requests
    assert gaps(done) == {"max_depth": 1, "robots": 1, "error": 2, "filtered": 1, "out_of_scope": 1}
    assert "deeper than the limit" in caplog.text and "scrape with a higher --max-depth" in caplog.text


def test_async_handlers_wait_together_while_the_host_is_asked_in_turn(scrape):
    def first(page):
        yield from (page.follow(f"/p/{n}", together) for n in range(4))

    async def together(page):
        async with asyncio.timeout(60):
            await barrier.wait()
        yield {}

    barrier = asyncio.Barrier(4)
    with Server(shop()) as site:
        assert len(scrape(site.url(), first, per_host=1)) == 4


def test_it_runs_on_a_running_loop(tmp_path):
    with Server(shop()) as site:
        assert by_price(asyncio.run(gossamer.ascrape(site.url(), listing, tmp_path, delay=0))) == products()


def test_a_page_that_needs_scripts_is_named(scrape):
    with Server({"/": '<div id="root"></div><script src="app.js"></script>'}) as site:
        assert gaps(scrape(site.url(), listing)) == {"unrendered": 1}


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        (lambda page: ["/a"], "page.follow"),
        (lambda page: [("a", 1)], "an item is a dict"),
        (lambda page: {"title": page.document.select_one("title")}, "take its .text"),
        (lambda page: page.follow(None), "needs a URL"),
        (lambda page: page.follow("/a", lambda page: None), "could not find it by name"),
        (lambda page: page.follow("/a", at=page.document.select_one("p")), "data is stored"),
        (lambda page: page.post("/a", form={}, json={}), "not both"),
        (lambda page: page.follow("/a", callback=whole), "second argument"),
        (lambda page: page.post("/a", data={"q": "tea"}), "give form="),
        (lambda page: page.post("/a", form={"q": {"a": 1}}), "use json="),
        (lambda page: page.submit("title"), "no form"),
        (lambda page: page.submit("[name=p]", form={"p": "secret"}), "option `login`"),
        (lambda page: page.json, "not JSON"),
        (lambda page: page.css("p"), "use page.document.select"),
        (lambda page: page.document.select_one("p").attrib, "use .attr(name)"),
        (lambda page: page.document.select("p::text"), "use the element's .text"),
        (lambda page: iter(lambda: {"a": "a" * 10**6}, None), "at most"),
    ],
)
def test_a_mistake_in_a_handler_is_explained(scrape, mistake, said):
    with Server({"/": page(*"abcdefghijklmnopq", text="Tea. " * 900) + "<form><input type=password name=p>"}) as site:
        done = scrape(site.url(), mistake)
    assert said in done.why(site.url())["reason"] and gaps(done) == {"handler": 1} and not list(done)


@pytest.mark.parametrize(
    ("options", "said"),
    [({"sitemaps": True}, "leave out --sitemaps"), ({"offline": True}, "no archive"), ({"part": "1/2"}, "--part")],
)
def test_what_cannot_apply_is_refused_before_anything_is_written(scrape, tmp_path, options, said):
    with Server({}) as site, pytest.raises(gossamer.UsageError, match=said):
        scrape(site.url(), listing, **options)
    assert not site.requests and not (tmp_path / "out").exists()


def test_crawls_and_scrapers_keep_out_of_each_others_folders(scrape, tmp_path):
    with Server(shop()) as site:
        done = scrape(site.url(), listing, max_pages=2)
        for attempt in (done.refresh, partial(gossamer.crawl, (), done.path), partial(done.recrawl, tmp_path / "new")):
            with pytest.raises(gossamer.UsageError, match="is a scraper's"):
                attempt()
        gossamer.crawl(site.url(), tmp_path / "plain", delay=0, max_pages=1)
        with pytest.raises(gossamer.UsageError, match="holds a crawl"):
            gossamer.scrape(site.url(), listing, tmp_path / "plain")


def test_a_post_says_where_it_comes_from_and_may_have_any_body(scrape):
    form = """<form id=f method=post action=/echo><textarea name=t>a\nb</textarea><input type=image name=go></form>
        <input form=f name=far value=1><input form=other name=no value=1>"""

    def first(page):
        yield page.submit("form", whole)
        yield page.post("/echo", whole, form="<q/>", headers={"content-type": "text/xml"})

    with Server({"/": form, "/echo": echo}) as site:
        sent, raw = done = scrape(site.url(), first)
    assert sent["body"] == "t=a%0D%0Ab&far=1&go.x=0&go.y=0"
    assert (sent["headers"]["referer"], sent["headers"]["origin"]) == (site.url(), site.origin)
    assert (raw["body"], raw["headers"]["content-type"]) == ("<q/>", "text/xml")
    assert done.why(site.url("/echo"))["status"] == 200


def test_a_paging_token_in_a_header_makes_another_request_but_a_csrf_token_does_not(scrape):
    def first(page):
        for name in ("X-Continuation-Token", "X-CSRF-Token"):
            yield from (page.follow("/echo", whole, headers={name: value}) for value in "12")

    with Server({"/": "Tea", "/echo": echo}) as site:
        assert len(scrape(site.url(), first)) == 3


def test_a_loop_of_redirects_is_a_gap(scrape):
    with Server({"/": "Tea", "/a": redirect("/b"), "/b": redirect("/c"), "/c": redirect("/b")}) as site:
        assert gaps(scrape(site.url(), lambda page: page.follow("/a"))) == {"error": 1}


def test_an_item_has_the_defaults_that_only_its_class_holds(scrape):
    @dataclass
    class Tea:
        shop: str = field(default="ours", init=False)

    with Server({"/": "Tea"}) as site:
        assert list(scrape(site.url(), lambda page: Tea())) == [{"shop": "ours"}]


def test_each_call_has_the_json_as_it_came(scrape):
    def taking(page):
        return {"method": page.json.pop("method")}

    with Server({"/": "Tea", "/echo": echo}) as site:
        assert len(scrape(site.url(), lambda page: [page.follow("/echo", taking, again=True, n=n) for n in "12"])) == 2
