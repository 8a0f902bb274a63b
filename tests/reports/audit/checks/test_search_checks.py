"""The checks for search engines and readers: each finds its fault, and none blames a sound page."""

import json
import random
import time

import pytest
from audit_sites import found, links, moved, prose, site_of, sound

from gossamer.testing import Response


def image(size):
    return Response(200, {"Content-Type": "image/png"}, bytes(size))


def alternate(code, href):
    return f'<link rel=alternate hreflang="{code}" href="{href}">'


def json_ld(source):
    return f'<script type="application/ld+json">{source}</script>'


def test_each_fault_of_a_page_is_found_and_nothing_else(serve, crawled):
    fine = """<h2>a</h2><h3>b</h3><h2>c</h2><h1 hidden>d</h1><img src=/i.png alt=""><img src=/i.png role=presentation>
    <a href="/"><img src=/i.png alt=Home></a> <a href="/" aria-label=Home></a>
    <a href="/"><svg><title>Home</title></svg></a>
    <a href="/" aria-hidden=true></a><p id=x><a class=anchor href="#x"></a><template><img src=/no.png></template>"""
    faulty = {
        "title_too_long": sound("a", title="long " * 13),
        "title_too_short": sound("b", title="Tea"),
        "description_too_long": sound("c", description="long " * 40),
        "description_too_short": sound("d", description="Tea."),
        "multiple_h1": sound("e", "<h1>Again</h1>"),
        "skipped_heading_level": sound("f", "<h3>Deep</h3>"),
        "thin_page": sound("g", words=5),
        "missing_alt": sound("h", "<img src=/i.png>"),
        "heavy_image": sound("i", '<img src=/big.png srcset="/bigger.png 2x" alt=Big>'),
        "link_without_text": sound("j", '<a href="/"><img src=/i.png alt=""></a>'),
        "vague_link_text": sound("k", '<a href="/">Click here</a>'),
        "internal_redirect": sound("l", links("/old")),
        "internal_nofollow": sound("m", '<a href="/fine" rel=nofollow>Fine</a>'),
        "invalid_json_ld": sound("n", head=json_ld('{"a": 1,\n}')),
        "missing_lang": sound("o").replace(" lang=en", ""),
        "missing_viewport": sound("p").replace("viewport", "other"),
        "broken_asset": sound("q", head='<meta property="og:image" content="/card.png">'),
    }
    pages = {f"/{check}": html for check, html in faulty.items()}
    site = site_of(serve, pages | {"/fine": sound("fine", fine, json_ld('//<![CDATA[\n{"a": [1]}\n//]]>'))})
    site.routes |= {"/i.png": image(9), "/big.png": image(400_000), "/bigger.png": image(500_000), "/old": moved("/")}
    audit = crawled(site, preset="audit").audit(config={"max_response_ms": 60_000})
    assert found(audit, site, "check", "page") == sorted((check, f"/{check}") for check in faulty)
    assert all(row["fix"] and row["severity"] in ("error", "warning", "notice") for row in audit)
    assert found(audit.rows("broken"), site, "url") == ["/card.png"]


def test_slow_and_deep_pages(serve, crawled):
    def slow(request):
        time.sleep(0.3)
        return sound("slow")

    site = site_of(serve, {"/slow": slow, "/1": sound("1", links("/2"))})
    site.routes |= {"/2": sound("2", links("/3", "/list?page=2")), "/3": sound("3"), "/list?page=2": sound("later")}
    crawl = crawled(site)
    assert found(crawl.audit("deep_page", config={"max_depth": 2}), site, "url") == ["/3"]
    assert "/slow" in found(crawl.audit("slow_page", config={"max_response_ms": 250}), site, "url")
    assert crawl.audit("slow_page", config={"max_response_ms": 0}).by_check() == {"slow_page": (6, 1)}
    assert not list(crawl.audit("performance", config={"max_response_ms": 60_000}))


def test_what_a_sitemap_should_not_list(serve, crawled):
    noindex = '<meta name=robots content="noindex">'
    pages = {"/hidden": sound("a", head=noindex), "/copy": sound("b", head='<link rel=canonical href="/">')}
    pages |= {"/in-feed": sound("c", head=noindex), "/self": sound("d", head="<link rel=canonical href=/self>")}
    site = site_of(serve, pages | {"/old": moved("/"), "/gone": Response(404)})
    listed = "\n".join(map(site.url, ("/", "/self", "/hidden", "/copy", "/old", "/shut", "/gone")))
    feed = f"<rss><channel><item><link>{site.url('/in-feed')}</link></item></channel></rss>"
    rules = f"User-agent: *\nDisallow: /shut\nSitemap: {site.url('/map.txt')}\nSitemap: {site.url('/feed')}"
    for path, body in {"/map.txt": listed, "/feed": feed, "/robots.txt": rules}.items():
        site.routes[path] = Response(200, {"Content-Type": "text/plain"}, body)
    assert found(crawled(site, preset="audit").audit("sitemap"), site, "check", "url", "page") == [
        ("blocked_in_sitemap", "/shut", "/map.txt"),
        ("broken_in_sitemap", "/gone", "/map.txt"),
        ("noindex_in_sitemap", "/hidden", "/map.txt"),
        ("non_canonical_in_sitemap", "/copy", "/map.txt"),
        ("redirect_in_sitemap", "/old", "/map.txt"),
    ]


def test_translations(serve, crawled):
    good = ("x-default", "EN-gb", "zh-Hant-TW", "es-419", "fil", "de-x-formal", "ca-valencia")
    bad = ("en-UK", "en_US", "jp", "eng", "english", "", "en-EU", "en-USA")
    head = "".join(alternate(code, "/en") for code in good + bad) + alternate("de", "/de") + alternate("fr", "/fr")
    head += alternate("it", "/gone") + alternate("nl", "/old")
    header = {"Link": '</en>; rel="alternate"; hreflang="en"'}
    site = site_of(serve, {"/en": sound("en", head=head)})
    site.routes |= {"/de": Response(200, header, sound("de")), "/fr": sound("fr"), "/old": moved("/de")}
    audit = crawled(site, preset="audit").audit("hreflang")
    assert sorted(row["text"] or "" for row in audit if row["check"] == "invalid_hreflang") == sorted(bad)
    assert [each for each in found(audit, site, "check", "url") if each[0] != "invalid_hreflang"] == [
        ("broken_hreflang", "/gone"),
        ("broken_hreflang", "/old"),
        ("hreflang_without_return", "/fr"),
    ]


def test_outside_targets_are_fetched_only_when_asked_even_later(serve, crawled):
    other = serve({"/fr": sound("fr", links("/never"))})
    head = alternate("de", other.url("/de")) + alternate("fr", other.url("/fr")) + alternate("it", other.url("/it"))
    head += f'<meta property=og:image content="{other.url("/card.png")}">'
    site = site_of(serve, {"/a": sound("a", head=head), "/b": sound("b", head="<link rel=canonical href=/b/>")})
    site.routes["/c"] = sound("c", head=f'<link rel=canonical href="{other.url("/original")}">')
    site.routes["/"] += links("/c")
    other.routes["/it"] = sound("it", head=alternate("en", site.url("/a")))
    before = crawled(site, preset="audit").audit()
    assert found(before, site, "check", "page") == [("broken_canonical", "/b")]
    assert not other.requests
    assert any("--check-external" in gap for gap in before.not_checked())
    after = crawled(site, check_external=True, allow_private=True).audit()
    assert found(after, site, "check", "page") == [
        ("broken_asset", "/a"),
        ("broken_canonical", "/b"),
        ("broken_canonical", "/c"),
        ("broken_hreflang", "/a"),
        ("hreflang_without_return", "/a"),
    ]
    assert "/never" not in other.targets
    assert site.targets.count("/a") == 1


@pytest.mark.parametrize("seed", range(2))
def test_json_ld_is_invalid_exactly_when_it_does_not_parse(serve, crawled, seed):
    chance, whole = random.Random(seed), json.dumps({"@type": "Thing", "name": prose(seed, 3), "n": [1, 2.5, None]})
    sources = [whole, "", "[" * 5000, "NaN", f"[{'9' * 5000}]"]
    sources += [whole[:at] + chance.choice(',"\\ \n}') + whole[at + 1 :] for at in chance.sample(range(len(whole)), 25)]
    site = site_of(serve, {f"/{n}": sound(n, head=json_ld(source)) for n, source in enumerate(sources)})

    def parses(source):
        try:
            return isinstance(json.loads(source, parse_int=str), dict | list)
        except (ValueError, RecursionError):
            return False

    expected = sorted(f"/{n}" for n, source in enumerate(sources) if not parses(source))
    assert found(crawled(site).audit("invalid_json_ld"), site, "url") == expected


def test_a_sitemap_should_not_list_a_stub_or_a_file_that_is_noindex(serve, crawled):
    site = site_of(serve, {"/stub": '<meta http-equiv=refresh content="0; url=/">'})
    for path, rule in (("/a.pdf", "noindex"), ("/b.pdf", "max-image-preview:none")):
        site.routes[path] = Response(200, {"Content-Type": "application/pdf", "X-Robots-Tag": rule}, "%PDF")
    entries = "".join(f"<url><loc>{site.url(path)}</loc></url>" for path in ("/stub", "/a.pdf", "/b.pdf"))
    site.routes["/sitemap.xml"] = Response(200, {"Content-Type": "application/xml"}, f"<urlset>{entries}</urlset>")
    assert found(crawled(site, preset="audit").audit("sitemap"), site, "check", "url") == [
        ("noindex_in_sitemap", "/a.pdf"),
        ("redirect_in_sitemap", "/stub"),
    ]


def test_a_heavy_image_in_a_stylesheet_or_without_its_type(serve, crawled):
    site = site_of(serve, {"/a": sound("a", "<img alt=x src=/raw.png>", "<link rel=stylesheet href=/s.css>")})
    site.routes["/s.css"] = Response(200, {"Content-Type": "text/css"}, "a { background: url(back) }")
    for path, kind in (("/raw.png", "application/octet-stream"), ("/back", "image/png")):
        site.routes[path] = Response(200, {"Content-Type": kind}, "x" * 400_000)
    audit = crawled(site, preset="audit").audit("heavy_image")
    assert found(audit, site, "page", "url") == [("/a", "/raw.png"), ("/s.css", "/back")]


def test_a_script_does_not_excuse_a_thin_page_unless_it_is_to_fill_it(serve, crawled):
    short = "<!doctype html><title>Tea</title><h1>Tea</h1><p>Soon.</p><script>count()</script>"
    site = site_of(serve, {"/short": short, "/app": f"{short}<div id=app></div>"})
    assert found(crawled(site).audit("thin_page"), site, "page") == ["/short"]
