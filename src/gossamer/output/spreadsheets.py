"""A list as a file for a spreadsheet program."""

import codecs
import shutil
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from gossamer.output.files import whole_file
from gossamer.output.rows import Row, flattened, write_rows
from gossamer.output.window import Window
from gossamer.output.wording import counted
from gossamer.output.workbook import MAX_CELL, workbook

Spreadsheet = Literal["xlsx", "csv"]

_SAMPLED, _WIDEST = 100, 60  # the rows that decide how wide a column is, and its most characters


def write_window(window: Window, title: str, format_: Spreadsheet, path: Path) -> None:
    """With a column for every key that a row has."""
    columns = {name: None for row in window.items for name in row}
    if format_ == "csv":
        write_rows(window.items, columns, "csv", str(path))
        mark_as_utf8(path)
    else:
        rows = ({name: flattened(row.get(name)) for name in columns} for row in window.items)
        write_workbook(rows, columns, title, path, window.left_out)


def write_workbook(
    rows: Iterable[Row], columns: Collection[str], title: str, path: Path, notes: Sequence[str] = ()
) -> tuple[int, list[str]]:
    """Returns the number of rows, and what they lack. That and the notes get a sheet of their own."""
    counts: Counter[str] = Counter()

    def counted_rows() -> Iterator[Row]:
        for row in rows:
            counts["rows"] += 1
            counts["cut"] += sum(isinstance(value, str) and len(value) > MAX_CELL for value in row.values())
            yield row

    sample = list(islice(remaining := counted_rows(), _SAMPLED))
    widths = {name: min(_WIDEST, 4 + max(len(name), *(len(str(row[name])) for row in sample))) for name in columns}
    with workbook(path) as book:
        book.table(title, widths, chain(sample, remaining), numbers="plain number")
        cut = f"{counted(counts['cut'], 'value')} had to be cut at {MAX_CELL:,} characters."
        lacks = [f"{cut} Other formats keep them whole."] * bool(counts["cut"])
        book.table("Notes", {"note": 2 * _WIDEST}, ({"note": note} for note in (*notes, *lacks)))
    return counts["rows"], lacks


def mark_as_utf8(path: Path) -> None:
    """Without a byte order mark, Excel reads a CSV file in the system's old code page."""
    with whole_file(path) as marked, path.open("rb") as plain:
        marked.write(codecs.BOM_UTF8)
        shutil.copyfileobj(plain, marked)
