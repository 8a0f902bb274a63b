"""Where a page names other URLs, in a form that is cheap to store, and whether a fragment finds its name."""

from collections.abc import Container, Iterable, Sequence
from urllib.parse import unquote

from msgspec import Struct
from turbohtml import Element

from gossamer.page.analysis import Analysis
from gossamer.page.page import Page
from gossamer.web.citations import card_image
from gossamer.web.html import MAX_LINKS
from gossamer.web.markup import (
    LINK_TAGS,
    LOADING,
    asset_targets,
    base_url,
    is_inert,
    is_loading,
    link_target,
)
from gossamer.web.resolver import fragment_as_read, resolve_all
from gossamer.web.scan.tags import AnyElement, Markup
from gossamer.web.visibility import Visibility

_CANDIDATES = f"a, area, meta, {LOADING}"
_UNWRITTEN = ("wikilink2", "missing wiki", "createlinktext")  # by DokuWiki, Trac and PmWiki
_MAX_TEXT = 200
_MAX_LABEL = 500  # before its white space is collapsed

Written = tuple[AnyElement, str, bool]  # where a URL stands, as it is written, and whether it is an asset's


class Place(Struct, array_like=True, omit_defaults=True, gc=False):
    """One link or asset."""

    url: str  # normalised; as written if it is invalid
    line: int | None
    column: int
    text: str
    navigation: bool = False  # the page's own markup says so
    fragment: str = ""
    rel: str = ""
    asset: bool = False
    honeypot: bool = False  # hidden from people and marked nofollow
    invalid: bool = False
    invitation: bool = False  # a wiki's link to a page that is yet to be written


def written_urls(document: Markup) -> list[Written]:
    elements: Sequence[AnyElement] = document.select(_CANDIDATES)[: 4 * MAX_LINKS]
    if document.select_one("template"):
        elements = [element for element in elements if not is_inert(element)]
    named: list[Written] = []
    for element in elements:
        tag = element.tag
        if tag == "a" and (href := element.attr("href")) is not None and not element.attr("style"):
            named.append((element, href, False))  # nine in ten
            continue
        if tag == "link" and not is_loading(element.attr("rel")):  # a manual has several on every page
            continue
        if tag in LINK_TAGS and (href := link_target(element)) is not None:
            named.append((element, href, False))
        elif tag == "meta" and (picture := card_image(element)):
            named.append((element, picture, True))
        named += [(element, raw, True) for raw in asset_targets(element)]
    return named


def places(page: Page) -> list[Place]:
    """Every occurrence, in document order. Other schemes than http(s), such as mailto, are left out."""
    return _located(page.document, page.url, page.navigation)


def places_of(page: Page, urls: Container[str]) -> list[Place]:
    """Those of some URLs, and the invalid ones. None is marked as navigation, so that no tree is needed."""
    return _located(page._markup, page.url, urls=urls)


def _located(
    document: Markup, url: str, regions: Iterable[Element] = (), urls: Container[str] | None = None
) -> list[Place]:
    named = written_urls(document)
    base, encoding = base_url(document, url), document.encoding or "utf-8"
    resolved = resolve_all([raw for _, raw, _ in named], base, encoding)
    known, invalid = resolved.targets.get, set(resolved.invalid)
    navigation = {link for region in regions for link in region.iter_elements("a")}
    visibility = Visibility()
    found = []
    for element, raw, asset in named:
        written, _, fragment = raw.partition("#")
        target = known(written)
        if (raw not in invalid) if target is None else (urls is not None and target not in urls):
            continue
        text = " ".join(element.text[:_MAX_TEXT].split()) if element.tag == "a" else ""
        place = Place(
            target or raw[:2000],
            element.source_line,
            (element.source_col or 0) + 1,
            text or _label(element)[:_MAX_TEXT],
            element in navigation,
            fragment and fragment_as_read(fragment),
        )
        if rel := element.attr("rel"):
            place.rel = rel.lower()
            place.honeypot = "nofollow" in place.rel.split() and visibility.is_hidden(element)
            place.invitation = element.attr("class") in _UNWRITTEN
        if asset or target is None:
            place.asset, place.invalid = asset, target is None
        found.append(place)
    return found


def _label(element: AnyElement) -> str:
    """A link's text, or failing that the words that stand in for it."""
    text = "og:image" if element.tag == "meta" and card_image(element) else ""
    if element.tag == "a":
        text = element.text.strip() or " ".join(image.attr("alt") or "" for image in element.select("img"))
    text = text.strip() or element.attr("alt") or element.attr("aria-label") or element.attr("title") or ""
    return " ".join(text[:_MAX_LABEL].split())


def fragment_resolves(fragment: str, names: set[str]) -> bool:
    """Whether a browser finds the indicated part of a page that has these anchors."""
    fragment = fragment.partition(":~:")[0]  # what follows is an instruction to highlight text
    decoded = unquote(fragment)
    return not fragment or fragment in names or decoded in names or decoded.lower() == "top"


REFERENCES = Analysis("references", places, "5", result=list[Place])
