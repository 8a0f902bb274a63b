"""What typed links name, in `<link>` elements and Link headers alike: other pages, feeds and sitemaps."""

import re
from collections.abc import Iterator, Mapping

from gossamer.web.link_header import TypedLink, header_links, header_url
from gossamer.web.markup import refresh_target
from gossamer.web.messages import lines_of
from gossamer.web.scan.tags import AnyElement

QUOTING_TAGS = ("blockquote", "q", "ins", "del")
EMBEDDING_TAGS = {"object": "data", "embed": "src"}

# Left out are those that name this very page (shortlink, amphtml), a service or an asset.
_TO_PAGES = frozenset(
    {
        *("next", "prev", "previous", "first", "last", "up", "start", "top", "home", "index", "contents", "toc"),
        *("chapter", "section", "subsection", "appendix", "glossary", "archives", "help", "search", "about", "author"),
        *("license", "copyright", "privacy-policy", "terms-of-service", "related", "prerender"),
        *("alternate", "canonical"),
    }
)
_PAGE_TYPE = re.compile(r"\s*(?:text/html|application/xhtml\+xml)", re.I)
_FEED_TYPE = re.compile(r"\s*(?:application|text)/(?:(?:rss|atom|rdf)\+xml|feed\+json)", re.I)
_HTML_FILE = re.compile(r"\.x?html?(?:$|[?#])", re.I)
_RESPELLING = re.compile(r"^https?://(?:www\.)?|(?:/index\.\w+|\.html?|/)(?=$|\?)")


def names_a_page(relations: list[str], media_type: str | None) -> bool:
    return not _TO_PAGES.isdisjoint(relations) and "stylesheet" not in relations and is_page_type(media_type)


def is_page_type(media_type: str | None) -> bool:
    return not media_type or _PAGE_TYPE.match(media_type) is not None


def kind_of_list(link: TypedLink) -> str | None:
    """`sitemaps` or `feeds`, if it names either."""
    if "sitemap" in link.relations:
        return "sitemaps"
    return (
        "feeds" if "feed" in link.relations or ("alternate" in link.relations and _FEED_TYPE.match(link.type)) else None
    )


def quoted_or_embedded(element: AnyElement) -> str | None:
    """The source of a quotation or an edit, or the page that an `object` or `embed` shows."""
    if element.tag not in EMBEDDING_TAGS:
        return element.attr("cite")
    target, media_type = element.attr(EMBEDDING_TAGS[element.tag]) or "", element.attr("type")
    return target if (_PAGE_TYPE.match(media_type) if media_type else _HTML_FILE.search(target)) else None


def pages_in_headers(headers: Mapping[str, str]) -> Iterator[str]:
    """As written. They are relative to the response's URL, whatever its `<base>` says."""
    if "link" in headers:
        yield from (link.href for link in header_links(headers["link"]) if names_a_page(link.relations, link.type))
    if "refresh" in headers:
        yield from map(header_url, filter(None, map(refresh_target, lines_of(headers["refresh"]))))


def is_respelling(url: str, other: str) -> bool:
    """Whether they differ only in the scheme, `www.`, and an ending such as `/`, `.html` or `/index.html`."""
    return url == other or _RESPELLING.sub("", url) == _RESPELLING.sub("", other)
