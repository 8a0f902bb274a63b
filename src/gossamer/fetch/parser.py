"""One HTTP/1 response, from bytes in any portions. No I/O; lenient where browsers are."""

import re
from collections.abc import Callable

from gossamer.fetch.results import FailureKind, FetchError
from gossamer.reasons import Why
from gossamer.web.messages import parse_head

MAX_HEAD_BYTES = 256 * 1024
MAX_DRAINED_BYTES = 64 * 1024  # reading this much of an unwanted body is cheaper than connecting again

_MAX_CHUNK_LINE = 16 * 1024
_MAX_LEADING_JUNK = 8  # such as a line end or byte order mark before the status line
_HEAD_END = re.compile(rb"\n\r?\n")
_CHUNK_LINE = re.compile(rb"(?:\r?\n)?[ \t]*([0-9A-Fa-f]{1,16})[ \t]*(?:;[^\n]*)?\r?\n")

WantBody = Callable[[int, str], bool]


class Meter:
    """The body bytes that several parsers hold between them."""

    held = 0


class ResponseParser:
    """Call `feed` until `done`, or `end` when no more will come. Both raise FetchError only before there is a head."""

    __slots__ = (
        "_framing", "_head_bytes", "_limit", "_meter", "_pending", "_remaining", "_step", "_want_body", "done",
        "head", "headers", "pieces", "problem", "reusable", "size", "skipped", "status", "truncated",
    )  # fmt: skip

    def __init__(self, limit: int, want_body: WantBody | None = None, meter: Meter | None = None) -> None:
        self.status = 0
        self.head = b""
        self.headers: dict[str, str] = {}
        self.pieces: list[bytes] = []
        self.size = 0
        self.done = self.reusable = self.skipped = False
        self.truncated: str | None = None
        self.problem: str | None = None
        self._limit = limit
        self._meter = meter or Meter()
        self._want_body = want_body
        self._step: Callable[[ResponseParser, bytes], None] = ResponseParser._read_head  # unbound: no cycle
        self._pending = b""
        self._remaining = self._head_bytes = self._framing = 0

    @property
    def untouched(self) -> bool:
        return not (self.status or self._pending or self._head_bytes)

    def feed(self, data: bytes) -> None:
        if self.done:
            self.reusable = False
        else:
            self._step(self, data)

    def end(self, *, clean: bool) -> None:
        """The connection closed, in an orderly way or not."""
        if not self.status:
            where = "without answering" if self.untouched else "in the middle of the headers"
            raise FetchError(FailureKind.DISCONNECT, Why.DISCONNECTED(where))
        if self._step is ResponseParser._read_trailers or (clean and self._step is ResponseParser._read_to_close):
            self.done, self.reusable = True, False
        else:
            self.cut("disconnect", "the connection closed before the end of the body")

    def cut(self, truncated: str, problem: str) -> None:
        """Give up on the rest of the body."""
        self.done, self.reusable = True, False
        if not self.skipped:
            self.truncated, self.problem = truncated, problem

    def _read_head(self, data: bytes) -> None:
        searched = max(0, len(self._pending) - 2)
        data = self._pending + data
        while True:
            start = 0 if data.startswith(b"HTTP/") else data[: _MAX_LEADING_JUNK + 4].upper().find(b"HTTP")
            if start < 0 and len(data) >= _MAX_LEADING_JUNK + 4:
                raise FetchError(FailureKind.PROTOCOL, Why.GARBLED("the answer is not HTTP"))
            end = _HEAD_END.search(data, max(searched, start)) if start >= 0 else None
            if self._head_bytes + (end.end() if end else len(data)) > MAX_HEAD_BYTES:
                raise FetchError(FailureKind.PROTOCOL, Why.MAX_HEAD(MAX_HEAD_BYTES // 1024))
            if end is None:
                self._pending = data
                return
            head, data, searched = data[start : end.end()], data[end.end() :], 0
            status, headers = parse_head(head)
            if status < 100:
                raise FetchError(FailureKind.PROTOCOL, Why.GARBLED("the answer has no valid status line"))
            if status >= 200 or status == 101:
                break
            self._head_bytes += end.end()
        self._pending = b""
        self._choose_framing(status, headers, head.startswith(b"HTTP/1.1"))
        self.status, self.headers, self.head = status, headers, head
        if self._want_body is not None and not self._want_body(status, headers.get("content-type", "")):
            self.skipped, self._limit = True, MAX_DRAINED_BYTES
            if self._remaining > MAX_DRAINED_BYTES or not self.reusable:
                self.done, self.reusable = True, False
                return
        self._step(self, data)

    def _choose_framing(self, status: int, headers: dict[str, str], persistent: bool) -> None:
        """RFC 9112 6.3."""
        connection = headers.get("connection", "").lower()
        self.reusable = "close" not in connection and (persistent or "keep-alive" in connection) and status != 101
        length = headers.get("content-length")
        if status in (101, 204, 304):
            self._step = ResponseParser._read_counted
        elif "transfer-encoding" in headers and "chunked" in headers["transfer-encoding"].lower():
            self._step = ResponseParser._read_chunks
            self.reusable = self.reusable and length is None
        elif length is not None and (count := _content_length(length)) is not None:
            self._step, self._remaining = ResponseParser._read_counted, count
        else:
            self._step, self.reusable = ResponseParser._read_to_close, False

    def _read_counted(self, data: bytes) -> None:
        if len(data) > self._remaining:
            data, self.reusable = data[: self._remaining], False
        self._remaining -= len(data)
        self.done = not self._remaining
        self._keep(data)

    def _read_to_close(self, data: bytes) -> None:
        self._keep(data)

    def _read_chunks(self, data: bytes) -> None:
        data, self._pending = self._pending + data, b""
        position, pieces, last = 0, [], False
        while position < len(data) and not last:
            if self._remaining:
                pieces.append(data[position : position + self._remaining])
                position += len(pieces[-1])
                self._remaining -= len(pieces[-1])
            elif line := _CHUNK_LINE.match(data, position):
                self._framing += line.end() - position
                self._remaining, position = int(line[1], 16), line.end()
                last = not self._remaining
            else:
                break
        self._keep(b"".join(pieces))
        rest = data[position:]
        if self.done:
            return
        if last:
            self._step = ResponseParser._read_trailers
            self._step(self, b"\n" + rest)
        elif self._framing > 8 * self.size + MAX_HEAD_BYTES:
            self.cut("length", "the chunk framing is far longer than the body")
        elif len(rest) <= _MAX_CHUNK_LINE and (rest in (b"\r", b"\r\n") or _may_start_chunk(rest)):
            self._pending = rest
        elif self._framing:
            self.cut("unspecified", "the chunked encoding is broken")
        else:  # declared but not used, as when a gateway has removed the framing and left the header
            self._step, self.reusable = ResponseParser._read_to_close, False
            self._keep(rest)

    def _read_trailers(self, data: bytes) -> None:
        self._pending += data
        end = _HEAD_END.search(self._pending)
        if end or len(self._pending) > _MAX_CHUNK_LINE:
            self.done = True
            self.reusable = self.reusable and end is not None and end.end() == len(self._pending)

    def _keep(self, data: bytes) -> None:
        if self.size + len(data) > self._limit:
            data = data[: self._limit - self.size]
            self.cut("length", f"the body is longer than {self._limit:,} bytes")
        self.size += len(data)
        self._meter.held += len(data)
        if data and not self.skipped:
            self.pieces.append(data)


def _may_start_chunk(rest: bytes) -> bool:
    return re.fullmatch(rb"(?:\r?\n)?[ \t]*(?:[0-9A-Fa-f]{1,16}[ \t]*(?:;[^\n]*)?\r?)?", rest) is not None


def _content_length(value: str) -> int | None:
    """None if it is no number, in which case browsers read until the connection closes."""
    if "," in value:
        lengths = {part.strip() for part in value.split(",")}
        if len(lengths) > 1:
            raise FetchError(FailureKind.PROTOCOL, Why.GARBLED("the answer has conflicting Content-Length headers"))
        value = lengths.pop()
    return int(value) if value.isdecimal() and len(value) < 20 else None
