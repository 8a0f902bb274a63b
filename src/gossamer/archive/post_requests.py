"""An archived POST, and the query by which replay tools tell it from others to the same URL."""

import json
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes
from typing import Any
from urllib.parse import urlencode

from gossamer.store.warc.records import WarcRecord
from gossamer.web.charsets import media_type
from gossamer.web.messages import parse_head


def post_query(request: WarcRecord) -> str | None:
    """None unless the record holds a POST."""
    head, body = request.http()
    if request.fields.get("WARC-Type") != "request" or not head.startswith(b"POST "):
        return None
    return body_as_query(parse_head(head).headers.get("content-type", ""), body)


def body_as_query(content_type: str, body: bytes) -> str:
    """As the IIPC's "CDX indexing for non-GET requests" has it, which pywb and ReplayWeb.page follow."""
    essence = media_type(content_type)[0]
    with suppress(ValueError, RecursionError):
        if essence == "application/x-www-form-urlencoded" or not body:
            return body.decode()
        if essence in ("application/json", "text/plain"):
            return urlencode(list(_numbered(_leaves(json.loads(body), ""))))
        if essence == "multipart/form-data":
            parts = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body).walk()
            named = ((part.get_param("name", header="content-disposition"), part) for part in parts)
            return urlencode([(str(name), part.get_payload(decode=True)) for name, part in named if name])
    return f"__wb_post_data={b64encode(body).decode()}"


def _leaves(value: Any, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else ((name, item) for item in value):
            yield from _leaves(item, key)
    elif isinstance(value, float) and value.is_integer():
        yield name, str(int(value))
    else:
        yield name, value if isinstance(value, str) else json.dumps(value)


def _numbered(pairs: Iterator[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    seen: Counter[str] = Counter()
    for name, value in pairs:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}.{seen[name]}_", value
