"""The options that commands share, and what they say. Data goes to stdout, and everything else to stderr."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

from gossamer.output import live_line
from gossamer.output.escaping import terminal_block
from gossamer.output.rows import ROW_FORMATS
from gossamer.spec.run_options import REQUIRE_COMPLETE

Command = TypeVar("Command", bound=Callable[..., Any])

FINDINGS_EXIT_CODE = 3

folder_argument = click.argument("folder", metavar="DIR", type=click.Path())
workers_option = click.option(
    "--workers", type=click.IntRange(min=1), metavar="N", help="Processes for the analysis. Default: one a core."
)
round_option = click.option(
    "--round", type=click.IntRange(min=1), metavar="N", help="As this round left the crawl. Default: the latest."
)
require_complete_option = click.option("--require-complete", is_flag=True, help=REQUIRE_COMPLETE)
output_option = click.option("-o", "--output", metavar="FILE", type=click.Path(), help="Write to this file.")


def listing_options(
    formats: tuple[str, ...] = ROW_FORMATS, default: str = "a table on a terminal, or jsonl"
) -> Callable[[Command], Command]:
    """Adds --format and -o, as the parameters `format_` and `output`."""
    text = f"Default: by the file's suffix; else {default}."
    choose = click.option("--format", "format_", type=click.Choice(formats), help=text)
    return lambda command: choose(output_option(command))


def say(*lines: str, **style: Any) -> None:
    """Lines for the person, on stderr."""
    live_line.erase()
    for text in map(terminal_block, lines):
        click.echo(click.style(text, **style) if style and not os.environ.get("NO_COLOR") else text, err=True)
