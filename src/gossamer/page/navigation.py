"""The parts of a page that its own markup gives away as navigation."""

from turbohtml import Document, Element

# A header or an aside inside an article is the article's.
_LANDMARKS = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=search], "
    ":is(header, footer):not(section *, article *, main *, [role=main] *), aside:not(article *, main *, [role=main] *)"
)
_NAMES = ("nav", "menu", "sidebar", "breadcrumb", "footer", "header", "pager", "pagination")
_NAMED = ":is(div, ul, ol, table):is(" + ", ".join(f"[class*={n} i], [id*={n} i]" for n in _NAMES) + ")"
_MOST_NAMED = 50
_SHORT = 200  # characters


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
