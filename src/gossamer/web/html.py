"""Read a fetched page: one pass gives everything that steering a crawl needs."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Document

from gossamer.web.link_header import TypedLink, header_links
from gossamer.web.markup import (
    LINK_TAGS,
    base_url,
    is_foreign,
    is_inert,
    link_target,
    link_targets,
    loaded_by,
    related,
)
from gossamer.web.messages import lines_of
from gossamer.web.parsing import build_tree, scan_markup
from gossamer.web.relations import (
    EMBEDDING_TAGS,
    QUOTING_TAGS,
    is_respelling,
    kind_of_list,
    names_a_page,
    pages_in_headers,
    quoted_or_embedded,
)
from gossamer.web.resolver import resolve_all
from gossamer.web.route_links import linked_routes
from gossamer.web.routes import document_of, route_in, with_route
from gossamer.web.scan.tags import AnyElement, Markup
from gossamer.web.shells import has_empty_root, is_empty_shell
from gossamer.web.urls import MAX_URL_LENGTH, origin_of
from gossamer.web.visibility import Visibility

MAX_LINKS = 50_000  # distinct ones on a page; as many as a sitemap may list
MAX_TITLE_LENGTH = 1000

_ROUTE_MARK = re.compile("#[/!]")
_POINTING_TAGS = (*QUOTING_TAGS, *EMBEDDING_TAGS)
_NOTABLE = ", ".join(("link[rel]", "base", *_POINTING_TAGS))
_FEW = 8
_MOST_LINKS_OF_A_SHELL = 10
_VALUED_DIRECTIVES = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_OUR_NAMES = ("robots", "gossamer")


@dataclass(slots=True)
class PageReading:
    markup: Markup
    source: bytes
    content_type: str = ""
    title: str = ""
    links: list[str] = field(default_factory=list)  # distinct, normalised, in document order
    invalid: list[str] = field(default_factory=list)  # as written
    hrefs: list[str] = field(default_factory=list)  # every link, as written
    targets: dict[str, str] = field(default_factory=dict)  # from each href, cut at its "#", to its URL
    honeypots: set[str] = field(default_factory=set)  # those of `links` that are only ever hidden and nofollow
    discouraged: set[str] = field(default_factory=set)  # those of `links` that are only ever nofollow
    canonical: str | None = None  # the first that the markup names, or else the Link header
    declared: list[str] = field(default_factory=list)  # pages that it names by other means than its `links`
    assets: list[str] = field(default_factory=list)
    noindex: bool = False
    nofollow: bool = False
    empty_shell: bool = False
    links_cut: int = 0

    @property
    def document(self) -> Document:
        """The tree, which is built now if a scan has served so far."""
        if not isinstance(self.markup, Document):
            self.markup = build_tree(self.source, self.content_type)
        return self.markup

    @property
    def followed(self) -> list[str]:
        return [url for url in self.links if url not in self.honeypots]

    def may_spell(self, word: bytes) -> bool:
        """Whether the markup holds an ASCII word: far cheaper to ask than a search of the tree that finds nothing."""
        return word in self.source or (self.markup.encoding or "").upper().startswith("UTF-16")


def read_page(
    body: bytes, url: str, content_type: str, *, headers: Mapping[str, str] | None = None, assets: bool = False
) -> PageReading:
    """Read the page at a normalised URL. Its assets are listed only if `assets` is true."""
    markup = scan_markup(body, content_type) or build_tree(body, content_type)
    return read_document(markup, body, url, headers or {}, assets, content_type)


class Head(NamedTuple):
    title: str
    noindex: bool
    nofollow: bool


def read_head(document: Markup, headers: Mapping[str, str]) -> Head:
    """What a page says of itself, without the cost of its links."""
    title, directives = None, _directives_in(headers)
    for element in document.select("title, meta[name]"):
        if element.tag == "title":
            if title is None and not is_foreign(element) and not is_inert(element):
                title = element.text
        elif (element.attr("name") or "").strip().lower() in _OUR_NAMES and element.attr("http-equiv") is None:
            content = "" if is_inert(element) else element.attr("content") or ""
            directives += re.findall(r"[\w:-]+(?:(?<=:)\s*\w+)?", content.lower())
    denied = ("noindex", "nofollow") if "none" in directives else directives
    return Head(" ".join((title or "").split())[:MAX_TITLE_LENGTH], "noindex" in denied, "nofollow" in denied)


def read_document(
    document: Markup, body: bytes, url: str, headers: Mapping[str, str], assets: bool = False, content_type: str = ""
) -> PageReading:
    page = PageReading(document, body, content_type)
    page.title, page.noindex, page.nofollow = read_head(document, headers)
    base = canonical = None
    pointers: list[tuple[AnyElement, str]] = []
    for element in document.select(_NOTABLE):
        tag = element.tag
        if tag == "link":
            rel = element.attr("rel")
            if rel and rel != "stylesheet" and (href := element.attr("href")):
                is_page, is_canonical = _meaning_of(rel, element.attr("type"))
                if is_page:
                    pointers.append((element, href))
                if is_canonical and not canonical and not is_inert(element):
                    canonical = href
        elif tag in _POINTING_TAGS:
            if href := quoted_or_embedded(element):
                pointers.append((element, href))
        elif tag == "base":
            base = base or base_url(document, url)

    base, encoding = base or url, document.encoding or "utf-8"
    hrefs = page.hrefs = link_targets(document)
    links, invalid, page.targets = resolve_all(hrefs, base, encoding)
    routes_elsewhere: list[str] = []
    if _ROUTE_MARK.search("".join(hrefs)):
        links, routes_elsewhere = _with_routes(page, url, hrefs, links)
    page.links = links[:MAX_LINKS]
    page.invalid = [href[: MAX_URL_LENGTH + 1] for href in invalid[:MAX_LINKS]]  # still visibly too long
    page.links_cut = len(links) + len(invalid) - len(page.links) - len(page.invalid)
    if marked := related(document, "a[rel]", "nofollow"):
        page.discouraged = _only_from(marked, hrefs, page.targets)
        visibility = Visibility()
        page.honeypots = _only_from([link for link in marked if visibility.is_hidden(link)], hrefs, page.targets)
    page.canonical = _canonical(canonical, base, encoding, url, headers)
    unlinked = (href for element, href in pointers if href not in page.targets and not is_inert(element))
    if (others := list(unlinked)) or "link" in headers or "refresh" in headers:
        page.declared = _beside_links(page, url, resolve_all(others, base, encoding).urls + header_pages(headers, url))
    page.declared += routes_elsewhere[:MAX_LINKS]
    # A scan's text comes in smaller pieces, so it may count for less.
    page.empty_shell = is_shell(document, len(links)) and is_shell(page.document, len(links))
    if assets:
        page.assets = resolve_all(loaded_by(document), base, encoding).urls[:MAX_LINKS]
    return page


@lru_cache(maxsize=256)
def _meaning_of(rel: str, media_type: str | None) -> tuple[bool, bool]:
    """Whether a `<link>` names a page, and whether that is the canonical one."""
    return names_a_page(relations := rel.lower().split(), media_type), "canonical" in relations


def is_shell(document: Markup, links: int) -> bool:
    return (links <= _MOST_LINKS_OF_A_SHELL and is_empty_shell(document)) or has_empty_root(document)


def _with_routes(page: PageReading, url: str, hrefs: list[str], links: list[str]) -> tuple[list[str], list[str]]:
    """The links with the routes of the page's own origin; and other origins' routes, which are no edges."""
    routes, origin, own = linked_routes(page.document, url, hrefs, page.targets), origin_of(url) + "/", document_of(url)
    if own != url and all(route_in(href) for href in hrefs if page.targets.get(document_of(href)) == own):
        links = [link for link in links if link != own]  # from one route to another is no link to the home page
    here = (route for route in routes if route.startswith(origin))
    return list(dict.fromkeys([*links, *here])), [route for route in routes if not route.startswith(origin)]


def canonical_of(document: Document, url: str, headers: Mapping[str, str]) -> str | None:
    """What `read_document` gives as `canonical`, without the cost of the links."""
    hrefs = (link.attr("href") for link in related(document, "link[rel]", "canonical") if not is_inert(link))
    return _canonical(
        next(filter(None, hrefs), None), base_url(document, url), document.encoding or "utf-8", url, headers
    )


def _canonical(href: str | None, base: str, encoding: str, url: str, headers: Mapping[str, str]) -> str | None:
    named = resolve_all([href], base, encoding).urls if href else []
    if not named and "link" in headers:
        sent = (link.href for link in header_links(headers["link"]) if "canonical" in link.relations)
        named = resolve_all(sent, url, "utf-8").urls
    if named and "#" in url:  # all routes share one document, and with it a canonical link that is not theirs
        return with_route(named[0], href) if href and route_in(href) else None
    return named[0] if named else None


def header_pages(headers: Mapping[str, str], url: str) -> list[str]:
    """The pages that a response's Link and Refresh headers name."""
    return resolve_all(pages_in_headers(headers), url, "utf-8").urls


def _beside_links(page: PageReading, url: str, named: list[str]) -> list[str]:
    """A canonical URL that only respells the page's own would cost a request for every page, and give nothing."""
    others = [each for each in named if each != url and (each != page.canonical or not is_respelling(each, url))]
    linked = set(page.links) if others else ()
    return [each for each in dict.fromkeys(others) if each not in linked][:MAX_LINKS]


def page_feeds(
    document: Markup, url: str, only: str | None = None, headers: Mapping[str, str] | None = None
) -> list[str]:
    """The feeds and sitemaps that a page announces, or `only` its "feeds" or "sitemaps"."""

    def wanted(links: Iterable[TypedLink]) -> list[str]:
        return [link.href for link in links if link.href and (kind := kind_of_list(link)) and only in (None, kind)]

    hrefs = wanted(map(_typed_link, document.select("link[rel], a[type]")))
    urls = resolve_all(hrefs, base_url(document, url), document.encoding or "utf-8").urls if hrefs else []
    if headers and "link" in headers:
        urls += resolve_all(wanted(header_links(headers["link"])), url, "utf-8").urls
    return urls[:MAX_LINKS]


def _typed_link(element: AnyElement) -> TypedLink:
    relations = (element.attr("rel") or "").lower().split() if element.tag == "link" else ["alternate"]
    return TypedLink(element.attr("href") or "", relations, element.attr("type") or "")


def links_in(document: Document, url: str, selector: str) -> list[str]:
    """The distinct links that a CSS selector matches, or that lie inside what it matches."""
    inside = (link for element in document.select(selector) for link in element.iter_elements(LINK_TAGS, True))
    hrefs = (href for link in inside if (href := link_target(link)) is not None and not is_inert(link))
    return resolve_all(hrefs, base_url(document, url), document.encoding or "utf-8").urls


def _only_from(anchors: Sequence[AnyElement], hrefs: list[str], targets: dict[str, str]) -> set[str]:
    """The URLs to which these anchors lead, and no other of the page's `hrefs`."""
    own = (href for anchor in anchors if (href := link_target(anchor)) is not None and not is_inert(anchor))
    if not (theirs := Counter(targets.get(href.partition("#")[0]) for href in own)):
        return set()
    spellings = tuple(target for target, url in targets.items() if url in theirs)
    alike = hrefs if len(spellings) > _FEW else [href for href in hrefs if href.startswith(spellings)]
    every = Counter(targets.get(href.partition("#")[0]) for href in alike)
    return {url for url, count in theirs.items() if url and every[url] <= count}


def says_noindex(headers: Mapping[str, str]) -> bool:
    """For a file that has no markup to say it in."""
    return not {"noindex", "none"}.isdisjoint(_directives_in(headers))


def _directives_in(headers: Mapping[str, str]) -> list[str]:
    robots = headers.get("x-robots-tag")
    return [word for line in lines_of(robots) for word in _header_directives(line)] if robots else []


def _header_directives(line: str) -> list[str]:
    """X-Robots-Tag: from "otherbot:" to the end of the line, the directives are that robot's."""
    directives = []
    is_for_us = True
    for item in line.lower().split(","):
        name, colon, rest = item.strip().partition(":")
        if colon and name not in _VALUED_DIRECTIVES and " " not in name:
            is_for_us, name = name in (*_OUR_NAMES, "*"), rest
        if is_for_us:
            directives += name.split()
    return directives
