import gzip
import subprocess
import threading
from collections import Counter

import pytest
from blogs import index, page, robots, rss, typed, urlset
from support import GOSSAMER, run

import gossamer
from gossamer.testing import Response, Server


def crawl(site, folder, seed="/", **options):
    return gossamer.crawl(site.url(seed), folder, **{"sitemaps": True, "delay": 0} | options)


def paths(site, done):
    return sorted(row["url"].removeprefix(site.origin) for row in done.pages())


def reasons(site, done):
    return {row["url"].removeprefix(site.origin): row["reason"] for row in done.pages(all=True)}


def serving(routes, *pages):
    return Server({path: page(title=path) for path in ("/", *pages)} | routes)


def test_compression_is_told_from_the_bytes(tmp_path):
    with serving({}, *(f"/{name}" for name in "abcdef")) as site:
        packed = {name: gzip.compress(urlset(site.url(f"/{name}")).body.encode()) for name in "abcd"}
        coded = {"Content-Encoding": "gzip"}
        maps = {
            "/a.xml.gz": typed("application/x-gzip", packed["a"]),
            "/b.xml.gz": typed("application/xml", packed["b"], **coded),
            "/c.xml.gz": typed("application/x-gzip", gzip.compress(packed["c"]), **coded),
            "/d.xml": typed("application/xml", packed["d"]),
            "/list.txt.gz": typed("application/gzip", gzip.compress(f"\ufeff{site.url('/e')}\r\n\r\n".encode())),
            "/map.php": typed("text/html", '\n  <?xml version="1.0"?>' + urlset(f"\n{site.url('/f')}\n").body),
        }
        site.routes.update(maps | {"/robots.txt": robots(*(f"Sitemap: {path}" for path in maps))})
        assert paths(site, crawl(site, tmp_path / "c")) == ["/", "/a", "/b", "/c", "/d", "/e", "/f"]


def test_a_cycle_of_sitemaps_ends(tmp_path):
    routes = {
        "/robots.txt": robots("Sitemap: /robots.txt", "Sitemap: /index.xml"),
        "/index.xml": index("/index.xml", "/gone.xml", "/good.xml"),
        "/gone.xml": Response(301, {"Location": "/index.xml"}),
        "/good.xml": urlset("/a"),
    }
    with serving(routes, "/a") as site:
        assert paths(site, crawl(site, tmp_path / "c")) == ["/", "/a"]
        assert [Counter(site.targets)[path] for path in ("/index.xml", "/gone.xml", "/good.xml")] == [1, 1, 1]


def test_indexes_that_nest_without_end_are_cut_and_say_so(tmp_path):
    def deeper(request):
        is_list = request.target.split("/")[1] == "sitemap.xml"
        return index(request.target + "/1", request.target + "/2") if is_list else Response(404)

    with Server({"/": page()}, fallback=deeper) as site:
        found = reasons(site, crawl(site, tmp_path / "c"))
        assert "left out" in found["/sitemap.xml/1/1/1/1/1"] and len(site.targets) < 100


def test_faults_are_reported_and_the_rest_is_crawled(tmp_path):
    feed = """<rss><item><title>tea&nbsp;time</title><link>/b</link></item>
        <item><guid isPermaLink="false">42</guid></item></rss>"""
    atom = '<feed><entry><link rel="alternate" href="/story"/><link rel="enclosure">/pic.jpg</link></entry></feed>'
    routes = {
        "/": '<link rel=alternate type="application/atom+xml" href="/odd/atom">',
        "/sitemap.xml": urlset("/a", "/caf&eacute;", "http://[your-server]/x", "/z"),
        "/rss.xml": typed("text/xml", feed),
        "/odd/atom": typed("application/atom+xml", atom),
    }
    with serving(routes, "/a", "/z", "/b", "/story") as site:
        done = crawl(site, tmp_path / "c")
        assert paths(site, done) == ["/", "/a", "/b", "/story", "/z"]
        assert "your-server" in reasons(site, done)["/sitemap.xml"] and "&nbsp;" in reasons(site, done)["/rss.xml"]
        assert not {"/caf", "/42", "/pic.jpg"} & set(site.targets)


def test_listed_urls_obey_scope_and_robots(tmp_path):
    with serving({}, "/foreign") as other, serving({}, "/a", "/closed") as site:
        site.routes["/robots.txt"] = robots("User-agent: *", "Disallow: /closed")
        site.routes["/sitemap.xml"] = urlset("/a", "/closed", other.url("/foreign"))
        assert paths(site, crawl(site, tmp_path / "c")) == ["/", "/a"]
        assert "/closed" not in site.targets and not other.targets


@pytest.mark.parametrize(("seed", "home"), [("/", Response(404)), ("/maps/news-sitemap.xml", page())])
def test_no_home_page_is_needed(tmp_path, seed, home):
    with serving({"/": home, "/sitemap.xml" if seed == "/" else seed: urlset("/a")}, "/a") as site:
        assert paths(site, crawl(site, tmp_path / "c", seed)) == ["/a"]


def test_only_listed_follows_no_links(tmp_path):
    routes = {"/": page("/linked"), "/a": page("/linked"), "/sitemap.xml": urlset("/a"), "/feed": rss("/b")}
    with serving(routes, "/linked", "/b") as site:
        assert paths(site, crawl(site, tmp_path / "s", sitemaps=False, only_listed="sitemaps")) == ["/", "/a"]
        assert "/feed" not in site.targets
        assert paths(site, crawl(site, tmp_path / "f", sitemaps=False, only_listed="feeds")) == ["/", "/b"]


def test_sitemaps_can_be_added_to_a_finished_crawl(tmp_path):
    with serving({"/sitemap.xml": urlset("/a")}, "/a") as site:
        assert paths(site, crawl(site, tmp_path / "c", sitemaps=False)) == ["/"]
        assert paths(site, crawl(site, tmp_path / "c")) == ["/", "/a"]
        assert site.targets.count("/") == 1


def test_a_crawl_killed_amid_its_sitemaps_resumes(tmp_path):
    groups = {f"/{number}.xml": [f"/p{number}-{item}" for item in range(50)] for number in range(3)}
    routes = {"/robots.txt": robots("Sitemap: /index.xml"), "/index.xml": index(*groups)}
    routes |= {name: urlset(*listed) for name, listed in groups.items()}
    in_flight, killed = threading.Event(), threading.Event()

    def held(request):
        in_flight.set()
        killed.wait(60)

    with serving(routes | {"/1.xml": held}, *(path for listed in groups.values() for path in listed)) as site:
        command = ["crawl", site.url("/"), "-o", str(tmp_path / "c"), "--sitemaps", "--delay", "0", "-q"]
        with subprocess.Popen([*GOSSAMER, *command]) as crawler:
            reached = in_flight.wait(60)
            crawler.kill()
        killed.set()
        assert reached
        site.routes["/1.xml"] = routes["/1.xml"]
        run(*command)
        assert len(paths(site, gossamer.open(tmp_path / "c"))) == 151
