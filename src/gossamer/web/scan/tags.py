"""Scans a page, or says that only the full parser can tell what it holds."""

import codecs
from functools import lru_cache
from typing import TYPE_CHECKING, TypeGuard

from turbohtml import Document, Element, parse, tokenize

try:
    from gossamer.web.scan._tags import Scan, Tag, scan
except ImportError:
    if not TYPE_CHECKING:
        Scan = Tag = type("Tag", (), {})

        def scan(*_):
            return None


__all__ = ["AnyElement", "Markup", "Scan", "Tag", "is_element", "scan_html"]

# Code that takes these keeps to what `Tag` offers.
Markup = Document | Scan
AnyElement = Element | Tag

_ESCAPE = b"\x1b"  # with which ISO-2022-JP gives ASCII bytes other meanings
_UNLIKE_ASCII = ("UTF-16LE", "UTF-16BE", "replacement")
_PRESCANNED, _SHORT = 1024, 200


def is_element(node: object) -> TypeGuard[AnyElement]:
    return isinstance(node, AnyElement)


def scan_html(body: bytes, label: str | None) -> Scan | None:
    """`label` is the encoding's, if something other than the markup names it."""
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None
    if body.startswith(codecs.BOM_UTF8):
        body, label = body[3:], "utf-8"
    if (page := scan(body, _decode, _is_quirky)) is None:
        return None
    encoding = (label and _encoding_called(label)) or _declared(page, body)
    if encoding != "UTF-8":
        if not encoding or encoding in _UNLIKE_ASCII or _ESCAPE in body:
            return None
        if not body.isascii():
            import turbohtml.detect  # noqa: F401  (registers the whatwg-* codecs)

            page = scan(body.decode(f"whatwg-{encoding.lower()}", "replace").encode(), _decode, _is_quirky)
    if page:
        page.encoding = encoding
    return page


def _declared(page: Scan, body: bytes) -> str | None:
    """The encoding that the parser would settle on, unless it would have to guess."""
    metas = [meta.markup for meta in page.select("meta[charset], meta[http-equiv]")[:20]]
    before = body[: min(body.find(metas[0]), _PRESCANNED) if metas else _PRESCANNED]
    if b"charset" in before.lower():  # in a script or a comment, where it may mislead the first reading
        return None
    if metas and (encoding := _encoding_in(b"".join(metas)[:_PRESCANNED])):
        return encoding
    if any(b"charset" in meta.markup.lower() for meta in page.select("meta")) or body.startswith(b"<?xml"):
        return None
    try:
        return _encoding_in(b"", guess=True) if len(body.decode()) == len(body) else "UTF-8"
    except UnicodeDecodeError:
        return None


@lru_cache(maxsize=64)
def _encoding_in(metas: bytes, guess: bool = False) -> str | None:
    document = parse(metas, detect_encoding=True)
    return document.encoding if guess or document.encoding_confidence == "certain" else None


@lru_cache(maxsize=64)
def _encoding_called(label: str) -> str | None:
    try:
        return parse(b"", encoding=label).encoding
    except LookupError:
        return None


@lru_cache(maxsize=16)
def _is_quirky(doctype: bytes) -> bool:
    return parse(doctype + b"<p><table>").select_one("p > table") is not None


def _decode(text: str, place: str) -> str:
    """Line breaks and character references, as the tokenizer reads them in that place."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if place == "raw" or "&" not in text:
        return text
    if text.count("&") == text.count("&amp;"):
        return text.replace("&amp;", "&")
    return (_remembered if len(text) <= _SHORT else _with_references)(text, place)


def _with_references(text: str, place: str) -> str:
    if place == "text":
        return "".join([token.data or "" for token in tokenize(text.replace("<", "&lt;"))])
    return next(iter(tokenize('<a b="' + text.replace('"', "&quot;") + '">'))).attr("b") or ""


_remembered = lru_cache(maxsize=1024)(_with_references)
