"""What a page names for search engines and link previews: its canonical URL, translations and picture."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gossamer.web.link_header import header_links
from gossamer.web.markup import anchor_hrefs, base_url, is_inert, related
from gossamer.web.resolver import resolve_all
from gossamer.web.scan.tags import AnyElement, Markup

MAX_CANONICALS, MAX_TRANSLATIONS = 10, 500
_CARD_NAMES = frozenset({"og:image", "og:image:url", "og:image:secure_url"})


class Canonical(NamedTuple):
    raw: str
    url: str | None  # None if `raw` is no http(s) URL
    line: int | None


class Translation(NamedTuple):
    code: str
    raw: str
    url: str | None
    line: int | None


def canonicals(document: Markup, url: str, headers: Mapping[str, str]) -> list[Canonical]:
    """Those of the markup, and then of the Link header."""
    found = []
    for link in related(document, "link[rel]", "canonical")[:MAX_CANONICALS]:
        if not is_inert(link):
            href, base = link.attr("href") or "", base_url(document, url)
            found.append(Canonical(*_resolved(href, base, document.encoding), link.source_line))
    sent = (link.href for link in header_links(headers.get("link", "")) if "canonical" in link.relations)
    return [*found, *(Canonical(*_resolved(href, url), None) for href in sent)][:MAX_CANONICALS]


def translations(document: Markup, url: str, headers: Mapping[str, str]) -> list[Translation]:
    """The hreflang links of the markup and of the Link header."""
    found = []
    if elements := related(document, "link[hreflang]", "alternate")[:MAX_TRANSLATIONS]:
        base = base_url(document, url)
        for link in elements:
            if not is_inert(link):
                target = _resolved(link.attr("href") or "", base, document.encoding)
                found.append(Translation((link.attr("hreflang") or "").strip()[:100], *target, link.source_line))
    for sent in header_links(headers.get("link", "")):
        if sent.hreflang and "alternate" in sent.relations:
            found.append(Translation(sent.hreflang[:100], *_resolved(sent.href, url), None))
    return found[:MAX_TRANSLATIONS]


def _resolved(href: str, base: str, encoding: str | None = None) -> tuple[str, str | None]:
    return href[:1000], next(iter(resolve_all([href], base, encoding or "utf-8").urls), None)


def card_image(meta: AnyElement) -> str | None:
    """The og:image that a `<meta>` names, as written."""
    if (meta.attr("property") or meta.attr("name") or "").lower() in _CARD_NAMES:
        return (meta.attr("content") or "").strip() or None
    return None


def card_images(document: Markup, url: str) -> list[str]:
    named = (card_image(meta) for meta in document.select("meta") if not is_inert(meta))
    return resolve_all(filter(None, named), base_url(document, url), document.encoding or "utf-8").urls


def anchored_links(document: Markup, targets: Mapping[str, str]) -> Iterator[str]:
    """The URLs to which a link with a fragment leads. `targets` maps each href, cut at its "#", to its URL."""
    for href in anchor_hrefs(document):
        target, _, fragment = href.partition("#")
        if target and fragment and target in targets:
            yield targets[target]
