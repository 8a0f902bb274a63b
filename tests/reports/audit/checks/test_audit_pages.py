import pytest
from audit_sites import links, moved, page, paths, prose

from gossamer.testing import Response

TEMPLATE = f"<div>{prose('top', 300)}</div>\n{{}}\n<div>{prose('bottom', 100)}</div>"


def site_of(serve, bodies, **options):
    routes = {path: body if isinstance(body, Response) else page(body, title=path) for path, body in bodies.items()}
    return serve({"/": page(links(*routes), "Home")} | routes, **options)


def test_near_duplicates_are_told_from_pages_that_share_a_template(serve, crawled):
    words = prose("article").split()
    bodies = {f"/p{number}": TEMPLATE.format(prose(number, 25)) for number in range(12)}
    bodies |= {
        "/a": TEMPLATE.format(" ".join(words)),
        "/a2": TEMPLATE.format(" ".join([*words[:70], "new", *words[72:]])),
    }
    bodies |= {"/half": TEMPLATE.format(" ".join(words[:75]) + prose("other", 75))}
    bodies |= {"/empty1": TEMPLATE.format("one"), "/empty2": TEMPLATE.format("two")}
    site = site_of(serve, bodies)
    site.routes["/p0"] = site.routes["/p1"]
    crawl = crawled(site)
    assert [(row["url"], row["page"]) for row in crawl.audit("near_duplicate")] == [(site.url("/a"), site.url("/a2"))]
    assert [(row["url"], row["page"]) for row in crawl.audit("alias")] == [(site.url("/p0"), site.url("/p1"))]


def test_a_crowd_of_copies_is_not_taken_for_a_template(serve, crawled):
    site = site_of(serve, {f"/copy{number:02}": f"{prose('same')} visitor {number}" for number in range(12)})
    assert paths(crawled(site), "near_duplicate", site) == ["/copy00"] * 11


def test_near_duplicates_in_a_script_without_spaces(serve, crawled):
    text = "".join(chr(0x4E00 + number * 37 % 3000) for number in range(300))
    site = site_of(serve, {"/a": text, "/b": f"{text[:100]}茶{text[101:]}", "/c": text[::-1]})
    assert paths(crawled(site), "near_duplicate", site, "page") == ["/b"]


@pytest.mark.parametrize("status", [200, 404])
def test_each_hosts_not_found_page_is_learnt(serve, crawled, status):
    def apology(target, status=200):
        return Response(status, {}, page(TEMPLATE.format(f"We have nothing at {target}, regrettably."), "Tea shop"))

    routes = {
        "/thin": page(TEMPLATE.format("Opening hours vary."), "Tea shop"),
        "/gone/item-7": apology("/gone/item-7"),
    }
    routes["/"] = page(TEMPLATE.format(links(*routes)), "Tea shop")
    site = serve(routes, fallback=lambda request: apology(request.target, status))
    assert paths(crawled(site), "soft_404", site) == []
    found = crawled(site, preset="audit").audit("soft_404")
    assert [(row["url"], row["page"], row["line"]) for row in found] == [(site.url("/gone/item-7"), site.url("/"), 4)]


def test_a_redirect_to_where_all_unknown_urls_go_is_a_soft_404(serve, crawled):
    site = serve(
        {"/": page(links("/gone", "/index.html", "/old")), "/old": moved("/new"), "/new": page("x")},
        fallback=moved("/"),
    )
    assert set(paths(crawled(site, preset="audit"), "soft_404", site)) == {"/gone"}


def test_a_host_that_serves_its_home_page_for_anything(serve, crawled):
    home = page(prose(1) + links("/real", "/gone"), "Home")
    site = serve({"/real": page(prose(2), "Real")}, fallback=home)
    assert set(paths(crawled(site, preset="audit"), "soft_404", site)) == {"/gone"}


def test_a_page_about_the_error_is_not_an_instance_of_it(serve, crawled):
    bodies = {
        "/a": "<h1>Page not found</h1>",
        "/b": f"<h1>404 Not Found</h1>{prose(1, 400)}",
        "/c": "<h1>Lost and found</h1>",
    }
    site = site_of(serve, bodies)
    assert paths(crawled(site), "soft_404", site) == ["/a"]


def test_spam_has_evidence_and_ordinary_hiding_is_not_spam(serve, crawled):
    away = "".join(f'<a href="http://shop{number}.test/">offer</a>' for number in range(4))
    site = site_of(
        serve,
        {
            "/offscreen": f'<p>Tea\n<div style="position:absolute; left:-9999px">{away}</div>',
            "/by-class": f"<style>.x9 {{ display: none }}</style><div class=x9>{away}</div>",
            "/one-link": '<span style="font-size:0"><a href="http://pills.test/">cheap viagra</a></span>',
            "/keywords": "<p>Our teas. Buy cialis with no prescription! Best online casino.",
            "/menu": f'<ul class="dropdown-menu" style="display:none">{away}</ul>',
            "/own-links": f'<div style="display:none">{links("/menu", "/visible", "/")}</div>',
            "/visible": f"<div>{away}</div>",
            "/medicine": "<p>Sildenafil, sold as Viagra, and tadalafil, sold as Cialis, are taken by specialists.",
        },
    )
    found = {row["url"].removeprefix(site.origin): row for row in crawled(site).audit("suspected_spam")}
    assert set(found) == {"/offscreen", "/by-class", "/one-link", "/keywords"}
    assert found["/offscreen"]["line"] == 3
    assert found["/offscreen"]["detail"].startswith("4 off-site links hidden by left:-9999px: shop0.test")
    assert "buy cialis" in found["/keywords"]["detail"]


def test_metadata(serve, crawled):
    def full(name, head="", title=None):
        return page(f"<h1>{name}</h1>", title or name, f'<meta name=description content="About {name}">{head}')

    site = serve(
        {
            "/": full("home") + links("/bare", "/twin1", "/twin2", "/print", "/lost", "/hop", "/gone", "/old"),
            "/bare": "<!doctype html><svg><title>icon</title></svg>",
            "/twin1": full("one", title="Twin"),
            "/twin2": full("two", title="Twin"),
            "/print": full("home", '<link rel=canonical href="/">'),
            "/lost": full("lost", '<link rel=canonical href="/gone">'),
            "/hop": full("hop", '<link rel=canonical href="/old">'),
            "/old": moved("/"),
        }
    )
    found = {
        (row["url"][len(site.origin) :], row["detail"].replace(site.origin, ""))
        for row in crawled(site).audit("metadata")
    }
    assert found == {
        *(("/bare", f"missing {name}") for name in ("title", "description", "h1")),
        *((path, 'duplicate title "Twin"') for path in ("/twin1", "/twin2")),
        ("/lost", "the canonical URL /gone is broken: HTTP 404 Not Found"),
        ("/hop", "the canonical URL /old redirects"),
    }


def test_encoding_conflicts_and_nul_bytes_reach_the_audit(serve, crawled):
    conflict = Response(200, {}, b'<!doctype html>\n<meta charset="windows-1252"><p>caf\xe9 ok')
    agreed = Response(
        200, {"Content-Type": "text/html; charset=latin1"}, b"<!doctype html><meta charset=windows-1252>\xe9"
    )
    site = site_of(serve, {"/conflict": conflict, "/agreed": agreed, "/nul": "<p>one\0 two"})
    found = [(row["url"], row["line"], row["detail"].split(":")[0]) for row in crawled(site).audit("invalid_html")]
    assert found == [
        (site.url("/conflict"), 2, "encoding-conflict"),
        (site.url("/conflict"), 2, "invalid-bytes"),
        (site.url("/nul"), 2, "unexpected-null-character"),
    ]


def test_page_facts(serve, crawled):
    images = '<img src=a.JPG><img src="b.jpeg?v=2"><img src=a.JPG>'
    images += '<img src="data:image/gif;base64,AA" data-src=c.png><img src=/i>'
    head = '<meta name=description content="All about tea"><link rel=canonical href="/">'
    home = page(f"<p>One two three</p>{images}<p>{links('/hidden', '/hidden#x', 'http://other.test/', '/')}", head=head)
    site = serve({"/": home, "/hidden": Response(200, {"X-Robots-Tag": "noindex"}, page("x"))})
    first, hidden, outside = sorted(crawled(site).pages(all=True, facts=True), key=lambda row: row["url"])
    expected = {"size_kb": round(len(home) / 1000, 1), "words": 11, "links": 2, "internal_links": 1, "images": 4}
    expected |= {"jpeg_images": 2, "png_images": 1, "other_images": 1, "gif_images": 0, "description": "All about tea"}
    assert first.items() >= (expected | {"canonical": site.url("/"), "indexable": True}).items()
    assert (hidden["indexable"], outside["words"]) == (False, None)


def test_content_links_leave_out_what_the_pages_repeat(serve, crawled):
    def body(number):
        menu = f'<div><a href="/">Home</a><a href="/p{(number + 1) % 8}">Next</a></div>'
        menu += f'<nav><a href="/p{(number + 2) % 8}">{number}</a></nav>'
        return menu + (f'<p>{prose(number)} <a href="/p5">see this</a>' if number == 0 else prose(number))

    site = serve({"/": page('<nav><a href="/p0">Start</a></nav>')} | {f"/p{n}": page(body(n)) for n in range(8)})
    assert list(crawled(site).graph(content_links=True)) == [(site.url("/p0"), site.url("/p5"))]
