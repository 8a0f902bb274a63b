"""Answers that are data and not HTML: JSON, XML and plain text."""

from collections.abc import Mapping
from contextlib import suppress
from html import escape

from turbohtml import Document, HTMLParseError, parse, parse_xml

from gossamer.web.charsets import decode_text, media_type, xml_encoding
from gossamer.web.html import PageReading
from gossamer.web.link_header import header_links
from gossamer.web.resolver import resolve_all


def is_json(content_type: str) -> bool:
    return media_type(content_type)[0].endswith(("/json", "+json"))


def is_xml(content_type: str) -> bool:
    essence = media_type(content_type)[0]
    return essence.endswith(("/xml", "+xml")) and essence != "application/xhtml+xml"


def is_data(content_type: str) -> bool:
    return is_json(content_type) or is_xml(content_type) or media_type(content_type)[0].startswith("text/")


def data_text(body: bytes, content_type: str) -> str:
    return decode_text(body, media_type(content_type)[1] or xml_encoding(body))


def data_tree(body: bytes, content_type: str) -> Document | None:
    """JSON as a browser shows it, and XML as it is. None for anything else, which the HTML parser takes."""
    if is_json(content_type):
        return parse(f"<!doctype html><pre>{escape(data_text(body, content_type), quote=False)}</pre>")
    if is_xml(content_type):
        with suppress(HTMLParseError):
            return parse_xml(data_text(body, content_type))
    return None


def next_in_headers(headers: Mapping[str, str], url: str) -> list[str]:
    named = (link.href for link in header_links(headers.get("link", "")) if "next" in link.relations)
    return resolve_all(named, url, "utf-8").urls


def read_json(body: bytes, url: str, content_type: str, headers: Mapping[str, str]) -> PageReading:
    """Its only link is the next page."""
    document = data_tree(body, content_type)
    assert document is not None
    return PageReading(document, body, links=next_in_headers(headers, url))
