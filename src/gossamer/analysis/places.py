"""Where a page names other URLs, in a form that is cheap to store."""

from msgspec import Struct
from turbohtml import Document, Element

from gossamer.analysis.page_text import LANDMARKS
from gossamer.web.html import MAX_LINKS
from gossamer.web.references import references

_NAMES = ("nav", "menu", "sidebar", "breadcrumb", "footer", "header", "pager", "pagination")
_NAMED = ":is(div, ul, ol, table):is(" + ", ".join(f"[class*={n} i], [id*={n} i]" for n in _NAMES) + ")"
_MOST_NAMED = 50
_MAX_TEXT = 200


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
    hidden: bool = False
    invalid: bool = False


def places(document: Document, url: str) -> list[Place]:
    navigation = _navigation_links(document)
    found = []
    for target, raw, fragment, kind, _, text, rel, line, hidden, element in references(document, url):
        column, is_navigation = (element.source_col or 0) + 1, element in navigation
        found.append(
            Place(
                target or raw[:2000], line, column, text[:_MAX_TEXT], is_navigation, fragment, rel,
                kind == "asset", hidden, target is None,
            )
        )  # fmt: skip
        if len(found) == 4 * MAX_LINKS:
            break
    return found


def _navigation_links(document: Document) -> set[Element]:
    links: set[Element] = set()
    for region in document.select(LANDMARKS):
        if not region.closest("main, article, [role=main]") or region.tag != "aside":  # those hold footnotes
            links.update(region.iter_elements("a"))
    for region in document.select(_NAMED)[:_MOST_NAMED]:
        inside = list(region.iter_elements("a"))
        if not links.issuperset(inside) and _is_list_of_links(region, inside):
            links.update(inside)
    return links


def _is_list_of_links(region: Element, links: list[Element]) -> bool:
    """A wrapper of the whole page may also be called something like "with-sidebar"."""
    if region.select_one("main, article, h1, [role=main]"):
        return False
    linked = sum(len(link.text) for link in links)
    size = len("".join(region.text.split()))
    return linked >= size / 2 or size < 200
