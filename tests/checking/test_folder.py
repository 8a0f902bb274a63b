"""A folder is read as a static host would serve it."""

import os
import random

import pytest
from audit_sites import links, page
from folders import build, checked, places

import gossamer
from gossamer.checking import static_site

FILES = {
    "about.html": page('<h2 id="team">Team</h2>'),
    "docs/index.html": page('<a name="start"></a>'),
    "old/index.htm": page("old"),
    "both.html": page('<p id="file">'),
    "both/index.html": page('<p id="folder">'),
    "café menu.html": page('<p id="thé">'),
    "100%.html": page("all"),
    "a?b#c.html": page("odd"),
    "images/logo.png": b"\x89PNG",
}
SERVED = [
    *("/", "index.html", "./", "about.html?x=1#team", "about#team", "docs#start", "docs/", "docs/index.html#start"),
    *("docs/index", "docs//index.html", "old/", "both#file", "both/#folder", "café menu.html#thé", "%61bout.html"),
    *("caf%c3%a9%20menu#th%C3%A9", "100%25.html", "a%3Fb%23c.html", "images/logo.png#x", "#top"),
]
NOT_SERVED = {
    "/About.html": "no such file (about.html differs in case)",
    "/Docs/": "no such file (docs differs in case)",
    "/about.html/": "a file, not a folder",
    "/about.html/x": "no such file",
    "/images/": "a folder without an index.html",
    "/docs%2Findex.html": "no such file",
    "/%00": "no such file",
    "/%FF.html": "no such file",
    "/logout": "no such file",
}


def test_what_a_host_would_serve(tmp_path):
    result = checked(build(tmp_path, FILES | {"index.html": page(links(*SERVED, *NOT_SERVED))}))
    assert {row["url"]: row["detail"] for row in result} == NOT_SERVED
    assert (result.pages, result.passed, result.failures) == (9, False, {"broken_link": len(NOT_SERVED)})


def test_findings_name_the_file_and_line_once_however_a_page_is_spelt(tmp_path):
    files = {
        "index.html": page(links("index.html", "/", "a", "a/", "a/index.html#no", "gone", "http://[bad")),
        "a/index.html": page('\n<img src="none.png"><link rel=stylesheet href="../site.css?v=2">'),
        "site.css": '@import "more.css";',
        "more.css": "\n\np { background: url(paper.png) }",
        "unused.css": "p { background: url(unseen.png) }",
        "unlinked/page.html": page(links("../a/#start", "lost.html")),
    }
    result = checked(build(tmp_path, files))
    assert places(result) == [
        ("a/index.html", 3, "/a/none.png"),
        ("index.html", 6, "/a/index.html#no"),
        ("index.html", 7, "/gone"),
        ("index.html", 8, "http://[bad"),
        ("more.css", 3, "/paper.png"),
        ("unlinked/page.html", 2, "/a/#start"),
        ("unlinked/page.html", 3, "/unlinked/lost.html"),
        ("unused.css", 1, "/unseen.png"),
    ]
    everything = gossamer.check(tmp_path, kind="all")
    assert everything.pages == 3
    assert "alias" not in everything.counts()
    assert "invalid" not in str([(row["page"], row["url"], row["cause"]) for row in everything]).replace("_url", "")


def test_nothing_leads_out_of_the_folder(tmp_path):
    build(tmp_path, {"secret/page.html": page(links("secret-link")), "site/v2/index.html": page(links("../loop/v2/"))})
    site = tmp_path / "site"
    targets = {"out": "../secret", "out.html": tmp_path / "secret/page.html", "nowhere.html": "none", "self": "self"}
    for name, target in (targets | {"loop": ".", "latest": "v2"}).items():
        (site / name).symlink_to(target)
    os.mkfifo(site / "pipe.html")
    hrefs = ["out/page.html", "out.html", "../secret/page.html", "%2e%2e/secret/page.html", "..%2Fsecret/page.html"]
    build(site, {"index.html": page(links(*hrefs, "nowhere.html", "self", "pipe.html", "loop/loop/latest/"))})
    result = checked(site)
    assert [row["detail"] for row in result] == [
        *["a symlink that leads out of the folder"] * 2,
        *["no such file"] * 3,
        *["a symlink to nothing"] * 2,
        "not a regular file",
    ]
    assert result.pages == 2
    assert result.not_checked() == ["symlinks that lead out of the folder (2), such as out"]


def test_faults_that_only_a_folder_shows(tmp_path):
    forms = '<form action="/search"></form><form action="/api" method=post></form><form action="../">'
    body = links("../../index.html#x", "../../gone", "../..dots.html", "file:///C:/a.pdf") + f"\n{forms}"
    build(tmp_path, {"index.html": page('<p id="x">'), "..dots.html": page(""), "a/b.html": page(body)})
    assert [(row["line"], row["url"], row["detail"]) for row in checked(tmp_path)] == [
        (2, "/../index.html", "above the folder"),
        (3, "/gone", "no such file"),
        (5, "file:///C:/a.pdf", "a file on its author's computer"),
        (6, "/search", "no such file"),
    ]
    assert [row["line"] for row in checked(tmp_path, base_url="https://shop.test/")] == [3, 5, 6]
    assert [row["line"] for row in gossamer.check(tmp_path, exclude="*/search")] == [2, 3, 5]


def test_the_base_url_is_looked_up_in_the_folder(tmp_path):
    ours = ["https://shop.test/docs/a.html#x", "http://www.shop.test/docs/a", "/docs/", "//shop.test/docs/gone"]
    sitemap = "<urlset><url><loc>https://shop.test/docs/a</loc></url><url><loc>https://shop.test/docs/b</loc></url>"
    files = {
        "index.html": page(links(*ours, "/blog/")),
        "a.html": page('<p id="x">'),
        "sitemap.xml": f"{sitemap}</urlset>",
    }
    result = checked(build(tmp_path, files), base_url="https://shop.test/docs")
    assert places(result) == [
        ("index.html", 5, "https://shop.test/docs/gone"),
        ("sitemap.xml", 0, "https://shop.test/docs/b"),
    ]
    assert result.not_checked() == ["1 URL outside the scope: add --check-external"]
    assert checked(tmp_path).not_checked()[-1].endswith("another address: add --base-url https://shop.test/")


def test_what_keeps_a_crawler_out_hides_nothing_in_a_folder(tmp_path):
    wall = "<title>Just a moment...</title><h1>Verify you are human</h1><form><input type=password></form>\n"
    files = {
        "robots.txt": "User-agent: *\nDisallow: /",
        "login.html": wall + links("1"),
        "delete/a/a/a/a/a.html": links("/2"),
    }
    assert [row["url"] for row in checked(build(tmp_path, files))] == ["/2", "/1"]


def test_the_other_checks_see_a_page_under_any_of_its_spellings(tmp_path):
    def named(path, more=""):
        return page(
            links("/about", "/index.html", "/barred", "/docs"), head=f'<link rel=canonical href="{path}">{more}'
        )

    entries = "".join(
        f"<url><loc>https://shop.test/{path}</loc></url>" for path in ("", "about", "barred", "docs", "lone")
    )
    files = {"index.html": named("/index.html"), "about.html": named("/about"), "barred.html": named("/barred")}
    files |= {"docs/index.html": named("/docs/"), "lone.html": named("/lone", "<meta name=robots content=noindex>")}
    files |= {"sitemap.xml": f"<urlset>{entries}</urlset>", "robots.txt": "User-agent: *\nDisallow: /barred"}
    kinds = "sitemap,orphan,broken_canonical,internal_redirect,alias"
    result = gossamer.check(build(tmp_path, files), base_url="https://shop.test", kind=kinds)
    assert {(row["check"], row["url"].removeprefix("https://shop.test")) for row in result} == {
        ("internal_redirect", "/docs"),
        ("redirect_in_sitemap", "/docs"),
        ("blocked_in_sitemap", "/barred"),
        ("noindex_in_sitemap", "/lone"),
        ("orphan", "/lone.html"),
    }


def test_routes_are_said_to_need_a_browser(tmp_path):
    build(tmp_path, {"index.html": links("#/about") + "<div id=app></div><script src=app.js></script>", "app.js": ""})
    assert "--render" in str(checked(tmp_path).not_checked())


def test_a_hidden_link_for_robots_is_not_broken(tmp_path):
    assert checked(build(tmp_path, {"index.html": page('<a href="bait" rel=nofollow hidden>x</a>')})).passed


def test_it_says_what_it_did_not_read(tmp_path, monkeypatch):
    monkeypatch.setattr(static_site, "MAX_FILE_BYTES", 200)
    files = {"index.html": page(links(".hidden/linked.html", "large.html#x")), "large.html": links("1") * 20}
    files |= {".hidden/linked.html": links("/2"), ".hidden/other.html": links("3"), "node_modules/a/README.md": "[](4)"}
    files |= {
        ".git/x.html": links("5"),
        ".github/a.md": "[](/6)",
        "app.html": "<div id=app></div><script>go()</script>",
    }
    result = checked(build(tmp_path, files))
    assert [row["url"] for row in result] == ["/6", "/2"]
    for words in ("node_modules (2), such as .hidden/", "such as large.html", "1 page that had no content without"):
        assert words in str(result.not_checked())


def test_a_name_that_is_not_utf_8(tmp_path):
    build(tmp_path, {os.fsdecode(b"caf\xe9.html"): links("caf%E9.html", "gone")})
    assert places(checked(tmp_path)) == [("caf\ufffd.html", 2, "/gone")]


@pytest.mark.parametrize("seed", range(6))
def test_the_quick_way_agrees_with_a_crawl(tmp_path, seed):
    chance = random.Random(seed)
    names = [
        f"{folder}{name}" for folder in ("", "a/", "a/b/") for name in ("index.html", "x.html", "y z.html", "n.md")
    ]
    sound = [f"/{name}" for name in names] + ["/", "/a", "/a/b/", "/x", "/s.css", "https://other.test/", "mailto:a@b"]
    unsound = ["gone", "../X.html", "/x.html#c", "#c", "/a#%63", "http://", "/cdn-cgi/l/email-protection", "/lost.html"]
    forms = ['<a href="{}">go</a>'] * 6 + ['<a href="{}#a">go</a>', '<img src="{}">', '<iframe src="{}"></iframe>']
    forms += ['<a href="{}" rel=nofollow>x</a>', '<meta property="og:image" content="{}">', "<base href={}>"]

    def body():
        parts = [chance.choice(forms).format(chance.choice(sound * 5 + unsound)) for _ in range(chance.randint(0, 6))]
        return "\n".join([*parts, *chance.sample(['<p id="a">', "<a name=a></a>", '<p id="c">', ""], 2)])

    stub = '<meta http-equiv=refresh content="0; url=/a/"><script>location.href = "/a/" + location.hash</script>'
    files = {name: body() for name in names} | {"s.css": "a { background: url(gone.png) }", "x.html": stub}
    checked(build(tmp_path, files | {"lost.html": page("<h1>Page not found</h1>", "Not found")}))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("none", {}, "does not exist"),
        ("site/index.html", {"scope": "web"}, "is a file|is for a URL"),
        ("site/empty", {}, "no HTML or Markdown"),
        ("site", {"base_url": "ftp://x"}, "--base-url"),
        ("site", {"whitelist": ["example.org"]}, "is for a URL"),
        ("site", {"kind": "brokn"}, "is not a kind"),
        ("site", {"baseline": "none.jsonl"}, "Cannot read the baseline"),
        ("site", {"base_ulr": ""}, "Unknown option"),
    ],
)
def test_bad_input(tmp_path, name, options, message):
    build(tmp_path, {"site/index.html": page(""), "site/empty/a.txt": ""})
    with pytest.raises(gossamer.GossamerError, match=message):
        gossamer.check(tmp_path / name, **options)


def test_a_site_at_a_name_reserved_for_examples_has_its_assets_checked(tmp_path):
    folder = build(tmp_path, {"index.html": '<img src=gone.png><img src="https://example.com/a.png">'})
    assert places(checked(folder, base_url="https://example.org/")) == [
        ("index.html", 1, "https://example.org/gone.png")
    ]


def test_a_sitemaps_dead_translation_is_no_broken_link(tmp_path):
    link = '<link xmlns="http://www.w3.org/1999/xhtml" rel="alternate" hreflang="de" href="https://tea.test/de/"/>'
    sitemap = f"<urlset><url><loc>https://tea.test/</loc>{link}</url></urlset>"
    folder = build(tmp_path, {"index.html": "<p>Tea", "sitemap.xml": sitemap})
    assert checked(folder, base_url="https://tea.test/").passed
    result = gossamer.check(folder, base_url="https://tea.test/", kind="broken_hreflang")
    assert places(result) == [("sitemap.xml", 0, "https://tea.test/de/")]
