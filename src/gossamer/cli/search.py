"""`search`."""

import os
import shutil
import textwrap
from typing import Any

import click

import gossamer
from gossamer.cli.output import chosen_format, folder_argument, listing_options, say, workers_option, write_rows
from gossamer.cli.progress import progress_bar
from gossamer.cli.summary import warn_if_partial
from gossamer.output.escaping import terminal_text


@click.command()
@folder_argument
@click.argument("query", nargs=-1, required=True)
@click.option("--top", "--limit", "limit", metavar="N", type=click.IntRange(0), default=20, help="Default: 20.")
@click.option("--offset", metavar="N", type=click.IntRange(0), default=0, help="Skip this many results.")
@click.option("--language", metavar="CODE", help="Only pages mostly in this language.")
@click.option("--host", metavar="HOST", help="Only this host's pages.")
@workers_option
@listing_options()
def search(folder: str, query: tuple[str, ...], format_: str | None, output: str | None, **options: Any) -> None:
    """The pages that hold every word of QUERY, best first.

    A query may have "a phrase", a prefix*, this OR that, and -unwanted; anything else is plain text.
    Put -- before a query that starts with a dash.
    """
    crawl = gossamer.open(folder)
    with progress_bar() as progress:
        rows = crawl.search(" ".join(query), progress=progress, **options)
    if format_ is None and chosen_format(format_, output) == "table":
        for row in rows:
            _show(row)
    else:
        write_rows(rows, ("url", "title", "snippet", "score"), format_, output, ("url", "title", "snippet"))
    if not rows:
        say("No page matches. Try fewer words, OR between them, or a prefix*.")
    warn_if_partial("search", crawl.status())


def _show(row: dict[str, Any]) -> None:
    """A snippet is too long for a table's cell, so on a terminal each result has a few lines."""
    snippet = row["snippet"]
    for start, end in reversed(row["matches"]):
        snippet = f"{snippet[:start]}\ufdd0{snippet[start:end]}\ufdd1{snippet[end:]}"
    width = max(20, min(shutil.get_terminal_size().columns, 110))
    lines = textwrap.fill(terminal_text(snippet), width, initial_indent="  ", subsequent_indent="  ")
    bold, plain = ("", "") if os.environ.get("NO_COLOR") else ("\x1b[1m", "\x1b[0m")
    click.echo(f"{bold}{terminal_text(row['title'] or '(no title)')}{plain}\n{terminal_text(row['url'])}")
    click.echo(lines.replace("\ufdd0", bold).replace("\ufdd1", plain) + "\n")
