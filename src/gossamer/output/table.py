"""Rows as aligned columns."""

import shutil
import sys
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from itertools import chain, islice
from typing import Any, TextIO

from gossamer.output.escaping import terminal_text

_MEASURED_ROWS = 500
_NARROWEST = 12


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.4g}"
    if isinstance(value, dict):
        value = [f"{key}: {item}" for key, item in value.items()]
    return terminal_text(", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def write_table(rows: Iterator[Mapping[str, Any]], fields: Collection[str], file: TextIO) -> None:
    """Column widths come from the first rows, so that a long listing still streams. URLs are never cut."""
    sample = list(islice(rows, _MEASURED_ROWS))
    fields = [name for name in fields if not sample or any(row.get(name) is not None for row in sample)]
    numeric = [any(type(row.get(name)) in (int, float, Decimal) for row in sample) for name in fields]
    widths = [max([len(name), *(_width(_cell(row.get(name))) for row in sample)]) for name in fields]
    cuttable = [not any(_cell(row.get(name)).startswith("http") for row in sample[:20]) for name in fields]
    room = shutil.get_terminal_size().columns - 2 * (len(fields) - 1) if file.isatty() else sys.maxsize
    while sum(widths) > room:
        widest = max(range(len(fields)), key=lambda column: widths[column] * cuttable[column])
        if not cuttable[widest] or widths[widest] <= _NARROWEST:
            break
        widths[widest] -= 1
    for row in chain([{name: name for name in fields}], sample, rows):
        cells = []
        for name, width, right, may_cut in zip(fields, widths, numeric, cuttable, strict=True):
            text = _cell(row.get(name))
            if may_cut and not right and file.isatty() and _width(text) > width:
                text = text[: width - 1]
                while _width(text) >= width:
                    text = text[:-1]
                text += "…"
            padding = " " * (width - _width(text))
            cells.append(padding + text if right else text + padding)
        file.write("  ".join(cells).rstrip() + "\n")
