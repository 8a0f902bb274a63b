"""Items as an Excel workbook."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from gossamer.output.rows import Row
from gossamer.output.wording import counted
from gossamer.output.workbook import MAX_CELL, workbook
from gossamer.reports.items.reading import Columns


def write_spreadsheet(rows: Iterable[Row], columns: Columns, path: Path) -> tuple[int, list[str]]:
    """Returns the number of rows, and what they lack."""
    counts: Counter[str] = Counter()

    def counted_rows() -> Iterator[Row]:
        for row in rows:
            counts["rows"] += 1
            counts["cut"] += sum(isinstance(value, str) and len(value) > MAX_CELL for value in row.values())
            yield row

    widths = {name: max(len(name) + 4, 40 if kind is str else 12) for name, kind in columns.items()}
    with workbook(path) as book:
        book.table("Items", widths, counted_rows(), numbers="plain number")
    cut = f"{counted(counts['cut'], 'value')} had to be cut at {MAX_CELL:,} characters. Other formats keep them whole."
    return counts["rows"], [cut] * bool(counts["cut"])
