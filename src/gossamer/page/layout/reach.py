"""What a reader can reach although it is hidden at first: tabs, accordions, streamed parts and `noscript`."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Comment, Document, Element, Node, parse

from gossamer.web.plain_text import plain_text

HIDDEN = "[hidden]:not([hidden=until-found]), [style*='display:none' i], [style*='display: none' i]"
_CONTROLS = ("aria-controls", "data-target", "data-bs-target", "href")
_PANELS = "[role=tabpanel], [role=region][aria-labelledby], [role^=doc-][role*=note], [itemprop=acceptedAnswer]"
_PANEL_NAME = re.compile(
    r"(?<![a-z])(?:tabs?(?![a-z])|tab(?:pane|content|bed|item)|more)"
    r"|accordion|collaps|expand|toggle|spoiler|faq|answer|footnote|readmore"
)
_OVERLAY_NAME = re.compile(r"modal|popup|dialog|overlay|menu|dropdown|tooltip|cookie|consent")
_HEADED = ("h1", "h2", "h3", "main", "article")
_OPENERS = "[aria-expanded], [onclick], button"
_SCRIPT_NOTICE = re.compile(r"java ?script|\bjs\b|browser", re.IGNORECASE)
_LONGEST_NOTICE = 500
_SHORTEST_FALLBACK = 25
_LONGEST_STAND_IN = 50  # nodes


def out_of_reach(root: Document | Element) -> Iterator[Element]:
    if hidden := [element for element in root.select(HIDDEN) if element.tag not in ("html", "body")]:
        controls = root.select("[aria-controls], [data-target], [data-bs-target], a[href^='#']")
        opened = {(control.attr(name) or "").removeprefix("#") for control in controls for name in _CONTROLS} - {""}
        closed = [element for element in hidden if not _opens(element, opened)]
        page = _hidden_page(root, closed) if isinstance(root, Document) else ()
        yield from (element for element in closed if element not in page)
    for element in root.iter_elements("noscript"):
        text = plain_text(element)
        if len(text) < _SHORTEST_FALLBACK or (len(text) < _LONGEST_NOTICE and _SCRIPT_NOTICE.search(text)):
            yield element


def _opens(element: Element, opened: set[str]) -> bool:
    if _is_overlay(element):
        return False
    if element.attr("id") in opened or element.matches(_PANELS) or _PANEL_NAME.search(_names(element)):
        return True
    if element.tag not in ("div", "section", "dd", "ul", "p"):
        return False
    before = next((node for node in element.previous_siblings if isinstance(node, Element)), None)
    if before is not None and (before.matches(_OPENERS) or before.select_one(":scope > [aria-expanded]")):
        return True
    return isinstance(parent := element.parent, Element) and _PANEL_NAME.search(_names(parent)) is not None


def _hidden_page(document: Document, hidden: list[Element]) -> set[Element]:
    """Some pages hide nearly all that they have, or the part with their title, until a script has run."""
    known = set(hidden)
    headed = (element for element in hidden if next(element.iter_elements(_HEADED), None) is not None)
    parts = [it for it in headed if not _is_overlay(it) and known.isdisjoint(it.ancestors)]
    if not parts:
        return set()
    sizes, whole = {part: len(plain_text(part)) for part in parts}, len(plain_text(document))
    if sum(sizes.values()) > 0.7 * whole:
        return set(parts)
    title = document.select_one("h1")
    return {part for part in sizes.keys() & (title.ancestors if title else ()) if sizes[part] > 0.2 * whole}


def _is_overlay(element: Element) -> bool:
    return element.attr("role") in ("dialog", "menu", "tooltip", "alert") or bool(_OVERLAY_NAME.search(_names(element)))


def _names(element: Element) -> str:
    return f"{element.attr('class') or ''} {element.attr('id') or ''}".lower()


def streamed(root: Document | Element) -> Iterator[tuple[Element, Element, list[Node]]]:
    """React sends late parts at the end of the page. For each: the part, its place, and what stood in for it."""
    if parts := root.select("div[hidden][id*='S:']"):
        places = {template.attr("id"): template for template in root.iter_elements("template")}
        for part in parts:
            prefix, _, number = (part.attr("id") or "").rpartition("S:")
            if place := places.pop(f"{prefix}B:{number}", None):
                following = list(islice(place.next_siblings, _LONGEST_STAND_IN))
                yield part, place, following[: next((n for n, node in enumerate(following) if _ends_wait(node)), 0)]
            else:
                yield part, places.pop(f"{prefix}P:{number}", part), []


def _ends_wait(node: Node) -> bool:
    return isinstance(node, Comment) and node.data == "/$"


def swallowed(root: Document | Element) -> Iterator[tuple[Element, Element]]:
    """An unclosed frame in `noscript` takes the rest of the page for its text, unless a browser runs scripts."""
    for frame in root.select("noscript > iframe"):
        _, end, rest = frame.text.partition("</noscript>")
        if end and isinstance(holder := frame.parent, Element) and (body := parse(rest).select_one("body")):
            yield holder, body
