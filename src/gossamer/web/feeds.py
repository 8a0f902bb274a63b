"""The pages that a feed announces: RSS 0.9 to 2.0, Atom (RFC 4287, paged by RFC 5005) and JSON Feed."""

import json
from collections.abc import Iterator
from typing import Any

from gossamer.web.loose_xml import LooseXml, Node
from gossamer.web.relations import is_page_type
from gossamer.web.url_listing import UrlListing

FEED_KINDS = {"rss": "rss", "rdf": "rss", "feed": "atom"}  # by root element

_DATE_FIELDS = ("updated", "modified", "pubdate", "published", "issued", "date")  # the best first
_FURTHER_PAGES = ("prev-archive", "next", "next-archive", "previous", "prev")  # those to older entries first
_ABSOLUTE = ("http://", "https://")


def is_feed(listing: UrlListing) -> bool:
    return listing.kind in (*FEED_KINDS.values(), "json")


def read_xml_feed(xml: LooseXml, url: str, listing: UrlListing) -> None:
    further: dict[str, Node] = {}
    for node in xml.records("item", "entry", "link"):
        if not listing.has_room:
            break
        if node.name != "link":
            target, holder = page_of(node)
            listing.add(target, holder.base(url), first_text(node, *_DATE_FIELDS))
            for other, holder in _other_pages(node, target):
                listing.add_alternate(other, holder.base(url))
        elif relation(node) in _FURTHER_PAGES:
            further.setdefault(relation(node), node)
    for node in filter(None, map(further.get, _FURTHER_PAGES)):
        listing.add(node.attribute("href") or "", node.base(url), is_sitemap=True)


def first_text(item: Node, *names: str) -> str:
    return next(filter(None, (field.text for name in names for field in item.fields if field.name == name)), "")


def relation(link: Node) -> str:
    return (link.attribute("rel") or "alternate").lower().removeprefix("http://www.iana.org/assignments/relation/")


def _preference(link: Node) -> tuple[int, bool]:
    media = link.attribute("type")
    return 1 if not media else 0 if "html" in media else 2, bool(link.prefix)


def page_of(item: Node) -> tuple[str, Node]:
    """The entry's own page as written, and the element that names it. Enclosures and `self` links are not it."""
    for field in item.fields:
        if field.name == "origlink" and field.text:  # where a feed service keeps the link that it wrapped
            return field.text, field
    for link in sorted(_alternates(item), key=_preference):
        if target := link.attribute("href") or link.text:
            return target, link
    for field in item.fields:
        if _is_permalink(field):
            return field.text, field
        if field.name == "content" and "html" in (field.attribute("type") or "") and (src := field.attribute("src")):
            return src, field
    return item.attribute("rdf:about") or "", item


def _other_pages(item: Node, own: str) -> Iterator[tuple[str, Node]]:
    """Its translations, and its permalink if its link leads to another host: to what it discusses, or to a service."""
    for link in _alternates(item):
        href = link.attribute("href")
        if href and href != own and link.attribute("hreflang") and is_page_type(link.attribute("type")):
            yield href, link
    for field in item.fields:
        if _is_permalink(field) and own.startswith(_ABSOLUTE) and field.text.split("/")[2:3] != own.split("/")[2:3]:
            yield field.text, field


def _alternates(item: Node) -> list[Node]:
    return [field for field in item.fields if field.name == "link" and relation(field) == "alternate"]


def _is_permalink(field: Node) -> bool:
    """A guid is one unless it says not, but many that stay silent are mere numbers."""
    is_claimed = field.name == "guid" and (field.attribute("ispermalink") or "").lower() != "false"
    return is_claimed and field.text.startswith((*_ABSOLUTE, "/"))


def read_json_feed(text: str, url: str, listing: UrlListing) -> None:
    try:
        feed = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return
    if (
        not isinstance(feed, dict)
        or "jsonfeed" not in _text(feed, "version")
        or not isinstance(feed.get("items"), list)
    ):
        return
    listing.kind = "json"
    for item in feed["items"]:
        if not listing.has_room:
            break
        permalink = _text(item, "id") if _text(item, "id").startswith(_ABSOLUTE) else ""
        listing.add(_text(item, "url") or permalink, url, _text(item, "date_modified") or _text(item, "date_published"))
    if following := _text(feed, "next_url"):
        listing.add(following, url, is_sitemap=True)


def _text(item: Any, key: str) -> str:
    value = item.get(key) if isinstance(item, dict) else None
    return value.strip() if isinstance(value, str) else ""
