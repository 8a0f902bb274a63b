"""Addresses other than our own listeners' are only classified here, never connected to."""

import asyncio

import pytest
from fetching import fake_dns, fetch_settings

from gossamer.fetch import resolver, routes
from gossamer.fetch.guard import address_kind
from gossamer.fetch.results import FailureKind, FetchError
from gossamer.fetch.routes import Router
from gossamer.testing import Server

KINDS = {
    "public": "11.0.0.1 172.32.0.1 100.128.0.1 2600::1 ::ffff:11.0.0.1 64:ff9b::b00:1 2002:b00:1::",
    "loopback": "127.0.0.1 127.255.0.9 ::1 ::ffff:127.0.0.1 64:ff9b::7f00:1 2002:7f00:1::",
    "private": "10.0.0.1 172.31.255.255 192.168.1.1 100.64.0.1 fd00::1 fec0::1 ::ffff:a00:1",
    "link-local": "169.254.1.1 fe80::1 fe80::1%eth0 ::ffff:169.254.1.1",
    "reserved": "0.0.0.0 0.1.2.3 :: ::7f00:1 ::ffff:0:7f00:1 192.0.0.8 198.18.0.1 224.0.0.1 255.255.255.255 ff02::1 "
    "2001::1 2001:db8::1 64:ff9b:1::1",
}


@pytest.mark.parametrize("kind", KINDS)
def test_classification(kind):
    assert {address: address_kind(address) for address in KINDS[kind].split()} == dict.fromkeys(
        KINDS[kind].split(), kind
    )


def planned(router, origin):
    """The addresses that a request would use, or why it is refused. Planning opens no socket."""
    try:
        return asyncio.run(router.find(origin)).addresses
    except FetchError as error:
        assert error.kind is FailureKind.REFUSED
        return str(error.reason)


def test_private_addresses_are_dropped_from_a_mixed_answer():
    with fake_dns({"mixed.test": ["10.0.0.1", "11.0.0.1"]}):
        assert planned(Router(fetch_settings()), "http://mixed.test") == ["11.0.0.1"]
        proxied = Router(fetch_settings(proxy="127.0.0.1:1"))
        assert "10.0.0.1, a private address" in planned(proxied, "http://mixed.test")


def test_a_named_public_host_cannot_turn_private(monkeypatch):
    monkeypatch.setattr(resolver, "DNS_SECONDS", 0)
    monkeypatch.setattr(routes, "ROUTE_SECONDS", 0)
    answers = {"site.test": ["11.0.0.1"]}
    settings = fetch_settings(named_hosts=frozenset({"site.test", "site.test:8080"}))
    router = Router(settings)
    with fake_dns(answers):
        assert planned(router, "http://site.test") == ["11.0.0.1"]
        answers["site.test"] = ["127.0.0.1"]
        router.configure(settings)
        for origin in ("http://site.test", "https://site.test", "http://site.test:8080"):
            assert "was public and now resolves to 127.0.0.1" in planned(router, origin)


def test_only_http_and_https():
    assert planned(Router(fetch_settings(allow_private=True)), "ftp://site.test") == "only http and https are fetched"


@pytest.mark.parametrize(
    ("settings", "allowed"),
    [
        ({}, False),
        ({"named_hosts": "inner.test:{port}"}, True),
        ({"named_hosts": "inner.test"}, False),
        ({"named_hosts": "127.0.0.1:{port}"}, False),
        ({"allow_private": True}, True),
        ({"resolve": {"inner.test": "127.0.0.1"}}, True),
        ({"resolve": {"*.test": "127.0.0.1"}}, False),
        ({"resolve": {"*": "127.0.0.1"}, "named_hosts": "inner.test:{port}"}, True),
    ],
)
def test_who_may_be_private(client, settings, allowed):
    with Server(fallback="page") as inner, fake_dns({"inner.test": ["127.0.0.1"]}):
        named = frozenset(settings.get("named_hosts", "").format(port=inner.port).split())
        result = client(**settings | {"named_hosts": named}).get(f"http://inner.test:{inner.port}/")
    assert len(inner.requests) == allowed
    assert allowed or result.kind is FailureKind.REFUSED
