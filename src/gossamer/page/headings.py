"""A page's title and first heading, each with its line."""

from msgspec import Struct

from gossamer.web.markup import is_foreign, is_inert
from gossamer.web.scan.tags import AnyElement, Markup

MAX_TEXT = 1000


class Stated(Struct, array_like=True, gc=False):
    text: str
    line: int | None


def headings(document: Markup) -> tuple[Stated | None, Stated | None]:
    """The title and the first h1."""
    title, h1 = document.select_one("title"), first_shown(document, "h1")
    if title and (is_foreign(title) or is_inert(title)):
        title = next((each for each in document.select("title") if not (is_foreign(each) or is_inert(each))), None)
    heading = (h1.text.strip() or " ".join(img.attr("alt") or "" for img in h1.select("img"))) if h1 else None
    return stated(title, title.text if title else None), stated(h1, heading)


def first_shown(document: Markup, selector: str) -> AnyElement | None:
    element = document.select_one(selector)
    return None if element is None or is_inert(element) else element


def stated(element: AnyElement | None, text: str | None) -> Stated | None:
    text = " ".join((text or "")[: 4 * MAX_TEXT].split())[:MAX_TEXT]
    return Stated(text, element.source_line) if element and text else None
