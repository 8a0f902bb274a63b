"""Listings: rows to stdout or a file, as a table, JSON lines or CSV. Everything else goes to stderr."""

import csv
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TextIO, TypeVar

import click

from gossamer.cli.table import write_table
from gossamer.errors import UsageError
from gossamer.reports.escaping import csv_cell, terminal_block

Command = TypeVar("Command", bound=Callable[..., Any])
Row = Mapping[str, Any]

_CONTROLS_THAT_JSON_ALLOWS = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}

folder_argument = click.argument("folder", metavar="DIR", type=click.Path())


def listing_options(*more_formats: str) -> Callable[[Command], Command]:
    """Adds --format and -o, as the parameters `format_` and `output`."""
    formats = click.Choice(["table", "jsonl", "csv", *more_formats])
    choose = click.option("--format", "format_", type=formats, help="Default: a table on a terminal, else jsonl.")
    output = click.option("-o", "--output", metavar="FILE", type=click.Path(), help="Write to this file.")
    return lambda command: choose(output(command))


def chosen_format(format_: str | None, output: str | None, by_suffix: Mapping[str, str] | None = None) -> str:
    """The format asked for, else the one the file's name implies, else what suits the destination."""
    if format_:
        return format_
    if output and output != "-":
        return {"csv": "csv", **(by_suffix or {})}.get(output.rpartition(".")[2].lower(), "jsonl")
    return "table" if sys.stdout.isatty() else "jsonl"


@contextmanager
def text_output(output: str | None) -> Iterator[TextIO]:
    if output is None or output == "-":
        yield sys.stdout
        return
    try:
        file = open(output, "w", encoding="utf-8", errors="backslashreplace", newline="")  # noqa: SIM115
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
    remaining = iter(rows)
    first = list(islice(remaining, 1))  # so that a report which cannot start leaves the file alone

    def counted() -> Iterator[Row]:
        nonlocal count
        for row in chain(first, remaining):
            count += 1
            yield row

    with text_output(output) as file:
        if format_ == "table":
            write_table(counted(), table_fields or fields, file)
        elif format_ == "csv":
            writer = csv.writer(file)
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
    text = terminal_block(text)
    click.echo(click.style(text, **style) if style and not os.environ.get("NO_COLOR") else text, err=True)


def _csv_value(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return csv_cell(value) if isinstance(value, str) else value
