"""A page's text for reading: its lists, quotations and tables nested again, and a search's matches marked."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gossamer.page.blocks import Block, Kind
from gossamer.reports.text.marking import Marked, best_match, marked, spans_of
from gossamer.reports.text.reading import Text

BLOCKS_AT_ONCE = 4000
_DEEPEST = 12  # lists and quotations within each other


@dataclass(slots=True)
class Element:
    """Of HTML. It has either children or text."""

    tag: str
    children: list["Element"] = field(default_factory=list)
    text: Marked = field(default_factory=list)
    number: int | None = None  # of a list's item or a table
    target: int | None = None  # the piece of its text to which a link from a search leads


@dataclass
class Article:
    """One part of a long text, or all of a short one. Parts count from 1."""

    elements: list[Element]
    part: int
    parts: int
    matches: int  # in all parts


def article(text: Text, query: str, part: int | None) -> Article:
    """Unless a part is asked for, the one with the best match."""
    blocks = [*text.blocks, *([Block("Comments", Kind.HEADING, rank=2)] if text.comments else ()), *text.comments]
    cells = [block.text.split("\t") if block.kind is Kind.ROW else [block.text] for block in blocks]
    pieces = iter(marked(query, text.title or "", [cell for row in cells for cell in row]))
    texts = [[next(pieces) for _ in row] for row in cells]
    matches, best = _matches(texts)
    parts = -(-len(blocks) // BLOCKS_AT_ONCE) or 1
    part = min(part or (best.block if best else 0) // BLOCKS_AT_ONCE + 1, parts)
    tree = _Tree()
    for at in range(len(blocks))[(part - 1) * BLOCKS_AT_ONCE :][:BLOCKS_AT_ONCE]:
        leaves = tree.add(blocks[at], texts[at])
        if best and at == best.block:
            leaves[best.cell].target = best.piece
    return Article(tree.root.children, part, parts, matches)


class _Place(NamedTuple):
    block: int
    cell: int
    piece: int


def _matches(texts: list[list[Marked]]) -> tuple[int, _Place | None]:
    """How many there are, and the one that a search's snippet shows."""
    whole, spans, places, length = [], list[tuple[int, int]](), list[_Place](), 0
    for block, row in enumerate(texts):
        for cell, pieces in enumerate(row):
            if pieces[1:]:
                spans += [(length + start, length + end) for start, end in spans_of(pieces)]
                places += [_Place(block, cell, piece) for piece in range(1, len(pieces), 2)]
            whole.append("".join(pieces))
            length += len(whole[-1]) + 1
    return len(spans), places[best_match(" ".join(whole), spans)] if spans else None


class _Tree:
    def __init__(self) -> None:
        self.root = Element("div")
        self._open: list[Element] = []  # the items and quotations that hold the last block

    def add(self, block: Block, texts: list[Marked]) -> list[Element]:
        """Returns the elements that hold its text."""
        parent = self._holder(block)
        if block.kind is Kind.ROW:
            leaves = [Element("td", text=text) for text in texts]
            _last_or_new(parent, "table", block.rank).children.append(Element("tr", leaves))
        else:
            heading = f"h{min(max(block.rank, 2) + 1, 6)}"  # below the page's own title
            leaves = [Element({Kind.HEADING: heading, Kind.CODE: "pre"}.get(block.kind, "p"), text=texts[0])]
            parent.children += leaves
        return leaves

    def _holder(self, block: Block) -> Element:
        path: list[str] = []
        for depth in range(block.indent + 1):
            path += ["blockquote"] * block.quotes.count(depth) + ["li"] * (depth < block.indent)
        new_item = len(path) - 1 - path[::-1].index("li") if block.bullet and block.indent else None
        parent = self.root
        for at, tag in enumerate(path[:_DEEPEST]):
            if at == new_item or at >= len(self._open) or self._open[at].tag != tag:
                digits = block.bullet.rstrip(".") if at == new_item else ""
                opened = Element(tag, number=int(digits) if digits.isdecimal() else None)
                holder = _last_or_new(parent, "ol" if digits.isdecimal() else "ul") if tag == "li" else parent
                holder.children.append(opened)
                self._open[at:] = [opened]
            parent = self._open[at]
        del self._open[len(path) :]
        return parent


def _last_or_new(parent: Element, tag: str, number: int | None = None) -> Element:
    if not (parent.children and (parent.children[-1].tag, parent.children[-1].number) == (tag, number)):
        parent.children.append(Element(tag, number=number))
    return parent.children[-1]
