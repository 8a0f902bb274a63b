import json

import pytest
from fetching import two_labels
from hypothesis import given
from hypothesis import strategies as st

from gossamer.errors import UsageError
from gossamer.fetch import cookies
from gossamer.fetch.cookie import Cookie
from gossamer.fetch.cookie_file import read_cookie_file
from gossamer.fetch.cookies import CookieJar
from gossamer.fetch.results import Response as Fetched
from gossamer.fetch.settings import Credentials
from gossamer.testing import Response, Server

EXPORT = (
    "# Netscape HTTP Cookie File\n\n"
    "#HttpOnly_.site.test\tTRUE\t/\tTRUE\t4102444800\tsession\ta b=c\n"
    "www.site.test\tFALSE\t/shop\tFALSE\t0\tempty\t\n"
)
EXPORTED = [
    Cookie("session", "a b=c", "site.test", True, "/", True, 4102444800, http_only=True),
    Cookie("empty", "", "www.site.test", False, "/shop", False, None),
]


def receive(jar, lines, hostname, target="/"):
    url = f"https://{hostname}{target}"
    jar.receive(hostname, url, Fetched(url, 200, {"set-cookie": "\n".join(lines)}, b"", b"", b"", b""))


def sent_to(jar, hostname, target="/", tls=True):
    return jar.header(hostname, f"http{'s' * tls}://{hostname}{target}")


@pytest.mark.parametrize(
    ("lines", "hostname", "target", "tls", "sent"),
    [
        (["a=1"], "www.site.test", "/dir/other?q", False, "a=1"),
        (["a=1"], "www.site.test", "/directory", False, ""),
        (["a=1; Path=/"], "sub.www.site.test", "/", False, ""),
        (["a=1; path=/; DOMAIN=.Site.test"], "shop.site.test", "/", False, "a=1"),
        (["a=1; Path=/; Domain=test"], "www.site.test", "/", False, ""),
        (["a=1; Path=/; Domain=other.test"], "other.test", "/", False, ""),
        (["a=1; Path=/; Domain=shop.site.test"], "shop.site.test", "/", False, ""),
        (["a=1; Secure", "b=2"], "www.site.test", "/dir", False, "b=2"),
        (["a=1; Path=/", "b=2; Secure", "a=3; Path=/"], "www.site.test", "/dir", True, "b=2; a=3"),
        (["a=1", "a=; Max-Age=0"], "www.site.test", "/dir", True, ""),
        (["a=1; Expires=Thu, 01-Jan-1970 00:00:01 GMT"], "www.site.test", "/dir", True, ""),
        (["a=1; Max-Age=99; Expires=1 Jan 1970 0:0:1", "b=2; Expires=x"], "www.site.test", "/dir", True, "a=1; b=2"),
        (["a=\x01", "b=" + "x" * 5000, "bare"], "www.site.test", "/dir", True, "bare"),
    ],
)
def test_where_a_cookie_goes(lines, hostname, target, tls, sent):
    jar = CookieJar(two_labels)
    receive(jar, lines, "www.site.test", "/dir/page?next=/a/b")
    assert sent_to(jar, hostname, target, tls) == sent


def test_the_jar_is_bounded_and_keeps_the_users_cookies(monkeypatch):
    monkeypatch.setattr(cookies, "MAX_JAR_BYTES", 200_000)
    jar = CookieJar(two_labels)
    jar.load(EXPORTED)
    for hostname in ("site.test", "old.test", "new.test"):
        receive(jar, [f"c{number}=1" for number in range(500)], hostname)
    assert sent_to(jar, "site.test").startswith("session=")
    assert sent_to(jar, "old.test") == ""
    assert sent_to(jar, "new.test").count("=") == 50
    receive(jar, [f"c{number}={'x' * 4000}" for number in range(50)], "big.test")
    assert 0 < len(sent_to(jar, "big.test")) <= 7000


@given(st.lists(st.text(st.characters(max_codepoint=255)) | st.sampled_from(["a=b", ";expires=", ";max-age=", "9"])))
def test_no_field_makes_the_jar_raise_or_break_a_request(parts):
    jar = CookieJar(two_labels)
    receive(jar, ["".join(parts)], "site.test")
    assert not set(sent_to(jar, "site.test")) & set("\r\n\0")


@pytest.mark.parametrize(
    "data",
    [
        EXPORT.encode(),
        EXPORT.replace("\n", "\r\n").encode("utf-8-sig"),
        EXPORT.encode("utf-16"),
        EXPORT.replace("\t", "    ").encode(),
        EXPORT.replace("\t0\t", "\t\t").replace("www.site.test", "WWW.site.test:8080").encode(),
        json.dumps(
            [
                {"name": "session", "value": "a b=c", "domain": ".site.test", "secure": True, "expires": 4102444800}
                | {"httpOnly": True},
                {"name": "empty", "value": "", "domain": "www.site.test", "path": "/shop", "expires": -1},
            ]
        ).encode(),
    ],
    ids=["plain", "windows", "utf-16", "spaces", "other tools", "json"],
)
def test_cookie_files_as_they_are_saved(tmp_path, data):
    (tmp_path / "cookies.txt").write_bytes(data)
    assert read_cookie_file(tmp_path / "cookies.txt") == EXPORTED


@pytest.mark.parametrize(
    ("text", "words"), [(EXPORT + "id=hunter2\n", "line 5"), ("# nothing\n", "no cookies"), ('{"hunter2": 1}', "JSON")]
)
def test_a_bad_cookie_file_is_named_but_not_quoted(tmp_path, text, words):
    (tmp_path / "cookies.txt").write_text(text)
    with pytest.raises(UsageError, match=words) as caught:
        read_cookie_file(tmp_path / "cookies.txt")
    assert "hunter2" not in str(caught.value).replace(str(tmp_path), "")


def test_a_cookies_bytes_are_kept_whatever_they_are(tmp_path):
    for value in ("thé".encode(), b"th\xe9"):
        (tmp_path / "cookies.txt").write_bytes(b"site.test\tFALSE\t/\tFALSE\t0\tid\t" + value)
        assert read_cookie_file(tmp_path / "cookies.txt")[0].value.encode("latin-1") == value


def test_credentials_reach_their_origin_only_and_are_not_recorded(client):
    with Server(fallback=Response(headers={"Set-Cookie": "id=new"})) as site, Server() as other:
        headers = (("X-Key", "k\xe9y"), ("accept", "text/plain"), ("Cookie", "id=old; theme=dark"))
        fetcher = client(site, other, credentials=Credentials(frozenset({site.origin}), headers, "ann:pass"))
        fetcher.get(other.url())
        fetcher.get(site.url())
        recorded = fetcher.get(site.url()).request
    sent = site.requests[1].headers
    assert (sent["x-key"], sent["accept"], sent["authorization"]) == ("k\xc3\xa9y", "text/plain", "Basic YW5uOnBhc3M=")
    assert sent["cookie"] == "theme=dark; id=new"
    assert set(other.requests[0].headers) == {"host", "user-agent", "accept", "accept-encoding"}
    assert [line.split(b":")[0] for line in recorded.splitlines()[1:-1]] == [b"Host", b"User-Agent", b"Accept-Encoding"]


def test_a_callers_own_token_replaces_the_login_and_is_not_recorded(client):
    with Server() as site:
        fetcher = client(site, credentials=Credentials(frozenset({site.origin}), auth="ann:pass"))
        response = fetcher.get(site.url(), headers={"Authorization": "Bearer secret"})
    assert site.requests[0].headers["authorization"] == "Bearer secret"
    assert b"secret" not in response.request
