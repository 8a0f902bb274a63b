"""What is not reported, what counts as one cause, and which page a broken link meant."""

import pytest
from audit_sites import found, links, moved, page, prose, site_of, sound

from gossamer.errors import UsageError
from gossamer.testing import Response

DUPLICATION = "duplicate_title,duplicate_description,duplicate_h1,alias,near_duplicate"


def test_only_pages_that_compete_are_blamed_for_duplication(serve, crawled):
    def twin(head=""):
        return sound("twin", head=head)

    site = site_of(
        serve,
        {
            "/list/": twin(),
            "/list/page/2/": twin(),
            "/list/?page=3": twin("<meta name=a>"),
            "/list/4": twin('<link rel=prev href="/list/">'),
            "/hidden": twin("<meta name=robots content=noindex>"),
            "/print": twin('<link rel=canonical href="/list/">'),
            "/en-gb": twin("<link rel=alternate hreflang=en-GB href=/en-gb>"),
            "/chapter": sound("chapter", title="The manual"),
            "/appendix": sound("appendix", head="<link rel=prev href=/chapter>", title="The manual"),
        },
    )
    assert found(crawled(site, all_views=True).audit(DUPLICATION), site, "page") == ["/appendix", "/chapter"]


def test_a_staging_site_is_judged_although_its_canonical_urls_are_the_public_ones(serve, crawled):
    site = site_of(serve, {"/a": sound("a", head="<link rel=canonical href=https://tea.test/a>", title="Tea")})
    assert found(crawled(site).audit(), site, "check") == ["title_too_short"]


def test_a_view_does_not_repeat_its_pages_findings(serve, crawled):
    body = links("/gone", "?replytocom=1#respond", "#nowhere") + "<p id=respond><img src=i.png></b>"
    post = sound("post", body, "<link rel=canonical href=/post>")
    site = site_of(serve, {"/post": post})
    site.routes["/post?replytocom=1"] = post + "Cancel reply"
    audit = crawled(site, all_views=True, follow_actions=True).audit()
    assert "/post?replytocom=1" in site.targets
    assert found(audit, site, "check") == ["broken_link", "invalid_html", "missing_alt", "missing_anchor"]
    assert "replytocom" not in str(list(audit))


def test_links_that_fail_by_design(serve, crawled):
    site = serve({"/": page(links("/cdn-cgi/l/email-protection#5a", "/xmlrpc.php", "/form", "/cdn-cgi.html"))})
    site.routes["/"] += "<script src=/cdn-cgi/scripts/5c/email-decode.min.js></script>"
    site.routes["/form"] = site.routes["/xmlrpc.php"] = Response(405)
    crawl = crawled(site, preset="audit")
    assert found(crawl.audit("broken"), site, "url") == ["/cdn-cgi.html"]
    assert found(crawl.audit("unverified"), site, "url") == ["/form"]


def test_what_an_application_means_to_do_is_no_finding(serve, crawled):
    def wiki(name, text):
        return page(f"<p>{prose('menu')}<p>{text}", f"{name} [Tea wiki]")

    body = links("/random", "/sandbox#action=help", "/media", "/away") + '<a href="#l1"></a><p id=l1>'
    body += '<a href="/wanted" class=wikilink2 rel=nofollow>Wanted</a>'
    routes = {"/": wiki("start", body), "/random": moved("/", 302), "/away": moved("/", 302)}
    routes |= {"/sandbox": wiki("sandbox", f"{prose(1)}<script>run()</script>"), "/posted": wiki("posted", prose(2))}
    routes["/media"] = wiki("media", "Choose a file to upload, or search for one.")
    site = serve(routes, fallback=lambda request: wiki(request.target[1:], "This topic is not written yet."))
    feed = f"<rss><channel><item><link>{site.url('/posted')}</link></item></channel></rss>"
    site.routes["/sitemap.xml"] = Response(200, {"Content-Type": "application/xml"}, feed)
    audit = crawled(site, preset="audit").audit("broken,orphan,internal_link,link_without_text")
    assert "/posted" in site.targets
    assert found(audit, site, "check", "url") == [("internal_redirect", "/away")]


def test_xhtml_may_declare_entities(serve, crawled):
    xhtml = '<!DOCTYPE html [\n<!ENTITY nbsp "&#xA0;">\n]>\n<html><head></head>\n<body></b></body></html>'
    site = serve({"/": Response(200, {"Content-Type": "application/xhtml+xml"}, xhtml)})
    assert [row["line"] for row in crawled(site).audit("invalid_html")] == [5]


def test_fragments_follow_redirects_as_in_a_browser(serve, crawled):
    refresh, script = (
        '<meta http-equiv=refresh content="0; url=/new{}">',
        "<script>location{} + location.hash{}</script>",
    )
    stubs = {
        "/passes": page("", head=refresh.format("") + script.format('.href = "/new"', "")),
        "/script": page("", head=script.format('.replace("/moved"', ")")),
        "/unknown": page("", head=script.format(" = somewhere", "")),
        "/drops": page("", head=refresh.format("")),
        "/names": page("", head=refresh.format("#here")),
        "/moved": moved("/new"),
        "/replaces": moved("/new#here"),
    }
    site = serve({"/": page(links(*(path + end for path in stubs for end in ("#here", "#no"))))} | stubs)
    site.routes["/new"] = page("<h2 id=here>Here</h2>")
    audit = crawled(site).audit("missing_anchor")
    assert found(audit, site, "url") == ["/drops#here", "/drops#no", "/moved#no", "/passes#no", "/script#no"]
    assert [row["suggestion"] for row in audit if row["suggestion"]] == [site.url("/new#here")]
    assert any("only a script" in gap for gap in audit.not_checked())


def test_a_missing_fragment_on_an_outside_page_is_only_a_warning(serve, crawled):
    other = serve({"/doc": page(f"<p id=here><p id=user-content-usage>{prose(1)}"), "/old": moved("/doc")})
    other.routes["/plain"] = page("x")
    targets = ("/doc#here", "/doc#usage", "/doc#L12", "/old#here", "/doc#gone", "/plain")
    site = serve({"/": page(links(*map(other.url, targets)))})
    crawl = crawled(site, check_external=True, allow_private=True)
    assert not list(crawl.audit("broken"))
    assert found(crawl.audit("outside_anchor"), other, "url", "severity") == [("/doc#gone", "warning")]
    assert crawl.status().pages == 1


def test_only_what_one_edit_mends_is_one_cause(serve, crawled):
    pages = {f"/blog/{n}": page(links("/lost/menu"), n) for n in range(12)}
    strays = ["/a", "/b", "/c", "/blog/x", "/blog/y", "/blog/z", "/blog/1#p", "/blog/1#q", "/blog/1#r"]
    site = serve({"/": page(links(*pages, *strays, "/lost/1", "/lost/2", "/lost/3"))} | pages)
    audit = crawled(site).audit("broken")
    assert [group.places for group in audit.groups()] == [12, 3] + [1] * len(strays)
    assert audit.repairs()[0].cause.endswith("/lost/menu")
    assert len(audit.repairs()) == 10


def test_the_page_that_was_probably_meant(serve, crawled):
    working = ("/pricing/", "/docs/install.html", "/2024/green-tea/", "/note-12", "/v1/api", "/v2/api", "/contact")
    meant = {
        "/Pricing": "/pricing/",
        "/prcing/": "/pricing/",
        "/contcat": "/contact",
        "/docs/install.md": "/docs/install.html",
        "/docs/docs/install.html": "/docs/install.html",
        "/blog/green_tea": "/2024/green-tea/",
        "/docs/install.html#set_up": "/docs/install.html#set-up",
        "/docs/installation.html": "/docs/install.html",
        "/2024/our-green-tea/": "/2024/green-tea/",
        **dict.fromkeys(("/docs/uninstall.html", "/2024/green-iced-tea/")),
        "/node/17": "/contact",  # by the link's text
        **dict.fromkeys(("/note-13", "/v3/api", "/unheard-of", "/content", "/docs/install.html#other")),
    }
    routes = {path: page("<p id=set-up>", "Write to us | Tea" if path == "/contact" else path) for path in working}
    site = serve(routes | {"/": page(links("/list", *working))})  # a page is never suggested to itself
    site.routes["/list"] = page(links(*meant).replace("to /node/17", "Write to us"))
    rows = list(crawled(site).audit("broken"))
    assert dict(found(rows, site, "url", "suggestion")) == meant
    assert all(row["suggestion"] in row["fix"] for row in rows if row["suggestion"])


def test_a_templates_fault_is_one_cause_although_its_url_differs_on_each_page(serve, crawled):
    body = links("contact", "#main", "/item?id={}", "/gone?from={}", "notes")
    pages = {f"/p{n}/": page(body.replace("{}", str(n)), n) for n in range(4)}
    working = {"/contact": page("Write"), "/item?id=9": page("Nine")}
    site = serve({"/": page(links(*pages, *working))} | pages | working)
    groups = crawled(site, all_views=True).audit("broken").groups()
    assert sorted(group.example["text"] for group in groups if group.places == 4) == [
        "to #main",
        "to /gone?from=0",
        "to contact",
    ]
    assert len(groups) == 3 + 2 * 4


def test_a_list_is_told_by_its_pager(serve, crawled):
    def listing(name, body="", head=""):
        return sound(name, body, head, title=f"All our {name[:4]}")

    routes = {"/news/": listing("news", '<a href="2/">2</a> <a href="page3.html">Older posts »</a>')}
    routes["/teas/"] = listing("teas", links("7"), "<link rel=next href=more>")
    later = {path: listing(path[1:]) for path in ("/news/2/", "/news/page3.html", "/teas/more", "/teas/7")}
    routes["/news/hidden"] = listing("news/hidden", head="<meta name=googlebot content=noindex>")
    routes |= {"/news/?p=4": listing("news 4"), "/pots": listing("pots", head="<link rel=next href=/cups>")}
    routes["/cups"] = listing("pots, more", head="<link rel=prev href=/pots>")
    routes["/en"] = listing("jugs", head="<link rel=alternate hreflang=de href=/de>")
    routes["/de"] = listing("jugs, de", head="<link rel=alternate hreflang=en href=/en>")
    site = site_of(serve, routes)
    site.routes |= later
    assert found(crawled(site, all_views=True).audit("duplicate_title"), site, "page") == ["/teas/", "/teas/7"]


def test_a_page_whose_canonical_url_is_gone_is_judged_but_for_duplication(serve, crawled):
    lost = sound("lost", "<h1>Two</h1>", "<link rel=canonical href=/gone>", title="All about tea")
    site = site_of(serve, {"/a": lost, "/b": sound("b", title="All about tea")})
    assert found(crawled(site).audit(), site, "check") == ["broken_canonical", "multiple_h1"]


def test_a_threshold_outside_its_table_is_not_passed_over(serve, crawled, tmp_path):
    (config := tmp_path / "gossamer.toml").write_text("min_words = 3\n[audit]\n")
    with pytest.raises(UsageError, match=r"min_words belongs under the line \[audit\]"):
        list(crawled(serve({"/": page("Tea")})).audit(config=config))
