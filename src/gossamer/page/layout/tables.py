"""Which rows of a table hold data, and the column of each cell."""

from turbohtml import Element

CELLS = ("td", "th")
_LAYOUT_SIGNS = ("table", "form", "nav", "article", "h1", "h2", "h3")
_MAX_UNHEADED_ROW = 500
_MAX_COLUMNS = 100


def number_in(element: Element, attribute: str, digits: int, least: int = 1) -> int:
    value = element.attr(attribute) or ""
    return max(least, int(value)) if value.isdecimal() and len(value) <= digits else 1


class Grid:
    """Keeps a table's cells in their columns when some span several rows."""

    def __init__(self, table: Element | None = None, number: int = 0) -> None:
        self.number = number
        self._is_headed = table is not None and next(table.iter_elements("th"), None) is not None
        self._has_head = table is not None and next(table.iter_elements("thead"), None) is not None
        self._row = self._column = 0
        self._taken: dict[int, int] = {}  # for a column, the last row that an earlier cell covers

    def next_row(self) -> None:
        self._row, self._column = self._row + 1, 0
        if self._taken:
            self._taken = {column: last for column, last in self._taken.items() if last >= self._row}

    def holds_data(self, row: Element) -> bool:
        """Tables also lay out whole pages, and such a row is only a container."""
        if next(row.iter_elements(_LAYOUT_SIGNS), None) is not None:
            return False
        is_wide = len(list(row.iter_elements(CELLS))) > 1 or bool(self._taken)
        if is_wide and self._is_headed:
            return True
        is_small = len(row.text) < _MAX_UNHEADED_ROW and next(row.iter_elements("pre"), None) is None
        return is_small and (is_wide or self._has_head)

    def skip_taken(self) -> int:
        start = self._column
        while self._column in self._taken:
            self._column += 1
        return self._column - start

    def place(self, cell: Element) -> int:
        """Returns the cell's width."""
        width = number_in(cell, "colspan", 2) if cell.attr("colspan") else 1
        if cell.attr("rowspan") and (height := number_in(cell, "rowspan", 3)) > 1 and self._column < _MAX_COLUMNS:
            self._taken |= dict.fromkeys(range(self._column, self._column + width), self._row + height - 1)
        self._column += width
        return width
