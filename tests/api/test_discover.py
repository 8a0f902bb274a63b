import json
import threading

import pytest
from blogs import SENTENCES, blog, index, page, robots, rss, urlset, visits
from support import rows, run

import gossamer
from gossamer.frontier.lists_first import listing_promise
from gossamer.testing import Response, Server


@pytest.fixture
def site():
    routes = {
        "/": page("/linked", "/closed/x", "/gone", "https://elsewhere.example/", text="Welcome."),
        "/robots.txt": robots("User-agent: *", "Disallow: /closed", "Sitemap: /maps/index.xml"),
        "/maps/index.xml": index("/maps/1.xml", "/maps/missing.xml"),
        "/maps/1.xml": urlset("/en/a", "/de/b", "/news/c", "/closed/y", "https://elsewhere.example/"),
        "/feed": rss("/news/c", "/news/lost"),
        "/linked": page(),
        "/en/a": page(text=SENTENCES["en"] * 4),
        "/de/b": page(text=SENTENCES["de"] * 4),
        "/news/c": page(text="Die Stadt hat sich entschieden, eine größere Schule für die Kinder zu bauen. " * 4),
    }
    with Server(routes) as server:
        yield server


def test_listing_sitemaps_fetches_no_listed_page(command, site):
    urls, told = command("discover", "--sitemap", site.url(), "--list")
    assert urls == [site.url(path) for path in ("/en/a", "/de/b", "/news/c")]
    unguessed = [path for path in visits(site) if "sitemap" not in path]
    assert sorted(unguessed) == ["/", "/llms.txt", "/maps/1.xml", "/maps/index.xml", "/maps/missing.xml"]
    assert told.count("HTTP 404") == 1
    assert "missing.xml: HTTP 404" in told and "1 forbidden by robots.txt" in told and "1 on other sites" in told


@pytest.mark.parametrize("start", ["/", "/feed"])
def test_listing_feeds(command, site, start):
    urls, told = command("discover", "--feed", site.url(start), "--list")
    assert (urls, told) == ([site.url("/news/c"), site.url("/news/lost")], "Found 2 URLs.\n")
    assert "/maps/index.xml" not in site.targets


def test_filters(command, site):
    listing = ("discover", "--sitemap", site.url(), "--list")
    assert command(*listing, "--url-filter", "/en/", "news")[0] == [site.url("/en/a"), site.url("/news/c")]
    assert command(*listing, "--target-language", "de")[0] == [site.url("/de/b"), site.url("/news/c")]


def test_without_list_the_pages_text_is_printed(command, site):
    lines, _ = command("discover", "--sitemap", site.url(), "--url-filter", "/en/")
    assert SENTENCES["en"] in "\n".join(lines) and "Welcome." not in lines
    assert not {"/de/b", "/linked"} & set(site.targets)
    lines, told = command("discover", "--feed", site.url(), "--format", "jsonl")
    assert [(row["url"], row["language"]) for row in map(json.loads, lines)] == [(site.url("/news/c"), "de")]
    assert "1 not read (HTTP 404)" in told


def test_crawling_prints_the_sites_good_urls(command, site):
    assert command("discover", "--crawl", site.url(), "--list")[0] == [site.url(), site.url("/linked")]


def test_crawling_for_one_language(command):
    routes = {"/": page("/a", "/b", "/en/c"), "/a": page("/d", text=SENTENCES["de"]), "/d": page()}
    with Server(routes | {"/b": page("/e", text=SENTENCES["en"])}) as site:
        urls, _ = command("discover", "--crawl", site.url(), "--target-language", "de")
        assert urls == [site.url(path) for path in ("/", "/a", "/d")]


def test_exploring_uses_sitemaps_where_there_are_any(command, site, tmp_path):
    with Server({"/": page("/x"), "/x": page()}) as plain:
        (tmp_path / "sites.txt").write_text(f"{site.url()}\n{plain.host}\n")
        urls, _ = command("discover", "--explore", "--inputfile", tmp_path / "sites.txt", "--parallel", 2)
        assert urls == [*map(site.url, ("/en/a", "/de/b", "/news/c")), plain.url(), plain.url("/x")]


def test_sites_are_worked_at_the_same_time(command):
    both = threading.Barrier(2)

    def home(request):
        both.wait(30)
        return page()

    with Server({"/": home}) as one, Server({"/": home}) as two:
        assert len(command("discover", "--crawl", one.url(), two.url())[0]) == 2


def test_thirty_visits_find_twice_the_articles_that_breadth_first_does(command, tmp_path):
    with Server(blog()) as site:
        urls, _ = command("discover", "--crawl", site.url())
        assert len(visits(site)) == 30
        plain = gossamer.crawl(site.url(), tmp_path / "c", max_pages=30, delay=0)
        found = sum("/posts/" in url for url in urls)
        baseline = sum("/posts/" in row["url"] for row in plain.pages(all=True))
        assert found >= 2 * baseline > 0


def test_what_looks_like_navigation():
    lists = "/page/2/ /?paged=3 /2021/05/ /archive /category/a/b/ /tag/green-tea /author/ada/page/2 /blog/ /?cat=4"
    articles = "/ /archives/123 /2021/05/a-story /category/a/how-we-make-our-tea /tag/tea/feed /pages /?p=12 /a.pdf"
    promise = {path: listing_promise("http://a.test" + path) for path in f"{lists} {articles}".split()}
    assert [path for path in promise if promise[path] > promise["/"]] == lists.split()


def test_output_pipes_into_a_crawl(site, tmp_path):
    listed = run("discover", "--sitemap", site.url(), "--list", "--delay", 0).stdout
    run("crawl", "-i", "-", "-o", tmp_path / "c", "--delay", 0, input=listed)
    assert sorted(row["url"] for row in rows("pages", tmp_path / "c")) == sorted(listed.split())


def test_failures_are_explained(command):
    with Server({"/": page()}) as bare, Server({"/": Response(403)}) as shut:
        urls, told = command("discover", "--sitemap", bare.url(), "--list")
        assert not urls and "found no sitemaps" in told
        assert "HTTP 403" in command("discover", "--crawl", shut.url(), code=1)[1]
        assert "Choose one" in command("discover", bare.url(), code=2)[1]
    assert "No site" in command("discover", "--crawl", code=2)[1]
    assert "http://[" in command("discover", "--crawl", "http://[", code=2)[1]
