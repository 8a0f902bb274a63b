"""`export --mirror`."""

import os
import re
import subprocess
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

import pytest
from archive_sites import PIXEL, crawl, shown_by_route, typed
from hypothesis import given
from hypothesis import strategies as st
from support import missing, run
from turbohtml import parse
from wayback import browser_tab, view

from gossamer import GossamerError, UsageError
from gossamer.archive.replay.rewriting import Rewriter
from gossamer.reports.export.mirror_names import MirrorNames
from gossamer.testing import Response, Server
from gossamer.web.urls import normalise

GIF = typed("image/gif", PIXEL)
AWKWARD = [
    *("/Page", "/page", "/page.html", "/page/", "/page?a=1", "/page?a=2", "/a.gif/inside", "/A/x", "/a/x"),
    *("/con", "/nul.txt/x", "/a:b*c", "/dot./x", "/100%25%23", "/%C3%A9", "/e%CC%81", "/" + "long/" * 2 + "n" * 300),
    *("/..%2F..%2F..%2Fout", "/%2e%2e%5c%2e%2e%5cout", "/x?../../../out", "/C:%5Cout", "/%00%0A"),
]


def files_in(mirror):
    rows = (line.split("\t") for line in (mirror / "files.tsv").read_text("utf-8").split("\n")[1:-1])
    return {url: mirror / name for name, url in rows}


@pytest.fixture(scope="module")
def mirrored(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("mirror")
    with Server() as site:
        links = "".join(f'<a href="{path}#end">{number}</a>' for number, path in enumerate(AWKWARD))
        home = f"""<!doctype html><meta charset=shift_jis><base href="/deep/er/"><p>お茶<i>hidden</i>
            <link rel=stylesheet href="../../style.php?v=1" crossorigin integrity="sha256-{"A" * 43}=">
            <img src="{site.url("/a.gif")}"><img srcset="/thumb?a=1,2 1x"><noscript><img src=/a.gif></noscript>
            <b style='background: url("/b.gif")'></b><iframe srcdoc="<img src=/a.gif>"></iframe>
            <script src=/code></script>
            <nav hidden>{links}<a href=/moved>moved</a><a href=/gone#x>gone</a><a href=mailto:a@b.test>mail</a></nav>"""
        site.routes = {path: f"<p id=end>{number}" for number, path in enumerate(AWKWARD)} | {
            "/": typed("text/html", home.encode("shift_jis")),
            "/style.php?v=1": typed("text/css", "@import 'css/more.css';"),
            "/css/more.css": typed("text/css", "i { display: none } p { background: url(../paper.gif) }"),
            "/code": typed("application/javascript; charset=latin1", "document.body.append('é')".encode("latin-1")),
            "/moved": Response(301, {"Location": "/Page"}),
            **dict.fromkeys(["/a.gif", "/b.gif", "/paper.gif", "/thumb?a=1,2"], GIF),
        }
        crawl(site.url(), scratch / "crawl", assets=True)
    run("export", scratch / "crawl", scratch / "deep/down/mirror", "--mirror")
    return site, scratch / "deep/down/mirror"


def test_an_svg_picture_is_rewritten_and_stays_xml():
    svg = """<svg viewBox='0 0 1 1'><style>a>b{fill:url(/p?a&amp;b)}</style><style><![CDATA[@import "/c?a&b";]]></style>
        <image xlink:href='/i?a&amp;b'/><use href="#own"/><text> href="/text"</text></svg>"""
    rewriter = Rewriter("http://a.test/", lambda reference: reference.url)
    assert rewriter.text_of(svg.encode(), "image/svg+xml") == (
        svg.replace("a>b{fill:url(/p?a&amp;b)", 'a&gt;b{fill:url("http://a.test/p?a&amp;b")')
        .replace('"/c?', '"http://a.test/c?')
        .replace("'/i?a&amp;b'", '"http://a.test/i?a&amp;b"')
    )


def test_it_opens_from_disk(mirrored, chromium):
    _, mirror = mirrored
    with browser_tab(chromium) as tab:
        tab.goto((mirror / "index.html").as_uri())
        shown = view(tab, tab.evaluate("document.links[0].href"))
        assert tab.frames[1].evaluate("document.images[0].naturalWidth") == 1
    assert (shown.text.split(), shown.widths) == (["お茶", "é"], [1, 1])
    assert {Path(path).name for path in shown.loaded} >= {"paper.gif", "b.gif", "more.css"}


def test_each_link_leads_to_its_own_page_or_keeps_its_live_address(mirrored):
    site, mirror = mirrored
    home = files_in(mirror)[site.url()]
    *pages, moved, gone, mail = (link.attr("href") for link in parse(home.read_bytes()).select("a"))
    for number, href in [*enumerate(pages), (0, moved)]:
        assert (
            Path(unquote(urlsplit(urljoin(home.as_uri(), href)).path)).read_text("utf-8-sig") == f"<p id=end>{number}"
        )
    assert (len(pages), gone, mail) == (len(AWKWARD), site.url("/gone#x"), "mailto:a@b.test")
    assert [path.name for path in mirror.parent.parent.rglob("*") if not path.is_relative_to(mirror)] == ["down"]


def test_lychee_finds_no_broken_link(mirrored):
    lychee = os.environ.get("GOSSAMER_LYCHEE") or missing("GOSSAMER_LYCHEE does not name lychee")
    done = subprocess.run([lychee, "--offline", "--include-fragments", mirrored[1]], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert int(re.search(r"(\d+) OK", done.stdout)[1]) > len(AWKWARD)


SEGMENTS = st.sampled_from(
    ["a", "A", "a.html", "a.gif", "A.GIF", "CON", "..%2F", "%5C", "ß", "SS", " ", "a.", "x" * 99]
)
TYPES = st.sampled_from(["text/html", "image/gif", "", "application/x-unknown"])


@given(st.dictionaries(st.lists(SEGMENTS | st.text(max_size=3).map(quote), max_size=4).map("/".join), TYPES))
def test_names_are_distinct_and_safe_on_any_disk(types):
    types = {normalise(f"http://files.tsv/{path}"): kind for path, kind in types.items()}
    with MirrorNames(("files.tsv",)) as names:
        for url, kind in types.items():
            names.add(url, kind)
        chosen = {url: names[url] for url in types}
    files = {name.lower() for name in chosen.values()} | {"files.tsv"}
    folders = {name.rsplit("/", up)[0] for name in chosen.values() for up in range(1, name.count("/") + 1)}
    assert len(files | {folder.lower() for folder in folders}) == len(types) + 1 + len(folders)
    for url, name in chosen.items():
        assert name.endswith(".html") == (types[url] == "text/html")
        assert not re.search(r'[<>:"\\|?*\x00-\x1f]|(?:^|/)(?:\.|/|con[./])|[. ](?:/|$)', name, re.I)
        assert len(name) < 220


MARKUP = [
    "<a href=",
    "'/x'",
    "<style>",
    "</style>",
    "url(",
    ")",
    "<noscript>",
    "</noscript>",
    "<svg>",
    "<script>",
    "</script>",
]


@given(
    st.lists(st.sampled_from([*MARKUP, "<img srcset=", "<!--", "-->", ">", '"', " ", "&lt;", "import ", "\\3c /style"]))
)
def test_any_markup_can_be_rewritten(pieces):
    Rewriter("http://site.test/", lambda reference: reference.url + "#</style></noscript></script>").html(
        "".join(pieces)
    )


def test_routes_are_kept_as_they_were_rendered(app, tmp_path, chromium):
    done, url = app
    done.export(tmp_path, mirror=True)
    with browser_tab(chromium) as tab:
        assert view(tab, files_in(tmp_path)[url].as_uri()).text == shown_by_route("home")
        for link, name in (("on", "two"), ("back", "home")):
            tab.get_by_role("link", name=link).click()
            tab.get_by_text(f"form-{name}").wait_for()
            assert tab.evaluate("document.links[2].href") == tab.url.partition("#")[0] + "#top"


def test_a_round_is_mirrored_as_it_ended(refreshed, tmp_path):
    done, url = refreshed
    for options, word in ((["--round", 1], "first"), ([], "second")):
        run("export", done.path, tmp_path, "--mirror", *options)
        assert word in files_in(tmp_path)[url].read_text("utf-8")


def test_only_an_earlier_mirror_is_replaced(tmp_path):
    with Server(
        {"/": "<p>home<img src=/broken.gif><img src=/absent.gif><img src=/broken.gif?2>", "/other": "<p>other"}
    ) as site:
        first, second = (
            crawl(site.url(), tmp_path / "1", assets=True, exclude=["absent"]),
            crawl(site.url("/other"), tmp_path / "2"),
        )
        nothing = crawl(site.url("/absent"), tmp_path / "3")
    copy = tmp_path / "copy"
    assert site.url("/absent.gif") in first.export(copy, mirror=True).notes[0]
    assert "--preset archive" in second.export(copy, mirror=True).notes[0]
    with pytest.raises(GossamerError, match="no page"):
        nothing.export(copy, mirror=True)
    (copy / "mine.txt").write_text("mine")
    for target in (copy, copy / "mine.txt", first.path, "s3://bucket/copy"):
        with pytest.raises(UsageError, match="Cannot mirror"):
            first.export(target, mirror=True)
    assert {path.name for path in copy.rglob("*.*") if path.is_file()} == {
        "index.html",
        "files.tsv",
        "other.html",
        "mine.txt",
    }
