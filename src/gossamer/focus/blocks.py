"""A page's links by the list that they stand in, and the words in and around them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element, Node

from gossamer.page.navigation import FURNITURE

_ITEM = "li, dt, dd, tr, p, div, h1, h2, h3, h4, h5, h6, pre, section, article, nav, body"
_HEADINGS = frozenset({"h1", "h2", "h3", "h4"})
_DESCRIBED_NEXT = frozenset({"dt", "div", *_HEADINGS})
_ANCHOR, _CONTEXT = 100, 240


class Setting(NamedTuple):
    """Where a block stands."""

    menu: bool
    prose: bool  # its links are in sentences, not entries of a list
    label: str  # the entry that a nested list belongs to, else the heading above it
    above: str | None  # what that links to


class Block:
    """Links that stand together, such as the items of one list. They tend to be alike.

    Most blocks repeat from page to page, so their words are read only on demand.
    """

    __slots__ = ("_around", "_element", "_heading", "links")

    def __init__(self, element: Node | None, heading: Element | None, around: "_Surroundings") -> None:
        self._element, self._heading, self._around = element, heading, around
        self.links: dict[str, list[Element]] = {}

    def setting(self) -> Setting:
        if not isinstance(self._element, Element):
            return Setting(False, False, "", None)
        menu, entry = self._element.closest(FURNITURE) is not None, self._element.closest("li, dd")
        item = next(iter(self.links.values()))[0].closest(_ITEM)
        name = self._around.name_of(entry) if entry else None if menu else self._heading
        return Setting(menu, item is not None and item.tag in ("p", "pre"), *self._around.label(name))

    def said(self, url: str) -> tuple[str, str]:
        """A link's anchor and context."""
        return _anchor_text(self.links[url]), self._around.context(self.links[url][0])


def blocks_of(document: Document, targets: Mapping[str, str]) -> list[Block]:
    blocks: dict[Node | None, Block] = {}
    heading, around = None, _Surroundings(targets)
    for element in document.iter_elements(("a", "area", *_HEADINGS)):
        href = element.attr("href")
        if href is None:
            heading = element if element.tag in _HEADINGS else heading
        elif href[:1] != "#" and (url := targets.get(href.partition("#")[0])):
            item = element.closest(_ITEM)
            holder = item.parent if item is not None else None
            block = blocks.get(holder)
            if block is None:
                block = blocks[holder] = Block(holder, heading, around)
            block.links.setdefault(url, []).append(element)
    return list(blocks.values())


def targets_of(links: Iterable[Element], targets: Mapping[str, str]) -> Iterator[tuple[str, Element]]:
    for link in links:
        if (href := link.attr("href")) and (url := targets.get(href.partition("#")[0])):
            yield url, link


def _anchor_text(links: list[Element]) -> str:
    """What the first few links to one URL say, in their text, tooltip or picture."""
    said: list[str] = []
    for link in links[:3]:
        text = link.text
        if not text or text.isspace():
            picture = link.select_one("img[alt]") or link
            text = picture.attr("alt") or link.attr("aria-label") or ""
        said += (text, link.attr("title") or "")
    return squeeze(" ".join(dict.fromkeys(said)), _ANCHOR)


class _Surroundings:
    """Reads the words around a page's links. One element may surround thousands, so each is read once."""

    def __init__(self, targets: Mapping[str, str]) -> None:
        self._targets = targets
        self._texts: dict[Node, str] = {}
        self._names: dict[Element, Element | None] = {}
        self._labels: dict[Element | None, tuple[str, str | None]] = {None: ("", None)}
        self._is_short: dict[Element, bool] = {}

    def _text(self, node: Node) -> str:
        text = self._texts.get(node)
        if text is None:
            text = self._texts[node] = "".join(islice(node.strings, 100))[: 4 * _CONTEXT]
        return text

    def name_of(self, entry: Element) -> Element | None:
        if entry not in self._names:
            term = (each for each in islice(entry.previous_siblings, 2) if isinstance(each, Element))
            self._names[entry] = next(term, None) if entry.tag == "dd" else entry.select_one("a, span, strong")
        return self._names[entry]

    def label(self, name: Element | None) -> tuple[str, str | None]:
        if name is not None and name not in self._labels:
            linked = targets_of([name.select_one("a[href]") or name], self._targets)
            self._labels[name] = squeeze(self._text(name), _ANCHOR), next((url for url, _ in linked), None)
        return self._labels[name]

    def context(self, link: Element) -> str:
        """A link's list item or table row, the description after it, or its neighbours in prose."""
        item = link.closest(_ITEM)
        if item is None:
            return ""
        if item not in self._is_short:
            self._is_short[item] = item.tag in ("li", "tr", "dt") or len(item) <= 5
        if self._is_short[item]:
            around, own = self._text(item), link.text
            if len(around) - len(own) > 12 or item.tag not in _DESCRIBED_NEXT:
                return squeeze(around.replace(own, " ", 1), _CONTEXT)
            after = item.next_sibling
            if after is not None and not isinstance(after, Element):
                after = after.next_sibling
            return squeeze(self._text(after), _CONTEXT) if after is not None else ""
        before, after = link.previous_sibling, link.next_sibling
        left = before.text[-_CONTEXT // 2 :] if before is not None else ""
        return squeeze(f"{left} {self._text(after) if after is not None else ''}", _CONTEXT)


def squeeze(text: str, limit: int) -> str:
    return " ".join(text[: 3 * limit].split())[:limit]
