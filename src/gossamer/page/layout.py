"""Cut a page into blocks of text, as a browser lays them out: each word once, in order, never glued."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from turbohtml import Document, Element, Node, Text

from gossamer.page.blocks import (
    AFTER,
    BEFORE,
    CODE,
    CODE_END,
    CODE_START,
    HEADING,
    PARAGRAPH,
    ROW,
    UNSEEN,
    Block,
    Kind,
    Span,
    tidy,
)

# Noncharacters, like CODE_START.
_LINE_BREAK = "\ufdd2"
_CELL_BREAK = "\ufdd3"
_SPACES = re.compile(" {2,}")
_HEADINGS = {f"h{rank}": rank for rank in range(1, 7)}
_PREFORMATTED = frozenset({"pre", "xmp", "listing", "plaintext"})
_LISTS = frozenset({"ul", "ol", "menu", "dir"})
_BLOCK_NAMES = """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption
    figure footer form header hgroup hr legend li main nav p search section summary table tbody td tfoot th thead tr"""
_BLOCKS = frozenset({*_BLOCK_NAMES.split(), *_HEADINGS, *_PREFORMATTED, *_LISTS})
_SILENT_NAMES = """annotation audio canvas datalist head iframe input link meta noembed noframes noscript
    rp rt script select style svg template textarea title video"""
_SILENT = frozenset(_SILENT_NAMES.split())
_SPANS = frozenset({"a", "em", "i", "strong", "b", "del", "s", "strike"})
_HIDDEN = (
    "[hidden]:not([hidden=until-found]), dialog:not([open]), [style*='display:none' i], [style*='display: none' i], "
    ".sr-only, .visually-hidden, .screen-reader-text, .linenos, .lineno, .mw-editsection, "
    "button:not([aria-expanded], h2 *, h3 *, h4 *)"  # those that open a section hold its title
)
_PERMALINK_SIGNS = frozenset("¶§#🔗")
_CELLS = ("td", "th")
_LAYOUT_SIGNS = ("table", "form", "nav", "article", "h1", "h2", "h3")
_MAX_UNHEADED_ROW = 500
_MAX_INDENT = 12
_MAX_COLUMNS = 100
_MAX_OPEN_SPANS = 8
_MAX_SOURCE = 4000  # a data: URL can be megabytes long


class Region(Struct, gc=False):
    """An element and the slice of blocks inside it."""

    element: Element
    start: int
    end: int


class Layout(NamedTuple):
    blocks: list[Block]
    regions: list[Region]  # inner before outer


def lay_out(root: Document | Element) -> Layout:
    return _Walk(root).run()


def _number(element: Element, attribute: str, digits: int) -> int:
    value = element.attr(attribute) or ""
    return max(1, int(value)) if value.isdecimal() and len(value) <= digits else 1


class _Grid:
    """Keeps a table's cells in their columns when some span several rows."""

    def __init__(self) -> None:
        self._row = self._column = 0
        self._taken: dict[int, int] = {}  # for a column, the last row that an earlier cell covers

    def next_row(self) -> None:
        self._row, self._column = self._row + 1, 0
        self._taken = {column: last for column, last in self._taken.items() if last >= self._row}

    def is_spanned(self) -> bool:
        return bool(self._taken)

    def skip_taken(self) -> int:
        start = self._column
        while self._column in self._taken:
            self._column += 1
        return self._column - start

    def place(self, cell: Element) -> int:
        """Returns the cell's width."""
        width, height = _number(cell, "colspan", 2), _number(cell, "rowspan", 3)
        if height > 1 and self._column < _MAX_COLUMNS:
            self._taken |= dict.fromkeys(range(self._column, self._column + width), self._row + height - 1)
        self._column += width
        return width


class _Walk:
    """Keeps its own stack, because pages nest deeper than Python recurses."""

    def __init__(self, root: Document | Element) -> None:
        self._root = root
        self._blocks: list[Block] = []
        self._regions: list[Region] = []
        self._parts: list[str] = []
        self._spans: list[Span] = []
        self._open_spans: list[Span] = []
        self._lone_images: list[Span] = []  # waiting for a block
        self._linked = 0
        self._links = self._quotes = self._indent = self._codes = self._tables = 0
        self._counters: list[int | None] = []  # the next number of each open list; None for bullets
        self._headed: list[bool] = []  # whether each open table has header cells
        self._bullet = ""
        self._grid = _Grid()
        self._whole: Element | None = None  # the open heading, row or code, which is one block whatever it holds
        self._kind, self._rank = PARAGRAPH, 0

    def run(self) -> Layout:
        hidden = {element for element in self._root.select(_HIDDEN) if element.tag not in ("html", "body")}
        parts, spans, opened = self._parts, self._spans, self._open_spans
        stack: list[tuple[Iterator[Node], Element, str, int]] = []
        children: Iterator[Node] = iter([self._root] if isinstance(self._root, Element) else self._root)
        while True:
            for node in children:
                if type(node) is Text:
                    data = node.data
                    if parts or self._whole is not None or not data.isspace():  # most are indentation between blocks
                        parts.append(data)
                        if self._links:
                            self._linked += len(data.strip())
                elif type(node) is Element and (tag := node.tag) not in _SILENT and not (hidden and node in hidden):
                    if tag in _BLOCKS:
                        self._open_block(node, tag)
                    elif tag == "a":
                        if (href := node.attr("href")) is None:
                            tag = "span"
                        elif node.text in _PERMALINK_SIGNS:
                            continue
                        else:
                            self._links += 1
                            opened.append(Span(tag, len(parts), 0, href))
                    elif tag in _SPANS:
                        opened.append(Span(tag, len(parts), 0))
                    elif tag == "img":
                        source = (node.attr("data-src") or node.attr("src") or "")[:_MAX_SOURCE]
                        spans.append(Span(tag, len(parts), len(parts), source, node.attr("alt") or ""))
                        continue
                    elif tag == "br":
                        parts.append(_LINE_BREAK)
                        continue
                    elif tag == "code":
                        self._codes += 1
                        parts.append(CODE_START if self._codes == 1 else "")
                    stack.append((children, node, tag, len(self._blocks)))
                    children = iter(node)
                    break
            else:
                if not stack:
                    self._flush()
                    for last in self._blocks[-1:] if self._lone_images else ():
                        last.spans += tuple(replace(image, start=AFTER, end=AFTER) for image in self._lone_images)
                    return Layout(self._blocks, self._regions)
                children, element, tag, start = stack.pop()
                if tag in _BLOCKS:
                    self._close_block(element, tag, start)
                elif tag in _SPANS:
                    self._links -= tag == "a"
                    opened[-1].end = len(parts)
                    spans.append(opened.pop())
                elif tag == "code":
                    self._codes -= 1
                    parts.append("" if self._codes else CODE_END)

    def _open_block(self, element: Element, tag: str) -> None:
        if self._whole is not None:
            self._separate()
            if self._kind is ROW and tag in _CELLS:
                self._parts.append(_CELL_BREAK * self._grid.skip_taken())
            return
        if self._parts or self._spans:
            self._flush()
        if tag == "div" or tag == "p":
            return
        if tag == "li":
            self._open_item()
        elif tag in _LISTS:
            self._counters.append(_number(element, "start", 8) if tag == "ol" else None)
        elif tag in _HEADINGS and len(element.text) < _MAX_UNHEADED_ROW:  # an unclosed heading swallows the page
            self._whole, self._kind, self._rank = element, HEADING, _HEADINGS[tag]
        elif tag in _PREFORMATTED:
            self._whole, self._kind = element, CODE
        elif tag == "blockquote":
            self._quotes += 1
        elif tag == "table":
            self._tables += 1
            self._grid = _Grid()
            self._headed.append(next(element.iter_elements("th"), None) is not None)
        elif tag == "tr":
            self._grid.next_row()
            if self._holds_data(element):
                self._whole, self._kind, self._rank = element, ROW, self._tables

    def _open_item(self) -> None:
        number = self._counters[-1] if self._counters else None
        self._indent += 1
        self._bullet = "-" if number is None else f"{number}."
        if number is not None:
            self._counters[-1] = number + 1

    def _holds_data(self, row: Element) -> bool:
        """Tables also lay out whole pages, and such a row is only a container."""
        if next(row.iter_elements(_LAYOUT_SIGNS), None) is not None:
            return False
        if len(list(row.iter_elements(_CELLS))) < 2 and not self._grid.is_spanned():
            return False
        if self._headed and self._headed[-1]:
            return True
        return len(row.text) < _MAX_UNHEADED_ROW and next(row.iter_elements("pre"), None) is None

    def _close_block(self, element: Element, tag: str, start: int) -> None:
        if self._whole is not None and element is not self._whole:
            self._separate()
            if self._kind is ROW and tag in _CELLS:
                self._parts.append(_CELL_BREAK * self._grid.place(element))
            return
        if self._parts or self._spans:
            self._flush()
        if self._whole is not None:
            self._whole, self._kind, self._rank = None, PARAGRAPH, 0
        elif tag == "li":
            self._indent -= 1
            self._bullet = ""
        elif tag in _LISTS:
            self._counters.pop()
        elif tag == "blockquote":
            self._quotes -= 1
        elif tag == "table":
            self._headed.pop()
        if len(self._blocks) > start:
            self._regions.append(Region(element, start, len(self._blocks)))

    def _separate(self) -> None:
        if self._kind is not CODE:
            self._parts.append(" ")
        elif self._parts and not self._parts[-1].endswith(("\n", _LINE_BREAK)):
            self._parts.append("\n")

    def _flush(self) -> None:
        parts, spans, first = self._parts, self._spans, len(self._blocks)
        raw = "".join(parts)
        if raw and not raw.isspace():
            self._add_blocks(raw)
        if spans or self._open_spans or self._lone_images:
            self._hand_out_spans(self._blocks[first:])
        parts.clear()
        self._linked = 0

    def _add_blocks(self, raw: str) -> None:
        kind, linked = self._kind, self._linked
        paragraphs = _shape(raw, kind)
        for marked in paragraphs:
            text = marked
            if CODE_START in marked or CODE_END in marked:
                bare = marked.replace(CODE_START, "").replace(CODE_END, "")
                text = bare if kind is CODE else (_SPACES.sub(" ", bare) if "  " in bare else bare).strip(" \n")
            if text.strip():
                share = min(len(text), linked * len(marked) // len(raw) if len(paragraphs) > 1 else linked)
                indent, quoted = min(self._indent, _MAX_INDENT), self._quotes > 0
                marks = marked if marked is not text and kind is not CODE else ""
                self._blocks.append(Block(text, kind, None, share, self._rank, indent, self._bullet, quoted, marks))
                self._bullet = ""

    def _hand_out_spans(self, blocks: list[Block]) -> None:
        parts, spans = self._parts, self._spans
        for span in self._open_spans[_MAX_OPEN_SPANS::-1]:  # it also goes on in the next block
            spans.append(replace(span, end=len(parts)))
            span.start = 0
        if not blocks:
            self._lone_images += [replace(span, start=BEFORE, end=BEFORE) for span in spans if span.tag == "img"]
        elif len(blocks) == 1:
            blocks[0].parts, blocks[0].spans = tuple(parts), tuple(spans)
        else:
            _share_out(parts, spans, blocks)
        if blocks and self._lone_images:
            blocks[0].spans, self._lone_images = (*self._lone_images, *blocks[0].spans), []
        spans.clear()


def _share_out(parts: list[str], spans: list[Span], paragraphs: list[Block]) -> None:
    """Among the paragraphs that line breaks have made of one run of parts."""
    starts, breaks = [], 2
    for number, part in enumerate(parts):
        if part == _LINE_BREAK:
            breaks += 1
        elif tidy(part):
            starts += [number] * (breaks > 1)
            breaks = 0
    starts = [0, *starts[1 : len(paragraphs)]]
    ends = [*starts[1:], len(parts)]
    shares: list[list[Span]] = [[] for _ in starts]
    for span in spans:
        for number in range(bisect_right(starts, span.start) - 1, bisect_right(starts, max(span.start, span.end - 1))):
            start, end = starts[number], ends[number]
            shares[number].append(replace(span, start=max(span.start - start, 0), end=min(span.end, end) - start))
    for block, start, end, share in zip(paragraphs, starts, ends, shares, strict=False):
        if share:
            block.parts, block.spans = tuple(parts[start:end]), tuple(share)


def _shape(raw: str, kind: Kind) -> list[str]:
    """Apply the white-space rules of a kind of block. Two line breaks in a row end a paragraph."""
    if kind is CODE:
        return [UNSEEN.sub("", raw.replace(_LINE_BREAK, "\n")).replace("\r", "").rstrip().lstrip("\n")]
    if kind is ROW:
        return ["\t".join(map(tidy, raw.replace(_LINE_BREAK, " ").split(_CELL_BREAK)[:-1]))]
    if kind is HEADING or _LINE_BREAK not in raw:
        return [tidy(raw.replace(_LINE_BREAK, " "))]
    return [paragraph.strip("\n") for paragraph in "\n".join(map(tidy, raw.split(_LINE_BREAK))).split("\n\n")]
