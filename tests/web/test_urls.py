import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import shared

from gossamer.errors import UsageError
from gossamer.web.domains import SuffixList, bundled_suffixes, domain_name
from gossamer.web.patterns import UrlPattern, pattern_from_words, pattern_in_words
from gossamer.web.resolver import resolve_all
from gossamer.web.urls import (
    MAX_URL_LENGTH,
    InvalidUrl,
    OtherScheme,
    host_of,
    hostname_of,
    location_url,
    normalise,
    origin_of,
    seed_url,
    strip_params,
    strip_session_ids,
)

SITE = "http://site.test"
PIECES = [
    *"/\\?#@:.%;=&[] \t\n\0aZ0é中'",
    "http:",
    "https:",
    "//",
    "..",
    "%2e",
    "%2F",
    "\ud800",
    ";jsessionid=1",
    "xn--",
]
url_like = st.lists(st.sampled_from(PIECES), max_size=9).map("".join)


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("\n\t /a.html \t\n", f"{SITE}/a.html"),
        ("/my file.html", f"{SITE}/my%20file.html"),
        ("/lo\nng.html", f"{SITE}/long.html"),
        ("/no%2312", f"{SITE}/no%2312"),
        ("/off50%25", f"{SITE}/off50%25"),
        ("/a%2Fb", f"{SITE}/a%2Fb"),
        ("b.html", f"{SITE}/x//b.html"),
        ("/shop/?", f"{SITE}/shop/?"),
        ("\\a\\..\\b#part", f"{SITE}/b"),
        ("HTTP://user:secret@Other.TEST:80/@me", "http://other.test/@me"),
        ("http://fuß.test/", "http://xn--fu-hia.test/"),
        ("http://BÜCHER.test/", "http://xn--bcher-kva.test/"),
        ("http://my_shop.test/", "http://my_shop.test/"),
        ("http://a1---b.test/", "http://a1---b.test/"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("/\ud800", f"{SITE}/%EF%BF%BD"),
    ],
)
def test_links_resolve_as_in_a_browser(href, expected):
    assert normalise(href, f"{SITE}/x//p.html") == expected


@pytest.mark.parametrize(
    ("encoding", "href", "target"),
    [
        ("windows-1251", "/мир?q=мир#мир", "/%D0%BC%D0%B8%D1%80?q=%EC%E8%F0"),
        ("windows-1252", "/?q=中 é", "/?q=%26%2320013%3B%20%E9"),
        ("Shift_JIS", "/?q=①", "/?q=%87@"),
        ("UTF-16LE", "/?q=é", "/?q=%C3%A9"),
    ],
)
def test_a_query_is_in_the_encoding_of_its_page(encoding, href, target):
    assert normalise(href, SITE, encoding) == SITE + target


def test_refusals_tell_other_schemes_from_mistakes():
    for text in ("mailto:a@b.test", "javascript:void(0)", " FTP://[", "data:,x"):
        with pytest.raises(OtherScheme):
            normalise(text, SITE)
    for text in ("http://[your-server]/x", "http://site.test]", "//", "/" + "a" * MAX_URL_LENGTH):
        with pytest.raises(InvalidUrl) as refusal:
            normalise(text, SITE)
        assert not isinstance(refusal.value, OtherScheme)


def test_web_platform_url_cases():
    cases = json.loads(shared("conformance/url/urltestdata.json").read_text(encoding="utf-8"))
    resolved = refused = 0
    for case in (case for case in cases if isinstance(case, dict)):
        if case.get("protocol") in ("http:", "https:"):
            query = case["search"] or "?" * case["href"].partition("#")[0].endswith("?")
            assert normalise(case["input"], case["base"]) == (
                f"{case['protocol']}//{case['host']}{case['pathname']}{query}"
            )
            resolved += 1
        else:
            with pytest.raises(InvalidUrl):
                normalise(case["input"], case["base"])
            refused += 1
    assert (resolved, refused) == (247, 644)


@settings(max_examples=500)
@given(url_like | st.text(), st.sampled_from(["utf-8", "windows-1251", "Shift_JIS", "ISO-2022-JP", "gb18030"]))
def test_normalising_twice_changes_nothing(text, encoding):
    try:
        url = normalise(text, f"{SITE}/d/p?q", encoding)
    except InvalidUrl:
        return
    assert url.isascii()
    assert normalise(url) == url == seed_url(url)
    bare = strip_session_ids(url)
    assert normalise(bare) == bare


@settings(max_examples=500)
@given(st.lists(url_like, max_size=6))
def test_remembering_answers_changes_none(hrefs):
    pages = [(f"{SITE}/d/one?q", "utf-8"), (f"{SITE}/d/two", "windows-1252"), (f"{SITE}/e/", "utf-8")]
    for base, encoding in [*pages, ("https://site.test/d/one", "utf-8")]:
        for href in [*hrefs, *(href + "#x" for href in hrefs)]:
            try:
                expected = [normalise(href, base, encoding)]
            except InvalidUrl:
                expected = []
            assert resolve_all([href], base, encoding).urls == expected


segments = st.lists(
    st.sampled_from(["..", "..", ".", "", "a", "b.html", "~c-", ".d", "e..", "%2e", "f:", "é"]), max_size=6
)


@settings(max_examples=500)
@given(segments, segments)
def test_relative_paths_resolve_as_the_url_parser_has_it(folders, steps):
    base, href = normalise(f"{SITE}/{'/'.join(folders)}"), "/".join(steps)
    try:
        expected = [normalise(href, base)]
    except InvalidUrl:
        expected = []
    assert resolve_all([href], base, "utf-8").urls == expected


hosts = st.lists(st.sampled_from(["a", "b-", "xn--a", "xn--bcher-kva", "0x1", "1", "", "B", "c:80"]), max_size=3).map(
    ".".join
)


@settings(max_examples=500)
@given(st.sampled_from(["", "/", "//", "http://", "https://"]), hosts, segments, st.text("?a=%+/.:' ", max_size=4))
def test_links_from_the_root_or_a_host_resolve_as_the_url_parser_has_it(start, host, steps, query):
    base, href = f"{SITE}/d/p?q", start + "/".join([host, *steps]) + query
    try:
        expected = [normalise(href, base)]
    except InvalidUrl:
        expected = []
    assert resolve_all([href], base, "utf-8").urls == expected


def test_location_bytes_are_opaque():
    assert location_url(b"/caf\xc3\xa9", SITE) == f"{SITE}/caf%C3%A9"
    assert location_url(b"/caf\xe9?a=%20 \xe9", SITE) == f"{SITE}/caf%E9?a=%20%20%E9"
    assert location_url("http://bücher.test".encode(), SITE) == "http://xn--bcher-kva.test/"


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" Example.ORG ", "https://example.org/"),
        ("example.org/a?b=http://c", "https://example.org/a?b=http://c"),
        ("example.org:8080/a", "http://example.org:8080/a"),
        ("example.org:443", "https://example.org/"),
        ("localhost", "http://localhost/"),
        ("wiki:8000", "http://wiki:8000/"),
        ("127.0.0.1", "http://127.0.0.1/"),
        ("[::1]:81", "http://[::1]:81/"),
        ("bücher.example", "https://xn--bcher-kva.example/"),
    ],
)
def test_seeds_as_typed(typed, url):
    assert seed_url(typed) == url


@pytest.mark.parametrize("typed", ["", "seeds", "12", "1.5", "a b.org", "/tmp/x", "./a.html", "a@b.org", "ftp://a.org"])
def test_what_is_not_a_seed(typed):
    with pytest.raises(InvalidUrl):
        seed_url(typed)


def test_parts():
    url = "https://[::1]:8/a:b"
    assert (origin_of(url), host_of(url), hostname_of(url)) == ("https://[::1]:8", "[::1]:8", "[::1]")
    assert [hostname_of(url) for url in ("http://[::1]/", "http://a:1/", "http://a/")] == ["[::1]", "a", "a"]


def test_parameters_and_session_ids_are_dropped_and_nothing_else():
    token = "0123456789abcdef" * 2
    assert strip_params(f"{SITE}/?a=%7e&ref=1&utm_x=2&refs", ["ref", "utm_*"]) == f"{SITE}/?a=%7e&refs"
    assert strip_params(f"{SITE}/?ref=1", ["ref"]) == f"{SITE}/"
    assert strip_session_ids(f"{SITE}/a;jsessionid={token}.node2?k=1") == f"{SITE}/a?k=1"
    assert strip_session_ids(f"{SITE}/a?PHPSESSID={token}&k=1&sid={token}") == f"{SITE}/a?k=1"
    for kept in (f"/doc?id={token}", "/story?sid=1234", "/a;v=1?", "/?sid=a-long-story-about-the-making-of-tea"):
        assert strip_session_ids(SITE + kept) == SITE + kept


@pytest.mark.parametrize(
    ("hostname", "domain"),
    [
        ("www.example.org.", "example.org"),
        ("a.b.example.co.uk", "example.co.uk"),
        ("me.github.io", "me.github.io"),
        ("a.b.c.ck", "b.c.ck"),
        ("a.www.ck", "www.ck"),
        ("a.b.xn--55qx5d.cn", "b.xn--55qx5d.cn"),
        ("a.site.test", "site.test"),
    ],
)
def test_registered_domains(hostname, domain):
    assert SuffixList(bundled_suffixes).registered_domain(hostname) == domain


def test_addresses_need_no_suffix_list():
    suffixes = SuffixList(lambda: pytest.fail("loaded"))
    for hostname in ("10.0.0.1", "[::1]", "localhost"):
        assert suffixes.registered_domain(hostname) == hostname


def test_whitelist_entries():
    entries = ["*.Example.org", "https://example.org./a", ".edu", "example.org:81"]
    assert [domain_name(entry) for entry in entries] == ["example.org", "example.org", "edu", "example.org:81"]


@pytest.mark.parametrize(
    ("pattern", "kind", "hit", "miss"),
    [
        ("*news*", "glob", "/news/1", "/new"),
        ("/blog/*", "glob", "/x/blog/1", "/blog"),
        ("*?*", "glob", "/a?b", "/ab"),
        ("glob:.pdf", "glob", "/a.pdf", "/a.pdf.html"),
        ("*/café/*", "glob", "/caf%C3%A9/1", "/cafe/1"),
        (r"/\d+$", "regex", "/a/12", "/12/a"),
        ("re:/a/*b", "regex", "/ab", "/a/xb"),
        ("(a+)+$", "regex", "/aa", "/" + "a" * 5000 + "!"),
        ("*a" * 40 + "*b*", "glob", "/" + "a" * 40 + "b", "/" + "a" * 5000),
    ],
)
def test_patterns(pattern, kind, hit, miss):
    compiled = pickle.loads(pickle.dumps(UrlPattern(pattern)))
    assert (compiled.kind, compiled.matches(SITE + hit), compiled.matches(SITE + miss)) == (kind, True, False)


@pytest.mark.parametrize(
    ("typed", "hit", "miss"),
    [
        ("?page=", "/list?page=2", "/list?subpage=2"),
        ("c++", "/wiki/C%2B%2B", "/ccc"),
        ("a.b (1", "/a.b%20(1)", "/axb%20(1)"),
        ("*.pdf", "/a.pdf", "/a.pdf.html"),
        ("?a=*&b", "/?a=1&b=2", "/?a=1"),
        (r"re:/\d+$", "/12", "/12a"),
    ],
)
def test_what_is_typed_in_a_form_is_plain_text(typed, hit, miss):
    compiled = UrlPattern(pattern_from_words(typed))
    assert (compiled.matches(SITE + hit), compiled.matches(SITE + miss)) == (True, False)
    assert pattern_in_words(compiled.text) == typed


@pytest.mark.parametrize("pattern", ["", "re:", "(", "(?!a)", r"(a)\1", "(a{999}){999}"])
def test_unusable_patterns_are_named(pattern):
    with pytest.raises(UsageError, match="URL pattern"):
        UrlPattern(pattern)
