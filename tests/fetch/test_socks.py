import socket
import threading
from contextlib import contextmanager

import pytest
from fetching import closed_port, fake_dns
from real_servers import microsocks, nghttpd

from gossamer.fetch.results import FailureKind
from gossamer.reasons import Why
from gossamer.testing import Server

PAGE = b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\npage"


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    with microsocks(tmp_path_factory.mktemp("socks"), "ann", "p@ss") as running:
        running.by = lambda scheme: f"{scheme}://ann:p%40ss@{running.host}"
        yield running


@pytest.mark.parametrize(("scheme", "asked_for"), [("socks5", "127.0.0.1"), ("socks5h", "localhost")])
def test_who_resolves_the_name(client, proxy, scheme, asked_for):
    with Server(fallback="page") as site:
        fetcher = client(proxy=proxy.by(scheme), allow_private=True)
        assert [fetcher.get(f"http://localhost:{site.port}/a").body for _ in range(2)] == [b"page"] * 2
    assert proxy.output.count(f"connected to {asked_for}:{site.port}") == 1
    assert site.targets == ["/a", "/a"]
    assert "proxy-authorization" not in site.requests[0].headers


@pytest.mark.parametrize("tls", [True, False])
def test_tls_and_http2_in_the_tunnel(client, proxy, tmp_path, tls):
    with nghttpd(tmp_path, {"a": "page"}, tls=tls) as site:
        assert client(site, proxy=proxy.by("socks5h"), ca_file=site.ca_file).get(site.url("/a")).body == b"page"
    assert f":{site.port}" in proxy.output


def test_each_address_is_tried_and_pins_hold(client, proxy):
    with Server(fallback="page") as site:
        fetcher = client(proxy=proxy.by("socks5h"), resolve={"site.test": "127.0.0.2,127.0.0.1"})
        assert fetcher.get(f"http://site.test:{site.port}/").body == b"page"


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_the_guard_holds(client, proxy, scheme):
    with Server() as site, fake_dns({"inner.test": ["127.0.0.1"]}):
        for name in ("127.0.0.1", "inner.test", "localhost"):
            assert client(proxy=proxy.by(scheme)).get(f"http://{name}:{site.port}/").kind is FailureKind.REFUSED
    assert not site.requests


def test_failures_say_whose_they_are_and_show_no_password(client, proxy):
    with closed_port() as port:
        for address, kind, why in [
            (f"socks5://ann:hunter2@{proxy.host}", FailureKind.PROXY, Why.SOCKS_LOGIN),
            (f"socks5://{proxy.host}", FailureKind.PROXY, Why.SOCKS_LOGIN),
            (f"socks4://{proxy.host}", FailureKind.PROXY, Why.PROXY_FAILED),
            (f"socks5://ann:hunter2@127.0.0.1:{port}", FailureKind.PROXY, Why.PROXY_UNREACHABLE),
            (proxy.by("socks5"), FailureKind.CONNECT, Why.SOCKS_DECLINED),
        ]:
            failure = client(proxy=address, allow_private=True).get(f"http://127.0.0.1:{port}/")
            assert (failure.kind, failure.reason.kind) == (kind, why)
            assert "hunter2" not in str(failure.reason)


@contextmanager
def answering(*answers):
    """Gives each answer, byte by byte, after a message. Yields its host, and the messages."""
    heard = []

    def converse():
        with listener.accept()[0] as peer:
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for answer in answers:
                heard.append(peer.recv(65536))
                for byte in answer:
                    peer.send(bytes([byte]))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=converse, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", heard


@pytest.mark.parametrize(
    ("scheme", "message"),
    [("socks4", b"\4\1\0\x50\x7f\0\0\1ann\0"), ("socks4a", b"\4\1\0\x50\0\0\0\1ann\0site.test\0")],
)
def test_version_4(client, scheme, message):
    with answering(b"\0\x5a" + bytes(6), PAGE) as (host, heard), fake_dns({"site.test": ["127.0.0.1"]}):
        assert client(proxy=f"{scheme}://ann@{host}", allow_private=True).get("http://site.test/").body == b"page"
    assert heard[0] == message


@pytest.mark.parametrize("name", ["named.test", "hidden.onion"])
def test_a_proxy_from_the_environment_keeps_names_from_the_local_resolver(client, monkeypatch, name):
    with answering(b"\5\0", b"\5\0\0\3\2me\0\0", PAGE) as (host, heard), fake_dns({}) as asked:
        monkeypatch.setenv("ALL_PROXY", f"socks5h://{host}")
        assert client(named_hosts=frozenset({"named.test"})).get(f"http://{name}/").body == b"page"
    assert (asked, heard[1]) == ([], b"\5\1\0\3%c%b\0\x50" % (len(name), name.encode()))
