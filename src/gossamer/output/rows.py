"""Listings: rows to stdout or a file, as a table, JSON or CSV."""

import csv
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from gossamer.output import live_line
from gossamer.output.escaping import csv_cell
from gossamer.output.file_names import chosen_format, is_terminal
from gossamer.output.files import text_output
from gossamer.output.table import write_table

Row = dict[str, Any]

ROW_FORMATS = ("table", "jsonl", "json", "csv", "tsv")
_CONTROLS_THAT_JSON_ALLOWS = [(chr(code), f"\\u{code:04x}") for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)]


def write_rows(
    rows: Iterable[Row],
    fields: Collection[str],
    format_: str | None,
    output: str | None,
    table_fields: Collection[str] = (),
) -> int:
    """Stream the rows and return their number. A table shows only `table_fields`."""
    format_, count = chosen_format(format_, output), 0
    remaining, on_terminal = iter(rows), is_terminal(output)
    first = list(islice(remaining, 1))  # so that a report which cannot start prints no header

    def counted() -> Iterator[Row]:
        nonlocal count
        for row in chain(first, remaining):
            count += 1
            if on_terminal:
                live_line.erase()
            yield row

    with text_output(output) as file:
        if format_ == "table":
            write_table(counted(), table_fields or fields, file)
        elif format_ == "json":
            file.write("[")
            file.writelines(f"{',' * (at > 0)}\n{json_line(row)[:-1]}" for at, row in enumerate(counted()))
            file.write("\n]\n")
        elif format_ in ("csv", "tsv"):
            writer = csv.writer(file) if format_ == "csv" else csv.writer(file, delimiter="\t", lineterminator="\n")
            writer.writerow(map(csv_cell, fields))
            writer.writerows([_csv_value(row.get(name)) for name in fields] for row in counted())
        else:
            file.writelines(json_line(row) for row in counted())
    return count


def write_uneven_rows(rows: Iterable[Row], leading: Iterable[str], format_: str | None, output: str | None) -> int:
    """Where a header must name every key that any row has, the rows wait on disk until the last is known."""
    fields = dict.fromkeys(leading)
    if chosen_format(format_, output) in ("json", "jsonl"):
        return write_rows(rows, fields, format_, output)
    import pickle
    import tempfile

    with tempfile.TemporaryFile() as spool:
        count = 0
        for row in rows:
            fields.update(dict.fromkeys(row))
            pickle.dump(row, spool)
            count += 1
        spool.seek(0)
        return write_rows((pickle.load(spool) for _ in range(count)), fields, format_, output)


def text_size(row: Mapping[str, Any]) -> int:
    """What a row weighs in a batch, since one can hold a whole page."""
    return sum([len(value) for value in row.values() if isinstance(value, str)])


def json_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False, default=str)
    if "\x7f" in line or not line.isascii():
        for control, escape in _CONTROLS_THAT_JSON_ALLOWS:
            if control in line:  # far quicker than a search by `replace`
                line = line.replace(control, escape)
    return line + "\n"


def flattened(value: Any) -> Any:
    """For a cell, which holds no list or mapping."""
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | tuple | dict) else value


def _csv_value(value: Any) -> Any:
    value = flattened(value)
    return csv_cell(value) if isinstance(value, str) else value
