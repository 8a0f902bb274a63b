import http.client
import socket
import ssl
import urllib.request

import pytest
import trustme

from gossamer.testing import Response, Server, demo_site


def exchange(server, target):
    with socket.create_connection((server.address, server.port), timeout=10) as client:
        client.sendall(f"GET {target} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n".encode())
        return client.makefile("rb").read()


def test_routes_are_keyed_on_the_raw_target_and_logged():
    routes = {"/a%2Fb": "<p>one", "/moved": Response(301, {"Location": "/x"}), "/echo": lambda r: r.body.decode()}
    with Server(routes) as server:
        client = http.client.HTTPConnection(server.host)
        answers = []
        for method, target, body in [("GET", "/a%2Fb", None), ("HEAD", "/a/b", None), ("POST", "/echo", b"hi")]:
            client.request(method, target, body, {"X-Note": "n"})
            response = client.getresponse()
            answers.append((response.status, response.read()))
        assert b"\r\nLocation: /x\r\n" in exchange(server, "/moved")
    client.close()
    assert answers == [(200, b"<p>one"), (404, b""), (200, b"hi")]
    assert server.targets == ["/a%2Fb", "/a/b", "/echo", "/moved"]
    assert [request.connection for request in server.requests] == [0, 0, 0, 1]
    assert server.requests[0].headers["x-note"] == "n"


def test_raw_bytes_streams_and_disconnects():
    def stream(request):
        yield b"one"
        request.stall(0.01)
        yield b"two"

    with Server({"/raw": b"junk", "/stream": stream, "/gone": lambda r: None, "/reset": lambda r: r.reset()}) as server:
        assert [exchange(server, target) for target in ("/raw", "/stream", "/gone")] == [b"junk", b"onetwo", b""]
        with pytest.raises(ConnectionResetError):
            exchange(server, "/reset")


def test_stopping_ends_a_stalled_answer():
    with socket.socket() as client:
        with Server({"/": lambda request: request.send(b"x") or request.stall()}) as server:
            client.connect((server.address, server.port))
            client.sendall(b"GET / HTTP/1.1\r\n\r\n")
            assert client.recv(1) == b"x"
        assert client.recv(1) == b""


def test_a_mistake_in_a_route_is_raised():
    with pytest.raises(ZeroDivisionError), Server({"/": lambda request: 1 / 0}) as server:
        exchange(server, "/")


def test_tls():
    authority, ours, theirs = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert("127.0.0.1").configure_cert(ours)
    authority.configure_trust(theirs)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=theirs))
    with Server({"/": "safe"}, tls=ours) as server, opener.open(server.url()) as response:
        assert response.read() == b"safe"


def test_the_demo_site_has_its_planted_findings():
    with demo_site() as site:
        assert b'href="/teas/tisanes"' in exchange(site, "/teas/")
        assert exchange(site, "/teas/tisanes").startswith(b"HTTP/1.1 404")
        assert exchange(site, "/brewing") == exchange(site, "/brewing?print=1")
        assert b"year=90001" in exchange(site, "/calendar?year=90000")
