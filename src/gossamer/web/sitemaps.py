"""Read a sitemap in any form that sitemaps.org allows: XML, an index, plain text or a feed, each perhaps gzipped.

An llms.txt is one too.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import chain

from gossamer.web.charsets import decode_text, unicode_codec
from gossamer.web.codings import Inflater
from gossamer.web.feeds import FEED_KINDS, read_json_feed, read_xml_feed, relation
from gossamer.web.llms_txt import is_llms_txt, read_llms_txt
from gossamer.web.loose_xml import XML_START, LooseXml, ascii_based
from gossamer.web.relations import is_page_type
from gossamer.web.url_listing import BYTES_PER_ENTRY, MAX_SITEMAP_BYTES, UrlListing

_KINDS = {"urlset": "sitemap", "sitemapindex": "index", **FEED_KINDS}  # by root element
_RECORDS = {"sitemap": "url", "index": "sitemap"}
_GZIP = b"\x1f\x8b"
_PART_BYTES = 1024 * 1024
_TEXT_LINE = re.compile(rb"\S[^\r\n]*")
_ABSOLUTE = re.compile(rb"https?://", re.IGNORECASE)
_MARKUP = re.compile(rb"<(?!!--)|{")
_JSON_FEED = re.compile(rb'"version"\s*:\s*"[^"]{0,20}jsonfeed')


def read_sitemap(
    body: bytes, url: str, content_type: str = "", limit: int = MAX_SITEMAP_BYTES, *, is_whole: bool = True
) -> UrlListing:
    """Read the sitemap or feed that was fetched from `url`. Its content decides its form, and no content raises.

    At most `limit` bytes of it are read. A gzipped sitemap is unpacked and read a part at a time.
    """
    listing = UrlListing(limit // BYTES_PER_ENTRY)
    if not is_whole:
        listing.break_off("its download was cut short")
    pieces = _unpacked(body, limit, listing)
    head = next(pieces, b"")
    if head.startswith(BOM_UTF8):
        head, content_type = head[len(BOM_UTF8) :], "text/plain; charset=utf-8"
    if unicode_codec(head) or head.isspace():
        head = b"".join([head, *pieces])
    head, encoding = ascii_based(head, content_type)
    if is_llms_txt(url) and not _MARKUP.match(head):
        lines = _lines(_parts(chain([head], pieces), b"\n"), listing)
        read_llms_txt((decode_text(line, encoding) for line in lines), url, listing)
    elif head.startswith(b"{"):
        read_json_feed(decode_text(b"".join([head, *pieces]), encoding), url, listing)
        if listing.kind is None and _JSON_FEED.search(head, 0, 4096):
            listing.kind = "json"
            listing.break_off("the document ends early, or is not valid JSON")
    elif head.startswith(b"<") or XML_START.search(head, 0, 4096):
        _read_xml(head, pieces, encoding, url, listing)
    else:
        _read_text(_parts(chain([head], pieces), b"\n"), encoding, url, listing)
    if listing.kind is None:
        listing.problems[:] = [*listing.problems[: listing.is_cut or listing.is_full], "it is not a sitemap or a feed"]
    return listing


def _unpacked(body: bytes, limit: int, listing: UrlListing) -> Iterator[bytes]:
    """The body without gzip, which a server may have applied twice."""
    if not body.startswith(_GZIP):
        if len(body) > limit:
            listing.fill_up(f"{limit:,} bytes")
        yield body[:limit]
        return
    streams = [Inflater(body, limit, _PART_BYTES)]
    pieces = iter(streams[0])
    first = next(pieces, b"")
    if first.startswith(_GZIP):
        streams.append(Inflater(b"".join([first, *pieces]), limit, _PART_BYTES))
    yield from chain([first], pieces) if len(streams) == 1 else streams[1]
    for each in streams:
        if each.cut:
            listing.fill_up(f"{limit:,} bytes")
        elif each.problem:
            listing.break_off(each.problem)


def _parts(pieces: Iterable[bytes], ending: bytes) -> Iterator[bytes]:
    """The same bytes, divided only after an `ending` that stands in no comment or CDATA section."""
    held: list[bytes] = []
    size, enough = 0, _PART_BYTES
    for piece in pieces:
        if size >= enough:
            pending = b"".join(held)
            end = pending.rfind(ending) + len(ending) if ending in pending else 0
            if end and not _is_quoted(pending, end):
                yield pending[:end]
                pending = pending[end:]
            held, size, enough = [pending], len(pending), max(_PART_BYTES, 2 * len(pending))
        held.append(piece)
        size += len(piece)
    yield b"".join(held)


def _is_quoted(data: bytes, end: int) -> bool:
    marks = ((b"<!--", b"-->"), (b"<![CDATA[", b"]]>"))
    return any(data.rfind(opening, 0, end) > data.rfind(closing, 0, end) for opening, closing in marks)


def _read_xml(head: bytes, rest: Iterator[bytes], encoding: str | None, url: str, listing: UrlListing) -> None:
    root = LooseXml(head, encoding).root
    listing.kind = _KINDS.get(root.name) if root else None
    if root is None or listing.kind is None:
        return
    prefix, record = f"{root.prefix}:" if root.prefix else "", _RECORDS.get(listing.kind)
    parts = _parts(chain([head], rest), f"</{prefix}{record}>".encode()) if record else [b"".join([head, *rest])]
    opening, lines_before, stray = b"", 0, None
    for part in parts:
        xml = LooseXml(opening + part, encoding)
        if not stray and (stray := xml.stray_ampersand(lines_before)):
            listing.note(stray)
        (_read_entries if record else read_xml_feed)(xml, url, listing)
        if listing.is_full:
            return
        opening, lines_before = f"<{prefix}{root.name}>".encode(), lines_before + part.count(b"\n")
    if not xml.is_complete:
        listing.break_off("the document ends early")


def _read_entries(xml: LooseXml, url: str, listing: UrlListing) -> None:
    for node in xml.records("url", "sitemap"):
        if not listing.has_room:
            break
        fields = {field.name: field for field in reversed(node.fields) if field.prefix == node.prefix}
        target = fields["loc"].text if "loc" in fields else "" if node.fields else node.text
        when = fields["lastmod"].text if "lastmod" in fields else ""
        listing.add(target, url, when, is_sitemap=node.name == "sitemap" or listing.kind == "index")
        for link in node.fields:
            if link.name == "link" and relation(link) == "alternate" and is_page_type(link.attribute("type")):
                listing.add_alternate(link.attribute("href") or "", url)


def _lines(parts: Iterable[bytes], listing: UrlListing) -> Iterator[bytes]:
    for part in parts:
        is_partial = listing.is_cut or listing.is_full  # known only by the last part, whose last line may be half
        end = part.rfind(b"\n") + 1 if is_partial else len(part)
        yield from (line[0] for line in _TEXT_LINE.finditer(part, 0, end))


def _read_text(parts: Iterable[bytes], encoding: str | None, url: str, listing: UrlListing) -> None:
    others = 0
    for line in _lines(parts, listing):
        if others > listing.most_entries:
            listing.fill_up(f"{listing.most_entries:,} lines that are no URLs")
        if not listing.has_room or others > listing.most_entries:
            return
        if _ABSOLUTE.match(line):
            listing.kind = "text"
            listing.add(decode_text(line, encoding), url)
            continue
        others += 1
        if not line.startswith(b"#"):
            listing.note(f"{decode_text(line[:200], encoding)!r} is not a full URL")
