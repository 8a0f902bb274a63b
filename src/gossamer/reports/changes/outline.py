"""What a page shows its reader, as lines that can be compared. The main text leaves out too much for that."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from ada_url import join_url
from msgspec import Struct
from turbohtml import Element, Node, Text

from gossamer.page.blocks import UNSEEN, tidy
from gossamer.page.layout.reach import out_of_reach
from gossamer.page.layout.walk import BLOCKS, SILENT
from gossamer.page.page import Page
from gossamer.reports.changes.elements import controls_in, meters_in, pictures_in, stand_in_for
from gossamer.web.markup import base_url

# In a line's text, what is not plain words stands between one of these and END. They are Unicode noncharacters.
LINK, IMAGE, BUTTON, METER, END = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd5", "\ufdd3"

_KINDS = {"pre": "code", "tr": "row", "li": "item"} | {f"h{rank}": "heading" for rank in range(1, 7)}
_OF_THE_SESSION = (  # where the crawler itself has just been
    ":is([class*=recently i], [id*=recently i]):is([class*=viewed i], [id*=viewed i]):not(body, main), "
    "[class*=breadcrumb i] .trace"
)
_LISTS = ("ul", "ol", "table")
_CELLS = ("td", "th")
_STRUCK = ("del", "s", "strike")
_DIGITS = re.compile(r"[\d\s]+")


class Line(Struct, array_like=True, gc=False):
    text: str
    kind: str = "text"  # or heading, code, row or item; or else the name of a fact about the page
    place: int = 0  # the same for lines that lie in elements of the same tags and classes
    side: bool = False  # in a menu, header, footer or sidebar
    box: int = 0  # tells one list or table from another in the same place


class Watched(NamedTuple):
    """CSS selectors for the only parts of a page that count, and for those that do not."""

    select: str | None = None
    drop: str | None = None


def outline(page: Page, watched: Watched) -> list[Line]:
    document, (select, drop) = page.document, watched
    dropped = {*out_of_reach(document), *(document.select(drop) if drop else ())}
    if not select:
        dropped.update(document.select(_OF_THE_SESSION))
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
    box: int = 0


class _Walk:
    """Keeps its own stack, because pages nest deeper than Python recurses."""

    def __init__(self, page: Page, dropped: set[Element], side: set[Element]) -> None:
        self._base, self._dropped, self._side = base_url(page.document, page.url), dropped, side
        self._meters = meters_in(page.document)
        self._lines: list[Line] = []
        self._parts: list[str] = []
        self._boxes: Counter[int] = Counter()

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
        """Whatever it shows besides its text is noted here."""
        for source in pictures_in(element):
            self._add(IMAGE, self._address(source))
        for label in controls_in(element):
            self._add(BUTTON, label)
        if (words := stand_in_for(element)) is not None:
            self._parts.append(f" {words} ")
        elif element in self._meters:
            self._add(METER, tidy(element.text))
            self._parts.append("| " * (element.tag in _CELLS))
        else:
            return element.tag not in SILENT and element.tag != "button"
        return False

    def _open(self, element: Element, outer: _Context) -> tuple[_Context, str | None]:
        """The context inside it, and what its end adds to the line: None if it ends the line."""
        tag = element.tag
        is_block = (tag in BLOCKS and tag not in _CELLS) or element in self._side
        if is_block or (tag == "br" and outer.kind != "code"):
            self._end_line(outer)
        href = element.attr("action" if tag == "form" else "href") if tag in ("a", "area", "form") else None
        link = f"{LINK}{self._address(href)}{END}" if href and "/cdn-cgi/l/email-protection" not in href else ""
        if not is_block:
            self._parts.append("~" if tag in _STRUCK else "^" * (tag == "sup"))
            return outer, link or (" | " if tag in _CELLS else "\n" if tag == "br" else "~" * (tag in _STRUCK))
        self._parts.append(link)
        # Only the first class, since later ones often name the page or its state.
        name = _DIGITS.sub("", "".join((element.attr("class") or "").split()[:1])) if tag != "body" else ""
        place = crc32(f"{tag}.{name}".encode(errors="replace"), outer.place)
        self._boxes[place] += tag in _LISTS
        box = self._boxes[place] if tag in _LISTS else outer.box
        return _Context(_KINDS.get(tag, outer.kind), place, outer.side or element in self._side, box), None

    def _add(self, mark: str, text: str) -> None:
        self._parts.append(f" {mark}{text}{END} ")

    def _address(self, written: str) -> str:
        try:
            return join_url(self._base, written)
        except ValueError:
            return tidy(written)

    def _end_line(self, context: _Context) -> None:
        raw = "".join(self._parts)
        self._parts.clear()
        texts = map(str.rstrip, raw.splitlines()) if context.kind == "code" else [" ".join(raw.split()).strip("| ")]
        self._lines += [Line(text, *context) for text in texts if text]
