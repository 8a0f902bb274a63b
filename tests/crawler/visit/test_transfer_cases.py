"""Content encodings and broken HTTP."""

import gzip
import zlib
from hashlib import sha1

import brotli
import pytest
from visiting import PAGE, links, paths

from gossamer.testing import Response, Server

try:
    from compression import zstd
except ImportError:
    from backports import zstd

BODY = PAGE.encode()
FIRST, SECOND = BODY[:30], BODY[30:]
HTML = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def coded(coding, payload):
    return Response(200, {"Content-Encoding": coding}, payload)


def first_byte_alone(request):
    answer = coded("deflate", zlib.compress(BODY)).to_bytes()
    split = answer.index(b"\r\n\r\n") + 5
    yield answer[:split]
    request.stall(0.05)
    yield answer[split:]


def streamed_zstd(*blocks):
    stream = zstd.ZstdCompressor()
    return b"".join(stream.compress(block, stream.FLUSH_BLOCK) for block in blocks) + stream.flush()


def streamed_brotli(*blocks):
    stream = brotli.Compressor()
    return b"".join(stream.process(block) + stream.flush() for block in blocks) + stream.finish()


WHOLE = {
    "zlib": coded("deflate", zlib.compress(BODY)),
    "raw deflate": coded("deflate", zlib.compress(BODY)[2:-4]),
    "first byte alone": first_byte_alone,
    "coding none": coded("none", BODY),
    "coding UTF-8": coded("UTF-8", BODY),
    "gzip and junk": coded("gzip", gzip.compress(BODY) + b"\n<!-- 3ms -->"),
    "gzip members": coded("gzip", gzip.compress(FIRST) + gzip.compress(SECOND)),
    "br": coded("br", brotli.compress(BODY)),
    "zstd stream": coded("zstd", streamed_zstd(BODY)),
    "zstd frames": coded("zstd", zstd.compress(FIRST) + zstd.compress(SECOND)),
    "ended by closing": HTML + b"\r\n" + BODY,
    "long header": Response(200, {"Content-Security-Policy": "img-src " + "a.test " * 5000}, BODY),
    "many headers": Response(200, {f"X-{number}": "1" for number in range(150)}, BODY),
    "bare LF": b"HTTP/1.0 200 OK\nServer: tiny\r\nContent-Type: text/html\n\n" + BODY,
    "bad name": Response(200, {"X Build Tag": "7"}, BODY),
    "bad cookie": Response(200, {"Set-Cookie": "k=a\x01b"}, BODY),
    "space before colon": b"HTTP/1.0 200 OK\r\nContent-Type : text/html\r\n\r\n" + BODY,
    "equal lengths": Response(200, [("Content-Length", str(len(BODY)))] * 2, BODY),
    "junk after the body": Response(200, {"Content-Length": str(len(BODY))}, BODY + b"\r\njunk"),
    "early hints": b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + HTML + b"\r\n" + BODY,
}


@pytest.mark.parametrize("name", WHOLE)
def test_what_a_browser_reads_whole_is_read_whole(visit, name):
    with Server({"/": WHOLE[name]}) as site:
        page = visit(site.url())[site.url()]
    assert (page.outcome, page.status, page.title, page.sha1) == ("fetched", 200, "t", sha1(BODY).hexdigest())
    assert not page.truncated
    assert paths(site) == ["/", "/next"]
    assert "cookie" not in site.requests[-1].headers


@pytest.mark.parametrize(
    ("coding", "payload"),
    [
        ("gzip", gzip.compress(BODY)[:-8]),
        ("zstd", streamed_zstd(BODY, b"<p>and the end of it")[:-5]),
        ("br", streamed_brotli(BODY, b"<p>and the end of it")[:-5]),
    ],
    ids=["gzip", "zstd", "br"],
)
def test_a_stream_without_its_end_is_used_and_marked(visit, coding, payload):
    with Server({"/": coded(coding, payload)}) as site:
        crawl = visit(site.url())
    assert crawl[site.url()].truncated
    assert "ends early" in crawl[site.url()].reason
    assert crawl.text(site.url()).count("marker") == 1
    assert paths(site) == ["/", "/next"]


@pytest.mark.parametrize(
    "answer", [coded("gzip", BODY), coded("zstd", zstd.compress(BODY * 9)[:-5])], ids=["false", "cut"]
)
def test_an_undecodable_body_is_a_fault_and_no_page(visit, answer):
    with Server({"/": links("/bad"), "/bad": answer}) as site:
        crawl = visit(site.url())
    bad = crawl[site.url("/bad")]
    assert (bad.outcome, bad.status, crawl.pages) == ("network_error", 200, [site.url()])
    assert "cannot decode" in bad.reason


@pytest.mark.parametrize(
    "answer",
    [
        Response(301, {"Location": "/next", "Content-Encoding": "gzip"}),
        b"HTTP/1.1 301 Moved\r\nLocation: /next\r\nContent-Length: 500\r\n\r\n0123456789",
    ],
    ids=["empty gzip", "short body"],
)
def test_a_redirect_is_followed_whatever_its_body(visit, answer):
    with Server({"/": answer, "/next": "<p>here"}) as site:
        assert visit(site.url()).pages == [site.url("/next")]
    assert paths(site) == ["/", "/next"]


@pytest.mark.parametrize(
    "answer",
    [
        HTML + b"Content-Encoding: gzip\r\nContent-Length: 2064\r\n\r\n" + gzip.compress(BODY + b" " * 2000),
        HTML + b"Transfer-Encoding: chunked\r\n\r\n8\r\n<p>hello\r\n",
    ],
    ids=["length", "chunked"],
)
def test_a_body_that_breaks_off_is_retried_and_then_marked(visit, answer):
    with Server({"/": answer}) as site:
        crawl = visit(site.url(), retries=1)
    assert paths(site).count("/") == 2
    assert crawl[site.url()].truncated
    assert b"WARC-Truncated: disconnect" in crawl.archive()


def test_chunking_beats_a_length_and_ends_the_connection(visit):
    both = Response(200, {"Content-Length": "3", "Transfer-Encoding": "chunked"}, "8\r\n<p>hello\r\n0\r\n\r\n")
    with Server({"/": links("/both", "/after"), "/both": both, "/after": "a"}) as site:
        crawl = visit(site.url())
    assert crawl[site.url("/both")].sha1 == sha1(b"<p>hello").hexdigest()
    used = {request.target: request.connection for request in site.requests}
    assert used["/both"] != used["/after"]


def endless(content_type, piece, pause):
    def route(request):
        yield f"HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\n\r\n".encode()
        while True:
            yield piece
            request.stall(pause)

    return route


@pytest.mark.parametrize("assets", [False, True])
def test_endless_bodies_end_and_are_not_broken_links(visit, assets):
    routes = {
        "/radio": endless("audio/mpeg", bytes(4096), 0.01),
        "/drip": endless("text/html", b"x", 0.2),
        "/silence": endless("text/html", b"", None),
    }
    with Server({"/": links(*routes, "/fine"), "/fine": "fine"} | routes) as site:
        crawl = visit(site.url(), timeout=1.5, max_bytes=10_000, per_host=4, assets=assets)
    assert site.url("/fine") in crawl.pages
    assert all(crawl[site.url(path)].truncated for path in ("/drip", "/silence"))
    assert not crawl.findings("broken_link")
    assert b"WARC-Truncated: time" in crawl.archive()
    assert (b"WARC-Truncated: length" in crawl.archive()) == assets


def test_a_server_that_closes_without_saying_so_loses_no_page(visit):
    pages = [f"/{name}" for name in "abcdefghij"]
    with Server(fallback=Response(body=links(*pages)).to_bytes()) as site:
        assert len(visit(site.url()).pages) == 11
