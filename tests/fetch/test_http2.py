"""HTTP/2 against nginx and nghttpd, and against a scripted server for what those never do."""

import gzip
import socket
import threading
from contextlib import contextmanager, suppress

import pytest
from fetching import certified, fake_dns, proxy_to
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.errors import ErrorCodes
from h2.events import RequestReceived
from hyperframe.frame import PingFrame
from real_servers import nghttpd, nginx

from gossamer.fetch.results import FailureKind
from gossamer.fetch.settings import Credentials
from gossamer.reasons import Why
from gossamer.testing import Response, Server

OK = [(":status", "200")]


def only_http2(answer):
    return f"if ($server_protocol != HTTP/2.0) {{ return {answer}; }}"


def test_it_is_used_when_asked_for_and_requests_share_one_connection(client, tmp_path):
    together = threading.Barrier(6, timeout=20)

    def page(request):
        together.wait()
        return request.target * 50_000

    with Server({"/": "home"}, fallback=page) as site, nginx(tmp_path, site) as front:
        assert client(front, ca_file=front.ca_file).get(front.url()).protocol == ""
        responses = client(front, ca_file=front.ca_file, http2=True).get_all([front.url(f"/{n}") for n in range(6)])
        first, *shared = front.logged(7)
    assert [(got.protocol, got.body) for got in responses] == [("h2", b"/%d" % n * 50_000) for n in range(6)]
    assert first.protocol == "HTTP/1.1"
    assert {(line.connection, line.protocol) for line in shared} == {(shared[0].connection, "HTTP/2.0")}


@pytest.mark.parametrize("listen", ["ssl", ""])
def test_a_server_without_it_is_still_reached_on_one_connection(client, tmp_path, listen):
    with Server(fallback="page") as site, nginx(tmp_path, site, listen) as front:
        fetcher = client(front, ca_file=front.ca_file, http2=True)
        assert [fetcher.get(front.url()).body for _ in range(3)] == [b"page"] * 3
        assert len({(line.connection, line.protocol) for line in front.logged(3)}) == 1


@pytest.mark.parametrize("answer", [505, 426, 444])  # the last closes the connection
def test_a_refusal_of_http1_is_met_once(client, tmp_path, answer):
    with Server(fallback="page") as site, nginx(tmp_path, site, directives=only_http2(answer)) as front:
        fetcher = client(front, ca_file=front.ca_file)
        assert [fetcher.get(front.url()).body for _ in range(2)] == [b"page"] * 2
        assert [line.status for line in front.logged(3)] == [str(answer), "200", "200"]


@pytest.mark.parametrize("tls", [True, False])
def test_a_port_that_speaks_nothing_else(client, tmp_path, tls):
    with nghttpd(
        tmp_path, {"a": "page"}, "--max-concurrent-streams=2", "--padding=9", "--trailer=a: b", tls=tls
    ) as site:
        responses = client(site, ca_file=site.ca_file).get_all([site.url("/a")] * 8)
    assert {(got.body, got.protocol, got.truncated) for got in responses} == {(b"page", "h2" if tls else "h2c", None)}


@pytest.mark.parametrize("status", [505, 426])
def test_a_refusal_stands_if_the_server_has_no_http2(client, tmp_path, status):
    context, ca_file = certified(tmp_path, "127.0.0.1")
    with Server(fallback=Response(status), tls=context) as site:
        assert client(site, ca_file=ca_file).get(site.url()).status == status
    assert len(site.requests) == 1


def test_a_post_is_not_repeated_after_silence(client, tmp_path):
    with Server(fallback="page") as site, nginx(tmp_path, site, directives=only_http2(444)) as front:
        fetcher = client(front, ca_file=front.ca_file)
        assert fetcher.get(front.url(), method="POST", body=b"x").kind is FailureKind.DISCONNECT
        assert not site.requests
        assert fetcher.get(front.url(), method="POST", body=b"x" * 300_000).status == 200
    assert site.requests[0].body == b"x" * 300_000


def test_connections_that_the_server_retires_lose_no_request(client, tmp_path):
    with Server(fallback="x" * 100_000) as site, nginx(tmp_path, site, directives="keepalive_requests 3;") as front:
        responses = client(front, ca_file=front.ca_file, http2=True).get_all([front.url(f"/{n}") for n in range(9)])
    assert [len(response.body) for response in responses] == [100_000] * 9
    assert sorted(site.targets) == [f"/{n}" for n in range(9)]


def test_limits_cookies_and_logins_are_as_in_http1(client, tmp_path):
    def drip(request):
        yield b"HTTP/1.1 200 OK\r\n\r\nx"
        request.stall()

    routes = {
        "/large": "x" * 3_000_000,
        "/bomb": Response(200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(3_000_000))),
        "/drip": drip,
        "/cut": b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf",
        "/": Response(200, {"Set-Cookie": "a=secret"}, "page"),
    }
    with Server(routes) as site, nginx(tmp_path, site) as front:
        login = Credentials(frozenset({front.origin}), auth="ann:x")
        fetcher = client(front, ca_file=front.ca_file, http2=True, credentials=login)
        cuts = [fetcher.get(front.url(path)).truncated for path in ("/large", "/bomb", "/cut")]
        assert cuts == ["length", "length", "disconnect"]
        assert fetcher.get(front.url("/large"), want_body=lambda status, kind: False).body_skipped
        _, last = fetcher.get(front.url()), fetcher.get(front.url())
        heard = site.requests[-1].headers
        assert len({line.connection for line in front.logged(6)}) == 1
        hasty = client(front, ca_file=front.ca_file, http2=True, timeout=3)
        assert hasty.get(front.url("/drip")).truncated == "time"
    assert (heard["cookie"], heard["authorization"]) == (
        "a=secret",
        "Basic YW5uOng=",
    )
    assert b"secret" not in last.request
    assert (last.address, fetcher.fetcher.buffered) == ("127.0.0.1", 0)


def test_certificates_the_guard_and_tunnels_are_as_in_http1(client, tmp_path):
    with nghttpd(tmp_path, {"a": "page"}) as site:
        assert client(site).get(site.url("/a")).kind is FailureKind.TLS
        assert client(ca_file=site.ca_file, http2=True).get(site.url("/a")).kind is FailureKind.REFUSED
        site.address, ends = "127.0.0.1", {}
        with proxy_to(site) as proxy, fake_dns({}):
            fetcher = client(proxy=proxy.origin, ca_file=site.ca_file)
            fetcher.fetcher.on_certificate = ends.__setitem__
            assert fetcher.get("https://site.test/a").body == b"page"
    assert list(ends) == ["https://site.test"]


@pytest.mark.parametrize("version", ["TLSv1_2", "TLSv1_3"])
@pytest.mark.parametrize("http2", [False, True])
def test_a_tls_session_is_resumed(client, tmp_path, version, http2):
    directives = f"keepalive_requests 1; ssl_conf_command MaxProtocol {version.replace('_', '.')};"
    with Server(fallback="page") as site, nginx(tmp_path, site, directives=directives) as front:
        fetcher = client(front, ca_file=front.ca_file, http2=http2)
        assert [fetcher.get(front.url()).body for _ in range(3)] == [b"page"] * 3
        assert [line.resumed for line in front.logged(3)] == [".", "r", "r"]


@contextmanager
def scripted(answer, tls=None, http1=None):
    """`answer(h2, stream)` may return raw bytes to send. `http1` is the answer to a client that agreed on no HTTP/2."""

    def converse(peer):
        with suppress(OSError), tls.wrap_socket(peer, server_side=True) if tls else peer as peer:
            if tls and peer.selected_alpn_protocol() != "h2":
                peer.recv(65536)
                peer.sendall(http1)
                return
            h2 = H2Connection(H2Configuration(False, validate_outbound_headers=False, normalize_outbound_headers=False))
            h2.initiate_connection()
            peer.sendall(h2.data_to_send())
            while (data := peer.recv(65536)) and not data.startswith(b"GET"):
                with suppress(Exception):
                    asked = [event for event in h2.receive_data(data) if isinstance(event, RequestReceived)]
                    raw = b"".join(answer(h2, event.stream_id) or b"" for event in asked)
                    peer.sendall(h2.data_to_send() + raw)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=converse, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"{'https' if tls else 'http'}://127.0.0.1:{listener.getsockname()[1]}/"
        listener.shutdown(socket.SHUT_RDWR)


def test_a_403_for_want_of_an_agreed_protocol(client, tmp_path):
    context, ca_file = certified(tmp_path, "127.0.0.1")
    context.set_alpn_protocols(["h2"])
    with scripted(lambda h2, n: h2.send_headers(n, OK, True), context, b"HTTP/1.0 403 Forbidden\r\n\r\n") as url:
        assert client(allow_private=True, ca_file=ca_file).get(url).status == 200


def test_a_server_that_asks_for_http1_gets_it(client, tmp_path):
    context, ca_file = certified(tmp_path, "127.0.0.1")
    context.set_alpn_protocols(["h2", "http/1.1"])
    with scripted(
        lambda h2, n: h2.reset_stream(n, ErrorCodes.HTTP_1_1_REQUIRED), context, b"HTTP/1.0 200\r\n\r\nold"
    ) as url:
        assert client(allow_private=True, ca_file=ca_file, http2=True).get(url).body == b"old"


def test_a_304_may_declare_the_length_of_what_it_stands_for(client):
    with scripted(lambda h2, n: h2.send_headers(n, [(":status", "304"), ("content-length", "9")], True)) as url:
        response = client(allow_private=True).get(url)
    assert (response.status, response.truncated) == (304, None)


def test_no_field_forges_another(client):
    fields = [*OK, ("a", "1\r\nset-cookie: b=2\r\n\r\n"), ("c\nd", "3"), ("transfer-encoding", "chunked")]
    with scripted(lambda h2, n: (h2.send_headers(n, [(":status", "103")]), h2.send_headers(n, fields, True))[0]) as url:
        response = client(allow_private=True).get(url)
    assert (response.status, list(response.headers), response.truncated) == (200, ["a"], None)


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (lambda h2, n: h2.reset_stream(n, ErrorCodes.INTERNAL_ERROR), Why.BROKEN_STREAM),
        (lambda h2, n: h2.reset_stream(n, ErrorCodes.REFUSED_STREAM), Why.BROKEN_STREAM),
        (lambda h2, n: h2.close_connection(last_stream_id=0), Why.BROKEN_STREAM),
        (lambda h2, n: PingFrame().serialize() * 20_000, Why.BROKEN_STREAM),
        (lambda h2, n: b"\xff" * 100, Why.BROKEN_STREAM),
        (lambda h2, n: h2.send_headers(n, [*OK, *[("a", "x" * 3000)] * 100]), Why.MAX_HEAD),
        (lambda h2, n: h2.send_headers(n, [(":status", "fine")]), Why.GARBLED),
        (lambda h2, n: h2.send_headers(n, [*OK, ("content-length", "many")]), Why.GARBLED),
    ],
)
def test_a_misbehaving_server_ends_in_a_typed_failure(client, answer, why):
    with scripted(answer) as url:
        assert client(allow_private=True).get(url).reason.kind is why
