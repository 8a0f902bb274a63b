"""What a page shows its reader, as lines that can be compared. The main text leaves out too much for that."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from ada_url import join_url
from msgspec import Struct
from turbohtml import Element, Node, Text

from gossamer.page.blocks import UNSEEN, tidy
from gossamer.page.layout.marks import image_in
from gossamer.page.layout.reach import out_of_reach
from gossamer.page.layout.substitutes import unmasked
from gossamer.page.layout.walk import BLOCKS, SILENT
from gossamer.page.page import Page
from gossamer.web.markup import base_url

# In a line's text, what is not words stands between one of these and END. They are Unicode noncharacters.
LINK, IMAGE, BUTTON, END = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"

_EMBEDS = {"iframe": "src", "embed": "src", "object": "data", "video": "src", "audio": "src"}
_BACKGROUND = re.compile(r"""background(?:-image)?\s*:[^;]{0,100}?url\(\s*["']?([^"')]+)""")
_NAMES_A_METER = re.compile(r"clock|counter|(?:hit|view|visitor?)s?-?count|pageviews|timeago|(?:current|server)-?time")
_DIGITS = re.compile(r"[\d\s]+")
_KINDS = {"pre": "code", "tr": "row", "li": "item"} | {f"h{rank}": "heading" for rank in range(1, 7)}
_CELLS = ("td", "th")


class Line(Struct, array_like=True, gc=False):
    text: str
    kind: str = "text"  # or heading, code, row or item; or else the name of a fact about the page
    place: int = 0  # the same for lines that lie in elements of the same tags and classes
    side: bool = False  # in a menu, header, footer or sidebar
    metered: bool = False  # its markup calls it a clock or a counter


class Watched(NamedTuple):
    """CSS selectors for the only parts of a page that count, and for those that do not."""

    select: str | None = None
    drop: str | None = None


def outline(page: Page, watched: Watched) -> list[Line]:
    document, (select, drop) = page.document, watched
    dropped = {*out_of_reach(document), *(document.select(drop) if drop else ())}
    if not select:
        return [*_facts(page, dropped), *_Walk(page, dropped, set(page.navigation)).run(document.select("body"))]
    roots = document.select(f":is({select}):not(:is({select}) *)")
    roots = [root for root in roots if not (drop and root.closest(drop))]
    return _Walk(page, dropped.difference(roots), set()).run(roots)


def _facts(page: Page, dropped: set[Element]) -> Iterator[Line]:
    def content(selector: str, attribute: str = "") -> str:
        element = page.document.select_one(selector)
        if element is None or element in dropped:
            return ""
        return tidy((element.attr(attribute) or "") if attribute else element.text)

    canonical = page._read.canonical
    facts = {
        "title": content("title:not(svg *)"),
        "description": content("meta[name=description i]", "content"),
        "noindex": "noindex" if page._read.noindex else "",
        "canonical": f"{LINK}{canonical}{END}" if canonical else "",
        "redirect": content("meta[http-equiv=refresh i][content*=url i]", "content"),
    }
    return (Line(text, kind, crc32(kind.encode())) for kind, text in facts.items() if text)


class _Context(NamedTuple):
    kind: str = "text"
    place: int = 0
    side: bool = False
    metered: bool = False


class _Walk:
    """Keeps its own stack, because pages nest deeper than Python recurses."""

    def __init__(self, page: Page, dropped: set[Element], side: set[Element]) -> None:
        self._base, self._dropped, self._side = base_url(page.document, page.url), dropped, side
        self._lines: list[Line] = []
        self._parts: list[str] = []
        self._metered = False

    def run(self, roots: list[Element]) -> list[Line]:
        for root in roots:
            stack: list[tuple[Iterator[Node], _Context, str | None]] = [(iter([root]), _Context(), None)]
            while stack:
                children, context, closing = stack[-1]
                for node in children:
                    if isinstance(node, Text):
                        self._parts.append(UNSEEN.sub("", node.data))
                    elif isinstance(node, Element) and node not in self._dropped and self._is_entered(node):
                        stack.append((iter(node), *self._open(node, context)))
                        break
                else:
                    stack.pop()
                    self._end_line(context) if closing is None else self._parts.append(closing)
        return self._lines

    def _is_entered(self, element: Element) -> bool:
        """If not, whatever it shows is noted here."""
        tag = element.tag
        if tag == "img" and (image := image_in(element)):
            self._add(IMAGE, self._address(image[0]))
            self._parts.append(f" {tidy(image[1])} ")
        elif tag == "button" or (tag == "input" and element.attr("type") in ("submit", "button", "reset")):
            self._add_control(element, element.text.strip() or element.attr("value") or element.attr("aria-label"))
        elif tag == "select":
            for choice in element.select("option"):
                self._add_control(choice, choice.text)
        elif tag in _EMBEDS:
            for holder in (element, *element.select(":scope > source")):
                if source := holder.attr(_EMBEDS[tag]):
                    self._add(IMAGE, self._address(source))
        elif address := element.attr("data-cfemail"):  # Cloudflare masks it with a new key each time
            self._parts.append(tidy(unmasked(address) or ""))
        else:
            return tag not in SILENT
        return False

    def _open(self, element: Element, outer: _Context) -> tuple[_Context, str | None]:
        """The context inside it, and what its end adds to the line: None if it ends the line."""
        tag, names = element.tag, f"{element.attr('class') or ''} {element.attr('id') or ''}".lower()
        is_metered = _NAMES_A_METER.search(names) is not None
        is_block = (tag in BLOCKS and tag not in _CELLS) or element in self._side
        if is_block or (tag == "br" and outer.kind != "code"):
            self._end_line(outer)
        if background := _BACKGROUND.search(element.attr("style") or ""):
            self._add(IMAGE, self._address(background[1]))
        if is_block:
            kind = _KINDS.get(tag, outer.kind)
            # Only the first class, since later ones often name the page or its state.
            name = _DIGITS.sub("", "".join((element.attr("class") or "").split()[:1])) if tag != "body" else ""
            place = crc32(f"{tag}.{name}".encode(errors="replace"), outer.place)
            return _Context(kind, place, outer.side or element in self._side, is_metered), None
        self._metered |= is_metered
        if tag == "a" and (href := element.attr("href")) and "/cdn-cgi/l/email-protection" not in href:
            return outer, f"{LINK}{self._address(href)}{END}"
        return outer, " | " if tag in _CELLS else "\n" if tag == "br" else ""

    def _add_control(self, element: Element, label: str | None) -> None:
        if label := tidy(label or ""):
            self._add(BUTTON, label + " (disabled)" * (element.attr("disabled") is not None))

    def _add(self, mark: str, text: str) -> None:
        self._parts.append(f" {mark}{text}{END} ")

    def _address(self, written: str) -> str:
        try:
            return join_url(self._base, written)
        except ValueError:
            return tidy(written)

    def _end_line(self, context: _Context) -> None:
        raw, (kind, place, side, metered) = "".join(self._parts), context
        self._parts.clear()
        for text in map(str.rstrip, raw.splitlines()) if kind == "code" else [" ".join(raw.split()).strip("| ")]:
            if text:
                self._lines.append(Line(text, kind, place, side, metered or self._metered))
        self._metered = False
