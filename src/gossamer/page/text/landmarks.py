"""Where in its page each block stands: at which anchor or page of a PDF, and whether in a box such as a note."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice
from urllib.parse import quote, unquote

from turbohtml import Document, Element, Node

from gossamer.page.blocks import Block
from gossamer.page.documents.kinds import DOCUMENT_TYPES, PDF
from gossamer.page.layout.classes import with_classes
from gossamer.page.layout.walk import Layout, Region
from gossamer.page.page import Page
from gossamer.web.charsets import media_type

MAX_ANCHOR = 200  # characters
_TITLE_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt")
_TITLES = ", ".join(_TITLE_TAGS)
_BOXES = frozenset(
    ["note", "warning", "tip", "caution", "important", "admonition", "example", "sidebar", "callout", "alert"]
)
_REACH = 12  # nodes between an empty anchor and the block that it stands for
_PERMALINK, _OWN, _BEFORE, _AROUND = range(4)  # of a block's anchors, the first kind wins


def mark_landmarks(page: Page, layout: Layout, numbers: Sequence[int], blocks: Sequence[Block]) -> None:
    """`blocks` are copies of the layout's blocks with these numbers, which ascend."""
    if not blocks:
        return
    landmarks, kind = _Landmarks(page.document, layout, numbers, blocks), media_type(page.content_type)[0]
    if kind == PDF:
        landmarks.mark_pages()
    elif kind not in DOCUMENT_TYPES:  # the anchors of a converted document are not in its file
        landmarks.mark_anchors()
        landmarks.mark_boxes()


class _Landmarks:
    def __init__(self, document: Document, layout: Layout, numbers: Sequence[int], blocks: Sequence[Block]) -> None:
        self._document, self._numbers, self._blocks = document, numbers, blocks
        self._classes = layout.classes
        self._regions: dict[Node, Region] = {region.element: region for region in layout.regions}

    def mark_pages(self) -> None:
        for element in self._document.select("[data-page]"):
            for place in self._places(element):
                self._blocks[place].anchor = f"page={element.attr('data-page')}"

    def mark_boxes(self) -> None:
        for element in [*self._document.select("aside"), *with_classes(self._document, self._classes, _BOXES)]:
            if len(places := self._places(element)) < len(self._blocks):
                for place in places:
                    self._blocks[place].boxed = True

    def mark_anchors(self) -> None:
        best: dict[int, tuple[int, int]] = {}
        for name, element in self._named():
            kind, places = self._claim(name, element)
            if places and (kind, len(places)) < best.get(places[0], (_AROUND + 1, 0)):
                best[places[0]] = kind, len(places)
                self._blocks[places[0]].anchor = quote(name, safe="!$&'*+,;=:@/?", errors="replace")

    def _named(self) -> Iterator[tuple[str, Element]]:
        """A browser goes to the first element of a name."""
        seen = set()
        for element in self._document.select("[id], a[name]"):
            name = element.attr("id") or element.attr("name")
            if name and name not in seen and len(name) <= MAX_ANCHOR:
                seen.add(name)
                yield name, element

    def _claim(self, name: str, element: Element) -> tuple[int, range]:
        """The blocks at whose start the element stands."""
        if title := element.closest(_TITLES):
            kind, places = _OWN, self._places(title)
        elif element in self._regions:
            kind, places = _AROUND, self._places(element)
            title = element.select_one(_TITLES) if places else None
        elif element.text.strip():
            return _AROUND, range(0)
        else:
            title = self._block_after(element)
            kind, places = _BEFORE, self._places(title)
        for link in title.iter_elements("a") if title and places and title.tag in _TITLE_TAGS else ():
            if (href := link.attr("href") or "").startswith("#") and unquote(href)[1:] == name:
                return _PERMALINK, places
        # What holds all of the text names no place in it.
        return kind, range(0) if kind == _AROUND and len(places) == len(self._blocks) else places

    def _block_after(self, anchor: Element) -> Element | None:
        """The block that follows an empty anchor, or that it opens."""
        for node in islice(anchor.next_siblings, _REACH):
            if isinstance(node, Element) and node in self._regions:
                return node
            if node.text.strip():
                break
        parent = anchor.parent
        is_first = not any(node.text.strip() for node in islice(anchor.previous_siblings, _REACH))
        return parent if is_first and isinstance(parent, Element) else None

    def _places(self, element: Element | None) -> range:
        if element is None or not (region := self._regions.get(element)):
            return range(0)
        return range(bisect_left(self._numbers, region.start), bisect_left(self._numbers, region.end))
