"""The text of a part of a page, in memory that follows its size."""

from typing import cast

from turbohtml import Document, Element, PlainText, XPath

MOST_CELLS = 20_000  # the parser's layout of tables holds over a kilobyte for each

_CELLS = XPath("count(.//td) + count(.//th)")
_USUAL = PlainText()


def plain_text(part: Element | Document, style: PlainText = _USUAL) -> str:
    """As `to_text` gives it, but beyond MOST_CELLS the tables' white space differs. The tree is left as it was."""
    if part.find("tr") is None or cast(float, _CELLS(part)) <= MOST_CELLS:
        return part.to_text(style)
    swaps = []
    try:
        for table in reversed(part.find_all("table")):  # the inner ones first
            stand_in = Element("pre")
            stand_in.set_text(_rows(table, style))
            table.replace_with(stand_in)
            swaps.append((stand_in, table))
        return _rows(part, style) if isinstance(part, Element) and part.tag == "table" else part.to_text(style)
    finally:
        for stand_in, table in reversed(swaps):
            stand_in.replace_with(table)


def _rows(table: Element, style: PlainText) -> str:
    rows = (row.iter_elements(("td", "th")) for row in table.iter_elements("tr"))
    return "\n".join(" ".join(cell.to_text(style) for cell in cells) for cells in rows)
