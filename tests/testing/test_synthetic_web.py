import gzip
import itertools
import re
import socket
import ssl
from urllib.parse import urljoin, urlsplit

import pytest

from gossamer.testing import FAULTS, SyntheticWeb


def get(web, url, most=-1):
    parts = urlsplit(url)
    client = socket.create_connection(("127.0.0.1", parts.port), timeout=10)
    if web.tls:
        client = ssl.create_default_context(cafile=web.ca_file).wrap_socket(client, server_hostname=parts.hostname)
    with client, client.makefile("rb") as stream:
        head = f"GET {parts.path} HTTP/1.1\r\nHost: {parts.netloc}\r\nAccept-Encoding: gzip\r\nConnection: close"
        client.sendall(head.encode() + b"\r\n\r\n")
        return stream.read(most)


def body(web, url):
    head, _, content = get(web, url).partition(b"\r\n\r\n")
    return gzip.decompress(content) if b"gzip" in head else content


@pytest.mark.parametrize(
    "options",
    [{}, {"addressing": "names", "tls": True, "gzip": True}, {"process": True, "tls": True, "latency": 0.001}],
)
def test_walking_the_web_from_its_first_seed_finds_the_pages_and_edges_it_claims(options):
    with SyntheticWeb(hosts=3, pages=12, seed=7, **options) as web:
        pages, edges = web.seeds[:1], set()
        for url in pages:
            for href in re.findall(r'href="([^"]+)"', body(web, url).decode()):
                edges.add((url, target := urljoin(url, href)))
                if target not in pages:
                    pages.append(target)
        assert sorted(pages) == sorted(web.page_urls())
        assert sorted(edges) == sorted(web.edges())
        assert len(pages) == 36


def test_the_seed_decides_the_content_and_pages_are_padded():
    def home(seed):
        with SyntheticWeb(seed=seed, page_size=240_000, gzip=True) as web:
            return body(web, web.url())

    assert home(1) == home(1) != home(2)
    assert 235_000 < len(home(1)) < 245_000


def test_a_huge_web_is_served_without_being_built():
    with SyntheticWeb(hosts=20_000, pages=10**6) as web:
        assert b"note 19999.999999<" in body(web, web.url(19_999, 999_999))
        assert get(web, web.url(19_999, 10**6)).startswith(b"HTTP/1.1 404")
        assert len(list(itertools.islice(web.edges(), 100))) == 100


def test_every_fault_is_dealt_out_and_answers():
    with SyntheticWeb(hosts=5 * len(FAULTS), pages=2, misbehaving=0.2) as web:
        faulty = {web.fault(host): host for host in range(web.hosts) if web.fault(host)}
        assert tuple(faulty) == FAULTS
        for fault in set(FAULTS) - {"silence", "reset", "dead", "not-http"}:
            for target in ("/", "/odd/"):
                assert get(web, web.origin(faulty[fault]) + target, 5) == b"HTTP/", fault
        assert web.url(faulty["dead"]) not in set(web.page_urls())


@pytest.mark.parametrize("options", [{"hosts": 0}, {"faults": ["gremlins"]}, {"misbehaving": 20}])
def test_a_bad_plan_is_refused_by_name(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        SyntheticWeb(**options)
