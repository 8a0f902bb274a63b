"""A table as named columns: spans filled in, header rows joined, and no table that only lays out a page."""

import re
from collections.abc import Iterator
from itertools import filterfalse, takewhile
from typing import NamedTuple

from turbohtml import Element

from gossamer.errors import GossamerError
from gossamer.page.blocks import plain_text, tidy
from gossamer.page.layout.reach import HIDDEN
from gossamer.page.layout.tables import CELLS, Grid, number_in
from gossamer.page.layout.walk import lay_out

MAX_CELLS = 1_000_000
LEADING = ("url", "table", "caption")

_WIDEST_SPAN = 1000  # as in HTML
_SAYS_LAYOUT = re.compile("navigation|layout", re.I)
_SECTIONS = ("thead", "tbody", "tfoot")

Row = list[Element | None]  # a cell stands in each place that it spans


class Table(NamedTuple):
    caption: str | None
    columns: list[str]
    rows: list[list[str | None]]


def is_layout(table: Element) -> bool:
    is_navigation = table.closest("nav, [role=navigation]") is not None or _SAYS_LAYOUT.match(
        table.attr("summary") or ""
    )
    if is_navigation or table.attr("role") in ("presentation", "none"):
        return True
    rows = [row for section in _children(table, *_SECTIONS) for row in _children(section, "tr")]
    if _children(table, "thead", "caption") or any(_children(row, "th") for row in rows):
        return False
    return len(rows) < 2 or 2 * sum(map(Grid().holds_data, rows)) <= len(rows)


def read_table(table: Element) -> Table:
    grid = _grid(table)
    texts = {cell: _text(cell) for cell in dict.fromkeys(cell for row in grid for cell in row) if cell is not None}
    lines = [[texts[cell] if cell is not None else None for cell in row] for row in grid]
    caption = next(map(_text, _children(table, "caption")), None)
    count = sum(1 for _ in takewhile(_is_header, grid))
    if count == len(grid) and not _children(table, "thead"):  # of nothing but headers, the first are meant
        count = min(1, count - 1)
    elif not count and len(grid) > 1 and _is_bold(grid[0]) and not _is_bold(grid[1]):
        count = 1
    head = []
    for row, line in zip(grid[:count], lines, strict=False):
        if len(row) > 1 and len(set(row)) == 1:  # a title over the whole table, or over its first group of rows
            caption = caption or line[0]
        else:
            head.append(line)
    rows = [line for line in lines[count:] if any(line) and line not in head]
    return Table(caption, _names(head, len(grid[0]) if grid else 0), rows)


def _children(element: Element, *tags: str) -> list[Element]:
    return [child for child in element.children if isinstance(child, Element) and child.tag in tags]


def _grid(table: Element) -> list[Row]:
    sections = sorted(_children(table, *_SECTIONS), key=lambda section: _SECTIONS.index(section.tag))
    placed, size = [], 0
    # A hidden cell takes no place. But if the first row has such cells too, they are a column that can be shown.
    hidden = set(table.select(f":scope > * > tr > :is({HIDDEN})"))
    if hidden and not hidden.isdisjoint(table.select("tr")[0].children):
        hidden.clear()
    for section in sections:
        rows = _children(section, "tr")
        places: list[dict[int, Element]] = [{} for _ in rows]
        for number, row in enumerate(rows):
            column = 0
            for cell in filterfalse(hidden.__contains__, _children(row, *CELLS)):
                while column in places[number]:
                    column += 1
                width = min(number_in(cell, "colspan", 9), _WIDEST_SPAN)
                covered = places[number : number + (number_in(cell, "rowspan", 9, least=0) or len(rows))]
                _check_size(size := size + width * len(covered))
                for each in covered:
                    each.update(dict.fromkeys(range(column, column + width), cell))
                column += width
        placed += [each for each in places if each]
    # A column in which no cell begins, as under colspan=99, is none.
    columns = sorted({at for each in placed for at, cell in each.items() if each.get(at - 1) != cell})
    _check_size(len(columns) * len(placed))
    return [[each.get(column) for column in columns] for each in placed]


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise GossamerError(f"a table has over {MAX_CELLS:,} cells")


def _filled(row: Row) -> Iterator[Element]:
    return (cell for cell in row if cell is not None and cell.text.strip())


def _is_header(row: Row) -> bool:
    cells = list(_filled(row))
    if any(cell is not None and (section := cell.closest("thead, table")) and section.tag == "thead" for cell in row):
        return True
    return bool(cells) and all(cell.tag == "th" and cell.attr("scope") != "row" for cell in cells)


def _is_bold(row: Row) -> bool:
    pairs = [(cell.text.strip(), cell.select_one("b, strong")) for cell in _filled(row)]
    return bool(pairs) and all(bold is not None and bold.text.strip() == text for text, bold in pairs)


def _text(cell: Element) -> str | None:
    """As a browser shows it. A tick or a flag is often only a picture."""
    if next(cell.iter_elements(), None) is None:
        return tidy(cell.text) or None
    text = plain_text(lay_out(cell).blocks)
    return text or tidy(" ".join(image.attr("alt") or "" for image in cell.select("img"))) or None


def _names(head: list[list[str | None]], width: int) -> list[str]:
    names, uses = dict.fromkeys(LEADING), dict[str, int]()
    for column in range(width):
        parts = dict.fromkeys(" ".join(text.split()) for line in head if (text := line[column]))
        name = first = " / ".join(parts) or f"column_{column + 1}"
        while name in names:
            uses[first] = uses.get(first, 1) + 1
            name = f"{first}_{uses[first]}"
        names[name] = None
    return list(names)[len(LEADING) :]
