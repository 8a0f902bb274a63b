"""Items as an Excel workbook."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from gossamer.output.rows import Row
from gossamer.output.wording import counted
from gossamer.output.workbook import MAX_CELL, workbook
from gossamer.reports.items.reading import Columns

_SAMPLED, _WIDEST = 100, 60  # the rows that decide how wide a column is, and its most characters


def write_spreadsheet(rows: Iterable[Row], columns: Columns, path: Path) -> tuple[int, list[str]]:
    """Returns the number of rows, and what they lack."""
    counts: Counter[str] = Counter()

    def counted_rows() -> Iterator[Row]:
        for row in rows:
            counts["rows"] += 1
            counts["cut"] += sum(isinstance(value, str) and len(value) > MAX_CELL for value in row.values())
            yield row

    sample = list(islice(remaining := counted_rows(), _SAMPLED))
    widths = {name: min(_WIDEST, 4 + max(len(name), *(len(str(row[name])) for row in sample))) for name in columns}
    with workbook(path) as book:
        book.table("Items", widths, chain(sample, remaining), numbers="plain number")
    cut = f"{counted(counts['cut'], 'value')} had to be cut at {MAX_CELL:,} characters. Other formats keep them whole."
    return counts["rows"], [cut] * bool(counts["cut"])
