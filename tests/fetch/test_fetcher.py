import asyncio
import gzip
import socket
import sys
import threading
from dataclasses import replace

import pytest
from fetching import closed_port, fake_dns

from gossamer.fetch import pool, resolver, routes
from gossamer.fetch.results import FailureKind
from gossamer.fetch.transport import Request
from gossamer.testing import Response, Server


def connections(site):
    return [request.connection for request in site.requests]


def test_a_response_keeps_what_was_on_the_wire(client):
    payload = gzip.compress(b"hello")
    head = b"HTTP/1.1 302 Found\r\nContent-Encoding: gzip\r\nLocation: /caf\xe9\r\nTransfer-Encoding: chunked\r\n\r\n"
    with Server({"/a%2Fb?": head + b"%x\r\n%b\r\n0\r\n\r\n" % (len(payload), payload)}) as site:
        response = client(site, accept_language="fr").get(site.url("/a%2Fb?"), headers={"If-None-Match": '"\xe9"'})
    assert (response.status, response.head, response.payload, response.body) == (302, head, payload, b"hello")
    assert (response.location, response.address) == (b"/caf\xe9", "127.0.0.1")
    assert response.request == site.requests[0].head
    assert b'Accept-Language: fr\r\nIf-None-Match: "\xe9"\r\n' in response.request


def test_connections_are_reused_unless_junk_follows_a_body(client):
    def junk(request):
        request.keep_alive = True
        return Response(body="b").to_bytes() + Response(body="smuggled").to_bytes()

    with Server({"/a": "a", "/b": junk}) as site:
        fetcher = client(site)
        assert [fetcher.get(site.url(path)).body for path in ("/a", "/b", "/a")] == [b"a", b"b", b"a"]
    assert connections(site) == [0, 0, 1]


def test_a_request_is_never_repeated_and_a_server_that_drops_connections_gets_new_ones(client):
    with Server({"/a": "a", "/drop": lambda request: None}) as site:
        fetcher = client(site)
        fetcher.get(site.url("/a"))
        failure = fetcher.get(site.url("/drop"))
        fetcher.get(site.url("/a"))
        fetcher.get(site.url("/a"))
    assert failure.kind is FailureKind.DISCONNECT
    assert failure.sent_at is not None
    assert (site.targets, connections(site)) == (["/a", "/drop", "/a", "/a"], [0, 0, 1, 2])


def test_a_small_unwanted_body_is_drained_and_a_large_or_slow_one_is_dropped(client):
    def slow(request):
        yield b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n"
        request.stall()

    with Server({"/small": "x" * 1000, "/large": "x" * 100_000, "/slow": slow}) as site:
        fetcher = client(site)
        for path in ("/small", "/large", "/slow", "/small"):
            response = fetcher.get(site.url(path), want_body=lambda status, content_type: False)
            assert (response.status, response.body_skipped, response.body, response.truncated) == (200, True, b"", None)
    assert connections(site) == [0, 0, 1, 2]


def test_the_deadline_covers_the_whole_request(client):
    def drip(request):
        yield b"HTTP/1.1 200 OK\r\n\r\n"
        while True:
            yield b"x"
            request.stall(0.02)

    with Server({"/drip": drip, "/silent": lambda request: request.stall()}) as site:
        dripped, silent = client(site, timeout=0.7).get_all([site.url("/drip"), site.url("/silent")])
    assert (dripped.truncated, dripped.body[:1]) == ("time", b"x")
    assert silent.kind is FailureKind.TIMEOUT


def test_a_reset_does_not_pass_for_the_end_of_a_body(client):
    def reset(request):
        request.send(b"HTTP/1.1 200 OK\r\n\r\nhalf")
        while not fetcher.fetcher.buffered:
            request.stall(0.01)
        request.reset()

    with Server({"/": reset}) as site:
        fetcher = client(site)
        response = fetcher.get(site.url())
    assert (response.body, response.truncated, fetcher.fetcher.buffered) == (b"half", "disconnect", 0)


def test_the_cap_on_one_address_holds_across_hosts_and_its_wait_is_not_timed(client):
    waiting = []

    def slow(request):
        request.stall(0.3)
        waiting.append(fetcher.fetcher.waiting)
        return "page"

    with Server(fallback=slow) as site:
        fetcher = client(per_address=1, timeout=1.3, resolve={"*": "127.0.0.1"}, allow_private=True)
        responses = fetcher.get_all([f"http://host{number}.test:{site.port}/" for number in range(5)])
    assert [response.status for response in responses] == [200] * 5
    assert waiting == [4, 3, 2, 1, 0]


def test_cancelled_requests_free_their_slots_and_sockets(client):
    async def abandon():
        tasks = [asyncio.create_task(fetcher.fetcher.send(Request(site.url("/silent")))) for _ in range(3)]
        while not site.requests:
            await asyncio.sleep(0.01)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    with Server({"/silent": lambda request: request.stall(), "/": "page"}) as site:
        fetcher = client(site, per_address=1)
        fetcher.run(abandon())
        assert fetcher.get(site.url()).body == b"page"
    assert (fetcher.fetcher.waiting, connections(site)) == (0, [0, 1])


def test_idle_connections_are_bounded_in_number_and_time(client, monkeypatch):
    monkeypatch.setattr(pool, "MAX_IDLE_CONNECTIONS", 3)
    with Server(fallback="page") as site:
        fetcher = client(resolve={"*.test": "127.0.0.1"}, allow_private=True)
        fetcher.get_all([f"http://host{number}.test:{site.port}/" for number in range(10)])
        fetcher.wait_until(lambda: site.open_connections == 3)
        monkeypatch.setattr(pool, "IDLE_SECONDS", 0)
        fetcher.wait_until(lambda: site.open_connections == 0)


def test_more_hosts_than_idle_connections_still_reuse_some(client, monkeypatch):
    monkeypatch.setattr(pool, "MAX_IDLE_CONNECTIONS", 3)
    monkeypatch.setattr(pool, "RECENT_SECONDS", 0)
    with Server(fallback="page") as site:
        fetcher = client(resolve={"*.test": "127.0.0.1"}, allow_private=True)
        for number in [*range(5), *range(5)]:
            fetcher.get(f"http://host{number}.test:{site.port}/")
    assert connections(site)[5:8] == [0, 1, 2]


def test_a_closed_port(client):
    with closed_port() as port, Server() as site:
        fetcher = client(allow_private=True)
        failure = fetcher.get(f"http://127.0.0.1:{port}/")
        assert not fetcher.run(fetcher.fetcher.reachable(f"http://127.0.0.1:{port}/"))
        assert fetcher.run(fetcher.fetcher.reachable(site.url()))
    assert (failure.kind, failure.sent_at, site.requests) == (FailureKind.CONNECT, None, [])
    assert "refused" in str(failure.reason)


def test_the_next_address_is_tried_and_a_name_is_looked_up_once(client):
    with Server(fallback="page") as site, socket.socket() as deaf:
        try:
            deaf.bind(("127.0.0.2", site.port))
        except OSError:
            pytest.skip("this system has one loopback address")
        with fake_dns({"site.test": ["127.0.0.2", "127.0.0.1"]}) as asked:
            responses = client(allow_private=True).get_all([f"http://site.test:{site.port}/"] * 3)
    assert [response.address for response in responses] == ["127.0.0.1"] * 3
    assert asked == ["site.test"]


@pytest.mark.skipif(sys.platform != "linux", reason="relies on how Linux treats a full backlog")
def test_an_address_that_stays_silent_is_overtaken(client):
    with (
        Server(fallback="page") as site,
        socket.create_server(("127.0.0.2", site.port), backlog=0),
        socket.create_connection(("127.0.0.2", site.port)),  # fills the backlog
    ):
        fetcher = client(resolve={"site.test": "127.0.0.2,127.0.0.1"})
        assert fetcher.get(f"http://site.test:{site.port}/").address == "127.0.0.1"


def test_ipv6(client):
    try:
        site = Server(fallback="page", address="::1")
    except OSError:
        pytest.skip("this system has no IPv6 loopback")
    with site:
        assert client(site).get(site.url()).address == "::1"
    assert site.requests[0].headers["host"] == site.host


def test_a_hung_lookup_holds_up_only_its_own_host(client):
    release = threading.Event()
    answers = {f"hung{number}.test": lambda: release.wait() and socket.EAI_NONAME for number in range(10)}
    with Server(fallback="page") as site, fake_dns(answers | {"site.test": ["127.0.0.1"]}):
        urls = [f"http://{name}:{site.port}/" for name in [*answers, "site.test"]]
        *hung, healthy = client(allow_private=True, timeout=1).get_all(urls)
        release.set()
    assert {failure.kind for failure in hung} == {FailureKind.DNS}
    assert healthy.status == 200


def test_a_lost_resolver_is_told_from_one_broken_domain(client):
    answers = {"site.test": ["127.0.0.1"], "broken.test": socket.EAI_AGAIN}
    with Server(fallback="page") as site, fake_dns(answers):
        fetcher = client(allow_private=True)
        fetcher.get(f"http://site.test:{site.port}/")
        assert fetcher.get("http://unknown.test/").kind is FailureKind.DNS
        assert fetcher.get("http://broken.test/").kind is FailureKind.DNS
        answers["site.test"] = socket.EAI_AGAIN
        assert fetcher.get("http://broken.test/").kind is FailureKind.OFFLINE


def test_cached_names_are_bounded(client, monkeypatch):
    monkeypatch.setattr(resolver, "MAX_CACHED_NAMES", 2)
    monkeypatch.setattr(routes, "MAX_CACHED_NAMES", 2)
    with Server(fallback="page") as site, fake_dns({f"{name}.test": ["127.0.0.1"] for name in "abc"}) as asked:
        fetcher = client(allow_private=True)
        for name in "abcca":
            fetcher.get(f"http://{name}.test:{site.port}/")
    assert asked == ["a.test", "b.test", "c.test", "a.test"]


def test_new_settings_apply_and_cookies_stay(client):
    with Server(fallback=Response(headers={"Set-Cookie": "a=1"})) as site:
        fetcher = client(site)
        fetcher.get(site.url())
        fetcher.fetcher.reconfigure(replace(fetcher.fetcher.settings, user_agent="other"))
        fetcher.get(site.url())
        fetcher.fetcher.reconfigure(replace(fetcher.fetcher.settings, named_hosts=frozenset()))
        assert fetcher.get(site.url()).kind is FailureKind.REFUSED
    assert (site.requests[1].headers["user-agent"], site.requests[1].headers["cookie"]) == ("other", "a=1")


def test_a_request_has_a_method_and_a_body_which_is_not_archived(client):
    with Server({"/": lambda request: b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n" + request.body[-4:]}) as site:
        fetcher = client(site)
        posted = fetcher.get(site.url(), method="POST", body=b"password=hush", headers={"Content-Type": "text/plain"})
    assert [(each.method, each.body) for each in site.requests] == [("POST", b"password=hush")]
    assert posted.body == b"hush" and posted.request == site.requests[0].head
