"""Successes that are none: what a server sends when its program has crashed."""

import re

from gossamer.errors import GossamerError
from gossamer.fetch.results import Response
from gossamer.page.walls import count_links
from gossamer.store.rows import Capture
from gossamer.store.tables import ShardTables

_CRASH = re.compile(
    rb"fatal error|parse error|uncaught \w|traceback \(most recent|error establishing a database",
    re.IGNORECASE,
)
_A_MESSAGE = 4000  # bytes


def wreck_in(response: Response, shard: ShardTables, held: Capture) -> str | None:
    """What is wrong with a 2xx answer, given the capture whose place it would take."""
    body = response.body
    if held.page and "json" in response.headers.get("content-type", ""):
        return "JSON in the page's place"
    if response.body_skipped or response.truncated:
        return None
    if not body.strip():
        return "an empty body" if held.size or held.status >= 300 else None
    if len(body) < _A_MESSAGE and _CRASH.search(body) and not count_links(body, 0):
        return None if _CRASH.search(_body_of(shard, held)[:_A_MESSAGE]) else "an error message"
    has_length = "content-length" in response.headers or "transfer-encoding" in response.headers
    if held.page and not has_length and len(body) < (held.size or 0) and _body_of(shard, held).startswith(body):
        return "only the start of the page"
    return None


def _body_of(shard: ShardTables, capture: Capture) -> bytes:
    try:
        return shard.body(capture)
    except GossamerError:  # a damaged record is for `verify` to find
        return b""
