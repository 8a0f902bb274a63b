"""The unit of offline work: some functions mapped over some pages of the archive. It can run in any process."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from isal import isal_zlib

from gossamer.errors import OUT_OF_MEMORY, GossamerError, is_out_of_memory
from gossamer.page.analysis import PageFunction
from gossamer.page.documents.kinds import source_in
from gossamer.page.documents.pages import as_page
from gossamer.page.page import Page
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader
from gossamer.store.rows import Capture
from gossamer.store.tables import ShardTables

MAX_YIELDED = 1_000_000

_PLAIN, _PACKED, _YIELDED = b"\0", b"\1", b"\2"
_PACK_FROM = 4000  # bytes


class StoredPage(NamedTuple):
    """A capture, and what only the database knows of it: a cluster's workers have none."""

    capture: Capture
    requested_url: str
    depth: int


class Batch(NamedTuple):
    """Some pages of one shard, and the functions to apply."""

    folder: CrawlFolder
    shard: int
    pages: list[StoredPage]
    functions: Sequence[PageFunction]


class Yielded(list[Any]):
    """What a function yielded for a page: several results, where a list that it returns is one."""


class Answer(NamedTuple):
    value: bytes | None
    error: str | None = None


Answers = list[list[Answer]]  # for each page, for each function


def run_batch(batch: Batch, shard: ShardTables | None = None) -> Answers:
    """Apply the functions to each page, which is read and parsed once. A page's failure is its result."""
    if shard:
        return [_run_page(shard, page, batch.functions) for page in batch.pages]
    with closing(ShardReader(batch.folder, batch.shard, snapshot=False)) as opened:
        return run_batch(batch, opened)


def load_page(shard: ShardTables, stored: StoredPage) -> Page:
    capture, requested_url, depth = stored
    headers, body = shard.response(capture)
    if not capture.page and (source := source_in(capture.url, capture.content_type, body)):
        return as_page(capture.url, source, headers)[0]
    type_ = headers.get("content-type", capture.content_type)  # a rendering has no HTTP head
    answer = (capture.status, capture.sha1, capture.truncated)
    return Page(capture.url, body, type_, headers, *answer, requested_url, depth, title=capture.title or "")


def _run_page(shard: ShardTables, stored: StoredPage, functions: Sequence[PageFunction]) -> list[Answer]:
    try:
        page = load_page(shard, stored)
    except (GossamerError, OSError, MemoryError) as error:
        if getattr(error, "may_pass", False):  # shared storage is out of reach, and so it is for every other page
            raise
        return [_failure(error)] * len(functions)
    return [_attempt(function, page) for function in functions]


def _attempt(function: PageFunction, page: Page) -> Answer:
    try:
        return Answer(pack(function(page)))
    except Exception as error:  # the function may be a user's, and the page anything at all
        return _failure(error)


def _failure(error: Exception) -> Answer:
    if is_out_of_memory(error):
        return Answer(None, OUT_OF_MEMORY)
    text = str(error) if isinstance(error, GossamerError) else f"{type(error).__name__}: {error}".removesuffix(": ")
    return Answer(None, text.encode(errors="replace").decode())


def pack(value: object) -> bytes:
    if isinstance(value, Iterator):
        # Each is encoded as it comes, since a function may yield the same dict again, changed.
        values = [msgspec.Raw(_encode(each)) for each in islice(value, MAX_YIELDED + 1)]
        if len(values) > MAX_YIELDED:
            raise GossamerError(f"it yields over {MAX_YIELDED:,} rows for one page")
        return _YIELDED + pack(values)
    data = _encode(value)
    return _PLAIN + data if len(data) < _PACK_FROM else _PACKED + isal_zlib.compress(data, 1)


def _encode(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_plain_value)


def _plain_value(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    if isinstance(value, str):  # a subclass, as some headers are
        return str(value)
    raise TypeError(f"a {type(value).__name__} cannot be stored; return numbers, text, lists or dicts")


@lru_cache(maxsize=64)
def unpacker(kind: Any = Any) -> Callable[[bytes], Any]:
    decode = msgspec.msgpack.Decoder(kind).decode

    def unpack(data: bytes) -> Any:
        if data[:1] == _YIELDED:
            return Yielded(unpack(data[1:]))
        return decode(data[1:] if data[:1] == _PLAIN else isal_zlib.decompress(data[1:]))

    return unpack
