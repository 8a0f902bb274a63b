"""A URL's stored body, with what a browser needs to show it as text or to save it."""

import mimetypes
import re
from email.message import Message
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from gossamer.output.page_files import safe_name
from gossamer.reports.look_up import look_up
from gossamer.reports.why import stored_body
from gossamer.store.reader import CrawlReader
from gossamer.web.charsets import decode_text, media_type, xml_encoding
from gossamer.web.css import declared_charset
from gossamer.web.parsing import is_html, parse_html

_TEXTUAL = re.compile(r"text/.*|.*[/+](xml|json|(x-)?(java|ecma)script)")
_SUFFIX = re.compile(r"(\.\w{1,8})?$", re.ASCII)
_OF_SERVER_SCRIPTS = (".php", ".asp", ".aspx", ".jsp", ".cgi", ".cfm")


class StoredFile(NamedTuple):
    data: bytes
    charset: str | None  # None if it is not text
    name: str


def is_text(content_type: str) -> bool:
    return bool(_TEXTUAL.fullmatch(media_type(content_type)[0]))


def stored_file(reader: CrawlReader, url: str) -> StoredFile:
    data, content_type = stored_body(reader, url)
    shard, row, capture = reader.redirect_chain(look_up(reader, url))[-1]
    assert capture
    disposition = reader.shards[shard].response(capture)[0].get("content-disposition", "")
    return StoredFile(data, _charset(data, content_type), _name(row.url, content_type, disposition))


def _charset(data: bytes, content_type: str) -> str | None:
    """As plain text, a body's own declaration no longer counts, so the header has to repeat it."""
    if is_html(content_type, data):
        return parse_html(data, content_type).encoding or "utf-8"
    if not is_text(content_type):
        return None
    label = media_type(content_type)[1] or xml_encoding(data) or declared_charset(data)
    if label and re.fullmatch(r"[\w.:-]{1,40}", label, re.ASCII):
        return label
    return "utf-8" if decode_text(data) == data.decode("utf-8-sig", "replace") else "windows-1252"


def _name(url: str, content_type: str, disposition: str) -> str:
    """The site's own name for it, else the end of its address."""
    header = Message()
    header["Content-Disposition"] = decode_text(disposition.encode("latin-1", "replace"))
    name = header.get_filename() or unquote(urlsplit(url).path.rstrip("/"))
    stem, suffix, *_ = _SUFFIX.split(re.split(r"[/\\]", name)[-1], maxsplit=1)
    if not suffix or suffix.lower() in _OF_SERVER_SCRIPTS:
        suffix = mimetypes.guess_extension(media_type(content_type)[0]) or ""
    return safe_name(stem or "index") + suffix
