"""CDXJ: the sorted index by which replay tools find a URL's records."""

import json
import re
from contextlib import suppress
from urllib.parse import quote, unquote_to_bytes, urlsplit

from gossamer.store.warc.records import WarcRecord
from gossamer.web.messages import parse_head

_WWW = re.compile(r"^www\d*\.")
_UNESCAPED = "".join(chr(code) for code in range(33, 127) if chr(code) not in "#%")


def index_key(url: str) -> str:
    """The key that pywb looks up: host reversed and without `www`, no final slash, query sorted, all lower case."""
    parts = urlsplit(url)
    host = ",".join(reversed(_WWW.sub("", (parts.hostname or "").strip(".")).split(".")))
    port = f":{parts.port}" if parts.port else ""
    path = "/".join(segment for segment in _least_escaped(parts.path).split("/") if segment)
    query = "&".join(sorted(_least_escaped(parts.query).split("&"), key=lambda pair: pair.split("=", 1)))
    return f"{host}{port})/{path}{'?' if query else ''}{query}"


def _least_escaped(text: str) -> str:
    data = text.encode()
    while (plainer := unquote_to_bytes(data)) != data:
        data = plainer
    return quote(data, safe=_UNESCAPED).lower()


def index_line(record: WarcRecord, filename: str, offset: int, length: int) -> bytes | None:
    """The line for a record that can be replayed, and None for any other."""
    kind, url = record.fields.get("WARC-Type"), record.fields.get("WARC-Target-URI", "")
    if kind not in ("response", "revisit", "resource") or not url.startswith(("http://", "https://")):
        return None
    status, mime = 200, record.fields.get("Content-Type", "")
    if head := record.http()[0]:
        with suppress(ValueError):
            parsed = parse_head(head)
            status, mime = parsed.status, parsed.headers.get("content-type", "")
    entry = {
        "url": url,
        "mime": "warc/revisit" if kind == "revisit" else mime.partition(";")[0].strip().lower() or "unk",
        "status": status,
        "digest": record.fields.get("WARC-Payload-Digest") or record.fields.get("WARC-Block-Digest"),
        "length": length,
        "offset": offset,
        "filename": filename,
    }
    timestamp = re.sub(r"\D", "", record.fields["WARC-Date"])[:14]
    # Numbers are written as strings, as pywb writes and expects them.
    return f"{index_key(url)} {timestamp} {json.dumps({name: str(value) for name, value in entry.items()})}\n".encode()
