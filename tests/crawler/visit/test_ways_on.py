"""Every standard means by which a page, its headers, a sitemap or a feed points to another page."""

import gzip

import pytest
from blogs import index, page, robots, rss, typed, urlset, visits
from support import run

import gossamer
from gossamer.testing import Response, Server


def crawl(site, folder, seed="/", **options):
    return gossamer.crawl(site.url(seed), folder / "crawl", delay=0, **options)


def paths(site, done):
    return sorted(row["url"].removeprefix(site.origin) for row in done.pages())


def gaps(done):
    return {gap.kind: gap.count for gap in done.status().gaps}


def serving(routes, *pages):
    return Server({path: page(title=path) for path in ("/", *pages)} | routes)


def html(body="<title>Home</title>", **headers):
    return typed("text/html", body, **headers)


WAYS = {
    "next": html("<link rel=next href=/on>"),
    "prev, under a base": html("<base href=/x/><link rel='PREV x' href=../on>"),
    "translation": html("<link rel=alternate hreflang=de href=/on>"),
    "canonical": html("<link rel=canonical href=/on>"),
    "contents": html("<link rel=contents type=text/html href=/on>"),
    "quotation": html("<blockquote cite=/on>Said</blockquote>"),
    "object": html("<object type=text/html data=/on></object>"),
    "Link header": html("<base href=/x/>", Link='</s.css>; rel=preload, <on>; rel="next"'),
    "canonical header": html(Link="</on>; rel=canonical"),
    "Refresh header": html(Refresh="5; url=/on"),
    "Refresh header alone": Response(200, {"Refresh": "0;URL='/on'"}, ""),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_declared_page_is_crawled_and_is_no_edge(tmp_path, way):
    with serving({"/": WAYS[way]}, "/on") as site:
        done = crawl(site, tmp_path)
        assert (visits(site), list(done.graph())) == (["/", "/on"], [])
        assert done.why("/on")["path"] == [site.url("/"), site.url("/on")]


def test_what_names_no_other_page_is_not_requested(tmp_path):
    head = """<link rel=canonical href=/index.html><link rel=shortlink href=/?p=1><link rel=pingback href=/rpc>
        <link rel="alternate stylesheet" href=/dark><link rel=alternate type=application/json href=/api>
        <link rel=search type=application/opensearchdescription+xml href=/search><link rel=next href=/?action=logout>
        <template><link rel=next href=/inert></template><object data=/film.mp4></object>"""
    with serving({"/": html(head, Link='</other>; rel=next; anchor="/x"', Refresh="30")}) as site:
        crawl(site, tmp_path)
        assert visits(site) == ["/"]


@pytest.mark.parametrize("options", [{"obey_meta_robots": True}, {"on_page": lambda page: []}, {"max_depth": 0}])
def test_declared_pages_obey_what_links_obey(tmp_path, options):
    with serving({"/": html("<meta name=robots content=nofollow><link rel=next href=/on>")}, "/on") as site:
        crawl(site, tmp_path, **options)
        assert visits(site) == ["/"]


def test_links_come_first_under_a_budget(tmp_path):
    routes = {"/": "<link rel=alternate hreflang=de href=/de>" + page("/a"), "/a": page("/b")}
    with serving(routes, "/de", "/b") as site:
        assert paths(site, crawl(site, tmp_path, max_pages=3)) == ["/", "/a", "/b"]


def test_a_shorter_way_is_passed_on_to_declared_pages(tmp_path):
    with serving({"/": page("/a"), "/a": "<link rel=next href=/on>"}, "/on") as site:
        assert paths(site, crawl(site, tmp_path, max_depth=1)) == ["/", "/a"]
        assert paths(site, crawl(site, tmp_path, "/a")) == ["/", "/a", "/on"]


def test_an_endless_chain_of_headers_is_a_trap(tmp_path):
    def calendar(request):
        year = request.target.partition("/year/")[2]
        return html("<p>No events", Link=f"</year/{int(year) + 1}>; rel=next") if year else Response(404)

    with Server({}, fallback=calendar) as site:
        assert gaps(crawl(site, tmp_path, "/year/2000", max_pages=500)) == {"trap": 1}


def test_a_listing_brings_back_pages_that_a_cut_had_taken(tmp_path):
    named = [f"/item/{n}000" for n in range(1, 9)]

    def blank(request):
        number = request.target.partition("/item/")[2]
        if not number:
            return Response(404)
        return page(f"/item/{int(number) + 1}", text="Blank")

    with Server({"/": page("/item/1")}, fallback=blank) as site:
        assert "trap" in gaps(crawl(site, tmp_path))
        site.routes.update({f"/mention-{name}": page(path) for name, path in zip("abcdefgh", named, strict=True)})
        site.routes.update({"/news": page(*(f"/mention-{name}" for name in "abcdefgh")), "/all": page(*named)})
        assert {crawl(site, tmp_path, "/news").why(path)["outcome"] for path in named} == {"trap"}
        assert set(named) <= set(paths(site, crawl(site, tmp_path, "/all")))


def xml(text):
    return typed("application/xml", text)


def atom(entry, **links):
    paging = "".join(f'<link rel="{rel.replace("_", "-")}" href="{href}"/>' for rel, href in links.items())
    return xml(f'<feed>{paging}<entry><link href="{entry}"/></entry></feed>')


LISTS = {
    "header to a sitemap": {"/": html(Link="</odd>; rel=sitemap"), "/odd": urlset("/on")},
    "header to a feed": {"/": html(Link='</odd>; rel=alternate; type="application/rss+xml"'), "/odd": rss("/on")},
    "anchor to a feed": {"/": html("<a type=application/rss+xml href=/odd>Feed</a>"), "/odd": rss("/on")},
    "WordPress": {"/wp-sitemap.xml": urlset("/on")},
    "beside a named one": {
        "/robots.txt": robots("Sitemap: /a.xml"),
        "/a.xml": urlset("/"),
        "/sitemap.xml": urlset("/on"),
    },
    "sitemap's translation": {
        "/sitemap.xml": xml(
            '<urlset><url><loc>/</loc><x:link rel="alternate" hreflang="de" href="/on"/></url></urlset>'
        )
    },
    "entry's translation": {
        "/feed": xml('<feed><entry><link href="/"/><link hreflang="de" href="/on"/></entry></feed>'),
    },
    "newer page of a feed": {"/feed": atom("/", previous="/newer"), "/newer": atom("/on")},
    "long archive that links both ways": {"/feed": atom("/", prev_archive="/f1"), "/f12": atom("/on")}
    | {f"/f{n}": atom("/", next_archive=f"/f{max(n - 1, 1)}", prev_archive=f"/f{n + 1}") for n in range(1, 12)},
}


@pytest.mark.parametrize("way", LISTS)
def test_a_list_is_found_and_followed(tmp_path, way):
    with serving(LISTS[way], "/on") as site:
        done = crawl(site, tmp_path, sitemaps=True)
        assert (paths(site, done), gaps(done)) == (["/", "/on"], {})


@pytest.mark.parametrize("name", ["sitemap.xml", "sitemap-index.xml", "index.xml"])
@pytest.mark.parametrize("seed", ["/docs", "/docs/start.html"])
def test_the_seeds_folder_is_searched(tmp_path, seed, name):
    routes = {"/docs": Response(301, {"Location": "/docs/"}), f"/docs/{name}": urlset("/docs/on", "/")}
    with serving(routes, "/docs/", "/docs/start.html", "/docs/on") as site:
        found = paths(site, crawl(site, tmp_path, seed, sitemaps=True, scope="path"))
        assert "/docs/on" in found and "/" not in found


@pytest.mark.parametrize("own", ["<feedburner:origLink>{}</feedburner:origLink>", "<guid>{}</guid>", ""])
def test_a_feed_service_gives_the_sites_posts(tmp_path, own):
    with Server({}) as service, serving({}, "/post") as site:
        items = f"<item><link>{service.url('/r/1')}</link>{own.format(site.url('/post'))}</item>"
        service.routes["/kiln"] = xml(f"<rss>{items}<item><link>{service.url('/advert')}</link></item></rss>")
        service.routes.update({"/r/1": Response(301, {"Location": site.url("/post")}), "/advert": page("/more")})
        site.routes["/feed"] = Response(302, {"Location": service.url("/kiln")})
        assert paths(site, crawl(site, tmp_path, sitemaps=True, allow_private=True)) == ["/", "/post"]
        listed = run("discover", "--feed", "--list", site.url("/"), "--delay", 0, "--allow-private").stdout
        assert listed.split() == [site.url("/post")]
        assert "/more" not in service.targets


def test_a_named_list_that_fails_is_told_and_a_guess_is_not(tmp_path):
    routes = {"/robots.txt": robots("Sitemap: /old.xml", "Sitemap: /index2.xml"), "/index2.xml": index("/soft.xml")}
    with serving(routes | {"/soft.xml": page(), "/feed": page()}) as site:
        told = run("crawl", site.url("/"), "-o", tmp_path / "crawl", "--sitemaps", "--delay", 0).stderr
        done = gossamer.open(tmp_path / "crawl")
        assert (gaps(done), done.status().complete) == ({"sitemap": 2}, True)
        assert "2 URLs named as a sitemap or feed that could not be read as one, such as http" in " ".join(told.split())


WHOLE = urlset("/a", "/b").body


@pytest.mark.parametrize(
    "broken",
    [
        xml(WHOLE[:-25]),
        typed("application/gzip", gzip.compress(WHOLE.encode(), 0)[:-30]),
        typed("application/json", '{"version": "https://jsonfeed.org/version/1", "items": [{"url": "/a"}'),
        Response(503),
    ],
    ids=["xml", "gzip", "json", "outage"],
)
def test_a_cut_list_makes_the_crawl_incomplete_until_a_resume(tmp_path, broken):
    with serving({"/sitemap.xml": broken}, "/a", "/b") as site:
        assert not crawl(site, tmp_path, sitemaps=True, retries=0).status().complete
        site.routes["/sitemap.xml"] = xml(WHOLE)
        done = crawl(site, tmp_path)
        assert (paths(site, done), done.status().complete) == (["/", "/a", "/b"], True)


def test_a_list_beyond_its_limit_is_read_under_a_higher_one(tmp_path):
    text = WHOLE.replace("</url>", "</url>" + " " * 2**20 * 51, 1)
    with serving({"/sitemap.xml.gz": typed("application/gzip", gzip.compress(text.encode(), 1))}, "/a", "/b") as site:
        done = crawl(site, tmp_path, sitemaps=True)
        assert (paths(site, done), gaps(done), done.status().complete) == (["/", "/a"], {"max_bytes": 1}, False)
        done = crawl(site, tmp_path, max_bytes=60_000_000)
        assert (paths(site, done), gaps(done)) == (["/", "/a", "/b"], {})
