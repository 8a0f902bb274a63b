"""The parts of a page that steering looks at: its text by place, and its links by the list they stand in."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from turbohtml import Document, Element, Node

from gossamer.page.folding import FoldedText
from gossamer.page.navigation import BREADCRUMBS, FURNITURE
from gossamer.web.html import PageReading
from gossamer.web.plain_text import plain_text

_ITEM = "li, dt, dd, tr, p, div, h1, h2, h3, h4, h5, h6, pre, section, article, nav, body"
_HEADINGS = frozenset({"h1", "h2", "h3", "h4"})
_DESCRIBED_NEXT = frozenset({"dt", "div", *_HEADINGS})
_LONGEST_TEXT = 30_000
_ANCHOR, _CONTEXT = 100, 240


@dataclass(slots=True)
class Block:
    """Links that stand together, such as the items of one list. They tend to be alike."""

    element: Node | None
    heading: Element | None
    links: dict[str, list[Element]] = field(default_factory=dict)

    @property
    def is_furniture(self) -> bool:
        return isinstance(self.element, Element) and self.element.closest(FURNITURE) is not None


class Outline:
    def __init__(self, page: PageReading) -> None:
        document, title = page.document, page.title
        content = document.select_one("main, [role=main]") or document.select_one("body")
        heading = content and content.select_one("h1")
        trail = document.select_one(BREADCRUMBS) if page.may_spell(b"readcrumb") else None
        if content and content.tag == "body" and content.select_one(FURNITURE):
            content = copy.deepcopy(content).remove(FURNITURE)
        if heading and (headline := heading.text.strip()) not in title:
            title = f"{title} {headline}"
        self._content = content
        self._whole = plain_text(content) if content else ""
        self._linked: FoldedText | None = None
        self.title = _squeeze(title, 300)  # with the first heading
        self.trail = _squeeze(plain_text(trail), 300) if trail else ""  # the breadcrumbs
        self.text = self._whole[:_LONGEST_TEXT]  # without navigation
        self.blocks, self.languages = _blocks(document, page.targets)

    @property
    def passage(self) -> str:
        """How the page begins."""
        return _squeeze(f"{self.title}. {self.trail} {self.text[:1000]}", 500)

    def linked_text(self) -> FoldedText:
        """The part of `text` that is in links, and so speaks of other pages."""
        if self._linked is None:
            linked = "\n".join([link.text for link in self._content.iter_elements("a")]) if self._content else ""
            self._linked = FoldedText(linked[: len(linked) * len(self.text) // max(len(self._whole), 1)])
        return self._linked


def _blocks(document: Document, targets: Mapping[str, str]) -> tuple[list[Block], dict[str, str]]:
    """The blocks of links, and the hreflang of each link that has one."""
    blocks: dict[Node | None, Block] = {}
    heading = None
    for element in document.iter_elements(("a", "area", *_HEADINGS)):
        href = element.attr("href")
        if href is None:
            heading = element if element.tag in _HEADINGS else heading
        elif url := targets.get(href.partition("#")[0]):
            item = element.closest(_ITEM)
            holder = item.parent if item is not None else None
            block = blocks.get(holder)
            if block is None:
                block = blocks[holder] = Block(holder, heading)
            block.links.setdefault(url, []).append(element)
    languages = {}
    for element in document.select("a[hreflang]"):
        if url := targets.get((element.attr("href") or "").partition("#")[0]):
            languages[url] = element.attr("hreflang") or ""
    return list(blocks.values()), languages


def anchor_text(links: list[Element]) -> str:
    """What the first few links to one URL say, in their text, tooltip or picture."""
    said: list[str] = []
    for link in links[:3]:
        text = link.text
        if not text or text.isspace():
            picture = link.select_one("img[alt]") or link
            text = picture.attr("alt") or link.attr("aria-label") or ""
        said += (text, link.attr("title") or "")
    return _squeeze(" ".join(dict.fromkeys(said)), _ANCHOR)


class Surroundings:
    """Reads the words around a page's links. One element may surround thousands, so each is read once."""

    def __init__(self) -> None:
        self._texts: dict[Node, str] = {}
        self._names: dict[Element, Element | None] = {}
        self._is_short: dict[Element, bool] = {}

    def _text(self, node: Node) -> str:
        text = self._texts.get(node)
        if text is None:
            text = self._texts[node] = "".join(islice(node.strings, 100))[: 4 * _CONTEXT]
        return text

    def label(self, block: Block, in_menu: bool) -> str:
        """The entry that a nested list belongs to, else the heading above it."""
        entry = block.element.closest("li") if isinstance(block.element, Element) else None
        if entry and entry not in self._names:
            self._names[entry] = entry.select_one("a, span, strong")
        source = self._names[entry] if entry else None if in_menu else block.heading
        return _squeeze(self._text(source), _ANCHOR) if source else ""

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
                return _squeeze(around.replace(own, " ", 1), _CONTEXT)
            after = item.next_sibling
            if after is not None and not isinstance(after, Element):
                after = after.next_sibling
            return _squeeze(self._text(after), _CONTEXT) if after is not None else ""
        before, after = link.previous_sibling, link.next_sibling
        left = before.text[-_CONTEXT // 2 :] if before is not None else ""
        return _squeeze(f"{left} {self._text(after) if after is not None else ''}", _CONTEXT)


def _squeeze(text: str, limit: int) -> str:
    return " ".join(text[: 3 * limit].split())[:limit]
