import os
from datetime import datetime

import pytest
from fetching import certified, closed_port, fake_dns, fetch_settings, proxy_to

from gossamer.errors import UsageError
from gossamer.fetch.proxies import Proxies
from gossamer.fetch.results import FailureKind
from gossamer.fetch.settings import Credentials, check_settings
from gossamer.testing import Server

LOGIN = "Basic YW5uOnBAc3M="  # ann:p@ss


@pytest.fixture(autouse=True)
def no_proxy_variables(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def test_verified_tls_with_keep_alive_and_a_body_ended_by_closing(client, tmp_path):
    context, ca_file = certified(tmp_path, "127.0.0.1")
    with Server({"/": "x" * 500_000, "/old": b"HTTP/1.0 200 OK\r\n\r\n" + b"y" * 500_000}, tls=context) as site:
        fetcher = client(site, ca_file=ca_file)
        first, second = fetcher.get(site.url()), fetcher.get(site.url("/old"))
    assert (len(first.body), len(second.body), second.truncated) == (500_000, 500_000, None)
    assert [request.connection for request in site.requests] == [0, 0]


@pytest.mark.parametrize(
    ("name", "options", "trusted", "words"),
    [
        ("127.0.0.1", {}, False, "local issuer"),
        ("other.test", {}, True, "mismatch"),
        ("127.0.0.1", {"not_after": datetime(2020, 1, 1)}, True, "expired"),
    ],
)
def test_a_bad_certificate_fails_unless_insecure(client, tmp_path, name, options, trusted, words):
    context, ca_file = certified(tmp_path, name, **options)
    with Server(fallback="page", tls=context) as site:
        failure = client(site, ca_file=ca_file if trusted else None).get(site.url())
        assert not site.requests
        assert client(site, insecure=True).get(site.url()).body == b"page"
    assert failure.kind is FailureKind.TLS
    assert words in str(failure.reason)


def test_a_handshake_that_never_ends(client):
    with Server(fallback=lambda request: request.stall()) as site:
        failure = client(site, insecure=True, timeout=0.3).get(f"https://{site.host}/")
    assert (failure.kind, failure.sent_at) == (FailureKind.CONNECT, None)


def test_a_plain_request_through_a_proxy(client):
    with Server({"/a": "page"}) as site, proxy_to(site, LOGIN) as proxy, fake_dns({}):
        response = client(proxy=f"http://ann:p%40ss@{proxy.host}").get("http://site.test/a")
    assert (response.body, response.address, proxy.targets) == (b"page", "", ["http://site.test/a"])
    assert response.request.startswith(b"GET /a HTTP/1.1\r\nHost: site.test\r\n")
    assert b"uthorization" not in response.request


def test_a_tunnel_keeps_each_login_from_the_other_party(client, tmp_path):
    context, ca_file = certified(tmp_path, "site.test")
    credentials = Credentials(frozenset({"https://site.test"}), auth="bob:secret")
    with Server(fallback="page", tls=context) as site, proxy_to(site, LOGIN) as proxy, fake_dns({}):
        fetcher = client(proxy=f"ann:p%40ss@{proxy.host}", ca_file=ca_file, credentials=credentials)
        assert [fetcher.get("https://site.test/").body for _ in range(2)] == [b"page"] * 2
        assert fetcher.get("https://other.test/").kind is FailureKind.TLS
    assert proxy.targets == ["site.test:443", "other.test:443"]
    assert "authorization" not in proxy.requests[0].headers
    assert {name for name in site.requests[0].headers if "authorization" in name} == {"authorization"}


def test_a_proxy_reached_over_tls(client, tmp_path):
    context, ca_file = certified(tmp_path, "127.0.0.1")
    with Server(fallback="page") as site, proxy_to(site, tls=context) as proxy, fake_dns({}):
        assert client(proxy=proxy.origin, ca_file=ca_file).get("http://site.test/").body == b"page"


@pytest.mark.parametrize("url", ["http://site.test/", "https://site.test/"])
def test_a_failing_proxy_is_named_without_its_password(client, url):
    with Server() as site, proxy_to(site, LOGIN) as proxy, closed_port() as port, fake_dns({}):
        for host in (proxy.host, f"127.0.0.1:{port}", "unknown.test"):
            failure = client(proxy=f"http://ann:hunter2@{host}").get(url)
            assert failure.kind is FailureKind.PROXY
            assert "hunter2" not in str(failure.reason)


def test_the_guard_holds_behind_a_proxy(client):
    with Server() as site, proxy_to(site) as proxy, fake_dns({"inner.test": ["127.0.0.1"]}):
        for name in ("127.0.0.1", "inner.test", "a.localhost"):
            assert client(proxy=proxy.origin).get(f"http://{name}:{site.port}/").kind is FailureKind.REFUSED
    assert not proxy.requests


def test_proxy_variables(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "secure.test:1")
    monkeypatch.setenv("all_proxy", "http://any.test:2")
    monkeypatch.setenv("NO_PROXY", ".direct.test, port.test:81,10.0.0.0/8")
    choose = Proxies(None).choose
    assert (choose("https", "a.test", 443).hostname, choose("http", "a.test", 80).port) == ("secure.test", 2)
    for hostname in ("direct.test", "a.direct.test", "port.test", "10.1.2.3", "localhost", "127.0.0.1"):
        assert choose("http", hostname, 81) is None
    assert choose("http", "indirect.test", 80)
    assert choose("http", "port.test", 80)
    assert Proxies("given.test:3").choose("http", "direct.test", 80).hostname == "given.test"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"proxy": "ftp://ann:hunter2@proxy.test"}, "Use http, https, socks5"),
        ({"proxy": "socks4://ann:hunter2@proxy.test"}, "SOCKS4 cannot send"),
        ({"proxy": f"socks5://ann:{'hunter2' * 40}@proxy.test"}, "over 255 bytes"),
        ({"proxy": "http://ann:hunter2/@proxy.test"}, "not a valid proxy"),
        ({"ca_file": "absent.pem"}, "absent.pem cannot be read"),
        ({"ca_file": __file__}, "holds no certificate"),
        ({"resolve": {"a.test": "nowhere"}}, "a.test:nowhere"),
        ({"resolve": {"a*.test": "127.0.0.1"}}, "HOST:IP"),
        ({"user_agent": "a\r\nB: c"}, "--user-agent"),
        ({"credentials": Credentials(auth="hunter2")}, "USER:PASSWORD"),
        ({"credentials": Credentials(headers=(("Bearer hunter2", ""),))}, "Name: value"),
        ({"credentials": Credentials(headers=(("Key", "hunter2\n"),))}, "line break"),
        ({"credentials": Credentials(headers=(("Content-Length", "1"),))}, "Content-Length"),
        ({"credentials": Credentials(cookies_file="absent.txt")}, "absent.txt cannot be read"),
    ],
)
def test_bad_settings_are_named_without_their_secrets(settings, words):
    with pytest.raises(UsageError, match=words) as caught:
        check_settings(fetch_settings(**settings))
    assert "hunter2" not in f"{caught.value} {fetch_settings(**settings)}"
