"""Cheap readings of a page's text, for counting and comparing. They make no attempt to find the main article."""

import re

import turbohtml.detect  # noqa: F401  (registers the whatwg-* codecs)
from turbohtml import Document, Element, PlainText

_BARE = PlainText(layout="strict", bullet="", table_cell_separator=" ")
# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces.
_UNSPACED = re.compile("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff])")
_UNSPACED_LEAD_BYTES = b"\xe0\xe1\xe3\xe4\xe5\xe6\xe7\xe8\xe9"


def decoded(body: bytes, document: Document) -> str:
    """The text that the parser read."""
    encoding = (document.encoding or "utf-8").lower()
    return body.decode("utf-8" if encoding == "utf-8" else f"whatwg-{encoding}", "replace").removeprefix("\ufeff")


def visible_text(document: Document) -> str:
    body = document.select_one("body")
    return body.to_text(_BARE) if body else ""


def text_outside(document: Document, regions: list[Element]) -> str:
    """The regions are lifted out and put back, which costs much less than copying the tree."""
    gaps = [(Element("br"), region) for region in regions]
    for gap, region in gaps:
        region.replace_with(gap)
    try:
        return visible_text(document)
    finally:
        for gap, region in reversed(gaps):
            gap.replace_with(region)


def split_words(text: str) -> list[bytes]:
    """Split at white space, into UTF-8. In scripts without spaces, each character counts as a word."""
    data = text.encode(errors="replace")
    if not data.isascii():
        if any(byte in data for byte in _UNSPACED_LEAD_BYTES):
            data = _UNSPACED.sub(r" \1 ", text).encode(errors="replace")
        data = data.replace("\xa0".encode(), b" ")
    return data.split()
