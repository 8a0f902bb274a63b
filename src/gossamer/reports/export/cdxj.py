"""CDXJ: the sorted index by which replay tools find a URL's records.

pywb and ReplayWeb.page make different keys of some URLs. Such a record gets a line under each.
"""

import json
import posixpath
import re
from contextlib import suppress
from urllib.parse import quote, unquote, unquote_plus, unquote_to_bytes, urlsplit

from gossamer.archive.post_requests import post_query
from gossamer.store.warc.records import WarcRecord
from gossamer.web.messages import parse_head

_WWW = re.compile(r"^www\d*\.")
_UNESCAPED = "".join(chr(code) for code in range(33, 127) if chr(code) not in "#%")
_LONGEST_POST_QUERY = 4096  # where pywb cuts it


def index_key(url: str) -> str:
    """The key that pywb looks up: host reversed and without `www`, no final slash, query sorted, all lower case."""
    parts = urlsplit(url)
    path = posixpath.normpath("/" + _least_escaped(parts.path).lstrip("/"))
    query = "&".join(sorted(_least_escaped(parts.query).split("&"), key=lambda pair: pair.split("=", 1)))
    return _key((parts.hostname or "").strip("."), parts.port, path, query)


def _literal_key(url: str) -> str:
    """The key that ReplayWeb.page looks up, in which escapes and slashes stay as they are."""
    parts = urlsplit(quote(url, safe=_UNESCAPED + "%").lower())
    host = parts.netloc.removesuffix(f":{parts.port}")
    return _key(host, parts.port, parts.path, "&".join(sorted(parts.query.split("&"))))


def _key(host: str, port: int | None, path: str, query: str) -> str:
    labels = ",".join(reversed(_WWW.sub("", host).split(".")))
    return f"{labels}{f':{port}' if port else ''}){path}{'?' if query else ''}{query}"


def _least_escaped(text: str) -> str:
    data = text.encode()
    while (plainer := unquote_to_bytes(data)) != data:
        data = plainer
    return quote(data, safe=_UNESCAPED).lower()


def index_lines(record: WarcRecord, following: WarcRecord, filename: str, offset: int, length: int) -> set[bytes]:
    """The lines for a record that can be replayed. The record that follows it may be its request."""
    kind, url = record.fields.get("WARC-Type"), record.fields.get("WARC-Target-URI", "")
    if kind not in ("response", "revisit", "resource") or not url.startswith(("http://", "https://")):
        return set()
    status, mime = 200, record.fields.get("Content-Type", "")
    if head := record.http()[0]:
        with suppress(ValueError):
            parsed = parse_head(head)
            status, mime = parsed.status, parsed.headers.get("content-type", "")
    entry = {
        "mime": "warc/revisit" if kind == "revisit" else mime.partition(";")[0].strip().lower() or "unk",
        "status": status,
        "digest": record.fields.get("WARC-Payload-Digest") or record.fields.get("WARC-Block-Digest"),
        "length": length,
        "offset": offset,
        "filename": filename,
    }
    if (posted := post_query(following)) is not None:
        entry |= {"method": "POST", "requestBody": posted}
    # With milliseconds, or ReplayWeb.page takes a later capture for the one that a revisit refers to.
    timestamp = re.sub(r"\D", "", record.fields["WARC-Date"])[:17]
    fields = {name: str(value) for name, value in entry.items()}  # pywb writes and expects numbers as strings
    path, mark, query = url.partition("?")
    spellings = {url, path.replace("|", "%7C") + mark + query}  # the second is Chromium's
    return {
        f"{key} {timestamp} {json.dumps({'url': spelling} | fields)}\n".encode()
        for spelling in spellings
        for key in _keys(spelling, posted)
    }


def _keys(url: str, posted: str | None) -> list[str]:
    if posted is None:
        return [index_key(url), _literal_key(url)]
    url += f"{'&' if '?' in url else '?'}__wb_method=POST{'&' * bool(posted)}"
    queries = (posted, unquote_plus(posted))  # pywb unescapes a form's, and no other
    return [*(index_key(url + query[:_LONGEST_POST_QUERY]) for query in queries), _literal_key(url + unquote(posted))]
