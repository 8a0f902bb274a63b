"""Every link and asset of a page in full detail, for the analyses that run over the archive."""

from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import unquote

from turbohtml import Document, Element

from gossamer.web.markup import LINK_TAGS, asset_targets, base_url, is_inert, link_target
from gossamer.web.urls import InvalidUrl, OtherScheme, normalise, trimmed
from gossamer.web.visibility import Visibility

_MAX_TEXT_LENGTH = 500


class Reference(NamedTuple):
    url: str | None  # normalised; None if `raw` is invalid
    raw: str
    fragment: str  # as written, without the "#"
    kind: Literal["link", "asset"]
    tag: str
    text: str  # what a reader or a screen reader is given
    rel: str  # in lower case
    line: int | None  # None if the document was parsed without positions
    hidden: bool
    element: Element


def references(document: Document, url: str) -> Iterator[Reference]:
    """Every occurrence, in document order. Other schemes than http(s), such as mailto, are left out."""
    base, encoding = base_url(document, url), document.encoding or "utf-8"
    has_templates = document.find("template") is not None
    visibility = Visibility()
    for element in document.iter_elements():
        targets: list[tuple[Literal["link", "asset"], str]] = [("asset", raw) for raw in asset_targets(element)]
        if element.tag in LINK_TAGS and (href := link_target(element)) is not None:
            targets.insert(0, ("link", href))
        if not targets or (has_templates and is_inert(element)):
            continue
        text, rel = label_of(element), (element.attr("rel") or "").lower()
        for kind, raw in targets:
            try:
                target = normalise(raw, base, encoding)
            except OtherScheme:
                continue
            except InvalidUrl:
                target = None
            fragment = trimmed(raw).partition("#")[2] if "#" in raw else ""
            hidden = kind == "link" and visibility.is_hidden(element)
            yield Reference(target, raw, fragment, kind, element.tag, text, rel, element.source_line, hidden, element)


def label_of(element: Element) -> str:
    """A link's text, or failing that the words that stand in for it."""
    text = ""
    if element.tag == "a":
        text = element.text.strip() or " ".join(image.attr("alt") or "" for image in element.iter_elements("img"))
    text = text.strip() or element.attr("alt") or element.attr("aria-label") or element.attr("title") or ""
    return " ".join(text[:_MAX_TEXT_LENGTH].split())


def anchors(document: Document) -> set[str]:
    """The names that a fragment can point at: any `id`, and the `name` of an `a`."""
    has_templates = document.find("template") is not None
    names = set()
    for element in document.select("[id], a[name]"):
        if not (has_templates and is_inert(element)):
            names.add(element.attr("id") or "")
            names.add(element.attr("name") or "" if element.tag == "a" else "")
    return names - {""}


def fragment_resolves(fragment: str, names: set[str]) -> bool:
    """Whether a browser finds the indicated part of a page that has these anchors."""
    fragment = fragment.partition(":~:")[0]  # what follows is an instruction to highlight text
    decoded = unquote(fragment)
    return not fragment or fragment in names or decoded in names or decoded.lower() == "top"
