"""A reason is a kind with details, whichever format stored it."""

import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st
from visiting import links

from gossamer.reasons import Why, dump, load
from gossamer.testing import Server

# As version 1.0.0 stored them. Never reword these.
SENTENCES = {
    "not on the whitelist": Why.NOT_WHITELISTED(),
    "belongs to another --part": Why.OTHER_PART(),
    "outside --scope host": Why.OUTSIDE_SCOPE("host"),
    "matches --exclude timed out (a regex)": Why.EXCLUDED("timed out", "regex"),
    "deeper than --max-depth 3": Why.MAX_DEPTH(3),
    "the host has reached --max-pages-per-host 10": Why.MAX_PAGES_PER_HOST(10),
    "more than 20 redirects in a row": Why.MAX_REDIRECTS(20),
    "the headers exceed our limit of 256 KiB": Why.MAX_HEAD(256),
    "robots.txt: Disallow: /unavailable": Why.ROBOTS_RULE("Disallow: /unavailable"),
    "robots.txt is unavailable (HTTP 503), so nothing may be fetched": Why.ROBOTS_UNAVAILABLE(Why.HTTP_STATUS(503)),
    "cannot resolve proxy.test: Name or service not known": Why.UNKNOWN_HOST("proxy.test", "Name or service not known"),
    "cannot resolve a.test: timed out": Why.DNS_TIMEOUT("a.test"),
    "cannot resolve a.test: no name server answers": Why.NO_NAME_SERVER("a.test"),
    "cannot connect to proxy.test:81: connection refused": Why.CONNECTION_REFUSED(
        "proxy.test:81", "connection refused"
    ),
    "cannot connect to a.test through the proxy: timed out": Why.CONNECT_TIMEOUT("a.test through the proxy"),
    "cannot connect to a.test: network is unreachable": Why.NO_ROUTE("a.test", "network is unreachable"),
    "cannot connect to a.test: no route to host": Why.NO_ROUTE("a.test", "no route to host"),
    "cannot connect to a.test: the proxy answered 502": Why.PROXY_DECLINED("a.test", 502),
    "cannot connect to the proxy p:1: no route to host": Why.PROXY_UNREACHABLE("p:1", "no route to host"),
    "the proxy failed: cannot resolve p: timed out": Why.PROXY_FAILED(Why.DNS_TIMEOUT("p")),
    "the TLS handshake failed: https proxy request": Why.TLS("the TLS handshake failed: https proxy request"),
    "timed out waiting for an answer": Why.TIMEOUT(),
    "HTTP 404": Why.HTTP_STATUS(404),
    "HTTP 429: rate limited, Retry-After 600 s": Why.LONG_RETRY_AFTER(Why.RATE_LIMITED(), 600),
    "to be retried after: HTTP 503, Retry-After 600 s": Why.RETRYING(Why.LONG_RETRY_AFTER(Why.HTTP_STATUS(503), 600)),
    "it is not a sitemap or a feed": Why.NOT_A_LISTING("it is not a sitemap or a feed"),
    "the answer is not HTTP": Why.OTHER("the answer is not HTTP"),
}


@pytest.mark.parametrize("sentence", SENTENCES)
def test_a_sentence_of_format_1_gets_its_kind(sentence):
    assert load(sentence) == SENTENCES[sentence]


@given(st.sampled_from(list(SENTENCES)), st.text().filter(lambda text: not text.isdigit()))
def test_no_sentence_loses_a_word(start, end):
    assert str(load(start + end)) == start + end


@given(st.recursive(st.text() | st.integers(), lambda parts: st.builds(Why.__call__, st.sampled_from(Why), parts)))
def test_a_stored_reason_reads_back(detail):
    assert load(dump(Why.RETRYING(detail))) == Why.RETRYING(detail)


def test_a_hosts_name_does_not_decide_its_verdict(visit):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        names = ("shop.test", "proxyshop.test", "unreachable.test")
        dead = [f"http://{name}:{closed.getsockname()[1]}/" for name in names]
        with Server({"/": links(*dead)}) as site:
            options = {"resolve": {"*.test": "127.0.0.1"}, "allow_private": True, "retries": 0}
            done = visit(site.url(), check_external=True, **options)
    assert done.findings("broken_link") == {(url, site.url()) for url in dead}
    assert done.findings("unverified") == set()
