"""The ways in which a synthetic host misbehaves. Each is a function from a request to what goes on the wire."""

import functools
import gzip
import secrets
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal
from urllib.parse import parse_qsl, urlencode

from gossamer.testing.messages import Request, Response

ODD = "/odd/"  # a host's traps and broken answers all live in this folder
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n"


@dataclass(frozen=True)
class Wire:
    """Bytes to send, and what becomes of the connection. `repeat` is sent every `pause` seconds, for ever."""

    data: bytes
    then: Literal["keep", "close", "reset", "hold"] = "keep"
    repeat: bytes = b""
    pause: float = 0.0


def wire(status: int = 200, body: str | bytes = b"", **headers: str) -> Wire:
    named = {name.replace("_", "-").title(): value for name, value in headers.items()}
    return Wire(Response(status, named, body).to_bytes())


def _page(text: str, *hrefs: str) -> Wire:
    links = "".join(f'<li><a href="{href}">more</a>' for href in hrefs)
    return wire(body=f"<!doctype html><title>{text}</title><h1>{text}</h1><ul>{links}</ul>")


def _number(request: Request, start: int = 0) -> int:
    try:
        return int(request.target.rpartition("=" if "=" in request.target else "/")[2])
    except ValueError:
        return start


def _calendar(request: Request) -> Wire:
    month = _number(request, 2020 * 12)
    name = time.strftime("%B", (2000, month % 12 + 1, 1, 0, 0, 0, 0, 1, 0))
    return _page(f"No events in {name} {month // 12}", f"{ODD}?month={month - 1}", f"{ODD}?month={month + 1}")


def _facets(request: Request) -> Wire:
    chosen = dict(parse_qsl(request.target.partition("?")[2]))
    names = ("colour", "size", "brand", "fabric", "fit", "season", "sort")
    choices = ({**chosen, name: value} for name in names for value in ("a", "b", "c", "d", "e"))
    return _page(f"Shirts: {' '.join(chosen.values())}", *(f"{ODD}?{urlencode(choice)}" for choice in choices))


def _sessions(request: Request) -> Wire:
    return _page("Members", *(f"{ODD}{name}?visit={secrets.token_hex(16)}" for name in ("news", "shop", "help")))


def _honeypot(request: Request) -> Wire:
    return wire(body=f'<title>Welcome</title><a href="{ODD}honeypot" rel="nofollow" style="display:none">x</a>')


@functools.cache
def _bomb() -> bytes:
    return gzip.compress(b" " * 1_000_000) * 200


def _odd_links(request: Request) -> Wire:
    return _page("Links", "http://[your-server]/x", "http://a b/", "javascript:go()", ODD + "x" * 100_000)


def _chunked_with_length(page: bytes, request: Request) -> Wire:
    chunks = b"%x\r\n%b\r\n0\r\n\r\n" % (len(page), page)
    return Wire(OK + b"Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks)


def _cookie_gate(page: bytes, request: Request) -> Wire:
    if "ok=1" in request.headers.get("cookie", ""):
        return wire(body=page)
    return wire(302, location=request.target, set_cookie="ok=1; Path=/")


# The host's pages are sent in a way that browsers can read, so a crawler must get them all.
QUIRKS: dict[str, Callable[[bytes, Request], Wire]] = {
    "bare-lf": lambda page, _: Wire(b"HTTP/1.0 200 OK\nContent-Type: text/html\n\n" + page, "close"),
    "long-header": lambda page, _: wire(body=page, content_security_policy="img-src" + " a.test" * 5000),
    "bad-header": lambda page, _: Wire(OK + b"X Build Tag: 7\r\nX-Note: caf\xe9\r\n\r\n" + page, "close"),
    "chunked-with-length": _chunked_with_length,
    "raw-deflate": lambda page, _: wire(body=zlib.compress(page)[2:-4], content_encoding="deflate"),
    "gzip-with-junk": lambda page, _: wire(body=gzip.compress(page) + b"\n<!-- 3ms -->", content_encoding="gzip"),
    "unknown-coding": lambda page, _: wire(body=page, content_encoding="none"),
    "utf-16": lambda page, _: wire(body=page.decode().encode("utf-16"), content_type="text/html; charset=iso-8859-2"),
    "deep-nesting": lambda page, _: wire(body=page.replace(b"<body>", b"<body>\0" + b"<div>" * 300)),
    "cookie-gate": _cookie_gate,
    "rate-limit": lambda page, _: wire(body=page),  # after a 429, which takes state: see Responder
}

# The host's pages are healthy, but its home page also links to ODD, where one of these answers.
PITS: dict[str, Callable[[Request], Wire]] = {
    "calendar": _calendar,
    "counter": lambda request: _page(f"Entry {_number(request)} at {time.time()}", f"{ODD}{_number(request) + 1}"),
    "repeating-path": lambda _: _page("Library", "lib/doc/", "www.other.test/terms/"),
    "facets": _facets,
    "session-ids": _sessions,
    "honeypot": _honeypot,
    "redirect-loop": lambda request: wire(301, location=f"{ODD}{1 - _number(request)}"),
    "endless-redirects": lambda request: wire(302, location=f"{ODD}{_number(request) + 1}"),
    "redirect-to-nowhere": lambda _: wire(302),
    "short-body": lambda _: Wire(OK + b"Content-Length: 5000\r\n\r\n<p>Only the start", "close"),
    "unfinished-chunks": lambda _: Wire(OK + b"Transfer-Encoding: chunked\r\n\r\n8\r\n<p>hello\r\n", "close"),
    "endless-body": lambda _: Wire(OK + b"\r\n", "hold", b"<p>" + b"and on " * 20_000, 0.01),
    "endless-header": lambda _: Wire(OK, "hold", b"X-More: " + b"a" * 30_000 + b"\r\n", 0.01),
    "slow-body": lambda _: Wire(OK + b"\r\n", "hold", b".", 1.0),
    "silence": lambda _: Wire(b"", "hold"),
    "reset": lambda _: Wire(b"", "reset"),
    "not-http": lambda _: Wire(b"\x00\xff220 ready\r\n\r\n", "close"),
    "gzip-bomb": lambda _: wire(body=_bomb(), content_encoding="gzip"),
    "false-gzip": lambda _: wire(body="<p>Not compressed at all", content_encoding="gzip"),
    "server-error": lambda _: wire(500),
    "invalid-links": _odd_links,
}

# Every request gets this answer, robots.txt included, so the host has no pages.
CLOSED: dict[str, Wire] = {
    "dead": Wire(b"", "reset"),
    "unavailable": wire(503),
    "retry-tomorrow": wire(429, retry_after="86400"),
    "robots-forbid": wire(body="User-agent: *\nDisallow: /\n", content_type="text/plain"),
}

FAULTS = (*PITS, *QUIRKS, *CLOSED)
