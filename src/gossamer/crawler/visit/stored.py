"""Responses as the archive holds them."""

from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any

from gossamer.fetch.results import Response
from gossamer.reasons import load
from gossamer.store.rows import Capture
from gossamer.store.tables import ShardTables
from gossamer.store.warc.records import decode_record
from gossamer.web.codings import decode_body
from gossamer.web.messages import parse_head

LACKS_FIELD = "Gossamer-Lacks"  # in a rendering's record, so that its gap outlasts the database
MAX_DECODED = 52_428_800  # what a sitemap may hold


@dataclass(slots=True, kw_only=True)
class Stored(Response):
    """A response that this shard's archive holds already."""

    capture: Capture


@dataclass(slots=True, kw_only=True)
class Unchanged(Response):
    """An earlier crawl's response that still holds, by the server's 304 or else by a sitemap's date."""

    confirmation: Response | None


def parts_of(response: Response) -> dict[str, Any]:
    return {field.name: getattr(response, field.name) for field in fields(Response)}


def epoch_of(warc_date: str) -> float:
    """Raises ValueError. The half microsecond keeps the digits when the time is written out again."""
    moment = datetime.fromisoformat(warc_date)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() + 5e-7


def response_from(
    url: str, head: bytes, payload: bytes, started: float, truncated: str | None, limit: int = MAX_DECODED
) -> Response:
    status, headers = parse_head(head)
    decoded = decode_body(payload, headers.get("content-encoding", ""), max(limit, len(payload)))
    return Response(
        url,
        status,
        headers,
        head,
        payload,
        decoded.body,
        request=b"",
        started=started,
        truncated=truncated or ("length" if decoded.cut else None),
        problem=None if truncated and not decoded.failed else decoded.problem,
        undecodable=decoded.failed,
        location=headers["location"].encode("latin-1") if "location" in headers else None,
    )


def stored_response(shard: ShardTables, capture: Capture) -> Response:
    head, payload = shard.http(capture)
    if capture.kind == "conversion":
        head = shard.http(shard.rendered_from(capture))[0]
        rendering = Response(capture.url, capture.status, parse_head(head).headers, b"", payload, payload, b"")
        if lacks := decode_record(shard.record_bytes(capture)).fields.get(LACKS_FIELD):
            rendering.lacks = load(lacks)
        return rendering
    started = capture.fetched_at  # unless the capture is a 304, which brought none of these bytes
    if capture.original and (original := shard.capture(capture.original)).url == capture.url:
        started = original.fetched_at if shard.http(original)[0] == head else started
    return response_from(capture.url, head, payload, started, capture.truncated, capture.size or 0)
