"""How markup gives navigation away.

Its readers differ in how sure they must be, and each reading is behind released figures, so they cannot be merged.
"""

import re

from turbohtml import Document, Element, PlainText

from gossamer.web.plain_text import plain_text

# For a page's score, which is made during the crawl: only what one quick selector finds.
FURNITURE = "nav, aside, footer, [role=navigation], [role=contentinfo], [role=complementary]"
BREADCRUMBS = "[class*=breadcrumb], [id*=breadcrumb], [aria-label*=readcrumb]"

# For the main text: all that is not content, advertisements included.
FURNITURE_TAGS = ("nav", "footer", "search", "dialog", "form")
FURNITURE_ROLES = frozenset({"navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog", "toolbar"})
FURNITURE_NAMES = re.compile(
    r"\b(?:\w*nav|nav(?:bar|igation|header|footer|links?)|\w*menu|breadcrumbs?|footer|masthead|pagination|pager"
    r"|toolbar|skip|cookies?|share|sharing|sharedaddy|social|related|relatedposts|recommended|recirc\w*"
    r"|trending|popular|respond|noprint|printfooter|catlinks|nocontent|copyright|toc|toctree)\b"
)

# For `Page.navigation`, and so for word counts, fingerprints and content links. An article's header is its own.
_LANDMARKS = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=search], "
    ":is(header, footer):not(section *, article *, main *, [role=main] *), aside:not(article *, main *, [role=main] *)"
)
_NAMES = ("nav", "menu", "sidebar", "breadcrumb", "footer", "header", "pager", "pagination")
_NAMED = ":is(div, ul, ol, table):is(" + ", ".join(f"[class*={n} i], [id*={n} i]" for n in _NAMES) + ")"
_MOST_NAMED = 50
_SHORT = 200  # characters
_BARE = PlainText(layout="strict", bullet="", table_cell_separator=" ")


def navigation_regions(document: Document) -> list[Element]:
    """Landmarks, and lists of links with a telling class or id. A region may lie inside another."""
    root = document.select_one("body") or document
    regions = root.select(_LANDMARKS)
    known = set(regions)
    for region in root.select(_NAMED)[:_MOST_NAMED]:
        if region not in known and known.isdisjoint(region.ancestors) and _is_list_of_links(region):
            regions.append(region)
            known.add(region)
    return regions


def _is_list_of_links(region: Element) -> bool:
    """A wrapper of the whole page may also be called something like "with-sidebar"."""
    if region.select_one("main, article, h1, [role=main]"):
        return False
    size = len("".join(region.text.split()))
    return size < _SHORT or sum(len(link.text) for link in region.iter_elements("a")) >= size / 2


def text_outside(document: Document, regions: list[Element]) -> str:
    """The regions are lifted out and put back, which costs much less than copying the tree."""
    breaks = Element("div")  # an element made by itself would get a tree, of over a kilobyte, to itself
    breaks.set_inner_html("<br>" * len(regions))
    gaps = list(zip(breaks.find_all("br"), regions, strict=True))
    for gap, region in gaps:
        region.replace_with(gap)
    try:
        return plain_text(body, _BARE) if (body := document.select_one("body")) else ""
    finally:
        for gap, region in reversed(gaps):
            gap.replace_with(region)
