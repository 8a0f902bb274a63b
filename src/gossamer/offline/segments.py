"""The unit of offline work: some functions mapped over one segment of the archive. It can run in any process."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec
from isal import isal_zlib

from gossamer.errors import GossamerError
from gossamer.page.analysis import PageFunction
from gossamer.page.page import Page
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader
from gossamer.store.rows import Capture
from gossamer.store.tables import ShardTables

_PLAIN, _PACKED = b"\0", b"\1"
_PACK_FROM = 4000  # bytes


class Segment(NamedTuple):
    """Some captures of one shard."""

    folder: CrawlFolder
    shard: int
    captures: list[Capture]


class Answer(NamedTuple):
    value: bytes | None
    error: str | None = None


SegmentResult = list[list[Answer]]  # for each function, for each capture


def run_segment(segment: Segment, functions: Sequence[PageFunction]) -> SegmentResult:
    """Apply the functions to each page, which is read and parsed once. A page's failure is its result."""
    shard = ShardReader(segment.folder, segment.shard, snapshot=False)
    try:
        return run_captures(shard, segment.captures, functions)
    finally:
        shard.close()


def run_captures(shard: ShardTables, captures: Sequence[Capture], functions: Sequence[PageFunction]) -> SegmentResult:
    results: SegmentResult = [[] for _ in functions]
    for capture in captures:
        for column, outcome in zip(results, _run_page(shard, capture, functions), strict=True):
            column.append(outcome)
    return results


def _run_page(shard: ShardTables, capture: Capture, functions: Sequence[PageFunction]) -> list[Answer]:
    try:
        headers, body = shard.response(capture)
    except GossamerError as error:
        if getattr(error, "may_pass", False):  # shared storage is out of reach, which says nothing of the page
            raise
        return [Answer(None, str(error))] * len(functions)
    # A rendering is stored as UTF-8 without an HTTP head; a response's own header may name a charset.
    rendered = capture.kind == "conversion"
    page = Page(
        capture.url,
        body,
        "text/html; charset=utf-8" if rendered else headers.get("content-type", capture.content_type),
        headers,
        capture.status,
        capture.sha1,
        capture.truncated,
    )
    return [_attempt(function, page) for function in functions]


def _attempt(function: PageFunction, page: Page) -> Answer:
    try:
        return Answer(pack(function(page)))
    except Exception as error:  # the function may be a user's, and the page anything at all
        return Answer(None, f"{type(error).__name__}: {error}".encode(errors="replace").decode())


def pack(value: object) -> bytes:
    data = msgspec.msgpack.encode(value, enc_hook=_plain_value)
    return _PLAIN + data if len(data) < _PACK_FROM else _PACKED + isal_zlib.compress(data, 1)


def _plain_value(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be stored; return numbers, text, lists or dicts")


def unpacker(kind: Any = Any) -> Callable[[bytes], Any]:
    decode = msgspec.msgpack.Decoder(kind).decode
    return lambda data: decode(data[1:] if data[:1] == _PLAIN else isal_zlib.decompress(data[1:]))
