"""A forgiving XML scanner for sitemaps and feeds, which are often ill-formed.

It builds no tree and reads no DTD, so no entity is ever expanded or fetched. Text stays undecoded until it is asked
for, which makes the articles inside a feed nearly free.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from html.entities import html5

from gossamer.web.charsets import decode_text, media_type, unicode_codec, xml_encoding
from gossamer.web.urls import InvalidUrl, normalise

_MAX_DEPTH = 64
_MAX_FIELDS = 200  # of one record
_MAX_TEXT_BYTES = 64 * 1024

XML_START = re.compile(rb"<(?:\?xml|urlset|sitemapindex|rss|feed|rdf:RDF)[\s>]")
_ROOTS = ("urlset", "sitemapindex", "rss", "feed", "rdf", "html")
_CDATA_OR_COMMENT = rb"<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
_TAG = re.compile(
    _CDATA_OR_COMMENT + rb"""|<[?!](?:[^<>"]++|"[^"]{0,2000}+")*+"""
    rb"""|</(?P<ended>[\w.:-]{1,100}+)[^<>]*+>"""
    rb"""|<(?P<name>[A-Za-z_][\w.:-]{0,99}+)(?P<rest>(?:[^<>"']++|"[^<"]*+"|'[^<']*+'|["'])*+)>"""
    rb"""(?:(?<!/>)(?P<leaf>[^<]*+)</(?P=name)>)?""",  # most elements hold only text, and take one step
    re.DOTALL,
)
_TEXT_PIECE = re.compile(_CDATA_OR_COMMENT + rb"|(?P<plain>[^<]+)", re.DOTALL)
_ATTRIBUTE = re.compile(r"""(?<!\S)([\w.:-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_REFERENCE = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|(\w+));")
_NOT_XML_REFERENCE = re.compile(
    _CDATA_OR_COMMENT + rb"|(?P<stray>&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)\w{0,20};?)", re.DOTALL
)


def ascii_based(body: bytes, content_type: str) -> tuple[bytes, str | None]:
    """A document in an encoding that extends ASCII, and the label of that encoding."""
    if codec := unicode_codec(body):
        return body.decode(codec, "replace").encode(errors="replace").lstrip(), "utf-8"
    return body.lstrip(), media_type(content_type)[1] or xml_encoding(body.lstrip())


class Node:
    """An element. `fields` are its children, kept only for the elements that the caller named as records."""

    __slots__ = ("_base", "_data", "_encoding", "_rest", "end", "fields", "name", "parent", "prefix", "start")

    def __init__(self, data: bytes, encoding: str | None, tag: re.Match[bytes], parent: "Node | None") -> None:
        self._data, self._encoding, self._rest = data, encoding, tag["rest"]
        prefix, _, name = tag["name"].decode().lower().rpartition(":")
        self.prefix: str = prefix
        self.name: str = name
        self.parent = parent
        self._base: str | None = None
        self.start, self.end = tag.span("leaf") if tag["leaf"] is not None else (tag.end(), tag.end())
        self.fields: list[Node] = []

    @property
    def text(self) -> str:
        return self._text(self._data[self.start : min(self.end, self.start + _MAX_TEXT_BYTES)])

    @property
    def html(self) -> str:
        """All of the content as HTML, whether that is escaped, in CDATA or written as child elements."""
        content = self._data[self.start : self.end]
        has_children = any(tag["name"] for tag in _TAG.finditer(content))
        return self._decode(content) if has_children else self._text(content)

    def text_of(self, name: str) -> str:
        """That of the first element with this name inside."""
        inside = LooseXml(self._data[self.start : self.end], self._encoding)
        return next((node.text for node in inside.records(name)), "")

    def _text(self, content: bytes) -> str:
        if b"<" not in content:
            return _unescape(self._decode(content)).strip()
        pieces = _TEXT_PIECE.finditer(content)
        return "".join(
            self._decode(p["cdata"] or b"") or _unescape(self._decode(p["plain"] or b"")) for p in pieces
        ).strip()

    def attribute(self, name: str) -> str | None:
        for key, *value in _ATTRIBUTE.findall(self._decode(self._rest[:_MAX_TEXT_BYTES])):
            if key.lower() == name:
                return _unescape("".join(value)).strip()
        return None

    def base(self, url: str) -> str:
        """What `xml:base` makes of the document's URL here."""
        if self._base is None:
            self._base = self.parent.base(url) if self.parent else url
            if b"xml:base" in self._rest:
                with suppress(InvalidUrl):
                    self._base = normalise(self.attribute("xml:base") or "", self._base)
        return self._base

    def _decode(self, raw: bytes) -> str:
        return raw.decode() if raw.isascii() else decode_text(raw, self._encoding)


class LooseXml:
    """`data` is in an encoding that extends ASCII."""

    def __init__(self, data: bytes, encoding: str | None) -> None:
        self._data, self._encoding = data, encoding
        self.root = self._first_element()
        # A script's warnings may stand before the document.
        if self.root and self.root.name not in _ROOTS and (start := XML_START.search(data, 1, 4096)):
            self._data = data[start.start() :]
            self.root = self._first_element()
        self.is_complete = False  # known once `records` has been read to its end

    def _first_element(self) -> Node | None:
        first = next((tag for tag in _TAG.finditer(self._data) if tag["name"]), None)
        return Node(self._data, self._encoding, first, None) if first else None

    def records(self, *names: str) -> Iterator[Node]:
        """The outermost elements with these local names, each with its children. One left unfinished is dropped."""
        stack: list[Node] = []
        record: Node | None = None
        for tag in _TAG.finditer(self._data):
            if tag["ended"]:
                prefix, _, name = tag["ended"].decode().lower().rpartition(":")
                closed = _close(stack, prefix, name, tag.start())
                self.is_complete |= bool(closed) and not stack
                if record and record in closed:
                    yield record
                    record = None
            if not tag["name"]:
                continue
            node = Node(self._data, self._encoding, tag, stack[-1] if stack else None)
            is_record = (
                node.name in names and self.root is not None and node.prefix in ("", "atom", "rss", self.root.prefix)
            )
            if is_record and record and node.parent is record and node.name == record.name:
                _close(stack, record.prefix, record.name, tag.start())  # its end tag was forgotten
                yield record
                node.parent, record = record.parent, None
            if record and node.parent is record and len(record.fields) < _MAX_FIELDS:
                record.fields.append(node)
            if tag["leaf"] is not None or tag["rest"].endswith(b"/"):
                self.is_complete |= not stack
            elif len(stack) < _MAX_DEPTH:
                stack.append(node)
            if is_record and not record:
                if stack and stack[-1] is node:
                    record = node
                else:
                    yield node

    def stray_ampersand(self, lines_before: int = 0) -> str | None:
        """The first `&` that XML does not allow, described."""
        if b"&" not in self._data:
            return None
        stray = next((match for match in _NOT_XML_REFERENCE.finditer(self._data) if match["stray"]), None)
        if stray is None:
            return None
        line = self._data.count(b"\n", 0, stray.start()) + lines_before + 1
        return f"line {line}: {stray['stray'].decode()!r} is not well-formed XML"


def _close(stack: list[Node], prefix: str, name: str, position: int) -> list[Node]:
    """End the innermost open element of that name, and all inside it. A stray end tag ends nothing."""
    for depth in range(len(stack) - 1, -1, -1):
        if stack[depth].name == name and stack[depth].prefix == prefix:
            closed = stack[depth:]
            del stack[depth:]
            for node in closed:
                node.end = position
            return closed
    return []


def _unescape(text: str) -> str:
    """HTML's entities are understood too, but only with their semicolon: `&copy=1` is a query parameter."""
    if "&" not in text:
        return text
    return _REFERENCE.sub(lambda match: html5.get(f"{match[1]};", match[0]) if match[1] else unescape(match[0]), text)
