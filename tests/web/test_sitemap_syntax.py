import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import shared

from gossamer.web.sitemaps import read_sitemap
from gossamer.web.url_listing import MAX_SITEMAP_BYTES
from gossamer.web.urls import normalise

SITE = "http://site.test"


def read(body):
    return read_sitemap(body.encode() if isinstance(body, str) else body, f"{SITE}/maps/map.xml")


def paths(listing):
    return [entry.url.removeprefix(SITE) for entry in listing.pages]


def urlset(*entries):
    urls = "".join(f"<url>{entry}</url>" for entry in entries)
    return f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'


def loc(path):
    return f"<loc>{SITE}{path}</loc>"


ONE = urlset(loc("/a"))


@pytest.mark.parametrize(
    "body",
    [
        gzip.compress(ONE.encode(), mtime=0),
        gzip.compress(gzip.compress(ONE.encode(), mtime=0), mtime=0),
        gzip.compress(f"\ufeff{SITE}/a\r\n\r\n".encode(), mtime=0),
        ONE.encode("utf-16"),
        "\n  " + ONE,
        "<br /><b>Warning</b>: late headers" + ONE,
        urlset(f"<loc>\n <![CDATA[{SITE}/a]]>\n</loc>", loc("/a#again")),
        urlset(f"<image:image><image:loc>{SITE}/i.png</image:loc></image:image><!-- {loc('/no')} -->{loc('/a')}"),
        "<s:urlset xmlns:s='x'><s:url><s:loc>../a</s:loc></s:url></s:urlset>",
    ],
    ids=range(9),
)
def test_forms_of_one_sitemap(body):
    listing = read(body)
    assert (paths(listing), listing.problems) == (["/a"], [])


def test_a_bad_entry_harms_no_other():
    listing = read(
        urlset(
            loc("/a") + "<lastmod>2020-02-03T04:05+01:00</lastmod>",
            loc("/caf&eacute;"),
            loc("/p?x=1&copy=2&amp;z=3"),
            "<lastmod>2001-01-01</lastmod>",
            loc("/z"),
            "<loc>http://[your-server]/x</loc>",
            loc("/w") + "<lastmod>lately</lastmod>",
            f"{loc('/open')}<lastmod>2020-02</lastmod><url>{loc('/last')}",
        )
    )
    assert paths(listing) == ["/a", "/caf%C3%A9", "/p?x=1&copy=2&z=3", "/z", "/w", "/open", "/last"]
    assert [entry.lastmod for entry in listing.pages] == ["2020-02-03T03:05:00+00:00", *[None] * 4, "2020-02-01", None]
    for fault, problem in zip(["&eacute;", "no URL", "your-server", "lately"], listing.problems, strict=True):
        assert fault in problem


def test_a_cut_document_gives_no_cut_url():
    listing = read(urlset(loc("/a"), loc("/long-name")).partition("-name")[0])
    assert (paths(listing), listing.problems) == (["/a"], ["the document ends early"])


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(30))
    doctype = (
        f'<!DOCTYPE urlset [<!ENTITY e0 "<b>ha</b>">{laughs}<!ENTITY f SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    )
    assert paths(read(doctype + urlset(loc("/&e30;"), loc("/&f;")))) == ["/&e30;", "/&f;"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", ["xml", "prefixed", "commented", "text"])
def test_a_large_sitemap_is_read_in_parts(form, encoding):
    expected = [f"/{number}/{'x' * 900}" for number in range(3500)]
    text = {
        "xml": urlset(*map(loc, expected)),
        "prefixed": "<s:urlset>" + "".join(f"<s:url><s:loc>{p}</s:loc></s:url>" for p in expected) + "</s:urlset>",
        "commented": urlset(*(loc(path) + f"<!-- {'</url><url>/no</url>' * 20} -->" for path in expected)),
        "text": "\n".join(SITE + path for path in expected),
    }[form]
    packed = gzip.compress(text.encode(encoding), 1)
    listing = read(packed)
    assert (paths(listing), listing.problems) == (expected, [])
    half = read(packed[: len(packed) // 2])
    assert half.is_cut and 1000 < len(half.pages) < 3000 and paths(half) == expected[: len(half.pages)]


def test_more_entries_than_the_protocol_allows_are_read():
    expected = [f"/{number}" for number in range(50_010)]
    assert paths(read("\n".join(SITE + path for path in expected))) == expected


def test_the_limits():
    listing = read_sitemap("\n".join(f"{SITE}/{number}" for number in range(20)).encode(), SITE + "/", limit=1000)
    assert (len(listing.pages), listing.problems) == (10, ["only the first 10 entries were read"])
    listing = read(gzip.compress(f"{SITE}/a\n{SITE}/".encode() + b"b" * MAX_SITEMAP_BYTES, 1))
    assert (paths(listing), listing.problems) == (["/a"], ["only the first 52,428,800 bytes were read"])


@pytest.mark.parametrize("body", ["", "<!doctype html><html><a href=/a>", f"Sitemap: {SITE}/m.xml", '{"items": []}'])
def test_other_documents_are_named_as_such(body):
    listing = read(body)
    assert (listing.kind, list(listing.pages), listing.problems) == (None, [], ["it is not a sitemap or a feed"])


def test_atom_entries_lead_to_their_own_page():
    listing = read(f"""<feed xml:base="/blog/"><link rel="next" href="?page=2"/><link href="/"/>
        <entry><link rel="self" href="/self"/><link type="application/pdf" href="/pdf"/>
          <link rel="alternate" href="/story"/><link rel="enclosure">{SITE}/pic.jpg</link></entry>
        <entry xml:base="2020/"><source><link href="/source"/></source><link href="b?x=1&amp;y"/>
          <published>2020-01-01T00:00:00Z</published><updated>2021-01-01T00:00:00Z</updated></entry></feed>""")
    assert list(listing.pages) == [(f"{SITE}/story", None), (f"{SITE}/blog/2020/b?x=1&y", "2021-01-01T00:00:00+00:00")]
    assert (listing.kind, listing.sitemaps, listing.problems) == ("atom", [f"{SITE}/blog/?page=2"], [])


def test_rss_items_survive_html_in_the_feed():
    listing = read(f"""<rss><channel><link>{SITE}/</link><image><link>{SITE}/logo</link></image>
        <item><link>{SITE}/1</link><pubDate>Tue, 10 Jun 2003 04:00:00 EST</pubDate></item>
        <item><title>tea&nbsp;time</title><description>a<br>b</i> 1 < 2</description><link>{SITE}/2</link></item>
        <item><description><![CDATA[<link>/no</link></item>]]></description><guid>{SITE}/3</guid></item>
        <item><guid isPermaLink="false">42</guid></item></channel></rss>""")
    assert paths(listing) == ["/1", "/2", "/3"]
    assert next(iter(listing.pages)).lastmod == "2003-06-10T09:00:00+00:00"
    assert listing.problems == ["line 3: '&nbsp;' is not well-formed XML", "entry 4 has no URL"]


def test_json_feed():
    items = [{"id": "1", "url": "/a", "external_url": "/no"}, {"id": f"{SITE}/b"}, 7]
    listing = read(json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items, "next_url": "/2.json"}))
    assert (paths(listing), listing.sitemaps) == (["/a", "/b"], [f"{SITE}/2.json"])


def test_public_sitemaps():
    folder = shared("conformance/sitemaps")
    cases = json.loads((folder / "expected.json").read_text())
    for name, case in cases.items():
        listing = read((folder / name).read_bytes())
        nested = "names another sitemap" in case.get("note", "")  # the sample counts it among the pages
        assert len(listing.pages) == case["url_count"] - nested, name
        assert len(listing.sitemaps) == case["sitemap_count"] + nested, name
        assert [*(entry.url for entry in listing.pages), *listing.sitemaps][0] == case["first"]
    assert len(cases) == 20


def test_public_feeds():
    folder = shared("conformance/feeds")
    cases = json.loads((folder / "expected.json").read_text())
    for name, case in cases.items():
        listing = read_sitemap((folder / name).read_bytes(), case["feed_url"])
        # One sample counts a guid that says it is no permalink; its note allows leaving that out.
        expected = [normalise(url) for url in case["urls"] if not url.endswith("/guid.html")]
        assert [entry.url for entry in listing.pages] == expected, name
    assert len(cases) == 17


PIECES = (
    "<url>|</url>|<loc>|</loc>|<lastmod>|</lastmod>|<item>|</item>|<link>|</link>|<link href='|<entry xml:base='|'>|/>|"
    "<![CDATA[|]]>|<!--|&#x110000;|&#0;|&|http://a/|0001-01-01T00:00+23:00|1 Jan 99999999999 00:00|<pubDate>|\n|é"
)
soup = st.lists(st.sampled_from(PIECES.encode().split(b"|")) | st.binary(max_size=3), max_size=30).map(b"".join)


@settings(max_examples=400)
@given(st.sampled_from([b"", b"<urlset>", b"<rss>", b"<feed>", b"{", b"\x1f\x8b", b"\xff\xfe"]), soup)
def test_any_bytes_can_be_read(start, rest):
    assert all(normalise(entry.url) == entry.url for entry in read(start + rest).pages)
