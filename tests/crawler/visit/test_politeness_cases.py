"""robots.txt and rate limiting."""

from itertools import pairwise

import pytest
from visiting import PAGE, links, moved, paths, robots

from gossamer.testing import Response, Server

JITTER = 0.1  # a busy test server notes a request's arrival late


def gaps(site):
    return [later.time - earlier.time for earlier, later in pairwise(site.requests)]


def test_a_bom_does_not_hide_the_first_group(visit):
    rules = Response(200, {"Content-Type": "text/plain"}, b"\xef\xbb\xbfUser-agent: *\nDisallow: /closed\n")
    with Server({"/robots.txt": rules, "/": links("/closed")}) as site:
        crawl = visit(site.url())
    assert paths(site) == ["/"]
    assert "Disallow: /closed" in crawl[site.url("/closed")].reason


def test_an_unavailable_robots_txt_stops_the_host_and_says_why(visit):
    with Server({"/robots.txt": Response(503, body=PAGE), "/": PAGE}) as site, Server({"/": "fine"}) as other:
        crawl = visit(site.url(), other.url(), retries=1)
    assert not paths(site)
    assert crawl[site.url()].outcome == "blocked"
    assert "503" in crawl[site.url()].reason


@pytest.mark.parametrize("statuses", [[404], [403], [200], [503, 404]], ids=str)
def test_a_robots_txt_without_rules_allows_everything(visit, statuses):
    answers = iter(statuses)
    with Server({"/robots.txt": lambda request: Response(next(answers), body=PAGE), "/": PAGE}) as site:
        visit(site.url())
    assert site.targets == ["/robots.txt"] * len(statuses) + ["/", "/next"]


def test_a_redirected_robots_txt_counts(visit):
    with Server({"/r.txt": robots("Disallow: /closed")}) as other:
        hops = ["/robots.txt", "/1", "/2", "/3", "/4", other.url("/r.txt")]
        with Server({"/": links("/closed")} | {old: moved(new, 301) for old, new in pairwise(hops)}) as site:
            crawl = visit(site.url(), allow_private=True)
    assert crawl.having("blocked") == {site.url("/closed")}
    assert "/closed" not in paths(site)


def test_wildcards_and_the_longest_match(visit):
    rules = robots("Disallow: /*sort=", "Disallow: /shop/", "Allow: /shop/*/n=*/$")
    with Server(
        {"/robots.txt": rules, "/": links("/?sort=up", "/sort/", "/shop/hats/n=2/", "/shop/hats/n=2/x")}
    ) as site:
        visit(site.url())
    assert set(paths(site)) == {"/", "/sort/", "/shop/hats/n=2/"}


@pytest.mark.parametrize(("delay", "least"), [(0, 0.5), (1, 1)])
def test_the_longer_of_crawl_delay_and_our_own_holds(visit, delay, least):
    rules = robots("Disallow: /x", "Crawl-delay: 0.5", "", "User-agent: otherbot", "Crawl-delay: 60")
    with Server({"/robots.txt": rules, "/": links("/a", "/x")}) as site:
        visit(site.url(), delay=delay, per_host=4)
    assert paths(site) == ["/", "/a"]
    assert all(least - JITTER <= gap < 59 for gap in gaps(site))


@pytest.mark.parametrize("value", ["soon", "nan", "inf", "-1"])
def test_a_bad_crawl_delay_is_ignored(visit, value):
    with Server({"/robots.txt": robots(f"Crawl-delay: {value}", "Disallow: /x"), "/": links("/a", "/x")}) as site:
        visit(site.url())
    assert paths(site) == ["/", "/a"]


def test_retry_after_pauses_the_host_but_not_for_a_day(visit):
    def recovering(request):
        first = next(each for each in site.requests if each.target == "/p")
        return "<p>here" if request.time >= first.time + 2 else Response(429, {"Retry-After": "2"})

    routes = {"/": links("/p", "/q", "/z"), "/p": recovering, "/q": Response(429, {"Retry-After": "86400"}), "/z": "z"}
    with Server(routes) as site:
        crawl = visit(site.url())
    assert gaps(site)[site.targets.index("/p")] >= 2
    assert {site.url("/p"), site.url("/z")} <= set(crawl.pages)
    assert "rate limited" in crawl[site.url("/q")].reason
    assert crawl.findings("unverified") == {(site.url("/q"), site.url())}
    assert not crawl.findings("broken_link")
