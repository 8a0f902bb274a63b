import pytest
from visiting import PAGE, links, moved, paths, robots

from gossamer.testing import Response, Server

SET_COOKIE = {"Set-Cookie": "ok=1; Path=/"}


@pytest.mark.parametrize("hostname", ["127.0.0.1", "site.test"])
@pytest.mark.parametrize(
    "refusal", [Response(302, SET_COOKIE | {"Location": "/gate"}), moved("/set")], ids=["self", "via"]
)
def test_a_redirect_back_with_a_cookie_is_no_loop(visit, hostname, refusal):
    routes = {
        "/": links("/gate"),
        "/gate": lambda request: "<p>inside" if request.headers.get("cookie") == "ok=1" else refusal,
        "/set": Response(302, SET_COOKIE | {"Location": "/gate"}),
    }
    with Server(routes) as site:
        origin = f"http://{hostname}:{site.port}"
        crawl = visit(origin, resolve=["site.test:127.0.0.1"])
    assert f"{origin}/gate" in crawl.pages
    assert not crawl.findings("broken_link") | crawl.findings("redirect_loop")


def test_loops_and_redirects_to_nowhere_end_in_findings(visit):
    routes = {
        "/self": moved("/self", 301),
        "/blank": moved(""),
        "/none": Response(302),
        "/a": moved("/b"),
        "/b": moved("/a"),
    }
    with Server({"/": links("/self", "/blank", "/none", "/a")} | routes) as site:
        crawl = visit(site.url())
    assert max(map(paths(site).count, routes)) <= 3
    assert {url for url, _ in crawl.findings("redirect_loop")} == {site.url("/self"), site.url("/a")}
    assert {url for url, _ in crawl.findings("broken_link")} >= {site.url("/blank"), site.url("/none")}


@pytest.mark.parametrize(("location", "target"), [("/caf\xc3\xa9", "/caf%C3%A9"), ("/caf\xe9", "/caf%E9")])
def test_the_bytes_of_a_location_are_kept(visit, location, target):
    with Server({"/": moved(location), target: "<p>here"}) as site:
        crawl = visit(site.url())
    assert paths(site) == ["/", target]
    assert crawl[site.url()].redirect_to == site.url(target)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_every_kind_of_redirect_is_followed(visit, status):
    with Server({"/d/": moved("../to#part", status), "/to": "<p>here"}) as site:
        assert visit(site.url("/d/")).pages == [site.url("/to")]


@pytest.mark.parametrize("new_name", ["www.site.test", "other.test"])
def test_a_seed_that_moves_to_another_host_is_crawled_there_under_its_rules(visit, new_name):
    def answer(request):
        if request.headers["host"].startswith("site.test"):
            return moved(f"{new}/", 301) if request.target == "/" else Response(404)
        return robots("Disallow: /closed") if request.target == "/robots.txt" else links("/a", "/b", "/closed")

    with Server(fallback=answer) as site:
        new = f"http://{new_name}:{site.port}"
        crawl = visit(f"http://site.test:{site.port}/", resolve=["site.test:127.0.0.1", f"{new_name}:127.0.0.1"])
    assert set(crawl.pages) == {f"{new}/", f"{new}/a", f"{new}/b"}
    assert crawl.having("blocked") == {f"{new}/closed"}


def test_a_link_that_redirects_off_the_site_does_not_take_the_crawl_along(visit):
    with (
        Server({"/": links("/x")}) as other,
        Server({"/": links("/out?id=1"), "/out?id=1": moved(other.url())}) as site,
    ):
        crawl = visit(site.url(), allow_private=True)
    assert crawl[site.url("/out?id=1")].redirect_to == other.url()
    assert (crawl.pages, other.targets) == ([site.url()], [])


def test_robots_txt_applies_to_the_target_of_a_redirect(visit):
    with Server({"/robots.txt": robots("Disallow: /"), "/p": PAGE}) as other:
        routes = {"/": links("/go", "/go2"), "/go": moved("/closed"), "/go2": moved(other.url("/p"))}
        with Server(routes | {"/robots.txt": robots("Disallow: /closed")}) as site:
            crawl = visit(site.url(), allow=[other.host])
    assert crawl.having("blocked") == {site.url("/closed"), other.url("/p")}
    assert "/closed" not in paths(site)
    assert not paths(other)
    assert not crawl.findings("broken_link")
