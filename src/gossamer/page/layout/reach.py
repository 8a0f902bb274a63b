"""What a reader can reach although it is hidden at first: tabs, accordions, streamed parts and `noscript`."""

import re
from collections.abc import Iterator
from itertools import takewhile

from turbohtml import Comment, Document, Element, Node

_HIDDEN = "[hidden]:not([hidden=until-found]), [style*='display:none' i], [style*='display: none' i]"
_CONTROLS = ("aria-controls", "data-target", "data-bs-target", "href")
_PANELS = "[role=tabpanel], [role=region][aria-labelledby], [role^=doc-][role*=note], [itemprop=acceptedAnswer]"
_PANEL_NAME = re.compile(
    r"(?<![a-z])(?:tabs?(?![a-z])|tab(?:pane|content|bed|item)|more)"
    r"|accordion|collaps|expand|toggle|spoiler|faq|answer|footnote|readmore"
)
_OVERLAY_NAME = re.compile(r"modal|popup|dialog|overlay|menu|dropdown|tooltip|cookie|consent")
_OPENERS = "[aria-expanded], [onclick], button"
_SCRIPT_NOTICE = re.compile(r"java ?script|\bjs\b|browser", re.IGNORECASE)
_LONGEST_NOTICE = 500
_SHORTEST_FALLBACK = 25


def out_of_reach(root: Document | Element) -> Iterator[Element]:
    if hidden := [element for element in root.select(_HIDDEN) if element.tag not in ("html", "body")]:
        controls = root.select("[aria-controls], [data-target], [data-bs-target], a[href^='#']")
        opened = {(control.attr(name) or "").removeprefix("#") for control in controls for name in _CONTROLS} - {""}
        landmarks = [root.select_one(f"{tag}:not({_HIDDEN}, :is({_HIDDEN}):not(html, body) *)") for tag in ("h1", "p")]
        yield from (element for element in hidden if not (_opens(element, opened) or _is_page(element, *landmarks)))
    for element in root.iter_elements("noscript"):
        text = element.to_text()
        if len(text) < _SHORTEST_FALLBACK or (len(text) < _LONGEST_NOTICE and _SCRIPT_NOTICE.search(text)):
            yield element


def _opens(element: Element, opened: set[str]) -> bool:
    own = _names(element)
    if _OVERLAY_NAME.search(own) or element.attr("role") in ("dialog", "menu", "tooltip", "alert"):
        return False
    if element.attr("id") in opened or element.matches(_PANELS) or _PANEL_NAME.search(own):
        return True
    if element.tag not in ("div", "section", "dd", "ul", "p"):
        return False
    before = next((node for node in element.previous_siblings if isinstance(node, Element)), None)
    if before is not None and (before.matches(_OPENERS) or before.select_one(":scope > [aria-expanded]")):
        return True
    return isinstance(parent := element.parent, Element) and _PANEL_NAME.search(_names(parent)) is not None


def _is_page(element: Element, shown_title: Element | None, shown_paragraph: Element | None) -> bool:
    """Some pages hide all that they have until a script has run."""
    if shown_title is None and element.select_one("h1") is not None:
        return element.select_one("p") is not None
    return shown_paragraph is None and (element.tag == "main" or element.select_one("main, article") is not None)


def _names(element: Element) -> str:
    return f"{element.attr('class') or ''} {element.attr('id') or ''}".lower()


def streamed(root: Document | Element) -> Iterator[tuple[Element, Element, list[Node]]]:
    """React sends late parts at the end of the page. For each: the part, its place, and what stood in for it."""
    if parts := root.select("div[hidden][id*='S:']"):
        places = {template.attr("id"): template for template in root.iter_elements("template")}
        for part in parts:
            prefix, _, number = (part.attr("id") or "").rpartition("S:")
            if place := places.pop(f"{prefix}B:{number}", None):
                yield part, place, list(takewhile(_is_before_end, place.next_siblings))
            else:
                yield part, places.pop(f"{prefix}P:{number}", part), []


def _is_before_end(node: Node) -> bool:
    return not (isinstance(node, Comment) and node.data == "/$")
