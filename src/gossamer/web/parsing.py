"""From a body to its markup: the tree that a browser would build, or a scan of its tags."""

import re

from turbohtml import Document, Element, parse

from gossamer.web.charsets import decode_text, media_type, xml_encoding
from gossamer.web.scan.tags import Scan, scan_html

_XHTML = "application/xhtml+xml"
_UNKNOWN_TYPES = ("", "unknown/unknown", "application/unknown")
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*(?:<!--.*?-->\s*)?<(?:!doctype\s+)?html|<!--"
    r"|<(?:!doctype\s+html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p|meta)[\s>])",
    re.IGNORECASE | re.DOTALL,
)
# In XHTML these can close themselves; an HTML parser would take the rest of the page for their text.
_SELF_CLOSED = re.compile(rb"<(script|style|title|textarea|iframe|noscript|a)(\s[^<>]*)?/>")
_NOSCRIPTS_EXAMINED = 100  # each repair may move most of the page


def is_html(content_type: str, body: bytes | None = None) -> bool:
    """Without a usable type the body decides; until there is one, it may be HTML."""
    essence = media_type(content_type)[0]
    if essence not in _UNKNOWN_TYPES:
        return essence in ("text/html", _XHTML)
    return body is None or _HTML_START.match(decode_text(body[:1024])) is not None


def parse_html(body: bytes, content_type: str) -> Document:
    """The tree a browser would build. The encoding is the BOM's, the header's, the page's own, or else detected."""
    return build_tree(body, content_type, positions=True)


def scan_markup(body: bytes, content_type: str) -> Scan | None:
    """Far cheaper than the tree. None where it cannot vouch for the same answers."""
    return scan_html(*_prepared(body, content_type))


def build_tree(body: bytes, content_type: str, *, positions: bool = False) -> Document:
    body, label = _prepared(body, content_type)
    try:
        document = _parse(body, label, positions)
    except LookupError:
        document = _parse(body, None, positions)
    _close_nested_noscripts(document)
    return document


def _prepared(body: bytes, content_type: str) -> tuple[bytes, str | None]:
    """The markup as HTML, and the label of its encoding unless that is for a meta element to give."""
    essence, label = media_type(content_type)
    if essence == _XHTML:
        body = _SELF_CLOSED.sub(rb"<\1\2></\1>", without_own_dtd(body))
    if label is None and (essence == _XHTML or b"charset" not in body[:1024].lower()):
        label = xml_encoding(body)
    return body, label


def without_own_dtd(xhtml: bytes) -> bytes:
    """A doctype in XML may declare entities, which an HTML parser would take for the body. Lines stay as they are."""
    if subset := re.search(rb"<!DOCTYPE[^>\[]*+(\[.*?\])\s*>", xhtml[:20_000], re.DOTALL):
        return xhtml[: subset.start(1)] + re.sub(rb"[^\r\n]", b" ", subset[1]) + xhtml[subset.end(1) :]
    return xhtml


def _close_nested_noscripts(document: Document) -> None:
    """In a browser the first end tag closes them all, so what follows a nested noscript is shown."""
    for inner in document.find_all("noscript", limit=_NOSCRIPTS_EXAMINED):
        if isinstance(outer := inner.parent, Element) and outer.tag == "noscript":
            outer.insert_after(*inner.next_siblings)


def _parse(body: bytes, label: str | None, positions: bool) -> Document:
    return parse(body, encoding=label, detect_encoding=True, positions=positions, allow_declarative_shadow_roots=False)
