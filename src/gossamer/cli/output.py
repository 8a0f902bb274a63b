"""Listings: rows to stdout or a file, as a table, JSON or CSV. Everything else goes to stderr."""

import csv
import gzip
import json
import os
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO, TypeVar

import click

from gossamer.cli import live_line
from gossamer.cli.table import write_table
from gossamer.errors import UsageError
from gossamer.output.escaping import csv_cell, terminal_block
from gossamer.output.file_names import format_suffix, is_gzip

Command = TypeVar("Command", bound=Callable[..., Any])
Row = Mapping[str, Any]

ROW_FORMATS = ("table", "jsonl", "json", "csv", "tsv")

_BY_SUFFIX = {name: name for name in ("json", "csv", "tsv")}
# A file so named that held something else would only fail later, in another program.
_OTHER_PROGRAMS = re.compile(r"parquet|feather|arrow|xlsx?|ods|docx?|pdf|png|svg|html?|xml|db|sqlite3?|zip|zst|bz2|xz")
_CONTROLS_THAT_JSON_ALLOWS = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}

folder_argument = click.argument("folder", metavar="DIR", type=click.Path())
workers_option = click.option(
    "--workers", type=click.IntRange(min=1), metavar="N", help="Processes for the analysis. Default: one a core."
)


def listing_options(*more_formats: str) -> Callable[[Command], Command]:
    """Adds --format and -o, as the parameters `format_` and `output`."""
    formats = click.Choice([*ROW_FORMATS, *more_formats])
    choose = click.option(
        "--format", "format_", type=formats, help="Default: by the file's suffix; else a table on a terminal, or jsonl."
    )
    output = click.option("-o", "--output", metavar="FILE", type=click.Path(), help="Write to this file.")
    return lambda command: choose(output(command))


def chosen_format(
    format_: str | None, output: str | None, by_suffix: Mapping[str, str] | None = None, default: str | None = None
) -> str:
    """The format asked for, else the one the file's name implies, else `default` or what suits the destination."""
    if format_:
        return format_
    if output and output != "-":
        formats = {"jsonl": "jsonl", **_BY_SUFFIX, **(by_suffix or {})}
        check_suffix(output, formats)
        return formats.get(format_suffix(output), default or "jsonl")
    return default or ("table" if sys.stdout.isatty() else "jsonl")


def check_suffix(output: str, written: Collection[str]) -> None:
    """Refuse a name that promises a format which this command does not write."""
    suffix = format_suffix(output)
    if suffix not in written and _OTHER_PROGRAMS.fullmatch(suffix):
        names = ", ".join(f".{each}" for each in written)
        export = " `gossamer export` writes Parquet and SQL." if suffix.startswith(("parquet", "db", "sqlite")) else ""
        raise UsageError(f"This command writes no .{suffix} file. End the name in one of: {names}.{export}")


@contextmanager
def text_output(output: str | None) -> Iterator[TextIO]:
    if output is None or output == "-":
        yield sys.stdout
        return
    opener: Callable[..., Any] = gzip.open if is_gzip(output) else open
    try:
        Path(output).parent.mkdir(parents=True, exist_ok=True)
        file = opener(output, "wt", encoding="utf-8", errors="backslashreplace", newline="")
    except OSError as error:
        raise UsageError(f"Cannot write {output}: {error.strerror}.") from error
    with file:
        yield file


def write_rows(
    rows: Iterable[Row],
    fields: Sequence[str],
    format_: str | None,
    output: str | None,
    table_fields: Sequence[str] | None = None,
) -> int:
    """Stream the rows and return their number. A table shows only `table_fields`."""
    format_, count = chosen_format(format_, output), 0
    remaining, on_terminal = iter(rows), output in (None, "-") and sys.stdout.isatty()
    first = list(islice(remaining, 1))  # so that a report which cannot start leaves the file alone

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
            writer.writerow(fields)
            writer.writerows([_csv_value(row.get(name)) for name in fields] for row in counted())
        else:
            file.writelines(json_line(row) for row in counted())
    return count


def json_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False, default=str)
    return (line if line.isprintable() else line.translate(_CONTROLS_THAT_JSON_ALLOWS)) + "\n"


def say(text: str = "", **style: Any) -> None:
    """A line for the person, on stderr."""
    live_line.erase()
    text = terminal_block(text)
    click.echo(click.style(text, **style) if style and not os.environ.get("NO_COLOR") else text, err=True)


def _csv_value(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return csv_cell(value) if isinstance(value, str) else value
