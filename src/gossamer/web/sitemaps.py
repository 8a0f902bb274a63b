"""Read a sitemap in any form that sitemaps.org allows: XML, an index, plain text or a feed, each perhaps gzipped."""

import re

from gossamer.web.charsets import decode_text
from gossamer.web.codings import decode_body
from gossamer.web.feeds import FEED_KINDS, read_json_feed, read_xml_feed
from gossamer.web.loose_xml import XML_START, LooseXml, ascii_based
from gossamer.web.url_listing import MAX_ENTRIES, UrlListing

MAX_SITEMAP_BYTES = 50 * 1024 * 1024  # after decompression, as the protocol says
USUAL_SITEMAP_PATHS = ("/sitemap.xml", "/sitemap_index.xml", "/sitemap.xml.gz", "/sitemap.txt")
USUAL_FEED_PATHS = ("/feed", "/feed.xml", "/rss.xml", "/atom.xml", "/index.xml", "/feed.json")

_KINDS = {"urlset": "sitemap", "sitemapindex": "index", **FEED_KINDS}  # by root element
_GZIP_LAYERS = 2
_TEXT_LINE = re.compile(rb"\S[^\r\n]*")
_ABSOLUTE = re.compile(rb"https?://", re.IGNORECASE)


def read_sitemap(body: bytes, url: str, content_type: str = "") -> UrlListing:
    """Read the sitemap or feed that was fetched from `url`. Its content decides its form, and no content raises."""
    listing = UrlListing()
    body, is_whole = _unpack(body, listing)
    body, encoding = ascii_based(body, content_type)
    if body.startswith(b"{"):
        read_json_feed(decode_text(body, encoding), url, listing)
    elif body.startswith(b"<") or XML_START.search(body, 0, 4096):
        _read_xml(body, encoding, url, listing)
    else:
        _read_text(body if is_whole else body[: body.rfind(b"\n") + 1], encoding, url, listing)
    if listing.kind is None:
        listing.problems[:] = [*listing.problems[: 0 if is_whole else 1], "it is not a sitemap or a feed"]
    if listing.is_full:
        listing.problems.insert(0, f"only the first {MAX_ENTRIES:,} entries were read")
    return listing


def _unpack(body: bytes, listing: UrlListing) -> tuple[bytes, bool]:
    """The body without gzip, and whether it is all there."""
    is_cut, damage = len(body) >= MAX_SITEMAP_BYTES, None
    for _ in range(_GZIP_LAYERS):
        if body.startswith(b"\x1f\x8b"):
            decoded = decode_body(body, "gzip", MAX_SITEMAP_BYTES)
            body, is_cut, damage = decoded.body, is_cut or decoded.cut, damage or decoded.problem
    if is_cut or damage:
        listing.note(damage or f"only the first {MAX_SITEMAP_BYTES:,} bytes were read")
    return body[:MAX_SITEMAP_BYTES], not (is_cut or damage)


def _read_xml(body: bytes, encoding: str | None, url: str, listing: UrlListing) -> None:
    xml = LooseXml(body, encoding)
    listing.kind = _KINDS.get(xml.root.name) if xml.root else None
    if listing.kind is None:
        return
    if stray := xml.stray_ampersand():
        listing.note(stray)
    if listing.kind in FEED_KINDS.values():
        read_xml_feed(xml, url, listing)
    else:
        for node in xml.records("url", "sitemap"):
            if listing.is_full:
                break
            fields = {field.name: field for field in reversed(node.fields) if field.prefix == node.prefix}
            target = fields["loc"].text if "loc" in fields else "" if node.fields else node.text
            when = fields["lastmod"].text if "lastmod" in fields else ""
            listing.add(target, url, when, is_sitemap=node.name == "sitemap" or listing.kind == "index")
    if not xml.is_complete and not listing.is_full:
        listing.problems.insert(0, "the document ends early")


def _read_text(body: bytes, encoding: str | None, url: str, listing: UrlListing) -> None:
    for number, line in enumerate(_TEXT_LINE.finditer(body)):
        if listing.is_full or number > 2 * MAX_ENTRIES:
            listing.is_full = listing.kind is not None
            break
        if _ABSOLUTE.match(line[0]):
            listing.kind = "text"
            listing.add(decode_text(line[0], encoding), url)
        elif not line[0].startswith(b"#"):
            listing.note(f"{decode_text(line[0][:200], encoding)!r} is not a full URL")
