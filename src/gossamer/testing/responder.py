"""What a synthetic web answers to a request."""

import functools
import struct
import zlib
from collections.abc import Callable
from random import Random

from gossamer.testing.faults import CLOSED, ODD, OK, PITS, QUIRKS, Wire, wire
from gossamer.testing.messages import Request
from gossamer.testing.plan import WebPlan
from gossamer.testing.prose import paragraph, sentence
from gossamer.testing.server import NOT_FOUND

NO_PAGE = Wire(NOT_FOUND.to_bytes())
GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
UNPADDED_SIZE = 2000


@functools.lru_cache(64)
def _ending(topic: str, page_size: int) -> tuple[bytes, bytes]:
    """The end of every page on a topic, plain and deflated: cards of markup, script and text, as heavy sites have."""
    random, cards, size = Random(topic), [], UNPADDED_SIZE
    while size < page_size:
        key = f"{random.getrandbits(48):x}"
        cards.append(
            f'<div class="card card-{key[:2]}" id="c{key}"><h3><a href="#c{key}">{sentence(topic, random)}</a></h3>'
            f'<p class="text">{paragraph(topic, random, 3)}</p><ul><li><span class="tag">{topic}</span></li></ul>'
            f'<script>cards.push({{"id":"{key}","key":"{random.getrandbits(256):x}"}})</script></div>\n'
        )
        size += len(cards[-1])
    ending = ((f"<aside>{''.join(cards)}</aside>" if cards else "") + "</body></html>\n").encode()
    return ending, zlib.compress(ending, wbits=-15)


class Responder:
    def __init__(self, plan: WebPlan, origin: Callable[[int], str]) -> None:
        self._plan = plan
        self._origin = origin
        self._limited_until: dict[int, float] = {}

    def answer(self, host: int | None, request: Request) -> Wire:
        if host is None:
            return NO_PAGE
        plan, fault = self._plan, self._plan.fault(host) or ""
        if fault in CLOSED:
            return CLOSED[fault]
        if fault in PITS and request.target.startswith(ODD):
            return PITS[fault](request)
        page = plan.page_at(host, request.target)
        if page is None:
            return NO_PAGE
        if fault == "rate-limit" and request.time < self._limited_until.setdefault(host, request.time + 0.9):
            return wire(429, retry_after="1")
        start = self._start(host, page, pit=fault in PITS and page == 0)
        ending, deflated_ending = _ending(plan.topic(host, page), plan.page_size)
        if fault in QUIRKS:
            return QUIRKS[fault](start + ending, request)
        if not (plan.gzip and "gzip" in request.headers.get("accept-encoding", "")):
            return Wire(b"%bContent-Length: %d\r\n\r\n%b%b" % (OK, len(start) + len(ending), start, ending))
        # Deflate blocks can be joined, so only the page's own start is compressed for each request.
        deflater = zlib.compressobj(1, wbits=-12, memLevel=4)
        trailer = struct.pack("<II", zlib.crc32(ending, zlib.crc32(start)), len(start) + len(ending))
        body = GZIP_HEADER + deflater.compress(start) + deflater.flush(zlib.Z_FULL_FLUSH) + deflated_ending + trailer
        return Wire(b"%bContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%b" % (OK, len(body), body))

    def _start(self, host: int, page: int, pit: bool) -> bytes:
        plan = self._plan
        random = plan.random(host, page)
        links = [self._link(host, *target) for target in plan.targets(host, page, random)]
        if pit:
            links.append(f'<li><a href="{ODD}">Odds and ends</a></li>')
        topic, quality, noun = plan.name(host, page)
        title = f"The {quality} {noun}: {topic} note {host}.{page}"
        text = "\n".join(f"<p>{paragraph(topic, random)}</p>" for _ in range(3))
        return (
            f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title>\n'
            f'<meta name="description" content="{title}"></head>\n<body><main><article><h1>{title}</h1>\n'
            f"{text}\n</article></main>\n<nav><ul>{''.join(links)}</ul></nav>\n"
        ).encode()

    def _link(self, source: int, host: int, page: int) -> str:
        topic, quality, noun = self._plan.name(host, page)
        origin = "" if host == source else self._origin(host)
        return f'<li><a href="{origin}{self._plan.path(host, page)}">The {quality} {noun} in {topic}</a></li>\n'
