"""Each report's command, made from its declaration."""

import inspect
import os
import shutil
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

import gossamer
from gossamer.api.reports import Option, Report, opened, report_named
from gossamer.cli.output import (
    listing_options,
    output_option,
    require_complete_option,
    round_option,
    say,
    workers_option,
)
from gossamer.cli.pipes import whether_read_or_not
from gossamer.cli.progress import progress_bar
from gossamer.output.escaping import terminal_text
from gossamer.output.file_names import chosen_format
from gossamer.output.rows import Row

_WORDS_ON_A_TERMINAL = 30


def report_command(name: str, run: Callable[..., int | None] | None = None) -> click.Command:
    """`run` takes the report's name and the command's parameters, to present it in a way of its own."""
    declared, present = report_named(name), run or _PRESENTERS.get(name, _write)

    def callback(require_complete: bool, format_: str | None = None, **options: Any) -> int | None:
        from gossamer.api.process import tune_process

        tune_process()
        code = 0
        with whether_read_or_not():
            code = present(name, format_=format_, **options) or 0
        if require_complete:
            gossamer.open(options["folder"], round=options["round"]).status().require_complete()
            for other in filter(None, (options[each.name] for each in declared.options() if each.names_a_crawl)):
                gossamer.open(other).status().require_complete()
        return code

    default = "a table on a terminal, or jsonl" if declared.formats[0] == "table" else declared.formats[0]
    (listing_options(declared.formats, default) if declared.formats[1:] else output_option)(callback)
    if declared.needs or declared.parallel:
        workers_option(callback)
    require_complete_option(round_option(callback))
    folder = click.Argument(["folder"], metavar=declared.folder_as, type=click.Path())
    parameters = [folder, *map(parameter_of, declared.options())]
    return click.command(name, params=parameters, help=inspect.getdoc(declared))(callback)


def parameter_of(option: Option) -> click.Parameter:
    kinds: dict[type, Any] = {int: click.IntRange(option.least), float: click.FloatRange(option.least)}
    kinds[Path] = click.Path(exists=True, dir_okay=False, path_type=Path)
    kind = click.Choice(option.choices) if option.choices else kinds.get(option.kind)
    common: dict[str, Any] = {"metavar": option.metavar, "type": click.Path() if option.names_a_crawl else kind}
    if parse := option.parse:
        common["callback"] = lambda context, parameter, value: parse(value)
    if option.required or option.positional:
        count = -1 if (option.metavar or "").endswith("...") else 1
        return click.Argument([option.name], nargs=count, required=option.required, **common)
    flag = option.name.replace("_", "-")
    flags = option.flags.split() or [f"--{flag}/--no-{flag}" if option.default is True else f"--{flag}"]
    common |= {"is_flag": True} if option.kind is bool else {"multiple": option.repeats}
    return click.Option([*flags, option.name], default=option.default, help=option.help, **common)


@contextmanager
def presenting(name: str, **options: Any) -> Iterator[Report]:
    with progress_bar() as progress, opened(name, progress=progress, **options) as report:
        yield report
        if report.summary is not None:
            say(str(report.summary))
        say(*report.left_out(), fg="yellow")


def _write(name: str, format_: str | None, output: str | None, **options: Any) -> None:
    with presenting(name, **options) as report:
        report.write(format_, output)


def _words(name: str, format_: str | None, output: str | None, top: int | None, **options: Any) -> None:
    cut = top is None and format_ is None and chosen_format(format_, output) == "table"
    with presenting(name, top=_WORDS_ON_A_TERMINAL if cut else top, **options) as report:
        report.write(format_, output)
        report.summary = f"{report.summary}{' For more rows use --top N or -o FILE.' if cut else ''}"


def _search(name: str, format_: str | None, output: str | None, **options: Any) -> None:
    with presenting(name, **options) as report:
        if format_ or chosen_format(format_, output) != "table":
            report.write(format_, output)
        else:
            for row in report:
                _show(row)


def _show(row: Row) -> None:
    """A snippet is too long for a table's cell, so on a terminal each result has a few lines."""
    snippet = row["snippet"]
    for start, end in reversed(row["matches"]):
        snippet = f"{snippet[:start]}\ufdd0{snippet[start:end]}\ufdd1{snippet[end:]}"
    _show_page(row, [snippet])


def _entities(name: str, format_: str | None, output: str | None, **options: Any) -> None:
    with presenting(name, **options) as report:
        if options["entity"] is None or format_ or chosen_format(format_, output) != "table":
            report.write(format_, output)
        else:
            for row in report:
                _show_page(row, row["passages"] or ["(only in its markup)"])


def _show_page(row: Row, passages: list[str]) -> None:
    width = max(20, min(shutil.get_terminal_size().columns, 110))
    wrapper = textwrap.TextWrapper(width, initial_indent="  ", subsequent_indent="    " if passages[1:] else "  ")
    lines = "\n".join(wrapper.fill(terminal_text(passage)) for passage in passages)
    bold, plain = ("", "") if os.environ.get("NO_COLOR") else ("\x1b[1m", "\x1b[0m")
    title = " > ".join(row.get("headings", ())[-2:]) or row["title"] or "(no title)"
    click.echo(f"{bold}{terminal_text(title)}{plain}\n{terminal_text(row['url'])}")
    click.echo(lines.replace("\ufdd0", bold).replace("\ufdd1", plain) + "\n")


_PRESENTERS: dict[str, Callable[..., None]] = {"words": _words, "search": _search, "entities": _entities}
