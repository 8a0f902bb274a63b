"""Spreadsheets in which crawled text stays text. Rows go to disk as they come."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import wrap
from typing import Any

from xlsxwriter import Workbook as _Writer
from xlsxwriter.exceptions import FileCreateError

from gossamer.output.escaping import clip, terminal_block
from gossamer.output.files import whole_file

MAX_ROWS = 1_000_000  # on one sheet; Excel holds 1,048,576
MAX_CELL = 16_000  # characters; Excel holds 32,767 units of UTF-16
_MOST_LINES = 20  # for which a row is made higher
_EXACT_BELOW = 10**15  # Excel keeps 15 digits

# The quote prefix keeps a cell text even after someone has edited it.
_TEXT = {"num_format": "@", "quote_prefix": True, "valign": "top"}
_STYLES: dict[str, dict[str, Any]] = {
    "text": _TEXT,
    "wrapped": _TEXT | {"text_wrap": True},
    "number": {"num_format": "#,##0", "align": "left", "valign": "top"},
    "plain number": {"align": "left", "valign": "top"},
    "boolean": {"num_format": '"TRUE";;"FALSE"', "align": "left", "valign": "top"},  # or LibreOffice shows 1 and 0
    "title": _TEXT | {"bold": True, "font_size": 16},
    "heading": _TEXT | {"bold": True, "font_size": 12},
    "header": _TEXT | {"bold": True, "bg_color": "#E8ECF4", "bottom": 1},
}


class Sheet:
    def __init__(self, sheet: Any, styles: Mapping[str, Any], widths: Sequence[int]) -> None:
        self._sheet, self._styles, self._widths, self.rows = sheet, styles, widths, 0
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)

    def add(self, cells: Sequence[str | float | None] = (), style: str = "text", numbers: str = "number") -> None:
        breaks = max((cell.count("\n") for cell in cells if isinstance(cell, str)), default=0)
        if style in ("wrapped", "title"):  # LibreOffice does not fit such a row to its text
            lines = max(len(wrap(str(cell), width - 4)) for cell, width in zip(cells, self._widths, strict=False))
            self._sheet.set_row(self.rows, 24 if style == "title" else 15 * min(lines + breaks, _MOST_LINES))
        elif breaks:
            self._sheet.set_row(self.rows, 15 * min(1 + breaks, _MOST_LINES))
        for column, value in enumerate(cells):
            if isinstance(value, bool):
                self._sheet.write_boolean(self.rows, column, value, self._styles["boolean"])
            elif isinstance(value, float) or (isinstance(value, int) and abs(value) < _EXACT_BELOW):
                self._sheet.write_number(self.rows, column, value, self._styles[numbers])
            elif value:
                self._sheet.write_string(self.rows, column, _cell(str(value)), self._styles[style])
        self.rows += 1

    def filter(self, columns: int) -> None:
        """By its first row, which also stays in view."""
        self._sheet.autofilter(0, 0, self.rows - 1, columns - 1)
        self._sheet.freeze_panes(1, 0)


class Workbook:
    def __init__(self, writer: Any) -> None:
        self._writer, self._styles = writer, {name: writer.add_format(style) for name, style in _STYLES.items()}

    def sheet(self, name: str, widths: Sequence[int]) -> Sheet:
        return Sheet(self._writer.add_worksheet(name), self._styles, widths)

    def table(
        self, name: str, widths: Mapping[str, int], rows: Iterable[Mapping[str, Any]], numbers: str = "number"
    ) -> None:
        """A sheet with filters, and further ones if the rows need them."""
        sheets: list[Sheet] = []
        for row in rows:
            if not sheets or sheets[-1].rows > MAX_ROWS:
                sheets.append(self.sheet(f"{name[:27]} {len(sheets) + 1}" if sheets else name[:31], [*widths.values()]))
                sheets[-1].add([*widths], "header")
            sheets[-1].add([row[column] for column in widths], numbers=numbers)
        for sheet in sheets:
            sheet.filter(len(widths))


@contextmanager
def workbook(path: Path) -> Iterator[Workbook]:
    with whole_file(path) as file, TemporaryDirectory() as scratch:
        writer = _Writer(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        yield Workbook(writer)
        try:
            writer.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, which `whole_file` words


def _cell(text: str) -> str:
    text = clip(terminal_block(text), MAX_CELL)
    return f"{text} " if text.startswith("<r>") else text  # XlsxWriter takes <r>…</r> for markup of its own
