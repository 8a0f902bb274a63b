"""Which responses and files are documents, and of which type."""

import re
from typing import NamedTuple

from gossamer.web.charsets import media_type, unicode_codec

HTML, PDF, MARKDOWN, PLAIN = "text/html", "application/pdf", "text/markdown", "text/plain"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
DOCUMENT_TYPES = (PDF, DOCX, MARKDOWN, PLAIN)

_BY_TYPE = {name: name for name in DOCUMENT_TYPES} | {"application/x-pdf": PDF, "text/x-markdown": MARKDOWN}
_BY_SUFFIX = {"pdf": PDF, "docx": DOCX, "md": MARKDOWN, "markdown": MARKDOWN, "txt": PLAIN, "text": PLAIN}
# What servers say of any file that they do not know, or want saved.
_VAGUE = re.compile(r"|\w+/(?:octet-stream|unknown|(?:x-|force-)?download|zip|msword)")
_SCRIPTS = ("", "php", "asp", "aspx", "ashx", "jsp", "cgi", "do")
_SUFFIX = re.compile(r"(?:^|[^/]/)[^/]*\.([a-z]\w{0,7})$")


class Source(NamedTuple):
    kind: str
    data: bytes
    charset: str | None

    @property
    def converted_type(self) -> str:
        return f"{self.kind}; charset=utf-8"


def named_type(url: str, content_type: str) -> str | None:
    """The type of document that a response's head, or failing that its URL, promises."""
    essence = media_type(content_type)[0]
    if essence == PLAIN or _VAGUE.fullmatch(essence):
        return _BY_SUFFIX.get(_suffix(url)) or _BY_TYPE.get(essence)
    return _BY_TYPE.get(essence)


def may_be_document(url: str, content_type: str) -> bool:
    """Whether the body is worth a look. Of a script's nameless download, only the body can tell."""
    is_nameless = _VAGUE.fullmatch(media_type(content_type)[0]) and _suffix(url) in _SCRIPTS
    return bool(is_nameless or named_type(url, content_type))


def source_in(url: str, content_type: str, body: bytes) -> Source | None:
    kind = _type_of(url, content_type, body) if may_be_document(url, content_type) else None
    return Source(kind, body, media_type(content_type)[1]) if kind else None


def _type_of(url: str, content_type: str, body: bytes) -> str | None:
    """The bytes have the last word."""
    if body.lstrip()[:5] == b"%PDF-":
        return PDF
    if body.startswith(b"PK\3\4") and b"word/document" in body:
        return DOCX
    named = named_type(url, content_type)
    is_binary = b"\0" in body[:1024] and not unicode_codec(body)
    return None if named in (PLAIN, MARKDOWN) and is_binary else named


def _suffix(url: str) -> str:
    match = _SUFFIX.search(url.partition("?")[0][-300:].lower())
    return match[1] if match else ""
