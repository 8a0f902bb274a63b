# cython: annotation_typing=False
"""Cut a page into blocks of text, as a browser lays them out: each word once, in order, never glued."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from turbohtml import Document, Element, Node, Text

from gossamer.page.blocks import CELL_END, CODE, HEADING, LINE_BREAK, PARAGRAPH, ROW, Block, Span, tidy
from gossamer.page.layout.classes import classes_in
from gossamer.page.layout.code import syntax_of
from gossamer.page.layout.marks import around_subscript, around_superscript, image_in
from gossamer.page.layout.shaping import shape, share_out
from gossamer.page.layout.substitutes import Inline, substitutes
from gossamer.page.layout.tables import CELLS, Grid, number_in

_HEADINGS = {f"h{rank}": rank for rank in range(1, 7)}
_PREFORMATTED = frozenset({"pre", "xmp", "listing", "plaintext"})
_LISTS = frozenset({"ul", "ol", "menu", "dir"})
_BLOCK_NAMES = """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption
    figure footer form header hgroup hr legend li main nav noscript p search section summary table tbody td tfoot th
    thead tr"""
BLOCKS = frozenset({*_BLOCK_NAMES.split(), *_HEADINGS, *_PREFORMATTED, *_LISTS})
_SILENT_NAMES = """annotation audio canvas datalist head iframe input link meta noembed noframes rp rt script select
    style svg template textarea title video"""
SILENT = frozenset(_SILENT_NAMES.split())
_SPANS = {"em": "em", "i": "em", "strong": "strong", "b": "strong", "del": "del", "s": "del", "strike": "del"}
_SPANS |= dict.fromkeys(("code", "tt", "kbd", "samp"), "code")
_PHRASES = frozenset({"span", *_SPANS})
_NOT_PLAIN = tuple({*BLOCKS, *SILENT, "br", "sup"})
_PERMALINK_SIGNS = frozenset({*"¶§#🔗↩⚓", "↩\ufe0e", "↩\ufe0f"})
_MAX_HEADING = 500
_MAX_INDENT = 12
_MAX_OPEN_SPANS = 8


class Region(Struct, gc=False):
    """An element and the slice of blocks inside it."""

    element: Element
    start: int
    end: int


class Picture(NamedTuple):
    """Images that stand apart from any text."""

    position: int  # the number of the next block
    block: Block
    holder: Element


class Layout(NamedTuple):
    blocks: list[Block]
    regions: list[Region]  # inner before outer
    pictures: list[Picture]
    classes: frozenset[str]  # of all the page's elements


def lay_out(root: Document | Element, only: Iterable[Element] | None = None, without: Iterable[Element] = ()) -> Layout:
    """`only` are read even if they are hidden. None of them may lie inside another."""
    walk = _Walk(root)
    nodes: list[Node] = [root] if isinstance(root, Element) else list(root)
    if only is not None:
        nodes = [node for element in only for node in (element, Element("hr"))]
        for node in nodes:
            if walk.substitutes.get(node) is None:
                walk.substitutes.pop(node, None)
    walk.substitutes |= dict.fromkeys(without)
    return walk.run(iter(nodes))


class _Walk:
    """Keeps its own stack, because pages nest deeper than Python recurses."""

    def __init__(self, root: Document | Element) -> None:
        self._layout = Layout([], [], [], classes_in(root))
        self.substitutes = substitutes(root, self._layout.classes)
        self._blocks = self._layout.blocks
        self._parts: list[str] = []
        self._spans: list[Span] = []
        self._open_spans: list[Span] = []
        self._linked = self._links = self._indent = self._tables = 0
        self._quotes: tuple[int, ...] = ()
        self._counters: list[int | None] = []  # the next number of each open list; None for bullets
        self._grids = [Grid()]
        self._bullet = ""
        self._image = Element("img")  # the latest
        self._whole: Element | None = None  # the open heading, row or code, which is one block whatever it holds
        self._kind, self._rank = PARAGRAPH, 0

    def run(self, children: Iterator[Node]) -> Layout:
        parts, spans, opened, blocks = self._parts, self._spans, self._open_spans, self._blocks
        special = self.substitutes
        altered = {element.closest("pre") for element in special if type(element) is Element}
        replaces_text = any(type(node) is Text for node in special)
        stack: list[tuple[Iterator[Node], Element, str, int, str]] = []
        while True:
            for node in children:
                if type(node) is Text:
                    data = node.data
                    if replaces_text and node in special:
                        continue
                    if parts or self._whole is not None or not data.isspace():  # most are indentation between blocks
                        parts.append(data)
                        if self._links:
                            self._linked += len(data.strip())
                elif special and node in special:
                    if isinstance(substitute := special[node], Element):
                        stack.append((children, substitute, "", len(blocks), ""))
                        children = iter(substitute)
                        break
                    if substitute:
                        self._add_inline(substitute)
                elif type(node) is Element and (tag := node.tag) not in SILENT:
                    if tag in _PHRASES and not self._links and len(node) == 1 and type(only := node[0]) is Text:
                        if tag != "span":  # most of a page's elements are such leaves, and they need no stack
                            spans.append(Span(_SPANS[tag], len(parts), len(parts) + 1))
                        parts.append(only.data)
                        continue
                    inner, closing = iter(node), ""
                    if tag in BLOCKS:
                        self._open_block(node, tag)
                        if tag == "pre" and node not in altered and not next(node.iter_elements(_NOT_PLAIN), None):
                            parts.append(node.text)  # without a step for each highlighted token
                            inner = iter(())
                    elif tag == "span":
                        pass
                    elif tag == "a":
                        if (href := node.attr("href")) is None:
                            tag = "span"
                        elif node.text in _PERMALINK_SIGNS:
                            continue
                        else:
                            self._links += 1
                            opened.append(Span(tag, len(parts), 0, href))
                    elif tag in _SPANS:
                        opened.append(Span(_SPANS[tag], len(parts), 0))
                    elif tag == "br":
                        parts.append(LINE_BREAK)
                        continue
                    elif tag == "img":
                        if image := image_in(node):
                            self._image = node
                            spans.append(Span(tag, len(parts), len(parts) + 1, *image))
                            parts.append("")
                        continue
                    elif tag == "sup" or tag == "sub":
                        around = around_superscript if tag == "sup" else around_subscript
                        opening, closing = around(node, "".join(parts[-3:]))
                        parts.append(opening)
                    stack.append((children, node, tag, len(blocks), closing))
                    children = inner
                    break
            else:
                if not stack:
                    self._flush()
                    return self._layout
                children, element, tag, start, closing = stack.pop()
                if tag == "span":
                    pass
                elif tag in BLOCKS:
                    self._close_block(element, tag, start)
                elif tag == "a" or tag in _SPANS:
                    self._links -= tag == "a"
                    opened[-1].end = len(parts)
                    spans.append(opened.pop())
                elif closing:
                    parts.append(closing)
                elif len(blocks) > start and "-" in tag:  # a custom element, such as <site-footer>
                    self._close_block(element, tag, start)

    def _add_inline(self, inline: Inline) -> None:
        if inline.tag:
            self._spans.append(Span(inline.tag, len(self._parts), len(self._parts) + 1, inline.target))
        self._parts.append(inline.text)

    def _open_block(self, element: Element, tag: str) -> None:
        if self._whole is not None:
            self._separate()
            if self._kind is ROW and tag in CELLS:
                self._parts += [CELL_END] * self._grids[-1].skip_taken()
            return
        if self._parts or self._spans:
            self._flush()
        if tag == "div" or tag == "p":
            return
        if tag == "li":
            self._open_item()
        elif tag in _LISTS:
            self._counters.append(number_in(element, "start", 8, least=0) if tag == "ol" else None)
        elif tag in _HEADINGS and len(element.text) < _MAX_HEADING:  # an unclosed heading swallows the page
            self._whole, self._kind, self._rank = element, HEADING, _HEADINGS[tag]
        elif tag in _PREFORMATTED:
            self._whole, self._kind = element, CODE
        elif tag == "blockquote":
            self._quotes += (self._indent,)
        elif tag == "table":
            self._tables += 1
            self._grids.append(Grid(element, self._tables))
        elif tag == "tr":
            grid = self._grids[-1]
            grid.next_row()
            if grid.holds_data(element):
                self._whole, self._kind, self._rank = element, ROW, grid.number

    def _open_item(self) -> None:
        number = self._counters[-1] if self._counters else None
        self._indent += 1
        self._bullet = "-" if number is None else f"{number}."
        if number is not None:
            self._counters[-1] = number + 1

    def _close_block(self, element: Element, tag: str, start: int) -> None:
        if self._whole is not None and element is not self._whole:
            self._separate()
            if self._kind is ROW and tag in CELLS:
                self._parts += [CELL_END] * self._grids[-1].place(element)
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
            self._quotes = self._quotes[:-1]
        elif tag == "table":
            self._grids.pop()
        if len(self._blocks) > start:
            self._layout.regions.append(Region(element, start, len(self._blocks)))

    def _separate(self) -> None:
        if self._kind is not CODE:
            self._parts.append(" ")
        elif self._parts and not self._parts[-1].endswith(("\n", LINE_BREAK)):
            self._parts.append("\n")

    def _flush(self) -> None:
        parts, first = self._parts, len(self._blocks)
        raw = "".join(parts)
        if self._kind is PARAGRAPH and LINE_BREAK not in raw:
            if text := tidy(raw):
                self._blocks.append(self._block(text, self._linked))
        elif raw and not raw.isspace():
            texts = shape(raw, self._kind)
            for text in texts:
                if text and not text.isspace():
                    linked = self._linked * len(text) // len(raw) if len(texts) > 1 else self._linked
                    self._blocks.append(self._block(text, linked))
        if self._spans or self._open_spans:
            self._hand_out_spans(self._blocks[first:])
        parts.clear()
        self._linked = 0

    def _block(self, text: str, linked: int) -> Block:
        block = Block(text, self._kind, None, linked and min(linked, len(text)), self._rank, 0, self._bullet)
        if self._indent or self._quotes:
            block.indent, block.quotes = min(self._indent, _MAX_INDENT), self._quotes[:_MAX_INDENT]
        if text:
            self._bullet = ""
        if self._kind is CODE and self._whole is not None:
            block.syntax = syntax_of(self._whole)
        return block

    def _hand_out_spans(self, blocks: list[Block]) -> None:
        parts, spans = self._parts, self._spans
        for span in self._open_spans[_MAX_OPEN_SPANS::-1]:  # it also goes on in the next block
            spans.append(replace(span, end=len(parts)))
            span.start = 0
        if self._kind is CODE:
            pass
        elif len(blocks) == 1:
            blocks[0].parts, blocks[0].spans = tuple(parts), tuple(spans)
        elif blocks:
            share_out(parts, spans, blocks)
        elif any(span.tag == "img" for span in spans):
            block = replace(self._block("", 0), parts=tuple(parts), spans=tuple(spans))
            block.kind = ROW if block.kind is ROW else PARAGRAPH
            self._layout.pictures.append(Picture(len(self._blocks), block, self._image))
        spans.clear()
