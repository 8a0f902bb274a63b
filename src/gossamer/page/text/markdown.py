"""Blocks as Markdown. Whatever the page's text holds stays text: it cannot become a link, an image or HTML."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from gossamer.page.blocks import Block, Kind
from gossamer.page.text.inline import backticks, inline_markdown

_LINE_START = re.compile(r"^(?:[#>+=|:-]|(\d+)(?=[.)](?:\s|$)))", re.MULTILINE)
_SYNTAX = re.compile(r"[\w+#.-]*")


class _Container(NamedTuple):
    """An open quotation or list item."""

    marker: str  # on its first line
    margin: str  # on the others


_QUOTE = _Container("> ", "> ")


def to_markdown(blocks: Sequence[Block], links: bool = True) -> str:
    """CommonMark, with GitHub's tables, strike-through and formulas. Without `links`, images are left out too."""
    lines: list[str] = []
    opened: list[_Container] = []
    in_list = False
    for block, text in _pieces(blocks, links):
        kept, new = _containers(block, opened)
        margin = "".join(container.margin for container in opened[:kept])
        is_next_item = kept < len(opened) and opened[kept] is not _QUOTE
        # Only a list that starts at 1 may interrupt a paragraph.
        if lines and not (in_list and new and new[0] is not _QUOTE and (is_next_item or block.bullet in ("-", "1."))):
            lines.append(margin.rstrip())
        opened[kept:] = new
        first, *rest = text.split("\n")
        lines.append(margin + "".join(container.marker for container in new) + first)
        margin += "".join(container.margin for container in new)
        lines += [margin + line if line else margin.rstrip() for line in rest]
        in_list = bool(block.bullet) and block.kind is Kind.PARAGRAPH
    return "\n".join(lines)


def _containers(block: Block, opened: list[_Container]) -> tuple[int, list[_Container]]:
    """How many of the open containers hold the block, and those that begin with it."""
    path: list[str] = []  # "" for an item that began earlier
    for depth in range(block.indent + 1):
        path += [">"] * block.quotes.count(depth)
        if depth < block.indent:
            path.append(block.bullet if depth == block.indent - 1 else "")
    kept = 0
    new: list[_Container] = []
    for step in path:
        if not new and kept < len(opened) and step == (">" if opened[kept] is _QUOTE else ""):
            kept += 1
        elif step == ">":
            new.append(_QUOTE)
        elif step:  # an item whose beginning is not among the blocks is passed over
            new.append(_Container(f"{step} ", " " * (len(step) + 1)))
    return kept, new


def _pieces(blocks: Sequence[Block], links: bool) -> Iterator[tuple[Block, str]]:
    if links:
        blocks = [piece for block in blocks for piece in (*block.before, block, *block.after)]
    for table, run in groupby(blocks, key=lambda block: block.rank if block.kind is Kind.ROW else None):
        if table is None:
            yield from ((block, text) for block in run if (text := _block(block, links)))
        else:
            rows = list(run)
            yield rows[0], _table(rows, links)


def _block(block: Block, links: bool) -> str:
    if block.kind is Kind.CODE:
        fence = backticks(block.text, 3)
        return f"{fence}{block.syntax if _SYNTAX.fullmatch(block.syntax) else ''}\n{block.text}\n{fence}"
    text = " ".join(inline_markdown(block, links))
    if block.kind is Kind.HEADING:
        return "#" * block.rank + " " + re.sub(r"#$", r"\\#", text)
    return _LINE_START.sub(lambda match: f"{match[1]}\\" if match[1] else f"\\{match[0]}", text).replace("\n", "  \n")


def _table(rows: list[Block], links: bool) -> str:
    cells = [[cell.replace("|", r"\|") for cell in inline_markdown(row, links)] for row in rows]
    width = max(map(len, cells))
    cells[0] += [""] * (width - len(cells[0]))
    cells.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)
